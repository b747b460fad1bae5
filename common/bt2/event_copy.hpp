#pragma once

#include <span>
#include <string_view>
#include <utility>

#include "bt2/iterator.hpp"

namespace babelcall::bt2 {

/// What differs in the payload of a copy.
struct PayloadChanges {
    /// A dynamic array, and the fields to copy into it.
    std::string_view array;
    std::span<const Field> elements;
    /// Unsigned integers, by name.
    std::span<const std::pair<std::string_view, std::uint64_t>> integers;
};

/// A copy of an event message, in the same stream and packet. Throws base::Error for a field that
/// is not an integer, a string, an array or a structure.
Shared<Message> copy_event(const Iterator& owner, Message original, const PayloadChanges& changes);

} // namespace babelcall::bt2
