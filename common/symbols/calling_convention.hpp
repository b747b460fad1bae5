#pragma once

#include "symbols/signature.hpp"

namespace babelcall::symbols {

/// Gives each value the place that the System V ABI of x86-64 has for it, as its function is
/// entered. DWARF says nothing of results, and without optimisation it gives only where a function
/// will put its arguments later. From the first type on whose passing is in doubt, no place is
/// known.
class CallingConvention {
public:
    // By their DWARF numbers.
    static constexpr std::array<unsigned, 6> argument_registers{5, 4, 1, 2, 8, 9};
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
