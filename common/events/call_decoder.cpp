#include "events/call_decoder.hpp"

namespace babelcall::events {

Decode CallDecoder::bind(bt2::EventClass type, bt2::StreamClass)
{
    using Handler = model::RecordHandler;
    Decode decode;
    bind_schema<model::CallEntry>(decode, type, pass_to<&Handler::on_call_entry>(handler_));
    bind_schema<model::CallExit>(decode, type, pass_to<&Handler::on_call_exit>(handler_));
    bind_schema<model::DepthEntry>(decode, type, pass_to<&Handler::on_depth_entry>(handler_));
    bind_schema<model::Edge>(decode, type, pass_to<&Handler::on_edge>(handler_));
    bind_schema<model::Other>(decode, type, pass_to<&Handler::on_other>(handler_));
    bind_schema<model::Malformed>(decode, type, pass_to<&Handler::on_malformed>(handler_));
    bind_schema<model::Exec>(decode, type, pass_to<&Handler::on_exec>(handler_),
                             [this](model::Exec&, std::span<const std::string_view>& out,
                                    const Slot&, bt2::Field array) {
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
