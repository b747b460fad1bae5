#pragma once

#include <cstddef>

namespace babelcall::base {

/// The element of a table that is kept by `index`, which grows as needed.
template <typename Table>
inline typename Table::reference grown_to(Table& table, std::size_t index)
{
    if (index >= table.size()) [[unlikely]] {
        table.resize(index + 1);
    }
    return table[index];
}

} // namespace babelcall::base
