#include "select/event_chooser.hpp"

#include "base/grown_to.hpp"

namespace babelcall::plugin {
namespace {

constexpr std::size_t bytes_per_weight = 1024;

} // namespace

EventChooser::EventChooser(std::shared_ptr<const analysis::Conditions> conditions, Output& output)
    : CallSpans{selection_.catalog, selection_.calls}, keeps_all_{!conditions},
      selection_{conditions ? std::move(conditions) : std::make_shared<analysis::Conditions>(),
                 *this},
      output_{output}
{}

std::vector<std::string> EventChooser::warnings() const
{
    // Where only others' calls pass through, their next reader will assume the same.
    if (keeps_all_ && std::ranges::find(is_named_, true) == is_named_.end()) {
        return {};
    }
    std::vector<std::string> found = selection_.tester.warnings();
    std::ranges::move(assumptions(), std::back_inserter(found));
    return found;
}

void EventChooser::keep_if(bool condition)
{
    if (fate_) {
        fate_->is_kept = condition;
    }
}

void EventChooser::pass(const Stamp& stamp, const NamedEvent& event, bool is_kept)
{
    keep_if(is_kept);
    if (is_kept && !fate_) {
        output_.add(stamp, event, {});
    }
    cuts_.clear();
}

void EventChooser::send_cuts(std::int64_t time)
{
    for (const Cut& cut : cuts_) {
        const bool is_abandoned = cut.state == analysis::Unfinished::Abandoned;
        const model::Origin& origin = *cut.thread->process->origin;
        // A reader that gets everything sees a restart for itself.
        if (is_abandoned || !keeps_all_) {
            output_.add({origin, time},
                        model::CallCut{origin.name, cut.thread->name, cut.lane, cut.call_id,
                                       cut.function->name,
                                       is_abandoned ? model::CutCause::CallerEnded
                                                    : model::CutCause::ProcessEnded});
        }
    }
    cuts_.clear();
}

void EventChooser::begin(const analysis::Span& span, Undecided call)
{
    send_cuts(span.begin);
    const bool is_named = base::grown_to(is_named_, span.slot) = names(span.call_id);
    if (!is_named) {
        fate_->is_kept = true;
        fate_->call = call;
        return;
    }
    const analysis::Thread& thread = *span.track->thread;
    const model::SourceLocation called_at =
        span.called_at ? *span.called_at : model::SourceLocation{};
    output_.add({*thread.process->origin, span.begin},
                events::ExpandedEntry{ids_.id_of(span), thread.name, span.function->name, span.args,
                                      span.kwargs, span.cpu, span.function->file, span.source_line,
                                      thread.given_name ? std::string_view{*thread.given_name} : "",
                                      span.lane, span.function->symbol, called_at.file,
                                      called_at.line},
                call);
}

bool EventChooser::on_verdict(const analysis::Span& span, bool keep)
{
    const bool is_kept = output_.settle(span.number, keep);
    // A call without an id gets its verdict as soon as it is cut.
    if (!is_kept && span.call_id.empty() && !cuts_.empty() && cuts_.back().number == span.number) {
        cuts_.pop_back();
    }
    return is_kept;
}

void EventChooser::on_end(const analysis::Span& span, const analysis::SpanEnd& end)
{
    using analysis::Unfinished;
    const bool is_named = is_named_[span.slot];
    if (end.is_exit() && (is_named || !end.is_inferred)) {
        // Its exit ends the calls above it for any reader.
        cuts_.clear();
        if (is_named) {
            output_.add({*span.track->thread->process->origin, end.time}, ids_.exit_of(span, end),
                        {});
        } else {
            keep_if(true);
        }
    } else if (end.is_inferred || (end.outcome == analysis::SpanOutcome::Cut &&
                                   end.state != Unfinished::MaybeDiscarded)) {
        cuts_.push_back({span.number, span.track->thread, span.function, span.lane,
                         std::string{is_named ? ids_.id_of(span) : span.call_id},
                         end.is_inferred ? Unfinished::Abandoned : end.state});
    }
}

void EventChooser::on_orphan_exit(const Stamp& stamp, const analysis::Track*,
                                  const model::CallExit& exit)
{
    if (names(exit.call_id)) {
        output_.add(stamp, ids_.orphan(exit), {});
    } else {
        keep_if(true);
    }
}

void EventChooser::on_call_entry(const Stamp& stamp, const model::CallEntry& entry)
{
    if (fate_) {
        *fate_ = {false, {}, 1 + (entry.args.size() + entry.kwargs.size()) / bytes_per_weight};
    }
    CallSpans::on_call_entry(stamp, entry);
    send_cuts(stamp.time);
}

void EventChooser::on_call_exit(const Stamp& stamp, const model::CallExit& exit)
{
    if (fate_) {
        *fate_ = {false, {}, 1 + exit.value.size() / bytes_per_weight};
    }
    CallSpans::on_call_exit(stamp, exit);
    send_cuts(stamp.time);
}

void EventChooser::on_function_entry(const Stamp& stamp, const model::FunctionEntry& entry)
{
    keep_if(false);
    CallSpans::on_function_entry(stamp, entry);
    send_cuts(stamp.time);
}

void EventChooser::on_function_exit(const Stamp& stamp, const model::FunctionExit& exit)
{
    keep_if(false);
    CallSpans::on_function_exit(stamp, exit);
    send_cuts(stamp.time);
}

void EventChooser::on_call_cut(const Stamp& stamp, const model::CallCut& cut)
{
    CallSpans::on_call_cut(stamp, cut);
    cuts_.clear();
}

void EventChooser::on_depth_entry(const Stamp&, const model::DepthEntry& entry)
{
    keep_if(selection_.calls.wants_alone(entry.function));
}

void EventChooser::on_sample(const Stamp& stamp, const model::Sample& sample)
{
    model::Sample kept = sample;
    const bool is_kept = selection_.samples.select(stamp, kept);
    fate_ = {is_kept, {}, 1 + sample.frames.size(), &selection_.samples.choice(), kept};
}

void EventChooser::on_task_stack(const Stamp& stamp, const model::TaskStack& task)
{
    model::TaskStack kept = task;
    const bool is_kept = selection_.samples.select(stamp.origin, kept);
    fate_ = {is_kept, {}, 1 + task.frames.size(), &selection_.samples.choice()};
}

void EventChooser::on_task_waiters(const Stamp&, const model::TaskWaiters& waiters)
{
    keep_if(selection_.tester.wants_pid(waiters.pid));
}

void EventChooser::on_instant_event(const Stamp& stamp, const model::InstantEvent& mark)
{
    keep_if(false);
    CallSpans::on_instant_event(stamp, mark);
}

void EventChooser::on_thread_end(const Stamp& stamp, const model::ThreadEnd& end)
{
    CallSpans::on_thread_end(stamp, end);
    pass(stamp, end, fate_ || !cuts_.empty());
}

void EventChooser::on_process_start(const Stamp& stamp, const model::ProcessStart& start)
{
    pass(stamp, start, selection_.wants_process(start.pid));
}

void EventChooser::on_process_end(const Stamp& stamp, const model::ProcessEnd& end)
{
    CallSpans::on_process_end(stamp, end);
    pass(stamp, end, selection_.wants_process(end.pid));
}

void EventChooser::on_unrecorded(const Stamp& stamp, const model::Unrecorded& unrecorded)
{
    pass(stamp, unrecorded, true);
}

void EventChooser::on_recorder_option(const Stamp& stamp, const model::RecorderOption& option)
{
    pass(stamp, option, true);
}

void EventChooser::on_loss(const Stamp& stamp, const model::Loss& loss)
{
    CallSpans::on_loss(stamp, loss);
    pass({stamp.origin, loss.until}, events::MissingRecords{loss.count.value_or(0), loss.thread},
         true);
}

} // namespace babelcall::plugin
