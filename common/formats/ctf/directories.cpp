#include "formats/ctf/directories.hpp"

#include <algorithm>
#include <array>
#include <cstdio>

#include <fcntl.h>
#include <unistd.h>

#include "base/error.hpp"
#include "formats/ctf/stream_file.hpp"
#include "io/descriptor.hpp"
#include "text/escape.hpp"

namespace babelcall::ctf {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail(std::string_view action, const fs::path& path, const std::error_code& error)
{
    throw base::Error{"Cannot {} `{}`: {}", action, text::printable(path.native()),
                      error.message()};
}

/// Does not follow a symbolic link.
fs::file_type type_of(const fs::path& path)
{
    std::error_code ignored;
    return fs::symlink_status(path, ignored).type();
}

/// The first bytes of a regular file.
std::optional<std::string> head_of(const fs::path& path)
{
    if (type_of(path) != fs::file_type::regular) {
        return {};
    }
    std::array<char, 8> bytes{};
    const io::Descriptor file{::open(path.c_str(), O_RDONLY | O_CLOEXEC)};
    const ssize_t size = file ? ::read(file.get(), bytes.data(), bytes.size()) : -1;
    if (size < 0) {
        base::throw_system_error("read", path.native());
    }
    return std::string{bytes.data(), static_cast<std::size_t>(size)};
}

bool starts_with_magic(const std::string& head, std::uint32_t magic)
{
    std::uint32_t found = 0;
    head.copy(reinterpret_cast<char*>(&found), sizeof found);
    return le32toh(found) == magic || be32toh(found) == magic;
}

bool is_metadata(const fs::path& path)
{
    constexpr std::uint32_t metadata_packet_magic = 0x75d11d57;
    const auto head = head_of(path);
    // CTF 2 metadata starts with a record separator.
    return head && (head->starts_with("/* CTF 1") || head->starts_with('\x1e') ||
                    starts_with_magic(*head, metadata_packet_magic));
}

bool is_part_of_trace(const fs::path& file)
{
    const auto head = head_of(file);
    const fs::path parent = file.parent_path();
    if (!head) {
        return false;
    }
    if (parent.filename() == snapshot_directory) {
        return file.native().ends_with(snapshot_suffix);
    }
    if (is_metadata(parent / metadata_file)) {
        return file.filename() == metadata_file || head->empty() ||
               starts_with_magic(*head, packet_magic);
    }
    if (!is_metadata(parent.parent_path() / metadata_file)) {
        return false;
    }
    if (parent.filename() == index_directory) {
        return file.extension() == ".idx" &&
               (head->empty() || starts_with_magic(*head, index_magic));
    }
    return parent.filename() == companion_directory &&
           (file.filename() == symbol_map_file || file.filename() == analysis_file);
}

/// Lists a directory after its content.
void list_traces(const fs::path& root, const fs::path& directory, std::vector<fs::path>& found)
{
    std::vector<fs::path> entries = visible_entries(directory);
    // Metadata goes last, so that a removal that was cut short can be taken up again.
    std::partition(entries.begin(), entries.end(),
                   [](const fs::path& entry) { return entry.filename() != metadata_file; });
    for (const fs::path& entry : entries) {
        if (type_of(entry) == fs::file_type::directory) {
            list_traces(root, entry, found);
        } else if (!is_part_of_trace(entry)) {
            throw base::Error{"Cannot replace `{}`: `{}` is not part of a CTF trace", root.native(),
                              text::printable(entry.native())};
        }
        found.push_back(entry);
    }
}

std::vector<fs::path> list_traces(const fs::path& directory)
{
    std::vector<fs::path> found;
    list_traces(directory, directory, found);
    return found;
}

} // namespace

void make_directories(const fs::path& path)
{
    std::error_code error;
    fs::create_directories(path, error);
    if (error) {
        fail("create", path, error);
    }
}

void rename_entry(const fs::path& from, const fs::path& to)
{
    if (std::rename(from.c_str(), to.c_str()) != 0) {
        base::throw_system_error("create", to.native());
    }
}

void remove_entry(const fs::path& path)
{
    // A directory stays if it holds hidden files, which are not ours.
    if (std::remove(path.c_str()) != 0 && errno != ENOENT && errno != ENOTEMPTY) {
        base::throw_system_error("remove", path.native());
    }
}

std::vector<fs::path> visible_entries(const fs::path& directory)
{
    std::error_code error;
    std::vector<fs::path> entries;
    for (const fs::directory_entry& entry : fs::directory_iterator{directory, error}) {
        const fs::path name = entry.path().filename();
        if (!name.native().starts_with('.') || name == snapshot_directory) {
            entries.push_back(entry.path());
        }
    }
    if (error) {
        fail("read", directory, error);
    }
    return entries;
}

void remove_traces(const fs::path& directory)
{
    for (const fs::path& entry : list_traces(directory)) {
        remove_entry(entry);
    }
}

void require_only_traces(const fs::path& directory)
{
    list_traces(directory);
}

void move_trace(const fs::path& directory, const fs::path& subdirectory)
{
    std::vector<fs::path> files = visible_entries(directory);
    std::erase(files, directory / index_directory);
    make_directories(subdirectory);
    // Readers look below a directory only if it has no metadata. With every file in both places,
    // removing that one file switches them over.
    for (const fs::path& file : files) {
        const fs::path target = subdirectory / file.filename();
        if (::link(file.c_str(), target.c_str()) != 0) {
            rename_entry(file, target);
        }
    }
    rename_entry(directory / index_directory, subdirectory / index_directory);
    remove_entry(directory / metadata_file);
    for (const fs::path& file : files) {
        remove_entry(file);
    }
}

} // namespace babelcall::ctf
