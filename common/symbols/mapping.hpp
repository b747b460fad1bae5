#pragma once

#include <cstdint>
#include <string>

namespace babelcall::symbols {

/// A program or a library, as a traced process had it in memory.
struct Mapping {
    std::uint64_t start = 0;
    std::uint64_t size = 0;
    /// On the traced machine.
    std::string path;
    /// In hexadecimal; empty if the trace has none.
    std::string build_id;
    /// If not, its symbols' values are addresses as they stand.
    bool is_relocated = true;
    /// When the tracer saw it, in nanoseconds since the Unix epoch.
    std::int64_t seen_at = 0;

    bool holds(std::uint64_t address) const { return address - start < size; }
    std::string name() const { return path.substr(path.rfind('/') + 1); }
    /// A trace does not say which object is the program, so this goes by the name.
    bool is_library() const
    {
        return path.ends_with(".so") || name().find(".so.") != std::string::npos ||
               path.starts_with('[');
    }
};

} // namespace babelcall::symbols
