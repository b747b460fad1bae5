#pragma once

#include <array>
#include <vector>

#include "bt2/field_class.hpp"

namespace babelcall::bt2 {

/// The structures that make up an event, in order.
enum class Scope { PacketContext, CommonContext, SpecificContext, Payload };

/// Indexed by Scope; an absent one is a null handle.
using ScopeRoots = std::array<FieldClass, 4>;

/// The classes of the field that holds the length of a dynamic array or BLOB, or the selector of a
/// variant or an option. There may be none, or one for each option of a variant on the way.
std::vector<FieldClass> linked_fields(FieldClass type, const ScopeRoots& roots);

} // namespace babelcall::bt2
