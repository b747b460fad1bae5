#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "analysis/unique_names.hpp"
#include "io/output.hpp"
#include "text/time_zone.hpp"

namespace babelcall::plugin::list {

enum class Format : std::uint8_t { Text, JsonLines, Csv };
enum class Outcome : std::uint8_t { Returned, Raised, Unknown };

/// An entry joined with its exit, if it has one.
struct Call {
    const analysis::Function* function = nullptr;
    const analysis::Thread* thread = nullptr;
    std::string_view call_id;
    std::string_view args;
    std::string_view kwargs;
    std::string_view value;
    std::int64_t started = 0;
    std::uint32_t depth = 0;
    Outcome outcome = Outcome::Unknown;
    std::optional<std::uint64_t> duration_ns;
    // For a call without an exit.
    analysis::Unfinished state = analysis::Unfinished::Running;
    std::uint64_t open_ns = 0;
};

/// Writes one line for each call.
class LineWriter {
public:
    LineWriter(Format format, const analysis::Catalog& catalog, io::Output& output);

    void write(const Call& call);

private:
    void append_text(std::string& out, const Call& call);
    void append_json(std::string& out, const Call& call);
    void append_csv(std::string& out, const Call& call);
    void append_instant(std::string& out, std::int64_t time);

    Format format_;
    analysis::UniqueNames names_;
    io::Output& output_;
    text::TimeZone zone_ = text::TimeZone::local();
    /// Formatting a date costs more than the rest of a line, so the latest second is kept.
    std::optional<std::int64_t> second_;
    std::string before_fraction_;
    std::string after_fraction_;
    std::size_t thread_columns_ = 0;
};

} // namespace babelcall::plugin::list
