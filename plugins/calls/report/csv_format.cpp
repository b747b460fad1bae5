#include "report/fields.hpp"
#include "report/formats.hpp"
#include "text/csv.hpp"

namespace babelcall::plugin::report {

void write_csv(const Report& report, std::size_t limit, io::Output& output)
{
    std::string& out = output.buffer();
    const analysis::Function no_function;
    for (const Field& field : fields_of({&no_function}, report)) {
        out.append(field.name) += ',';
    }
    out.back() = '\n';
    for (std::size_t i = 0; i < std::min(limit, report.functions.size()); ++i) {
        for (const Field& field : fields_of(report.functions[i], report)) {
            if (const auto* const text = std::get_if<std::string_view>(&field.value)) {
                text::append_csv_text(out, *text);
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
