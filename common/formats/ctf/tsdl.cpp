#include "formats/ctf/tsdl.hpp"

#include <fmt/format.h>

#include "formats/ctf/names.hpp"
#include "formats/ctf/packet.hpp"

namespace babelcall::ctf::tsdl {
namespace {

std::string literal(std::string_view text)
{
    std::string out = "\"";
    for (const char c : text) {
        if (c == '"' || c == '\\') {
            out += {'\\', c};
        } else if (c == '\n') {
            out += "\\n";
        } else if (static_cast<unsigned char>(c) < ' ') {
            out += fmt::format("\\{:03o}", static_cast<int>(c));
        } else {
            out += c;
        }
    }
    return out + '"';
}

std::string literal(const Uuid& uuid)
{
    const auto part = [&](std::size_t from, std::size_t to) {
        return fmt::format("{:02x}", fmt::join(uuid.data() + from, uuid.data() + to, ""));
    };
    return fmt::format("\"{}-{}-{}-{}-{}\"", part(0, 4), part(4, 6), part(6, 8), part(8, 10),
                       part(10, 16));
}

std::string unsigned_integer(unsigned bits, std::string_view clock = {})
{
    return fmt::format("integer {{ size = {}; align = {}; signed = false;{} }}", bits,
                       bits % 8 == 0 ? 8 : 1,
                       clock.empty() ? "" : fmt::format(" map = clock.{}.value;", clock));
}

std::string indent(unsigned depth)
{
    std::string tabs(depth, '\t');
    return tabs;
}

std::string specifier(const Type& type, unsigned depth);

std::string declarations(const std::vector<Member>& members, unsigned depth)
{
    std::string out;
    for (const Member& member : members) {
        const Type* type = &member.type;
        std::string lengths;
        for (; type->kind == Type::Kind::Array || type->kind == Type::Kind::Sequence;
             type = &type->members[0].type) {
            lengths += type->kind == Type::Kind::Array ? fmt::format("[{}]", type->length)
                                                       : fmt::format("[{}]", type->reference);
        }
        out += fmt::format("{}{} {}{};\n", indent(depth), specifier(*type, depth),
                           member.identifier, lengths);
    }
    return out;
}

std::string integer_specifier(const Type& type, unsigned depth)
{
    std::string integer =
        fmt::format("integer {{ size = {}; align = 8; signed = {}; base = {};{} }}", type.bytes * 8,
                    type.is_signed, type.base, type.is_utf8 ? " encoding = UTF8;" : "");
    if (type.labels.empty()) {
        return integer;
    }
    const auto bound = [&](std::uint64_t value) {
        return type.is_signed ? fmt::to_string(static_cast<std::int64_t>(value))
                              : fmt::to_string(value);
    };
    std::string out = fmt::format("enum : {} {{\n", integer);
    for (const Label& label : type.labels) {
        out += fmt::format("{}{} = {}{},\n", indent(depth + 1), literal(label.text),
                           bound(label.lower),
                           label.lower == label.upper ? "" : " ... " + bound(label.upper));
    }
    return out + indent(depth) + '}';
}

std::string specifier(const Type& type, unsigned depth)
{
    switch (type.kind) {
    case Type::Kind::Integer:
        return integer_specifier(type, depth);
    case Type::Kind::Real:
        return type.bytes == sizeof(float)
                   ? "floating_point { exp_dig = 8; mant_dig = 24; align = 8; }"
                   : "floating_point { exp_dig = 11; mant_dig = 53; align = 8; }";
    case Type::Kind::String:
        return "string";
    case Type::Kind::Variant:
        return fmt::format("variant <{}> {{\n{}{}}}", type.reference,
                           declarations(type.members, depth + 1), indent(depth));
    default:
        return fmt::format("struct {{\n{}{}}}", declarations(type.members, depth + 1),
                           indent(depth));
    }
}

std::string scope(std::string_view name, const std::optional<Type>& type)
{
    return type ? fmt::format("\t{} := {};\n", name, specifier(*type, 1)) : "";
}

std::string event_header(const StreamClass& stream)
{
    if (!stream.layout.has_clock) {
        return fmt::format("\tevent.header := struct {{\n\t\t{} id;\n\t}};\n",
                           unsigned_integer(32));
    }
    const EventHeader header{stream.layout};
    return fmt::format("\tevent.header := struct {{\n"
                       "\t\tenum : {} {{ compact = 0 ... {}, extended = {} }} id;\n"
                       "\t\tvariant <id> {{\n"
                       "\t\t\tstruct {{\n"
                       "\t\t\t\t{} timestamp;\n"
                       "\t\t\t}} compact;\n"
                       "\t\t\tstruct {{\n"
                       "\t\t\t\t{} id;\n"
                       "\t\t\t\t{} timestamp;\n"
                       "\t\t\t}} extended;\n"
                       "\t\t}} v;\n"
                       "\t}} align(8);\n",
                       unsigned_integer(header.id_bits()), header.extended_id() - 1,
                       header.extended_id(), unsigned_integer(header.time_bits(), stream.clock),
                       unsigned_integer(32), unsigned_integer(64, stream.clock));
}

} // namespace

std::string trace_block(const Uuid& uuid)
{
    return fmt::format("/* CTF 1.8 */\n\n"
                       "trace {{\n"
                       "\tmajor = 1;\n"
                       "\tminor = 8;\n"
                       "\tuuid = {0};\n"
                       "\tbyte_order = le;\n"
                       "\tpacket.header := struct {{\n"
                       "\t\t{1} magic;\n"
                       "\t\t{2} uuid[16];\n"
                       "\t\t{1} stream_id;\n"
                       "\t\t{3} stream_instance_id;\n"
                       "\t}};\n"
                       "}};\n",
                       literal(uuid), unsigned_integer(32), unsigned_integer(8),
                       unsigned_integer(64));
}

std::string environment_block(const Environment& environment)
{
    // A key that needs no change keeps its name, whatever the others become.
    UniqueNames keys;
    for (const EnvironmentEntry& entry : environment) {
        if (identifier(entry.key) == entry.key) {
            keys.claim(entry.key);
        }
    }
    std::string out = "\nenv {\n";
    for (const auto& [key, value] : environment) {
        const std::string name = identifier(key);
        const auto* const text = std::get_if<std::string>(&value);
        out += fmt::format("\t{} = {};\n", name == key ? name : keys.claim(name),
                           text ? literal(*text) : fmt::to_string(std::get<std::int64_t>(value)));
    }
    return out + "};\n";
}

std::string clock_block(const Clock& clock)
{
    std::string out = fmt::format("\nclock {{\n\tname = {};\n", literal(clock.name));
    if (clock.uuid) {
        out += fmt::format("\tuuid = {};\n", literal(*clock.uuid));
    }
    if (!clock.description.empty()) {
        out += fmt::format("\tdescription = {};\n", literal(clock.description));
    }
    return out + fmt::format("\tfreq = {};\n\tprecision = {};\n\toffset_s = {};\n\toffset = {};\n"
                             "\tabsolute = {};\n}};\n",
                             clock.frequency, clock.precision, clock.offset_seconds,
                             clock.offset_cycles, clock.starts_at_unix_epoch);
}

std::string stream_block(const StreamClass& stream)
{
    std::string out =
        fmt::format("\nstream {{\n\tid = {};\n\tpacket.context := struct {{\n", stream.id);
    for (const PacketField& field : packet_context_fields) {
        if (field.is_in(stream.layout)) {
            out +=
                fmt::format("\t\t{} {};\n",
                            unsigned_integer(64, field.is_time() ? stream.clock : ""), field.name);
        }
    }
    return out + declarations(stream.packet_context, 2) + "\t};\n" + event_header(stream) +
           scope("event.context", stream.event_context) + "};\n";
}

std::string event_block(const EventClass& event)
{
    std::string out = fmt::format("\nevent {{\n\tname = {};\n\tid = {};\n\tstream_id = {};\n",
                                  literal(event.name), event.id, event.stream_class_id);
    if (event.log_level) {
        out += fmt::format("\tloglevel = {};\n", *event.log_level);
    }
    if (!event.model_uri.empty()) {
        out += fmt::format("\tmodel.emf.uri = {};\n", literal(event.model_uri));
    }
    return out + scope("context", event.context) + scope("fields", event.payload) + "};\n";
}

} // namespace babelcall::ctf::tsdl
