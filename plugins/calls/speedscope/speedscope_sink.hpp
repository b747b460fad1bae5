#pragma once

#include <array>
#include <optional>
#include <vector>

#include "components/call_tree_sink.hpp"
#include "components/timeline_size.hpp"
#include "speedscope/stack_sequence.hpp"
#include "text/json_writer.hpp"

namespace babelcall::plugin {

/// Writes each thread as an evented profile: in order of time, or as its call tree if that order
/// is too long to keep.
class SpeedscopeSink final : analysis::SpanHandler, public components::SpanSink {
public:
    static constexpr std::array params{
        components::path_param, components::overwrite_param, components::metric_param,
        events::sysroot_param,  events::symbols_param,
    };
    static constexpr bt2::ClassInfo info{
        "Write a file in speedscope's own format.",
        "Gives each thread a profile, in which the calls and samples of one function add up to\n"
        "the times of sink.calls.report.",
        params};

    explicit SpeedscopeSink(const bt2::Setup& setup);

private:
    void on_begin(const analysis::Span& span) override;
    void on_end(const analysis::Span& span, const analysis::SpanEnd& end) override;
    void on_unfinished(const analysis::Span& span, const analysis::UnfinishedCall& call) override;
    void on_calls_cross(const analysis::Track& track) override { tree_.on_calls_cross(track); }
    void on_track_idle(const analysis::Track& track) override { tree_.on_track_idle(track); }
    void on_sample(const analysis::PlacedSample& sample) override;
    void on_await(const analysis::Await& await) override { tree_.on_await(await); }
    void on_recorder_option(const model::Stamp& stamp, const model::RecorderOption& option) override
    {
        tree_.on_recorder_option(stamp, option);
    }
    void write_view() override;

    void note_line(const analysis::Function& function, std::int64_t line);
    std::string file_title() const;

    void write_frames();
    void write_profiles();
    void write_in_order(const std::vector<std::uint64_t>& totals);
    void write_summed(const std::vector<std::uint64_t>& totals);
    void open_profile(const analysis::Thread& thread, std::uint64_t total);
    void open_profile(const std::string& name, std::uint64_t total);
    void write_step(const StackSequence::Step& step);
    void close_profile();

    std::optional<analysis::Metric> wished_metric_;
    analysis::Metric metric_ = analysis::Metric::Time;
    analysis::CallTree tree_{
        {.by_thread = true, .has_awaits = wished_metric_ == analysis::Metric::Await}};
    StackSequence sequence_{wished_metric_};
    /// By the function's index: the lowest line seen, or 0.
    std::vector<std::int64_t> lines_;

    text::JsonWriter json_{output().buffer(), {.levels_with_lines = 3}};
    /// How far the profile that is being written has come.
    std::uint64_t position_ = 0;
    components::TimelineSize size_;
};

} // namespace babelcall::plugin
