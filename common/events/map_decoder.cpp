#include "events/map_decoder.hpp"

#include <algorithm>
#include <filesystem>
#include <iterator>

#include "bt2/error.hpp"
#include "bt2/stored_trace.hpp"

namespace babelcall::events {
namespace {

using Kind = symbols::MapChange::Kind;

std::optional<Kind> kind_of(std::string_view name, bt2::StreamClass stream_type)
{
    static constexpr std::pair<std::string_view, Kind> kinds[] = {
        {"lttng_ust_statedump:start", Kind::ListStart},
        {"lttng_ust_statedump:bin_info", Kind::Listed},
        {"lttng_ust_statedump:build_id", Kind::BuildId},
        {"lttng_ust_statedump:end", Kind::ListEnd},
        {"lttng_ust_lib:load", Kind::Loaded},
        {"lttng_ust_lib:build_id", Kind::BuildId},
        {"lttng_ust_lib:unload", Kind::Unloaded},
        {"lttng_ust_dl:dlopen", Kind::Loaded},
        {"lttng_ust_dl:dlmopen", Kind::Loaded},
        {"lttng_ust_dl:build_id", Kind::BuildId},
    };
    for (const auto& [known, kind] : kinds) {
        if (name == known) {
            return kind;
        }
    }
    // It comes before the destructors run, and even if the library stays.
    if (name == "lttng_ust_dl:dlclose" && !stream_type.declares("lttng_ust_lib:unload")) {
        return Kind::Closed;
    }
    return {};
}

} // namespace

const MapDecoder::Layout& MapDecoder::layout_of(bt2::EventClass type, bt2::StreamClass stream_type)
{
    const auto [place, is_new] = layouts_.try_emplace(type.raw());
    Layout& layout = place->second;
    if (is_new) {
        const bt2::FieldClass payload = type.payload();
        layout = {bt2::Shared{type},
                  stream_type.clock() ? kind_of(type.name(), stream_type) : std::nullopt,
                  ThreadSlots{stream_type},
                  {payload, "baddr"},
                  {payload, "memsz"},
                  {payload, "path"},
                  {payload, "is_pic"},
                  {payload, "has_build_id"},
                  find_slot(payload, "build_id")};
        // Without pids, one process's list must not end what another's began.
        if (!layout.thread.pid &&
            (layout.kind == Kind::ListStart || layout.kind == Kind::ListEnd)) {
            layout.kind.reset();
        }
    }
    return layout;
}

symbols::MapChange MapDecoder::read_change(const Layout& layout, Kind kind, std::int64_t time,
                                           bt2::Event event)
{
    const bt2::Field payload = event.payload();
    symbols::MapChange change{kind, time, layout.thread.tid(event.common_context())};
    change.mapping = {layout.start(payload), layout.size(payload),
                      std::string{layout.path(payload)}};
    change.mapping.is_relocated = !layout.is_pic || layout.is_pic(payload) != 0;
    change.mapping.seen_at = time;
    change.awaits_build_id = layout.has_build_id(payload) != 0;
    if (layout.build_id.is_array && layout.build_id.is_integer()) {
        const bt2::Field bytes = payload.member(layout.build_id.index);
        for (std::uint64_t i = 0; i < bytes.length(); ++i) {
            fmt::format_to(std::back_inserter(change.mapping.build_id), "{:02x}",
                           layout.build_id.integer(bytes.element(i)) & 0xff);
        }
    }
    return change;
}

Decode MapDecoder::bind(bt2::EventClass type, bt2::StreamClass stream_type)
{
    const Layout& layout = layout_of(type, stream_type);
    if (!layout.kind) {
        return {};
    }
    return [this, &layout, kind = *layout.kind](const model::Origin& origin, std::int64_t time,
                                                bt2::Event event) {
        const std::uint64_t pid = layout.thread.pid(event.common_context());
        Process& changed = process(event.stream(), pid, time);
        changed.version = ++versions_;
        const bool is_new_program = changed.space.apply(read_change(layout, kind, time, event));
        if (is_new_program && changed.is_ahead_of_list) {
            // A reader that no longer sees the addresses would take it for an `exec` at this time.
            handler_.on_redundant_event();
        } else if (is_new_program) {
            handler_.on_process_end({origin, time}, {static_cast<std::int64_t>(pid)});
        }
        changed.is_ahead_of_list &= kind != Kind::ListEnd && kind != Kind::Loaded;
    };
}

MapDecoder::Process& MapDecoder::process(bt2::Trace trace, std::uint64_t pid)
{
    Process& found = processes_[{trace.raw(), pid}];
    if (!found.trace) {
        found.trace = bt2::Shared{trace};
        found.version = ++versions_;
    }
    return found;
}

// --begin cuts off the state dump, and nothing can see past a trimmer.
MapDecoder::Process& MapDecoder::process(bt2::Stream stream, std::uint64_t pid, std::int64_t time)
{
    const bt2::Trace trace = stream.trace();
    if (context_.input->producers().trimmed_ctf_source && !trimmed_.contains(trace.raw())) {
        // That source names a stream after its file.
        const Trimmed& trimmed =
            trimmed_[trace.raw()] = {std::filesystem::path{stream.name()}.parent_path()};
        for (const auto& [owner, change] : untrimmed_changes(trimmed, INT64_MIN, time)) {
            process(trace, owner).space.apply(change);
        }
    }
    return process(trace, pid);
}

std::vector<std::pair<std::uint64_t, symbols::MapChange>>
MapDecoder::untrimmed_changes(const Trimmed& trace, std::int64_t from, std::int64_t until)
{
    std::vector<std::pair<std::uint64_t, symbols::MapChange>> changes;
    const auto see = [&](bt2::Message message) {
        const bt2::Event event = message.event();
        const Layout& layout = layout_of(event.type(), event.stream().type());
        const std::int64_t time = message.time().value_or(until);
        if (layout.kind && time >= from && time < until) {
            changes.emplace_back(layout.thread.pid(event.common_context()),
                                 read_change(layout, *layout.kind, time, event));
        }
        return time < until;
    };
    bt2::read_stored_trace(context_.input->producers().trimmed_ctf_source, trace.directory, see);
    std::ranges::stable_sort(changes, {}, [](const auto& each) { return each.second.time; });
    return changes;
}

const symbols::Mapping* MapDecoder::mapping_at(Process& owner, std::int64_t time,
                                               std::uint64_t address)
{
    seen_until_ = std::max(seen_until_, time);
    auto answer = owner.space.find(address);
    const std::function<void(bt2::Message)> see = [&](bt2::Message message) {
        if (message.type() != bt2::MessageType::Event) {
            return;
        }
        const bt2::Event event = message.event();
        const Layout& layout = layout_of(event.type(), event.stream().type());
        if (!layout.kind || message.event_time() < seen_until_) {
            return;
        }
        seen_until_ = message.event_time();
        Process& changed =
            process(event.stream().trace(), layout.thread.pid(event.common_context()));
        const auto change = read_change(layout, *layout.kind, seen_until_, event);
        changed.space.foresee(change);
        if (&changed == &owner && (answer.mapping || change.mapping.holds(address))) {
            answer = owner.space.find(address);
        }
    };
    const auto trimmed = trimmed_.find(owner.trace->raw());
    if (trimmed == trimmed_.end()) {
        while (!answer.is_final && look_further(see)) {
        }
    } else if (!answer.is_final && !std::exchange(trimmed->second.is_read_to_end, true)) {
        for (const auto& [pid, change] : untrimmed_changes(trimmed->second, time, INT64_MAX)) {
            process(*owner.trace, pid).space.foresee(change);
        }
        answer = owner.space.find(address);
    }
    owner.is_ahead_of_list |= answer.is_from_ahead && !answer.mapping->is_library();
    return answer.mapping;
}

bool MapDecoder::look_further(const std::function<void(bt2::Message)>& see)
{
    bt2::Upstream& input = *context_.input;
    peeked_until_ = std::max(peeked_until_, input.position());
    if (const std::uint64_t distance = peeked_until_ - input.position(); distance < longest_peek) {
        const bt2::Message message = input.peek(distance);
        if (message) {
            ++peeked_until_;
            see(message);
        }
        return static_cast<bool>(message);
    }
    try {
        if (!std::exchange(has_tried_second_reading_, true) && input.can_seek_beginning()) {
            second_reading_.emplace(input.read_again());
        }
        const auto see_all = [&](bt2::Message message) {
            see(message);
            return true;
        };
        return second_reading_ && second_reading_->read(see_all) == bt2::Flow::More;
    } catch (const bt2::LibraryError&) {
        // The first reading will meet the same fault, and report it in its place.
        second_reading_.reset();
        return false;
    }
}

} // namespace babelcall::events
