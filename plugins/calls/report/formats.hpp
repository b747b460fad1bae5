#pragma once

#include "analysis/unique_names.hpp"
#include "io/output.hpp"
#include "report/report.hpp"

namespace babelcall::plugin::report {

/// `limit` is the most rows of any one table. `out` may be the buffer of `output`, which gives the
/// width.
void write_text(const Report& report, analysis::UniqueNames& labels, std::size_t limit,
                io::Output& output, std::string& out);
/// `limit` is the most functions.
void write_json(const Report& report, std::size_t limit, io::Output& output);
void write_csv(const Report& report, std::size_t limit, io::Output& output);

} // namespace babelcall::plugin::report
