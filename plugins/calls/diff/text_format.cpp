#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "analysis/display_names.hpp"
#include "diff/formats.hpp"
#include "text/escape.hpp"
#include "text/table.hpp"
#include "text/units.hpp"

namespace babelcall::plugin::diff {
namespace {

using analysis::Grouping;
using analysis::Metric;

std::string_view noun_of(Metric metric)
{
    return std::array{"time", "CPU time", "allocation", "garbage collection time", "time awaited"}
        .at(static_cast<std::size_t>(metric));
}

std::string weight_text(double weight, Metric metric)
{
    // The greatest double that fits.
    const auto whole =
        static_cast<std::uint64_t>(std::min(std::round(weight), 0x1.fffffffffffffp63));
    return metric == Metric::Memory ? text::human_bytes(whole) : text::human_duration(whole);
}

std::string change_text(double change, Metric metric)
{
    return fmt::format("{}{}",
                       change > 0   ? "+"
                       : change < 0 ? "-"
                                    : "",
                       weight_text(std::abs(change), metric));
}

/// The own weights of both runs, and the growth from one to the other.
std::array<std::string, 3> growth_texts(const Change& change, Metric metric, double base_scale)
{
    const double base = base_scale * static_cast<double>(change.base.self(metric));
    const auto current = static_cast<double>(change.current.self(metric));
    const bool is_in_base = change.base.total(metric) > 0 || change.base.calls > 0;
    const bool is_in_new = change.current.total(metric) > 0 || change.current.calls > 0;
    std::string growth = base > 0 ? fmt::format("{:+.1f}%", 100 * (current - base) / base) : "";
    if (is_in_base != is_in_new) {
        growth = is_in_new ? "new" : "gone";
    }
    return {weight_text(base, metric), weight_text(current, metric), growth};
}

std::string growth_phrase(const Change& change, Metric metric, double base_scale)
{
    const auto [base, current, growth] = growth_texts(change, metric, base_scale);
    return fmt::format("{} -> {}{}", base, current, growth.empty() ? "" : ", " + growth);
}

std::string label_of(const Row& row, Grouping grouping, FunctionMatches& matches)
{
    if (grouping == Grouping::File && !row.file.empty()) {
        return std::string{row.file};
    }
    return analysis::label_of(grouping == Grouping::File ? *row.function
                                                         : matches.labelled(*row.function),
                              row.line, grouping, matches.labels());
}

void write_rows(const Result& result, std::size_t limit, io::Output& output)
{
    const Comparison& comparison = result.comparison;
    const Metric metric = comparison.metric;
    constexpr auto figure = text::Table::Kind::Figure;
    const std::string_view heading =
        std::array{"Function", "Line", "File"}.at(static_cast<std::size_t>(comparison.grouping));
    text::Table table{
        fmt::format("Changes in own {}; * marks those that are significant", noun_of(metric)),
        {{"Change"},
         {""},
         {"Growth"},
         {"Base", figure, 1},
         {"New", figure, 1},
         {"With callees", figure, 2},
         {"Calls", figure, 3},
         {heading, text::Table::Kind::Text}},
        limit};
    bool has_changes = false;
    for (const Row& row : comparison.rows) {
        if (row.self == 0 && row.total == 0 && row.base.calls == row.current.calls) {
            continue;
        }
        has_changes = true;
        table.add_row([&] {
            const auto [base, current, growth] = growth_texts(row, metric, comparison.base_scale);
            const std::string calls = row.base.calls == row.current.calls
                                          ? ""
                                          : text::human_count(row.base.calls) + " -> ";
            const bool has_calls = row.base.calls > 0 || row.current.calls > 0;
            return std::vector<std::string>{change_text(row.self, metric),
                                            row.is_significant ? "*" : "",
                                            growth,
                                            base,
                                            current,
                                            change_text(row.total, metric),
                                            has_calls ? calls + text::human_count(row.current.calls)
                                                      : "",
                                            label_of(row, comparison.grouping, result.matches)};
        });
    }
    constexpr std::size_t width_without_terminal = 120;
    table.write(output.terminal_width().value_or(width_without_terminal), output.buffer());
    output.write(has_changes ? "" : "\nNothing changed.\n");
}

} // namespace

std::vector<std::string> notes_on(const Comparison& comparison)
{
    const Change& whole = comparison.whole;
    const std::string_view significance = comparison.is_normalized ? ""
                                          : whole.is_significant   ? ", significant"
                                                                   : ", not significant";
    std::vector notes{fmt::format("Total {}: {}{}.", noun_of(comparison.metric),
                                  growth_phrase(whole, comparison.metric, 1), significance)};
    if (comparison.is_mixed) {
        notes.emplace_back("That is the time of the samples, which the traced calls may repeat.");
    }
    if (comparison.processor_times) {
        const auto& [base, current] = *comparison.processor_times;
        notes.push_back(fmt::format(
            "CPU time: {} -> {}. Wait for a processor: {} -> {}.",
            weight_text(base.cpu_ns, Metric::Time), weight_text(current.cpu_ns, Metric::Time),
            weight_text(base.wait_ns, Metric::Time), weight_text(current.wait_ns, Metric::Time)));
    }
    if (comparison.is_normalized) {
        notes.push_back(
            fmt::format("Shares are compared: the base run's figures are multiplied by {:.3g}.",
                        comparison.base_scale));
    }
    if (comparison.base_lateness + comparison.new_lateness > 0) {
        notes.push_back(fmt::format("Samples came late for {:.0f}% of the base run and {:.0f}% of "
                                    "the new one, as on a busy "
                                    "machine.",
                                    100 * comparison.base_lateness, 100 * comparison.new_lateness));
        notes.emplace_back("A change that this may explain is not significant.");
    }
    return notes;
}

std::vector<std::string> describe_verdict(const Result& result)
{
    if (!result.verdict) {
        return {};
    }
    const Gate::Verdict& verdict = *result.verdict;
    const Comparison& comparison = result.comparison;
    constexpr std::size_t most_named = 5;
    const auto list = [&](const std::vector<Row>& rows) {
        std::vector<std::string> names(rows.size());
        std::ranges::transform(rows, names.begin(), [&](const Row& row) {
            return fmt::format("{} [{}]",
                               row.function ? label_of(row, Grouping::Function, result.matches)
                                            : "the total",
                               growth_phrase(row, comparison.metric, comparison.base_scale));
        });
        return listed(names, most_named);
    };
    const std::string_view noun = noun_of(comparison.metric);
    if (verdict.outcome == Gate::Outcome::Passed) {
        return {
            fmt::format("Passed: nothing that matters grew by more than {:g}%", verdict.percent)};
    }
    if (verdict.outcome == Gate::Outcome::Failed) {
        std::vector sentences{fmt::format("Failed: {} grew significantly by more than {:g}% in {}",
                                          noun, verdict.percent, list(verdict.causes))};
        if (!verdict.followers.empty()) {
            sentences.push_back("Threads that may only have waited for that took longer in " +
                                list(verdict.followers));
        }
        return sentences;
    }
    unsigned times = 1;
    for (const Row& row :
         std::span{verdict.causes}.first(std::min(most_named, verdict.causes.size()))) {
        times = std::max(times, row.data_needed);
    }
    const bool was_busy = comparison.base_lateness + comparison.new_lateness > 0;
    return {fmt::format("Inconclusive: {} grew by more than {:g}% in {}", noun, verdict.percent,
                        list(verdict.causes)),
            verdict.lacked_processors
                ? "CPU time did not, and the wait for a processor explains the change. Record "
                  "again on a quieter machine"
            : times > 1
                ? fmt::format("That may be chance. About {} times as much data would tell", times)
            : was_busy ? "A busy machine may explain that. Record again on a quieter one"
                       : "That may be chance. It would take over 1,000 times as much data to tell"};
}

void write_text(const Result& result, std::size_t limit, io::Output& output)
{
    constexpr std::size_t most_names = 4;
    output.print("Base: {}\nNew:  {}\n", text::printable(listed(result.base_inputs, most_names)),
                 text::printable(listed(result.new_inputs, most_names)));
    if (!result.is_complete) {
        output.write("Incomplete: an error or an interruption stopped the reading early.\n");
    }
    for (const std::string& note : notes_on(result.comparison)) {
        output.print("{}\n", note);
    }
    write_rows(result, limit, output);
    output.write(result.verdict ? "\n" : "");
    for (const std::string& sentence : describe_verdict(result)) {
        output.print("{}.\n", text::printable(sentence));
    }
}

} // namespace babelcall::plugin::diff
