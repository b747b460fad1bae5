#include "report/report_sink.hpp"

#include "base/error.hpp"
#include "report/formats.hpp"
#include "report/source_lines.hpp"

namespace babelcall::plugin {
namespace {

using analysis::Grouping;
using report::Order;

constexpr std::size_t rows_in_text = 30;

Order order_of(const bt2::Params& params, bool is_text)
{
    const Order order =
        params.choice<Order>("sort").value_or(is_text ? Order::Telling : Order::Total);
    return order == Order::Total && is_text ? Order::Inclusive : order;
}

std::size_t limit_of(const bt2::Params& params, bool is_text)
{
    const std::size_t limit = params.count("limit").value_or(is_text ? rows_in_text : 0);
    return limit == 0 ? SIZE_MAX : limit;
}

Grouping grouping_of(const bt2::Params& params)
{
    const bool shows_source = params.flag("source");
    const Grouping grouping =
        params.choice<Grouping>("by").value_or(shows_source ? Grouping::Line : Grouping::Function);
    if (shows_source && grouping != Grouping::Line) {
        throw base::Error{"`source` shows the text of lines, so it needs by=\"line\""};
    }
    return grouping;
}

} // namespace

ReportSink::ReportSink(const bt2::Setup& setup)
    : SpanSink{setup, collector_,
               setup.params.string("refresh") ? io::Output::Mode::Growing
                                              : io::Output::Mode::Whole},
      format_{setup.params.choice<Format>("format").value_or(Format::Text)},
      metric_{setup.params.choice<analysis::Metric>("metric")}, order_{order_of(setup.params,
                                                                                format_ ==
                                                                                    Format::Text)},
      limit_{limit_of(setup.params, format_ == Format::Text)}, shows_source_{setup.params.flag(
                                                                   "source")},
      collector_{grouping_of(setup.params), setup.params.string("refresh").has_value()}
{
    if (const auto period = setup.params.string("refresh")) {
        refresher_.emplace(*period, output());
    }
}

void ReportSink::on_message(bt2::Message message)
{
    SpanSink::on_message(message);
    if (refresher_) {
        if (message.type() == bt2::MessageType::Event) {
            refresher_->note_record();
        }
        refresh_if_due();
    }
}

void ReportSink::write_so_far()
{
    refresh_if_due();
}

void ReportSink::refresh_if_due()
{
    if (!refresher_ || !refresher_->is_due()) {
        return;
    }
    const report::Report& report = make_report(refresher_->quiet_ns());
    if (format_ == Format::Text) {
        analysis::UniqueNames labels{spans().catalog()};
        refresher_->draw(limit_, [&](std::size_t limit, std::string& out) {
            report::write_text(report, labels, limit, output(), out);
        });
    } else {
        write(report);
    }
    refresher_->restart();
}

report::Report& ReportSink::make_report(std::optional<std::uint64_t> quiet_ns)
{
    report::Report& report = collector_.report(metric_, quiet_ns);
    report.is_complete = is_complete();
    report.has_source = shows_source_;
    sort_functions(report, order_, metric_ && metric_ != analysis::Metric::Time);
    if (format_ != Format::Text) {
        analysis::UniqueNames labels{spans().catalog()};
        for (report::FunctionRow& row : report.functions) {
            row.label = labels.short_label_of(*row.function);
        }
    }
    if (shows_source_) {
        read_source(report);
    }
    return report;
}

void ReportSink::read_source(report::Report& report) const
{
    std::vector<report::FunctionRow*> shown;
    std::size_t traced = 0;
    std::size_t sampled = 0;
    for (report::FunctionRow& row : report.functions) {
        if ((row.is_traced() ? traced : sampled)++ < limit_) {
            shown.push_back(&row);
        }
    }
    if (report::read_source_lines(shown) == 0 && !shown.empty() && !report.is_running) {
        log().warning("No line's source file is readable here under the name that the input gives");
    }
}

void ReportSink::write(const report::Report& report)
{
    if (format_ == Format::Text) {
        analysis::UniqueNames labels{spans().catalog()};
        report::write_text(report, labels, limit_, output(), output().buffer());
    } else {
        (format_ == Format::Json ? report::write_json : report::write_csv)(report, limit_,
                                                                           output());
    }
}

void ReportSink::write_view()
{
    if (refresher_) {
        refresher_->end_drawing();
        // Warnings would otherwise be erased with the screen.
        output().flush();
    }
    if (metric_) {
        if (const std::string warning = choose_metric(collector_.tree(), metric_).second;
            !warning.empty()) {
            log().warning("{}", warning);
        }
    }
    const report::Report& report = make_report(std::nullopt);
    if (report.inputs.empty()) {
        components::warn_of_missing_spans(log(), spans());
    }
    write(report);
}

} // namespace babelcall::plugin
