#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "analysis/deferred_text.hpp"
#include "analysis/row_numbers.hpp"
#include "analysis/unique_names.hpp"
#include "components/span_sink.hpp"
#include "text/json_writer.hpp"

namespace babelcall::plugin {

/// Writes each span as a pair of Trace Event `B` and `E` events.
class TraceEventSink final : analysis::SpanHandler, public components::SpanSink {
public:
    static constexpr std::array params{
        components::path_param,
        components::overwrite_param,
        events::sysroot_param,
        events::symbols_param,
    };
    static constexpr bt2::ClassInfo info{
        "Write Trace Event JSON, for Perfetto.",
        "Gives each thread, lane and asyncio task a row of nested slices, with arguments and\n"
        "results, and each profiled process a memory counter.",
        params};

    explicit TraceEventSink(const bt2::Setup& setup);

private:
    struct ProcessRow {
        /// 0 until the process has been named.
        std::int64_t pid = 0;
        std::int64_t memory_bytes = 0;
        bool has_counter = false;
    };

    struct TrackRow {
        /// Its `pid` and `tid`, as JSON; empty until the row has been named.
        std::string members;
        /// The earliest `ts` that its next begin or end may have, in nanoseconds.
        std::uint64_t next_ts = 0;
        std::uint32_t depth = 0;
        /// How many slices below the open one at the greatest depth are left out.
        std::uint64_t cut_slices = 0;
    };

    struct FunctionMembers {
        /// Its `cat` and `name`, as JSON, once its label is chosen.
        std::string label;
        /// Its `file`, as JSON, once that was needed.
        std::string file;
    };

    void on_begin(const analysis::Span& span) override;
    void on_end(const analysis::Span& span, const analysis::SpanEnd& end) override;
    void on_orphan_exit(const model::Stamp& stamp, const analysis::Track* track,
                        const model::CallExit& exit) override;
    void on_instant_event(const analysis::Track& track, std::int64_t time,
                          const model::InstantEvent& mark) override;
    void on_sample(const analysis::PlacedSample& sample) override;
    void on_loss(const model::Stamp& stamp, const model::Loss& loss) override;
    void write_so_far() override;
    void write_view() override;

    ProcessRow& row_of(const analysis::Process& process);
    TrackRow& row_of(const analysis::Track& track);
    /// In nanoseconds.
    std::uint64_t ts_of(std::int64_t time);

    // Each of these leaves an event open, for `close_event`.
    void open_event(std::string_view phase_member, std::uint64_t ts);
    void open_slice(std::string_view phase_member, TrackRow& row, std::int64_t time,
                    const analysis::Function& function);
    /// It belongs to the whole trace if there is no row.
    void open_instant(const TrackRow* row, std::uint64_t ts, std::string_view category,
                      std::string_view name);
    void close_event();

    template <typename WriteMembers>
    void write_args(WriteMembers&& write_members);
    void write_location(const analysis::Span& span);
    void write_exit(bool has_raised, std::string_view value);
    void write_name(std::string_view kind, std::int64_t pid, std::uint32_t tid,
                    std::string_view name);
    void write_counter(const ProcessRow& row, std::int64_t time);
    /// Chooses the labels that the held text lacks, and passes it on.
    void release_text();

    analysis::UniqueNames labels_{spans().catalog()};
    analysis::DeferredText held_{std::size_t{8} << 20};
    bool lacks_labels_ = false;
    text::JsonWriter json_{held_.text(), {.levels_with_lines = 2}};
    /// Readers hold times as doubles, which would lose nanoseconds if they counted from 1970.
    std::optional<std::int64_t> start_;
    std::uint64_t latest_ts_ = 0;
    std::uint64_t cut_slices_ = 0;
    std::vector<ProcessRow> rows_by_process_;
    absl::flat_hash_map<std::int64_t, std::string_view> hosts_by_pid_;
    std::vector<TrackRow> rows_by_track_;
    analysis::RowNumbers row_numbers_;
    std::vector<FunctionMembers> members_by_function_;
};

} // namespace babelcall::plugin
