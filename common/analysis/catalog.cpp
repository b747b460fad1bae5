#include "analysis/catalog.hpp"

#include <charconv>

#include "analysis/labels.hpp"
#include "base/grown_to.hpp"

namespace babelcall::analysis {
namespace {

template <typename Table>
std::uint32_t next_index(const Table& table)
{
    return static_cast<std::uint32_t>(table.size());
}

FunctionKind kind_of(const model::Frame& frame)
{
    switch (frame.kind) {
    case model::FrameKind::Native:
        return FunctionKind::Native;
    case model::FrameKind::Kernel:
        return FunctionKind::Kernel;
    default:
        return FunctionKind::Python;
    }
}

/// Old writers give the pid alone, or a token without one.
std::optional<std::int64_t> pid_in(std::string_view token)
{
    const std::string_view digits = token.substr(0, token.find('.'));
    const char* const end = digits.data() + digits.size();
    std::int64_t pid = 0;
    const auto [stop, error] = std::from_chars(digits.data(), end, pid);
    return error == std::errc{} && stop == end ? std::optional{pid} : std::nullopt;
}

} // namespace

const Function& Catalog::add_function(FunctionKind kind, std::string_view name,
                                      std::string_view file)
{
    return functions_.emplace_back(
        Function{next_index(functions_), kind, std::string{name}, std::string{file}});
}

const Function& Catalog::traced_function(std::string_view name)
{
    if (const auto known = traced_functions_.find({name}); known != traced_functions_.end()) {
        return *known->second;
    }
    const Function& added = add_function(FunctionKind::Traced, name, {});
    traced_functions_[{added.name}] = &added;
    return added;
}

const Function& Catalog::sampled_function(FunctionKind kind, std::string_view name,
                                          std::string_view file)
{
    const auto known = sampled_functions_.find(std::tuple{kind, name, file});
    if (known != sampled_functions_.end()) {
        return *known->second;
    }
    const Function& added = add_function(kind, name, file);
    sampled_functions_[{kind, added.name, added.file}] = &added;
    return added;
}

const Function& Catalog::function_of(const model::Frame& frame)
{
    const Function*& function = base::grown_to(functions_by_frame_, frame.id);
    if (!function) {
        // austinp names an unknown binary after the instruction's address, which would make a
        // function of each instruction.
        const bool is_address = frame.filename.starts_with("native@");
        function =
            &sampled_function(kind_of(frame), frame.function, is_address ? "" : frame.filename);
    }
    return *function;
}

const Function& Catalog::lost_frames()
{
    return sampled_function(FunctionKind::Lost, "[lost frames]", {});
}

const Process& Catalog::process(const model::Origin& origin, std::optional<std::int64_t> pid)
{
    const Process*& found = processes_by_pid_[{origin.index, pid}];
    if (!found) {
        found = &processes_.emplace_back(Process{next_index(processes_), &origin, pid});
    }
    return *found;
}

const Thread& Catalog::thread(const Process& process, bool is_sampled, std::int64_t iid,
                              std::string_view name)
{
    const auto known = threads_by_name_.find(std::tuple{&process, is_sampled, iid, name});
    if (known != threads_by_name_.end()) {
        return *known->second;
    }
    const Thread& added = threads_.emplace_back(
        Thread{next_index(threads_), &process, std::string{name}, is_sampled, iid});
    threads_by_name_[{&process, is_sampled, iid, added.name}] = &added;
    return added;
}

const Thread& Catalog::traced_thread(const model::Origin& origin, std::string_view token)
{
    return thread(process(origin, pid_in(token)), false, 0, token);
}

const Thread& Catalog::sampled_thread(const Process& process, std::int64_t iid,
                                      std::string_view name)
{
    return thread(process, true, iid, name);
}

Track& Catalog::add_track(const Thread& thread, TrackKind kind, std::string_view suffix)
{
    std::string name = label_of(thread).append(suffix);
    return tracks_.emplace_back(Track{next_index(tracks_), &thread, kind, std::move(name)});
}

} // namespace babelcall::analysis
