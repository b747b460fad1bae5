// The part of CallSpans that finds the entry of an exit. That is nearly always the innermost call,
// so the others are indexed only once it is not.

#include <algorithm>
#include <utility>

#include "analysis/call_spans.hpp"

namespace babelcall::analysis {

model::CallKey CallSpans::text_key_of(const Lane& lane, const OpenCall& call)
{
    return {&lane, call.span.call_id, call.span.function->name};
}

void CallSpans::index(Lane& lane)
{
    while (lane.indexed < lane.stack.size()) {
        OpenCall& call = *lane.stack[lane.indexed++];
        if (call.native) {
            call.outer_of_function = std::exchange(lane.functions[call.key.address], lane.indexed);
        } else {
            by_text_->open(text_key_of(lane, call), &lane, call.span.number, call);
        }
    }
}

OpenCall* CallSpans::find_call(Lane& lane, const model::CallExit& exit)
{
    const model::CallKey key{&lane, exit.call_id, exit.function};
    if (!lane.stack.empty() && !lane.stack.back()->native) {
        if (const auto innermost = text_key_of(lane, *lane.stack.back()); key.ends(innermost)) {
            return lane.stack.size() > lane.indexed ? lane.stack.back()
                                                    : by_text_->close(innermost);
        }
    }
    index(lane);
    return by_text_->close(key);
}

OpenCall* CallSpans::find_call(Lane& lane, const model::FunctionKey& key)
{
    if (key.address == 0) {
        const auto innermost = std::find_if(lane.stack.rbegin(), lane.stack.rend(),
                                            [](const OpenCall* call) { return call->native; });
        return innermost == lane.stack.rend() ? nullptr : *innermost;
    }
    index(lane);
    const auto innermost = lane.functions.find(key.address);
    for (std::size_t depth = innermost == lane.functions.end() ? 0 : innermost->second; depth > 0;
         depth = lane.stack[depth - 1]->outer_of_function) {
        if (lane.stack[depth - 1]->key == key) {
            return lane.stack[depth - 1];
        }
    }
    return nullptr;
}

} // namespace babelcall::analysis
