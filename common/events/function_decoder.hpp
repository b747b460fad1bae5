#pragma once

#include <vector>

#include <absl/container/node_hash_map.h>

#include "events/map_decoder.hpp"
#include "events/native_functions.hpp"

namespace babelcall::events {

/// Decodes `lttng_ust_cyg_profile:*` and `lttng_ust_cyg_profile_fast:*`, the calls of code built
/// with -finstrument-functions.
class FunctionDecoder final : public Decoder {
public:
    FunctionDecoder(model::RecordHandler& handler, const DecodingContext& context,
                    ThreadContexts& threads, MapDecoder& maps, NativeFunctions& functions)
        : handler_{handler}, context_{context}, threads_{threads}, maps_{maps}, functions_{
                                                                                    functions}
    {}

    Decode bind(bt2::EventClass type, bt2::StreamClass stream_type) override;

private:
    enum class Kind : std::uint8_t { Other, Entry, Exit, MarkedEntry };

    struct Layout {
        bt2::Shared<bt2::EventClass> type;
        Kind kind = Kind::Other;
        ThreadSlots thread;
        IntegerSlot address;
        IntegerSlot call_site;
        StringSlot marked_thread;
        StringSlot marked_function;

        /// The fast variant has no call site, and its exits no address.
        model::FunctionKey key(bt2::Field payload) const
        {
            return {address(payload), call_site(payload)};
        }
    };

    /// Where and when the event in hand arose.
    struct Place {
        const ThreadContexts::Thread& thread;
        MapDecoder::Process& process;
        std::int64_t time;
    };

    struct Site {
        const model::NativeFunction* function;
        std::uint64_t caller;
    };

    const Layout& layout_of(bt2::EventClass type, bt2::StreamClass stream_type);
    void warn_of_missing_contexts(const ThreadSlots& slots);
    void decode(const Layout& layout, const model::Stamp& stamp, bt2::Event event);
    Site site_of(const Place& place, model::FunctionKey key);
    model::OwnMark own_mark_of(const Place& place, const model::NativeFunction& function);
    bool is_mark_ahead(const Place& place, std::string_view function);

    model::RecordHandler& handler_;
    const DecodingContext& context_;
    ThreadContexts& threads_;
    MapDecoder& maps_;
    NativeFunctions& functions_;
    absl::node_hash_map<const void*, Layout> layouts_;
    bool has_warned_ = false;
    /// By the version of a process's mappings, and a key.
    absl::flat_hash_map<std::tuple<std::uint64_t, std::uint64_t, std::uint64_t>, Site> sites_;
    /// By the function's index: whether one of its calls has been searched for a mark.
    std::vector<bool> is_searched_;
};

} // namespace babelcall::events
