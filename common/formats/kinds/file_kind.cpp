#include "formats/kinds/file_kind.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "text/escape.hpp"

namespace babelcall::kinds {
namespace {

std::string_view skip(std::string_view text, std::string_view characters)
{
    return text.substr(std::min(text.size(), text.find_first_not_of(characters)));
}

/// Austin's samples start like `P4007;T`.
bool is_austin_text(std::string_view text)
{
    return text.starts_with("# austin:") ||
           (text.starts_with('P') && skip(text.substr(1), "0123456789").starts_with(";T"));
}

/// Our text formats start with ASCII, so every other byte of theirs is then zero.
bool is_unmarked_utf16(std::string_view head)
{
    const std::string_view start = head.substr(0, 16);
    return start.size() == 16 && std::ranges::count(start, '\0') == 8 &&
           start.find(std::string_view{"\0\0", 2}) == std::string_view::npos;
}

} // namespace

FileKind guess_kind(std::string_view head)
{
    constexpr std::string_view space = " \t\r\n";
    const std::string_view text =
        skip(head.substr(head.starts_with("\xef\xbb\xbf") ? 3 : 0), space);
    if (text.empty()) {
        return FileKind::Empty;
    }
    if (head.starts_with("MOJ") && (head.size() == 3 || (head[3] >= 0 && head[3] < ' '))) {
        return FileKind::Mojo;
    }
    if (head.starts_with("\xc1\x1f\xfc\xc1") || head.starts_with("\x57\x1d\xd1\x75") ||
        head.starts_with("/* CTF 1")) {
        return FileKind::Ctf;
    }
    if (head.starts_with("\xfd\x37zXZ") || (head.starts_with("BZh") && head.find("1AY&SY") == 4) ||
        head.starts_with("PK\3\4")) {
        return FileKind::OtherArchive;
    }
    if (is_unmarked_utf16(head)) {
        return FileKind::UnmarkedUtf16;
    }
    if (is_austin_text(text)) {
        return FileKind::AustinText;
    }
    if (text.starts_with('[') && skip(text.substr(1), space).starts_with('{')) {
        return FileKind::JsonArray;
    }
    if (text.starts_with('{')) {
        const bool is_alone = skip(text.substr(1), " \t\r").starts_with('\n');
        const bool has_key = skip(text.substr(1), space).starts_with('"');
        if (has_key) {
            return is_alone ? FileKind::PrettyJson : FileKind::JsonLines;
        }
    }
    return head.find('\0') == std::string_view::npos ? FileKind::Text : FileKind::Binary;
}

std::string describe_content(std::string_view head)
{
    const std::string start = text::excerpt(head.substr(0, head.find('\n', 1)), 40);
    switch (guess_kind(head)) {
    case FileKind::Empty:
        return "an empty file";
    case FileKind::Mojo:
        return "a MOJO profile, which source.mojo.file reads";
    case FileKind::AustinText:
        return "Austin's text output, which source.mojo.text reads";
    case FileKind::JsonArray:
        return "a JSON array; `jq -c '.[]'` turns one into a record per line";
    case FileKind::PrettyJson:
        return "pretty-printed JSON; `jq -c .` turns that into a record per line";
    case FileKind::JsonLines:
        return fmt::format("JSON lines, starting `{}`", start);
    case FileKind::Ctf:
        return "part of a CTF trace; give babeltrace2 its directory";
    case FileKind::OtherArchive:
        return "an xz, bzip2 or zip file; unpack it, or pipe it to /dev/stdin";
    case FileKind::UnmarkedUtf16:
        return "UTF-16 without a byte order mark; `iconv -f UTF-16LE` or `-f UTF-16BE` converts it";
    case FileKind::Text:
        return fmt::format("plain text, starting `{}`", start);
    case FileKind::Binary:
        break;
    }
    return fmt::format("binary data, starting `{}`", text::excerpt(head, 12));
}

} // namespace babelcall::kinds
