#pragma once

#include <vector>

#include "report/report.hpp"

namespace babelcall::plugin::report {

/// Gives each row the text of its line, where its file is readable. Returns how many got one.
std::size_t read_source_lines(std::vector<FunctionRow*> rows);

} // namespace babelcall::plugin::report
