#include "formats/austin_text/stack_parser.hpp"

#include <algorithm>
#include <charconv>

#include <absl/strings/ascii.h>

#include "formats/mojo/bad_data.hpp"
#include "formats/mojo/limits.hpp"
#include "text/clean.hpp"

namespace babelcall::austin_text {
namespace {

/// Nothing escapes a `;` in a name. This many are looked past.
constexpr int most_semicolons = 8;

absl::string_view lookup(std::string_view text)
{
    return {text.data(), text.size()};
}

/// Sets the flag that a pseudo-frame stands for, and returns whether it is one.
bool apply_marker(std::string_view spelling, model::Sample& sample)
{
    const bool is_invalid = spelling == ";:INVALID:" || spelling == ";Bad sample";
    const bool is_gc = spelling == ";:GC:";
    const bool is_idle = spelling == ";<idle>";
    sample.invalid |= is_invalid;
    sample.gc |= is_gc;
    sample.idle |= is_idle;
    return is_invalid || is_gc || is_idle;
}

bool starts_with_absolute_path(std::string_view stack)
{
    return stack.starts_with(";/") || stack.starts_with(";<") ||
           (stack.size() > 2 && stack.substr(2).starts_with(":\\"));
}

/// How much of a stack is really the rest of a thread's name, such as `pool;worker`.
std::size_t rest_of_thread_name(const SampleLine& line)
{
    if (!line.iid || std::ranges::all_of(line.thread, absl::ascii_isxdigit)) {
        return 0;
    }
    std::string_view rest = line.stack;
    for (int count = 0; !rest.empty() && !starts_with_absolute_path(rest); ++count) {
        const std::string_view part = rest.substr(0, frame_length(rest));
        if (model::Sample unused;
            count == most_semicolons || apply_marker(part, unused) || parse_frame(part.substr(1))) {
            return 0;
        }
        rest.remove_prefix(part.size());
    }
    return line.stack.size() - rest.size();
}

} // namespace

std::optional<model::Sample> StackParser::parse(const SampleLine& line)
{
    const std::size_t name_rest = rest_of_thread_name(line);
    const std::string_view thread{line.thread.data(), line.thread.size() + name_rest};
    if (name_rest > 0 && find_later_sample(thread) != std::string_view::npos) {
        return std::nullopt;
    }
    model::Sample sample{line.pid, line.iid.value_or(0)};
    stack_.clear();
    KnownFrame* previous = &root_;
    for (std::string_view rest = line.stack.substr(name_rest); !rest.empty();) {
        if (KnownFrame* const known = find_first_frame(rest, *previous)) {
            stack_.push_back(known->frame);
            rest.remove_prefix(known->spelling.size());
            previous = known;
        } else if (apply_marker(rest.substr(0, frame_length(rest)), sample)) {
            rest.remove_prefix(frame_length(rest));
        } else if (const model::Frame* const frame = take_frame(rest)) {
            stack_.push_back(frame);
        } else {
            return std::nullopt;
        }
        if (stack_.size() > mojo::limits::stack_depth) {
            throw mojo::BadData{"a stack is over the limit of {} frames",
                                mojo::limits::stack_depth};
        }
    }
    sample.thread = thread_of(thread);
    sample.frames = stack_;
    sample.stack_id = stack_ids_.id_of(stack_);
    return sample;
}

StackParser::KnownFrame* StackParser::find_first_frame(std::string_view stack, KnownFrame& previous)
{
    if (previous.next && stack.starts_with(previous.next->spelling)) {
        const std::string_view after = stack.substr(previous.next->spelling.size());
        if (after.empty() || (after.starts_with(';') && !after.starts_with(";L"))) {
            return previous.next;
        }
    }
    const auto known = frames_.find(lookup(stack.substr(0, frame_length(stack))));
    return previous.next = known == frames_.end() ? nullptr : &known->second;
}

/// Removes the shortest start of a stack that is a frame; null if there is none.
const model::Frame* StackParser::take_frame(std::string_view& stack)
{
    std::size_t length = 0;
    for (int count = 0; count <= most_semicolons && length < stack.size(); ++count) {
        // What starts a path is the next frame, and the text before it a torn one.
        if (count > 0 && starts_with_absolute_path(stack.substr(length))) {
            break;
        }
        length += frame_length(stack.substr(length));
        if (const model::Frame* const frame = learn_frame(stack.substr(0, length))) {
            stack.remove_prefix(length);
            return frame;
        }
    }
    return nullptr;
}

const model::Frame* StackParser::learn_frame(std::string_view spelling)
{
    if (const auto known = frames_.find(lookup(spelling)); known != frames_.end()) {
        return known->second.frame;
    }
    const std::string cleaned = text::clean(spelling.substr(1));
    const auto frame = parse_frame(cleaned);
    if (!frame || find_later_sample(spelling) != std::string_view::npos) {
        return nullptr;
    }
    count_spelling(spelling);
    auto& [key, known] = *frames_.try_emplace(lookup(spelling)).first;
    known = {key, table_.intern(*frame)};
    return known.frame;
}

/// Text has a thread's id in decimal where MOJO has it in hexadecimal.
std::string_view StackParser::thread_of(std::string_view spelling)
{
    if (const auto known = threads_.find(lookup(spelling)); known != threads_.end()) {
        return known->second;
    }
    count_spelling(spelling);
    const char* const end = spelling.data() + spelling.size();
    std::uint64_t id = 0;
    const auto [stop, error] = std::from_chars(spelling.data(), end, id);
    const bool is_decimal = error == std::errc{} && stop == end;
    return threads_[lookup(spelling)] =
               table_.intern(is_decimal ? fmt::format("{:x}", id) : text::clean(spelling));
}

void StackParser::count_spelling(std::string_view spelling)
{
    if (spelling.size() > mojo::limits::string_bytes) {
        throw mojo::BadData{"a frame or a thread's name is over the limit of {} MiB",
                            mojo::limits::string_bytes >> 20};
    }
    constexpr std::size_t bytes_per_entry = 96;
    spelling_bytes_ += spelling.size() + bytes_per_entry;
}

} // namespace babelcall::austin_text
