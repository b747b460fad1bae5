#include "select/look_ahead.hpp"

#include "bt2/error.hpp"

namespace babelcall::plugin {

std::optional<bool> LookAhead::take_verdict(std::uint64_t call)
{
    if (const auto known = verdicts_.extract(call)) {
        return known.mapped();
    }
    return has_ended_ ? std::optional{true} : std::nullopt;
}

void LookAhead::add(std::uint64_t weight, Undecided call)
{
    if (call) {
        weights_before_[*call] = weight_;
    }
    weight_ += weight;
}

bool LookAhead::settle(std::uint64_t call, bool keep)
{
    const std::uint64_t before = weights_before_.extract(call).mapped();
    if (weight_ - before >= distance_ || has_ended_) {
        verdicts_[call] = keep;
    }
    return keep;
}

bool LookAhead::advance()
{
    bt2::Flow flow = bt2::Flow::End;
    try {
        flow = chooser_.read(input_);
    } catch (const bt2::LibraryError&) {
        // The main reading will meet the same fault, and report it in its place.
    }
    if (flow == bt2::Flow::End) {
        has_ended_ = true;
        chooser_.finish();
    }
    return flow != bt2::Flow::Idle;
}

} // namespace babelcall::plugin
