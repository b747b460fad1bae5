#pragma once

#include <array>

#include "analysis/call_tree.hpp"
#include "components/span_sink.hpp"

namespace babelcall::plugin {

/// Writes the call tree in pprof's format, with all its metrics at once.
class PprofSink final : public components::SpanSink {
public:
    static constexpr std::array params{
        components::path_param,
        components::overwrite_param,
        events::sysroot_param,
        events::symbols_param,
    };
    static constexpr bt2::ClassInfo info{
        "Write a profile for pprof.",
        "Adds up calls and samples into a gzipped profile.proto, with every metric that the input\n"
        "has, line numbers, and labels for processes and threads.",
        params};

    explicit PprofSink(const bt2::Setup& setup);

private:
    void write_view() override;

    analysis::CallTree tree_{{.by_thread = true, .by_line = true, .has_awaits = true}};
};

} // namespace babelcall::plugin
