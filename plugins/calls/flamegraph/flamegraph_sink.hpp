#pragma once

#include <array>
#include <optional>
#include <string>

#include "components/call_tree_sink.hpp"

namespace babelcall::plugin {

/// Writes a page on which to explore the summed stacks.
class FlameGraphSink final : public components::CallTreeSink {
public:
    static constexpr std::array params{
        components::path_param,
        components::overwrite_param,
        components::metric_param,
        bt2::ParamSpec{"title", bt2::ParamType::Scalar,
                       "The page's heading. Default: the names of the inputs."},
        events::sysroot_param,
        events::symbols_param,
    };
    static constexpr bt2::ClassInfo info{
        "Write a flame graph as one HTML page.",
        "The page works offline, and has zoom, search, a thread picker, a bottom-up view, a table\n"
        "of functions, and each function's callers, callees and hot lines.",
        params};

    explicit FlameGraphSink(const bt2::Setup& setup);

private:
    void write(const analysis::CallTree& tree, analysis::Metric metric) override;

    std::optional<std::string> title_;
};

} // namespace babelcall::plugin
