#pragma once

#include <absl/container/flat_hash_map.h>

#include "analysis/conditions.hpp"
#include "analysis/decision.hpp"

namespace babelcall::analysis {

/// Decides on calls, from the spans that the views would make of them.
class CallSelector final : public SpanHandler {
public:
    /// It adds to `decision`, which is that of the current record.
    CallSelector(ConditionTester& tester, Decision& decision) : tester_{tester}, decision_{decision}
    {}

    /// Whether the function, seen outside any call, is wanted.
    bool wants_alone(const Function& function);
    bool wants_ending(const model::CallExit& exit);

    void on_begin(const Span& span) override;
    void on_end(const Span& span, const SpanEnd& end) override;
    void on_unfinished(const Span& span, const UnfinishedCall& unfinished) override;

private:
    struct OpenCall {
        Verdict verdict = Verdict::Drop;
        std::uint64_t position = 0;
        /// Of itself and its callers, how many are in the subtree and not hidden.
        std::uint64_t depth = 0;
        /// `IsIgnored` and `StartsSubtree`, if it or a caller has them.
        unsigned inherited = 0;
        bool has_wanted_text = false;
    };

    bool wants_ending(Conditions::Outcome outcome, std::optional<std::uint64_t> duration_ns,
                      bool has_wanted_text);

    ConditionTester& tester_;
    Decision& decision_;
    /// By the span's number.
    absl::flat_hash_map<std::uint64_t, OpenCall> calls_;
};

} // namespace babelcall::analysis
