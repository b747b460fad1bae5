#include "directory_output.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "base/error.hpp"
#include "clock.hpp"
#include "formats/ctf/directories.hpp"
#include "formats/recording/layout.hpp"
#include "formats/recording/reader.hpp"

namespace babelcall::record {
namespace {

namespace fs = std::filesystem;

bool is_dump(const fs::path& entry)
{
    return entry.filename().native().find_first_not_of("0123456789") == std::string::npos &&
           !fs::is_symlink(entry) && recording::describe(entry);
}

void refuse_unless_recording(const fs::path& path, const std::string& given)
{
    const bool has_events = recording::describe(path / recording::calls_directory).has_value();
    const std::vector<fs::path> entries = ctf::visible_entries(path);
    if (!has_events && !recording::describe(path) && !entries.empty()) {
        throw base::Error{"{} is not a recording, so --overwrite leaves it alone", given};
    }
    const std::vector<fs::path> ours =
        has_events ? std::vector<fs::path>{recording::calls_directory, recording::events_directory}
                   : std::vector<fs::path>{ctf::metadata_file, ctf::index_directory,
                                           recording::batches_file, recording::names_file};
    for (const fs::path& entry : entries) {
        if (std::ranges::find(ours, entry.filename()) == ours.end()) {
            throw base::Error{"{} is not part of a recording, so --overwrite leaves {} alone",
                              entry.native(), given};
        }
    }
}

void remove_recording(const fs::path& path, const std::string& given)
{
    const std::vector<fs::path> entries = ctf::visible_entries(path);
    for (const fs::path& each :
         std::ranges::all_of(entries, is_dump) ? entries : std::vector{path}) {
        refuse_unless_recording(each, given);
    }
    ctf::remove_traces(path);
}

/// Leaves it empty and locked.
fs::path claim_directory(const Options& options, mode_t file_mask, io::Descriptor& lock)
{
    const std::string& given = options.directory;
    std::error_code error;
    const fs::path wanted = fs::absolute(given).lexically_normal() / "";
    const mode_t own_mask = ::umask(file_mask);
    fs::create_directories(wanted.parent_path().parent_path(), error);
    ::umask(own_mask);
    const bool is_new = ::mkdir(given.c_str(), S_IRWXU) == 0;
    if (!is_new && errno != EEXIST) {
        throw base::Error{"cannot make {}: {}", given, std::strerror(errno)};
    }
    if (!is_new && !options.overwrite) {
        throw base::Error{"{} exists; name another directory with -o, or replace an earlier "
                          "recording with --overwrite",
                          given};
    }
    lock = io::Descriptor{::open(given.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
    if (!lock) {
        base::throw_system_error("record to", given);
    }
    if (::flock(lock.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        throw base::Error{"another recorder is writing to {}", given};
    }
    fs::path path = fs::canonical(given);
    if (!is_new) {
        remove_recording(path, given);
        if (::fchmod(lock.get(), S_IRWXU) != 0) {
            base::throw_system_error("keep other users from", given);
        }
    }
    return path;
}

} // namespace

DirectoryOutput::DirectoryOutput(const Options& options, mode_t file_mask)
    : path_{claim_directory(options, file_mask, lock_)},
      calls_path_{options.events.empty() ? path_ : path_ / recording::calls_directory},
      writer_{calls_path_, options.command_line(), read_clock_offset(), read_monotonic_clock()}
{}

DirectoryOutput::~DirectoryOutput()
{
    if (is_kept_) {
        return;
    }
    // The command may have put files of its own there.
    std::error_code ignored;
    for (const std::string stream : {recording::batches_file, recording::names_file}) {
        fs::remove(calls_path_ / stream, ignored);
        fs::remove(calls_path_ / ctf::index_directory / (stream + ".idx"), ignored);
    }
    for (const fs::path& entry : {calls_path_ / ctf::index_directory,
                                  calls_path_ / ctf::metadata_file, calls_path_, path_}) {
        fs::remove(entry, ignored);
    }
}

} // namespace babelcall::record
