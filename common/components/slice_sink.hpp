#pragma once

#include <span>
#include <variant>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "analysis/row_numbers.hpp"
#include "components/span_sink.hpp"
#include "components/timeline_size.hpp"

namespace babelcall::components {

/// Lays spans out as Perfetto draws them: nested slices on the rows of processes. A derived class
/// encodes that. Times are in nanoseconds since the epoch.
class SliceSink : analysis::SpanHandler, public SpanSink {
protected:
    /// Perfetto misnests deeper slices, without a word.
    static constexpr std::uint32_t most_levels = 512;

    struct Row {
        std::int64_t pid = 0;
        /// Rows count from 1. It is 0 until the row has been named.
        std::uint32_t tid = 0;
        std::uint32_t depth = 0;
        /// How many slices below the open one at the greatest depth are left out.
        std::uint64_t cut_slices = 0;
    };

    struct Detail {
        std::string_view key;
        std::variant<std::string_view, std::optional<std::uint64_t>> value;
    };

    struct Instant {
        /// Null if it belongs to the whole trace.
        const Row* row;
        /// Empty for the end of the trace.
        std::optional<std::int64_t> time;
        std::string_view category;
        std::string_view name;
        std::vector<Detail> details;
    };

    explicit SliceSink(const bt2::Setup& setup) : SpanSink{setup, *this} {}

    virtual void name_process(std::int64_t pid, std::string_view name) = 0;
    virtual void name_row(const Row& row, std::string_view name) = 0;
    virtual void begin_slice(const Row& row, const analysis::Span& span) = 0;
    virtual void end_slice(const Row& row, const analysis::Span& span,
                           const analysis::SpanEnd& end) = 0;
    virtual void add_instant(const Instant& instant) = 0;
    /// `bytes` is how much the process has grown since its first sample.
    virtual void count_memory(std::int64_t pid, std::int64_t time, std::int64_t bytes) = 0;
    virtual void write_rest() = 0;

private:
    struct ProcessRow {
        /// 0 until the process has been named.
        std::int64_t pid = 0;
        std::optional<std::int64_t> memory_bytes;
    };

    void on_begin(const analysis::Span& span) final;
    void on_end(const analysis::Span& span, const analysis::SpanEnd& end) final;
    void on_orphan_exit(const model::Stamp& stamp, const analysis::Track* track,
                        const model::CallExit& exit) final;
    void on_instant_event(const analysis::Track& track, std::int64_t time,
                          const model::InstantEvent& event) final;
    void on_sample(const analysis::PlacedSample& sample) final;
    void on_loss(const model::Stamp& stamp, const model::Loss& loss) final;
    void write_view() final;

    ProcessRow& row_of(const analysis::Process& process);
    Row& row_of(const analysis::Track& track);

    std::vector<ProcessRow> rows_by_process_;
    absl::flat_hash_map<std::int64_t, std::string_view> hosts_by_pid_;
    std::vector<Row> rows_by_track_;
    analysis::RowNumbers row_numbers_;
    std::uint64_t cut_slices_ = 0;
    TimelineSize size_;
};

} // namespace babelcall::components
