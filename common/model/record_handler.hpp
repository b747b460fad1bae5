#pragma once

#include "model/calls.hpp"
#include "model/notes.hpp"
#include "model/origin.hpp"
#include "model/samples.hpp"
#include "model/threads.hpp"

namespace babelcall::model {

/// Receives all that a recording can say.
class RecordHandler {
public:
    virtual void on_call_entry(const Stamp&, const CallEntry&) {}
    virtual void on_call_exit(const Stamp&, const CallExit&) {}
    virtual void on_function_entry(const Stamp&, const FunctionEntry&) {}
    virtual void on_function_exit(const Stamp&, const FunctionExit&) {}
    virtual void on_call_cut(const Stamp&, const CallCut&) {}
    /// What the event in hand says has come in other records. A filter must drop it, or a later
    /// reader would take it at its word.
    virtual void on_redundant_event() {}
    virtual void on_command_run(const Stamp&, const CommandRun&) {}
    virtual void on_depth_entry(const Stamp&, const DepthEntry&) {}
    virtual void on_edge(const Stamp&, const Edge&) {}
    virtual void on_other(const Stamp&, const Other&) {}
    virtual void on_malformed(const Stamp&, const Malformed&) {}

    virtual void on_metadata(const Stamp&, const Metadata&) {}
    virtual void on_sample(const Stamp&, const Sample&) {}
    virtual void on_task_stack(const Stamp&, const TaskStack&) {}
    virtual void on_task_waiters(const Stamp&, const TaskWaiters&) {}

    virtual void on_instant_event(const Stamp&, const InstantEvent&) {}
    virtual void on_thread_name(const Stamp&, const ThreadName&) {}
    virtual void on_thread_end(const Stamp&, const ThreadEnd&) {}
    virtual void on_process_start(const Stamp&, const ProcessStart&) {}
    virtual void on_process_end(const Stamp&, const ProcessEnd&) {}
    virtual void on_unrecorded(const Stamp&, const Unrecorded&) {}
    virtual void on_recorder_option(const Stamp&, const RecorderOption&) {}
    virtual void on_loss(const Stamp&, const Loss&) {}
    /// The recording was still going on at this time, even if nothing happened.
    virtual void on_still_recording(const Stamp&) {}

protected:
    ~RecordHandler() = default;
};

} // namespace babelcall::model
