#include "symbols/symbolizer.hpp"

#include <utility>

#include <fmt/core.h>
#include <sys/stat.h>

#include "base/time.hpp"
#include "text/clean.hpp"
#include "text/escape.hpp"

namespace babelcall::symbols {

// Without a build id, only a file that has not changed since it was mapped is known to be the same.
// One under `sysroot` is a copy, for which the user vouches.
Symbolizer::Key Symbolizer::key_of(const Mapping& mapping)
{
    bool is_newer = false;
    if (mapping.build_id.empty() && sources_.sysroot == "/") {
        const auto [change, is_new] = changes_.try_emplace(mapping.path, INT64_MIN);
        if (struct stat status{}; is_new && ::stat(mapping.path.c_str(), &status) == 0) {
            change->second = status.st_ctim.tv_sec * base::ns_per_second + status.st_ctim.tv_nsec;
        }
        is_newer = change->second > mapping.seen_at;
    }
    return {mapping.path, mapping.build_id, mapping.size, is_newer};
}

std::uint64_t Symbolizer::start_of_function(const Mapping& mapping, std::uint64_t address)
{
    const auto object = objects_.find(key_of(mapping));
    if (object == objects_.end()) {
        return 0;
    }
    const std::optional<Binary>& binary = object->second.binary;
    if (const auto start =
            binary ? binary->start_of_function(address - mapping.start) : std::nullopt) {
        return mapping.start + *start;
    }
    return sources_.list ? sources_.list->start_of_function(mapping, address) : 0;
}

const Function& Symbolizer::function_at(const Mapping& mapping, std::uint64_t address)
{
    const auto [place, is_new] = objects_.try_emplace(key_of(mapping));
    Object& object = place->second;
    if (is_new && !std::get<bool>(place->first)) {
        object.binary.emplace(mapping, sources_.sysroot);
    }
    const std::uint64_t offset = address - mapping.start;
    if (const auto known = object.functions.find(offset); known != object.functions.end()) {
        return known->second;
    }
    auto function = object.binary ? object.binary->function_at(offset) : std::nullopt;
    if (!function && sources_.list) {
        function = sources_.list->function_at(&mapping, address);
    }
    if (!function) {
        function = {fmt::format("{}+{:#x}", text::clean(mapping.name()), offset),
                    text::clean(mapping.path)};
        if (!std::exchange(object.has_warned, true)) {
            warn_of_unnamed(object, mapping);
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

void Symbolizer::warn_of_unnamed(const Object& object, const Mapping& mapping) const
{
    const std::optional<Binary>& binary = object.binary;
    const char* const cause =
        !binary ? "may have been rebuilt since the recording (it is newer, and has no build id)"
        : binary->state() == Binary::State::Missing
            ? "is missing, or is no ELF file that can be read"
        : binary->state() == Binary::State::Found ? "is stripped, and no debug file was found"
        : mapping.build_id.empty() ? "was rebuilt since the recording (its size differs)"
                                   : "was rebuilt since the recording (its build id differs)";
    warn_(fmt::format(
        "`{}` {}, so functions are named `{}+0xOFFSET`. {}",
        text::printable(binary ? binary->path().native() : mapping.path), cause,
        text::printable(mapping.name()),
        sources_.list
            ? "The file of `symbols` lacks them, or is of another program or build"
            : "Give the recorded build with `sysroot`, or its `nm` output with `symbols`"));
}

} // namespace babelcall::symbols
