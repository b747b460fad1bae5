#include "expand/call_expander.hpp"

#include "base/grown_to.hpp"
#include "events/event_writer.hpp"
#include "events/expanded.hpp"

namespace babelcall::plugin {
namespace {

enum EventClassNumber : std::size_t { Entry, Exit, Loss, ProcessEnd };
constexpr auto form = events::FrameForm::Inline;

} // namespace

bt2::Flow CallExpander::read(bt2::Upstream& input)
{
    const auto take = [&](bt2::Message message) { receive(message, input); };
    bt2::Flow flow = bt2::Flow::Idle;
    try {
        if (!decoder_.has_batches()) {
            flow = input.read(take);
        } else if (!decoder_.awaits_batches(input)) {
            flow = input.read(take, 1);
        }
    } catch (...) {
        end_streams();
        throw;
    }
    if (flow == bt2::Flow::End) {
        end_streams();
    } else if (flow == bt2::Flow::Idle) {
        close_packets();
    }
    return flow;
}

template <typename Record>
void CallExpander::send(const model::Stamp& stamp, std::size_t event_class, const Record& record)
{
    // A batch may be later than the look ahead for it.
    time_ = std::max(time_, stamp.time);
    events::send_event(stream_at(stamp), event_class, time_, record, form);
    is_replaced_ = true;
}

void CallExpander::receive(bt2::Message message, bt2::Upstream& input)
{
    is_playing_batches_ = true;
    decoder_.play_batches(message, input);
    is_playing_batches_ = false;
    is_replaced_ = false;
    decoder_.read(message, input);
    if (!is_replaced_) {
        time_ = std::max(time_, message.time().value_or(time_));
        output_.send(bt2::Shared{message});
    }
}

void CallExpander::on_call_entry(const model::Stamp& stamp, const model::CallEntry& entry)
{
    if (!is_playing_batches_ && (!entry.call_id.empty() || entry.line != 0)) {
        return;
    }
    const model::CallSite site = entry.site ? *entry.site : model::CallSite{};
    const events::ExpandedEntry expanded{entry.call_id.empty() ? ids_.enter(stamp, entry).call_id
                                                               : entry.call_id,
                                         entry.thread,
                                         entry.function,
                                         entry.args,
                                         entry.kwargs,
                                         entry.cpu,
                                         site.file,
                                         site.line,
                                         name_of_thread(stamp.origin, entry.thread)};
    send(stamp, Entry, expanded);
}

void CallExpander::on_call_exit(const model::Stamp& stamp, const model::CallExit& exit)
{
    if (exit.call_id.empty() && exit.line == 0) {
        send(stamp, Exit, ids_.exit(stamp, exit));
    } else if (is_playing_batches_) {
        send(stamp, Exit, exit);
    }
}

void CallExpander::on_process_end(const model::Stamp& stamp, const model::ProcessEnd& end)
{
    ids_.end_process(stamp, end);
    if (is_playing_batches_) {
        send(stamp, ProcessEnd, end);
    }
}

void CallExpander::on_loss(const model::Stamp& stamp, const model::Loss& loss)
{
    ids_.note_loss(stamp, loss);
    if (is_playing_batches_) {
        send({stamp.origin, loss.until}, Loss, events::MissingRecords{loss.count.value_or(0)});
    }
}

void CallExpander::on_thread_name(const model::Stamp& stamp, const model::ThreadName& name)
{
    base::grown_to(thread_names_, stamp.origin.index)[std::string{name.thread}] = name.name;
}

std::string_view CallExpander::name_of_thread(const model::Origin& origin,
                                              std::string_view thread) const
{
    if (origin.index >= thread_names_.size()) {
        return {};
    }
    const auto& names = thread_names_[origin.index];
    const auto found = names.find(absl::string_view{thread.data(), thread.size()});
    return found == names.end() ? std::string_view{} : found->second;
}

bt2::StreamWriter& CallExpander::stream_at(const model::Stamp& stamp)
{
    auto stream = streams_.find(stamp.origin.index);
    if (stream == streams_.end()) {
        const bt2::Trace trace = decoder_.trace_of(stamp.origin);
        stream = streams_
                     .try_emplace(stamp.origin.index, output_,
                                  fmt::format("{}-expanded", trace.name()), "calls")
                     .first;
        bt2::StreamWriter& added = stream->second;
        events::declare_event<events::ExpandedEntry>(added, form);
        events::declare_event<model::CallExit>(added, form);
        events::declare_event<events::MissingRecords>(added, form);
        events::declare_event<model::ProcessEnd>(added, form);
        added.set_environment("trace_name", stamp.origin.name);
        if (!stamp.origin.hostname.empty()) {
            added.set_environment("hostname", stamp.origin.hostname);
        }
        added.set_environment(events::expanded_from_key, events::identity_of(trace));
    }
    return stream->second;
}

void CallExpander::close_packets()
{
    for (auto& [origin, stream] : streams_) {
        stream.advance_to(time_);
        stream.close_packet();
    }
}

void CallExpander::end_streams()
{
    close_packets();
    for (auto& [origin, stream] : streams_) {
        stream.end();
    }
}

} // namespace babelcall::plugin
