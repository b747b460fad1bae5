#include "select/scout.hpp"

#include "bt2/error.hpp"

namespace babelcall::plugin {

std::optional<bool> Scout::take_verdict(std::uint64_t entry)
{
    if (const auto known = verdicts_.extract(entry)) {
        return known.mapped();
    }
    return has_ended_ ? std::optional{judge_.keeps_unfinished(entry)} : std::nullopt;
}

bool Scout::advance()
{
    bt2::Flow flow = bt2::Flow::End;
    try {
        flow = input_.read([this](bt2::Message message) {
            const Ruling ruling = judge_.rule(message);
            if (ruling.entry && ruling.position - *ruling.entry >= distance_) {
                verdicts_[*ruling.entry] = ruling.verdict == Ruling::Verdict::Keep;
            }
        });
    } catch (const bt2::LibraryError&) {
        // The main reading will meet the same fault, and report it in its place.
    }
    has_ended_ = flow == bt2::Flow::End;
    return flow != bt2::Flow::Idle;
}

} // namespace babelcall::plugin
