#include "list/line_writer.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "analysis/display_names.hpp"
#include "base/time.hpp"
#include "text/csv.hpp"
#include "text/escape.hpp"
#include "text/units.hpp"

namespace babelcall::plugin::list {
namespace {

constexpr std::size_t duration_columns = 9;
constexpr std::size_t most_thread_columns = 40;
constexpr std::size_t deepest_indent = 24;

std::string_view name_of(Outcome outcome)
{
    constexpr std::array<std::string_view, 3> names{"returned", "raised", "unknown"};
    return names.at(static_cast<std::size_t>(outcome));
}

template <typename Integer>
void append_number(std::string& out, std::optional<Integer> number, std::string_view if_absent)
{
    if (number) {
        const fmt::format_int digits{*number};
        out.append(digits.data(), digits.size());
    } else {
        out += if_absent;
    }
}

void append_ending(std::string& out, const Call& call)
{
    if (call.outcome == Outcome::Raised) {
        out += call.value.empty() ? " raised" : " raised ";
        text::append_printable(out, call.value);
    } else if (call.outcome == Outcome::Unknown) {
        constexpr std::array fates{"in flight for", "left without returning after",
                                   "exit perhaps discarded, after", "ended with its process after",
                                   "ended with its thread after"};
        out += fmt::format(" {} {}", fates.at(static_cast<std::size_t>(call.state)),
                           text::human_duration(call.open_ns));
    } else if (!call.value.empty() && call.value != "(no value)") {
        out += " = ";
        text::append_printable(out, call.value);
    }
}

} // namespace

LineWriter::LineWriter(Format format, const analysis::Catalog& catalog, io::Output& output)
    : format_{format}, names_{catalog}, output_{output}
{
    if (format == Format::Csv) {
        output.write(
            "call_id,function,args,kwargs,outcome,value,started,duration_ns,thread,pid,depth\n");
    }
}

void LineWriter::write(const Call& call)
{
    std::string& out = output_.buffer();
    if (format_ == Format::Text) {
        append_text(out, call);
    } else if (format_ == Format::JsonLines) {
        append_json(out, call);
    } else {
        append_csv(out, call);
    }
    out += '\n';
    output_.end_record();
}

void LineWriter::append_instant(std::string& out, std::int64_t time)
{
    const bool is_before_second = time % base::ns_per_second < 0;
    const std::int64_t second = time / base::ns_per_second - (is_before_second ? 1 : 0);
    if (second_ != second) {
        second_ = second;
        const bool is_text = format_ == Format::Text;
        const absl::Time instant = absl::FromUnixSeconds(second);
        before_fraction_ =
            zone_.format(is_text ? "%Y-%m-%d %H:%M:%S." : "%Y-%m-%dT%H:%M:%S.", instant);
        after_fraction_ = is_text ? "" : zone_.format("%Ez", instant);
    }
    const std::int64_t ns =
        time % base::ns_per_second + (is_before_second ? base::ns_per_second : 0);
    // The leading 1 keeps the zeros after it.
    const fmt::format_int digits{(base::ns_per_second + ns) / base::ns_per_us};
    out.append(before_fraction_).append(digits.data() + 1, digits.size() - 1);
    out += after_fraction_;
}

void LineWriter::append_text(std::string& out, const Call& call)
{
    append_instant(out, call.started);
    const std::string duration = call.duration_ns ? text::human_duration(*call.duration_ns) : "";
    out.append(duration_columns - std::min(duration.size(), duration_columns - 1), ' ');
    out.append(duration).append(2, ' ');

    const std::size_t thread_start = out.size();
    text::append_printable(out, analysis::label_of(*call.thread));
    const std::size_t columns = std::min(out.size() - thread_start, most_thread_columns);
    thread_columns_ = std::max(thread_columns_, columns);
    out.append(thread_columns_ - columns + 2 + std::min<std::size_t>(call.depth, deepest_indent),
               ' ');

    text::append_printable(out, names_.distinct_name_of(*call.function));
    if (shows_arguments(*call.function, call.args, call.kwargs)) {
        out += '(';
        text::append_printable(out, call.args);
        out += call.args.empty() || call.kwargs.empty() ? "" : ", ";
        text::append_printable(out, call.kwargs);
        out += ')';
    }
    append_ending(out, call);
}

// The keys are constant, and writing them as such is much of this view's speed.
void LineWriter::append_json(std::string& out, const Call& call)
{
    const auto append_string = [&](std::string_view before, std::string_view value) {
        out += before;
        text::append_json_text(out, value);
    };
    append_string(R"({"call_id":")", call.call_id);
    append_string(R"(","function":")", call.function->name);
    append_string(R"(","args":")", call.args);
    append_string(R"(","kwargs":")", call.kwargs);
    out.append(R"(","outcome":")").append(name_of(call.outcome));
    if (call.outcome == Outcome::Unknown) {
        out += R"(","value":null,"started":")";
    } else {
        append_string(R"(","value":")", call.value);
        out += R"(","started":")";
    }
    append_instant(out, call.started);
    out += R"(","duration_ns":)";
    append_number(out, call.duration_ns, "null");
    append_string(R"(,"thread":")", call.thread->name);
    out += R"(","pid":)";
    append_number(out, call.thread->process->pid, "null");
    out += R"(,"depth":)";
    append_number(out, std::optional{call.depth}, "");
    out += '}';
}

void LineWriter::append_csv(std::string& out, const Call& call)
{
    for (const std::string_view cell :
         {call.call_id, std::string_view{call.function->name}, call.args, call.kwargs,
          name_of(call.outcome), call.value}) {
        text::append_csv_text(out, cell);
        out += ',';
    }
    append_instant(out, call.started);
    out += ',';
    append_number(out, call.duration_ns, "");
    out += ',';
    text::append_csv_text(out, call.thread->name);
    out += ',';
    append_number(out, call.thread->process->pid, "");
    out += ',';
    append_number(out, std::optional{call.depth}, "");
}

} // namespace babelcall::plugin::list
