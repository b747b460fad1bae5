#include "analysis/dead_frames.hpp"

#include <algorithm>

namespace babelcall::analysis {
namespace {

using Place = std::vector<OpenCall*>::const_iterator;

/// GCC inlines a function in itself up to eight times, and Clang not at all.
constexpr std::ptrdiff_t most_inlined_recursion = 32;

/// Inlined calls report the call site of their host, so the calls of one stack frame share one.
/// Marks have none, and lie in the frame that they follow.
auto is_outside_frame(std::uint64_t call_site)
{
    return [=](const OpenCall* call) { return call->native && call->key.call_site != call_site; };
}

auto is_call_of(const model::FunctionEntry& entry)
{
    return [&](const OpenCall* call) { return call->native && call->key == entry.key; };
}

/// The function that holds the call site is open, and `place` is just above it.
Place end_above_caller(Place place, Place end, const model::FunctionEntry& entry)
{
    const Place frame = std::find_if(place, end, is_outside_frame(place[-1]->key.call_site));
    // Only one frame can be running: the one that was called from this very site, in which the new
    // call is inlined.
    const Place frame_end = std::find_if(frame, end, is_outside_frame(entry.key.call_site));
    const Place same = std::find_if(frame, frame_end, is_call_of(entry));
    const bool may_be_recursion =
        same != frame_end && frame_end == end && (*frame)->native->may_recur_in_frame() &&
        std::count_if(same, end, is_call_of(entry)) < most_inlined_recursion;
    return may_be_recursion ? end : same;
}

/// Code that is not traced may call back from one site to any depth, so an open call of the same
/// function proves nothing by itself. Only calls that are inlined in another are given up.
Place end_of_innermost_frame(Place begin, Place end, const model::FunctionEntry& entry)
{
    const Place nearby = end - std::min(end - begin, 16 * most_inlined_recursion);
    const Place frame = std::find_if(std::reverse_iterator{end}, std::reverse_iterator{nearby},
                                     is_outside_frame(entry.key.call_site))
                            .base();
    const Place host = std::find_if(frame, end, [](const OpenCall* call) { return call->native; });
    const Place same = std::find_if(host, end, is_call_of(entry));
    const bool is_whole_frame = frame == begin || frame != nearby;
    return is_whole_frame && same != host &&
                   std::count_if(same, end, is_call_of(entry)) >= most_inlined_recursion
               ? same
               : end;
}

} // namespace

std::size_t live_depth(const Lane& lane, const model::FunctionEntry& entry)
{
    const auto caller = lane.functions.find(entry.caller);
    const Place begin = lane.stack.begin();
    const Place end = caller == lane.functions.end()
                          ? end_of_innermost_frame(begin, lane.stack.end(), entry)
                          : end_above_caller(begin + static_cast<std::ptrdiff_t>(caller->second),
                                             lane.stack.end(), entry);
    return static_cast<std::size_t>(end - begin);
}

} // namespace babelcall::analysis
