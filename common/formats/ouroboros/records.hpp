#pragma once

#include <variant>

#include "base/prefetch.hpp"
#include "model/calls.hpp"
#include "model/notes.hpp"

// The part of the model that a `debug.info` can hold.
namespace babelcall::ouroboros {

using model::CallEntry;
using model::CallExit;
using model::CommandRun;
using model::DepthEntry;
using model::Edge;
using model::Malformed;
using model::Other;
using model::Outcome;

using Record = std::variant<CallEntry, CallExit, CommandRun, DepthEntry, Edge, Other, Malformed>;

/// A call's texts lie together in its line, from about its id on.
[[gnu::always_inline]] inline void prefetch_text(const Record& record)
{
    constexpr std::size_t usual_bytes = 128;
    const auto* const entry = std::get_if<CallEntry>(&record);
    const auto* const exit = std::get_if<CallExit>(&record);
    base::prefetch(entry  ? entry->call_id.data()
                   : exit ? exit->call_id.data()
                          : nullptr,
                   usual_bytes);
}

} // namespace babelcall::ouroboros
