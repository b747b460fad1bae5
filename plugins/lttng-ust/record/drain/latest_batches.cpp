#include "drain/latest_batches.hpp"

#include <algorithm>
#include <set>

namespace babelcall::record {
namespace {

using batch::Definition;
using batch::NoteKind;

/// The start of a batch that may follow any gap.
std::string omission_before(std::uint64_t first_record)
{
    std::string records;
    append_definition(records, Definition::Omission);
    base::append_number(records, first_record);
    return records;
}

/// A batch of that one entry, with the definitions that it needs.
std::string entry_alone(const batch::Contents& contents, const batch::Record& entry,
                        std::uint64_t number)
{
    std::string out = omission_before(number);
    const auto define = [&](Definition definition, std::initializer_list<std::uint64_t> numbers) {
        append_definition(out, definition);
        for (const std::uint64_t each : numbers) {
            base::append_number(out, each);
        }
    };
    define(Definition::Lane, {contents.lane()});
    const batch::Site& site = contents.sites()[entry.site];
    const batch::Object object =
        site.object > 0 ? contents.objects()[site.object - 1] : batch::Object{};
    if (site.object > 0) {
        define(Definition::Object, {object.start, object.size, object.is_relocated ? 1U : 0U});
        base::append_text(out, object.path);
        base::append_text(out, object.build_id);
    }
    const bool is_function = site.kind == batch::SiteKind::Function;
    if (is_function) {
        define(site.has_values ? Definition::FunctionWithValues : Definition::Function,
               {site.object > 0 ? 1U : 0U, site.address - object.start, site.saved});
        define(Definition::CallLine, {site.call_line});
    } else {
        define(Definition::Mark, {});
        base::append_text(out, site.name);
    }
    base::append_number(out, static_cast<unsigned>(batch::ItemKind::Entry));
    base::append_number(out, 0);
    if (std::string buffer; !is_function || site.has_values) {
        const auto [args, kwargs] = contents.arguments(entry, buffer);
        base::append_text(out, args);
        base::append_text(out, kwargs);
    }
    return out;
}

} // namespace

LatestBatches::KeptBatch::KeptBatch(const batch::Event& given, std::string text, std::int64_t time)
    : event{given}, thread_name{given.thread_name}, records{std::move(text)}, progress{time}
{
    event.thread_name = event.records = {};
}

batch::Event LatestBatches::KeptBatch::whole() const
{
    batch::Event copy = event;
    copy.thread_name = thread_name;
    copy.records = records;
    return copy;
}

void LatestBatches::add(const batch::Event& event)
{
    recorder_ = event.program;
    // Functions come in batches of their own. Notes of progress would crowd out an idle program's
    // calls.
    const NoteKind first = event.has_notes() ? parse_notes(event).at(0).kind : NoteKind::Loss;
    if (first == NoteKind::Function || first == NoteKind::Symbol) {
        functions_.emplace_back(event, std::string{event.records}, progress_);
    } else if (first != NoteKind::Progress && first != NoteKind::End) {
        bytes_ += batches_.emplace_back(event, std::string{event.records}, progress_).size();
    }
}

void LatestBatches::shrink_to(std::size_t bytes)
{
    for (; bytes_ > bytes && batches_.size() > 1; batches_.pop_front()) {
        const batch::Event event = batches_.front().whole();
        event.has_notes() ? forget_notes(event) : forget_calls(event);
        bytes_ -= batches_.front().size();
    }
}

void LatestBatches::forget_calls(const batch::Event& event)
{
    contents_.parse(event.records, event.version);
    Writer& writer = writers_[event.writer];
    // After a loss, any of the calls may have ended.
    if (event.first_record > writer.next_record + contents_.omitted()) {
        writer.open_calls.clear();
    }
    writer = {event.pid, event.first_record + event.record_count, event.end_time,
              std::move(writer.open_calls)};

    const std::vector<batch::Record>& records = contents_.records();
    const auto is_mark = [&](std::uint64_t number) {
        return contents_.sites()[records[number - event.first_record].site].kind !=
               batch::SiteKind::Function;
    };
    // Most calls end within their batch, so only those that do not are copied.
    std::vector<std::uint64_t> opened;
    const auto close = [](auto& calls, auto is_it) {
        const auto found = std::find_if(calls.rbegin(), calls.rend(), is_it);
        const bool is_found = found != calls.rend();
        if (is_found) {
            calls.erase(std::prev(found.base()));
        }
        return is_found;
    };
    for (std::uint64_t number = event.first_record; const batch::Record& record : records) {
        if (record.kind == batch::ItemKind::Entry) {
            opened.push_back(number);
        } else if (!is_mark(number)) {
            if (!close(opened, std::not_fn(is_mark))) {
                close(writer.open_calls, [](const OpenCall& call) { return !call.is_mark; });
            }
        } else {
            const batch::Result result = contents_.result(record);
            const bool has_moved = record.kind == batch::ItemKind::OtherExit;
            const std::uint64_t entry = has_moved ? result.entry : number - result.entry;
            const auto first = writers_.find(has_moved ? result.writer : event.writer);
            if ((has_moved || !close(opened, [&](std::uint64_t each) { return each == entry; })) &&
                first != writers_.end()) {
                close(first->second.open_calls,
                      [&](const OpenCall& call) { return call.batch.event.first_record == entry; });
            }
        }
        ++number;
    }
    for (const std::uint64_t number : opened) {
        const batch::Record& entry = records[number - event.first_record];
        batch::Event alone = event;
        alone.first_record = number;
        alone.record_count = 1;
        alone.begin_time = alone.end_time =
            event.begin_time + static_cast<std::int64_t>(entry.ticks);
        writer.open_calls.push_back(
            {is_mark(number), {alone, entry_alone(contents_, entry, number), 0}});
    }
}

void LatestBatches::forget_notes(const batch::Event& event)
{
    for (batch::Note& note : parse_notes(event)) {
        const bool ends_process = note.kind == NoteKind::ProcessEnd;
        std::erase_if(lasting_notes_, [&](const batch::Note& each) {
            const bool is_outdated =
                note.kind == NoteKind::ThreadName || note.kind == NoteKind::ThreadEnd;
            return each.pid == note.pid &&
                   ((ends_process && each.time <= note.time) ||
                    (is_outdated && each.kind == NoteKind::ThreadName && each.tid == note.tid));
        });
        if (ends_process) {
            std::erase_if(writers_, [&](const auto& each) {
                return each.second.pid == note.pid && each.second.latest_time <= note.time;
            });
        } else if (note.kind == NoteKind::ThreadEnd) {
            writers_.erase(note.number);
        } else if (note.kind == NoteKind::ProcessStart || note.kind == NoteKind::ThreadName ||
                   note.kind == NoteKind::Unrecorded || note.kind == NoteKind::Option) {
            lasting_notes_.push_back(std::move(note));
        }
    }
}

std::int64_t LatestBatches::start_time() const
{
    std::int64_t time = batches_.empty() ? progress_ : batches_.front().progress;
    for (const auto& [id, writer] : writers_) {
        time = writer.open_calls.empty()
                   ? time
                   : std::min(time, writer.open_calls[0].batch.event.begin_time);
    }
    return time;
}

void LatestBatches::replay_notes(Output& output, std::vector<batch::Note> notes,
                                 std::int64_t time) const
{
    for (batch::Note& note : notes) {
        std::string records;
        note.time = time;
        batch::append_note(records, note, time);
        output.write({.program = recorder_,
                      .record_count = 1,
                      .begin_time = time,
                      .end_time = time,
                      .records = records});
    }
}

void LatestBatches::replay(Output& output, std::int64_t end_time) const
{
    const std::int64_t start = start_time();
    for (const KeptBatch& names : functions_) {
        batch::Event event = names.whole();
        event.begin_time = event.end_time = start;
        output.write(event);
    }
    replay_notes(output, lasting_notes_, start);
    for (const auto& [id, writer] : writers_) {
        for (const OpenCall& call : writer.open_calls) {
            output.write(call.batch.whole());
        }
    }
    // A reader holds the batches between two steps of time.
    constexpr std::size_t bytes_per_step = std::size_t{1} << 20;
    std::size_t bytes = 0;
    std::set<std::uint64_t> continued;
    for (const KeptBatch& kept : batches_) {
        if ((bytes += kept.size()) > bytes_per_step) {
            bytes = 0;
            output.advance_to(kept.progress);
        }
        batch::Event event = kept.whole();
        if (!event.has_notes() && continued.insert(event.writer).second) {
            const std::string gap = omission_before(event.first_record);
            event.records = gap;
            event.record_count = 0;
            event.end_time = event.begin_time;
            output.write(event);
        }
        output.write(kept.whole());
    }
    replay_notes(output, {{.kind = NoteKind::End}}, end_time);
    output.advance_to(end_time);
}

} // namespace babelcall::record
