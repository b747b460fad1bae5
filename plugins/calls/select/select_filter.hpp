#pragma once

#include <array>
#include <memory>

#include "components/selecting_filter.hpp"

namespace babelcall::plugin {

class SelectFilter final : public components::SelectingFilter {
public:
    static constexpr std::array params{
        bt2::ParamSpec{"function", bt2::ParamType::Patterns,
                       "Part of the name of a call's function, or of one in a sample's stack."},
        bt2::ParamSpec{"file", bt2::ParamType::Patterns, "Part of such a function's file name."},
        bt2::ParamSpec{"contains", bt2::ParamType::Patterns,
                       "Part of a call's arguments, result or exception."},
        bt2::ParamSpec{"ignore", bt2::ParamType::Patterns,
                       "Drop what passes through a function with this in its name or file."},
        bt2::ParamSpec{"hide", bt2::ParamType::Patterns,
                       "Remove such functions from stacks, and keep what they call."},
        bt2::ParamSpec{"show", bt2::ParamType::Patterns, "Hide all but such functions."},
        bt2::ParamSpec{"show-from", bt2::ParamType::Patterns,
                       "Keep such functions and what they call, without their callers."},
        bt2::ParamSpec{"regex", bt2::ParamType::Boolean, "The patterns are regular expressions."},
        bt2::ParamSpec{"thread", bt2::ParamType::Scalar, "A thread's exact name or id."},
        bt2::ParamSpec{"pid", bt2::ParamType::Scalar, "A process's id."},
        bt2::ParamSpec{"idle", bt2::ParamType::Boolean,
                       "Keep only idle samples, or only busy ones."},
        bt2::ParamSpec{"outcome", bt2::ParamType::Choice,
                       "How a call ends: \"unknown\" is never, and \"result\" is \"returned\".",
                       "returned|raised|unknown|result"},
        bt2::ParamSpec{"min-duration", bt2::ParamType::Scalar,
                       "The shortest call to keep: seconds, or with a unit as in \"5ms\"."},
        bt2::ParamSpec{"max-depth", bt2::ParamType::Count,
                       "Drop calls nested deeper than this, and cut stacks to it."},
        bt2::ParamSpec{"from", bt2::ParamType::Scalar,
                       "Drop what ended less than this long after the input's start."},
        bt2::ParamSpec{"to", bt2::ParamType::Scalar,
                       "Drop what began more than this long after the input's start."},
        events::sysroot_param,
        events::symbols_param,
    };
    static constexpr bt2::ClassInfo info{
        "Keep some calls, samples or frames.",
        "Keeps what meets every condition that applies to it, ignoring case. A call's entry and\n"
        "exit stay together. Other events pass through.",
        params};

    explicit SelectFilter(const bt2::Setup& setup);

    std::unique_ptr<bt2::Iterator> iterate(const bt2::IteratorSetup& setup) override;
};

} // namespace babelcall::plugin
