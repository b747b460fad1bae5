#include "analysis/held_spans.hpp"

#include <cstring>

#include "analysis/selection.hpp"
#include "base/grown_to.hpp"
#include "base/time.hpp"

namespace babelcall::analysis {
namespace {

// The rarer steps are queued as they lie in memory, followed by their texts.

struct QueuedEnd {
    const Track* track;
    std::uint64_t number;
    std::optional<std::int64_t> resumed_at;
    SpanEnd end;
};

struct QueuedUnfinished {
    std::uint64_t number;
    UnfinishedCall call;
};

struct QueuedOrphan {
    const model::Origin* origin;
    std::int64_t time;
    const Track* track;
    model::CallExit exit;
};

struct QueuedInstant {
    const Track* track;
    std::int64_t time;
};

template <typename Fields>
Fields take_fields(base::Scanner& scanner)
{
    Fields fields;
    std::memcpy(&fields, scanner.text().data(), sizeof fields);
    return fields;
}

[[gnu::always_inline]] inline char* put_difference(char* end, std::uint64_t& previous,
                                                   std::uint64_t value)
{
    return base::put_number(end, base::fold_sign(value - std::exchange(previous, value)));
}

[[gnu::always_inline]] inline std::uint64_t take_difference(base::Scanner& scanner,
                                                            std::uint64_t& previous)
{
    return previous += base::unfold_sign(scanner.number());
}

bool shows_details(const Span& span)
{
    return span.call_id.size() + span.args.size() + span.kwargs.size() > 0 || span.cpu != -1;
}

void pass_end(KeptSpans& kept, const QueuedEnd& step)
{
    if (step.resumed_at) {
        kept.resume(*step.track, step.number, *step.resumed_at, step.end);
    } else {
        kept.end(*step.track, step.number, step.end);
    }
}

} // namespace

template <typename Fields, typename... Texts>
void HeldSpans::queue(Step step, const Fields& fields, Texts... texts)
{
    static_assert(std::is_trivially_copyable_v<Fields>);
    const std::string_view bytes{reinterpret_cast<const char*>(&fields), sizeof fields};
    const std::size_t most = 1 + base::most_digits + bytes.size() +
                             (std::size_t{0} + ... + (base::most_digits + texts.size()));
    queue_.push(most, [&](char* end) {
        *end++ = static_cast<char>(step);
        for (const std::string_view text : {bytes, texts...}) {
            end = base::put_text(end, text);
        }
        return end;
    });
}

[[gnu::always_inline]] inline void HeldSpans::queue_begin(const Span& span, Step step)
{
    const KeptSpans::Begin noted = kept_.note(span);
    const std::size_t text_size = span.call_id.size() + span.args.size() + span.kwargs.size();
    const bool has_details = shows_details(span);
    queue_.push(1 + 9 * base::most_digits + text_size, [&](char* end) {
        *end++ = static_cast<char>(step);
        end = base::put_number(end, std::uint64_t{noted.track} * 2 + (has_details ? 1 : 0));
        end = base::put_number(end, noted.function);
        end = put_difference(end, queued_.time, static_cast<std::uint64_t>(span.begin));
        end = put_difference(end, queued_.number, span.number);
        end = put_difference(end, queued_.called_at,
                             reinterpret_cast<std::uintptr_t>(span.called_at));
        if (has_details) {
            end = base::put_number(end, static_cast<std::uint32_t>(span.cpu));
            for (const std::string_view text : {span.call_id, span.args, span.kwargs}) {
                end = base::put_text(end, text);
            }
        }
        return end;
    });
}

[[gnu::always_inline]] inline void HeldSpans::release_begin(base::Scanner& scanner, bool keep)
{
    const std::uint64_t track = scanner.number();
    const KeptSpans::Begin noted{
        static_cast<std::uint32_t>(track / 2), static_cast<std::uint32_t>(scanner.number()),
        static_cast<std::int64_t>(take_difference(scanner, released_.time)),
        take_difference(scanner, released_.number),
        // NOLINTNEXTLINE(performance-no-int-to-ptr)
        reinterpret_cast<const model::SourceLocation*>(
            take_difference(scanner, released_.called_at))};
    const bool has_details = track % 2 != 0;
    if (has_details) {
        details_.cpu = static_cast<std::int32_t>(scanner.number());
        for (std::string_view* const text : {&details_.call_id, &details_.args, &details_.kwargs}) {
            *text = scanner.text();
        }
    }
    if (keep) {
        kept_.begin(noted, has_details ? &details_ : nullptr);
    }
}

[[gnu::always_inline]] inline bool HeldSpans::must_hold()
{
    for (const Span* const span : unqueued_) {
        if (span) {
            undecided_[span->slot].position = queue_.end();
            queue_begin(*span, Step::UndecidedBegin);
        }
    }
    unqueued_.clear();
    gaps_ = 0;
    return !queue_.empty();
}

void HeldSpans::on_undecided(const Span& span)
{
    base::grown_to(undecided_, span.slot) = {not_queued, unqueued_.size()};
    unqueued_.push_back(&span);
}

[[gnu::always_inline]] inline void HeldSpans::forget_unqueued(std::size_t place)
{
    if (place + 1 == unqueued_.size()) {
        unqueued_.pop_back();
        return;
    }
    unqueued_[place] = nullptr;
    if (++gaps_ > unqueued_.size() / 2) {
        gaps_ = 0;
        std::erase(unqueued_, nullptr);
        for (std::size_t i = 0; i < unqueued_.size(); ++i) {
            undecided_[unqueued_[i]->slot].place = i;
        }
    }
}

bool HeldSpans::on_verdict(const Span& span, bool keep)
{
    const Undecided& call = undecided_[span.slot];
    if (call.position == not_queued) {
        const bool is_latest = call.place + 1 == unqueued_.size();
        if (!keep || is_latest) {
            forget_unqueued(call.place);
            if (keep) {
                on_begin(span);
            }
            return keep;
        }
        must_hold();
    }
    // A quiet input has let it through.
    if (call.position < queue_.begin()) {
        return true;
    }
    queue_.replace(call.position, static_cast<char>(keep ? Step::Begin : Step::DroppedBegin));
    if (call.position == queue_.begin()) {
        release();
    }
    return keep;
}

void HeldSpans::on_begin(const Span& span)
{
    if (must_hold()) {
        queue_begin(span, Step::Begin);
    } else {
        kept_.begin(kept_.note(span), shows_details(span) ? &span : nullptr);
    }
}

void HeldSpans::on_end(const Span& span, const SpanEnd& end)
{
    const bool is_plain = end.outcome == SpanOutcome::Returned && end.value.empty() &&
                          end.is_duration_recorded && !span.is_resumed &&
                          end.duration_ns == base::elapsed(span.begin, end.time);
    const bool is_held = must_hold();
    if (is_plain && is_held) {
        queue_.push(1 + 2 * base::most_digits, [&](char* out) {
            *out++ = static_cast<char>(Step::PlainExit);
            return put_difference(base::put_number(out, span.track->index), queued_.time,
                                  static_cast<std::uint64_t>(end.time));
        });
    } else if (is_plain) {
        kept_.end_plainly(span.track->index, end.time);
    } else {
        const QueuedEnd step{span.track, span.number,
                             span.is_resumed ? std::optional{span.begin} : std::nullopt, end};
        is_held ? queue(Step::End, step, end.value) : pass_end(kept_, step);
    }
}

void HeldSpans::on_unfinished(const Span& span, const UnfinishedCall& unfinished)
{
    must_hold() ? queue(Step::Unfinished, QueuedUnfinished{span.number, unfinished})
                : kept_.leave_unfinished(span.number, unfinished);
}

void HeldSpans::on_orphan_exit(const model::Stamp& stamp, const Track* track,
                               const model::CallExit& exit)
{
    must_hold() ? queue(Step::OrphanExit, QueuedOrphan{&stamp.origin, stamp.time, track, exit},
                        exit.call_id, exit.thread, exit.function, exit.value)
                : kept_.orphan_exit(stamp, track, exit);
}

void HeldSpans::on_instant_event(const Track& track, std::int64_t time,
                                 const model::InstantEvent& mark)
{
    must_hold() ? queue(Step::Mark, QueuedInstant{&track, time}, mark.name, mark.text)
                : kept_.mark(track, time, mark);
}

void HeldSpans::on_track_idle(const Track& track)
{
    queue_.empty() ? kept_.retire(track) : queue(Step::Idle, QueuedInstant{&track, 0});
}

void HeldSpans::release_other(Step step, base::Scanner& scanner)
{
    if (step == Step::End) {
        auto queued = take_fields<QueuedEnd>(scanner);
        queued.end.value = scanner.text();
        pass_end(kept_, queued);
    } else if (step == Step::Unfinished) {
        const auto [number, call] = take_fields<QueuedUnfinished>(scanner);
        kept_.leave_unfinished(number, call);
    } else if (step == Step::OrphanExit) {
        auto [origin, time, track, exit] = take_fields<QueuedOrphan>(scanner);
        for (std::string_view* const text :
             {&exit.call_id, &exit.thread, &exit.function, &exit.value}) {
            *text = scanner.text();
        }
        exit.recorded_time = {};
        kept_.orphan_exit({*origin, time}, track, exit);
    } else if (const auto [track, time] = take_fields<QueuedInstant>(scanner); step == Step::Mark) {
        kept_.mark(*track, time, {track->thread->name, scanner.text(), scanner.text()});
    } else {
        kept_.retire(*track);
    }
}

void HeldSpans::release(bool keeps_undecided)
{
    while (!queue_.empty()) {
        for (std::string_view items = queue_.front(); !items.empty();) {
            const auto step = static_cast<Step>(items[0]);
            if (step == Step::UndecidedBegin && !keeps_undecided) {
                return;
            }
            base::Scanner scanner{items, 1};
            if (step <= Step::DroppedBegin) {
                release_begin(scanner, step != Step::DroppedBegin);
            } else if (step == Step::PlainExit) {
                const auto track = static_cast<std::uint32_t>(scanner.number());
                kept_.end_plainly(
                    track, static_cast<std::int64_t>(take_difference(scanner, released_.time)));
            } else {
                release_other(step, scanner);
            }
            queue_.pop(scanner.offset());
            items.remove_prefix(scanner.offset());
        }
    }
    delayed_since_.reset();
}

void HeldSpans::on_quiet()
{
    if (queue_.empty()) {
        return;
    }
    const auto now = std::chrono::steady_clock::now();
    delayed_since_ = delayed_since_.value_or(now);
    if (now - *delayed_since_ > greatest_live_delay) {
        has_kept_undecided_ = true;
        release(true);
    }
}

} // namespace babelcall::analysis
