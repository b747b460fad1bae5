#pragma once

#include <array>
#include <memory>

#include "select/select_iterator.hpp"

namespace babelcall::plugin {

class SelectFilter final : public bt2::Filter {
public:
    static constexpr std::array params{
        bt2::ParamSpec{"function", bt2::ParamType::Scalar,
                       "Part of the name of a call's function, or of one in a sample's stack."},
        bt2::ParamSpec{"file", bt2::ParamType::Scalar, "Part of a file name in a sample's stack."},
        bt2::ParamSpec{"contains", bt2::ParamType::Scalar,
                       "Part of a call's arguments, result or exception."},
        bt2::ParamSpec{"regex", bt2::ParamType::Boolean,
                       "The three above are regular expressions."},
        bt2::ParamSpec{"thread", bt2::ParamType::Scalar, "A thread's exact name."},
        bt2::ParamSpec{"outcome", bt2::ParamType::Choice,
                       "How a call ends: \"unknown\" is never, and \"result\" is \"returned\".",
                       "returned|raised|unknown|result"},
        bt2::ParamSpec{"min-duration", bt2::ParamType::Scalar,
                       "The shortest call to keep: seconds, or with a unit as in \"5ms\"."},
        bt2::ParamSpec{"max-depth", bt2::ParamType::Count,
                       "Drop calls nested deeper than this, and cut stacks to it."},
    };
    static constexpr bt2::ClassInfo info{
        "Keep some calls or samples.",
        "Keeps what meets every condition that applies to it, ignoring case. A call's entry and\n"
        "exit stay together. Other events pass through.",
        params};

    explicit SelectFilter(const bt2::Setup& setup) : Filter{setup}, criteria_{setup.params} {}

    std::unique_ptr<bt2::Iterator> iterate(const bt2::IteratorSetup& setup) override
    {
        return std::make_unique<SelectIterator>(setup, *this, criteria_);
    }

private:
    Criteria criteria_;
};

} // namespace babelcall::plugin
