#include "text/csv.hpp"

#include "text/escape.hpp"

namespace babelcall::text {

void append_csv_text(std::string& out, std::string_view text)
{
    std::string cell = printable(text);
    // A spreadsheet would run this as a formula.
    const std::size_t first = cell.find_first_not_of(' ');
    if (first != std::string::npos &&
        std::string_view{"=+-@"}.find(cell[first]) != std::string_view::npos) {
        cell.insert(0, 1, '\'');
    }
    // Some locales split cells at semicolons.
    if (cell.find_first_of(",;\"") == std::string::npos) {
        out += cell;
        return;
    }
    out += '"';
    for (const char c : cell) {
        out.append(c == '"' ? 2 : 1, c);
    }
    out += '"';
}

} // namespace babelcall::text
