#pragma once

#include <cstdint>
#include <string>
#include <string_view>

// Figures for people to read, and as they type them.
namespace babelcall::text {

/// Three significant digits and a unit, as in `12.3 ms`. Seconds are the largest unit.
std::string human_duration(std::uint64_t ns);
/// As in `1.50 MiB`.
std::string human_bytes(std::uint64_t bytes);
/// As in `1,234,567`.
std::string human_count(std::uint64_t count);
/// As in `12.3%`.
std::string human_share(std::uint64_t part, std::uint64_t whole);

/// Reads seconds, or a number with a unit as in `5ms`, as nanoseconds. An error names `parameter`.
std::uint64_t parse_duration(std::string_view parameter, const std::string& text);

} // namespace babelcall::text
