#include "symbols/names.hpp"

#include <cstdlib>
#include <memory>

#include <cxxabi.h>

#include "text/clean.hpp"

namespace babelcall::symbols {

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

} // namespace babelcall::symbols
