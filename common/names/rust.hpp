#pragma once

#include <optional>
#include <string>

namespace babelcall::names {

/// Without its hash. Empty unless the symbol has one of Rust's two manglings.
std::optional<std::string> rust_name(const std::string& symbol);

} // namespace babelcall::names
