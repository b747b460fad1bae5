#include "formats/ctf/stream_file.hpp"

#include <algorithm>
#include <span>
#include <vector>

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/error.hpp"
#include "io/descriptor.hpp"
#include "io/output.hpp"

namespace babelcall::ctf {
namespace {

namespace fs = std::filesystem;

// Linux stops a write between two pages when the process is killed, but never inside one.
// Every page size is a multiple of this.
constexpr std::uint64_t page = 4096;

std::uint64_t rest_of_page(std::uint64_t offset)
{
    return page - offset % page;
}

/// Whether each page that a packet touches can be given a packet start of its own.
bool can_reserve(std::uint64_t offset, std::uint64_t start_size)
{
    return start_size <= page / 2 && start_size <= rest_of_page(offset);
}

/// After the header of an indexed packet, Trace Compass 10.1 to 11.3 maps as many bytes as the
/// context has bits, and refuses the whole trace if the file ends sooner. Any packet may be the
/// last.
std::uint64_t least_packet_size(std::uint64_t start_size)
{
    return packet_header_size + 8 * (start_size - packet_header_size);
}

/// Where a packet ends, so that neither its last page nor the rest of that page is too small for a
/// packet start.
std::uint64_t padded_end(std::uint64_t content_end, std::uint64_t start_size)
{
    const std::uint64_t used = content_end % page;
    if (used == 0 || start_size > page / 2) {
        return content_end;
    }
    if (used < start_size) {
        return content_end - used + start_size;
    }
    return page - used < start_size ? content_end - used + page : content_end;
}

bool write_at(int file, std::uint64_t offset, std::vector<std::string_view> parts)
{
    constexpr std::size_t max_batch = 1024;
    std::erase(parts, std::string_view{});
    std::vector<iovec> batch;
    for (std::span rest{parts}; !rest.empty();) {
        batch.clear();
        for (const std::string_view part : rest.first(std::min(rest.size(), max_batch))) {
            batch.push_back({const_cast<char*>(part.data()), part.size()});
        }
        const ssize_t result = ::pwritev(file, batch.data(), static_cast<int>(batch.size()),
                                         static_cast<off_t>(offset));
        if (result < 0 && errno != EINTR) {
            return false;
        }
        auto written = static_cast<std::size_t>(std::max<ssize_t>(result, 0));
        offset += written;
        for (; !rest.empty() && written >= rest[0].size(); rest = rest.subspan(1)) {
            written -= rest[0].size();
        }
        if (written > 0) {
            rest[0].remove_prefix(written);
        }
    }
    return true;
}

void append_big_endian(std::string& out, std::uint64_t value, unsigned bytes)
{
    while (bytes-- > 0) {
        out += static_cast<char>(value >> (8 * bytes));
    }
}

std::uint64_t file_size_limit()
{
    rlimit limit{};
    return ::getrlimit(RLIMIT_FSIZE, &limit) == 0 ? limit.rlim_cur : RLIM_INFINITY;
}

} // namespace

StreamFile::StreamFile(std::string name, const StreamIdentity& stream)
    : name_{std::move(name)}, stream_{stream}, size_limit_{file_size_limit()}
{}

void StreamFile::append(const fs::path& directory, Packet packet)
{
    const std::uint64_t start_size = start_of(packet, 0, 0).size();
    const std::uint64_t content_size = start_size + packet.events.size();
    const std::uint64_t end =
        padded_end(size_ + std::max(content_size, least_packet_size(start_size)), start_size);
    packet.context.content_bits = content_size * 8;
    packet.context.packet_bits = (end - size_) * 8;

    const std::string path = directory / name_;
    // Linux would write up to the limit, even within a page, and then end the process.
    if (end > size_limit_) {
        errno = EFBIG;
        base::throw_system_error("write to", path);
    }
    const io::Descriptor file{
        ::open(path.c_str(), O_WRONLY | O_CLOEXEC | (empty() ? O_CREAT | O_EXCL : 0), DEFFILEMODE)};
    if (!file) {
        base::throw_system_error("write to", path);
    }
    if (!write_packet(file.get(), packet)) {
        const int cause = errno;
        // If this fails too, the first cause is the one to report.
        [[maybe_unused]] const int status = ::ftruncate(file.get(), static_cast<off_t>(size_));
        errno = cause;
        base::throw_system_error("write to", path);
    }
    append_to_index(directory, packet.context, size_);
    size_ = end;
}

std::string StreamFile::start_of(const Packet& packet, std::uint64_t content_size,
                                 std::uint64_t packet_size) const
{
    PacketContext context = packet.context;
    context.content_bits = content_size * 8;
    context.packet_bits = packet_size * 8;
    Buffer start;
    put_packet_start(start, stream_, context);
    start.put_bytes(packet.own_context);
    return std::string{start.bytes()};
}

bool StreamFile::write_packet(int file, const Packet& packet) const
{
    const std::uint64_t content_size = packet.context.content_bits / 8;
    const std::uint64_t packet_size = packet.context.packet_bits / 8;
    const std::string start = start_of(packet, content_size, packet_size);
    const std::string padding(packet_size - content_size, '\0');
    if (packet_size <= rest_of_page(size_) || !can_reserve(size_, start.size())) {
        return write_at(file, size_, {start, packet.events, padding});
    }
    // The events go in as the padding of an empty packet, whose start then turns them into content.
    return reserve(file, packet, start.size()) &&
           write_at(file, size_,
                    {start_of(packet, start.size(), packet_size), packet.events, padding}) &&
           write_at(file, size_, {start});
}

/// Grows the file by one empty packet a page, so that it is valid wherever the write stops.
bool StreamFile::reserve(int file, Packet packet, std::uint64_t start_size) const
{
    packet.context.end = packet.context.begin;
    const auto empty_packet = [&](std::uint64_t size) {
        std::string bytes = size > 0 ? start_of(packet, start_size, size) : "";
        bytes.resize(size);
        return bytes;
    };
    const std::string first = empty_packet(rest_of_page(size_));
    const std::uint64_t rest = packet.context.packet_bits / 8 - first.size();
    const std::string middle = empty_packet(page);
    const std::string last = empty_packet(rest % page);
    std::vector<std::string_view> parts(rest / page + 2, middle);
    parts.front() = first;
    parts.back() = last;
    return write_at(file, size_, std::move(parts));
}

/// The format is LTTng's, version 1.1.
void StreamFile::append_to_index(const fs::path& directory, const PacketContext& context,
                                 std::uint64_t offset) const
{
    std::string entry;
    for (const std::uint64_t value :
         {offset, context.packet_bits, context.content_bits, context.begin, context.end,
          context.discarded_events, std::uint64_t{stream_.class_id}, stream_.instance_id,
          context.sequence_number}) {
        append_big_endian(entry, value, 8);
    }
    const std::string path = directory / index_directory / (name_ + ".idx");
    if (offset == 0) {
        io::Output index{path, false};
        for (const std::uint64_t value :
             {std::size_t{index_magic}, std::size_t{1}, std::size_t{1}, entry.size()}) {
            append_big_endian(index.buffer(), value, 4);
        }
        index.write(entry);
        index.commit();
        return;
    }
    const io::Descriptor index{::open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC)};
    if (!index || !io::write_all(index.get(), entry)) {
        const int cause = errno;
        // Readers do without an index, but Babeltrace 1.5 believes one that is short.
        ::unlink(path.c_str());
        errno = cause;
        base::throw_system_error("write to", path);
    }
}

} // namespace babelcall::ctf
