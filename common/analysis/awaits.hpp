#pragma once

#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "analysis/catalog.hpp"

namespace babelcall::analysis {

/// Measures how long tasks wait: for as long as a task stands at a place, the time of its thread's
/// samples, less those in which it runs. It needs every sample, even those that a filter drops.
class Awaits {
public:
    Awaits(Catalog& catalog, SpanHandler& handler) : catalog_{catalog}, handler_{handler} {}

    /// A report without frames ends the task's wait, and begins none.
    void move(const model::Stamp& stamp, const model::TaskStack& report);
    void count(const model::Stamp& stamp, const model::Sample& sample);
    void finish();

private:
    struct Tally {
        std::uint64_t time_ns = 0;
        std::uint64_t samples = 0;
    };

    /// echion writes a sample for each task in a round, so a round counts once.
    struct ThreadClock {
        std::int64_t iid = 0;
        std::optional<std::int64_t> round;
        Tally before_round;
        Tally now;

        Tally before(std::int64_t time) const { return round == time ? before_round : now; }
    };

    struct Wait {
        const Process* process;
        const std::string* thread;
        const ThreadClock* clock;
        std::vector<Site> stack;
        /// The clock when it began, plus the samples in which the task has run since.
        Tally excluded;
    };

    void end(const Wait& wait, Tally until);

    Catalog& catalog_;
    SpanHandler& handler_;
    /// Each by an origin's index and a pid first.
    std::map<std::tuple<std::uint32_t, std::int64_t>,
             std::map<std::string, ThreadClock, std::less<>>>
        clocks_;
    std::map<std::tuple<std::uint32_t, std::int64_t, std::uint64_t>, Wait> waits_;
};

} // namespace babelcall::analysis
