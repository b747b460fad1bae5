#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "analysis/totals.hpp"
#include "diff/collector.hpp"
#include "diff/function_matches.hpp"
#include "diff/runs.hpp"

namespace babelcall::plugin::diff {

/// What a function, line or file, or a whole run, adds up to in one run.
struct Figures {
    std::uint64_t calls = 0;
    std::uint64_t samples = 0;
    /// Of the metric, if that is a time.
    std::uint64_t total_ns = 0;
    std::uint64_t self_ns = 0;
    std::uint64_t allocated_bytes = 0;
    std::uint64_t self_allocated_bytes = 0;
    /// Of the own weight, from one run to another.
    double variance = 0;
    /// For calls: the sum of the squared deviations of their own times from the mean.
    double deviations = 0;

    std::uint64_t total(analysis::Metric metric) const
    {
        return metric == analysis::Metric::Memory ? allocated_bytes : total_ns;
    }
    std::uint64_t self(analysis::Metric metric) const
    {
        return metric == analysis::Metric::Memory ? self_allocated_bytes : self_ns;
    }
};

struct Change {
    Figures base;
    Figures current;
    /// In own weight, once the base run is scaled.
    double self = 0;
    double total = 0;
    /// The same as `self`, less what a busy machine may explain.
    double adjusted = 0;
    bool is_significant = false;
    /// How many times the data would make the same change significant; 0 if no amount would.
    unsigned data_needed = 0;
};

/// Wall time in one place may only show how long other threads took. The likeliest cause is first.
enum class Activity : std::uint8_t {
    Works,
    /// Most of its time is that of threads which do little else.
    Stays,
    /// Its samples are marked idle, or it is one of Python's ways to wait for other threads.
    Waits,
};

struct Row : Change {
    /// For a file, one of its functions.
    const analysis::Function* function = nullptr;
    std::string_view file;
    /// 0 unless the row is a line, and that is known.
    std::int64_t line = 0;
    /// In the new run.
    Activity activity = Activity::Works;
};

struct Comparison {
    analysis::Metric metric;
    analysis::Grouping grouping;
    bool is_normalized;
    /// What multiplies the weights of the base run.
    double base_scale = 1;
    /// The share of each run's time by which its samples came late, if that is notable; else 0.
    double base_lateness = 0;
    double new_lateness = 0;
    /// Whether there are both samples and calls. They may be of the same time, so the whole is then
    /// that of the samples.
    bool is_mixed = false;
    /// Of the whole runs, whose weight is all their own.
    Change whole = {};
    /// The share of the base run that is not the wait of one thread for another.
    double base_work = 1;
    /// Of the runs' processes, if both have it; and how many threads the new run has.
    std::optional<std::array<ProcessorTime, 2>> processor_times = std::nullopt;
    std::size_t new_threads = 0;
    /// The greatest change in own weight first.
    std::vector<Row> rows = {};
};

/// Fills in all that follows the first three members. `functions`, if given, has for each node of
/// the tree the function to count it as.
Comparison compare(Comparison comparison, const Collector& collector, const Runs& runs,
                   const FunctionMatches& matches,
                   std::span<const analysis::Function* const> functions = {});

} // namespace babelcall::plugin::diff
