#include "formats/ctf/names.hpp"

#include <algorithm>
#include <array>

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include "text/clean.hpp"

namespace babelcall::ctf {
namespace {

constexpr auto keywords = std::to_array<std::string_view>(
    {"align",   "callsite", "char",    "clock",          "const",  "double",   "enum",
     "env",     "event",    "float",   "floating_point", "int",    "integer",  "long",
     "short",   "signed",   "stream",  "string",         "struct", "trace",    "typealias",
     "typedef", "unsigned", "variant", "void",           "_Bool",  "_Complex", "_Imaginary"});

bool is_keyword(std::string_view text)
{
    return std::find(keywords.begin(), keywords.end(), text) != keywords.end();
}

} // namespace

std::string word(std::string_view text)
{
    std::string result{text.empty() ? "unnamed" : text};
    std::replace_if(
        result.begin(), result.end(), [](char c) { return !absl::ascii_isalnum(c); }, '_');
    return result;
}

std::string identifier(std::string_view text)
{
    std::string result = word(text);
    return is_keyword(result) || absl::ascii_isdigit(result[0]) ? '_' + result : result;
}

std::string field_identifier(std::string_view name)
{
    return name.starts_with('_') ? '_' + word(name) : identifier(name);
}

std::string file_name(std::string_view path, std::string_view fallback)
{
    // Leaves room for a suffix and `.idx` within the usual limit of 255 bytes.
    constexpr std::size_t max_bytes = 200;
    constexpr char32_t first_printable_above_ascii = 0xa0;

    path = path.substr(0, path.find_last_not_of('/') + 1);
    path.remove_prefix(path.rfind('/') + 1);
    path.remove_prefix(std::min(path.find_first_not_of(".-"), path.size()));
    std::string name;
    while (!path.empty() && name.size() < max_bytes) {
        const text::CodePoint next = text::decode_utf8(path);
        const bool is_safe = next.length == 1
                                 ? absl::ascii_isprint(path[0])
                                 : next.length > 1 && next.value >= first_printable_above_ascii;
        name += is_safe ? path.substr(0, next.length) : "_";
        path.remove_prefix(std::max<std::size_t>(next.length, 1));
    }
    return name.empty() ? std::string{fallback} : name;
}

std::string UniqueNames::claim(const std::string& name)
{
    std::string candidate = name;
    while (!last_suffixes_.try_emplace(candidate, 1).second) {
        candidate = fmt::format("{}_{}", name, ++last_suffixes_[name]);
    }
    return candidate;
}

} // namespace babelcall::ctf
