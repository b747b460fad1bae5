#pragma once

#include <deque>
#include <vector>

#include "analysis/spans.hpp"
#include "base/arithmetic.hpp"
#include "base/text_buffer.hpp"

namespace babelcall::analysis {

/// A call's span with all that it refers to. `Call` is the derived class.
template <typename Call>
struct PooledSpan {
    Span span;
    base::TextBuffer text;
    Call* caller = nullptr;
    /// Itself until it is released, and its callees that still have holders.
    std::uint32_t holders = 0;
    std::uint64_t callee_ns = 0;
    /// As its latest end had it.
    std::uint64_t self_ns = 0;

    /// Gives the end its own time, and the caller the duration.
    void settle(SpanEnd& end)
    {
        self_ns = end.self_ns = end.duration_ns - std::min(end.duration_ns, callee_ns);
        if (caller) {
            base::add_to(caller->callee_ns, end.duration_ns);
        }
    }
};

/// Keeps the spans of calls. One that never returns is reported late, with its callers, so those
/// stay as long as it does.
template <typename Call>
class SpanPool {
public:
    /// The span has its place under `caller`, which may be null, and no text. Its other members are
    /// as their last user left them.
    Call& take(Call* caller)
    {
        if (unused_.empty()) [[unlikely]] {
            unused_.push_back(&calls_.emplace_back());
            calls_.back().span.slot = static_cast<std::uint32_t>(calls_.size() - 1);
        }
        Call& call = *unused_.back();
        unused_.pop_back();
        ++size_;
        call.holders = 1;
        call.callee_ns = 0;
        call.caller = caller;
        call.span.caller = nullptr;
        call.span.depth = 0;
        if (caller) {
            ++caller->holders;
            call.span.caller = &caller->span;
            call.span.depth = caller->span.depth + 1;
        }
        return call;
    }

    void give_text(Call& call, std::string_view id, std::string_view args, std::string_view kwargs)
    {
        Span& span = call.span;
        std::tie(span.call_id, span.args, span.kwargs) = std::tie(id, args, kwargs);
        call.text.hold(span.call_id, span.args, span.kwargs);
        bytes_ += call.text.size();
    }

    void release(Call& call)
    {
        for (Call* held = &call; held && --held->holders == 0; held = held->caller) {
            if (held->text.size() > 0) {
                bytes_ -= held->text.size();
                held->text.clear();
                held->span.call_id = held->span.args = held->span.kwargs = {};
            }
            unused_.push_back(held);
            --size_;
        }
    }

    /// How many are in use, and the size of their text.
    std::size_t size() const { return size_; }
    std::size_t bytes() const { return bytes_; }
    /// Those in use, and the others.
    std::deque<Call>& all() { return calls_; }

private:
    std::deque<Call> calls_;
    std::vector<Call*> unused_;
    std::size_t size_ = 0;
    std::size_t bytes_ = 0;
};

} // namespace babelcall::analysis
