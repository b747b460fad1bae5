#include "diff/diff_sink.hpp"

#include <filesystem>
#include <set>

#include "base/error.hpp"
#include "diff/renames.hpp"
#include "text/escape.hpp"

namespace babelcall::plugin {
namespace {

using analysis::Grouping;

constexpr std::size_t rows_in_text = 30;

} // namespace

DiffSink::DiffSink(const bt2::Setup& setup)
    : SpanSink{setup, collector_}, base_{setup.params.string("base").value_or("")},
      metric_{setup.params.choice<analysis::Metric>("metric")},
      grouping_{setup.params.choice<Grouping>("by").value_or(Grouping::Function)},
      normalizes_{setup.params.flag("normalize")},
      format_{setup.params.choice<Format>("format").value_or(Format::Text)},
      limit_{setup.params.count("limit").value_or(format_ == Format::Text ? rows_in_text : 0)},
      gate_{setup.params.string("fail-above")},
      collector_{{.by_line = grouping_ == Grouping::Line || format_ == Format::Html,
                  .has_awaits = metric_ == analysis::Metric::Await}}
{
    if (format_ == Format::Html && grouping_ != Grouping::Function) {
        throw base::Error{"format=\"html\" draws functions, and lists the lines of each. For "
                          "another `by`, the formats are \"text\", \"json\" and \"csv\""};
    }
}

// Throws if a run has nothing to compare, since all would seem new or gone.
analysis::Metric DiffSink::choose_metric() const
{
    const auto [metric, warning] = analysis::choose_metric(collector_.tree(), metric_);
    if (!warning.empty()) {
        log().warning("{}", warning);
    }
    // By run, then whether it is sampled and whether its times leave out waiting.
    std::array<std::set<std::pair<bool, bool>>, 2> kinds;
    for (const analysis::CallTree::Root& root : collector_.tree().roots()) {
        if (root.has(metric)) {
            const bool is_cpu_time =
                metric == analysis::Metric::Time && root.origin->mode == model::Mode::Cpu;
            kinds.at(runs_.is_base(*root.origin) ? 0 : 1).emplace(root.is_sampled, is_cpu_time);
        }
    }
    if (kinds[0].empty() || kinds[1].empty()) {
        constexpr std::size_t most_names = 4;
        throw base::Error{"The {} run, {}, has no calls or samples with the metric \"{}\"",
                          kinds[0].empty() ? "base" : "new",
                          text::printable(diff::listed(runs_.names(kinds[0].empty()), most_names)),
                          analysis::name_of(metric)};
    }
    if (kinds[0] != kinds[1]) {
        log().warning("The runs were recorded in different ways (calls, wall time or CPU time), "
                      "so their figures may not be comparable");
    }
    return metric;
}

// A run that lacks one of its files would seem faster. A filter may have emptied it on purpose.
void DiffSink::refuse_empty_inputs()
{
    absl::flat_hash_set<std::string_view> paths;
    for (const analysis::CallTree::Root& root : collector_.tree().roots()) {
        paths.insert(root.origin->path);
    }
    for (const events::Origins::Input& input : decoder().origins().inputs()) {
        std::error_code error;
        if (!paths.contains(input.path) && !spans().has_conditions() &&
            std::filesystem::is_regular_file(input.path, error)) {
            throw base::Error{"`{}` has no calls or samples, so `fail-above` cannot judge its run",
                              text::printable(input.path)};
        }
    }
}

void DiffSink::write(const diff::Result& result, const diff::Paired& paired)
{
    const std::size_t limit = limit_ == 0 ? SIZE_MAX : limit_;
    switch (format_) {
    case Format::Text:
        return diff::write_text(result, limit, output());
    case Format::Json:
        return diff::write_json(result, limit, output());
    case Format::Csv:
        return diff::write_csv(result, limit, output());
    case Format::Html:
        return diff::write_html(result, paired, spans().catalog(), collector_.tree(), runs_,
                                output());
    }
}

void DiffSink::write_view()
{
    runs_.split(decoder().origins().inputs(), base_);
    components::warn_of_missing_spans(log(), spans());
    const analysis::Metric metric = choose_metric();
    diff::FunctionMatches matches{spans().catalog(), collector_.tree(), runs_};
    const auto compare_by = [&](Grouping grouping,
                                std::span<const analysis::Function* const> functions = {}) {
        return diff::compare({metric, grouping, normalizes_}, collector_, runs_, matches,
                             functions);
    };
    const diff::Comparison comparison = compare_by(grouping_);
    diff::Paired paired{};
    if (gate_ || format_ == Format::Html) {
        paired.functions = diff::follow_renames(
            collector_.tree(),
            grouping_ == Grouping::Function ? comparison : compare_by(Grouping::Function), runs_,
            matches);
        paired.comparison = compare_by(Grouping::Function, paired.functions);
    }
    diff::Result result{comparison,         matches,       runs_.names(true),
                        runs_.names(false), is_complete(), std::nullopt};
    // A reading that stopped early fails anyway, and proves nothing.
    if (gate_ && is_complete()) {
        refuse_empty_inputs();
        result.verdict = gate_->judge(paired.comparison);
    }
    if (!result.has_failed()) {
        write(result, paired);
        return;
    }
    const std::string failure = text::printable(diff::describe_verdict(result).front());
    try {
        write(result, paired);
        output().commit();
    } catch (const io::ClosedPipe&) {
        // A reader that leaves early must not turn a failure into success.
        throw base::Error{"{}", failure};
    }
    throw base::Error{"{}", failure};
}

} // namespace babelcall::plugin
