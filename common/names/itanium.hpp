#pragma once

#include <optional>
#include <string_view>

#include "names/outline.hpp"

namespace babelcall::names {

struct ItaniumName {
    Outline outline;
    /// Whether a part was too long, and an ellipsis stands for it.
    bool is_cut;
};

/// Reads the mangled name of a C++ function or type. Empty if it is none.
std::optional<ItaniumName> parse_itanium(std::string_view mangled);

} // namespace babelcall::names
