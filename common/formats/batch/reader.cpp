#include "formats/batch/reader.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/time.hpp"

namespace babelcall::batch {
namespace {

/// Places ticks between a batch's two moments.
class Timescale {
public:
    explicit Timescale(const Event& event)
        : begin_{event.begin_time},
          // A double holds this exactly, and it is over three months.
          length_{static_cast<double>(
              std::min(base::elapsed(event.begin_time, event.end_time), std::uint64_t{1} << 53))},
          ns_per_tick_{event.end_ticks > event.begin_ticks
                           ? length_ / static_cast<double>(event.end_ticks - event.begin_ticks)
                           : 0}
    {}

    std::int64_t operator()(std::uint64_t ticks) const
    {
        return begin_ + static_cast<std::int64_t>(
                            std::min(static_cast<double>(ticks) * ns_per_tick_, length_));
    }

private:
    std::int64_t begin_;
    double length_;
    double ns_per_tick_;
};

std::string fault_of(const Event& event, const Contents& contents)
{
    if (event.version != known_version) {
        return fmt::format("it has version {} of the format, and this Babelcall reads version {}",
                           event.version, known_version);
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
    auto place = writers_.find({origin.index, event.writer});
    if (place == writers_.end()) {
        ThreadCalls calls{handler_, names_, fmt::format("{}.{}", event.pid, event.tid),
                          event.writer};
        place = writers_
                    .try_emplace({origin.index, event.writer},
                                 Writer{&origin, std::move(calls), writers_.size()})
                    .first;
    }
    Writer& writer = place->second;
    const std::uint64_t end =
        event.first_record + std::min(event.record_count, ~event.first_record);
    if (end <= writer.added && event.version == known_version) {
        return;
    }
    writer.added = std::max(writer.added, end);
    Event& added = writer.waiting.emplace_back(event);
    added.begin_time = std::min(event.begin_time, event.end_time);
    waiting_bytes_ += event.records.size();
    if (writer.waiting.size() == 1) {
        turns_.emplace(added.begin_time, writer.order, &writer);
    }
}

void Reader::play_until(std::int64_t time)
{
    while (!turns_.empty() && std::get<0>(turns_.top()) <= time) {
        Writer& writer = *std::get<2>(turns_.top());
        turns_.pop();
        const std::int64_t until =
            turns_.empty() ? time : std::min(time, std::get<0>(turns_.top()));
        if (const auto next = play(writer, until)) {
            turns_.emplace(*next, writer.order, &writer);
        }
    }
}

std::optional<std::int64_t> Reader::play(Writer& writer, std::int64_t until)
{
    for (; !writer.waiting.empty(); finish_first(writer)) {
        const Event& event = writer.waiting.front();
        const bool is_new = !writer.playing;
        if (is_new) {
            if (event.begin_time > until) {
                return event.begin_time;
            }
            parse_first(writer);
            announce(writer, event.begin_time);
        }
        const Timescale timescale{event};
        const std::vector<Record>& records = writer.playing->contents.records();
        const std::size_t count =
            std::min<std::uint64_t>({records.size(), event.record_count, ~event.first_record});
        for (std::uint64_t i = writer.played - event.first_record; i < count; ++i) {
            const std::int64_t time = timescale(records[i].ticks);
            if (time > until) {
                return time;
            }
            // Each sending of a batch has a slightly different scale.
            writer.time = std::max(writer.time.value_or(time), time);
            ++writer.played;
            play_record(writer, i, *writer.time);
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
    const Event& event = writer.waiting.front();
    NamedContents& batch = *writer.playing;
    batch.first_record = event.first_record;
    batch.contents.parse(event.version == known_version ? event.records : "");
    batch.functions.clear();
    for (const Site& site : batch.contents.sites()) {
        const Object* const object =
            site.object > 0 ? &batch.contents.objects()[site.object - 1] : nullptr;
        batch.functions.push_back(site.kind == SiteKind::Function ? names_.find(object, site)
                                                                  : Function{});
    }
}

void Reader::announce(Writer& writer, std::int64_t time)
{
    const Event& event = writer.waiting.front();
    const model::Stamp stamp{*writer.origin, std::max(time, writer.time.value_or(time))};
    std::uint64_t& program =
        programs_.try_emplace({writer.origin->index, event.pid}, event.program).first->second;
    if (event.program > program) {
        program = event.program;
        handler_.on_process_end(stamp, {static_cast<std::int64_t>(event.pid)});
    }
    if (event.first_record > writer.played) {
        writer.calls.forget_functions();
        handler_.on_loss({*writer.origin, writer.time.value_or(time)},
                         {false, event.first_record - writer.played, stamp.time});
        writer.played = event.first_record;
    }
    if (writer.name != event.thread_name) {
        writer.name = event.thread_name;
        handler_.on_thread_name(stamp, {writer.calls.thread(), writer.name});
    }
}

void Reader::play_record(Writer& writer, std::size_t index, std::int64_t time)
{
    const model::Stamp stamp{*writer.origin, time};
    const NamedContents& batch = *writer.playing;
    const Record& record = batch.contents.records()[index];
    const Function& function = batch.functions[record.site];
    if (function.site) {
        return record.kind == RecordKind::Entry ? writer.calls.enter_function(stamp, batch, index)
                                                : writer.calls.exit_function(stamp, function);
    }
    if (record.kind == RecordKind::Entry) {
        return writer.calls.enter_mark(stamp, batch, index);
    }
    const std::string_view name = batch.contents.sites()[record.site].name;
    const Result result = batch.contents.result(record);
    if (record.kind == RecordKind::Exit) {
        return writer.calls.exit_mark(stamp, batch.first_record + index - result.entry, name,
                                      result);
    }
    // The call stays its first thread's. Without that thread it is an orphan, under an id that no
    // entry has.
    const auto owner = writers_.find({writer.origin->index, result.writer});
    if (owner != writers_.end()) {
        owner->second.calls.exit_mark(stamp, result.entry, name, result);
    } else {
        writer.calls.exit_mark(stamp, batch.first_record + index, name, result);
    }
}

void Reader::finish_first(Writer& writer)
{
    const Event event = writer.waiting.front();
    const std::string fault = fault_of(event, writer.playing->contents);
    waiting_bytes_ -= event.records.size();
    writer.waiting.pop_front();
    spare_contents_.push_back(std::move(writer.playing));
    if (!fault.empty()) {
        throw base::Error{"Cannot read the batch of thread {} from record {} in `{}`: {}",
                          writer.calls.thread(), event.first_record, writer.origin->name, fault};
    }
}

} // namespace babelcall::batch
