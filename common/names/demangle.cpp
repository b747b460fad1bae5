#include "names/demangle.hpp"

#include <cstdlib>
#include <memory>

#include <cxxabi.h>
#include <fmt/core.h>
#include <zlib.h>

#include "names/itanium.hpp"
#include "names/rust.hpp"
#include "text/clean.hpp"

namespace babelcall::names {
namespace {

std::string cxx_name(const std::string& mangled)
{
    const std::optional<ItaniumName> parsed = parse_itanium(mangled);
    if (!parsed) {
        return mangled;
    }
    if (parsed->is_cut) {
        // Two functions may differ only in what was cut.
        return fmt::format(
            "{} #{:08x}", parsed->outline.whole_text(),
            crc32_z(0, reinterpret_cast<const Bytef*>(mangled.data()), mangled.size()));
    }
    // GDB, nm and c++filt spell names as this does. It has no bound on size, and lacks newer forms.
    const std::unique_ptr<char, decltype(&std::free)> spelt{
        abi::__cxa_demangle(mangled.c_str(), nullptr, nullptr, nullptr), &std::free};
    return spelt ? spelt.get() : parsed->outline.whole_text();
}

} // namespace

std::string_view plain_symbol(std::string_view symbol)
{
    for (const std::string_view suffix :
         {"@", ".lto_priv.", ".localalias", ".llvm.", ".__uniq.", ".resolver", ".ifunc"}) {
        symbol = symbol.substr(0, symbol.find(suffix, 1));
    }
    return symbol;
}

std::string function_name(std::string_view symbol)
{
    const std::string plain{plain_symbol(symbol)};
    if (const auto name = rust_name(plain)) {
        return text::clean(*name);
    }
    // The demangler would take a C function named `f` for the type `float`.
    return text::clean(plain.starts_with("_Z") ? cxx_name(plain) : plain);
}

std::string type_name(const std::string& mangled)
{
    return text::clean(cxx_name(mangled));
}

} // namespace babelcall::names
