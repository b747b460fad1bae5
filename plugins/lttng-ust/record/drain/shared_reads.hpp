#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "wire/shared_memory.h"

// A program may change the shared memory at any moment. So each value is read once, into the
// recorder's own memory, and is checked there.
namespace babelcall::record {

template <typename T>
T read_shared(const T& value)
{
    return __atomic_load_n(&value, __ATOMIC_ACQUIRE);
}

inline std::string_view bytes_of(std::span<const std::uint64_t> words)
{
    return {reinterpret_cast<const char*>(words.data()), words.size_bytes()};
}

/// Takes a text and its terminator off the start of `bytes`, which must be a copy.
inline std::string_view take_text(std::string_view& bytes)
{
    const std::string_view text = bytes.substr(0, bytes.find('\0'));
    bytes.remove_prefix(std::min(text.size() + 1, bytes.size()));
    return text;
}

/// Up to the terminator, if there is one.
inline std::string copy_shared_text(std::span<const char> shared)
{
    std::string copy{shared.begin(), shared.end()};
    copy.resize(std::min(copy.find('\0'), copy.size()));
    return copy;
}

inline std::uint64_t address_in(std::uint64_t code_address)
{
    return code_address % (std::uint64_t{1} << ADDRESS_BITS);
}

} // namespace babelcall::record
