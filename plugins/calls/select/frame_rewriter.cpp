#include "select/frame_rewriter.hpp"

#include "bt2/event_copy.hpp"

namespace babelcall::plugin {
namespace {

constexpr std::string_view frames_field = "frames";

bt2::Field frames_of(bt2::Message message)
{
    const bt2::Field payload = message.event().payload();
    return payload.member(payload.type().member_index(frames_field).value_or(0));
}

} // namespace

bt2::Shared<bt2::Message> FrameRewriter::apply(const analysis::Decision& decision,
                                               bt2::Message message)
{
    if (decision.task && decision.reports_task) {
        reports_.erase(*decision.task);
        if (frames_of(message).length() > 0) {
            reports_.emplace(*decision.task, message);
        }
    }
    if (decision.verdict != analysis::Verdict::Rewrite) {
        return bt2::Shared{message};
    }
    const bt2::Field own = frames_of(message);
    const bt2::Field of_task = decision.task ? frames_of(*reports_.at(*decision.task)) : own;
    frames_.clear();
    for (const std::uint64_t length = own.length(); const std::uint32_t place : decision.frames) {
        frames_.push_back(place < length ? own.element(place) : of_task.element(place - length));
    }
    return bt2::copy_event(owner_, message, {frames_field, frames_, decision.integers});
}

} // namespace babelcall::plugin
