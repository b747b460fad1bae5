#pragma once

#include <string>
#include <vector>

#include "analysis/unique_names.hpp"
#include "report/report.hpp"
#include "text/table.hpp"

// What the text report says of how processes and threads ended, and of the calls then open.
namespace babelcall::plugin::report {

/// Whether a call may still be running, or hung until somebody stopped its process.
bool may_be_hung(const InFlightRow& call);

/// Lines that name each process which a signal ended. After a crash, each thread has a backtrace.
std::vector<std::string> describe_signals(const Report& report, analysis::UniqueNames& labels,
                                          std::size_t limit);
/// A line for each process that exited, or ran another program, within calls.
std::vector<std::string> describe_exits(const Report& report, analysis::UniqueNames& labels,
                                        std::size_t limit);
text::Table process_table(const Report& report, std::size_t limit);

/// As in ` < parse ×3 < main`.
std::string callers_of(const InFlightRow& call, analysis::UniqueNames& labels);
/// As in `SIGSEGV`.
std::string signal_name(int number);

} // namespace babelcall::plugin::report
