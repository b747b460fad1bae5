#include "formats/recording/reader.hpp"

#include <absl/strings/escaping.h>
#include <re2/re2.h>

#include "base/error.hpp"
#include "base/time.hpp"
#include "formats/ctf/stream_file.hpp"
#include "formats/recording/layout.hpp"
#include "text/clean.hpp"
#include "text/escape.hpp"

namespace babelcall::recording {
namespace {

constexpr std::size_t packet_start_size =
    ctf::packet_header_size + sizeof(std::uint64_t) * ctf::packet_context_fields.size();
/// The writer cuts packets at 256 KiB.
constexpr std::uint64_t largest_packet = std::uint64_t{4} << 20;

} // namespace

std::optional<Description> describe(const std::filesystem::path& directory)
{
    const std::filesystem::path path = directory / ctf::metadata_file;
    if (std::error_code error; !std::filesystem::is_regular_file(path, error)) {
        return {};
    }
    // All that is needed comes before the declarations.
    std::string metadata(std::size_t{16} << 10, '\0');
    std::ifstream file{path};
    file.read(metadata.data(), static_cast<std::streamsize>(metadata.size()));
    metadata.resize(static_cast<std::size_t>(file.gcount()));

    static const RE2 pattern{
        fmt::format(R"re((?s)\n\tuuid = "([-0-9a-f]+)";.*\n\t{} = "([0-9a-f]+)";)re"
                    R"re(\n\t{} = "([^\n]*)";)re"
                    R"re(.*\n\toffset_s = (\d{{1,10}});\n\toffset = (\d{{1,9}});)re",
                    id_key, command_key),
        RE2::Latin1};
    Description found;
    std::string uuid;
    std::string command;
    std::int64_t seconds = 0;
    if (!RE2::PartialMatch(metadata, pattern, &uuid, &found.id, &command, &seconds,
                           &found.epoch_offset)) {
        return {};
    }
    std::erase(uuid, '-');
    if (uuid != found.id || seconds > base::latest_time / base::ns_per_second / 2) {
        return {};
    }
    absl::CUnescape(command, &found.command);
    found.command = text::clean(found.command);
    found.epoch_offset += seconds * base::ns_per_second;
    return found;
}

StreamReader::StreamReader(std::filesystem::path path, std::int64_t epoch_offset)
    : path_{std::move(path)}, epoch_offset_{epoch_offset}
{
    std::error_code error;
    if (!std::filesystem::is_regular_file(path_, error)) {
        return;
    }
    file_.open(path_, std::ios::binary);
    if (!file_) {
        base::throw_system_error("open", path_.native());
    }
    size_ = std::filesystem::file_size(path_, error);
}

void StreamReader::fail(std::string_view cause) const
{
    throw base::Error{"Cannot read the packet at byte {} of `{}`: {}", packet_offset_,
                      text::printable(path_.native()), cause};
}

std::uint64_t StreamReader::take_integer(std::size_t bytes)
{
    std::uint64_t value = 0;
    lacks_bytes_ |= unread_.size() < bytes;
    unread_.remove_prefix(unread_.copy(reinterpret_cast<char*>(&value), bytes));
    return le64toh(value);
}

std::int64_t StreamReader::take_time()
{
    const std::uint64_t time = take_integer(8);
    if (time > static_cast<std::uint64_t>(base::latest_time / 2)) {
        fail("a time is out of range");
    }
    return epoch_offset_ + static_cast<std::int64_t>(time);
}

std::string_view StreamReader::take_string()
{
    const std::string_view text = unread_.substr(0, unread_.find('\0'));
    unread_.remove_prefix(text.size());
    take_integer(1);
    return text;
}

bool StreamReader::read_packet()
{
    time_ = std::max(time_, packet_end_);
    packet_offset_ = next_packet_;
    const auto read = [&](std::uint64_t bytes) {
        packet_.resize(bytes);
        file_.read(packet_.data(), static_cast<std::streamsize>(bytes));
        unread_ = {packet_.data(), static_cast<std::size_t>(file_.gcount())};
        is_cut_short_ = unread_.size() < bytes;
        if (file_.bad()) {
            base::throw_system_error("read", path_.native());
        }
    };
    if (packet_offset_ + packet_start_size > size_) {
        return false;
    }
    file_.seekg(static_cast<std::streamoff>(packet_offset_));
    read(packet_start_size);
    const std::uint64_t magic = take_integer(4);
    // A machine that lost its power may leave zeros where it had not yet written.
    if (is_cut_short_ || magic == 0) {
        return false;
    }
    if (magic != ctf::packet_magic) {
        fail("it has no magic number");
    }
    unread_.remove_prefix(ctf::packet_header_size - 4);
    time_ = std::max(time_, take_time());
    packet_end_ = take_time();
    const std::uint64_t content_size = take_integer(8) / 8;
    const std::uint64_t packet_size = take_integer(8) / 8;
    if (content_size < packet_start_size || content_size > packet_size ||
        packet_size > largest_packet) {
        fail("its size is wrong");
    }
    next_packet_ += packet_size;
    read(content_size - packet_start_size);
    // An empty packet only keeps the place of one that the recorder is writing.
    return !unread_.empty();
}

bool StreamReader::advance()
{
    if (unread_.empty() && (is_cut_short_ || !read_packet())) {
        unread_ = {};
        next_packet_ = size_;
        return false;
    }
    // Every event has the time at which its packet begins, and so the short header.
    take_integer(4);
    event_ = {take_integer(1), take_integer(4), take_integer(4), take_string(),
              take_integer(8), take_integer(8), take_integer(8), take_integer(4),
              take_time(),     take_time(),     take_string()};
    if (lacks_bytes_ && !is_cut_short_) {
        fail("an event runs past its end");
    }
    return !lacks_bytes_;
}

} // namespace babelcall::recording
