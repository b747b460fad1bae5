#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

// Before an analysis starts, Trace Compass loads a snapshot from the trace into its history. The
// Debug Info analysis keeps a library's symbols in that history, with the trace's start plus the
// symbol's offset as the time. A snapshot can therefore name the functions of a library that does
// not exist. None of this is documented: see UstDebugInfoSymbolProvider and StateSnapshot.
namespace babelcall::plugin {

struct SnapshotSymbol {
    /// From the library's base address.
    std::uint64_t offset = 0;
    std::string name;
    /// Empty if unknown.
    std::string file;
    std::int64_t line = 0;
};

struct StateSnapshot {
    std::string_view library_path;
    /// The times of the trace's first and last events, exactly. Every offset fits between them.
    std::uint64_t first_time = 0;
    std::uint64_t last_time = 0;
    /// Their text must be free of control characters.
    std::span<const SnapshotSymbol> symbols;
};

void write_snapshot(const StateSnapshot& snapshot, const std::filesystem::path& trace_directory);

} // namespace babelcall::plugin
