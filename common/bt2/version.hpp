#pragma once

#include <cstdint>

#include "bt2/api.hpp"

// Babeltrace 2.1 brought version 1 of the message interchange protocol (MIP), which CTF 2 needs.
// Its headers define no version number, so the build sets this.
#ifndef BABELCALL_BT2_HAS_MIP_1
#error "BABELCALL_BT2_HAS_MIP_1 must be 0 or 1"
#endif

namespace babelcall::bt2 {

inline constexpr std::uint64_t greatest_mip_version = BABELCALL_BT2_HAS_MIP_1;

} // namespace babelcall::bt2
