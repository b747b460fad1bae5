#include "formats/batch/reader.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/time.hpp"

namespace babelcall::batch {
namespace {

/// Version 1 counts ticks, which lie between a batch's two moments. Later ones count nanoseconds.
class Timescale {
public:
    explicit Timescale(const Event& event)
        : begin_{event.begin_time},
          // A double holds this exactly, and it is over three months.
          length_{
              std::min(base::elapsed(event.begin_time, event.end_time), std::uint64_t{1} << 53)},
          is_scaled_{event.version == 1},
          ns_per_tick_{event.end_ticks > event.begin_ticks
                           ? static_cast<double>(length_) /
                                 static_cast<double>(event.end_ticks - event.begin_ticks)
                           : 0}
    {}

    std::int64_t operator()(std::uint64_t ticks) const
    {
        if (is_scaled_) [[unlikely]] {
            ticks = static_cast<std::uint64_t>(
                std::min(static_cast<double>(ticks) * ns_per_tick_, static_cast<double>(length_)));
        }
        return begin_ + static_cast<std::int64_t>(std::min(ticks, length_));
    }

private:
    std::int64_t begin_;
    std::uint64_t length_;
    bool is_scaled_;
    double ns_per_tick_;
};

bool has_known_version(const Event& event)
{
    return event.version >= 1 && event.version <= latest_version;
}

std::string fault_of(const Event& event, const Contents& contents)
{
    if (!has_known_version(event)) {
        return fmt::format("it has version {} of the format, and this Babelcall reads up to {}",
                           event.version, latest_version);
    }
    if (contents.fault().empty() && contents.records().size() != event.record_count) {
        return fmt::format("it holds {} records, not {}", contents.records().size(),
                           event.record_count);
    }
    return contents.fault();
}

} // namespace

void Reader::add(const model::Origin& origin, const Event& event)
{
    if (event.has_notes()) {
        return add_notes(origin, event);
    }
    if (event.version == latest_version) {
        progress_.try_emplace({origin.index, event.program}, event.begin_time);
    }
    auto place = writers_.find({origin.index, event.writer});
    if (place == writers_.end()) {
        ThreadCalls calls{handler_, origin, event};
        place = writers_
                    .try_emplace({origin.index, event.writer},
                                 Writer{&origin, std::move(calls), writers_seen_++})
                    .first;
    }
    Writer& writer = place->second;
    WaitingBatch added{event, std::string{event.thread_name}, std::string{event.records}};
    added.event.thread_name = added.event.records = {};
    added.event.begin_time = std::min(event.begin_time, event.end_time);
    waiting_bytes_ += event.records.size();
    if (writer.waiting.empty()) {
        turns_.emplace(added.event.begin_time, writer.order, &writer);
    }
    // In version 1 two threads sent one writer's batches, and either could be overtaken.
    auto later = writer.waiting.end();
    const auto first = std::next(writer.waiting.begin(), writer.playing ? 1 : 0);
    while (later != first && std::prev(later)->event.first_record > event.first_record) {
        --later;
    }
    writer.waiting.insert(later, std::move(added));
}

void Reader::add_notes(const model::Origin& origin, const Event& event)
{
    std::vector<Note> notes;
    try {
        notes = parse_notes(event);
    } catch (const base::Error& error) {
        throw base::Error{"Cannot read the batch of notes from record {} in `{}`: {}",
                          event.first_record, origin.name, error.what()};
    }
    const Key recorder{origin.index, event.program};
    for (Note& note : notes) {
        if (note.kind == NoteKind::Symbol) {
            next_symbols_[{recorder, note.number}] = std::move(note.text);
            continue;
        }
        if (note.kind == NoteKind::Function) {
            const auto symbol = next_symbols_.extract({recorder, note.number});
            saved_functions_[{recorder, note.number}] =
                &names_.keep(note.text, {note.file, static_cast<std::uint32_t>(note.detail),
                                         symbol ? std::string_view{symbol.mapped()} : ""});
            continue;
        }
        if (note.kind == NoteKind::ThreadName) {
            latest_names_[{{origin.index, note.pid}, note.tid}] = note.text;
        } else if (note.kind == NoteKind::Progress) {
            progress_[recorder] = note.time;
        } else if (note.kind == NoteKind::End) {
            progress_.erase(recorder);
        }
        const std::int64_t time = note.time;
        notes_.emplace(time, std::pair{&origin, std::move(note)});
    }
}

std::int64_t Reader::complete_until() const
{
    std::int64_t until = INT64_MAX;
    for (const auto& [recorder, time] : progress_) {
        until = std::min(until, time);
    }
    return until;
}

bool Reader::play_until(std::int64_t time, std::size_t most)
{
    while (most > 0) {
        // A thread's or a process's last call may have the very time of its end.
        const bool is_note_due = !notes_.empty() && notes_.begin()->first <= time;
        const std::int64_t limit = is_note_due ? notes_.begin()->first : time;
        if (!turns_.empty() && std::get<0>(turns_.top()) <= limit) {
            Writer& writer = *std::get<2>(turns_.top());
            turns_.pop();
            const std::int64_t until =
                turns_.empty() ? limit : std::min(limit, std::get<0>(turns_.top()));
            if (const auto next = play(writer, until, most)) {
                turns_.emplace(*next, writer.order, &writer);
            }
        } else if (is_note_due) {
            const auto due = notes_.extract(notes_.begin());
            play_note(*due.mapped().first, due.mapped().second);
        } else {
            return true;
        }
    }
    return false;
}

void Reader::play_note(const model::Origin& origin, const Note& note)
{
    const model::Stamp stamp{origin, note.time};
    const auto pid = static_cast<std::int64_t>(note.pid);
    switch (note.kind) {
    case NoteKind::ProcessStart:
        return handler_.on_process_start(stamp, {pid, note.text});
    case NoteKind::ProcessorTime:
        process_ends_[{origin.index, note.pid}] = {.cpu_ns = static_cast<std::int64_t>(note.number),
                                                   .cpu_wait_ns =
                                                       static_cast<std::int64_t>(note.detail)};
        return;
    case NoteKind::ProcessEnd: {
        const auto begun = process_ends_.extract({origin.index, note.pid});
        model::ProcessEnd end = begun ? begun.mapped() : model::ProcessEnd{};
        end.pid = pid;
        end.cause = static_cast<model::EndCause>(
            std::min(note.number, static_cast<std::uint64_t>(model::EndCause::Unknown)));
        end.code = static_cast<std::int32_t>(note.detail);
        return handler_.on_process_end(stamp, end);
    }
    case NoteKind::ThreadEnd:
        if (const auto writer = writers_.find({origin.index, note.number});
            writer != writers_.end() && writer->second.waiting.empty()) {
            writers_.erase(writer);
        }
        return handler_.on_thread_end(
            stamp, {thread_token(note.pid, note.tid), static_cast<std::uint32_t>(note.detail)});
    case NoteKind::Unrecorded:
        return handler_.on_unrecorded(stamp, {note.text});
    case NoteKind::Option:
        return handler_.on_recorder_option(stamp, {note.text, note.file});
    case NoteKind::Loss:
        // The recorder has no open call of the threads that lost these.
        return handler_.on_loss(stamp, {false, note.number, note.time, "unknown"});
    case NoteKind::Progress:
    case NoteKind::End:
        return handler_.on_still_recording(stamp);
    default:
        return;
    }
}

std::optional<std::int64_t> Reader::play(Writer& writer, std::int64_t until, std::size_t& most)
{
    const auto tid_of = [&](std::uint64_t other) {
        const auto found = writers_.find({writer.origin->index, other});
        return found == writers_.end() ? 0 : found->second.calls.tid();
    };
    for (; !writer.waiting.empty(); finish_first(writer)) {
        const Event& event = writer.waiting.front().event;
        if (!writer.playing) {
            if (event.begin_time > until) {
                return event.begin_time;
            }
            parse_first(writer);
            announce(writer, event.begin_time);
        }
        const Timescale timescale{event};
        const NamedContents& batch = *writer.playing;
        const std::vector<Record>& records = batch.contents.records();
        const std::size_t count =
            std::min<std::uint64_t>({records.size(), event.record_count, ~event.first_record});
        for (std::uint64_t i = writer.played - event.first_record; i < count; ++i, --most) {
            const std::int64_t time = timescale(records[i].ticks);
            if (time > until || most == 0) {
                return time;
            }
            // In version 1, each sending of a batch has a slightly different scale.
            writer.time = std::max(writer.time, time);
            ++writer.played;
            writer.calls.play(writer.time, batch, i, tid_of);
        }
    }
    return {};
}

void Reader::parse_first(Writer& writer)
{
    if (spare_contents_.empty()) {
        writer.playing = std::make_unique<NamedContents>();
    } else {
        writer.playing = std::move(spare_contents_.back());
        spare_contents_.pop_back();
    }
    const WaitingBatch& first = writer.waiting.front();
    const Event& event = first.event;
    NamedContents& batch = *writer.playing;
    batch.first_record = event.first_record;
    batch.contents.parse(has_known_version(event) ? std::string_view{first.records} : "",
                         event.version);
    batch.functions.clear();
    const auto saved_as = [&](std::uint64_t number) {
        const auto found = saved_functions_.find({{writer.origin->index, event.program}, number});
        return found == saved_functions_.end() ? nullptr : found->second;
    };
    for (const Site& site : batch.contents.sites()) {
        const model::NativeFunction* const saved = saved_as(site.saved);
        FunctionSite& found =
            batch.functions.emplace_back(site.kind != SiteKind::Function ? FunctionSite{}
                                         : saved                         ? FunctionSite{saved}
                                                 : names_.find(event, batch.contents, site));
        if (const model::NativeFunction* const line = saved_as(site.call_line)) {
            found.called_at = &line->source;
        }
    }
}

void Reader::announce(Writer& writer, std::int64_t time)
{
    const WaitingBatch& first = writer.waiting.front();
    const Event& event = first.event;
    const model::Stamp stamp{*writer.origin, std::max(time, writer.time)};
    if (event.version == 1) {
        std::uint64_t& program =
            programs_.try_emplace({writer.origin->index, event.pid}, event.program).first->second;
        if (event.program > program) {
            program = event.program;
            handler_.on_process_end(stamp, {static_cast<std::int64_t>(event.pid)});
        }
    }
    if (event.first_record > writer.played) {
        const std::uint64_t gap =
            event.first_record - std::exchange(writer.played, event.first_record);
        if (const std::uint64_t omitted = writer.playing->contents.omitted(); gap > omitted) {
            handler_.on_loss(stamp, {false, gap - omitted, stamp.time, writer.calls.thread()});
        }
    }
    const auto latest = latest_names_.find({{writer.origin->index, event.pid}, event.tid});
    const std::string& name = latest != latest_names_.end() ? latest->second : first.thread_name;
    if (writer.name != name) {
        writer.name = name;
        handler_.on_thread_name(stamp, {writer.calls.thread(), writer.name});
    }
}

void Reader::finish_first(Writer& writer)
{
    const Event event = writer.waiting.front().event;
    const std::string fault = fault_of(event, writer.playing->contents);
    waiting_bytes_ -= writer.waiting.front().records.size();
    writer.waiting.pop_front();
    spare_contents_.push_back(std::move(writer.playing));
    if (!fault.empty()) {
        throw base::Error{"Cannot read the batch of thread {} from record {} in `{}`: {}",
                          writer.calls.thread(), event.first_record, writer.origin->name, fault};
    }
}

} // namespace babelcall::batch
