#pragma once

#include <array>
#include <memory>

#include "select/select_iterator.hpp"

namespace babelcall::plugin {

class ExpandFilter final : public bt2::Filter {
public:
    static constexpr std::array params{events::sysroot_param, events::symbols_param};
    static constexpr bt2::ClassInfo info{"Turn a function trace into named calls.",
                                         "Replaces LTTng's function events and batches with "
                                         "ouroboros:call_entry and ouroboros:call_exit, which\n"
                                         "need no binaries to be read. Other events pass through.",
                                         params};

    explicit ExpandFilter(const bt2::Setup& setup) : Filter{setup}, options_{setup} {}

    std::unique_ptr<bt2::Iterator> iterate(const bt2::IteratorSetup& setup) override
    {
        return std::make_unique<SelectIterator>(setup, *this, nullptr, options_);
    }

private:
    events::DecodingOptions options_;
};

} // namespace babelcall::plugin
