#include "select/look_ahead.hpp"

#include "bt2/error.hpp"

namespace babelcall::plugin {

std::optional<bool> LookAhead::take_verdict(std::uint64_t entry)
{
    if (const auto known = verdicts_.extract(entry)) {
        return known.mapped();
    }
    return has_ended_ ? std::optional{true} : std::nullopt;
}

void LookAhead::remember(const analysis::Decision& decision, std::uint64_t least_distance)
{
    for (const auto& [entry, keep] : decision.settled) {
        if (decision.position - entry >= least_distance) {
            verdicts_[entry] = keep;
        }
    }
}

bool LookAhead::advance()
{
    bt2::Flow flow = bt2::Flow::End;
    try {
        flow = input_.read([this](bt2::Message message) {
            remember(selector_.decide(message, input_), distance_);
        });
    } catch (const bt2::LibraryError&) {
        // The main reading will meet the same fault, and report it in its place.
    }
    if (flow == bt2::Flow::End) {
        has_ended_ = true;
        remember(selector_.finish(), 0);
    }
    return flow != bt2::Flow::Idle;
}

} // namespace babelcall::plugin
