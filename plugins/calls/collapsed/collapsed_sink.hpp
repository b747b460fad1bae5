#pragma once

#include <array>
#include <memory>

#include "components/call_tree_sink.hpp"

namespace babelcall::plugin {

/// Writes one line per distinct stack, in the form that flame graph tools read.
class CollapsedSink final : public components::CallTreeSink {
public:
    static constexpr std::array params{
        components::path_param,
        components::overwrite_param,
        components::metric_param,
        bt2::ParamSpec{"compat", bt2::ParamType::Choice,
                       "Print each sample and the metadata exactly as this program does.",
                       "mojo2austin"},
        events::sysroot_param,
        events::symbols_param,
    };
    static constexpr bt2::ClassInfo info{
        "Write folded stacks, for flamegraph.pl and speedscope.",
        "Adds up calls and samples, and writes one line per distinct stack with its weight in\n"
        "microseconds or bytes.",
        params};

    /// With `compat`, it is a sink of another kind, which adds nothing up.
    static std::unique_ptr<bt2::Component> create(const bt2::Setup& setup);

    explicit CollapsedSink(const bt2::Setup& setup)
        : CallTreeSink{setup, {.by_thread = true, .by_line = true}}
    {}

private:
    void write(const analysis::CallTree& tree, analysis::Metric metric) override;
};

} // namespace babelcall::plugin
