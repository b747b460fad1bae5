#include "events/native_functions.hpp"

namespace babelcall::events {
namespace {

bool is_ours(std::string_view name)
{
    // A template's name starts with its result type, and may hold our types anywhere.
    std::string outside_brackets;
    for (std::size_t i = 0, depth = 0; i < name.size(); ++i) {
        depth += name[i] == '<' || name[i] == '(' ? 1 : 0;
        if (depth == 0) {
            outside_brackets += name[i];
        }
        depth -= depth > 0 && (name[i] == '>' || name[i] == ')') ? 1 : 0;
    }
    return name.starts_with("babelcall_detail_") ||
           outside_brackets.find("babelcall::") != std::string::npos;
}

} // namespace

const model::NativeFunction& NativeFunctions::find(const symbols::Function& named)
{
    const model::NativeFunction*& found = by_symbol_[&named];
    if (!found) {
        model::NativeFunction function{static_cast<std::uint32_t>(functions_.size()),
                                       named.name,
                                       {named.file, named.line, named.symbol},
                                       is_ours(named.name)};
        if (named.binary) {
            function.may_recur_in_frame = [&named, known = std::optional<bool>{}]() mutable {
                return known ? *known
                             : known.emplace(
                                   named.binary->inlines_recursion(named.offset).value_or(true));
            };
        }
        found = &functions_.emplace_back(std::move(function));
    }
    return *found;
}

const model::NativeFunction& NativeFunctions::keep(symbols::Function named)
{
    return find(kept_.emplace_back(std::move(named)));
}

const model::NativeFunction& NativeFunctions::find(const symbols::Mapping* mapping,
                                                   std::uint64_t address)
{
    if (mapping) {
        return find(symbolizer_.function_at(*mapping, address));
    }
    if (const symbols::Function* const listed = symbolizer_.listed_function_at(address)) {
        return find(*listed);
    }
    if (!std::exchange(has_warned_, true)) {
        warn_(fmt::format(
            "The input does not say which binary holds {:#x}, so such functions are named by their "
            "addresses. Record with `babelcall-record --functions`, or see FUNCTION TRACES in "
            "babelcall(7): it needs `lttng_ust_statedump:*`, `lttng regenerate statedump` before a "
            "snapshot, and liblttng-ust-dl.so for dlopen",
            address));
    }
    return find(symbolizer_.bare_address(address));
}

} // namespace babelcall::events
