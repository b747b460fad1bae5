#include "analysis/selector.hpp"

namespace babelcall::analysis {
namespace {

constexpr std::size_t bytes_per_weight = 1024;

} // namespace

void Selector::start(std::uint64_t least_weight)
{
    decision_.verdict = Verdict::Keep;
    decision_.position += std::exchange(decision_.weight, least_weight);
    decision_.settled.clear();
    decision_.cuts.clear();
    decision_.frames.clear();
    decision_.integers.clear();
    decision_.task.reset();
    decision_.ends_settled_call = decision_.reports_task = false;
}

const Decision& Selector::finish()
{
    start(0);
    spans_.finish();
    return decision_;
}

std::vector<std::string> Selector::warnings() const
{
    std::vector<std::string> warnings = tester_.warnings();
    if (std::string restart = spans_.restart_warning(); !restart.empty()) {
        warnings.push_back(std::move(restart));
    }
    return warnings;
}

void Selector::on_call_entry(const Stamp& stamp, const model::CallEntry& entry)
{
    decision_.weight += (entry.args.size() + entry.kwargs.size()) / bytes_per_weight;
    spans_.enter(stamp, entry);
}

void Selector::on_call_exit(const Stamp& stamp, const model::CallExit& exit)
{
    decision_.weight += exit.value.size() / bytes_per_weight;
    // Only the end of a span changes this, so it stays for an orphan.
    decision_.verdict = Verdict::Wait;
    spans_.exit(stamp, exit);
    if (decision_.verdict == Verdict::Wait) {
        keep_if(tester_.wants(catalog_.traced_thread(stamp.origin, exit.thread)) &&
                calls_.wants_alone(catalog_.traced_function(exit.function, exit.site)) &&
                calls_.wants_ending(exit));
    } else if (decision_.verdict == Verdict::Keep) {
        decision_.cuts.clear();
    }
}

void Selector::on_call_cut(const Stamp& stamp, const model::CallCut& cut)
{
    spans_.cut(stamp, cut);
    decision_.cuts.clear();
}

void Selector::on_thread_end(const Stamp& stamp, const model::ThreadEnd& end)
{
    spans_.end_thread(stamp, end);
    decision_.cuts.clear();
}

void Selector::on_process_end(const Stamp& stamp, const model::ProcessEnd& end)
{
    keep_if(tester_.conditions().pid.value_or(end.pid) == end.pid);
    spans_.end_process(stamp, end);
    decision_.cuts.clear();
}

void Selector::on_depth_entry(const Stamp&, const model::DepthEntry& entry)
{
    keep_if(calls_.wants_alone(catalog_.traced_function(entry.function, nullptr)));
}

void Selector::on_sample(const Stamp& stamp, const model::Sample& sample)
{
    decision_.weight += sample.frames.size();
    samples_.decide(stamp.origin, sample);
}

void Selector::on_task_stack(const Stamp& stamp, const model::TaskStack& task)
{
    decision_.weight += task.frames.size();
    samples_.decide(stamp.origin, task);
}

void Selector::on_task_waiters(const Stamp&, const model::TaskWaiters& waiters)
{
    keep_if(tester_.wants_pid(waiters.pid));
}

void Selector::on_mark(const Stamp& stamp, const model::Mark& mark)
{
    spans_.mark(stamp, mark);
    keep_if(tester_.wants_pid(catalog_.traced_thread(stamp.origin, mark.thread).process->pid));
}

void Selector::on_thread_name(const Stamp& stamp, const model::ThreadName& name)
{
    catalog_.give_name(catalog_.traced_thread(stamp.origin, name.thread), name.name);
}

void Selector::on_loss(const Stamp& stamp, const model::Loss& loss)
{
    spans_.note_loss(stamp, loss);
}

void Selector::on_still_recording(const Stamp& stamp)
{
    spans_.note_recording(stamp);
}

} // namespace babelcall::analysis
