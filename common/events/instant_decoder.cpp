#include "events/instant_decoder.hpp"

#include <iterator>

#include <absl/strings/str_replace.h>

#include "text/clean.hpp"

namespace babelcall::events {
namespace {

/// No more members or elements are added to a text of this many bytes.
constexpr std::size_t full_text = 1024;

void append_field(std::string& out, bt2::Field field);

void append_integer(std::string& out, bt2::Field field, bt2::FieldClass type)
{
    const bool is_signed = type.is_signed();
    const std::uint64_t bits =
        is_signed ? static_cast<std::uint64_t>(field.signed_integer()) : field.unsigned_integer();
    for (const bt2::Mapping& mapping : type.mappings()) {
        for (const bt2::Range& range : mapping.ranges) {
            if (bits - range.lower <= range.upper - range.lower) {
                return text::append_clean(out, mapping.label);
            }
        }
    }
    out += type.display_base() == 16 ? fmt::format("{:#x}", bits)
           : is_signed               ? std::to_string(field.signed_integer())
                                     : std::to_string(bits);
}

void append_members(std::string& out, bt2::Field structure)
{
    const bt2::FieldClass type = structure.type();
    const char* separator = "";
    for (std::uint64_t i = 0; i < type.member_count() && out.size() < full_text; ++i) {
        const std::string_view name = type.member(i).name;
        // LTTng adds one before each sequence.
        if (!name.starts_with('_') || !name.ends_with("_length")) {
            out += std::exchange(separator, ", ");
            text::append_clean(out, name);
            out += '=';
            append_field(out, structure.member(i));
        }
    }
}

void append_elements(std::string& out, bt2::Field array)
{
    for (std::uint64_t i = 0; i < array.length(); ++i) {
        out += i > 0 ? ", " : "";
        if (out.size() >= full_text) {
            out += "...";
            break;
        }
        append_field(out, array.element(i));
    }
}

void append_field(std::string& out, bt2::Field field)
{
    const bt2::FieldClass type = field.type();
    if (type.is_signed() || type.is_unsigned()) {
        append_integer(out, field, type);
    } else if (type.is_string()) {
        out += '"';
        text::append_clean(out, field.string());
        out += '"';
    } else if (type.is_float()) {
        fmt::format_to(std::back_inserter(out), "{}", field.single_real());
    } else if (type.is_double()) {
        fmt::format_to(std::back_inserter(out), "{}", field.double_real());
    } else if (type.is_boolean()) {
        out += field.boolean() ? "true" : "false";
    } else if (type.is_structure()) {
        out += '{';
        append_members(out, field);
        out += '}';
    } else if (type.is_array()) {
        out += '[';
        append_elements(out, field);
        out += ']';
    } else if (type.is_variant()) {
        append_field(out, field.selected());
    } else if (type.is_option() && field.content()) {
        append_field(out, field.content());
    } else {
        out += "...";
    }
}

/// Whether these events are a tracer's account of the process, not something that a thread did.
bool is_bookkeeping(std::string_view name)
{
    return name.starts_with("lttng_ust_statedump:") || name.starts_with("lttng_ust_lib:") ||
           name.starts_with("lttng_ust_dl:") || name.starts_with("babelcall:");
}

} // namespace

void InstantDecoder::describe(bt2::Trace trace, model::Origin& origin)
{
    if (trace.environment("domain").string() == "kernel") {
        kernel_origins_.insert(origin.index);
    }
}

Decode InstantDecoder::bind(bt2::EventClass type, bt2::StreamClass stream_type)
{
    const ThreadSlots slots{stream_type};
    if (!slots.tid || !stream_type.clock() || is_bookkeeping(type.name())) {
        return {};
    }
    const std::string name =
        absl::StrReplaceAll(text::clean(type.name()), {{"lttng_ust_tracef:event", "tracef"},
                                                       {"lttng_ust_tracelog:", "tracelog:"},
                                                       {"LTTNG_UST_TRACEPOINT_LOGLEVEL_", ""}});
    const bool is_message = name == "tracef" || name.starts_with("tracelog:");
    const StringSlot message{is_message ? type.payload() : bt2::FieldClass{}, "msg"};
    return [=, this](const model::Origin& origin, std::int64_t time, bt2::Event event) {
        // LTTng's own threads lock mutexes and allocate too.
        if (kernel_origins_.contains(origin.index) ||
            (name.starts_with("lttng_ust_") &&
             slots.name(event.common_context()).ends_with("-ust"))) {
            return;
        }
        text_.clear();
        if (message) {
            text::append_clean(text_, message(event.payload()));
        } else if (event.payload()) {
            append_members(text_, event.payload());
        }
        const model::Stamp stamp{origin, time};
        handler_.on_instant_event(stamp,
                                  {threads_.thread_of(stamp, slots, event).token, name, text_});
    };
}

} // namespace babelcall::events
