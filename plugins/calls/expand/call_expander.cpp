#include "expand/call_expander.hpp"

namespace babelcall::plugin {

bt2::Flow CallExpander::read(bt2::Upstream& input)
{
    bt2::Flow flow = bt2::Flow::Idle;
    try {
        flow = decoder_.has_batches()
                   ? read_with_batches(input)
                   : input.read([&](bt2::Message message) { receive(message, input); }, 1);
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

/// One message may come after millions of calls, which would not fit in memory as messages.
bt2::Flow CallExpander::read_with_batches(bt2::Upstream& input)
{
    constexpr std::size_t most_records = 1024;
    const bt2::Flow flow = decoder_.play_batches_before_next(input, most_records);
    if (flow == bt2::Flow::More && output_.must_stop()) {
        return bt2::Flow::End;
    }
    return flow != bt2::Flow::End
               ? flow
               : input.read([&](bt2::Message message) { receive(message, input); }, 1);
}

void CallExpander::receive(bt2::Message message, bt2::Upstream& input)
{
    is_replaced_ = false;
    decoder_.read(message, input);
    if (!is_replaced_) {
        calls_.advance_to(message.time().value_or(0));
        output_.send(bt2::Shared{message});
    }
}

void CallExpander::on_call_entry(const Stamp& stamp, const model::CallEntry& entry)
{
    if (entry.call_id.empty() && entry.line == 0) {
        calls_.on_call_entry(stamp, entry);
        is_replaced_ = true;
    }
}

void CallExpander::on_call_exit(const Stamp& stamp, const model::CallExit& exit)
{
    if (exit.call_id.empty() && exit.line == 0) {
        calls_.on_call_exit(stamp, exit);
        is_replaced_ = true;
    }
}

bt2::StreamWriter& CallExpander::stream_of(const model::Origin& origin)
{
    auto stream = streams_.find(origin.index);
    if (stream == streams_.end()) {
        // A reader takes the stream's name for a file in the input's folder.
        stream = streams_
                     .try_emplace(origin.index, output_, origin.name + "-expanded",
                                  origin.path + "/calls")
                     .first;
        bt2::StreamWriter& added = stream->second;
        NamedCalls::declare(added);
        added.set_environment("trace_name", origin.name);
        if (!origin.hostname.empty()) {
            added.set_environment("hostname", origin.hostname);
        }
        added.set_environment(events::expanded_from_key, decoder_.origins().identity_of(origin));
    }
    return stream->second;
}

void CallExpander::close_packets()
{
    for (auto& [origin, stream] : streams_) {
        stream.advance_to(calls_.time());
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
