#pragma once

#include <string>
#include <string_view>

namespace babelcall::text {

/// Appends one cell, on one line, that a spreadsheet takes for text.
void append_csv_text(std::string& out, std::string_view text);

} // namespace babelcall::text
