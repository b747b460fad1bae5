#pragma once

#include <string_view>

namespace babelcall::text {

/// Whether a name that a mark gave, such as `Box<T>::get`, can be that of a demangled function,
/// such as `ns::Box<int>::get(long) const`. Each scope that the mark names must be the function's.
bool is_name_of(std::string_view marked_name, std::string_view function);

} // namespace babelcall::text
