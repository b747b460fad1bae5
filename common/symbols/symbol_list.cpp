#include "symbols/symbol_list.hpp"

#include <fstream>

#include <absl/strings/ascii.h>
#include <absl/strings/strip.h>
#include <re2/re2.h>

#include "base/error.hpp"
#include "names/demangle.hpp"
#include "text/clean.hpp"
#include "text/escape.hpp"

namespace babelcall::symbols {
namespace {

std::uint64_t shift_of(const Mapping& mapping)
{
    return mapping.is_relocated ? mapping.start : 0;
}

} // namespace

SymbolList::SymbolList(const std::string& path)
{
    std::ifstream file{path};
    if (!file) {
        base::throw_system_error("open", text::printable(path));
    }
    // A value, perhaps a size, a type, a name, and perhaps a source line.
    const RE2 symbol{R"((?:0x)?([[:xdigit:]]+)\s+(?:[[:xdigit:]]{2,}\s+)?(\S)\s+([^\t]+))"
                     R"((?:\t(.*):(\d{1,9}).*|\t.*)?)",
                     RE2::Latin1};
    std::string part;
    bool has_functions = false;
    for (std::string line; std::getline(file, line);) {
        line = std::string{absl::StripAsciiWhitespace(absl::StripPrefix(line, "\xef\xbb\xbf"))};
        std::uint64_t value = 0;
        char type = 0;
        std::string name;
        std::string source;
        std::string number;
        if (!RE2::FullMatch(line, symbol, RE2::Hex(&value), &type, &name, &source, &number)) {
            if (line.ends_with(':')) {
                line.pop_back();
                part = line.substr(line.rfind('/') + 1);
            }
        } else if (name == "_end") {
            parts_[part].end = value;
        } else if (std::string_view{"TtWw"}.find(type) != std::string_view::npos) {
            Function function{names::function_name(name), text::clean(source),
                              static_cast<std::uint32_t>(std::stoul('0' + number))};
            if (const std::string_view plain = names::plain_symbol(name); plain != function.name) {
                function.symbol = text::clean(plain);
            }
            // A global symbol names a function better than a local alias.
            if (auto& known = parts_[part].functions[value]; known.name.empty() || type == 'T') {
                known = std::move(function);
            }
            has_functions = true;
        }
    }
    if (!has_functions) {
        throw base::Error{"`{}` lists no function. It must hold what `nm PROGRAM` prints, in "
                          "lines such as `0000000000401136 T main`",
                          text::printable(path)};
    }
}

std::optional<Function> SymbolList::Part::find(std::uint64_t value) const
{
    auto found = functions.find(value);
    if (found == functions.end()) {
        // The address of an Arm Thumb function is odd, and `nm` prints it even.
        found = functions.find(value & ~std::uint64_t{1});
    }
    return found == functions.end() ? std::nullopt : std::optional{found->second};
}

std::optional<Function> SymbolList::function_at(const Mapping* mapping, std::uint64_t address) const
{
    if (!mapping) {
        for (const auto& [name, part] : parts_) {
            if (auto function = part.find(address)) {
                return function;
            }
        }
        return {};
    }
    const Part* const part = part_of(*mapping);
    return part ? part->find(address - shift_of(*mapping)) : std::nullopt;
}

std::uint64_t SymbolList::start_of_function(const Mapping& mapping, std::uint64_t address) const
{
    const Part* const part = part_of(mapping);
    if (!part) {
        return 0;
    }
    const auto after = part->functions.upper_bound(address - shift_of(mapping));
    return after == part->functions.begin() ? 0 : std::prev(after)->first + shift_of(mapping);
}

const SymbolList::Part* SymbolList::part_of(const Mapping& mapping) const
{
    auto part = parts_.find(mapping.name());
    if (part == parts_.end()) {
        part = parts_.find("");
        if (part == parts_.end() || mapping.is_library()) {
            return nullptr;
        }
    }
    const std::uint64_t end = mapping.start + mapping.size - shift_of(mapping);
    // Linkers round `_end` up to a word.
    return part->second.end.value_or(end) - end < sizeof(std::uint64_t) ? &part->second : nullptr;
}

} // namespace babelcall::symbols
