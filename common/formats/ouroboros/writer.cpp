#include "formats/ouroboros/writer.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include <fmt/core.h>

#include "base/time.hpp"
#include "text/clean.hpp"
#include "text/escape.hpp"

namespace babelcall::ouroboros {
namespace {

/// Appends what a spelling stands for, inside a JSON string.
void append_spelt(std::string& out, const text::Spelling& spelling)
{
    if (spelling.is_byte && spelling.value != 0) {
        out += static_cast<char>(spelling.value);
    } else {
        fmt::format_to(std::back_inserter(out), "\\u{:04x}", spelling.value);
    }
}

/// Splits a clean text into plain runs and spellings.
template <typename AppendPlain>
void append_restored(std::string& out, std::string_view text, AppendPlain append_plain)
{
    for (std::size_t from = 0;;) {
        const std::size_t mark = text.find(text::replacement_character, from);
        if (mark == std::string_view::npos) {
            return append_plain(text);
        }
        from = mark + 1;
        if (const auto spelling = text::spelling_at(text.substr(mark))) {
            append_plain(text.substr(0, mark));
            append_spelt(out, *spelling);
            text.remove_prefix(mark + spelling->length);
            from = 0;
        }
    }
}

void append_string(std::string& out, std::string_view text)
{
    out += '"';
    append_restored(out, text, [&](std::string_view plain) { text::append_json_text(out, plain); });
    out += '"';
}

void append_member(std::string& out, std::string_view key, std::string_view text)
{
    out.append(",\"").append(key).append("\":");
    append_string(out, text);
}

void append_time(std::string& out, std::string_view time)
{
    if (!time.empty()) {
        append_member(out, "t", time);
    }
}

} // namespace

void append_line(std::string& out, const CallEntry& entry)
{
    out += R"({"p":"in")";
    append_time(out, entry.recorded_time);
    append_member(out, "id", entry.call_id);
    fmt::format_to(std::back_inserter(out), ",\"ci\":{}", entry.cpu);
    append_member(out, "th", entry.thread);
    append_member(out, "fn", entry.function);
    append_member(out, "a", entry.args);
    append_member(out, "k", entry.kwargs);
    out += "}\n";
}

void append_line(std::string& out, const CallExit& exit)
{
    out += R"({"p":"out")";
    append_time(out, exit.recorded_time);
    append_member(out, "id", exit.call_id);
    append_member(out, "fn", exit.function);
    append_member(out, exit.outcome == Outcome::Raised ? "x" : "r", exit.value);
    if (exit.has_duration) {
        constexpr auto second = static_cast<std::uint64_t>(base::ns_per_second);
        fmt::format_to(std::back_inserter(out), ",\"d\":{}.{:09}", exit.duration_ns / second,
                       exit.duration_ns % second);
        if (out.ends_with("000")) {
            out.resize(out.size() - 3);
        }
    }
    out += "}\n";
}

void append_line(std::string& out, const CommandRun& exec)
{
    out += R"({"p":"exec","cmd":[)";
    const char* separator = "";
    for (const std::string_view word : exec.command) {
        out += std::exchange(separator, ",");
        append_string(out, word);
    }
    out += "],\"rc\":";
    out += exec.has_exit_code ? std::to_string(exec.exit_code) : "null";
    append_member(out, "out", exec.standard_output);
    append_member(out, "err", exec.standard_error);
    out += "}\n";
}

void append_line(std::string& out, const DepthEntry& entry)
{
    fmt::format_to(std::back_inserter(out), R"({{"p":"in","dep":{},"ci":{})", entry.depth,
                   entry.cpu);
    append_member(out, "fn", entry.function);
    out += "}\n";
}

void append_line(std::string& out, const Edge& edge)
{
    out += R"({"p":"e")";
    append_member(out, "ca", edge.caller);
    append_member(out, "fn", edge.callee);
    out += "}\n";
}

void append_line(std::string& out, const Other& other)
{
    // The text is JSON already. Raw control characters in its strings must not end the line.
    bool in_string = false;
    bool is_escaped = false;
    append_restored(out, other.text, [&](std::string_view plain) {
        while (!plain.empty()) {
            const char byte = plain[0];
            const std::size_t length = std::max<std::size_t>(text::decode_utf8(plain).length, 1);
            if (byte >= ' ' && byte <= '~') {
                out += byte;
            } else if (in_string) {
                text::append_json_text(out, plain.substr(0, length));
            } else {
                out += ' ';
            }
            in_string ^= byte == '"' && !is_escaped;
            is_escaped = byte == '\\' && !is_escaped;
            plain.remove_prefix(length);
        }
    });
    out += '\n';
}

} // namespace babelcall::ouroboros
