#include "formats/mojo/scanner.hpp"

#include <cstring>

#include "formats/kinds/file_kind.hpp"
#include "formats/mojo/bad_data.hpp"
#include "formats/mojo/limits.hpp"

namespace babelcall::mojo {

io::ReadStatus Scanner::next_of_any_kind(RawEvent& event)
{
    for (;;) {
        event_start_ = cursor_;
        if (version_ == 0 && take_header()) {
            continue;
        }
        if (version_ != 0 && take_event(event)) {
            return io::ReadStatus::Data;
        }
        cursor_ = event_start_;
        const io::ReadStatus status = refill();
        if (status == io::ReadStatus::End && version_ == 0) {
            check_magic(true);
        } else if (status == io::ReadStatus::Restarted) {
            version_ = 0;
            buffer_offset_ = 0;
            end_ = cursor_;
        }
        if (status != io::ReadStatus::Data) {
            return status;
        }
    }
}

io::ReadStatus Scanner::refill()
{
    const auto kept = static_cast<std::size_t>(end_ - cursor_);
    buffer_offset_ = offset();
    std::memmove(buffer_.data(), cursor_, kept);
    if (kept == buffer_.size()) {
        buffer_.resize(2 * kept);
    }
    event_start_ = cursor_ = buffer_.data();
    end_ = cursor_ + kept;
    const io::Chunk chunk = input_.read(std::span{buffer_}.subspan(kept));
    end_ += chunk.size;
    return chunk.status;
}

void Scanner::check_magic(bool has_ended) const
{
    // Wait for enough of a foreign file to tell what it is.
    constexpr std::size_t telling_size = 64;
    const std::string_view head{cursor_, end_};
    if (!magic.starts_with(head.substr(0, magic.size())) &&
        (has_ended || head.size() >= telling_size)) {
        throw BadData{"not a MOJO profile: it looks like {}",
                      kinds::describe_content(head.substr(0, telling_size))};
    }
}

bool Scanner::take_header()
{
    check_magic(false);
    if (!std::string_view{cursor_, end_}.starts_with(magic)) {
        return false;
    }
    cursor_ += magic.size();
    std::uint64_t version = 0;
    if (!take_number(version)) {
        return false;
    }
    if (version < 1 || version > latest_version) {
        event_start_ += magic.size();
        throw BadData{"unknown MOJO version {}; versions 1 to {} are supported",
                      static_cast<std::int64_t>(version), latest_version};
    }
    version_ = static_cast<int>(version);
    return true;
}

bool Scanner::take_event(RawEvent& event)
{
    if (cursor_ == end_) {
        return false;
    }
    event.id = static_cast<EventId>(*cursor_++);
    event.numbers = {};
    if (event.id >= EventId::StackRepeat && event.id <= EventId::RunningTask && version_ < 4) {
        throw BadData{"event {} does not exist in MOJO version {}", static_cast<int>(event.id),
                      version_};
    }
    switch (event.id) {
    case EventId::InvalidFrame:
    case EventId::GarbageCollector:
    case EventId::Idle:
    case EventId::StackRepeat:
        return true;
    case EventId::FrameReference:
    case EventId::Time:
    case EventId::Memory:
    case EventId::StringReference:
    case EventId::RunningTask:
        return take_numbers(event, 1);
    case EventId::TaskWaiter:
        return take_numbers(event, 2);
    case EventId::TaskStack:
        return take_numbers(event, 3);
    case EventId::Frame:
        return take_numbers(event, version_ == 1 ? 4 : 7);
    case EventId::Stack:
        return take_numbers(event, version_ < 3 ? 1 : 2) && take_text(event.texts[0]);
    case EventId::String:
        return take_numbers(event, 1) && take_text(event.texts[0]);
    case EventId::KernelFrame:
        return take_text(event.texts[0]);
    case EventId::Metadata:
        return take_text(event.texts[0]) && take_text(event.texts[1]);
    }
    const std::string_view rest{event_start_, end_};
    if (rest.starts_with(magic)) {
        throw BadData{"another MOJO file starts here. Joined files cannot be read as one; give "
                      "them to babeltrace2 separately"};
    }
    if (magic.starts_with(rest)) {
        return false;
    }
    // Events have no length, so there is no skipping this one.
    throw BadData{"unknown event {}; the file is corrupt", static_cast<int>(event.id)};
}

bool Scanner::take_numbers(RawEvent& event, std::size_t count)
{
    for (std::size_t i = 0; i < count; ++i) {
        if (!take_number(event.numbers[i])) {
            return false;
        }
    }
    return true;
}

bool Scanner::take_text(std::string_view& text)
{
    const std::string_view rest{cursor_, end_};
    text = rest.substr(0, rest.find('\0'));
    if (text.size() > limits::string_bytes) {
        throw BadData{"a string is over the limit of {} MiB", limits::string_bytes >> 20};
    }
    if (text.size() == rest.size()) {
        return false;
    }
    cursor_ += text.size() + 1;
    return true;
}

void Scanner::throw_number_too_long()
{
    throw BadData{"a number has more than 64 bits; the file is corrupt"};
}

} // namespace babelcall::mojo
