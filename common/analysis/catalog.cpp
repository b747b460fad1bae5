#include "analysis/catalog.hpp"

#include <charconv>

#include "base/grown_to.hpp"
#include "names/outline.hpp"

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

const Function& Catalog::function(FunctionKind kind, std::string_view name,
                                  const model::SourceLocation& source)
{
    const auto [file, line, symbol] = source;
    const auto known = functions_by_identity_.find(std::tuple{kind, name, file});
    if (known != functions_by_identity_.end()) {
        return *known->second;
    }
    const Function& added = functions_.emplace_back(
        Function{next_index(functions_), kind, std::string{name}, std::string{file}, line,
                 std::string{symbol},
                 symbol.empty() ? std::string{name} : names::Outline::of_symbol(symbol).text(),
                 file == model::wait_file || file == model::lock_file});
    functions_by_identity_[{kind, added.name, added.file}] = &added;
    return added;
}

const Function& Catalog::traced_function(std::string_view name, const model::SourceLocation* source)
{
    if (source) {
        const Function*& found = functions_by_source_[source];
        if (!found) {
            found = &function(FunctionKind::Traced, name, *source);
        }
        return *found;
    }
    if (const auto known = functions_by_name_.find({name}); known != functions_by_name_.end()) {
        return *known->second;
    }
    const Function& added = function(FunctionKind::Traced, name, {});
    functions_by_name_[{added.name}] = &added;
    return added;
}

const Function& Catalog::function_of(const model::Frame& frame)
{
    const Function*& found = base::grown_to(functions_by_frame_, frame.id);
    if (!found) {
        // austinp names an unknown binary after the instruction's address, which would make a
        // function of each instruction.
        const bool is_address = frame.filename.starts_with("native@");
        found = &function(kind_of(frame), frame.function, {is_address ? "" : frame.filename});
    }
    return *found;
}

const Function& Catalog::lost_frames()
{
    return function(FunctionKind::Lost, "[lost frames]", {});
}

const Process& Catalog::process(const model::Origin& origin, std::optional<std::int64_t> pid)
{
    const Process*& found = processes_by_pid_[{origin.index, pid}];
    if (!found) {
        found = &processes_.emplace_back(Process{next_index(processes_), &origin, pid});
    }
    return *found;
}

std::size_t Catalog::ByIdentity::operator()(const Thread* thread) const
{
    return absl::HashOf(thread->process, thread->iid, base::TextKey{thread->name});
}

bool Catalog::ByIdentity::operator()(const Thread* left, const Thread* right) const
{
    return std::tie(left->process, left->is_sampled, left->iid, left->name) ==
           std::tie(right->process, right->is_sampled, right->iid, right->name);
}

Thread& Catalog::thread(const Thread& wanted)
{
    if (const auto known = threads_by_identity_.find(&wanted);
        known != threads_by_identity_.end()) {
        return threads_[(*known)->index];
    }
    auto* const name = static_cast<char*>(thread_names_.allocate(wanted.name.size() + 1, 1));
    Thread& added = threads_.emplace_back(ThreadEntry{wanted});
    added.name = {name, wanted.name.copy(name, wanted.name.size())};
    added.index = next_index(threads_) - 1;
    threads_by_identity_.insert(&added);
    return added;
}

Thread& Catalog::traced_thread(const model::Origin& origin, std::string_view token)
{
    return thread({&process(origin, pid_in(token)), token});
}

const Thread& Catalog::sampled_thread(const Process& process, std::int64_t iid,
                                      std::string_view name)
{
    return thread({.process = &process, .name = name, .iid = iid, .is_sampled = true});
}

void Catalog::give_name(Thread& thread, std::string_view name)
{
    thread.given_name = name.empty() ? nullptr : &*given_names_.emplace(name).first;
}

const Track& Catalog::track(const Thread& thread, TrackKind kind, std::uint64_t number)
{
    Track& found =
        number == 0 ? threads_[thread.index].own_track : other_tracks_[{&thread, kind, number}];
    if (!found.thread) {
        found = {&thread, number, track_count_++, number == 0 ? TrackKind::Thread : kind};
    }
    return found;
}

TaskTrack& Catalog::add_task_track(const Thread& thread, std::uint64_t task_id)
{
    return task_tracks_.emplace_back(
        TaskTrack{{&thread, task_id, track_count_++, TrackKind::Task}});
}

} // namespace babelcall::analysis
