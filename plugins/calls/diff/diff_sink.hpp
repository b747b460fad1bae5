#pragma once

#include <array>
#include <optional>
#include <string>

#include "components/call_tree_sink.hpp"
#include "diff/formats.hpp"

namespace babelcall::plugin {

/// Compares two runs, and fails if asked to when the later one is slower.
class DiffSink final : public components::SpanSink {
public:
    static constexpr std::array params{
        components::path_param,
        components::overwrite_param,
        bt2::ParamSpec{"base", bt2::ParamType::Scalar,
                       "Part of the name of the inputs that are the earlier run.", "", true},
        components::metric_param,
        components::by_param,
        bt2::ParamSpec{"normalize", bt2::ParamType::Boolean,
                       "Compare shares, by scaling the earlier run to the later one's total."},
        bt2::ParamSpec{"fail-above", bt2::ParamType::Scalar,
                       "Fail if the total, or a function that matters, grew significantly by more "
                       "than this, as in \"10%\"."},
        bt2::ParamSpec{"format", bt2::ParamType::Choice,
                       "Default: text. HTML is a differential flame graph.", "text|json|csv|html"},
        bt2::ParamSpec{"limit", bt2::ParamType::Count,
                       "The most rows to show; 0 for all. Default: 30 in text, else all."},
        events::sysroot_param,
        events::symbols_param,
    };
    static constexpr bt2::ClassInfo info{
        "Compare two runs.",
        "Lists what changed, the greatest change first, says which changes exceed chance, and can\n"
        "fail a build that got slower.",
        params};

    explicit DiffSink(const bt2::Setup& setup);

private:
    enum class Format : std::uint8_t { Text, Json, Csv, Html };

    void write_view() override;
    analysis::Metric choose_metric() const;
    void refuse_empty_inputs();
    void write(const diff::Result& result, const diff::Paired& paired);

    std::string base_;
    std::optional<analysis::Metric> metric_;
    analysis::Grouping grouping_;
    bool normalizes_;
    Format format_;
    std::size_t limit_;
    std::optional<diff::Gate> gate_;
    diff::Collector collector_;
    diff::Runs runs_;
};

} // namespace babelcall::plugin
