#include "bt2/clock.hpp"

#include <algorithm>
#include <charconv>
#include <string>

namespace babelcall::bt2 {
namespace {

[[maybe_unused]] std::optional<ClockClass::Uuid> parse_uuid(std::string_view text)
{
    std::string digits{text};
    std::erase(digits, '-');
    ClockClass::Uuid uuid{};
    if (digits.size() != 2 * uuid.size()) {
        return {};
    }
    for (std::size_t i = 0; i < uuid.size(); ++i) {
        const char* const pair = digits.data() + 2 * i;
        if (std::from_chars(pair, pair + 2, uuid.at(i), 16).ptr != pair + 2) {
            return {};
        }
    }
    return uuid;
}

} // namespace

std::optional<ClockClass::Uuid> ClockClass::uuid() const
{
#if BABELCALL_BT2_HAS_MIP_1
    // MIP 1 has a free-form id instead, in which a CTF 1.8 clock's UUID is spelt out.
    if (bt_clock_class_get_graph_mip_version(raw()) >= 1) {
        return parse_uuid(or_empty(bt_clock_class_get_uid(raw())));
    }
#endif
    const bt_uuid bytes = bt_clock_class_get_uuid(raw());
    if (!bytes) {
        return {};
    }
    Uuid uuid{};
    std::copy_n(bytes, uuid.size(), uuid.begin());
    return uuid;
}

} // namespace babelcall::bt2
