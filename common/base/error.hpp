#pragma once

#include <cerrno>
#include <cstring>
#include <stdexcept>
#include <string_view>
#include <utility>

#include <fmt/core.h>

namespace babelcall::base {

/// A failure whose message is fit to show to the user.
class Error : public std::runtime_error {
public:
    template <typename... Args>
    explicit Error(fmt::format_string<Args...> format, Args&&... args)
        : std::runtime_error{fmt::format(format, std::forward<Args>(args)...)}
    {}
};

/// Reports `errno`, as in "Cannot open `path`: Permission denied".
[[noreturn]] inline void throw_system_error(std::string_view action, std::string_view path)
{
    const char* const cause = std::strerror(errno);
    throw Error{"Cannot {} `{}`: {}", action, path, cause};
}

} // namespace babelcall::base
