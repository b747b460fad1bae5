#include "ust_events.hpp"

#include <algorithm>
#include <array>

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include "text/clean.hpp"

namespace babelcall::plugin::ust {
namespace {

using ctf::Type;

constexpr unsigned address_bytes = 4;

unsigned length_bytes(EventId id)
{
    return id == BriefEntry || id == BriefExit ? 1 : 4;
}

/// Trace Compass decodes bytes that are marked as UTF-8, but never a string.
void add_text(std::vector<ctf::Member>& members, std::string_view name, EventId id)
{
    Type byte = Type::integer(1);
    byte.is_utf8 = true;
    const std::string length = fmt::format("__{}_length", name);
    members.push_back({length, Type::integer(length_bytes(id))});
    members.push_back({fmt::format("_{}", name), Type::sequence(byte, length)});
}

void put_text(ctf::Buffer& out, std::string_view text, EventId id)
{
    out.put_integer(text.size(), length_bytes(id));
    out.put_bytes(text);
}

Type address_type()
{
    return Type::integer(address_bytes, false, 16);
}

Type entry_payload(EventId id)
{
    std::vector<ctf::Member> members{{"_addr", address_type()}, {"_name", Type::string()}};
    add_text(members, "args", id);
    add_text(members, "kwargs", id);
    if (id == FunctionEntry) {
        add_text(members, "function", id);
        add_text(members, "symbol", id);
    }
    return Type::structure(std::move(members));
}

Type exit_payload(EventId id)
{
    using enum analysis::SpanOutcome;
    Type outcome = Type::integer(1);
    for (const auto& [value, name] :
         {std::pair{Returned, "returned"}, std::pair{Raised, "raised"}, std::pair{Cut, "cut"},
          std::pair{Unfinished, "unfinished"}, std::pair{Sampled, "sampled"}}) {
        const auto number = static_cast<std::uint64_t>(value);
        outcome.labels.push_back({name, number, number});
    }
    std::vector<ctf::Member> members{{"_addr", address_type()}, {"_outcome", outcome}};
    add_text(members, "value", id);
    return Type::structure(std::move(members));
}

Type mark_payload()
{
    std::vector<ctf::Member> members;
    add_text(members, "name", Mark);
    add_text(members, "text", Mark);
    return Type::structure(std::move(members));
}

Type binary_info_payload()
{
    return Type::structure({{"_baddr", Type::integer(8, false, 16)},
                            {"_memsz", Type::integer(8)},
                            {"_path", Type::string()},
                            {"_is_pic", Type::integer(1)},
                            {"_has_build_id", Type::integer(1)},
                            {"_has_debug_link", Type::integer(1)}});
}

} // namespace

ctf::StreamClass declare(ctf::TraceWriter& trace)
{
    // These select the LTTng-UST trace type, and the names of events that it expects.
    trace.set_environment({{"domain", "ust"},
                           {"tracer_name", "lttng-ust"},
                           {"tracer_major", 2},
                           {"tracer_minor", 13}});
    // Trace Compass rounds the times of a slower clock.
    ctf::StreamClass stream{.clock = trace.add_clock({.name = "monotonic"})};
    stream.event_context = Type::structure({{"_vpid", Type::integer(4, true)},
                                            {"_vtid", Type::integer(4, true)},
                                            {"_procname", Type::string()}});
    trace.declare(stream);
    const auto declare_event = [&](EventId id, const char* name, Type payload) {
        ctf::EventClass event;
        event.id = id;
        event.name = name;
        event.payload = std::move(payload);
        trace.declare(event);
    };
    for (const auto& [entry, exit] :
         {std::pair{FunctionEntry, FunctionExit}, std::pair{BriefEntry, BriefExit}}) {
        declare_event(entry, "lttng_ust_cyg_profile:func_entry", entry_payload(entry));
        declare_event(exit, "lttng_ust_cyg_profile:func_exit", exit_payload(exit));
    }
    declare_event(BinaryInfo, "lttng_ust_statedump:bin_info", binary_info_payload());
    declare_event(Mark, "mark", mark_payload());
    return stream;
}

std::string label(std::string_view text)
{
    // Every entry repeats two labels.
    constexpr std::size_t longest = 500;
    std::string out;
    while (!text.empty()) {
        if (out.size() >= longest) {
            return out + "...";
        }
        const text::CodePoint next = text::decode_utf8(text);
        if (next.length > 1) {
            const auto value = static_cast<std::uint32_t>(next.value);
            out += value > UINT16_MAX ? fmt::format("\\U{:08x}", value)
                                      : fmt::format("\\u{:04x}", value);
        } else if (absl::ascii_isprint(text[0])) {
            out += text[0];
        } else {
            out += fmt::format("\\x{:02x}", static_cast<unsigned char>(text[0]));
        }
        text.remove_prefix(std::max<std::size_t>(next.length, 1));
    }
    return out.find_first_not_of(' ') == std::string::npos ? "(unnamed)" : out;
}

std::string context(std::int32_t pid, std::int32_t tid, std::string_view thread_label)
{
    ctf::Buffer out;
    out.put_integer(static_cast<std::uint32_t>(pid), 4);
    out.put_integer(static_cast<std::uint32_t>(tid), 4);
    out.put_string(thread_label);
    return std::string{out.bytes()};
}

std::string entry_start(std::uint32_t address, std::string_view function_label)
{
    // The XML analysis shows `name`, and would take one such as `add` for an address.
    const bool looks_hexadecimal = std::ranges::all_of(function_label, absl::ascii_isxdigit);
    ctf::Buffer out;
    out.put_integer(address, address_bytes);
    out.put_bytes(function_label);
    out.put_string(looks_hexadecimal ? "()" : "");
    return std::string{out.bytes()};
}

void put_entry_details(ctf::Buffer& out, const analysis::Span& span, EventId id)
{
    put_text(out, span.args, id);
    put_text(out, span.kwargs, id);
    if (id == FunctionEntry) {
        put_text(out, span.function->symbol.empty() ? "" : span.function->name, id);
        put_text(out, span.function->symbol, id);
    }
}

std::string exit_start(std::uint32_t address)
{
    ctf::Buffer out;
    out.put_integer(address, address_bytes);
    return std::string{out.bytes()};
}

void put_exit_details(ctf::Buffer& out, const analysis::SpanEnd& end, EventId id)
{
    out.put_integer(static_cast<std::uint64_t>(end.outcome), 1);
    put_text(out, end.value, id);
}

void put_mark_details(ctf::Buffer& out, std::string_view name, std::string_view text)
{
    put_text(out, name, Mark);
    put_text(out, text, Mark);
}

std::string binary_info(std::uint32_t address, std::uint64_t size, std::string_view path)
{
    ctf::Buffer out;
    out.put_integer(address, 8);
    out.put_integer(size, 8);
    out.put_string(path);
    out.put_integer(1, 1);
    out.put_integer(0, 1);
    out.put_integer(0, 1);
    return std::string{out.bytes()};
}

} // namespace babelcall::plugin::ust
