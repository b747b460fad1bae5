#include "events/thread_contexts.hpp"

#include "base/short_text.hpp"
#include "text/clean.hpp"

namespace babelcall::events {
namespace {

/// Nothing says that a thread has ended, so all are forgotten when there are this many.
constexpr std::size_t most_threads = 16384;

template <typename T>
Slot find_slot_of(bt2::FieldClass structure, std::string_view name)
{
    const Slot slot = find_slot(structure, name);
    return slot_holds<T>(slot) ? slot : Slot{};
}

std::string token_of(std::uint64_t pid, std::uint64_t tid)
{
    const std::string process = pid == 0 ? "?" : std::to_string(pid);
    return tid == 0 ? process : fmt::format("{}.{}", process, tid);
}

} // namespace

IntegerSlot::IntegerSlot(bt2::FieldClass structure, std::string_view name)
    : slot{find_slot_of<std::uint64_t>(structure, name)}
{}

StringSlot::StringSlot(bt2::FieldClass structure, std::string_view name)
    : slot{find_slot_of<std::string_view>(structure, name)}
{}

const ThreadContexts::Thread& ThreadContexts::thread_of(const model::Stamp& stamp,
                                                        const ThreadSlots& slots, bt2::Event event)
{
    const bt2::Field context = event.common_context();
    const std::uint64_t pid = slots.pid(context);
    const std::uint64_t tid = slots.tid(context);
    if (const Key key{stamp.origin.index, pid, tid}; !latest_.second || latest_.first != key) {
        if (threads_.size() == most_threads) {
            threads_.clear();
        }
        const auto [place, is_new] = threads_.try_emplace(key);
        if (is_new) {
            place->second = {pid, tid, token_of(pid, tid)};
        }
        latest_ = {key, &place->second};
    }
    Thread& thread = *latest_.second;
    if (const std::string_view name = slots.name(context);
        tid != 0 && !name.empty() && !base::is_same_text(name, thread.name)) {
        thread.name = name;
        handler_.on_thread_name(stamp, {thread.token, text::clean(name)});
    }
    return thread;
}

} // namespace babelcall::events
