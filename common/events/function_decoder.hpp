#pragma once

#include <string>
#include <vector>

#include <absl/container/flat_hash_set.h>
#include <absl/container/node_hash_map.h>

#include "events/call_sites.hpp"

namespace babelcall::events {

/// Decodes `lttng_ust_cyg_profile:*` and `lttng_ust_cyg_profile_fast:*`, the calls of code built
/// with -finstrument-functions.
///
/// A function that is marked too has each call twice, one inside the other. The marked one has the
/// values, so it is kept if peeking finds it, and otherwise it is the one that is left out.
class FunctionDecoder final : public Decoder {
public:
    FunctionDecoder(model::RecordHandler& handler, const DecodingContext& context,
                    ThreadContexts& threads, MapDecoder& maps)
        : handler_{handler}, context_{context}, threads_{threads}, maps_{maps}, sites_{
                                                                                    context.options}
    {}

    Decode bind(bt2::EventClass type, bt2::StreamClass stream_type) override;

    /// Whether this marked entry or exit is of a call that a function event has given already.
    bool has_given(const model::Origin& origin, const model::CallEntry& entry)
    {
        return !stacks_.empty() && has_given_entry(origin, entry);
    }
    bool has_given(const model::Origin& origin, const model::CallExit& exit)
    {
        return !left_out_marks_.empty() &&
               left_out_marks_.erase({origin.index, std::string{exit.call_id}}) > 0;
    }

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

        CallAddresses addresses(bt2::Field payload) const
        {
            return {address(payload), call_site(payload)};
        }
    };

    struct Frame {
        CallAddresses addresses;
        const CallSites::Site* site;
        bool is_left_out;
        bool has_met_mark = false;
    };

    /// A thread's open calls. They make an exit repeat what was decided for its entry, whatever has
    /// been learnt of the mappings since.
    struct Stack {
        std::string thread;
        std::uint64_t pid = 0;
        std::uint64_t tid = 0;
        MapDecoder::Process* process = nullptr;
        std::uint64_t execs = 0;
        std::vector<Frame> frames;
    };

    const Layout& layout_of(bt2::EventClass type, bt2::StreamClass stream_type);
    void warn_of_missing_contexts(const ThreadSlots& slots);
    Stack& stack_of(const model::Stamp& stamp, const Layout& layout, bt2::Event event);
    void enter(const model::Stamp& stamp, Stack& stack, CallAddresses addresses);
    void exit(const model::Stamp& stamp, Stack& stack, std::optional<CallAddresses> addresses);
    bool is_mark_ahead(const model::Stamp& stamp, const Stack& stack, std::string_view function);
    bool has_given_entry(const model::Origin& origin, const model::CallEntry& entry);

    model::RecordHandler& handler_;
    const DecodingContext& context_;
    ThreadContexts& threads_;
    MapDecoder& maps_;
    CallSites sites_;
    absl::node_hash_map<const void*, Layout> layouts_;
    bool has_warned_ = false;

    /// By origin and thread.
    absl::node_hash_map<std::pair<std::uint32_t, std::string>, Stack> stacks_;
    std::size_t stacks_before_pruning_ = 0;
    std::pair<std::uint32_t, Stack*> latest_stack_;
    /// By origin and id.
    absl::flat_hash_set<std::pair<std::uint32_t, std::string>> left_out_marks_;
};

} // namespace babelcall::events
