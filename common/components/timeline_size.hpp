#pragma once

#include <cstdint>
#include <utility>

#include "bt2/logger.hpp"

namespace babelcall::components {

/// Tells the user as soon as a timeline has grown beyond what viewers load with ease.
class TimelineSize {
public:
    void check(std::uint64_t bytes, const bt2::Logger& log)
    {
        constexpr std::uint64_t megabytes = 500;
        if (bytes > megabytes * 1'000'000 && !std::exchange(has_warned_, true)) [[unlikely]] {
            log.warning(
                "The output has passed {} MB, which a viewer may not load. Select fewer calls "
                "with `min-duration`, or a part of the run with `from` and `to`",
                megabytes);
        }
    }

private:
    bool has_warned_ = false;
};

} // namespace babelcall::components
