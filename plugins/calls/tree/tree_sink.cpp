#include "tree/tree_sink.hpp"

#include <cstdlib>

#include "analysis/labels.hpp"
#include "base/error.hpp"
#include "base/grown_to.hpp"
#include "text/escape.hpp"
#include "text/units.hpp"

namespace babelcall::plugin {
namespace {

constexpr std::size_t duration_columns = 8;
/// Deeper lines give their depth as a number, or the output would grow as its square.
constexpr std::size_t deepest_indent = 48;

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
      sections_{output()}, threadless_{sections_.add("Records without a thread")}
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

Section& TreeSink::section_of(const analysis::Track& track)
{
    Section*& section = base::grown_to(sections_by_track_, track.index);
    if (!section) {
        const analysis::Thread& thread = *track.thread;
        const std::string title =
            track.kind == analysis::TrackKind::Task
                ? fmt::format("Task {} of thread {}", track.name, analysis::label_of(thread))
                : "Thread " + track.name;
        std::string heading;
        append(heading, Style::Name, title);
        append(heading, Style::Plain, " in " + analysis::label_of(*thread.process));
        section = &sections_.add(std::move(heading));
    }
    return *section;
}

void TreeSink::start_line(std::string& out, std::string_view duration, std::size_t depth) const
{
    // Room is left after `s`, so that the numbers line up.
    const std::size_t after = duration.ends_with(" s") ? 1 : 0;
    out.append(duration_columns - std::min(duration.size() + after, duration_columns), ' ');
    append(out, Style::Faint, duration);
    out.append(after + 2 + 2 * std::min(depth, deepest_indent), ' ');
    if (depth > deepest_indent) {
        append(out, Style::Faint, fmt::format("[{}] ", depth));
    }
}

void TreeSink::end_line(Section& section)
{
    section.lines += '\n';
    sections_.note_lines(section);
}

void TreeSink::open_block(Section& section)
{
    if (!section.waiting.empty()) {
        start_line(section.lines, "", section.open_spans - 1);
        section.lines.append(section.waiting).append(" {");
        section.waiting.clear();
        end_line(section);
    }
}

void TreeSink::on_begin(const analysis::Span& span)
{
    Section& section = section_of(*span.track);
    open_block(section);
    ++section.open_spans;
    std::string& out = section.waiting;
    const std::string_view name = analysis::name_of(*span.function);
    append(out, Style::Name, name);
    if (span.is_call()) {
        out += '(';
        append(out, Style::Plain, span.args);
        out += span.args.empty() || span.kwargs.empty() ? "" : ", ";
        append(out, Style::Plain, span.kwargs);
        out += ')';
    } else if (const std::string_view place = analysis::place_of(*span.function); !place.empty()) {
        out += " (";
        append(out, Style::Faint, place);
        out += ')';
    }
}

void TreeSink::on_end(const analysis::Span& span, const analysis::SpanEnd& end)
{
    Section& section = section_of(*span.track);
    std::string& out = section.lines;
    const bool is_timed = end.is_duration_recorded || end.outcome == analysis::SpanOutcome::Sampled;
    start_line(out, is_timed ? text::human_duration(end.duration_ns) : "", --section.open_spans);
    if (section.waiting.empty()) {
        out += "} ";
        append(out, Style::Faint, analysis::name_of(*span.function));
    }
    out += section.waiting;
    section.waiting.clear();
    if (end.is_exit()) {
        append_result(out, end.outcome == analysis::SpanOutcome::Raised, end.value);
    } else if (end.outcome == analysis::SpanOutcome::Unfinished) {
        append(out, Style::Unfinished, " never returned");
    } else if (end.outcome == analysis::SpanOutcome::Cut) {
        append(out, Style::Unfinished, " has no exit here");
    }
    end_line(section);
}

void TreeSink::on_orphan_exit(const model::Stamp&, const analysis::Track* track,
                              const model::CallExit& exit)
{
    Section& section = track ? section_of(*track) : threadless_;
    open_block(section);
    std::string& out = section.lines;
    start_line(out, exit.has_duration ? text::human_duration(exit.duration_ns) : "",
               section.open_spans);
    append(out, Style::Name, exit.function);
    append(out, Style::Unfinished, "(entry missing)");
    append_result(out, exit.outcome == model::Outcome::Raised, exit.value);
    end_line(section);
}

void TreeSink::on_depth_entry(const model::Stamp&, const model::DepthEntry& entry)
{
    start_line(threadless_.lines, "",
               static_cast<std::size_t>(std::max<std::int64_t>(entry.depth, 0)));
    append(threadless_.lines, Style::Name, entry.function);
    end_line(threadless_);
}

void TreeSink::on_edge(const model::Stamp&, const model::Edge& edge)
{
    start_line(threadless_.lines, "", 0);
    append(threadless_.lines, Style::Name, edge.caller);
    threadless_.lines += " calls ";
    append(threadless_.lines, Style::Name, edge.callee);
    end_line(threadless_);
}

void TreeSink::on_exec(const model::Stamp&, const model::Exec& exec)
{
    std::string& out = threadless_.lines;
    start_line(out, "", 0);
    out += '$';
    for (const std::string_view word : exec.command) {
        out += ' ';
        append(out, Style::Name, word);
    }
    if (exec.has_exit_code) {
        append(out, exec.exit_code == 0 ? Style::Value : Style::Raised,
               fmt::format(" exited with {}", exec.exit_code));
    }
    end_line(threadless_);
}

void TreeSink::on_loss(const model::Stamp&, const model::Loss& loss)
{
    start_line(threadless_.lines, "", 0);
    append(threadless_.lines, Style::Unfinished,
           fmt::format("The tracer discarded {} {}",
                       loss.count ? text::human_count(*loss.count) : "some",
                       loss.whole_packets ? "packets" : "events"));
    end_line(threadless_);
}

// Someone is watching a live input, and a call that has not returned yet is what they look for.
void TreeSink::on_idle()
{
    for (Section& section : sections_.all()) {
        open_block(section);
    }
    sections_.write();
    SpanSink::on_idle();
}

void TreeSink::write_view()
{
    if (spans().catalog().tracks().empty() && threadless_.lines.empty() &&
        !threadless_.was_started) {
        components::warn_of_missing_spans(log(), spans());
    }
    sections_.write();
}

} // namespace babelcall::plugin
