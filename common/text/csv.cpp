#include "text/csv.hpp"

#include <algorithm>

#include "text/escape.hpp"

namespace babelcall::text {

void append_csv_text(std::string& out, std::string_view text)
{
    const std::size_t start = out.size();
    append_printable(out, text);
    // A spreadsheet would run this as a formula.
    const std::size_t first = out.find_first_not_of(' ', start);
    if (first != std::string::npos &&
        std::string_view{"=+-@"}.find(out[first]) != std::string_view::npos) {
        out.insert(start, 1, '\'');
    }
    // Some locales split cells at semicolons.
    if (std::ranges::none_of(std::string_view{out}.substr(start),
                             [](char c) { return c == ',' || c == ';' || c == '"'; })) {
        return;
    }
    const std::string cell = out.substr(start);
    out.resize(start);
    out += '"';
    for (const char c : cell) {
        if (c == '"') {
            out += c;
        }
        out += c;
    }
    out += '"';
}

} // namespace babelcall::text
