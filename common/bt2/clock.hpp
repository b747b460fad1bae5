#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>

#include "bt2/version.hpp"

namespace babelcall::bt2 {

class ClockClass : public Handle<const bt_clock_class> {
public:
    using Handle::Handle;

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
    std::uint64_t precision() const { return bt_clock_class_get_precision(raw()); }

    std::optional<std::array<std::uint8_t, 16>> uuid() const
    {
        const bt_uuid bytes = bt_clock_class_get_uuid(raw());
        if (!bytes) {
            return {};
        }
        std::array<std::uint8_t, 16> uuid{};
        std::copy_n(bytes, uuid.size(), uuid.begin());
        return uuid;
    }
};

} // namespace babelcall::bt2
