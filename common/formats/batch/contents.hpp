#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/digits.hpp"
#include "formats/batch/event.hpp"

// The `records` field of a thread's batch.
namespace babelcall::batch {

/// A program or a library, as the traced process had it in memory.
struct Object {
    std::uint64_t start = 0;
    std::uint64_t size = 0;
    bool is_relocated = true;
    std::string_view path;
    std::string_view build_id;
};

enum class SiteKind : std::uint8_t { Function, Mark, FormattedMark };

struct Site {
    SiteKind kind = SiteKind::Function;

    // Of a function.
    /// Counts from 1; 0 if no object holds it.
    std::size_t object = 0;
    std::uint64_t address = 0;
    /// Only version 1 has this.
    std::uint64_t call_site = 0;
    /// The number under which a note has its name, or 0.
    std::uint64_t saved = 0;
    /// The same for the line that calls it.
    std::uint64_t call_line = 0;
    bool has_values = false;

    // Of a mark.
    std::string_view name;
    std::string_view format;
    std::size_t conversions = 0;
};

struct Record {
    /// Since the batch began.
    std::uint64_t ticks;
    std::uint32_t values_offset;
    std::uint16_t site;
    ItemKind kind;
};

struct Arguments {
    std::string_view args;
    std::string_view kwargs;
};

struct Result {
    /// Of a mark that another writer entered.
    std::uint64_t writer = 0;
    /// The entry's number for such a mark, and for another how many records earlier it came.
    std::uint64_t entry = 0;
    bool has_raised = false;
    std::string_view value;

    // Version 1 lacks these.
    std::uint64_t duration_ns = 0;
    /// Of the other writer.
    std::uint64_t tid = 0;
    std::uint32_t lane = 0;
};

/// One batch. Its views refer to the text that was parsed.
class Contents {
public:
    /// Keeps all that comes before a fault.
    void parse(std::string_view text, std::uint64_t version);

    const std::vector<Object>& objects() const { return objects_; }
    const std::vector<Site>& sites() const { return sites_; }
    const std::vector<Record>& records() const { return records_; }
    std::uint64_t version() const { return version_; }
    std::uint32_t lane() const { return lane_; }
    /// How many records before its first were left out on purpose.
    std::uint64_t omitted() const { return omitted_; }
    bool has_marks() const { return has_marks_; }
    /// Empty if the whole text is valid.
    const std::string& fault() const { return fault_; }

    /// Of an entry that has values. Formatted ones are written in `buffer`.
    Arguments arguments(const Record& entry, std::string& buffer) const;
    /// Of a mark's exit, or of a function's that has an outcome.
    Result result(const Record& exit) const;

private:
    void define(base::Scanner& scanner, std::uint64_t definition);
    void skip_values(base::Scanner& scanner, const Site& site, ItemKind kind) const;
    Result read_result(base::Scanner& scanner, const Site& site, ItemKind kind) const;

    std::uint64_t version_ = latest_version;
    std::uint32_t lane_ = 0;
    std::uint64_t omitted_ = 0;
    std::string_view text_;
    std::vector<Object> objects_;
    std::vector<Site> sites_;
    std::vector<Record> records_;
    bool has_marks_ = false;
    std::string fault_;
};

} // namespace babelcall::batch
