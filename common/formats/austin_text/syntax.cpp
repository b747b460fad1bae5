#include "formats/austin_text/syntax.hpp"

#include <algorithm>
#include <charconv>

#include <absl/strings/ascii.h>

#include "base/arithmetic.hpp"
#include "formats/mojo/wire.hpp"

namespace babelcall::austin_text {
namespace {

constexpr auto npos = std::string_view::npos;
constexpr std::string_view digits = "0123456789";

bool take_prefix(std::string_view& text, std::string_view prefix)
{
    const bool has_prefix = text.starts_with(prefix);
    text.remove_prefix(has_prefix ? prefix.size() : 0);
    return has_prefix;
}

/// Removes a number and `after` from the start of a text, if both are there.
std::optional<std::int64_t> take_first_number(std::string_view& text, std::string_view after)
{
    std::int64_t number = 0;
    const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    std::string_view rest = text.substr(static_cast<std::size_t>(stop - text.data()));
    if (error != std::errc{} || !take_prefix(rest, after)) {
        return std::nullopt;
    }
    text = rest;
    return number;
}

/// Removes `before` and a number from the end of a text, if both are there.
std::optional<std::int64_t> take_last_number(std::string_view& text, std::string_view before)
{
    std::size_t start = text.size();
    while (start > 0 && absl::ascii_isdigit(text[start - 1])) {
        --start;
    }
    start -= text.substr(0, start).ends_with('-') ? 1 : 0;
    if (!text.substr(0, start).ends_with(before)) {
        return std::nullopt;
    }
    std::string_view spelling = text.substr(start);
    const auto number = take_first_number(spelling, {});
    if (number) {
        text = text.substr(0, start - before.size());
    }
    return number;
}

bool take_metrics(std::string_view& line, SampleLine& sample)
{
    if (const auto memory = take_last_number(line, ",")) {
        const std::int64_t idle = take_last_number(line, ",").value_or(-1);
        const auto time = take_last_number(line, " ");
        sample.is_full = true;
        sample.metric = time.value_or(0);
        sample.idle = idle == 1;
        sample.memory = *memory;
        return time && (idle == 0 || idle == 1);
    }
    const auto last = take_last_number(line, " ");
    sample.metric = last.value_or(0);
    std::string_view rest = line;
    const auto allocated = take_last_number(rest, " ");
    const auto time = take_last_number(rest, " ");
    if (last && allocated && time && *last <= 0) {
        line = rest;
        sample.is_full = true;
        sample.metric = *time;
        sample.memory = base::saturating_add(*allocated, *last);
    }
    return last.has_value();
}

bool take_head(std::string_view& line, SampleLine& sample)
{
    std::optional<std::int64_t> pid = 0;
    if (take_prefix(line, "Thread ")) {
        sample.is_before_austin_2 = true;
    } else if (take_prefix(line, "Process ")) {
        sample.is_before_austin_2 = true;
        pid = take_first_number(line, ";Thread ");
    } else if (take_prefix(line, "P")) {
        pid = take_first_number(line, ";T");
        sample.iid = take_first_number(line, ":");
    } else {
        return false;
    }
    sample.pid = pid.value_or(0);
    return pid.has_value();
}

/// Where `file:function` parts. Paths hold colons on Windows, and so do the names of C++ functions.
std::size_t find_end_of_file(std::string_view text)
{
    // echion's frames for tasks have no file, and any name.
    if (text.starts_with(':')) {
        return 0;
    }
    for (std::size_t i = text.size(); i-- > 0;) {
        if (text[i] == ':' && text[i - 1] != ':' && !text.substr(i).starts_with("::") &&
            !text.substr(0, i).ends_with("[abi")) {
            return i;
        }
    }
    return text.find(':');
}

/// Text has no columns to tell a script without an extension by, but a binary without one has no
/// lines.
model::FrameKind kind_of(const model::Frame& frame)
{
    const std::string_view file = frame.filename;
    const bool has_extension = file.find('.', file.find_last_of("/\\") + 1) != npos;
    const bool is_script = !has_extension && !file.starts_with("native@") &&
                           (frame.line != 0 || frame.function == "<module>");
    // Python 3.13 calls constructors from a file `__init__`.
    const bool is_python = is_script || file.empty() || file == "__init__" ||
                           file.ends_with(".pyw") || !mojo::looks_native(file);
    return is_python ? model::FrameKind::Python : model::FrameKind::Native;
}

std::optional<model::Frame> parse_frame_before_austin_3(std::string_view text)
{
    auto line = take_last_number(text, ");L");
    if (!line && text.ends_with(')')) {
        text.remove_suffix(1);
        line = take_last_number(text, ":");
    }
    const std::size_t parenthesis = text.find(" (");
    if (!line || parenthesis == npos) {
        return std::nullopt;
    }
    return model::Frame{text.substr(0, parenthesis), text.substr(parenthesis + 2), *line};
}

} // namespace

std::string_view trim(std::string_view line)
{
    take_prefix(line, "\xef\xbb\xbf");
    const auto stripped = absl::StripAsciiWhitespace({line.data(), line.size()});
    line = {stripped.data(), stripped.size()};
    take_prefix(line, "\xef\xbb\xbf");
    return line;
}

std::optional<model::Metadata> parse_metadata(std::string_view line)
{
    if (!take_prefix(line, "#")) {
        return std::nullopt;
    }
    const std::size_t colon = line.find(':');
    const std::string_view key = trim(line.substr(0, colon));
    const auto is_of_key = [](char c) { return absl::ascii_isalnum(c) || c == '_' || c == '-'; };
    if (colon == npos || key.empty() || !std::ranges::all_of(key, is_of_key)) {
        return std::nullopt;
    }
    return model::Metadata{key, trim(line.substr(colon + 1))};
}

std::optional<SampleLine> parse_sample(std::string_view line)
{
    SampleLine sample;
    if (!take_head(line, sample) || !take_metrics(line, sample)) {
        return std::nullopt;
    }
    line = line.substr(0, line.find_last_not_of(' ') + 1);
    sample.thread = line.substr(0, line.find(';'));
    sample.stack = line.substr(sample.thread.size());
    // A program may well print `Thread 2 took 15`.
    if (sample.is_before_austin_2 &&
        (sample.thread.empty() || !std::ranges::all_of(sample.thread, absl::ascii_isxdigit))) {
        return std::nullopt;
    }
    return sample;
}

std::size_t find_later_sample(std::string_view text)
{
    for (std::size_t end = text.rfind(";T"); end != npos && end > 0;
         end = text.rfind(";T", end - 1)) {
        const std::size_t start = text.find_last_not_of(digits, end - 1);
        if (start != npos && start > 0 && start + 1 < end && text[start] == 'P') {
            return start;
        }
    }
    return npos;
}

std::size_t frame_length(std::string_view stack)
{
    const std::size_t length = std::min(stack.find(';', 1), stack.size());
    if (!stack.substr(length).starts_with(";L")) {
        return length;
    }
    std::string_view rest = stack.substr(length + 2);
    const bool is_line = take_first_number(rest, {}) && (rest.empty() || rest.starts_with(';'));
    return is_line ? stack.size() - rest.size() : length;
}

std::optional<model::Frame> parse_frame(std::string_view text)
{
    if (const auto frame = parse_frame_before_austin_3(text)) {
        return frame;
    }
    auto line = take_last_number(text, ":");
    line = line ? line : take_last_number(text, ";L");
    const std::size_t colon = find_end_of_file(text);
    if (!line || colon == npos) {
        return std::nullopt;
    }
    model::Frame frame{text.substr(colon + 1), text.substr(0, colon), *line};
    if (frame.filename == "kernel" && frame.line == 0) {
        return model::Frame{.function = frame.function, .kind = model::FrameKind::Kernel};
    }
    frame.kind = kind_of(frame);
    return frame;
}

bool is_before_austin_3(std::string_view stack)
{
    return !stack.empty() && parse_frame_before_austin_3(stack.substr(0, frame_length(stack)));
}

bool is_folded_stack(std::string_view line)
{
    return take_last_number(line, " ") && line.find(';') != npos;
}

} // namespace babelcall::austin_text
