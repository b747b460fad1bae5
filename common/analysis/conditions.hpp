#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/spans.hpp"
#include "text/pattern.hpp"

namespace babelcall::analysis {

/// Which calls and samples to keep. Every condition that is set must hold.
struct Conditions {
    /// `Unknown` is a call that never returns.
    enum class Outcome : std::uint8_t { Returned, Raised, Unknown };

    std::optional<text::Pattern> function;
    std::optional<text::Pattern> file;
    std::optional<text::Pattern> contains;
    // These four look at a function's name and its file.
    std::optional<text::Pattern> ignore;
    std::optional<text::Pattern> hide;
    std::optional<text::Pattern> show;
    std::optional<text::Pattern> show_from;

    std::optional<std::string> thread;
    /// Set if the command line made a real number of `thread`, and so lost its spelling.
    std::optional<double> thread_as_number;
    std::optional<std::int64_t> pid;
    std::optional<bool> idle;
    std::optional<Outcome> outcome;
    std::optional<std::uint64_t> min_duration_ns;
    std::optional<std::uint64_t> max_depth;
    // These count from the start of the input.
    std::optional<std::uint64_t> from_ns;
    std::optional<std::uint64_t> to_ns;

    bool change_stacks() const { return hide || show || show_from || max_depth; }
};

/// What is true of a function, as bits.
enum Trait : std::uint8_t {
    HasName = 1,
    HasFile = 2,
    IsIgnored = 4,
    IsHidden = 8,
    StartsSubtree = 16,
};

/// Tests things against each condition by itself, and remembers the conditions that nothing met.
/// A condition that is not set holds.
class ConditionTester {
public:
    explicit ConditionTester(const Conditions& conditions) : conditions_{conditions} {}

    const Conditions& conditions() const { return conditions_; }

    unsigned traits_of(const Function& function)
    {
        const bool is_known =
            function.index < traits_.size() && traits_[function.index] != untested;
        return is_known ? traits_[function.index] : test(function);
    }

    /// By `thread` and `pid`.
    bool wants(const Thread& thread)
    {
        const bool is_known =
            &thread == latest_thread_.thread && thread.given_name == latest_thread_.given_name;
        return is_known ? latest_thread_.is_wanted : test(thread);
    }
    bool wants_pid(std::optional<std::int64_t> pid);
    bool wants_idle(bool is_idle);
    bool wants_text(std::string_view text)
    {
        return !conditions_.contains || (text.empty() ? wants_empty_text() : test(text));
    }
    bool wants(Conditions::Outcome outcome)
    {
        return !conditions_.outcome ||
               (outcome_.has_matched ? outcome == conditions_.outcome : test(outcome));
    }
    bool wants_duration(std::optional<std::uint64_t> ns)
    {
        if (!conditions_.min_duration_ns) {
            return true;
        }
        if (ns > longest_ns_) {
            longest_ns_ = ns;
        }
        return ns >= conditions_.min_duration_ns;
    }

    // The first time that these are asked about is the start of the input.
    bool is_too_early(std::int64_t time)
    {
        return conditions_.from_ns && age_at(time) < conditions_.from_ns;
    }
    bool is_too_late(std::int64_t time)
    {
        return conditions_.to_ns && age_at(time) > conditions_.to_ns;
    }
    bool wants_time(std::int64_t time) { return !is_too_early(time) && !is_too_late(time); }

    /// One for each condition that nothing met, with examples of what there was.
    std::vector<std::string> warnings() const;

private:
    static constexpr std::uint8_t untested = 0xff;

    struct Results {
        bool has_matched = false;
        std::vector<std::string> examples;

        /// Returns `matches`.
        template <typename Describe>
        bool note(bool matches, Describe describe);
    };

    struct TestedThread {
        const Thread* thread = nullptr;
        const std::string* given_name = nullptr;
        bool is_wanted = false;
    };

    unsigned test(const Function& function);
    bool test(const Thread& thread);
    bool test(std::string_view text);
    bool test(Conditions::Outcome outcome);
    /// Instrumented functions have no other.
    bool wants_empty_text()
    {
        return wants_empty_text_ ? *wants_empty_text_ : wants_empty_text_.emplace(test(""));
    }
    std::uint64_t age_at(std::int64_t time);
    bool has_wanted_name(const Thread& thread) const;

    const Conditions& conditions_;
    /// By the function's index.
    std::vector<std::uint8_t> traits_;
    Results function_, file_, contains_, ignore_, hide_, show_, show_from_;
    Results thread_, pid_, idle_, outcome_;
    std::optional<std::uint64_t> longest_ns_;
    std::optional<std::int64_t> start_;
    std::uint64_t greatest_age_ns_ = 0;
    TestedThread latest_thread_;
    std::optional<bool> wants_empty_text_;
};

} // namespace babelcall::analysis
