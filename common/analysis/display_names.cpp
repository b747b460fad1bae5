#include "analysis/display_names.hpp"

#include <charconv>

#include <fmt/core.h>

namespace babelcall::analysis {
namespace {

std::string_view base_name(std::string_view path)
{
    return path.substr(path.find_last_of("/\\") + 1);
}

} // namespace

std::string_view name_of(const Function& function)
{
    return function.name.empty() ? "[unnamed]" : std::string_view{function.qualified_name};
}

bool shows_arguments(const Function& function, std::string_view args, std::string_view kwargs)
{
    return !args.empty() || !kwargs.empty() ||
           (function.symbol.empty() &&
            (!function.name.ends_with(')') || function.name.ends_with("operator()")));
}

std::string label_of(const model::SourceLocation& line)
{
    return fmt::format("{}:{}", base_name(line.file), line.line);
}

std::string_view label_of(const model::Origin& origin)
{
    if (!origin.hostname.empty()) {
        return origin.hostname;
    }
    return origin.name.empty() ? "trace" : base_name(origin.name);
}

std::string label_of(const Process& process)
{
    const std::string_view origin = label_of(*process.origin);
    return process.pid ? fmt::format("process {} ({})", *process.pid, origin) : std::string{origin};
}

std::string id_of(const Thread& thread)
{
    const char* const end = thread.name.data() + thread.name.size();
    std::uint64_t id = 0;
    const auto [stop, error] = std::from_chars(thread.name.data(), end, id, 16);
    const bool is_hexadecimal = thread.is_sampled &&
                                thread.process->origin->has_hexadecimal_threads &&
                                error == std::errc{} && stop == end;
    return is_hexadecimal ? std::to_string(id) : std::string{thread.name};
}

std::string label_of(const Thread& thread)
{
    std::string label = thread.name.empty() ? "unnamed" : id_of(thread);
    label += thread.given_name ? fmt::format(" ({})", *thread.given_name) : "";
    return thread.iid > 0 ? fmt::format("{} interpreter {}", label, thread.iid) : label;
}

std::string label_of(const Track& track)
{
    switch (track.kind) {
    case TrackKind::Thread:
        return label_of(*track.thread);
    case TrackKind::Lane:
        return fmt::format("{} lane {}", label_of(*track.thread), track.number);
    case TrackKind::Resumed:
        return fmt::format("{} resumed {}", label_of(*track.thread), track.number);
    case TrackKind::Namesake:
        return fmt::format("{} ({})", label_of(*track.thread), track.number + 1);
    default:
        const std::string& name = static_cast<const TaskTrack&>(track).name;
        return name.empty() ? fmt::format("task {}", track.number) : name;
    }
}

std::string_view name_of(FunctionKind kind)
{
    switch (kind) {
    case FunctionKind::Traced:
        return "traced";
    case FunctionKind::Python:
        return "python";
    case FunctionKind::Native:
        return "native";
    case FunctionKind::Kernel:
        return "kernel";
    default:
        return "lost";
    }
}

} // namespace babelcall::analysis
