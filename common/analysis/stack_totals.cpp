#include "analysis/stack_totals.hpp"

#include <algorithm>

#include "analysis/catalog.hpp"
#include "analysis/labels.hpp"
#include "base/arithmetic.hpp"
#include "base/error.hpp"
#include "base/grown_to.hpp"
#include "text/escape.hpp"

namespace babelcall::analysis {
namespace {

bool has_metric(const model::Origin& origin, bool is_sampled, Metric metric)
{
    if (!is_sampled) {
        return metric == Metric::Time;
    }
    if (origin.mode == model::Mode::Full || origin.mode == model::Mode::Unknown) {
        return true;
    }
    switch (metric) {
    case Metric::Time:
        return origin.mode != model::Mode::Memory;
    case Metric::Cpu:
        return origin.mode == model::Mode::Cpu;
    default:
        return origin.mode == model::Mode::Memory;
    }
}

std::string_view what_is_missing(Metric metric)
{
    switch (metric) {
    case Metric::Time:
        return "times: it is a memory profile, which takes metric=\"memory\"";
    case Metric::Cpu:
        return "CPU times: only profiles in Austin's CPU and full modes have them";
    default:
        return "memory figures: only profiles in Austin's memory and full modes have them";
    }
}

} // namespace

bool StackTotals::admit(const model::Origin& origin, bool is_sampled)
{
    // Unless the user chose, memory stands in until the first input that has times.
    if (!is_metric_chosen_) {
        is_metric_chosen_ = has_metric(origin, is_sampled, Metric::Time);
        metric_ = is_metric_chosen_ ? Metric::Time : Metric::Memory;
        if (is_metric_chosen_) {
            left_out_ = counted_;
            nodes_.clear();
            children_.clear();
            paths_by_track_.clear();
        }
    }
    const bool is_counted = has_metric(origin, is_sampled, metric_);
    (is_counted ? counted_ : left_out_) = &origin;
    return is_counted;
}

std::optional<std::string> StackTotals::check_metric() const
{
    if (!left_out_) {
        return std::nullopt;
    }
    const std::string name = text::printable(label_of(*left_out_));
    if (!counted_) {
        throw base::Error{"`{}` has no {}", name, what_is_missing(metric_)};
    }
    return fmt::format("`{}` is left out, since it has no {}", name, what_is_missing(metric_));
}

std::uint32_t StackTotals::child_of(std::uint32_t parent, const Thread& thread, Site site)
{
    if (detail_ == Detail::Functions) {
        site.line = 0;
    }
    const auto [place, is_new] = children_.try_emplace(
        {parent, site.function ? site.function->index : thread.index, site.line},
        static_cast<std::uint32_t>(nodes_.size()));
    if (is_new) {
        nodes_.push_back({parent, &thread, site});
    }
    return place->second;
}

std::vector<std::uint32_t>& StackTotals::path_of(const Track& track)
{
    auto& path = base::grown_to(paths_by_track_, track.index);
    if (path.empty()) {
        path.push_back(child_of(no_node, *track.thread, {}));
    }
    return path;
}

void StackTotals::on_begin(const Span& span)
{
    const Thread& thread = *span.track->thread;
    if (span.is_call() && !span.is_resumed && admit(*thread.process->origin, false)) {
        auto& path = path_of(*span.track);
        path.push_back(child_of(path.back(), thread, {span.function}));
    }
}

void StackTotals::on_end(const Span& span, const SpanEnd& end)
{
    if (span.is_call() && !span.is_resumed && metric_ == Metric::Time) {
        auto& path = paths_by_track_[span.track->index];
        base::add_to(nodes_[path.back()].weight, end.self_ns);
        path.pop_back();
    }
}

void StackTotals::on_sample(const PlacedSample& sample)
{
    const Thread& thread = *sample.track.thread;
    if (!admit(*thread.process->origin, true)) {
        return;
    }
    auto& path = path_of(sample.track);
    path.resize(std::min(path.size(), sample.unchanged + 1));
    for (const Site& site : sample.stack.subspan(path.size() - 1)) {
        path.push_back(child_of(path.back(), thread, site));
    }
    std::uint64_t& weight = nodes_[path.back()].weight;
    if (metric_ == Metric::Memory) {
        base::add_to(weight, sample.allocated_bytes());
    } else if (metric_ == Metric::Time || !sample.record.idle) {
        base::add_to(weight, sample.time_ns());
    }
}

} // namespace babelcall::analysis
