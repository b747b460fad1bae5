#include "tree/tree_sink.hpp"

#include <cstdlib>

#include "analysis/display_names.hpp"
#include "base/error.hpp"
#include "base/grown_to.hpp"
#include "text/escape.hpp"
#include "text/units.hpp"

namespace babelcall::plugin {
namespace {

constexpr std::size_t duration_columns = 8;
/// Deeper lines give their depth as a number, or the output would grow as its square.
constexpr std::size_t deepest_indent = 48;
/// Calls fold if each has up to half as many lines.
constexpr std::size_t lines_held = 256;

bool wants_color(const bt2::Params& params, const io::Output& output)
{
    const std::string when = params.string("color").value_or("auto");
    if (when == "auto") {
        const char* const no_color = std::getenv("NO_COLOR");
        const char* const terminal = std::getenv("TERM");
        return output.terminal_width() && !(no_color && *no_color != '\0') &&
               !(terminal && std::string_view{terminal} == "dumb");
    }
    if (when != "always" && when != "yes" && when != "never" && when != "no") {
        throw base::Error{"`color` must be \"auto\", \"always\" or \"never\", not `{}`",
                          text::excerpt(when)};
    }
    return when == "always" || when == "yes";
}

} // namespace

TreeSink::TreeSink(const bt2::Setup& setup)
    : SpanSink{setup, *this, io::Output::Mode::Growing}, has_color_{wants_color(setup.params,
                                                                                output())},
      labels_{spans().catalog()}, sections_{spans().catalog(), output(),
                                            std::bind_front(&TreeSink::write_heading, this),
                                            std::bind_front(&TreeSink::fill_gap, this)}
{}

void TreeSink::append(std::string& out, Style style, std::string_view text) const
{
    constexpr std::array escapes{"", "\033[1m", "\033[2m", "\033[32m", "\033[31m", "\033[1;33m"};
    const bool is_styled = has_color_ && style != Style::Plain && !text.empty();
    if (is_styled) {
        out += escapes[static_cast<std::size_t>(style)];
    }
    text::append_printable(out, text);
    if (is_styled) {
        out += "\033[0m";
    }
}

void TreeSink::append_result(std::string& out, bool has_raised, std::string_view value) const
{
    if (has_raised) {
        append(out, Style::Raised, value.empty() ? " raised" : " raised ");
        append(out, Style::Raised, value);
    } else if (!value.empty() && value != "(no value)") {
        out += " = ";
        append(out, Style::Value, value);
    }
}

void TreeSink::write_heading(const analysis::Track* track)
{
    std::string& out = output().buffer();
    if (!track) {
        out += "Records without a thread";
        return;
    }
    const analysis::Thread& thread = *track->thread;
    append(out, Style::Name,
           track->kind == analysis::TrackKind::Task
               ? fmt::format("Task {} of thread {}", label_of(*track), label_of(thread))
               : "Thread " + label_of(*track));
    append(out, Style::Plain, " in " + label_of(*thread.process));
    append(out, Style::Unfinished,
           thread.calls_cross ? ", whose calls cross: callers are inferred" : "");
}

// A call has its arguments after its name, so its place shows only if it has a namesake.
void TreeSink::fill_gap(const analysis::Function& function, char part)
{
    if (part != Place) {
        return append(output().buffer(), part == Name ? Style::Name : Style::Faint,
                      labels_.distinct_name_of(function));
    }
    const std::string_view place = labels_.place_of(function);
    const bool is_call = function.kind == analysis::FunctionKind::Traced;
    if (!place.empty() && (!is_call || labels_.has_namesake(function))) {
        std::string& out = output().buffer();
        out += is_call ? " in " : " (";
        append(out, Style::Faint, place);
        out += is_call ? "" : ")";
    }
}

std::string& TreeSink::start_line(std::optional<std::uint64_t> duration_ns, std::size_t depth)
{
    const std::string duration = duration_ns ? text::human_duration(*duration_ns) : "";
    std::string& out = sections_.text();
    // Room is left after `s`, so that the numbers line up.
    const std::size_t after = duration.ends_with(" s") ? 1 : 0;
    out.append(duration_columns - std::min(duration.size() + after, duration_columns), ' ');
    append(out, Style::Faint, duration);
    out.append(after + 2 + 2 * std::min(depth, deepest_indent), ' ');
    if (depth > deepest_indent) {
        append(out, Style::Faint, fmt::format("[{}] ", depth));
    }
    return out;
}

void TreeSink::release(const analysis::Track& track, FoldedLines& lines, std::size_t kept)
{
    using Kind = FoldedLines::Line::Kind;
    while (lines.size() > kept) {
        const FoldedLines::Line line = lines.take();
        std::string& out = start_line(line.duration_ns, line.depth);
        if (line.count > 1 && line.kind != Kind::Closing) {
            out.append(text::human_count(line.count)).append(" × ");
        }
        out.append(line.text).append(line.kind == Kind::Opening ? " {" : "");
        sections_.end_line(&track);
    }
}

void TreeSink::release_oldest(const analysis::Track& track, FoldedLines& lines)
{
    if (lines.size() >= 2 * lines_held) {
        release(track, lines, lines_held);
    }
}

void TreeSink::on_track_idle(const analysis::Track& track)
{
    if (auto idle = tracks_.extract(&track)) {
        release(track, idle.mapped(), 0);
    }
}

void TreeSink::on_begin(const analysis::Span& span)
{
    std::string out;
    analysis::DeferredText::append_gap(out, *span.function, Name);
    if (span.is_call() && shows_arguments(*span.function, span.args, span.kwargs)) {
        out += '(';
        append(out, Style::Plain, span.args);
        out += span.args.empty() || span.kwargs.empty() ? "" : ", ";
        append(out, Style::Plain, span.kwargs);
        out += ')';
    }
    if (!span.is_call() || !span.function->file.empty()) {
        analysis::DeferredText::append_gap(out, *span.function, Place);
    }
    if (span.called_at) {
        append(out, Style::Faint, " at " + analysis::label_of(*span.called_at));
    }
    FoldedLines& lines = tracks_[span.track];
    lines.open(std::move(out));
    release_oldest(*span.track, lines);
}

void TreeSink::on_end(const analysis::Span& span, const analysis::SpanEnd& end)
{
    FoldedLines& lines = tracks_[span.track];
    std::string out;
    if (!lines.is_in_leaf()) {
        analysis::DeferredText::append_gap(out = "} ", *span.function, ClosingName);
    }
    if (end.is_exit()) {
        append_result(out, end.outcome == analysis::SpanOutcome::Raised, end.value);
    } else if (end.outcome == analysis::SpanOutcome::Unfinished) {
        append(out, Style::Unfinished, " never returned");
    } else if (end.outcome == analysis::SpanOutcome::Cut) {
        append(out, Style::Unfinished,
               end.state == analysis::Unfinished::ProcessEnded  ? " ended with its process"
               : end.state == analysis::Unfinished::ThreadEnded ? " ended with its thread"
                                                                : " has no exit here");
    }
    const bool is_timed = end.is_duration_recorded || end.outcome == analysis::SpanOutcome::Sampled;
    lines.close(out, is_timed ? std::optional{end.duration_ns} : std::nullopt, end.is_exit());
    release_oldest(*span.track, lines);
}

void TreeSink::on_orphan_exit(const model::Stamp&, const analysis::Track* track,
                              const model::CallExit& exit)
{
    std::string out;
    append(out, Style::Name, exit.function);
    append(out, Style::Unfinished, "(entry missing)");
    append_result(out, exit.outcome == model::Outcome::Raised, exit.value);
    const auto duration_ns = exit.has_duration ? std::optional{exit.duration_ns} : std::nullopt;
    if (!track) {
        start_line(duration_ns, 0) += out;
        return sections_.end_line(nullptr);
    }
    tracks_[track].add(std::move(out), duration_ns);
    release_oldest(*track, tracks_[track]);
}

void TreeSink::on_instant_event(const analysis::Track& track, std::int64_t,
                                const model::InstantEvent& mark)
{
    std::string out;
    append(out, Style::Faint, fmt::format("* {}{}", mark.name, mark.text.empty() ? "" : " "));
    append(out, Style::Plain, mark.text);
    tracks_[&track].add(std::move(out), {});
    release_oldest(track, tracks_[&track]);
}

void TreeSink::on_depth_entry(const model::Stamp&, const model::DepthEntry& entry)
{
    append(start_line({}, static_cast<std::size_t>(std::max<std::int64_t>(entry.depth, 0))),
           Style::Name, entry.function);
    sections_.end_line(nullptr);
}

void TreeSink::on_edge(const model::Stamp&, const model::Edge& edge)
{
    std::string& out = start_line({}, 0);
    append(out, Style::Name, edge.caller);
    out += " calls ";
    append(out, Style::Name, edge.callee);
    sections_.end_line(nullptr);
}

void TreeSink::on_command_run(const model::Stamp&, const model::CommandRun& exec)
{
    std::string& out = start_line({}, 0);
    out += '$';
    for (const std::string_view word : exec.command) {
        out += ' ';
        append(out, Style::Name, word);
    }
    if (exec.has_exit_code) {
        append(out, exec.exit_code == 0 ? Style::Value : Style::Raised,
               fmt::format(" exited with {}", exec.exit_code));
    }
    sections_.end_line(nullptr);
}

void TreeSink::on_loss(const model::Stamp&, const model::Loss& loss)
{
    append(start_line({}, 0), Style::Unfinished,
           fmt::format("The tracer discarded {} {}",
                       loss.count ? text::human_count(*loss.count) : "some",
                       loss.whole_packets ? "packets" : "events"));
    sections_.end_line(nullptr);
}

// Someone is watching a live input, and a call that has not returned yet is what they look for.
void TreeSink::write_so_far()
{
    for (auto& [track, lines] : tracks_) {
        release(*track, lines, 0);
    }
    sections_.write();
}

void TreeSink::write_view()
{
    for (auto& [track, lines] : tracks_) {
        release(*track, lines, 0);
    }
    if (sections_.is_empty()) {
        components::warn_of_missing_spans(log(), spans());
    }
    sections_.write();
    if (!is_complete()) {
        output().write("\nIncomplete: the input stopped early, so open calls may have returned\n");
    }
}

} // namespace babelcall::plugin
