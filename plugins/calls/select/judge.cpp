#include "select/judge.hpp"

namespace babelcall::plugin {
namespace {

using Verdict = Ruling::Verdict;

constexpr std::size_t bytes_per_weight = 1024;

Verdict keep_if(bool condition)
{
    return condition ? Verdict::Keep : Verdict::Drop;
}

} // namespace

Ruling Judge::rule(bt2::Message message)
{
    // Only events count, since two readings of one input agree on nothing else.
    const bool is_event = message.type() == bt2::MessageType::Event;
    ruling_ = {Verdict::Keep, ruling_.position + ruling_.weight, is_event ? 1U : 0U};
    reader_.read(message);
    return ruling_;
}

template <typename Call>
bool Judge::has_wanted_names(const Call& call) const
{
    return (!criteria_.thread || call.thread == *criteria_.thread) &&
           (!criteria_.function || criteria_.function->matches(call.function));
}

template <typename Call>
const std::string& Judge::key_of(const model::Stamp& stamp, const Call& call)
{
    key_ = std::to_string(stamp.origin.index);
    for (const std::string_view part : {call.thread, call.call_id, call.function}) {
        key_.append(1, '\0').append(part);
    }
    return key_;
}

template <typename Call>
auto Judge::lane_of(const model::Stamp& stamp, const Call& call) const
{
    return std::tuple{stamp.origin.index, call.lane, std::string{call.thread}};
}

void Judge::on_call_entry(const model::Stamp& stamp, const model::CallEntry& entry)
{
    const Criteria& wanted = criteria_;
    ruling_.weight += (entry.args.size() + entry.kwargs.size()) / bytes_per_weight;
    OpenCall call{Verdict::Drop, ruling_.position};
    call.depth = wanted.max_depth ? ++depths_[lane_of(stamp, entry)] : 0;
    if (has_wanted_names(entry) && call.depth <= wanted.max_depth.value_or(0)) {
        call.has_wanted_text = !wanted.contains || wanted.contains->matches(entry.args) ||
                               wanted.contains->matches(entry.kwargs);
        const bool needs_exit = !call.has_wanted_text || wanted.outcome || wanted.min_duration_ns;
        call.verdict = needs_exit ? Verdict::Wait : Verdict::Keep;
        if (wanted.outcome == Criteria::Outcome::Unknown && call.has_wanted_text &&
            !wanted.min_duration_ns) {
            kept_unfinished_.insert(call.position);
        }
    }
    open_calls_[key_of(stamp, entry)].push_back(call);
    ruling_.verdict = call.verdict;
}

void Judge::on_call_exit(const model::Stamp& stamp, const model::CallExit& exit)
{
    ruling_.weight += exit.value.size() / bytes_per_weight;
    const auto found = open_calls_.find(key_of(stamp, exit));
    if (found == open_calls_.end()) {
        ruling_.verdict =
            keep_if(has_wanted_names(exit) && has_wanted_ending(exit, !criteria_.contains));
        return;
    }
    const OpenCall call = found->second.back();
    found->second.pop_back();
    if (found->second.empty()) {
        open_calls_.erase(found);
    }
    // Going back to the call's own depth forgets any calls that `longjmp` left open inside it.
    if (call.depth == 1) {
        depths_.erase(lane_of(stamp, exit));
    } else if (call.depth > 1) {
        depths_[lane_of(stamp, exit)] = call.depth - 1;
    }
    ruling_.verdict = call.verdict;
    if (call.verdict == Verdict::Wait) {
        ruling_.verdict = keep_if(has_wanted_ending(exit, call.has_wanted_text));
        ruling_.entry = call.position;
        kept_unfinished_.erase(call.position);
    }
}

bool Judge::has_wanted_ending(const model::CallExit& exit, bool has_wanted_text) const
{
    const auto outcome = exit.outcome == model::Outcome::Raised ? Criteria::Outcome::Raised
                                                                : Criteria::Outcome::Returned;
    const auto& least = criteria_.min_duration_ns;
    return criteria_.outcome.value_or(outcome) == outcome &&
           (!least || (exit.has_duration && exit.duration_ns >= *least)) &&
           (has_wanted_text || criteria_.contains->matches(exit.value));
}

void Judge::on_depth_entry(const model::Stamp&, const model::DepthEntry& entry)
{
    ruling_.verdict = keep_if(!criteria_.function || criteria_.function->matches(entry.function));
}

unsigned Judge::match(model::Frames frames)
{
    unsigned found = (criteria_.function ? None : Function) | (criteria_.file ? None : File);
    for (auto frame = frames.begin(); frame != frames.end() && found != Both; ++frame) {
        const model::Frame& tested = **frame;
        if (tested.id >= frame_matches_.size()) {
            frame_matches_.resize(std::size_t{tested.id} + 1, Untested);
        }
        Match& known = frame_matches_[tested.id];
        if (known == Untested) {
            const bool in_function =
                criteria_.function && criteria_.function->matches(tested.function);
            const bool in_file = criteria_.file && criteria_.file->matches(tested.filename);
            known = static_cast<Match>((in_function ? Function : None) | (in_file ? File : None));
        }
        found |= known;
    }
    return found;
}

void Judge::weigh_frames(model::Frames frames)
{
    ruling_.weight += frames.size();
    if (criteria_.max_depth && frames.size() > *criteria_.max_depth) {
        ruling_.verdict = Verdict::Shorten;
    }
}

void Judge::on_sample(const model::Stamp& stamp, const model::Sample& sample)
{
    weigh_frames(sample.frames);
    // A running task's frames continue its thread's stack.
    const auto task = task_matches_.find({stamp.origin.index, sample.pid, sample.task_id});
    const unsigned found = match(sample.frames) | (task == task_matches_.end() ? 0 : task->second);
    if (found != Both || (criteria_.thread && sample.thread != *criteria_.thread)) {
        ruling_.verdict = Verdict::Drop;
    }
}

void Judge::on_task_stack(const model::Stamp& stamp, const model::TaskStack& stack)
{
    weigh_frames(stack.frames);
    const std::tuple task{stamp.origin.index, stack.pid, stack.task_id};
    if (stack.frames.empty()) {
        task_matches_.erase(task);
    } else {
        task_matches_[task] = match(stack.frames);
    }
}

} // namespace babelcall::plugin
