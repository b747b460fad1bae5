#pragma once

#include <chrono>
#include <memory>

#include "analysis/call_selector.hpp"
#include "analysis/sample_selector.hpp"

namespace babelcall::analysis {

/// One set of conditions at work. A view of what it keeps shows what the same conditions would
/// leave of a view of everything.
struct Selection {
    /// `next` is only remembered here.
    Selection(std::shared_ptr<const Conditions> given, ChosenCalls& next)
        : conditions{std::move(given)}, calls{catalog, tester, next}
    {}
    Selection(const Selection&) = delete;
    Selection& operator=(const Selection&) = delete;

    /// For a record that says something of a whole process.
    bool wants_process(std::int64_t pid) const { return conditions->pid.value_or(pid) == pid; }

    std::shared_ptr<const Conditions> conditions;
    /// Of all that comes in, kept or not. The spans for `calls` must be made with it.
    Catalog catalog;
    ConditionTester tester{*conditions};
    CallSelector calls;
    SampleSelector samples{catalog, tester};
};

/// Someone who watches a live input must not wait for `main` to return. So once kept calls have
/// been held this long on a quiet input, the undecided ones before them are kept too.
inline constexpr std::chrono::seconds greatest_live_delay{2};
inline constexpr std::string_view kept_undecided =
    "Some long calls are kept though they may not match: the input is live or trimmed, "
    "so there is no looking ahead to their exits";

} // namespace babelcall::analysis
