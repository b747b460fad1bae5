#pragma once

#include <string>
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
};

struct Row : Change {
    /// For a file, one of its functions.
    const analysis::Function* function = nullptr;
    std::string_view file;
    /// 0 unless the row is a line, and that is known.
    std::int64_t line = 0;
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
    /// Of the whole runs, whose weight is all their own.
    Change whole = {};
    /// The greatest change in own weight first.
    std::vector<Row> rows = {};
};

/// Fills in all that follows the first three members.
Comparison compare(Comparison comparison, const Collector& collector, const Runs& runs,
                   const FunctionMatches& matches);

} // namespace babelcall::plugin::diff
