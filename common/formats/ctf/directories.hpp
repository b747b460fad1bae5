#pragma once

#include <filesystem>
#include <vector>

// Operations on the directories that hold traces. A failure throws io::Error.
namespace babelcall::ctf {

/// Files that belong with a trace. Readers would take them for streams if they lay beside those.
inline constexpr const char* companion_directory = "tracecompass";
inline constexpr const char* symbol_map_file = "symbols.map";
inline constexpr const char* analysis_file = "babelcall.xml";
/// What Trace Compass loads into its analyses of the trace. It is hidden, but part of the trace.
inline constexpr const char* snapshot_directory = ".tc-states";
inline constexpr const char* snapshot_suffix = ".snapshot.json";

void make_directories(const std::filesystem::path& path);
void rename_entry(const std::filesystem::path& from, const std::filesystem::path& to);
/// Removes a file or an empty directory.
void remove_entry(const std::filesystem::path& path);
/// Leaves out hidden names, as readers do, except `snapshot_directory`.
std::vector<std::filesystem::path> visible_entries(const std::filesystem::path& directory);

/// Removes the traces in or below a directory. If it holds anything else, throws and removes
/// nothing. Other hidden files stay.
void remove_traces(const std::filesystem::path& directory);
/// Throws if `remove_traces` would refuse.
void require_only_traces(const std::filesystem::path& directory);

/// Moves a trace to a new subdirectory of its directory.
void move_trace(const std::filesystem::path& directory, const std::filesystem::path& subdirectory);

} // namespace babelcall::ctf
