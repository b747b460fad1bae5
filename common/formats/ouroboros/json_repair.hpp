#pragma once

#include <string>
#include <string_view>

namespace babelcall::ouroboros {

/// Rewrites JSON so that its strings parse strictly and come out clean. Ouroboros's writers leave
/// raw control bytes, invalid UTF-8 and lone surrogates in them.
std::string repair_json(std::string_view json);

/// Cuts long runs of digits. simdjson refuses an integer beyond 64 bits, though it is valid JSON.
std::string shorten_numbers(std::string_view json);

/// Where the object that ends this text begins, going by quotes and braces alone; or `npos`.
std::size_t find_last_object(std::string_view text);

} // namespace babelcall::ouroboros
