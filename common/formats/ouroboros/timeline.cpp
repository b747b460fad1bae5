#include "formats/ouroboros/timeline.hpp"

#include <algorithm>
#include <stdexcept>

#include "base/arithmetic.hpp"
#include "base/prefetch.hpp"
#include "base/short_text.hpp"
#include "base/time.hpp"
#include "formats/ouroboros/limits.hpp"

namespace babelcall::ouroboros {
namespace {

/// The window also closes on this much text.
constexpr std::uint64_t window_bytes = std::uint64_t{32} << 20;
/// After this long, no straggler from another thread is expected.
constexpr std::int64_t settling_time = 3 * base::ns_per_second / 2;
/// How many records an entry waits for the next one.
constexpr std::uint64_t lookahead = 64;
constexpr std::int64_t credit_per_record = 32;
constexpr std::int64_t greatest_credit = 4 * Timeline::default_window;

std::int64_t after(std::int64_t time, std::int64_t duration)
{
    return std::min(base::saturating_add(time, duration), base::latest_time);
}

constexpr auto is_later = [](const auto& left, const auto& right) {
    return left.time != right.time ? left.time > right.time : left.number > right.number;
};

constexpr auto is_later_in_file = [](const auto& left, const auto& right) {
    return left.number > right.number;
};

} // namespace

Timeline::Timeline(std::size_t window) : window_{window}, nodes_{window}, credit_{greatest_credit}
{}

bool Timeline::is_full() const
{
    return pushed_ - oldest_ == window_ ||
           (!is_empty() && node(pushed_ - 1).offset - node(oldest_).offset > window_bytes);
}

Thread& Timeline::thread_named(std::string_view token)
{
    if (last_thread_ && base::is_same_text(last_thread_->token, token)) {
        return *last_thread_;
    }
    auto found = threads_.find({token});
    if (found == threads_.end()) {
        auto thread = std::make_unique<Thread>();
        thread->token = token;
        token_bytes_ += token.size();
        const base::TextKey key{thread->token};
        found = threads_.emplace(key, std::move(thread)).first;
    }
    last_thread_ = found->second.get();
    return *last_thread_;
}

void Timeline::push(const ParsedRecord& parsed)
{
    const auto* const entry = std::get_if<CallEntry>(&parsed.record);
    if (entry || pushed_ - placed_ >= lookahead) {
        const bool has_time = entry && parsed.time.resolution > 0;
        place_pending(has_time ? std::optional{parsed.time.instant} : std::nullopt);
    }
    Call* call = nullptr;
    if (entry) {
        if (open_calls_.size() == limits::open_calls ||
            open_calls_.bytes() + token_bytes_ > limits::open_call_bytes) {
            throw std::length_error{"too many open calls"};
        }
        call = &calls_.take();
        Thread& thread = thread_named(entry->thread);
        *call = {&thread, pushed_};
        open_calls_.open({nullptr, entry->call_id, entry->function}, &thread, pushed_, *call);
        ++thread.open_calls;
    } else if (const auto* const exit = std::get_if<CallExit>(&parsed.record)) {
        call = open_calls_.close({nullptr, exit->call_id, exit->function});
    }
    Node& added = nodes_.extend(pushed_, oldest_);
    added.record = parsed.record;
    added.recorded = parsed.time;
    added.offset = static_cast<std::uint32_t>(parsed.offset);
    added.call = call;
    added.thread = call ? call->thread : &unattached_;
    added.next = no_record;
    added.is_entry = entry != nullptr;
    added.is_popped = false;
    ++pushed_;
}

void Timeline::place_pending(std::optional<std::int64_t> following)
{
    for (; placed_ < pushed_; ++placed_) {
        Node& pending = node(placed_);
        if (pending.is_entry) {
            place_entry(pending, following);
            append(pending, placed_);
        } else if (pending.call) {
            place_exit(pending, placed_);
        } else {
            pending.time = high_;
            append(pending, placed_);
        }
    }
}

void Timeline::place_entry(Node& entry, std::optional<std::int64_t> following)
{
    if (entry.recorded.resolution == 0) {
        entry.time = high_;
        entry.latest = base::latest_time;
        return;
    }
    entry.time = corrector_.correct(entry.recorded, following, entry.thread->clock, floor_);
    horizon_ = entry.time - settling_time;
    if (resolution_ == 0) {
        // What came before the first time belongs with it, not in 1970.
        for (std::uint64_t number = oldest_; number < placed_; ++number) {
            Node& earlier = node(number);
            earlier.time = std::max(earlier.time, entry.time);
            earlier.thread->clock.last_event = earlier.time;
        }
        resolution_ = entry.recorded.resolution;
    }
    // A writer that drops trailing zeros still has milliseconds.
    resolution_ =
        std::max(std::min<std::int64_t>(resolution_, entry.recorded.resolution), base::ns_per_ms);
    const std::int64_t spent = entry.recorded.instant % base::ns_per_ms;
    entry.latest = entry.time + std::max<std::int64_t>(resolution_ - spent - base::ns_per_us, 0);
}

void Timeline::place_exit(Node& exit, std::uint64_t number)
{
    Call& call = *exit.call;
    call.exit = number;
    if (call.has_begun) {
        call.thread->lanes.learn_exit(call);
    }
    const auto& record = std::get<CallExit>(exit.record);
    if (!record.has_duration) {
        exit.duration = -1;
        exit.time = std::max(high_, exit.recorded.instant);
        append(exit, number);
        return;
    }
    exit.duration = static_cast<std::int64_t>(record.duration_ns);
    const std::int64_t exact =
        after(call.has_begun ? call.begin_time : node(call.entry).time, exit.duration);
    exit.time = exact;
    append(exit, number);
    if (exit.time > exact && !call.has_begun) {
        delay(call.entry, std::min(exit.time - exit.duration, node(call.entry).latest));
    }
}

/// Links a record to its thread, no earlier than what the thread did before.
void Timeline::append(Node& added, std::uint64_t number)
{
    Thread& thread = *added.thread;
    added.time = std::max({added.time, thread.clock.last_event, floor_});
    if (thread.newest != no_record) {
        node(thread.newest).next = number;
    } else {
        heads_.push_back({added.time, number});
        std::push_heap(heads_.begin(), heads_.end(), is_later);
    }
    thread.newest = number;
    thread.clock.last_event = added.time;
    high_ = std::max(high_, added.time);
    credit_ = std::min(credit_ + credit_per_record, greatest_credit);
}

/// Moves an entry later, and with it whatever must follow it or keep its distance.
void Timeline::delay(std::uint64_t entry, std::int64_t time)
{
    if (credit_ <= 0) {
        return;
    }
    const auto require = [this](std::uint64_t number, std::int64_t least) {
        if (node(number).time < least) {
            delays_.push_back({least, number});
            std::push_heap(delays_.begin(), delays_.end(), is_later_in_file);
        }
    };
    for (require(entry, time); !delays_.empty();) {
        std::pop_heap(delays_.begin(), delays_.end(), is_later_in_file);
        const Moment moment = delays_.back();
        delays_.pop_back();
        Node& moved = node(moment.number);
        if (moment.time <= moved.time) {
            continue;
        }
        moved.time = moment.time;
        --credit_;
        if (moved.next != no_record) {
            require(moved.next, moved.time);
        } else {
            moved.thread->clock.last_event = moved.time;
            high_ = std::max(high_, moved.time);
        }
        const Call& call = *moved.call;
        if (moved.is_entry) {
            if (call.exit != no_record) {
                require(call.exit, after(moved.time, node(call.exit).duration));
            }
        } else if (moved.duration >= 0 && !call.has_begun &&
                   node(call.entry).time < moved.time - moved.duration) {
            if (call.entry == entry) {
                // What the call contains lasts longer than its `d`: no move can make it exact.
                node(entry).latest = node(entry).time;
            } else if (credit_ > 0) {
                require(call.entry, std::min(moved.time - moved.duration, node(call.entry).latest));
            }
        }
    }
}

/// The window is larger than the cache, but records leave it in nearly the file's order.
[[gnu::always_inline]] inline void Timeline::prefetch_after(std::uint64_t number) const
{
    constexpr std::uint64_t lead = 16;
    if (number + 2 * lead >= pushed_) {
        return;
    }
    base::prefetch(&node(number + 2 * lead), sizeof(Node));
    const Node& soon = node(number + lead);
    base::prefetch(soon.call, sizeof(Call));
    prefetch_text(soon.record);
}

void Timeline::sink_first_head()
{
    const Moment sinking = heads_[0];
    std::size_t place = 0;
    for (std::size_t child = 1; child < heads_.size(); child = 2 * place + 1) {
        child += child + 1 < heads_.size() && is_later(heads_[child], heads_[child + 1]) ? 1 : 0;
        if (!is_later(sinking, heads_[child])) {
            break;
        }
        heads_[place] = heads_[child];
        place = child;
    }
    heads_[place] = sinking;
}

Timeline::Node& Timeline::earliest()
{
    while (heads_[0].time != node(heads_[0].number).time) {
        heads_[0].time = node(heads_[0].number).time;
        sink_first_head();
    }
    return node(heads_[0].number);
}

bool Timeline::is_earliest_settled()
{
    if (heads_.empty() || heads_[0].time >= horizon_) {
        return false;
    }
    // An entry's lane depends on its exit, so it waits for that as long as the window allows.
    const Node& first = earliest();
    return first.time < horizon_ && !(first.is_entry && first.call->exit == no_record);
}

const TimedRecord& Timeline::pop()
{
    if (placed_ < pushed_ && (oldest_ >= placed_ || !has_due())) {
        place_pending(std::nullopt);
    }
    Node& first = earliest();
    prefetch_after(heads_[0].number);
    if (first.next != no_record) {
        heads_[0] = {node(first.next).time, first.next};
        sink_first_head();
    } else {
        std::pop_heap(heads_.begin(), heads_.end(), is_later);
        heads_.pop_back();
        first.thread->newest = no_record;
    }
    floor_ = first.time;
    first.is_popped = true;
    while (oldest_ < placed_ && node(oldest_).is_popped) {
        ++oldest_;
    }

    if (first.is_entry) {
        first.call->has_begun = true;
        first.call->begin_time = first.time;
        first.thread->lanes.begin(*first.call);
        std::get<CallEntry>(first.record).lane = first.call->lane;
    } else if (first.call) {
        finish_call(first);
    }
    return first;
}

void Timeline::finish_call(Node& exit)
{
    Thread& thread = *exit.thread;
    auto& record = std::get<CallExit>(exit.record);
    record.thread = thread.token;
    record.lane = exit.call->lane;
    thread.lanes.end(*exit.call);
    calls_.give_back(*exit.call);
    if (--thread.open_calls == 0) {
        token_bytes_ -= thread.token.size();
        retired_thread_ = std::move(threads_.extract(base::TextKey{thread.token}).mapped());
        last_thread_ = nullptr;
    }
}

void Timeline::advance_to(std::int64_t time)
{
    floor_ = std::max(floor_, time);
    high_ = std::max(high_, time);
}

} // namespace babelcall::ouroboros
