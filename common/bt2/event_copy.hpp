#pragma once

#include "bt2/iterator.hpp"

namespace babelcall::bt2 {

/// A copy of an event message, in the same stream and packet, in which one dynamic array of the
/// payload keeps only its first `length` elements. Throws io::Error for a field that is not an
/// integer, a string, an array or a structure.
Shared<Message> copy_with_shorter_array(const Iterator& owner, Message original,
                                        std::string_view array_name, std::uint64_t length);

} // namespace babelcall::bt2
