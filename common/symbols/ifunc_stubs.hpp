#pragma once

#include <cstdint>
#include <optional>

struct Elf;

namespace babelcall::symbols {

/// The address of the ifunc to which the stub at this address jumps, if there is such a stub.
std::optional<std::uint64_t> ifunc_behind(Elf* elf, std::uint64_t address);

} // namespace babelcall::symbols
