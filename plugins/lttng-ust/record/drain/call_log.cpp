#include "drain/call_log.hpp"

#include <algorithm>
#include <array>

#include "base/digits.hpp"
#include "base/time.hpp"

namespace babelcall::record {
namespace {

using base::append_number;
using base::append_text;
using batch::Definition;
using batch::ItemKind;

/// Room for any one record with its definitions.
constexpr std::size_t longest_record = 24000;

/// The definitions that open one batch.
class Definitions {
public:
    Definitions(std::uint32_t lane, std::uint64_t omitted)
    {
        static std::uint64_t batches = 0;
        batch_ = ++batches;
        if (lane != 0) {
            begin(Definition::Lane);
            append_number(text_, lane);
        }
        if (omitted != 0) {
            begin(Definition::Omission);
            append_number(text_, omitted);
        }
    }

    std::string& text() { return text_; }

    std::uint32_t index_of(Site& site)
    {
        if (site.slot.batch != batch_) [[unlikely]] {
            define(site);
        }
        return site.slot.index;
    }

private:
    void begin(Definition definition) { batch::append_definition(text_, definition); }

    void define(LoadedObject& object)
    {
        const symbols::Mapping& mapping = object.mapping;
        object.slot = {batch_, ++objects_};
        begin(Definition::Object);
        append_number(text_, mapping.start);
        append_number(text_, mapping.size);
        append_number(text_, mapping.is_relocated ? 1 : 0);
        append_text(text_, mapping.path);
        append_text(text_, mapping.build_id);
    }

    void define(Site& site)
    {
        site.slot = {batch_, sites_++};
        if (site.is_mark) {
            begin(Definition::Mark);
            return append_text(text_, site.name);
        }
        if (site.object && site.object->slot.batch != batch_) {
            define(*site.object);
        }
        begin(site.has_values ? Definition::FunctionWithValues : Definition::Function);
        append_number(text_, site.object ? site.object->slot.index : 0);
        append_number(text_, site.offset);
        append_number(text_, site.saved);
        if (site.call_line != 0) {
            begin(Definition::CallLine);
            append_number(text_, site.call_line);
        }
    }

    std::uint64_t batch_;
    std::string text_;
    std::uint32_t objects_ = 0;
    std::uint32_t sites_ = 0;
};

void append_outcome(std::string& out, Outcome outcome)
{
    append_number(out, outcome.has_raised ? 1 : 0);
    append_text(out, outcome.value);
}

} // namespace

void CallLog::make_room_for_values()
{
    if (values_.size() >= full_values) {
        send(records_.size() - std::min(records_.size() / 2, records_kept));
    }
}

void CallLog::exit_function(std::int64_t time, Site& site, Outcome outcome)
{
    make_room_for_values();
    const std::size_t offset = values_.size();
    append_outcome(values_, outcome);
    add(time, site, ItemKind::OtherExit, offset);
}

std::size_t CallLog::add_arguments(const Arguments& arguments)
{
    make_room_for_values();
    const std::size_t offset = values_.size();
    append_text(values_, arguments.args);
    append_text(values_, arguments.kwargs);
    return offset;
}

void CallLog::replace_entry(std::uint64_t number, Site& site, const Arguments& arguments)
{
    Record& entry = records_[number - first_number_];
    entry.site = &site;
    entry.values_offset = static_cast<std::uint32_t>(values_.size());
    append_text(values_, arguments.args);
    append_text(values_, arguments.kwargs);
    entry.values_size = static_cast<std::uint16_t>(values_.size() - entry.values_offset);
}

void CallLog::withdraw(std::uint64_t number)
{
    // Where calls cross, the records after it keep their numbers.
    records_[number - first_number_].site = nullptr;
    for (; !records_.empty() && !records_.back().site; records_.pop_back()) {
        if (const Record& last = records_.back();
            last.values_offset + last.values_size == values_.size()) {
            values_.resize(last.values_offset);
        }
    }
}

void CallLog::exit_mark(std::int64_t time, const MarkEntry& entry, Outcome outcome)
{
    make_room_for_values();
    const std::size_t offset = values_.size();
    const bool has_moved = entry.writer != writer_;
    if (has_moved) {
        append_number(values_, entry.writer);
    }
    append_number(values_, has_moved ? entry.number : next_number() - entry.number);
    append_outcome(values_, outcome);
    time = std::max({time, latest_time_, entry.time});
    append_number(values_, base::elapsed(entry.time, time));
    if (has_moved) {
        append_number(values_, entry.tid);
        append_number(values_, entry.lane);
    }
    add(time, *entry.site, has_moved ? ItemKind::OtherExit : ItemKind::Exit, offset);
}

void CallLog::skip(std::int64_t time, std::uint64_t count)
{
    send(records_.size());
    first_number_ += count;
    latest_time_ = std::max(latest_time_, time);
    send_batch({});
    journal_.count_loss(count);
}

std::optional<std::int64_t> CallLog::send_before(std::int64_t time, std::int64_t now)
{
    const auto is_undecided = [&](const Record& record) {
        return record.kind == ItemKind::Entry && now - record.time < limits_.min_duration_ns;
    };
    const auto decided_end =
        std::find_if_not(records_.rbegin(), records_.rend(), is_undecided).base();
    send(static_cast<std::size_t>(
        std::ranges::lower_bound(records_.begin(), decided_end, time, {}, &Record::time) -
        records_.begin()));
    if (!records_.empty()) {
        return records_.front().time;
    }
    // Most threads are idle most of the time.
    records_.shrink_to_fit();
    return {};
}

void CallLog::send(std::size_t count)
{
    if (count == 0) {
        return;
    }
    for (std::size_t sent = 0; sent < count;) {
        if (records_[sent].site) {
            sent += send_batch(std::span{records_}.subspan(sent, count - sent));
        } else {
            ++sent;
            ++omitted_;
            ++first_number_;
        }
    }
    records_.erase(records_.begin(), records_.begin() + static_cast<std::ptrdiff_t>(count));
    std::string values;
    for (Record& record : records_) {
        const std::size_t offset = values.size();
        if (record.values_size > 0) {
            values.append(values_, record.values_offset, record.values_size);
        }
        record.values_offset = static_cast<std::uint32_t>(offset);
    }
    values_ = std::move(values);
}

std::size_t CallLog::send_batch(std::span<const Record> records)
{
    Definitions definitions{lane_, std::exchange(omitted_, 0)};
    std::array<char, batch::most_bytes> items;
    char* end = items.data();
    const std::int64_t begin_time = records.empty() ? latest_time_ : records.front().time;
    std::int64_t time = begin_time;
    std::size_t count = 0;
    for (; count < records.size() && records[count].site &&
           definitions.text().size() + static_cast<std::size_t>(end - items.data()) <
               batch::most_bytes - longest_record;
         ++count) {
        const Record& record = records[count];
        end = base::put_number(end, std::uint64_t{definitions.index_of(*record.site)} * 4 +
                                        static_cast<unsigned>(record.kind));
        end = base::put_number(end, base::elapsed(std::exchange(time, record.time), record.time));
        if (record.values_size > 0) {
            end = std::copy_n(values_.data() + record.values_offset, record.values_size, end);
        }
    }
    thread_->is_sent = true;
    journal_.write({.pid = thread_->pid,
                    .tid = thread_->tid,
                    .thread_name = thread_->name,
                    .writer = writer_,
                    .first_record = std::exchange(first_number_, first_number_ + count),
                    .record_count = count,
                    .begin_time = begin_time,
                    .end_time = time,
                    .records = definitions.text().append(items.data(), end)});
    return count;
}

} // namespace babelcall::record
