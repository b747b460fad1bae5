#include "formats/ouroboros/record_builder.hpp"

#include <charconv>
#include <cstring>

#include "formats/ouroboros/locale_numbers.hpp"
#include "text/dates.hpp"

namespace babelcall::ouroboros {
namespace {

/// Compilers inline this, and call out for a string_view's `==`.
template <std::size_t Size>
bool is(std::string_view text, const char (&literal)[Size])
{
    return text.size() == Size - 1 && std::memcmp(text.data(), literal, Size - 1) == 0;
}

/// Leaves `value` alone if the text is empty. Spreadsheets and data frames turn 3 into 3.0.
template <typename Integer>
bool read_integer(std::string_view text, Integer& value)
{
    if (text.ends_with(".0")) {
        text.remove_suffix(2);
    }
    const char* const end = text.data() + text.size();
    const auto [stop, error] = std::from_chars(text.data(), end, value);
    return text.empty() || (error == std::errc{} && stop == end);
}

bool is_number(std::string_view text)
{
    double value = 0;
    const char* const end = text.data() + text.size();
    return std::from_chars(text.data(), end, value).ptr == end;
}

/// Each method returns why the record is malformed, or nothing.
struct Builder {
    const Fields& fields;
    std::uint64_t line;
    TimeReader& times;
    TextBlock& block;
    ParsedRecord& out;

    std::string_view time(std::string_view& text) const
    {
        text = fields[Key::T];
        const auto read = text.empty() ? RecordedTime{} : times.read(text, block);
        out.time = read.value_or(RecordedTime{});
        return read                              ? std::string_view{}
               : text::is_date_of_any_year(text) ? time_out_of_range
                                                 : unreadable_time;
    }

    std::string_view entry() const
    {
        std::int32_t cpu = -1;
        if (!is(fields[Key::Ci], "-1") && !read_integer(fields[Key::Ci], cpu)) {
            return "`ci` is not an integer";
        }
        if (fields[Key::Id].empty()) {
            auto& record =
                out.record.emplace<DepthEntry>(DepthEntry{fields[Key::Fn], 0, cpu, line});
            return !fields.has(Key::Dep)                           ? "an entry has no `id`"
                   : !read_integer(fields[Key::Dep], record.depth) ? "`dep` is not an integer"
                                                                   : "";
        }
        const auto ungrouped = ungroup_thread(fields[Key::Th]);
        out.record = CallEntry{.call_id = fields[Key::Id],
                               .thread = ungrouped ? block.keep(std::string_view{*ungrouped})
                                                   : fields[Key::Th],
                               .function = fields[Key::Fn],
                               .args = fields[Key::A],
                               .kwargs = fields[Key::K],
                               .cpu = cpu,
                               .input_line = line};
        return time(std::get<CallEntry>(out.record).recorded_time);
    }

    std::string_view exit() const
    {
        if (fields[Key::Id].empty()) {
            return "an exit has no `id`";
        }
        const bool has_duration = !fields[Key::D].empty();
        const auto duration = has_duration ? text::parse_seconds(fields[Key::D]) : 0;
        // A clock that was set back gives a negative one. The call has returned all the same.
        out.has_impossible_duration = !duration && is_number(fields[Key::D]);
        if (!duration && !out.has_impossible_duration) {
            return "`d` is not a duration in seconds";
        }
        const bool raised = fields.has(Key::X) && !(fields[Key::X].empty() && fields.has(Key::R));
        out.record = CallExit{.call_id = fields[Key::Id],
                              .function = fields[Key::Fn],
                              .value = fields[raised ? Key::X : Key::R],
                              .outcome = raised ? Outcome::Raised : Outcome::Returned,
                              .duration_ns = static_cast<std::uint64_t>(duration.value_or(0)),
                              .has_duration = has_duration && duration,
                              .input_line = line};
        // An exit needs no time, so an odd one is kept as text and does no harm.
        time(std::get<CallExit>(out.record).recorded_time);
        return {};
    }

    std::string_view exec() const
    {
        CommandRun record{.command = fields.command,
                          .has_exit_code = !fields[Key::Rc].empty(),
                          .standard_output = fields[Key::Out],
                          .standard_error = fields[Key::Err],
                          .input_line = line};
        if (const std::string_view whole = fields[Key::Cmd]; !whole.empty()) {
            record.command = block.keep(std::span{&whole, 1});
        }
        const bool has_integer_code = read_integer(fields[Key::Rc], record.exit_code);
        out.record = record;
        return has_integer_code ? "" : "`rc` is not an integer";
    }
};

} // namespace

void build_record(const Fields& fields, std::uint64_t line, TimeReader& times, TextBlock& block,
                  ParsedRecord& out)
{
    const Builder build{fields, line, times, block, out};
    const std::string_view kind = fields[Key::P];
    std::string_view problem;
    if (is(kind, "in")) {
        problem = build.entry();
    } else if (is(kind, "out")) {
        problem = build.exit();
    } else if (is(kind, "exec")) {
        problem = build.exec();
    } else if (is(kind, "e")) {
        out.record = Edge{fields[Key::Ca], fields[Key::Fn], line};
    } else {
        out.record = Other{.input_line = line};
    }
    if (!problem.empty()) {
        out.record = Malformed{line, problem};
    }
}

} // namespace babelcall::ouroboros
