#pragma once

#include <string>
#include <vector>

#include "analysis/call_stacks.hpp"
#include "analysis/restarts.hpp"
#include "model/open_calls.hpp"

namespace babelcall::analysis {

/// Pairs entries with exits, and keeps the calls of each track nested. Whatever needs a call's
/// depth, caller or fate gets it from here.
///
/// Instrumented functions pair by their keys, and other calls by the rules of model::OpenCalls.
class CallSpans : public model::RecordHandler {
public:
    using Stamp = model::Stamp;

    static constexpr std::size_t most_open_calls = 1'000'000;
    /// Ids and arguments of the open calls, together.
    static constexpr std::size_t most_open_bytes = std::size_t{512} << 20;

    /// Both are only remembered here. Each origin must outlive the last use of either.
    CallSpans(Catalog& catalog, TrackHandler& handler)
        : catalog_{&catalog}, handler_{&handler}, stacks_{catalog, handler}
    {}
    CallSpans(const CallSpans&) = delete;
    CallSpans& operator=(const CallSpans&) = delete;
    virtual ~CallSpans() = default;

    void on_call_entry(const Stamp& stamp, const model::CallEntry& entry) override;
    void on_call_exit(const Stamp& stamp, const model::CallExit& exit) override;
    void on_function_entry(const Stamp& stamp, const model::FunctionEntry& entry) override;
    void on_function_exit(const Stamp& stamp, const model::FunctionExit& exit) override;
    void on_call_cut(const Stamp& stamp, const model::CallCut& cut) override;
    void on_instant_event(const Stamp& stamp, const model::InstantEvent& mark) override;
    void on_thread_name(const Stamp& stamp, const model::ThreadName& name) override;
    void on_thread_end(const Stamp& stamp, const model::ThreadEnd& end) override;
    void on_process_end(const Stamp& stamp, const model::ProcessEnd& end) override;
    void on_loss(const Stamp& stamp, const model::Loss& loss) override;
    void on_still_recording(const Stamp& stamp) override;

    /// Ends the spans that are still open, then names the calls that have no exit. No record may
    /// follow.
    void finish_calls();
    /// Of what was assumed, and not known.
    std::vector<std::string> assumptions() const;

protected:
    /// Takes these in place of the constructor's. It must come before the first record.
    void redirect(Catalog& catalog, TrackHandler& handler);

private:
    Lane& lane_for_entry(const Stamp& stamp, std::string_view thread, std::uint32_t number);
    void refuse_excess_text(std::size_t added_bytes) const;
    OpenCall& push(Lane& lane, std::int64_t time, const Function* function, bool is_left_out);
    void pop(Lane& lane, SpanEnd& end);
    void release(OpenCall& call);
    static model::CallKey text_key_of(const Lane& lane, const OpenCall& call);
    void index(Lane& lane);
    OpenCall* find_call(Lane& lane, const model::CallExit& exit);
    OpenCall* find_call(Lane& lane, const model::FunctionKey& key);
    void end_call(Lane& lane, OpenCall& call, const Stamp& stamp, SpanEnd& end);
    void note_crossing(OpenCall& ending);
    void resume(const OpenCall& call, SpanEnd end);

    // Calls without an exit.
    void cut_innermost(Lane& lane, Unfinished why);
    void cut_all(Lane& lane, Unfinished why, const model::ProcessEnd& end = {});
    void cut_process(const Process& process, const model::ProcessEnd& end);
    void report_unfinished(const OpenCall& call);
    std::vector<OpenCall*> calls_without_exit();
    void give_up_cut_calls();
    void make_room(bool may_lack_exits);

    Catalog* catalog_;
    TrackHandler* handler_;
    CallStacks stacks_;
    SpanPool<OpenCall> calls_;
    std::optional<model::OpenCalls<OpenCall>> by_text_{std::in_place};
    std::uint64_t entries_ = 0;
    Restarts restarts_;
    bool has_overflowed_ = false;
};

[[gnu::always_inline]] inline void CallSpans::pop(Lane& lane, SpanEnd& end)
{
    OpenCall& call = *lane.stack.back();
    lane.stack.pop_back();
    if (lane.indexed > lane.stack.size()) {
        lane.indexed = lane.stack.size();
        if (call.native && call.outer_of_function == 0) {
            lane.functions.erase(call.key.address);
        } else if (call.native) {
            lane.functions[call.key.address] = call.outer_of_function;
        }
    }
    if (!call.is_left_out) {
        lane.shown = call.caller;
        call.settle(end);
        handler_->on_end(call.span, end);
    }
}

[[gnu::always_inline]] inline void CallSpans::release(OpenCall& call)
{
    if (!call.native) {
        (call.later ? call.later->earlier : call.thread->latest) = call.earlier;
        if (call.earlier) {
            call.earlier->later = call.later;
        }
    }
    call.thread = nullptr;
    calls_.release(call);
}

} // namespace babelcall::analysis
