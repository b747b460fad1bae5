#pragma once

#include <array>

#include "collapsed/austin_lines.hpp"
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

    explicit CollapsedSink(const bt2::Setup& setup);

private:
    void write_so_far() override;
    void write_view() override;
    void write(const analysis::CallTree& tree, analysis::Metric metric) override;

    bool mimics_austin_;
    AustinLines austin_lines_;
};

} // namespace babelcall::plugin
