#pragma once

#include <array>
#include <optional>

#include <absl/time/time.h>

#include "analysis/call_ids.hpp"
#include "analysis/call_spans.hpp"
#include "components/file_sink.hpp"
#include "text/time_zone.hpp"

namespace babelcall::plugin {

/// The records of a `debug.info` are written as they come. Native calls are paired first, since
/// they may lack ids and durations.
class OuroborosSink final : analysis::TrackHandler,
                            analysis::CallSpans,
                            public components::FileSink {
public:
    static constexpr std::array params{
        components::path_param,
        components::overwrite_param,
        bt2::ParamSpec{"timezone", bt2::ParamType::String,
                       "Write times in this IANA zone or offset. Default: as recorded, or local."},
        events::sysroot_param,
        events::symbols_param,
    };
    static constexpr bt2::ClassInfo info{
        "Write call events as an Ouroboros debug.info.",
        "Takes calls from source.ouroboros.file, or from an LTTng recording of libbabelcall-ust,\n"
        "and writes lines that Ouroboros's own reader accepts.",
        params};

    explicit OuroborosSink(const bt2::Setup& setup);

private:
    void on_call_entry(const model::Stamp& stamp, const model::CallEntry& entry) override;
    void on_call_exit(const model::Stamp& stamp, const model::CallExit& exit) override;
    void on_command_run(const model::Stamp&, const model::CommandRun& exec) override
    {
        write(exec);
    }
    void on_depth_entry(const model::Stamp&, const model::DepthEntry& entry) override
    {
        write(entry);
    }
    void on_edge(const model::Stamp&, const model::Edge& edge) override { write(edge); }
    void on_other(const model::Stamp&, const model::Other& other) override { write(other); }
    void on_malformed(const model::Stamp&, const model::Malformed&) override { ++malformed_; }
    void on_loss(const model::Stamp& stamp, const model::Loss& loss) override;
    void on_begin(const analysis::Span& span) override;
    void on_end(const analysis::Span& span, const analysis::SpanEnd& end) override;
    void on_orphan_exit(const model::Stamp&, const analysis::Track*,
                        const model::CallExit& exit) override
    {
        write(ids_.orphan(exit));
    }
    void write_end() override;

    template <typename Record>
    void write(const Record& record);
    std::string_view local_time(std::int64_t time);

    analysis::Catalog catalog_;
    analysis::CallIds ids_;
    bool converts_times_;
    text::TimeZone zone_;
    std::optional<std::int64_t> formatted_second_;
    std::string formatted_time_;

    std::uint64_t written_ = 0;
    std::uint64_t malformed_ = 0;
    std::uint64_t losses_ = 0;
    std::uint64_t lost_events_ = 0;
    std::uint64_t lost_packets_ = 0;
};

} // namespace babelcall::plugin
