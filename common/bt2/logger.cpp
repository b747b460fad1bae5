#include "bt2/logger.hpp"

#include <cstdio>

#include "io/progress_bar.hpp"
#include "text/escape.hpp"

namespace babelcall::bt2 {

Logger::Logger(bt_self_component* component)
    : component_name_{bt_component_get_name(bt_self_component_as_component(component))},
      level_{bt_component_get_logging_level(bt_self_component_as_component(component))}
{}

Logger::Logger(bt_private_query_executor* query)
    : component_name_{"babelcall"}, level_{bt_query_executor_get_logging_level(
                                        bt_private_query_executor_as_query_executor_const(query))}
{}

void Logger::log(bt_logging_level level, std::string_view label, fmt::string_view format,
                 fmt::format_args args) const
{
    if (level < level_) {
        return;
    }
    io::ProgressBar::erase();
    const std::string line = fmt::format("{}: [{}] {}\n", label, component_name_,
                                         text::printable(fmt::vformat(format, args)));
    std::fputs(line.c_str(), stderr);
}

} // namespace babelcall::bt2
