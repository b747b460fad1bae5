#pragma once

#include <map>

#include "analysis/unique_names.hpp"
#include "report/report.hpp"
#include "text/table.hpp"

// What the recorder's waits for locks add up to.
namespace babelcall::plugin::report {

class LockCollector {
public:
    /// It ignores a call that is no wait for a lock.
    void add(const analysis::Span& span, const analysis::SpanEnd& end);
    /// The longest in total first.
    std::vector<const LockRow*> rows() const;

private:
    /// By the process's index.
    std::map<std::pair<std::uint32_t, std::string>, LockRow> locks_;
};

std::vector<Deadlock> find_deadlocks(const std::vector<InFlightRow>& in_flight);

std::vector<std::string> describe_deadlocks(const Report& report, analysis::UniqueNames& labels,
                                            std::size_t limit);
text::Table lock_table(const Report& report, analysis::UniqueNames& labels, std::size_t limit);

/// The longest first.
template <typename Key, typename Order>
std::vector<std::pair<Key, std::uint64_t>> by_time(const std::map<Key, std::uint64_t, Order>& times)
{
    std::vector<std::pair<Key, std::uint64_t>> sorted{times.begin(), times.end()};
    std::ranges::stable_sort(sorted, std::greater{}, &std::pair<Key, std::uint64_t>::second);
    return sorted;
}

} // namespace babelcall::plugin::report
