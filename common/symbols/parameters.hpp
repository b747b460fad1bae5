#pragma once

#include "symbols/signature.hpp"

// Reads from DWARF where a function has its parameters. A place that is in doubt is left unknown.
namespace babelcall::symbols {

/// For x86-64, at the function's first instruction. A compiler's clone of a function may take other
/// parameters than its source, and may return nothing.
Signature signature_at_entry(Dwarf_Die& function, std::uint64_t entry, bool is_clone);

/// While the call at this address is made. `calls` is DebugUnits::calls_at() of that, and the
/// signature is that of the innermost. It has no result.
Signature signature_at_call(std::span<Dwarf_Die> calls, std::uint64_t address, Dwarf_CFI* frames);

} // namespace babelcall::symbols
