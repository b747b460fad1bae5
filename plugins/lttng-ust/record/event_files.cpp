#include "event_files.hpp"

#include <array>
#include <fstream>
#include <vector>

#include <endian.h>
#include <unistd.h>

#include "formats/recording/layout.hpp"

namespace babelcall::record {
namespace {

namespace fs = std::filesystem;

/// Half a packet, as a full disk leaves, would make its whole stream unreadable. Returns whether
/// the rest has an event.
bool cut_to_whole_packets(const fs::path& index_path)
{
    // An empty packet has 84 to 88 bytes, and any event adds at least 28.
    constexpr std::uint64_t empty_packet_bits = 800;
    const fs::path stream = index_path.parent_path().parent_path() / index_path.stem();
    std::error_code error;
    const std::uintmax_t size = fs::file_size(stream, error);
    std::ifstream index{index_path, std::ios::binary};
    std::array<std::uint32_t, 4> header{};
    index.read(reinterpret_cast<char*>(header.data()), sizeof header);
    std::uint64_t end = 0;
    bool has_event = false;
    // An entry starts with its packet's offset, its size in bits, and that of its content.
    for (std::array<std::uint64_t, 3> entry{};
         index.read(reinterpret_cast<char*>(entry.data()), sizeof entry) &&
         be64toh(entry[0]) == end && end + be64toh(entry[1]) / 8 <= size;
         index.ignore(be32toh(header[3]) - static_cast<std::streamsize>(sizeof entry))) {
        end += be64toh(entry[1]) / 8;
        has_event |= be64toh(entry[2]) > empty_packet_bits;
    }
    if (end < size) {
        fs::resize_file(stream, end, error);
        fs::remove(index_path, error);
    }
    return has_event;
}

} // namespace

bool tidy_event_files(const fs::path& output)
{
    const fs::path events = output / recording::events_directory;
    std::error_code error;
    std::vector<fs::path> paths{fs::recursive_directory_iterator{events, error}, {}};
    paths.push_back(events);
    bool has_event = false;
    bool has_metadata = false;
    for (const fs::path& path : paths) {
        // Root's daemon runs as another user. Failure leaves the file safe within `output`.
        [[maybe_unused]] const int status = ::lchown(path.c_str(), ::geteuid(), ::getegid());
        fs::permissions(path, fs::perms::group_all | fs::perms::others_all,
                        fs::perm_options::remove, error);
        has_event |= path.extension() == ".idx" && cut_to_whole_packets(path);
        has_metadata |= path.filename() == "metadata" && !fs::is_empty(path, error);
    }
    // If the disk filled before LTTng described its events, they would stop the calls being read.
    if (!has_event || !has_metadata) {
        fs::remove_all(events, error);
    }
    return has_event && has_metadata;
}

} // namespace babelcall::record
