#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include <absl/container/flat_hash_set.h>

#include "analysis/catalog.hpp"
#include "base/arithmetic.hpp"
#include "formats/ctf/stream_writer.hpp"

namespace babelcall::plugin {

/// How a trace tells Trace Compass the names of its functions, in the order of the parameter.
enum class Naming : std::uint8_t { Snapshot, Paths };

/// Gives each function an address, and tells Trace Compass the names of those addresses.
class Symbols {
public:
    /// Trace Compass caches 1,000 names, and runs two programs for each that it lacks.
    static constexpr std::size_t most_paths = 900;

    struct Symbol {
        /// Null if it was never used.
        const analysis::Function* function = nullptr;
        /// Not escaped. Empty until `choose_labels`.
        std::string label;
        /// The lowest seen, or 0.
        std::int64_t line = 0;
        std::string entry_start;
        std::string exit_start;
        std::uint64_t cost_ns = 0;
        std::int32_t latest_pid = 0;
    };

    /// Notes that a process ran the span's function. `pid` is positive.
    void note_use(const analysis::Span& span, std::int32_t pid)
    {
        const analysis::Function& function = *span.function;
        if (function.index >= symbols_.size() || symbols_[function.index].latest_pid != pid) {
            add_use(function, pid);
        }
        std::int64_t& line = symbols_[function.index].line;
        if (span.source_line > 0 && (line == 0 || span.source_line < line)) {
            line = span.source_line;
        }
    }
    void add_cost(const analysis::Function& function, std::uint64_t nanoseconds)
    {
        base::add_to(symbols_[function.index].cost_ns, nanoseconds);
    }

    const Symbol& operator[](std::uint32_t function) const { return symbols_[function]; }
    /// How many functions were used.
    std::size_t count() const { return count_; }

    /// Comes before any writing, once all functions are known.
    void choose_labels(const analysis::Catalog& catalog);

    // These two are for a trace that has calls, all between the two times.

    /// Loads one library into every process, and names all its functions in a state snapshot.
    void write_as_snapshot(ctf::StreamWriter& stream, std::uint64_t first_time,
                           std::uint64_t last_time, const std::filesystem::path& directory) const;
    /// Gives each of the costliest functions a library of one byte. Trace Compass cannot open it,
    /// so it shows its path as the function.
    void write_as_paths(ctf::StreamWriter& stream, std::uint64_t first_time,
                        std::uint64_t last_time) const;
    /// Names every function, in a file that the user can load.
    void write_map(const std::filesystem::path& path) const;

private:
    void add_use(const analysis::Function& function, std::int32_t pid);

    /// By the function's index.
    std::vector<Symbol> symbols_;
    std::size_t count_ = 0;
    absl::flat_hash_set<std::pair<std::uint32_t, std::int32_t>> uses_;
};

} // namespace babelcall::plugin
