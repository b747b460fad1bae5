#pragma once

#include <string>
#include <string_view>

#include <fmt/core.h>

#include "bt2/api.hpp"

namespace babelcall::bt2 {

/// Writes to standard error, at the component's log level. Each message is one line, in which
/// whatever could steer a terminal is escaped.
class Logger {
public:
    explicit Logger(bt_self_component* component);
    explicit Logger(bt_private_query_executor* query);

    template <typename... Args>
    void error(fmt::format_string<Args...> format, Args&&... args) const
    {
        log(BT_LOGGING_LEVEL_ERROR, "ERROR", format, fmt::make_format_args(args...));
    }

    template <typename... Args>
    void warning(fmt::format_string<Args...> format, Args&&... args) const
    {
        log(BT_LOGGING_LEVEL_WARNING, "WARNING", format, fmt::make_format_args(args...));
    }

    /// Advice that is shown by default, as warnings are.
    template <typename... Args>
    void note(fmt::format_string<Args...> format, Args&&... args) const
    {
        log(BT_LOGGING_LEVEL_WARNING, "NOTE", format, fmt::make_format_args(args...));
    }

    template <typename... Args>
    void info(fmt::format_string<Args...> format, Args&&... args) const
    {
        log(BT_LOGGING_LEVEL_INFO, "INFO", format, fmt::make_format_args(args...));
    }

    bool shows_notes() const { return level_ <= BT_LOGGING_LEVEL_WARNING; }
    bool shows_info() const { return level_ <= BT_LOGGING_LEVEL_INFO; }

private:
    void log(bt_logging_level level, std::string_view label, fmt::string_view format,
             fmt::format_args args) const;

    std::string component_name_;
    bt_logging_level level_;
};

} // namespace babelcall::bt2
