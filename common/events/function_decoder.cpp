#include "events/function_decoder.hpp"

#include <algorithm>

#include "symbols/names.hpp"

namespace babelcall::events {
namespace {

/// Between a function's entry and its mark lie only the calls that render its arguments.
constexpr std::size_t most_events_before_mark = 4096;
/// More are open only if lost events have taken their exits.
constexpr std::size_t most_frames = 1'000'000;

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
        const model::Stamp stamp{origin, time};
        Stack& stack = stack_of(stamp, layout, event);
        const CallAddresses addresses = layout.addresses(event.payload());
        if (layout.kind == Kind::Entry) {
            enter(stamp, stack, addresses);
        } else {
            exit(stamp, stack, layout.address ? std::optional{addresses} : std::nullopt);
        }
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

FunctionDecoder::Stack& FunctionDecoder::stack_of(const model::Stamp& stamp, const Layout& layout,
                                                  bt2::Event event)
{
    const ThreadContexts::Thread& thread = threads_.thread_of(stamp, layout.thread, event);
    auto& [origin, stack] = latest_stack_;
    if (!stack || origin != stamp.origin.index || stack->tid != thread.tid ||
        stack->pid != thread.pid) {
        if (stacks_.size() > stacks_before_pruning_) {
            absl::erase_if(stacks_, [](const auto& each) { return each.second.frames.empty(); });
            stacks_before_pruning_ = 2 * stacks_.size() + 1024;
        }
        origin = stamp.origin.index;
        stack = &stacks_[{origin, thread.token}];
        if (!stack->process) {
            *stack = {thread.token, thread.pid, thread.tid,
                      &maps_.process(event.stream().trace(), thread.pid)};
        }
    }
    if (stack->execs != stack->process->execs || stack->frames.size() > most_frames) {
        stack->execs = stack->process->execs;
        stack->frames.clear();
    }
    return *stack;
}

void FunctionDecoder::enter(const model::Stamp& stamp, Stack& stack, CallAddresses addresses)
{
    const CallSites::Site& site = sites_.find(maps_, *stack.process, stamp.time, addresses);
    CallSites::Function& function = *site.function;
    bool is_left_out = function.is_ours;
    if (!is_left_out && function.is_marked.value_or(true)) {
        is_left_out = is_mark_ahead(stamp, stack, function.name);
        function.is_marked = function.is_marked.value_or(is_left_out);
    }
    stack.frames.push_back({addresses, &site, is_left_out});
    if (is_left_out) {
        return handler_.on_redundant_event();
    }
    handler_.on_call_entry(
        stamp, {.thread = stack.thread, .function = function.name, .site = &site.place});
}

void FunctionDecoder::exit(const model::Stamp& stamp, Stack& stack,
                           std::optional<CallAddresses> addresses)
{
    auto& frames = stack.frames;
    const auto frame =
        addresses ? std::ranges::find(frames.rbegin(), frames.rend(), *addresses, &Frame::addresses)
                  : frames.rbegin();
    const CallSites::Site* site = nullptr;
    bool is_left_out = false;
    if (frame != frames.rend()) {
        site = frame->site;
        is_left_out = frame->is_left_out;
        frames.erase(std::prev(frame.base()), frames.end());
    } else if (addresses) {
        site = &sites_.find(maps_, *stack.process, stamp.time, *addresses);
        is_left_out = site->function->is_ours;
    }
    if (is_left_out) {
        return handler_.on_redundant_event();
    }
    model::CallExit record{.thread = stack.thread, .has_duration = false};
    if (addresses) {
        record.function = site->function->name;
        record.site = &site->place;
    }
    handler_.on_call_exit(stamp, record);
}

bool FunctionDecoder::is_mark_ahead(const model::Stamp& stamp, const Stack& stack,
                                    std::string_view function)
{
    const auto is_ours = [&](CallAddresses callee) {
        return sites_.find(maps_, *stack.process, stamp.time, callee).function->is_ours;
    };
    std::vector<CallAddresses> callees;
    std::size_t own_events = 0;
    for (std::size_t distance = 0; distance < longest_peek && own_events < most_events_before_mark;
         ++distance) {
        const bt2::Message message = context_.input->peek(distance);
        if (!message) {
            break;
        }
        if (message.type() != bt2::MessageType::Event ||
            message.stream().trace() != *stack.process->trace) {
            continue;
        }
        const bt2::Event event = message.event();
        const Layout& layout = layout_of(event.type(), event.stream().type());
        if (layout.kind == Kind::MarkedEntry) {
            if (layout.marked_thread(event.payload()) == stack.thread &&
                symbols::is_name_of(layout.marked_function(event.payload()), function) &&
                std::ranges::all_of(callees, is_ours)) {
                return true;
            }
        } else if (layout.kind != Kind::Other &&
                   layout.thread.tid(event.common_context()) == stack.tid &&
                   layout.thread.pid(event.common_context()) == stack.pid) {
            ++own_events;
            if (layout.kind == Kind::Entry) {
                callees.push_back(layout.addresses(event.payload()));
            } else if (callees.empty()) {
                break;
            } else {
                callees.pop_back();
            }
        }
    }
    return false;
}

bool FunctionDecoder::has_given_entry(const model::Origin& origin, const model::CallEntry& entry)
{
    const auto stack = stacks_.find({origin.index, std::string{entry.thread}});
    if (stack == stacks_.end()) {
        return false;
    }
    auto& frames = stack->second.frames;
    const auto frame = std::find_if(frames.rbegin(), frames.rend(), [](const Frame& each) {
        return !each.site->function->is_ours;
    });
    if (frame == frames.rend() || frame->is_left_out || frame->has_met_mark ||
        !symbols::is_name_of(entry.function, frame->site->function->name)) {
        return false;
    }
    frame->has_met_mark = true;
    frame->site->function->is_marked = true;
    left_out_marks_.insert({origin.index, std::string{entry.call_id}});
    return true;
}

} // namespace babelcall::events
