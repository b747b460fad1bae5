// Takes the place of Ouroboros's C++ runtime, and sends the records of wrapped code to LTTng. Copy
// it over that file, and link with libbabelcall-ust. See babelcall-ust(3).

// A program has a copy in each folder, which `#pragma once` would take for different files.
#ifndef OUROBOROS_RUNTIME_HPP
#define OUROBOROS_RUNTIME_HPP

#include <babelcall/detail/wrapped.hpp>

#include <sstream>
#include <string>

namespace _ouro {
// Objects built with Ouroboros's own runtime may share a program, but not these symbols.
inline namespace to_lttng {

/// While a value is being written nothing records, so a wrapped operator<< that is given its own
/// argument returns here at once.
template <typename T>
BABELCALL_DETAIL_HELPER std::string repr(const T& value)
{
    if (BABELCALL_DETAIL_SWITCHED_ON()) {
        return babelcall::detail::wrapped::to_string(value);
    }
    return babelcall::detail::wrapped::unseen_value;
}

using Scope = babelcall::detail::wrapped::Call;

template <typename T>
BABELCALL_DETAIL_HELPER T&& capture(Scope& scope, T&& value)
{
    scope.keep_result(value);
    return static_cast<T&&>(value);
}

} // namespace to_lttng
} // namespace _ouro

#endif
