#include "symbols/symbolizer.hpp"

#include <utility>

#include <fmt/core.h>

#include "text/clean.hpp"
#include "text/escape.hpp"

namespace babelcall::symbols {

const Function& Symbolizer::function_at(const Mapping& mapping, std::uint64_t address)
{
    Object& object =
        objects_
            .try_emplace({mapping.path, mapping.build_id, mapping.size}, mapping, sources_.sysroot)
            .first->second;
    const std::uint64_t offset = address - mapping.start;
    if (const auto known = object.functions.find(offset); known != object.functions.end()) {
        return known->second;
    }
    auto function = object.binary.function_at(offset);
    if (!function && sources_.list) {
        function = sources_.list->function_at(&mapping, address);
    }
    if (!function) {
        function = {fmt::format("{}+{:#x}", text::clean(mapping.name()), offset),
                    text::clean(mapping.path)};
        if (!std::exchange(object.has_warned, true)) {
            warn_of_unnamed(object.binary, mapping);
        }
    }
    return object.functions[offset] = std::move(*function);
}

const Function* Symbolizer::listed_function_at(std::uint64_t address)
{
    auto function = sources_.list ? sources_.list->function_at(nullptr, address) : std::nullopt;
    return function ? &listed_.try_emplace(address, std::move(*function)).first->second : nullptr;
}

const Function& Symbolizer::bare_address(std::uint64_t address)
{
    return bare_.try_emplace(address, Function{fmt::format("{:#x}", address)}).first->second;
}

void Symbolizer::warn_of_unnamed(const Binary& binary, const Mapping& mapping) const
{
    const char* const cause =
        binary.state() == Binary::State::Missing ? "is missing, or is no ELF file that can be read"
        : binary.state() == Binary::State::Found ? "is stripped, and no debug file was found"
        : mapping.build_id.empty() ? "was rebuilt since the recording (its size differs)"
                                   : "was rebuilt since the recording (its build id differs)";
    warn_(fmt::format(
        "`{}` {}, so functions are named `{}+0xOFFSET`. {}",
        text::printable(binary.path().native()), cause, text::printable(mapping.name()),
        sources_.list
            ? "The file of `symbols` lacks them, or is of another program or build"
            : "Give the recorded build with `sysroot`, or its `nm` output with `symbols`"));
}

} // namespace babelcall::symbols
