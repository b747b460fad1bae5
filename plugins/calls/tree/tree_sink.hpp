#pragma once

#include <array>

#include "analysis/unique_names.hpp"
#include "components/span_sink.hpp"
#include "tree/folded_lines.hpp"
#include "tree/sections.hpp"

namespace babelcall::plugin {

/// Prints each track as an indented tree.
class TreeSink final : analysis::SpanHandler, public components::SpanSink {
public:
    static constexpr std::array params{
        components::path_param,
        components::overwrite_param,
        bt2::ParamSpec{"color", bt2::ParamType::Scalar,
                       "\"auto\" (the default: on a terminal), \"always\" or \"never\"."},
        events::sysroot_param,
        events::symbols_param,
    };
    static constexpr bt2::ClassInfo info{
        "Print the run as an indented tree per thread.",
        "Shows each call with its arguments, duration and result or exception, and marks those\n"
        "that never returned. Profiles show how long each frame stayed on the stack.",
        params};

    explicit TreeSink(const bt2::Setup& setup);

private:
    enum class Style : std::uint8_t { Plain, Name, Faint, Value, Raised, Unfinished };

    /// What fills a gap.
    enum Part : char { Name, ClosingName, Place };

    void on_begin(const analysis::Span& span) override;
    void on_end(const analysis::Span& span, const analysis::SpanEnd& end) override;
    void on_orphan_exit(const model::Stamp& stamp, const analysis::Track* track,
                        const model::CallExit& exit) override;
    void on_instant_event(const analysis::Track& track, std::int64_t,
                          const model::InstantEvent& mark) override;
    void on_track_idle(const analysis::Track& track) override;
    void on_depth_entry(const model::Stamp&, const model::DepthEntry& entry) override;
    void on_edge(const model::Stamp&, const model::Edge& edge) override;
    void on_command_run(const model::Stamp&, const model::CommandRun& exec) override;
    void on_loss(const model::Stamp&, const model::Loss& loss) override;
    void write_so_far() override;
    void write_view() override;

    void write_heading(const analysis::Track* track);
    void fill_gap(const analysis::Function& function, char part);
    /// Passes on the track's lines, but for the latest `kept`.
    void release(const analysis::Track& track, FoldedLines& lines, std::size_t kept);
    void release_oldest(const analysis::Track& track, FoldedLines& lines);
    std::string& start_line(std::optional<std::uint64_t> duration_ns, std::size_t depth);
    void append(std::string& out, Style style, std::string_view text) const;
    void append_result(std::string& out, bool has_raised, std::string_view value) const;

    bool has_color_;
    analysis::UniqueNames labels_;
    Sections sections_;
    absl::flat_hash_map<const analysis::Track*, FoldedLines> tracks_;
};

} // namespace babelcall::plugin
