#pragma once

#include <cstdint>
#include <string>

// Figures for people to read.
namespace babelcall::text {

/// Three significant digits and a unit, as in `12.3 ms`. Seconds are the largest unit.
std::string human_duration(std::uint64_t ns);
/// As in `1.50 MiB`.
std::string human_bytes(std::uint64_t bytes);
/// As in `1,234,567`.
std::string human_count(std::uint64_t count);
/// As in `12.3%`.
std::string human_share(std::uint64_t part, std::uint64_t whole);

} // namespace babelcall::text
