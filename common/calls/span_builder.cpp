#include "calls/span_builder.hpp"

namespace babelcall::calls {

void SpanBuilder::finish()
{
    samples_.end_spans();
    calls_.end_spans();
    calls_.report_unfinished();
}

void SpanBuilder::on_call_entry(const Stamp& stamp, const ouroboros::CallEntry& entry)
{
    calls_.enter(stamp, entry);
}

void SpanBuilder::on_call_exit(const Stamp& stamp, const ouroboros::CallExit& exit)
{
    calls_.exit(stamp, exit);
}

void SpanBuilder::on_exec(const Stamp& stamp, const ouroboros::Exec& exec)
{
    handler_.on_exec(stamp, exec);
}

void SpanBuilder::on_depth_entry(const Stamp& stamp, const ouroboros::DepthEntry& entry)
{
    handler_.on_depth_entry(stamp, entry);
}

void SpanBuilder::on_edge(const Stamp& stamp, const ouroboros::Edge& edge)
{
    handler_.on_edge(stamp, edge);
}

void SpanBuilder::on_malformed(const Stamp& stamp, const ouroboros::Malformed& line)
{
    handler_.on_malformed(stamp, line);
}

void SpanBuilder::on_metadata(const Stamp& stamp, const mojo::Metadata& metadata)
{
    handler_.on_metadata(stamp, metadata);
}

void SpanBuilder::on_sample(const Stamp& stamp, const mojo::Sample& sample)
{
    samples_.add(stamp, sample);
}

void SpanBuilder::on_task_stack(const Stamp& stamp, const mojo::TaskStack& task)
{
    samples_.add(stamp, task);
}

void SpanBuilder::on_task_waiters(const Stamp& stamp, const mojo::TaskWaiters& waiters)
{
    handler_.on_task_waiters(catalog_.process(stamp.origin, waiters.pid), waiters);
}

void SpanBuilder::on_loss(const Stamp& stamp, const Loss& loss)
{
    has_losses_ = true;
    calls_.note_loss(stamp, loss);
    handler_.on_loss(stamp, loss);
}

} // namespace babelcall::calls
