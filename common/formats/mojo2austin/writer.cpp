#include "formats/mojo2austin/writer.hpp"

#include <algorithm>
#include <optional>

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include "base/grown_to.hpp"
#include "text/clean.hpp"
#include "text/escape.hpp"

namespace babelcall::mojo2austin {
namespace {

/// Python refuses to print an integer of more digits, and mojo2austin then keeps the name.
constexpr std::size_t most_decimal_digits = 4300;

/// What Python's `str(int(text, 16))` gives, for ASCII text.
std::optional<std::string> hexadecimal_as_decimal(std::string_view text)
{
    const auto stripped = absl::StripAsciiWhitespace({text.data(), text.size()});
    text = {stripped.data(), stripped.size()};
    const bool is_negative = text.starts_with('-');
    text.remove_prefix(is_negative || text.starts_with('+') ? 1 : 0);
    if (text.starts_with("0x") || text.starts_with("0X")) {
        text.remove_prefix(text.substr(2).starts_with('_') ? 3 : 2);
    }
    if (text.empty() || text.starts_with('_') || text.ends_with('_') ||
        text.find("__") != std::string_view::npos) {
        return std::nullopt;
    }
    std::string reversed = "0";
    for (const char c : text) {
        if (c == '_') {
            continue;
        }
        if (!absl::ascii_isxdigit(c)) {
            return std::nullopt;
        }
        int carry = c <= '9' ? c - '0' : absl::ascii_tolower(c) - 'a' + 10;
        for (std::size_t i = 0; i < reversed.size() || carry > 0; ++i, carry /= 10) {
            reversed.resize(std::max(reversed.size(), i + 1), '0');
            carry += 16 * (reversed[i] - '0');
            reversed[i] = static_cast<char>('0' + carry % 10);
        }
        if (reversed.size() > most_decimal_digits) {
            return std::nullopt;
        }
    }
    if (is_negative && reversed != "0") {
        reversed += '-';
    }
    return std::string{reversed.rbegin(), reversed.rend()};
}

void append_number(std::string& out, std::int64_t number)
{
    const fmt::format_int digits{number};
    out.append(digits.data(), digits.size());
}

} // namespace

// mojo2austin escapes nothing, but neither does it write to a terminal.
void Writer::append_text(std::string& out, std::string_view text) const
{
    (is_terminal_ ? text::append_printable : text::append_original)(out, text);
}

Writer::ThreadText& Writer::text_of_thread(std::string_view thread)
{
    const auto [place, is_new] =
        thread_texts_.try_emplace(absl::string_view{thread.data(), thread.size()});
    if (is_new) {
        append_text(place->second.name,
                    hexadecimal_as_decimal(thread).value_or(std::string{thread}));
    }
    return place->second;
}

const std::string& Writer::text_of(const model::Frame& frame)
{
    std::string& text = base::grown_to(frame_texts_, frame.id);
    if (text.empty()) {
        append_text(text, fmt::format(";{}:{}:{}", frame.filename, frame.function, frame.line));
    }
    return text;
}

void Writer::release_sample()
{
    output_.write(waiting_sample_);
    waiting_sample_.clear();
}

void Writer::on_metadata(const model::Stamp&, const model::Metadata& metadata)
{
    append_text(output_.buffer(), fmt::format("# {}: {}", metadata.key, metadata.value));
    output_.write("\n");
}

void Writer::on_sample(const model::Stamp& stamp, const model::Sample& sample)
{
    release_sample();
    std::string& line = waiting_sample_;
    line += 'P';
    append_number(line, sample.pid);
    line += ";T";
    if (stamp.origin.numbers_interpreters) {
        append_number(line, sample.iid);
        line += ':';
    }
    ThreadText& thread = text_of_thread(sample.thread);
    if (thread.origin != &stamp.origin || thread.stack_id != sample.stack_id) {
        thread.origin = &stamp.origin;
        thread.stack_id = sample.stack_id;
        thread.stack.clear();
        for (const model::Frame* frame : sample.frames) {
            if (frame->kind != model::FrameKind::Kernel) {
                thread.stack += text_of(*frame);
            }
        }
    }
    line += thread.name;
    line += thread.stack;
    line += ' ';
    append_number(line,
                  stamp.origin.mode == model::Mode::Memory ? sample.memory_bytes : sample.time_us);
    line += '\n';
}

} // namespace babelcall::mojo2austin
