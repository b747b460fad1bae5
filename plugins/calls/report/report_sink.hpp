#pragma once

#include <array>

#include "components/span_sink.hpp"
#include "report/collector.hpp"

namespace babelcall::plugin {

class ReportSink final : public components::SpanSink {
public:
    static constexpr std::array params{
        components::path_param,
        components::overwrite_param,
        bt2::ParamSpec{"format", bt2::ParamType::Choice,
                       "Default: text. CSV holds the functions alone.", "text|json|csv"},
        bt2::ParamSpec{"sort", bt2::ParamType::Choice, "The order of functions. Default: total.",
                       "total|self|calls|raised|max|memory|name"},
        bt2::ParamSpec{"limit", bt2::ParamType::Count,
                       "The most rows to show; 0 for all. Default: 30 in text, else all."},
    };
    static constexpr bt2::ClassInfo info{
        "Report where time went, what failed and what hung.",
        "Gives statistics per function and thread, the calls that never returned, the commands\n"
        "that ran and asyncio tasks, as text for people or as JSON or CSV for scripts.",
        params};

    enum class Format : std::uint8_t { Text, Json, Csv };
    /// `Inclusive` is what `Total` means in text.
    enum class Order : std::uint8_t { Total, Self, Calls, Raised, Max, Memory, Name, Inclusive };

    explicit ReportSink(const bt2::Setup& setup);

private:
    void write_view() override;

    Format format_;
    Order order_;
    std::size_t limit_;
    report::Collector collector_;
};

} // namespace babelcall::plugin
