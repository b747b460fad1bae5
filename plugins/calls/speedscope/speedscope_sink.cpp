#include "speedscope/speedscope_sink.hpp"

#include <algorithm>

#include "analysis/display_names.hpp"
#include "analysis/unique_names.hpp"
#include "base/arithmetic.hpp"
#include "base/grown_to.hpp"

namespace babelcall::plugin {

SpeedscopeSink::SpeedscopeSink(const bt2::Setup& setup)
    : SpanSink{setup, *this}, wished_metric_{setup.params.choice<analysis::Metric>("metric")}
{}

void SpeedscopeSink::note_line(const analysis::Function& function, std::int64_t line)
{
    std::int64_t& lowest = base::grown_to(lines_, function.index);
    if (line > 0 && (lowest == 0 || line < lowest)) {
        lowest = line;
    }
}

void SpeedscopeSink::on_begin(const analysis::Span& span)
{
    if (span.is_call()) {
        note_line(*span.function, span.source_line);
        tree_.on_begin(span);
        sequence_.begin_call(span);
    }
}

void SpeedscopeSink::on_end(const analysis::Span& span, const analysis::SpanEnd& end)
{
    if (span.is_call()) {
        tree_.on_end(span, end);
        sequence_.end_call(span, end);
    }
}

void SpeedscopeSink::on_unfinished(const analysis::Span& span, const analysis::UnfinishedCall& call)
{
    tree_.on_unfinished(span, call);
}

void SpeedscopeSink::on_sample(const analysis::PlacedSample& sample)
{
    for (const analysis::Site& site : sample.stack.subspan(sample.unchanged)) {
        note_line(*site.function, site.line);
    }
    tree_.on_sample(sample);
    sequence_.add_sample(sample);
}

void SpeedscopeSink::write_view()
{
    components::warn_of_missing_spans(log(), spans());
    const auto [metric, warning] = analysis::choose_metric(tree_, wished_metric_);
    metric_ = metric;
    if (!warning.empty()) {
        log().warning("{}", warning);
    }
    if (sequence_.has_given_up()) {
        log().warning(
            "The input has more than {} calls or changes of frame, so equal stacks are added up. "
            "All totals hold, but Time Order shows no order of time",
            StackSequence::most_steps / 2);
    }
    json_.object([&] {
        json_.member("$schema", "https://www.speedscope.app/file-format-schema.json");
        json_.member("exporter", "Babelcall");
        json_.member("name", file_title());
        json_.member("complete", is_complete());
        json_.key("shared");
        json_.object([&] { write_frames(); });
        write_profiles();
    });
}

std::string SpeedscopeSink::file_title() const
{
    const auto& roots = tree_.roots();
    if (roots.empty()) {
        return "Babelcall";
    }
    const bool has_others =
        std::ranges::any_of(roots, [&](auto& root) { return root.origin != roots[0].origin; });
    return fmt::format("{}{}", analysis::label_of(*roots[0].origin),
                       has_others ? " and others" : "");
}

void SpeedscopeSink::write_frames()
{
    const analysis::Catalog& catalog = spans().catalog();
    analysis::UniqueNames labels{catalog};
    json_.array_member("frames", catalog.functions(), [&](const analysis::Function& function) {
        json_.object([&] {
            json_.member("name", labels.short_label_of(function));
            if (!function.file.empty()) {
                json_.member("file", function.file);
            }
            if (const std::int64_t line = base::grown_to(lines_, function.index); line > 0) {
                json_.member("line", line);
            }
        });
        output().end_record();
    });
}

void SpeedscopeSink::write_profiles()
{
    std::vector<std::uint64_t> totals(tree_.roots().size());
    for (const analysis::CallTree::Node& node : tree_.nodes()) {
        base::add_to(totals[node.root], tree_.weight_of(node, metric_));
    }
    json_.key("profiles");
    json_.open('[');
    // Tasks wait side by side, so their times have no order. The order of calls includes their
    // waits.
    const bool has_order =
        !sequence_.has_given_up() && metric_ != analysis::Metric::Await &&
        (metric_ != analysis::Metric::Cpu ||
         std::ranges::none_of(tree_.roots(), &analysis::CallTree::Root::has_waits));
    has_order ? write_in_order(totals) : write_summed(totals);
    // A thread that weighs nothing is left out, but speedscope needs one profile.
    std::erase(totals, 0);
    if (totals.empty()) {
        open_profile("Nothing to show", 0);
        close_profile();
    }
    json_.close(']');
    json_.member("activeProfileIndex", std::ranges::max_element(totals) - totals.begin());
}

void SpeedscopeSink::write_in_order(const std::vector<std::uint64_t>& totals)
{
    auto steps = sequence_.take_steps_by_thread();
    for (std::size_t root = 0; root < totals.size(); ++root) {
        if (totals[root] == 0) {
            continue;
        }
        const analysis::Thread& thread = *tree_.roots()[root].thread;
        open_profile(thread, totals[root]);
        for (const StackSequence::Step& step : steps[&thread]) {
            write_step(step);
        }
        close_profile();
    }
}

void SpeedscopeSink::write_summed(const std::vector<std::uint64_t>& totals)
{
    tree_.walk(
        [&](std::uint32_t index) {
            const analysis::CallTree::Node& node = tree_.nodes()[index];
            if (node.site.function) {
                write_step({0, node.site.function->index, true});
            } else if (totals[node.root] > 0) {
                open_profile(*tree_.roots()[node.root].thread, totals[node.root]);
            }
            return totals[node.root] > 0;
        },
        [&](std::uint32_t index) {
            const analysis::CallTree::Node& node = tree_.nodes()[index];
            if (node.site.function) {
                write_step({tree_.weight_of(node, metric_), node.site.function->index, false});
            } else if (totals[node.root] > 0) {
                close_profile();
            }
        });
}

void SpeedscopeSink::open_profile(const analysis::Thread& thread, std::uint64_t total)
{
    open_profile(fmt::format("{}, thread {}", analysis::label_of(*thread.process),
                             analysis::label_of(thread)),
                 total);
}

void SpeedscopeSink::open_profile(const std::string& name, std::uint64_t total)
{
    json_.open('{');
    json_.member("type", "evented");
    json_.member("name", is_complete() ? name : name + " [input stopped early]");
    json_.member("unit", metric_ == analysis::Metric::Memory ? "bytes" : "nanoseconds");
    json_.member("startValue", 0);
    json_.member("endValue", total);
    json_.key("events");
    json_.open('[');
    position_ = 0;
}

void SpeedscopeSink::write_step(const StackSequence::Step& step)
{
    base::add_to(position_, step.weight);
    json_.object([&] {
        json_.member("type", step.opens ? "O" : "C");
        json_.member("frame", step.function);
        json_.member("at", position_);
    });
    output().end_record();
    size_.check(output().size(), log());
}

void SpeedscopeSink::close_profile()
{
    json_.close(']');
    json_.close('}');
}

} // namespace babelcall::plugin
