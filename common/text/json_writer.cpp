#include "text/json_writer.hpp"

#include <cmath>
#include <iterator>

#include "text/clean.hpp"
#include "text/escape.hpp"

namespace babelcall::text {

void JsonWriter::start_line()
{
    out_.append(1, '\n').append(style_.is_spaced ? 2 * depth_ : 0, ' ');
}

std::string& JsonWriter::start_item()
{
    if (std::exchange(follows_key_, false) || depth_ == 0) {
        return out_;
    }
    const bool is_first = std::exchange(is_empty_, false);
    if (!is_first) {
        out_ += ',';
    }
    if (depth_ <= style_.levels_with_lines) {
        start_line();
    } else if (!is_first && style_.is_spaced) {
        out_ += ' ';
    }
    return out_;
}

void JsonWriter::open(char bracket)
{
    start_item() += bracket;
    ++depth_;
    is_empty_ = true;
}

void JsonWriter::close(char bracket)
{
    --depth_;
    if (!std::exchange(is_empty_, false) && depth_ < style_.levels_with_lines) {
        start_line();
    }
    out_ += bracket;
    if (depth_ == 0) {
        out_ += '\n';
    }
}

void JsonWriter::key(std::string_view name)
{
    value(name);
    out_ += style_.is_spaced ? ": " : ":";
    follows_key_ = true;
}

void JsonWriter::value(double number)
{
    start_item() += std::isfinite(number) ? fmt::to_string(number) : "null";
}

void JsonWriter::value(std::string_view text)
{
    if (!style_.is_inert) {
        append_json_string(start_item(), text);
        return;
    }
    std::string quoted;
    append_json_string(quoted, text);
    const auto out = std::back_inserter(start_item());
    for (std::string_view rest = quoted; !rest.empty();) {
        const CodePoint next = decode_utf8(rest);
        const std::uint32_t value = next.value;
        if (value > UINT16_MAX) {
            fmt::format_to(out, "\\u{:04x}\\u{:04x}", 0xd7c0 + (value >> 10),
                           0xdc00 + (value & 0x3ff));
        } else if (next.length > 1 || value == '<') {
            fmt::format_to(out, "\\u{:04x}", value);
        } else {
            out_ += rest[0];
        }
        rest.remove_prefix(next.length);
    }
}

} // namespace babelcall::text
