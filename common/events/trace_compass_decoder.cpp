#include "events/trace_compass_decoder.hpp"

#include <algorithm>

#include <absl/strings/ascii.h>

#include "text/clean.hpp"

namespace babelcall::events {
namespace {

enum Outcome : std::uint64_t { Returned, Raised, Cut, Unfinished };

/// The sink adds parentheses to a name that could pass for an address.
std::string original_name(std::string_view label)
{
    const std::string_view stem = label.substr(0, label.size() - 2);
    const bool was_extended =
        label.ends_with("()") && std::ranges::all_of(stem, absl::ascii_isxdigit);
    return text::clean(was_extended ? stem : label);
}

} // namespace

Decode TraceCompassDecoder::bind(bt2::EventClass type, bt2::StreamClass stream_type)
{
    if (type.name() == "lttng_ust_cyg_profile:func_entry" && StringSlot{type.payload(), "name"}) {
        return bind_entry(type.payload(), ThreadSlots{stream_type});
    }
    if (type.name() == "lttng_ust_cyg_profile:func_exit" &&
        IntegerSlot{type.payload(), "outcome"}) {
        return bind_exit(type.payload(), ThreadSlots{stream_type});
    }
    return {};
}

Decode TraceCompassDecoder::bind_entry(bt2::FieldClass payload, const ThreadSlots& slots)
{
    return [this, slots, address = IntegerSlot{payload, "addr"}, name = StringSlot{payload, "name"},
            args = StringSlot{payload, "args"}, kwargs = StringSlot{payload, "kwargs"},
            whole_name = StringSlot{payload, "function"}, symbol = StringSlot{payload, "symbol"}](
               const model::Origin& origin, std::int64_t time, bt2::Event event) {
        const model::Stamp stamp{origin, time};
        const bt2::Field fields = event.payload();
        Function& function = functions_[{origin.index, address(fields)}];
        if (function.name.empty()) {
            function.source.symbol = function.symbol = symbol(fields);
            function.name = function.symbol.empty() ? original_name(name(fields))
                                                    : std::string{whole_name(fields)};
        }
        handler_.on_call_entry(stamp,
                               {.thread = threads_.thread_of(stamp, slots, event).token,
                                .function = function.name,
                                .args = args(fields),
                                .kwargs = kwargs(fields),
                                .source = function.symbol.empty() ? nullptr : &function.source});
    };
}

Decode TraceCompassDecoder::bind_exit(bt2::FieldClass payload, const ThreadSlots& slots)
{
    return [this, slots, address = IntegerSlot{payload, "addr"},
            outcome_of = IntegerSlot{payload, "outcome"}, value = StringSlot{payload, "value"}](
               const model::Origin& origin, std::int64_t time, bt2::Event event) {
        const model::Stamp stamp{origin, time};
        const bt2::Field fields = event.payload();
        const std::string_view thread = threads_.thread_of(stamp, slots, event).token;
        const std::string_view function = functions_[{origin.index, address(fields)}].name;
        const std::uint64_t outcome = outcome_of(fields);
        if (outcome == Cut) {
            handler_.on_call_cut(stamp, {.thread = thread, .function = function});
        } else if (outcome != Unfinished) {
            handler_.on_call_exit(stamp, {.thread = thread,
                                          .function = function,
                                          .value = value(fields),
                                          .outcome = outcome == Raised ? model::Outcome::Raised
                                                                       : model::Outcome::Returned,
                                          .has_duration = false});
        }
    };
}

} // namespace babelcall::events
