#pragma once

#include <cstdio>

#include <fmt/core.h>

#include "text/escape.hpp"

namespace babelcall::record {

/// Tells the user, on standard error.
template <typename... Args>
void say(fmt::format_string<Args...> format, Args&&... args)
{
    const std::string text = text::printable(fmt::format(format, std::forward<Args>(args)...));
    std::fprintf(stderr, "babelcall-record: %s\n", text.c_str());
}

} // namespace babelcall::record
