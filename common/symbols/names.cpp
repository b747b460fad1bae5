#include "symbols/names.hpp"

#include <algorithm>
#include <cstdlib>
#include <memory>

#include <absl/strings/ascii.h>
#include <cxxabi.h>

#include "text/clean.hpp"

namespace babelcall::symbols {
namespace {

constexpr auto nowhere = std::string_view::npos;

bool is_in_identifier(char byte)
{
    return absl::ascii_isalnum(byte) || byte == '_' || byte == '~' || !absl::ascii_isascii(byte);
}

std::string_view unqualified(std::string_view name)
{
    if (name.find("<lambda") != nowhere) {
        return "operator()";
    }
    if (const std::size_t start = name.rfind("::operator"); start != nowhere) {
        return name.substr(start + 2);
    }
    if (name.starts_with("operator")) {
        return name;
    }
    std::size_t start = 0;
    std::size_t end = name.size();
    for (std::size_t i = 0, depth = 0; i < name.size(); ++i) {
        if ((name[i] == '<' || name[i] == '(') && depth++ == 0) {
            end = std::min(end, i);
        } else if ((name[i] == '>' || name[i] == ')') && depth > 0) {
            --depth;
        } else if (name[i] == ':' && depth == 0) {
            start = i + 1;
            end = name.size();
        }
    }
    return name.substr(start, end - start);
}

} // namespace

std::string type_name(const std::string& mangled)
{
    const std::unique_ptr<char, decltype(&std::free)> demangled{
        abi::__cxa_demangle(mangled.c_str(), nullptr, nullptr, nullptr), &std::free};
    return text::clean(demangled ? demangled.get() : mangled.c_str());
}

std::string function_name(std::string_view symbol)
{
    for (const std::string_view suffix :
         {"@", ".lto_priv.", ".localalias", ".llvm.", ".__uniq.", ".resolver", ".ifunc"}) {
        symbol = symbol.substr(0, symbol.find(suffix, 1));
    }
    // The demangler would take a C function named `f` for the type `float`.
    return symbol.starts_with("_Z") ? type_name(std::string{symbol}) : text::clean(symbol);
}

bool is_name_of(std::string_view marked_name, std::string_view function)
{
    const std::string_view word = unqualified(marked_name);
    if (word.empty()) {
        return false;
    }
    for (std::size_t at = function.find(word); at != nowhere; at = function.find(word, at + 1)) {
        const std::string_view rest = function.substr(at + word.size());
        if ((at == 0 || !is_in_identifier(function[at - 1])) &&
            (rest.empty() || rest.find_first_of("(<[") == 0 || rest.starts_with(" <") ||
             rest.starts_with(" |"))) {
            return true;
        }
    }
    return false;
}

} // namespace babelcall::symbols
