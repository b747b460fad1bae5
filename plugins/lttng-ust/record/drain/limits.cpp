#include "drain/limits.hpp"

#include <algorithm>

#include "names/outline.hpp"

namespace babelcall::record {

bool Limits::has(Effect effect) const
{
    return std::ranges::count(rules, effect, &Rule::effect) > 0;
}

bool Limits::gives_hints() const
{
    return min_duration_ns > 0 || max_depth != UINT32_MAX || has_switch || has(Effect::Hide) ||
           has(Effect::Ignore);
}

Traits Limits::traits_of(const symbols::Function& function)
{
    Traits traits{.starts_subtree = !has(Effect::ShowFrom)};
    const std::string qualified = rules.empty() || function.symbol.empty()
                                      ? function.name
                                      : names::Outline::of_symbol(function.symbol).text();
    for (Rule& rule : rules) {
        const bool looks_at_file = rule.effect != Effect::Dump && !function.file.empty();
        if (!rule.pattern.matches_name(qualified, function.name) &&
            !(looks_at_file && rule.pattern.matches(function.file))) {
            continue;
        }
        rule.has_matched = true;
        traits.is_hidden |= rule.effect == Effect::Hide;
        traits.is_ignored |= rule.effect == Effect::Ignore;
        traits.starts_subtree |= rule.effect == Effect::ShowFrom;
        if (rule.effect == Effect::Dump) {
            traits.dump_above_ns = std::min(traits.dump_above_ns, rule.dump_above_ns);
        }
    }
    return traits;
}

} // namespace babelcall::record
