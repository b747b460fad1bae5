#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "bt2/version.hpp"

namespace babelcall::bt2 {

class ClockClass : public Handle<const bt_clock_class> {
public:
    using Handle::Handle;

    using Uuid = std::array<std::uint8_t, 16>;

    struct Offset {
        std::int64_t seconds;
        std::uint64_t cycles;
    };

    std::string_view name() const { return or_empty(bt_clock_class_get_name(raw())); }
    std::string_view description() const { return or_empty(bt_clock_class_get_description(raw())); }
    std::uint64_t frequency() const { return bt_clock_class_get_frequency(raw()); }
    bool starts_at_unix_epoch() const { return bt_clock_class_origin_is_unix_epoch(raw()) != 0; }

    Offset offset() const
    {
        Offset offset{};
        bt_clock_class_get_offset(raw(), &offset.seconds, &offset.cycles);
        return offset;
    }

    /// In cycles; 0 if unknown.
    std::uint64_t precision() const
    {
#if BABELCALL_BT2_HAS_MIP_1
        std::uint64_t cycles = 0;
        const auto availability = bt_clock_class_get_opt_precision(raw(), &cycles);
        return availability == BT_PROPERTY_AVAILABILITY_AVAILABLE ? cycles : 0;
#else
        return bt_clock_class_get_precision(raw());
#endif
    }

    std::optional<Uuid> uuid() const;
};

} // namespace babelcall::bt2
