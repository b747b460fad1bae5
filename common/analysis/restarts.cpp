#include "analysis/restarts.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "analysis/display_names.hpp"
#include "text/escape.hpp"
#include "text/units.hpp"

namespace babelcall::analysis {

bool Restarts::follows_silence(const model::CallEntry& entry, std::uint64_t silence_ns,
                               const Lane& lane, CallStacks& stacks)
{
    const bool is_main = entry.function == "main" || entry.function.ends_with(".main") ||
                         entry.function.ends_with(".Main");
    // The likelier that the entry is mere recursion, the longer the silence must be.
    const auto restarts = [&](const Lane* open) {
        if (open->stack.empty() || open->stack[0]->native) {
            return false;
        }
        const Span& root = open->stack[0]->span;
        const bool repeats_call =
            open->stack.size() > 1 && entry.args == root.args && entry.kwargs == root.kwargs;
        return entry.function == root.function->name &&
               (is_main || silence_ns >= (repeats_call ? 1U : 3600U) * base::ns_per_second);
    };
    // The main thread of another run may have another name.
    const Process& process = *lane.track->thread->process;
    if (!restarts(&lane) &&
        !(is_main && std::ranges::any_of(stacks.busy_lanes(&process), restarts))) {
        return false;
    }
    if (count_++ == 0) {
        first_ =
            fmt::format("`{}` began again in {} after {} of silence", text::excerpt(entry.function),
                        text::printable(label_of(process)), text::human_duration(silence_ns));
    }
    return true;
}

std::string Restarts::warning() const
{
    return count_ == 0
               ? ""
               : fmt::format("{}. That is taken for a restart with the same pid, which ends the "
                             "calls then open{}",
                             first_,
                             count_ > 1 ? fmt::format(" ({} restarts in all)", count_) : "");
}

} // namespace babelcall::analysis
