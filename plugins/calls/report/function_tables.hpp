#pragma once

#include "analysis/unique_names.hpp"
#include "report/report.hpp"
#include "text/table.hpp"

// The text report's tables of functions, or of their lines or files.
namespace babelcall::plugin::report {

text::Table traced_table(const Report& report, analysis::UniqueNames& labels, std::size_t limit);
text::Table sampled_table(const Report& report, analysis::UniqueNames& labels, std::size_t limit);
text::Table await_table(const Report& report, analysis::UniqueNames& labels, std::size_t limit);

} // namespace babelcall::plugin::report
