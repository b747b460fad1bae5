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

bt2::Shared<bt2::Message> FrameRewriter::apply(const EventChooser::Fate& fate, bt2::Message message)
{
    const analysis::FrameChoice* const choice = fate.frames;
    if (choice && choice->task && !fate.sample) {
        reports_.erase(*choice->task);
        if (frames_of(message).length() > 0) {
            reports_.emplace(*choice->task, message);
        }
    }
    if (!choice || !choice->is_changed) {
        return bt2::Shared{message};
    }
    const bt2::Field own = frames_of(message);
    const bt2::Field of_task = choice->task ? frames_of(*reports_.at(*choice->task)) : own;
    frames_.clear();
    for (const std::uint64_t length = own.length(); const std::uint32_t place : choice->places) {
        frames_.push_back(place < length ? own.element(place) : of_task.element(place - length));
    }
    const model::Sample sample = fate.sample.value_or(model::Sample{});
    const std::array<std::pair<std::string_view, std::uint64_t>, 3> integers{
        {{"task_id", sample.task_id}, {"stack_id", sample.stack_id}, {"invalid", sample.invalid}}};
    return bt2::copy_event(owner_, message,
                           {frames_field, frames_, std::span{integers}.first(fate.sample ? 3 : 0)});
}

} // namespace babelcall::plugin
