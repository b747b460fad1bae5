#pragma once

#include <string>
#include <string_view>

// Widths on a terminal, whatever the locale. The text must be printable (see text/clean.hpp).
namespace babelcall::text {

std::size_t columns_of(std::string_view text);

/// The text, with `…` in place of its middle if it is wider than `columns`.
std::string elide(std::string_view text, std::size_t columns);

} // namespace babelcall::text
