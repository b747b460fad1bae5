#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "analysis/spans.hpp"
#include "formats/ctf/buffer.hpp"
#include "formats/ctf/trace_writer.hpp"

// The LTTng-UST events from which stock Trace Compass builds call stacks and names functions.
// An event is a context, then (unless it is a mark) the start of its payload, then the details.
namespace babelcall::plugin::ust {

enum EventId : std::uint32_t {
    FunctionEntry,
    FunctionExit,
    BinaryInfo,
    Mark,
    BriefEntry,
    BriefExit
};

/// Most entries and exits have short texts or none, and so a class whose lengths take one byte.
inline bool is_brief(std::string_view text)
{
    return text.size() <= UINT8_MAX;
}

/// Declares the environment, the clock and the classes.
ctf::StreamClass declare(ctf::TraceWriter& trace);

/// Printable ASCII: Trace Compass reads names as Latin-1, and fails on control characters.
std::string label(std::string_view text);

std::string context(std::int32_t pid, std::int32_t tid, std::string_view thread_label);

std::string entry_start(std::uint32_t address, std::string_view function_label);
void put_entry_details(ctf::Buffer& out, const analysis::Span& span, EventId id);

std::string exit_start(std::uint32_t address);
void put_exit_details(ctf::Buffer& out, const analysis::SpanEnd& end, EventId id);

void put_mark_details(ctf::Buffer& out, std::string_view name, std::string_view text);

std::string binary_info(std::uint32_t address, std::uint64_t size, std::string_view path);

} // namespace babelcall::plugin::ust
