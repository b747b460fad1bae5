#pragma once

#include "report/report.hpp"

namespace babelcall::plugin::report {

/// The choices of `sort`, then two that only text has.
enum class Order : std::uint8_t {
    Total,
    Self,
    Calls,
    Raised,
    Max,
    Memory,
    Name,
    /// What `Total` means in text.
    Inclusive,
    /// The same for calls. A profile's outer frames say little, so it goes by its own weights.
    Telling,
};

/// `weighs_by_metric` is whether `Total` and `Self` go by the report's metric, and not by time.
void sort_functions(Report& report, Order order, bool weighs_by_metric);

} // namespace babelcall::plugin::report
