#pragma once

#include <filesystem>

namespace babelcall::record {

/// Puts in order what a private daemon has written below a directory: it becomes the user's alone,
/// and each stream ends with a whole packet. Returns whether it holds any event, and otherwise
/// removes it.
bool tidy_event_files(const std::filesystem::path& output);

} // namespace babelcall::record
