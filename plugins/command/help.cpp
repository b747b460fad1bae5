#include "help.hpp"

#include <fmt/core.h>

namespace babelcall::command {
namespace {

std::string_view operand_of(const bt2::ParamSpec& param)
{
    switch (param.type) {
    case bt2::ParamType::Boolean:
        return "";
    case bt2::ParamType::Count:
        return "NUMBER";
    case bt2::ParamType::Choice:
        return param.choices;
    case bt2::ParamType::Patterns:
        return "PATTERN";
    default:
        return param.name == "path" ? "PATH" : "VALUE";
    }
}

std::string flags_of(const View& view, const bt2::LoadedClass& component)
{
    std::string text;
    for (const bt2::ParamSpec& param : component.params) {
        if (view.find_flag(param.name) == &param) {
            const std::string_view operand = operand_of(param);
            text += fmt::format("  {}--{}{}{}\n      {}\n", param.name == "path" ? "-o, " : "",
                                param.name, operand.empty() ? "" : " ", operand, param.help);
        }
    }
    return text;
}

} // namespace

std::string overview(const std::vector<View>& views)
{
    std::string text = "usage: babelcall VIEW [FLAG]... [INPUT]...\n\n"
                       "Shows recordings, profiles, debug.info files and LTTng traces. The default "
                       "input is ./trace.\n\n";
    for (const View& view : views) {
        text += fmt::format("  {:<12}  {}\n", view.name, view.sink->description);
    }
    return text + "  record        Run a command, and record its calls.\n\n"
                  "For a view's flags: babelcall VIEW --help\n";
}

std::string help_for(const View& view)
{
    std::string sources;
    for (const bt2::LoadedClass* const source : view.sources) {
        sources += flags_of(view, *source);
    }
    return fmt::format(R"(usage: babelcall {} [FLAG]... {}

{}

{}
What to show. Repeat a flag for several patterns:
{}
How to read profiles and debug.info files:
{}
Others:
  --begin TIME
      Trim the input at a time of day, as babeltrace2 does.
  --end TIME
      Likewise.
  --dry-run
      Print the babeltrace2 command, and do not run it.
  --no-pager
      Write straight to the terminal.

See babelcall(1) and babeltrace2-{}(7).
)",
                       view.name, view.is_diff() ? "BEFORE AFTER" : "[INPUT]...",
                       view.sink->description, flags_of(view, *view.sink),
                       flags_of(view, *view.select), sources, view.sink->name);
}

} // namespace babelcall::command
