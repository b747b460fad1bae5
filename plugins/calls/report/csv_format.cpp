#include "report/fields.hpp"
#include "report/formats.hpp"
#include "text/escape.hpp"

namespace babelcall::plugin::report {
namespace {

void append_text(std::string& out, std::string_view text)
{
    std::string cell = text::printable(text);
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

} // namespace

void write_csv(const Report& report, std::size_t limit, io::Output& output)
{
    std::string& out = output.buffer();
    const analysis::Function no_function;
    for (const Field& field : fields_of({&no_function})) {
        out.append(field.name) += ',';
    }
    out.back() = '\n';
    for (std::size_t i = 0; i < std::min(limit, report.functions.size()); ++i) {
        for (const Field& field : fields_of(report.functions[i])) {
            if (const auto* const text = std::get_if<std::string_view>(&field.value)) {
                append_text(out, *text);
            } else if (const auto* const number = std::get_if<std::uint64_t>(&field.value)) {
                out += std::to_string(*number);
            }
            out += ',';
        }
        out.back() = '\n';
        output.end_record();
    }
}

} // namespace babelcall::plugin::report
