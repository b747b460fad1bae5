#pragma once

#include <array>
#include <deque>

#include "base/text_buffer.hpp"
#include "components/span_sink.hpp"
#include "list/line_writer.hpp"

namespace babelcall::plugin {

/// Writes one line per call as it ends, and then the calls in flight.
class ListSink final : analysis::SpanHandler, public components::SpanSink {
public:
    static constexpr std::array params{
        components::path_param,
        components::overwrite_param,
        bt2::ParamSpec{"format", bt2::ParamType::Choice, "Default: text.", "text|jsonl|csv"},
        bt2::ParamSpec{"tail", bt2::ParamType::Count,
                       "List only this many of the last calls to end, and those in flight."},
        events::sysroot_param,
        events::symbols_param,
    };
    static constexpr bt2::ClassInfo info{
        "List calls, one to a line.",
        "Joins each entry with its exit, and writes the call's arguments, outcome and duration as\n"
        "text, JSON lines or CSV. Calls in flight come last.",
        params};

    explicit ListSink(const bt2::Setup& setup);

private:
    struct KeptCall {
        list::Call call;
        base::TextBuffer text;

        void hold(const list::Call& other);
    };

    void on_end(const analysis::Span& span, const analysis::SpanEnd& end) override;
    void on_unfinished(const analysis::Span& span,
                       const analysis::UnfinishedCall& unfinished) override;
    void on_orphan_exit(const model::Stamp&, const analysis::Track*,
                        const model::CallExit&) override;
    void on_sample(const analysis::PlacedSample&) override { has_samples_ = true; }
    void write_view() override;

    void add_ended(const list::Call& call);

    list::LineWriter writer_;
    std::optional<std::uint64_t> tail_;
    /// A ring, in which the next to be replaced is the oldest.
    std::deque<KeptCall> last_calls_;
    std::size_t oldest_ = 0;
    std::deque<KeptCall> in_flight_;
    /// The start and depth of each call that was cut and may resume, by the span's number.
    absl::flat_hash_map<std::uint64_t, std::pair<std::int64_t, std::uint32_t>> cut_calls_;
    std::uint64_t orphan_exits_ = 0;
    bool has_samples_ = false;
};

} // namespace babelcall::plugin
