#pragma once

#include <array>

#include "components/call_tree_sink.hpp"
#include "report/collector.hpp"
#include "report/order.hpp"
#include "report/refresher.hpp"

namespace babelcall::plugin {

class ReportSink final : public components::SpanSink {
public:
    static constexpr std::array params{
        components::path_param,
        components::overwrite_param,
        bt2::ParamSpec{"format", bt2::ParamType::Choice,
                       "Default: text. CSV holds the functions alone.", "text|json|csv"},
        components::metric_param,
        components::by_param,
        bt2::ParamSpec{
            "source", bt2::ParamType::Boolean,
            "Show the text of each line whose file is readable. It implies by=\"line\"."},
        bt2::ParamSpec{"sort", bt2::ParamType::Choice,
                       "The order of functions. Default: self for a profile in text, else total.",
                       "total|self|calls|raised|max|memory|name"},
        bt2::ParamSpec{"limit", bt2::ParamType::Count,
                       "The most rows to show; 0 for all. Default: 30 in text, else all."},
        bt2::ParamSpec{"refresh", bt2::ParamType::Scalar,
                       "Also report this often while the input runs: seconds, or as in \"500ms\"."},
        events::sysroot_param,
        events::symbols_param,
    };
    static constexpr bt2::ClassInfo info{
        "Report where time went, what failed and what hung.",
        "Gives statistics per function and thread, the calls that never returned, the commands\n"
        "that ran and asyncio tasks, as text for people or as JSON or CSV for scripts.",
        params};

    explicit ReportSink(const bt2::Setup& setup);

private:
    enum class Format : std::uint8_t { Text, Json, Csv };

    void on_message(bt2::Message message) override;
    void write_so_far() override;
    void write_view() override;

    void refresh_if_due();
    report::Report& make_report(std::optional<std::uint64_t> quiet_ns);
    void read_source(report::Report& report) const;
    void write(const report::Report& report);

    Format format_;
    std::optional<analysis::Metric> metric_;
    report::Order order_;
    std::size_t limit_;
    bool shows_source_;
    report::Collector collector_;
    std::optional<report::Refresher> refresher_;
};

} // namespace babelcall::plugin
