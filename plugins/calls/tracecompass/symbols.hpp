#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include <absl/container/flat_hash_set.h>

#include "analysis/spans.hpp"
#include "base/arithmetic.hpp"
#include "formats/ctf/stream_writer.hpp"

namespace babelcall::plugin {

/// Gives each function an address, and tells Trace Compass the names of those addresses.
class Symbols {
public:
    /// Trace Compass caches 1,000 names, and runs two programs for each that it lacks.
    static constexpr std::size_t most_embedded = 900;

    struct Symbol {
        std::string label;
        std::string entry_start;
        std::string exit_start;
        std::uint64_t cost_ns = 0;
        std::int32_t latest_pid = 0;
    };

    /// Notes that a process ran a function. `pid` is positive.
    void note_use(const analysis::Function& function, std::int32_t pid)
    {
        if (function.index >= symbols_.size() || symbols_[function.index].latest_pid != pid) {
            add_use(function, pid);
        }
    }
    void add_cost(const analysis::Function& function, std::uint64_t nanoseconds)
    {
        base::add_to(symbols_[function.index].cost_ns, nanoseconds);
    }

    const Symbol& operator[](std::uint32_t function) const { return symbols_[function]; }
    /// How many functions were used.
    std::size_t count() const { return count_; }

    /// Names the costliest functions, in a trace whose calls lie between the two times.
    void embed(ctf::StreamWriter& stream, std::uint64_t first_time, std::uint64_t last_time) const;
    /// Names every function, in a file that the user can load.
    void write_map(const std::filesystem::path& path) const;

private:
    void add_use(const analysis::Function& function, std::int32_t pid);

    /// By the function's index. One that was never used has no label.
    std::vector<Symbol> symbols_;
    std::size_t count_ = 0;
    absl::flat_hash_set<std::pair<std::uint32_t, std::int32_t>> uses_;
};

} // namespace babelcall::plugin
