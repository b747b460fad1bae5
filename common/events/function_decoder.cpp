#include "events/function_decoder.hpp"

#include <algorithm>

#include "base/grown_to.hpp"
#include "text/function_names.hpp"

namespace babelcall::events {
namespace {

/// Between a function's entry and its mark lie only the calls that render its arguments.
constexpr std::size_t most_events_before_mark = 4096;
/// Sites of mappings that have changed are never found again, so the cache starts afresh here.
constexpr std::size_t most_cached_sites = 200'000;

} // namespace

const FunctionDecoder::Layout& FunctionDecoder::layout_of(bt2::EventClass type,
                                                          bt2::StreamClass stream_type)
{
    const auto [place, is_new] = layouts_.try_emplace(type.raw());
    if (is_new) {
        const std::string_view name = type.name();
        const bool is_ours = name.starts_with("lttng_ust_cyg_profile:") ||
                             name.starts_with("lttng_ust_cyg_profile_fast:");
        const Kind kind = is_ours && name.ends_with(":func_entry")  ? Kind::Entry
                          : is_ours && name.ends_with(":func_exit") ? Kind::Exit
                          : name == Schema<model::CallEntry>::name  ? Kind::MarkedEntry
                                                                    : Kind::Other;
        const bt2::FieldClass payload = type.payload();
        place->second = {bt2::Shared{type},        kind,
                         ThreadSlots{stream_type}, {payload, "addr"},
                         {payload, "call_site"},   {payload, "thread"},
                         {payload, "function"}};
    }
    return place->second;
}

Decode FunctionDecoder::bind(bt2::EventClass type, bt2::StreamClass stream_type)
{
    const Layout& layout = layout_of(type, stream_type);
    if (layout.kind != Kind::Entry && layout.kind != Kind::Exit) {
        return {};
    }
    if (layout.kind == Kind::Entry && !layout.address) {
        throw base::Error{"Field `addr` of `{}` events is missing or has the wrong type",
                          type.name()};
    }
    warn_of_missing_contexts(layout.thread);
    return [this, &layout](const model::Origin& origin, std::int64_t time, bt2::Event event) {
        decode(layout, {origin, time}, event);
    };
}

void FunctionDecoder::warn_of_missing_contexts(const ThreadSlots& slots)
{
    if ((slots.pid && slots.tid) || std::exchange(has_warned_, true)) {
        return;
    }
    context_.options.warn(fmt::format(
        "The function events lack the {}, so they are read as those of one {}. Before recording, "
        "run `lttng add-context -u -t vpid -t vtid`",
        slots.tid   ? "`vpid` context"
        : slots.pid ? "`vtid` context"
                    : "`vpid` and `vtid` contexts",
        slots.tid   ? "process"
        : slots.pid ? "thread in each process"
                    : "thread"));
}

void FunctionDecoder::decode(const Layout& layout, const model::Stamp& stamp, bt2::Event event)
{
    const ThreadContexts::Thread& thread = threads_.thread_of(stamp, layout.thread, event);
    const Place place{thread, maps_.process(event.stream(), thread.pid, stamp.time), stamp.time};
    const model::Stamp numbered{stamp.origin, stamp.time,
                                model::thread_number(thread.pid, thread.tid)};
    const model::FunctionKey key = layout.key(event.payload());
    if (layout.kind == Kind::Exit) {
        return handler_.on_function_exit(
            numbered, {.function = layout.address ? site_of(place, key).function : nullptr,
                       .thread = thread.token,
                       .key = key});
    }
    const auto [function, caller] = site_of(place, key);
    handler_.on_function_entry(
        numbered, {*function, thread.token, 0, own_mark_of(place, *function), key, caller});
}

FunctionDecoder::Site FunctionDecoder::site_of(const Place& place, model::FunctionKey key)
{
    const std::tuple cached{place.process.version, key.address, key.call_site};
    if (const auto known = sites_.find(cached); known != sites_.end()) {
        return known->second;
    }
    if (sites_.size() == most_cached_sites) {
        sites_.clear();
    }
    return sites_[cached] = {
               &functions_.find(maps_.mapping_at(place.process, place.time, key.address),
                                key.address),
               functions_.caller_at(place.process.space.find(key.call_site).mapping,
                                    key.call_site)};
}

// Searching costs much more than decoding, so a function whose first call had no mark is taken to
// have none, until the pairing meets one.
model::OwnMark FunctionDecoder::own_mark_of(const Place& place,
                                            const model::NativeFunction& function)
{
    auto is_searched = base::grown_to(is_searched_, function.index);
    const bool follows = (!is_searched || function.is_marked) && !function.is_ours &&
                         is_mark_ahead(place, function.name);
    is_searched = true;
    function.is_marked |= follows;
    return follows ? model::OwnMark::Follows : model::OwnMark::Possible;
}

bool FunctionDecoder::is_mark_ahead(const Place& place, std::string_view function)
{
    const auto is_ours = [&](model::FunctionKey callee) {
        return site_of(place, callee).function->is_ours;
    };
    std::vector<model::FunctionKey> callees;
    std::size_t own_events = 0;
    for (std::size_t distance = 0; distance < longest_peek && own_events < most_events_before_mark;
         ++distance) {
        const bt2::Message message = context_.input->peek(distance);
        if (!message) {
            break;
        }
        if (message.type() != bt2::MessageType::Event ||
            message.stream().trace() != *place.process.trace) {
            continue;
        }
        const bt2::Event event = message.event();
        const Layout& layout = layout_of(event.type(), event.stream().type());
        if (layout.kind == Kind::MarkedEntry) {
            if (layout.marked_thread(event.payload()) == place.thread.token &&
                text::is_name_of(layout.marked_function(event.payload()), function) &&
                std::ranges::all_of(callees, is_ours)) {
                return true;
            }
        } else if (layout.kind != Kind::Other &&
                   layout.thread.tid(event.common_context()) == place.thread.tid &&
                   layout.thread.pid(event.common_context()) == place.thread.pid) {
            ++own_events;
            if (layout.kind == Kind::Entry) {
                callees.push_back(layout.key(event.payload()));
            } else if (callees.empty()) {
                break;
            } else {
                callees.pop_back();
            }
        }
    }
    return false;
}

} // namespace babelcall::events
