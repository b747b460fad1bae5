#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "drain/journal.hpp"
#include "drain/sites.hpp"

namespace babelcall::record {

/// A thread, as batches call it.
struct ThreadLabel {
    std::uint32_t pid = 0;
    std::uint32_t tid = 0;
    std::string name;
    /// Whether a batch has borne the name.
    bool is_sent = false;
};

/// What the exit of a marked call must know of its entry.
struct MarkEntry {
    Site* site = nullptr;
    std::uint64_t writer = 0;
    std::uint64_t number = 0;
    std::int64_t time = 0;
    std::uint32_t tid = 0;
    std::uint32_t lane = 0;
};

/// Clean text.
struct Arguments {
    std::string_view args;
    std::string_view kwargs;
};

/// How a call ends. The text must be clean.
struct Outcome {
    bool has_raised = false;
    std::string_view value;
};

/// The entries and exits of one stack, on their way into batches.
class CallLog {
public:
    CallLog(Journal& journal, const Limits& limits, std::shared_ptr<ThreadLabel> thread,
            std::uint32_t lane)
        : journal_{journal}, limits_{limits}, thread_{std::move(thread)}, lane_{lane},
          writer_{journal.new_writer()}
    {}

    std::uint64_t writer() const { return writer_; }

    /// Times never fall, so this may be later than the time that a record was given.
    std::int64_t latest_time() const { return latest_time_; }

    /// Returns the entry's number.
    std::uint64_t enter(std::int64_t time, Site& site, const Arguments& arguments)
    {
        const bool has_values = site.is_mark || site.has_values;
        add(time, site, batch::ItemKind::Entry,
            has_values ? add_arguments(arguments) : values_.size());
        return next_number() - 1;
    }
    MarkEntry mark_entry(Site& site, std::uint64_t number, std::int64_t time) const
    {
        return {&site, writer_, number, time, thread_->tid, lane_};
    }
    bool is_sent(std::uint64_t number) const { return number < first_number_; }
    /// Makes a function's entry, which is not sent, that of its own mark.
    void replace_entry(std::uint64_t number, Site& site, const Arguments& arguments);
    /// Leaves out an entry that is not sent.
    void withdraw(std::uint64_t number);
    /// Comes before a call's exit. Returns false if the call is too short, and has withdrawn it.
    bool keeps(const Site& site, std::uint64_t number, std::int64_t duration_ns)
    {
        if (duration_ns < limits_.min_duration_ns && limits_.min_duration_ns > 0 &&
            !is_sent(number)) {
            withdraw(number);
            return false;
        }
        if (duration_ns > site.traits.dump_above_ns) [[unlikely]] {
            limits_.on_slow_call(site.name, duration_ns);
        }
        return true;
    }

    void exit_function(std::int64_t time, Site& site)
    {
        add(time, site, batch::ItemKind::Exit, values_.size());
    }
    void exit_function(std::int64_t time, Site& site, Outcome outcome);
    /// The entry may be another log's.
    void exit_mark(std::int64_t time, const MarkEntry& entry, Outcome outcome);

    /// So many records are missing here. Readers see that as a gap in the numbers.
    void skip(std::int64_t time, std::uint64_t count);
    /// Sends the records before this time, but for calls that at `now` may yet prove too short.
    /// Returns the time of the first that is left, if any.
    std::optional<std::int64_t> send_before(std::int64_t time, std::int64_t now);

private:
    /// A function's own mark follows its entry within this many records, which are kept back.
    static constexpr std::size_t records_kept = 256;
    static constexpr std::size_t full_records = 8192;
    static constexpr std::size_t full_values = std::size_t{1} << 20;

    struct Record {
        std::int64_t time;
        /// Null if it is withdrawn.
        Site* site;
        std::uint32_t values_offset;
        std::uint16_t values_size;
        batch::ItemKind kind;
    };

    std::uint64_t next_number() const { return first_number_ + records_.size(); }

    /// Its values are those from `values_offset` on.
    void add(std::int64_t time, Site& site, batch::ItemKind kind, std::size_t values_offset)
    {
        latest_time_ = std::max(latest_time_, time);
        records_.push_back({latest_time_, &site, static_cast<std::uint32_t>(values_offset),
                            static_cast<std::uint16_t>(values_.size() - values_offset), kind});
        if (records_.size() >= full_records) [[unlikely]] {
            send(full_records - records_kept);
        }
    }

    /// Returns where they begin.
    std::size_t add_arguments(const Arguments& arguments);
    void make_room_for_values();
    void send(std::size_t count);
    /// Returns how many of these records it has taken.
    std::size_t send_batch(std::span<const Record> records);

    Journal& journal_;
    const Limits& limits_;
    std::shared_ptr<ThreadLabel> thread_;
    std::uint32_t lane_;
    std::uint64_t writer_;
    std::vector<Record> records_;
    /// Encoded.
    std::string values_;
    std::uint64_t first_number_ = 0;
    /// How many withdrawn records come just before that.
    std::uint64_t omitted_ = 0;
    std::int64_t latest_time_ = 0;
};

} // namespace babelcall::record
