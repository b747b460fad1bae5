#pragma once

#include "analysis/call_stacks.hpp"

namespace babelcall::analysis {

/// `longjmp`, and an exception under Clang, leave functions without an exit. Where the tracer does
/// not say so, the call site of a later entry may prove it. This gives how many of the lane's calls
/// can still be open when that entry comes. All of them must be indexed.
std::size_t live_depth(const Lane& lane, const model::FunctionEntry& entry);

} // namespace babelcall::analysis
