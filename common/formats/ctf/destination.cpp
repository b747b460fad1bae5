#include "formats/ctf/destination.hpp"

#include <algorithm>

#include <sys/stat.h>
#include <unistd.h>

#include "base/error.hpp"
#include "formats/ctf/directories.hpp"
#include "formats/ctf/stream_file.hpp"

namespace babelcall::ctf {
namespace {

namespace fs = std::filesystem;

/// Makes a directory from which files can be renamed into `path`.
fs::path make_staging_directory(const fs::path& path, dev_t device)
{
    const fs::path real = fs::canonical(path);
    struct stat parent {};
    // Beside it if possible, where reading the old traces does not find the new ones too.
    const bool fits_beside = ::stat(real.parent_path().c_str(), &parent) == 0 &&
                             parent.st_dev == device &&
                             ::access(real.parent_path().c_str(), W_OK | X_OK) == 0;
    std::string name = real.native() + (fits_beside ? "" : "/") + ".partial-XXXXXX";
    if (!::mkdtemp(name.data())) {
        base::throw_system_error("write to", path.native());
    }
    return name;
}

} // namespace

Destination::Destination(const std::string& path, bool overwrite)
    : path_{path}, working_directory_{path}
{
    names_.claim(metadata_file);
    struct stat existing {};
    if (path.empty()) {
        throw base::Error{"The output path is empty"};
    }
    if (::stat(path.c_str(), &existing) != 0) {
        make_directories(path_);
        removes_if_empty_ = true;
        return;
    }
    if (!S_ISDIR(existing.st_mode)) {
        throw base::Error{"`{}` already exists and is not a directory", path};
    }
    if (::access(path.c_str(), W_OK | X_OK) != 0) {
        base::throw_system_error("write to", path);
    }
    const std::vector<fs::path> entries = visible_entries(path_);
    if (entries.empty()) {
        return;
    }
    // `rm -r DIRECTORY/*` leaves the snapshots.
    if (!overwrite && entries != std::vector{path_ / snapshot_directory}) {
        throw base::Error{"`{}` already exists; set overwrite=yes to replace it", path};
    }
    require_only_traces(path_);
    working_directory_ = make_staging_directory(path_, existing.st_dev);
    removes_if_empty_ = true;
}

Destination::~Destination()
{
    if (removes_if_empty_) {
        ::rmdir(working_directory_.c_str());
    }
}

TraceWriter& Destination::add_trace(std::string_view name)
{
    std::string subdirectory = names_.claim(file_name(name, "trace"));
    if (traces_.empty()) {
        first_name_ = std::move(subdirectory);
        return traces_.emplace_back(working_directory_, footprint_);
    }
    if (traces_.size() == 1) {
        traces_.front().move_down(first_name_);
    }
    return traces_.emplace_back(working_directory_ / subdirectory, footprint_);
}

void Destination::commit()
{
    if (!replaces_traces()) {
        removes_if_empty_ = false;
        return;
    }
    try {
        remove_traces(path_);
        std::vector<fs::path> entries = visible_entries(working_directory_);
        // The directory counts as a trace only once it is whole.
        std::partition(entries.begin(), entries.end(),
                       [](const fs::path& entry) { return entry.filename() != metadata_file; });
        for (const fs::path& entry : entries) {
            rename_entry(entry, path_ / entry.filename());
        }
    } catch (const base::Error& error) {
        throw base::Error{"{}. The new output is in `{}`", error.what(),
                          working_directory_.native()};
    }
}

} // namespace babelcall::ctf
