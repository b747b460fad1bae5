#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "analysis/deferred_text.hpp"
#include "analysis/unique_names.hpp"
#include "components/slice_sink.hpp"
#include "text/json_writer.hpp"

namespace babelcall::plugin {

/// Writes each span as a pair of Trace Event `B` and `E` events.
class TraceEventSink final : public components::SliceSink {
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
    struct RowMembers {
        /// Its `pid` and `tid`, as JSON.
        std::string members;
        /// The earliest `ts` that its next begin or end may have, in nanoseconds.
        std::uint64_t next_ts = 0;
    };

    struct FunctionMembers {
        /// Its `cat` and `name`, as JSON, once its label is chosen.
        std::string label;
        /// Its `file` and its whole name, as JSON, once those were needed.
        std::string details;
    };

    void name_process(std::int64_t pid, std::string_view name) override;
    void name_row(const Row& row, std::string_view name) override;
    void begin_slice(const Row& row, const analysis::Span& span) override;
    void end_slice(const Row& row, const analysis::Span& span,
                   const analysis::SpanEnd& end) override;
    void add_instant(const Instant& instant) override;
    void count_memory(std::int64_t pid, std::int64_t time, std::int64_t bytes) override;
    void write_so_far() override;
    void write_rest() override;

    /// In nanoseconds.
    std::uint64_t ts_of(std::int64_t time);

    // Each of these leaves an event open, for `close_event`.
    void open_event(std::string_view phase_member, std::uint64_t ts);
    void open_slice(std::string_view phase_member, const Row& row, std::int64_t time,
                    const analysis::Function& function);
    void close_event();

    template <typename WriteMembers>
    void write_args(WriteMembers&& write_members);
    void write_location(const analysis::Span& span);
    void write_name(std::string_view kind, std::int64_t pid, std::uint32_t tid,
                    std::string_view name);
    /// Chooses the labels that the held text lacks, and passes it on.
    void release_text();

    analysis::UniqueNames labels_{spans().catalog()};
    analysis::DeferredText held_{std::size_t{8} << 20};
    bool lacks_labels_ = false;
    text::JsonWriter json_{held_.text(), {.levels_with_lines = 2}};
    /// Readers hold times as doubles, which would lose nanoseconds if they counted from 1970.
    std::optional<std::int64_t> start_;
    std::uint64_t latest_ts_ = 0;
    /// By `tid`.
    std::vector<RowMembers> rows_;
    std::vector<FunctionMembers> members_by_function_;
};

} // namespace babelcall::plugin
