#pragma once

#include "analysis/call_selector.hpp"
#include "analysis/call_spans.hpp"
#include "analysis/sample_selector.hpp"

namespace babelcall::analysis {

/// Applies conditions to records, so that a view of what it keeps shows what the same conditions
/// would leave of a view of them all.
class Selector : public model::RecordHandler {
public:
    using Stamp = model::Stamp;

    explicit Selector(const Conditions& conditions) : tester_{conditions} {}
    Selector(const Selector&) = delete;
    Selector& operator=(const Selector&) = delete;
    virtual ~Selector() = default;

    /// Begins the decision on what comes next. Its position is the weight of all before it.
    void start(std::uint64_t least_weight);
    const Decision& decision() const { return decision_; }
    /// Settles the entries that still wait.
    const Decision& finish();
    std::vector<std::string> warnings() const;

    void on_call_entry(const Stamp& stamp, const model::CallEntry& entry) override;
    void on_call_exit(const Stamp& stamp, const model::CallExit& exit) override;
    void on_call_cut(const Stamp& stamp, const model::CallCut& cut) override;
    void on_redundant_event() override { keep_if(false); }
    void on_depth_entry(const Stamp& stamp, const model::DepthEntry& entry) override;
    void on_sample(const Stamp& stamp, const model::Sample& sample) override;
    void on_task_stack(const Stamp& stamp, const model::TaskStack& task) override;
    void on_task_waiters(const Stamp& stamp, const model::TaskWaiters& waiters) override;
    void on_mark(const Stamp& stamp, const model::Mark& mark) override;
    void on_thread_name(const Stamp& stamp, const model::ThreadName& name) override;
    void on_thread_end(const Stamp& stamp, const model::ThreadEnd& end) override;
    void on_process_start(const Stamp&, const model::ProcessStart& start) override
    {
        keep_if(tester_.conditions().pid.value_or(start.pid) == start.pid);
    }
    void on_process_end(const Stamp& stamp, const model::ProcessEnd& end) override;
    void on_loss(const Stamp& stamp, const model::Loss& loss) override;
    void on_still_recording(const Stamp& stamp) override;

private:
    void keep_if(bool condition) { decision_.verdict = condition ? Verdict::Keep : Verdict::Drop; }

    Decision decision_;
    Catalog catalog_;
    ConditionTester tester_;
    CallSelector calls_{tester_, decision_};
    CallSpans spans_{catalog_, calls_};
    SampleSelector samples_{catalog_, tester_, decision_};
};

} // namespace babelcall::analysis
