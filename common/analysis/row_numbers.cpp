#include "analysis/row_numbers.hpp"

#include <optional>
#include <string>

#include <absl/strings/numbers.h>

#include "analysis/display_names.hpp"

namespace babelcall::analysis {
namespace {

std::optional<std::uint32_t> system_id_of(const Thread& thread, std::int64_t pid)
{
    // Python's main thread has this name, and on Linux the id of its process.
    if (thread.is_sampled && thread.name == "MainThread") {
        return static_cast<std::uint32_t>(pid);
    }
    const std::string text = id_of(thread);
    std::uint32_t id = 0;
    return absl::SimpleAtoi(text.substr(text.rfind('.') + 1), &id) ? std::optional{id}
                                                                   : std::nullopt;
}

} // namespace

std::uint32_t RowNumbers::claim(const Track& track)
{
    const Thread& thread = *track.thread;
    const std::int64_t pid = thread.process->pid.value_or(0);
    const auto id =
        track.kind == TrackKind::Thread && pid > 0 ? system_id_of(thread, pid) : std::nullopt;
    if (!id) {
        return ++latest_;
    }
    const std::pair key{pid, *id};
    if (const auto spare = spares_.find(key);
        spare != spares_.end() && spare->second.is_for_samples == thread.is_sampled) {
        return spares_.extract(spare).mapped().number;
    }
    latest_ += 2;
    spares_[key] = {latest_, !thread.is_sampled};
    return latest_ - 1;
}

} // namespace babelcall::analysis
