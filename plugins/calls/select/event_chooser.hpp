#pragma once

#include <optional>
#include <variant>
#include <vector>

#include "analysis/call_ids.hpp"
#include "analysis/call_spans.hpp"
#include "analysis/selection.hpp"
#include "events/expanded.hpp"

namespace babelcall::plugin {

/// An event that needs nothing else to be read: a call with its name and id, or what a recorder
/// says of threads and processes.
using NamedEvent =
    std::variant<events::ExpandedEntry, model::CallExit, events::MissingRecords, model::ProcessEnd,
                 model::ProcessStart, model::ThreadEnd, model::Unrecorded, model::RecorderOption>;

/// The number of the call whose entry an event is, if that call's fate is still to come.
using Undecided = std::optional<std::uint64_t>;

/// Pairs records, applies conditions, and so decides which events a component sends.
///
/// A record that is a message by itself keeps or drops that message. One from a batch has none, so
/// it becomes a NamedEvent.
class EventChooser final : analysis::ChosenCalls, public analysis::CallSpans {
public:
    /// Gets what is kept, in order. Text lasts for the call alone.
    class Output {
    public:
        virtual void add(const Stamp& stamp, const NamedEvent& event, Undecided call) = 0;
        /// It stands in for a record that is not sent, and that showed a call to have ended.
        virtual void add(const Stamp&, const model::CallCut&) {}
        /// As ChosenCalls::on_verdict.
        virtual bool settle(std::uint64_t /*call*/, bool keep) { return keep; }

    protected:
        ~Output() = default;
    };

    /// What is to become of a message.
    struct Fate {
        bool is_kept = true;
        Undecided call;
        /// Roughly the kibibytes that holding it takes.
        std::uint64_t weight = 1;
        /// For a sample or a task's report. They last until the next message.
        const analysis::FrameChoice* frames = nullptr;
        std::optional<model::Sample> sample;
    };

    /// Without conditions it keeps all, and names the calls of function events too.
    EventChooser(std::shared_ptr<const analysis::Conditions> conditions, Output& output);

    /// The records between these two are those of one message.
    void begin_message() { fate_ = Fate{}; }
    Fate end_message() { return *std::exchange(fate_, std::nullopt); }
    std::vector<std::string> warnings() const;

    void on_call_entry(const Stamp& stamp, const model::CallEntry& entry) override;
    void on_call_exit(const Stamp& stamp, const model::CallExit& exit) override;
    void on_function_entry(const Stamp& stamp, const model::FunctionEntry& entry) override;
    void on_function_exit(const Stamp& stamp, const model::FunctionExit& exit) override;
    void on_call_cut(const Stamp& stamp, const model::CallCut& cut) override;
    void on_redundant_event() override { keep_if(false); }
    void on_depth_entry(const Stamp&, const model::DepthEntry& entry) override;
    void on_sample(const Stamp& stamp, const model::Sample& sample) override;
    void on_task_stack(const Stamp& stamp, const model::TaskStack& task) override;
    void on_task_waiters(const Stamp&, const model::TaskWaiters& waiters) override;
    void on_instant_event(const Stamp& stamp, const model::InstantEvent& mark) override;
    void on_thread_end(const Stamp& stamp, const model::ThreadEnd& end) override;
    void on_process_start(const Stamp& stamp, const model::ProcessStart& start) override;
    void on_process_end(const Stamp& stamp, const model::ProcessEnd& end) override;
    void on_unrecorded(const Stamp& stamp, const model::Unrecorded& unrecorded) override;
    void on_recorder_option(const Stamp& stamp, const model::RecorderOption& option) override;
    void on_loss(const Stamp& stamp, const model::Loss& loss) override;

private:
    /// A call that has ended without a record of its own, and that a later reader must hear of.
    struct Cut {
        std::uint64_t number;
        const analysis::Thread* thread;
        const analysis::Function* function;
        std::uint32_t lane;
        std::string call_id;
        analysis::Unfinished state;
    };

    void on_begin(const analysis::Span& span) override { begin(span, std::nullopt); }
    void on_undecided(const analysis::Span& span) override { begin(span, span.number); }
    bool on_verdict(const analysis::Span& span, bool keep) override;
    void on_end(const analysis::Span& span, const analysis::SpanEnd& end) override;
    void on_orphan_exit(const Stamp& stamp, const analysis::Track*,
                        const model::CallExit& exit) override;
    void on_instant_event(const analysis::Track&, std::int64_t, const model::InstantEvent&) override
    {
        keep_if(true);
    }

    void begin(const analysis::Span& span, Undecided call);
    bool names(std::string_view call_id) const { return !fate_ || (keeps_all_ && call_id.empty()); }
    void keep_if(bool condition);
    /// For what a batch says beside its calls.
    void pass(const Stamp& stamp, const NamedEvent& event, bool is_kept);
    void send_cuts(std::int64_t time);

    bool keeps_all_;
    analysis::Selection selection_;
    Output& output_;
    analysis::CallIds ids_;
    /// Empty outside a message.
    std::optional<Fate> fate_;
    /// By the span's slot: whether its call's events are made here.
    std::vector<bool> is_named_;
    /// Those that the record in hand has caused, and that nothing sent so far implies.
    std::vector<Cut> cuts_;
};

} // namespace babelcall::plugin
