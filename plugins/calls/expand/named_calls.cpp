#include "expand/named_calls.hpp"

#include "base/grown_to.hpp"
#include "events/event_writer.hpp"
#include "events/expanded.hpp"

namespace babelcall::plugin {
namespace {

using Event =
    std::variant<events::ExpandedEntry, model::CallExit, events::MissingRecords, model::ProcessEnd,
                 model::ProcessStart, model::ThreadEnd, model::Unrecorded>;

} // namespace

void NamedCalls::declare(bt2::StreamWriter& stream)
{
    events::declare_events(stream, std::type_identity<Event>{});
}

template <typename Record>
void NamedCalls::send(const Stamp& stamp, const Record& record)
{
    // A batch may be later than the look ahead for it.
    advance_to(stamp.time);
    events::send_event(stream_of_(stamp.origin), time_, Event{record});
}

void NamedCalls::on_call_entry(const Stamp& stamp, const model::CallEntry& entry)
{
    const model::CallSite site = entry.site ? *entry.site : model::CallSite{};
    const auto& names = base::grown_to(thread_names_, stamp.origin.index);
    const auto name = names.find(absl::string_view{entry.thread.data(), entry.thread.size()});
    send(stamp, events::ExpandedEntry{
                    ids_.enter(stamp, entry).call_id, entry.thread, entry.function, entry.args,
                    entry.kwargs, entry.cpu, site.file, site.line,
                    name == names.end() ? std::string_view{} : name->second, entry.lane});
}

void NamedCalls::on_call_exit(const Stamp& stamp, const model::CallExit& exit)
{
    send(stamp, ids_.exit(stamp, exit));
}

void NamedCalls::on_thread_name(const Stamp& stamp, const model::ThreadName& name)
{
    base::grown_to(thread_names_, stamp.origin.index)[std::string{name.thread}] = name.name;
}

void NamedCalls::on_thread_end(const Stamp& stamp, const model::ThreadEnd& end)
{
    if (ids_.end_thread(stamp, end)) {
        send(stamp, end);
    }
}

void NamedCalls::on_process_start(const Stamp& stamp, const model::ProcessStart& start)
{
    send(stamp, start);
}

void NamedCalls::on_process_end(const Stamp& stamp, const model::ProcessEnd& end)
{
    ids_.end_process(stamp, end);
    send(stamp, end);
}

void NamedCalls::on_unrecorded(const Stamp& stamp, const model::Unrecorded& unrecorded)
{
    send(stamp, unrecorded);
}

void NamedCalls::on_loss(const Stamp& stamp, const model::Loss& loss)
{
    ids_.note_loss(stamp, loss);
    send({stamp.origin, loss.until}, events::MissingRecords{loss.count.value_or(0), loss.thread});
}

} // namespace babelcall::plugin
