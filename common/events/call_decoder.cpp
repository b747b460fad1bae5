#include "events/call_decoder.hpp"

#include "events/call_block.hpp"

namespace babelcall::events {

Decode CallDecoder::bind_entry(bt2::EventClass type, bt2::StreamClass stream_type)
{
    Decode decode;
    if (StringSlot{type.payload(), "source_file"}) {
        bind_schema<ExpandedEntry>(
            decode, type,
            [this](const model::Origin& origin, std::int64_t time, const ExpandedEntry& entry) {
                pass_expanded({origin, time}, entry);
            });
        return decode;
    }
    bind_schema<model::CallEntry>(decode, type,
                                  pass_to<&model::RecordHandler::on_call_entry>(handler_));
    const ThreadSlots slots{stream_type};
    if (!decode || !slots.pid || !slots.tid || !slots.name) {
        return decode;
    }
    return [this, slots, decode](model::Origin& origin, std::int64_t time, bt2::Event event) {
        threads_.thread_of({origin, time}, slots, event);
        decode(origin, time, event);
    };
}

const model::SourceLocation& CallDecoder::keep(std::string_view function,
                                               const model::SourceLocation& source)
{
    source_key_ = std::tie(function, source.file, source.line);
    const auto [place, is_new] = sources_.try_emplace(source_key_);
    auto& [symbol, kept] = place->second;
    if (is_new) {
        symbol = source.symbol;
        kept = {std::get<1>(place->first), source.line, symbol};
    }
    return kept;
}

void CallDecoder::pass_expanded(const model::Stamp& stamp, const ExpandedEntry& entry)
{
    const auto& source = keep(entry.function, {entry.source_file, entry.source_line, entry.symbol});
    const auto* const called_at =
        entry.call_line > 0 ? &keep({}, {entry.call_file, entry.call_line}) : nullptr;
    if (!entry.procname.empty()) {
        handler_.on_thread_name(stamp, {entry.thread, entry.procname});
    }
    handler_.on_call_entry(stamp, {.call_id = entry.call_id,
                                   .thread = entry.thread,
                                   .function = entry.function,
                                   .args = entry.args,
                                   .kwargs = entry.kwargs,
                                   .cpu = entry.cpu,
                                   .lane = entry.lane,
                                   .source = &source,
                                   .called_at = called_at});
}

Decode CallDecoder::bind(bt2::EventClass type, bt2::StreamClass stream_type)
{
    using Handler = model::RecordHandler;
    Decode decode = bind_entry(type, stream_type);
    bind_schema<model::CallExit>(decode, type, pass_to<&Handler::on_call_exit>(handler_));
    bind_schema<CallBlock>(decode, type,
                           [this](const model::Origin& origin, std::int64_t,
                                  const CallBlock& block) { play(block, origin, handler_); });
    bind_schema<model::DepthEntry>(decode, type, pass_to<&Handler::on_depth_entry>(handler_));
    bind_schema<model::Edge>(decode, type, pass_to<&Handler::on_edge>(handler_));
    bind_schema<model::Other>(decode, type, pass_to<&Handler::on_other>(handler_));
    bind_schema<model::Malformed>(decode, type, pass_to<&Handler::on_malformed>(handler_));
    bind_schema<model::CommandRun>(decode, type, pass_to<&Handler::on_command_run>(handler_),
                                   [this](model::CommandRun&,
                                          std::span<const std::string_view>& out, const Slot&,
                                          bt2::Field array) {
                                       words_.clear();
                                       for (std::uint64_t i = 0; i < array.length(); ++i) {
                                           words_.push_back(array.element(i).string());
                                       }
                                       out = words_;
                                   });
    // A filter cannot add to its input's trace, so a cut comes in another, and names its own.
    bind_schema<model::CallCut>(
        decode, type, [this](const model::Origin&, std::int64_t time, const model::CallCut& cut) {
            for (const model::Origin& origin : origins_) {
                if (origin.name == cut.input) {
                    handler_.on_call_cut({origin, time}, cut);
                }
            }
        });
    return decode;
}

} // namespace babelcall::events
