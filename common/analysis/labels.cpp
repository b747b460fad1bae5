#include "analysis/labels.hpp"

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
    return function.name.empty() ? "[unnamed]" : std::string_view{function.name};
}

std::string_view place_of(const Function& function)
{
    return function.kind == FunctionKind::Kernel ? "kernel" : base_name(function.file);
}

std::string label_of(const Function& function)
{
    const std::string_view file = place_of(function);
    return file.empty() ? std::string{name_of(function)}
                        : fmt::format("{} ({})", name_of(function), file);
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

std::string label_of(const Thread& thread)
{
    const std::string_view name = thread.name.empty() ? "unnamed" : std::string_view{thread.name};
    return thread.iid > 0 ? fmt::format("{} interpreter {}", name, thread.iid) : std::string{name};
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
