#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "analysis/function_labels.hpp"
#include "components/span_sink.hpp"

namespace babelcall::plugin {

/// Writes each span as a pair of Trace Event `B` and `E` events, as soon as they are known.
class TraceEventSink final : analysis::SpanHandler, public components::SpanSink {
public:
    static constexpr std::array params{components::path_param, components::overwrite_param};
    static constexpr bt2::ClassInfo info{
        "Write Trace Event JSON, for Perfetto and speedscope.",
        "Gives each thread, lane and asyncio task a row of nested slices, with arguments and\n"
        "results, and each profiled process a memory counter.",
        params};

    explicit TraceEventSink(const bt2::Setup& setup) : SpanSink{setup, *this} {}

private:
    struct ProcessRow {
        /// 0 until the process has been named.
        std::int64_t pid = 0;
        std::int64_t memory_bytes = 0;
        bool has_counter = false;
    };

    void on_begin(const analysis::Span& span) override;
    void on_end(const analysis::Span& span, const analysis::SpanEnd& end) override;
    void on_orphan_exit(const model::Stamp& stamp, const analysis::Track* track,
                        const model::CallExit& exit) override;
    void on_sample(const analysis::PlacedSample& sample) override;
    void on_loss(const model::Stamp& stamp, const model::Loss& loss) override;
    void write_view() override;

    ProcessRow& row_of(const analysis::Process& process);
    /// Its `pid` and `tid` members.
    const std::string& members_of(const analysis::Track& track);
    /// Its `name` and `cat` members.
    const std::string& members_of(const analysis::Function& function);

    std::string& start_event(char phase);
    std::string& start_event(char phase, std::int64_t time);
    std::string& start_slice(char phase, std::int64_t time, const analysis::Span& span);
    void write_name(std::string_view kind, std::string_view members, std::string_view name);
    void write_counter(const ProcessRow& row, std::int64_t time);

    analysis::FunctionLabels labels_{spans().catalog()};
    bool has_events_ = false;
    /// Readers hold times as doubles, which would lose nanoseconds if they counted from 1970.
    std::optional<std::int64_t> start_;
    std::vector<ProcessRow> rows_by_process_;
    absl::flat_hash_map<std::int64_t, std::string_view> hosts_by_pid_;
    std::vector<std::string> members_by_track_;
    std::vector<std::string> members_by_function_;
};

} // namespace babelcall::plugin
