#pragma once

#include <array>
#include <optional>
#include <string>

#include "analysis/stack_totals.hpp"
#include "components/span_sink.hpp"

namespace babelcall::plugin {

/// Fills page.html with the summed stacks, which page.js draws.
class FlameGraphSink final : public components::SpanSink {
public:
    static constexpr std::array params{
        components::path_param,
        components::overwrite_param,
        components::metric_param,
        bt2::ParamSpec{"title", bt2::ParamType::Scalar,
                       "The page's heading. Default: the names of the inputs."},
    };
    static constexpr bt2::ClassInfo info{
        "Write a flame graph as one HTML page.",
        "The page works offline, and has zoom, search, tooltips, a thread picker and a bottom-up\n"
        "view.",
        params};

    explicit FlameGraphSink(const bt2::Setup& setup);

private:
    void write_view() override;
    void write_title();
    void write_data();
    void write_string(std::string_view text);

    std::optional<std::string> title_;
    analysis::StackTotals totals_;
};

} // namespace babelcall::plugin
