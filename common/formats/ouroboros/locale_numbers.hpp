#pragma once

#include <optional>
#include <string>
#include <string_view>

// Ouroboros's C++ runtime writes numbers as the program's locale does.
namespace babelcall::ouroboros {

/// Turns the `"d":0,000012}` that ends a record into `"d":0.000012}`, whatever the decimal mark.
std::string with_decimal_point(std::string json);

/// The `pid.thread` for a `th` whose digits are grouped; nothing for any other. Where dots group
/// them and the pid cannot be told, they become commas, which leaves a token without a pid.
std::optional<std::string> ungroup_thread(std::string_view token);

} // namespace babelcall::ouroboros
