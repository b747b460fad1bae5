#pragma once

#include "symbols/signature.hpp"

namespace babelcall::symbols {

/// Gives each value the place that the System V ABI of x86-64 has for it, as its function is
/// entered. DWARF says nothing of results, and without optimisation it gives only where a function
/// will put its arguments later. From the first type on whose passing is in doubt, no place is
/// known.
class CallingConvention {
public:
    /// The stack pointer's DWARF number.
    static constexpr unsigned stack_pointer = 7;

    /// It must come before the parameters.
    Pieces place_result(const ValueType& type);
    Pieces place_parameter(const ValueType& type);

private:
    bool is_lost_ = false;
    std::size_t integers_used_ = 0;
    unsigned vectors_used_ = 0;
    std::uint64_t stack_used_ = 0;
};

} // namespace babelcall::symbols
