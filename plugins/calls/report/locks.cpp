#include "report/locks.hpp"

#include <fmt/core.h>

#include "analysis/display_names.hpp"
#include "report/endings.hpp"
#include "text/units.hpp"

namespace babelcall::plugin::report {
namespace {

/// A lock's name may have commas, so a value lasts until the next key.
std::vector<std::string_view> values_of(std::string_view key, std::string_view kwargs)
{
    const std::string separator = fmt::format(", {}", model::holding_key);
    std::vector<std::string_view> values;
    while (!kwargs.empty()) {
        const std::string_view pair = kwargs.substr(0, kwargs.find(separator));
        if (pair.starts_with(key)) {
            values.push_back(pair.substr(key.size()));
        }
        kwargs.remove_prefix(std::min(kwargs.size(), pair.size() + 2));
    }
    return values;
}

/// Every lock of C++ is taken by the same few functions, which tell nothing.
const analysis::Function* waiter_of(const analysis::Span& wait)
{
    for (const analysis::Span* caller = wait.caller; caller; caller = caller->caller) {
        if (const std::string& name = caller->function->qualified_name;
            !name.starts_with("std::") && !name.starts_with("__gthread_") &&
            !name.starts_with("__glibcxx_")) {
            return caller->function;
        }
    }
    return nullptr;
}

} // namespace

void LockCollector::add(const analysis::Span& span, const analysis::SpanEnd& end)
{
    if (span.function->file != model::lock_file || span.is_resumed) {
        return;
    }
    const analysis::Process& process = *span.track->thread->process;
    const auto place = locks_.try_emplace({process.index, std::string{span.args}}).first;
    LockRow& row = place->second;
    row.process = &process;
    row.lock = place->first.second;
    ++row.waits;
    base::add_to(row.total_ns, end.duration_ns);
    row.max_ns = std::max(row.max_ns, end.duration_ns);
    if (const analysis::Function* const waiter = waiter_of(span)) {
        base::add_to(row.waiters[waiter], end.duration_ns);
    }
    for (const std::string_view holder : values_of(model::held_by_key, span.kwargs)) {
        base::add_to(row.holders[std::string{holder}], end.duration_ns);
    }
}

std::vector<const LockRow*> LockCollector::rows() const
{
    std::vector<const LockRow*> sorted;
    sorted.reserve(locks_.size());
    for (const auto& [key, row] : locks_) {
        sorted.push_back(&row);
    }
    std::ranges::stable_sort(sorted, std::greater{}, &LockRow::total_ns);
    return sorted;
}

std::vector<Deadlock> find_deadlocks(const std::vector<InFlightRow>& in_flight)
{
    // Many threads may hold a lock for reading.
    std::multimap<std::pair<const analysis::Process*, std::string_view>, const InFlightRow*>
        holders;
    std::vector<const InFlightRow*> waits;
    for (const InFlightRow& call : in_flight) {
        if (call.function->file == model::lock_file &&
            (call.state == analysis::Unfinished::Running ||
             call.state == analysis::Unfinished::ProcessEnded)) {
            waits.push_back(&call);
            for (const std::string_view lock : values_of(model::holding_key, call.kwargs)) {
                holders.emplace(std::pair{call.thread->process, lock}, &call);
            }
        }
    }
    // A search in depth, from each wait to those of its lock's holders.
    std::vector<Deadlock> cycles;
    absl::flat_hash_set<const InFlightRow*> seen;
    std::vector<const InFlightRow*> path;
    std::vector<std::pair<const InFlightRow*, std::size_t>> waiting;
    std::transform(waits.rbegin(), waits.rend(), std::back_inserter(waiting),
                   [](const InFlightRow* wait) {
                       return std::pair{wait, std::size_t{0}};
                   });
    while (!waiting.empty()) {
        const auto [wait, depth] = waiting.back();
        waiting.pop_back();
        path.resize(depth);
        if (const auto first = std::ranges::find(path, wait); first != path.end()) {
            cycles.emplace_back(first, path.end());
        } else if (seen.insert(wait).second) {
            path.push_back(wait);
            for (auto [holder, end] = holders.equal_range({wait->thread->process, wait->args});
                 holder != end; ++holder) {
                waiting.emplace_back(holder->second, depth + 1);
            }
        }
    }
    return cycles;
}

std::vector<std::string> describe_deadlocks(const Report& report, analysis::UniqueNames& labels,
                                            std::size_t limit)
{
    std::vector<std::string> lines;
    for (const Deadlock& cycle :
         std::span{report.deadlocks}.first(std::min(limit, report.deadlocks.size()))) {
        lines.push_back(
            fmt::format("Deadlock in process {}", cycle[0]->thread->process->pid.value_or(0)));
        for (std::size_t i = 0; i < cycle.size(); ++i) {
            lines.push_back(fmt::format(
                "  {} waits for {}, held by {}", analysis::label_of(*cycle[i]->thread),
                cycle[i]->args, analysis::label_of(*cycle[(i + 1) % cycle.size()]->thread)));
            lines.push_back(fmt::format(
                "      for {} in {}{}", text::human_duration(cycle[i]->open_ns),
                labels.short_label_of(*cycle[i]->function), callers_of(*cycle[i], labels)));
        }
    }
    return lines;
}

text::Table lock_table(const Report& report, analysis::UniqueNames& labels, std::size_t limit)
{
    constexpr auto words = text::Table::Kind::Text;
    text::Table table{"Locks",
                      {{"Waited"},
                       {"Waits"},
                       {"Max", text::Table::Kind::MinorFigure, 1},
                       {"Lock", words},
                       {"Waited in", words},
                       {"Held by", words}},
                      limit};
    for (const LockRow* const row : report.locks) {
        const auto list = [&](const auto& times, const auto& name_of) {
            constexpr std::size_t most = 2;
            std::string text;
            for (std::size_t count = 0; const auto& [key, ns] : by_time(times)) {
                if (count++ == most) {
                    return text + ", …";
                }
                text += fmt::format("{}{} {}", text.empty() ? "" : ", ", name_of(key),
                                    text::human_share(ns, row->total_ns));
            }
            return text;
        };
        table.add_row([&] {
            return std::vector<std::string>{
                text::human_duration(row->total_ns),
                text::human_count(row->waits),
                text::human_duration(row->max_ns),
                std::string{row->lock},
                list(row->waiters,
                     [&](auto* function) { return labels.short_label_of(*function); }),
                list(row->holders, [](const std::string& thread) {
                    return thread.substr(thread.find('.') + 1);
                })};
        });
    }
    return table;
}

} // namespace babelcall::plugin::report
