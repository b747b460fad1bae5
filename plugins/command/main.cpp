// babelcall runs the babeltrace2 pipeline for one sink. See its manual page.
#include <algorithm>

#include <unistd.h>

#include "base/error.hpp"
#include "help.hpp"
#include "pipeline.hpp"
#include "run.hpp"
#include "text/escape.hpp"

namespace babelcall::command {
namespace {

namespace fs = std::filesystem;

fs::path own_folder()
{
    return fs::read_symlink("/proc/self/exe").parent_path();
}

fs::path plugin_file(const fs::path& folder, std::string_view name)
{
    return folder / fmt::format("babeltrace-plugin-{}.so", name);
}

fs::path find_plugins()
{
    const fs::path prefix = (own_folder() / BABELCALL_PREFIX).lexically_normal();
    for (const char* const libraries : {"lib", BABELCALL_SYSTEM_LIBRARIES}) {
        if (fs::path folder = prefix / libraries / "babeltrace2/plugins";
            fs::exists(plugin_file(folder, "calls"))) {
            return folder;
        }
    }
    throw base::Error{"Cannot find the plugins under `{}`", prefix.native()};
}

[[noreturn]] void run_recorder(char** words)
{
    const std::string program = own_folder() / "babelcall-record";
    words[0] = const_cast<char*>(program.c_str());
    ::execv(words[0], words);
    base::throw_system_error("run", program);
}

/// A pager would hold back what comes from an input that goes on.
bool wants_pager(const Request& request)
{
    const char* const pager = std::getenv("PAGER");
    return request.allows_pager && (!pager || *pager != '\0') &&
           !request.flags.contains("follow") && !request.flags.contains("refresh") &&
           std::ranges::none_of(request.inputs,
                                [](const std::string& input) { return fs::is_other(input); });
}

int show(const View& view, const fs::path& plugins, std::span<char*> words)
{
    const Request request = parse_request(view, words);
    if (request.wants_help) {
        fmt::print("{}", help_for(view));
        return Succeeded;
    }
    std::vector<std::string> pipeline = pipeline_for(view, request);
    pipeline.insert(pipeline.begin(), {"babeltrace2", "--plugin-path=" + plugins.native()});
    if (request.is_dry_run) {
        fmt::print("{}\n", as_shell_command(pipeline));
        return Succeeded;
    }
    const bool is_on_terminal = !request.flags.contains("path") && ::isatty(STDOUT_FILENO) != 0;
    if (is_on_terminal && !view.is_text()) {
        throw base::Error{"{} writes a file: name it with -o, or redirect the output", view.name};
    }
    // This variable comes before the option, and may lead to another version of the plugins.
    if (const char* const others = std::getenv("BABELTRACE_PLUGIN_PATH")) {
        ::setenv("BABELTRACE_PLUGIN_PATH", (plugins.native() + ':' + others).c_str(), 1);
    }
    return run_babeltrace(pipeline, {is_on_terminal && wants_pager(request), view.is_diff()});
}

int dispatch(std::span<char*> words)
{
    const std::string_view name = words.empty() ? "" : words[0];
    if (name == "record") {
        run_recorder(words.data());
    }
    if (name == "--version") {
        fmt::print("babelcall {}\n", BABELCALL_VERSION);
        return Succeeded;
    }
    const fs::path folder = find_plugins();
    const bt2::PluginSet plugins{{plugin_file(folder, "calls"), plugin_file(folder, "mojo"),
                                  plugin_file(folder, "ouroboros")}};
    const std::vector<View> views = views_of(plugins);
    if (name.empty() || name == "-h" || name == "--help" || name == "help") {
        fmt::print(name.empty() ? stderr : stdout, "{}", overview(views));
        return name.empty() ? Failed : Succeeded;
    }
    const auto view = std::ranges::find(views, name, &View::name);
    if (view == views.end()) {
        throw base::Error{"`{}` is not a view; see babelcall --help", name};
    }
    return show(*view, folder, words.subspan(1));
}

} // namespace
} // namespace babelcall::command

int main(int argc, char** argv)
try {
    return babelcall::command::dispatch({argv + 1, argv + argc});
} catch (const std::exception& error) {
    std::fprintf(stderr, "babelcall: %s\n", babelcall::text::printable(error.what()).c_str());
    return babelcall::command::Failed;
}
