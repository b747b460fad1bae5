#include "symbols/binary.hpp"

#include <map>
#include <span>

#include <fmt/format.h>

#include "names/demangle.hpp"
#include "symbols/attributes.hpp"
#include "symbols/ifunc_stubs.hpp"
#include "symbols/parameters.hpp"
#include "text/clean.hpp"

namespace babelcall::symbols {
namespace {

Function named_by_all(std::span<const Module::Symbol> aliases)
{
    // A linker may fold thousands of a template's instances.
    constexpr std::size_t most = 8;
    std::map<std::string, std::string> distinct;
    for (const Module::Symbol& alias : aliases) {
        distinct.try_emplace(names::function_name(alias.name), names::plain_symbol(alias.name));
    }
    std::vector<std::string> names;
    std::vector<std::string> symbols;
    for (const auto& [name, symbol] : distinct) {
        names.push_back(name);
        symbols.push_back(text::clean(symbol));
    }
    if (names.size() > most) {
        names[most - 1] = symbols[most - 1] = fmt::format("{} more", names.size() - most + 1);
        names.resize(most);
        symbols.resize(most);
    }
    const auto joined = [](const auto& parts) {
        return fmt::to_string(fmt::join(parts, names::alias_separator));
    };
    return {.name = joined(names), .symbol = symbols == names ? "" : joined(symbols)};
}

using Path = std::filesystem::path;

/// A loader names a library by whichever link led to it.
std::string real_path(const Path& traced_path, const Path& sysroot, const Path& file)
{
    std::error_code error;
    const Path root = std::filesystem::canonical(sysroot, error);
    const Path real = std::filesystem::canonical(file, error);
    const Path relative = real.lexically_relative(root);
    const bool is_within = !relative.empty() && *relative.begin() != "..";
    return text::clean(
        (is_within && std::filesystem::equivalent(real, file, error) ? "/" / relative : traced_path)
            .native());
}

} // namespace

Binary::Binary(const Mapping& mapping, const Path& sysroot, const Path& file)
    : path_{sysroot / Path{mapping.path}.relative_path()},
      traced_path_{real_path(mapping.path, sysroot, file.empty() ? path_ : file)}
{
    module_ = Module::open(file.empty() ? path_ : file, sysroot, mapping.path);
    const std::string& id = mapping.build_id;
    // For a file linked without a build id, its size in memory is the only evidence.
    if (module_ &&
        (id.empty() ? module_->build_id().empty() && module_->extent().size != mapping.size
                    : module_->build_id() != id)) {
        module_.reset();
        state_ = State::Rebuilt;
    }
    // A debug file alone has all the names.
    if (!module_ && id.size() > 2) {
        module_ = Module::open(sysroot / fmt::format("usr/lib/debug/.build-id/{}/{}.debug",
                                                     id.substr(0, 2), id.substr(2)));
        module_ = module_ && module_->build_id() == id ? std::move(module_) : nullptr;
    }
    if (module_) {
        state_ = State::Found;
        first_value_ = mapping.is_relocated ? module_->extent().start : mapping.start;
        symbols_ = module_->functions();
        units_ = DebugUnits{module_->dwarf()};
    }
}

std::optional<Function> Binary::function_at(std::uint64_t offset) const
{
    // `endbr64`, and the longest form of a hook's call.
    constexpr std::uint64_t longest_start = 10;
    if (const auto start = start_of_function(offset); start && offset - *start <= longest_start) {
        offset = *start;
    }
    const std::uint64_t address = first_value_ + offset;
    auto found = symbols_.find(address);
    // The clones of a function with `target_clones` give the address of their common stub.
    if (const auto ifunc = found == symbols_.end() && module_
                               ? ifunc_behind(module_->elf(), address)
                               : std::nullopt) {
        found = symbols_.find(*ifunc);
    }
    if (found == symbols_.end()) {
        return {};
    }
    Function function = named_by_all(found->second);
    function.file = traced_path_;
    function.binary = this;
    function.offset = offset;
    if (auto source = units_.find(found->first)) {
        function.file = std::move(source->file);
        function.line = source->line;
    } else if (const std::string_view file = found->second.front().file; !file.empty()) {
        // This keeps apart static functions of one name.
        function.file = text::clean(file);
    }
    return function;
}

std::optional<std::uint64_t> Binary::start_of_function(std::uint64_t offset) const
{
    const auto after = symbols_.upper_bound(first_value_ + offset);
    if (after == symbols_.begin()) {
        return {};
    }
    const auto& [start, symbols] = *std::prev(after);
    return first_value_ + offset - start < symbols.front().size
               ? std::optional{start - first_value_}
               : std::nullopt;
}

std::optional<Signature> Binary::signature_at(std::uint64_t offset, std::uint64_t place) const
{
    const auto function = function_at(offset);
    // Functions that the linker has folded may have different types.
    if (!function || function->name.find(names::alias_separator) != std::string::npos) {
        return {};
    }
    const std::uint64_t entry = first_value_ + function->offset;
    std::vector<Dwarf_Die> own = units_.calls_at(entry);
    if (own.empty()) {
        return {};
    }
    if (place == offset) {
        const std::string& symbol = function->symbol.empty() ? function->name : function->symbol;
        return signature_at_entry(own.front(), entry, symbol.find('.') != std::string::npos);
    }
    // The hook's call may have been moved out of the code that DWARF gives to an inlined function.
    std::vector<Dwarf_Die> calls = units_.calls_at(first_value_ + place - 1);
    const auto agrees = [&](unsigned name) {
        return text_in(calls.back(), name) == text_in(own.front(), name);
    };
    if (calls.empty() || !agrees(DW_AT_name) || !agrees(DW_AT_linkage_name)) {
        return {};
    }
    return signature_at_call(calls, first_value_ + place - 1, module_->call_frames());
}

std::optional<std::string> Binary::variable_at(std::uint64_t offset) const
{
    if (!variables_) {
        variables_ = module_ ? module_->variables() : Module::Symbols{};
    }
    const auto after = variables_->upper_bound(first_value_ + offset);
    if (after == variables_->begin()) {
        return {};
    }
    const auto& [start, symbols] = *std::prev(after);
    const std::uint64_t within = first_value_ + offset - start;
    if (within >= symbols.front().size) {
        return {};
    }
    const std::string name = names::function_name(symbols.front().name);
    return within == 0 ? name : fmt::format("{}+{:#x}", name, within);
}

std::optional<bool> Binary::inlines_recursion(std::uint64_t offset) const
{
    return units_.inlines_recursion(first_value_ + offset);
}

std::optional<unsigned> Binary::inlining_at(std::uint64_t offset) const
{
    return units_.inlining_at(first_value_ + offset);
}

std::optional<SourceLine> Binary::line_at(std::uint64_t offset) const
{
    return units_.find(first_value_ + offset);
}

std::optional<SourceLine> Binary::inlined_call_at(std::uint64_t offset) const
{
    return units_.inlined_call_at(first_value_ + offset);
}

} // namespace babelcall::symbols
