#pragma once

#include <array>

#include "components/call_tree_sink.hpp"
#include "text/pattern.hpp"

namespace babelcall::plugin {

/// Shows the callers and callees of some functions, or else the whole tree added up.
class GraphSink final : public components::CallTreeSink {
public:
    static constexpr std::array params{
        components::path_param,
        components::overwrite_param,
        bt2::ParamSpec{"function", bt2::ParamType::Patterns,
                       "Part of a function's name. Default: show the tree from its roots."},
        bt2::ParamSpec{"regex", bt2::ParamType::Boolean, "`function` is a regular expression."},
        components::metric_param,
        bt2::ParamSpec{"format", bt2::ParamType::Choice, "Default: text.", "text|json"},
        bt2::ParamSpec{"limit", bt2::ParamType::Count,
                       "The most rows of each list; 0 for all. Default: the heaviest in text, else "
                       "all."},
        events::sysroot_param,
        events::symbols_param,
    };
    static constexpr bt2::ClassInfo info{
        "Show who calls a function, and what it calls.",
        "Adds up calls and samples by caller and callee, counting recursion once. Without a\n"
        "function, shows the tree of all threads from its roots.",
        params};

    explicit GraphSink(const bt2::Setup& setup);

private:
    enum class Format : std::uint8_t { Text, Json };

    void write(const analysis::CallTree& tree, analysis::Metric metric) override;

    std::vector<std::string> patterns_;
    std::optional<text::Pattern> matcher_;
    Format format_;
    std::size_t limit_;
};

} // namespace babelcall::plugin
