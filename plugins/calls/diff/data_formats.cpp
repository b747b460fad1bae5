#include <algorithm>

#include "analysis/display_names.hpp"
#include "diff/formats.hpp"
#include "text/csv.hpp"
#include "text/json_writer.hpp"

namespace babelcall::plugin::diff {
namespace {

constexpr std::array<std::pair<std::string_view, std::uint64_t Figures::*>, 6> figure_fields{{
    {"calls", &Figures::calls},
    {"samples", &Figures::samples},
    {"total_ns", &Figures::total_ns},
    {"self_ns", &Figures::self_ns},
    {"allocated_bytes", &Figures::allocated_bytes},
    {"self_allocated_bytes", &Figures::self_allocated_bytes},
}};
constexpr std::array<std::pair<std::string_view, Figures Change::*>, 2> run_fields{{
    {"base", &Change::base},
    {"new", &Change::current},
}};

std::span<const Row> first_rows(const Comparison& comparison, std::size_t limit)
{
    return std::span{comparison.rows}.first(std::min(limit, comparison.rows.size()));
}

std::string_view name_of(const Row& row, analysis::Grouping grouping)
{
    return grouping == analysis::Grouping::File ? std::string_view{} : row.function->name;
}

void write_change(text::JsonWriter& json, const Change& change)
{
    for (const auto& run : run_fields) {
        json.key(run.first);
        json.object([&] {
            for (const auto& [name, figure] : figure_fields) {
                json.member(name, change.*run.second.*figure);
            }
        });
    }
    json.key("change");
    json.start_item() += fmt::format("{:.0f}", change.self);
    json.member("significant", change.is_significant);
}

void write_row(text::JsonWriter& json, const Row& row, analysis::Grouping grouping)
{
    json.object([&] {
        json.member("function", name_of(row, grouping));
        json.member("file", row.file);
        json.member("line", row.line > 0 ? std::optional{row.line} : std::nullopt);
        json.member("kind", analysis::name_of(row.function->kind));
        write_change(json, row);
    });
}

void write_verdict(text::JsonWriter& json, const std::optional<Gate::Verdict>& verdict)
{
    constexpr std::array<std::string_view, 3> outcomes{"passed", "failed", "inconclusive"};
    json.member("verdict",
                verdict ? std::optional{outcomes.at(static_cast<std::size_t>(verdict->outcome))}
                        : std::nullopt);
    json.array_member(
        "causes", verdict ? verdict->causes : std::vector<Row>{}, [&](const Row& row) {
            json.object([&] {
                json.member("function", row.function
                                            ? std::optional{std::string_view{row.function->name}}
                                            : std::nullopt);
                json.member("file", row.file);
                write_change(json, row);
                json.member("data_needed",
                            row.data_needed > 0 ? std::optional{row.data_needed} : std::nullopt);
            });
        });
}

} // namespace

void write_json(const Result& result, std::size_t limit, io::Output& output)
{
    const Comparison& comparison = result.comparison;
    text::JsonWriter json{output.buffer(), {.levels_with_lines = 2, .is_spaced = true}};
    json.open('{');
    json.member("complete", result.is_complete);
    json.member("metric", analysis::name_of(comparison.metric));
    json.array_member("base_inputs", result.base_inputs);
    json.array_member("new_inputs", result.new_inputs);
    json.member("base_scale", comparison.base_scale);
    json.member("failed", result.verdict ? std::optional{result.has_failed()} : std::nullopt);
    write_verdict(json, result.verdict);
    json.key("total");
    json.object([&] { write_change(json, comparison.whole); });
    json.array_member("functions", first_rows(comparison, limit), [&](const Row& row) {
        write_row(json, row, comparison.grouping);
        output.end_record();
    });
    json.close('}');
}

void write_csv(const Result& result, std::size_t limit, io::Output& output)
{
    output.write("function,file,line,kind");
    for (const auto& run : run_fields) {
        for (const auto& figure : figure_fields) {
            output.print(",{}_{}", run.first, figure.first);
        }
    }
    output.write(",change,significant\n");
    std::string& out = output.buffer();
    for (const Row& row : first_rows(result.comparison, limit)) {
        text::append_csv_text(out, name_of(row, result.comparison.grouping));
        out += ',';
        text::append_csv_text(out, row.file);
        out += fmt::format(",{},{}", row.line > 0 ? std::to_string(row.line) : "",
                           analysis::name_of(row.function->kind));
        for (const auto& run : run_fields) {
            for (const auto& figure : figure_fields) {
                out += fmt::format(",{}", row.*run.second.*figure.second);
            }
        }
        output.print(",{:.0f},{}\n", row.self, row.is_significant);
    }
}

} // namespace babelcall::plugin::diff
