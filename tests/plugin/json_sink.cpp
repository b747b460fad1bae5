#include "json_sink.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "text/escape.hpp"

namespace babelcall::test {

void JsonSink::on_message(bt2::Message message)
{
    // The release library does not check the order of messages.
    const auto time = message.time();
    if (time && time < latest_time_) {
        throw base::Error{"Time went back from {} to {}", *latest_time_, *time};
    }
    latest_time_ = time ? time : latest_time_;
    if (message.type() != bt2::MessageType::Event) {
        return;
    }
    std::string& out = output_.buffer();
    out += '{';
    if (const bt2::Field payload = message.event().payload()) {
        append_members(payload);
    }
    out += "\"@name\":";
    text::append_json_string(out, message.event().type().name());
    output_.print(",\"@time\":{}}}\n", time ? fmt::to_string(*time) : "null");
}

void JsonSink::append_members(bt2::Field structure)
{
    for (std::uint64_t i = 0; i < structure.type().member_count(); ++i) {
        text::append_json_string(output_.buffer(), structure.type().member(i).name);
        output_.buffer() += ':';
        append(structure.member(i));
        output_.buffer() += ',';
    }
}

void JsonSink::append(bt2::Field field)
{
    std::string& out = output_.buffer();
    const auto close = [&](char bracket) {
        if (out.back() == ',') {
            out.pop_back();
        }
        out += bracket;
    };
    const bt2::FieldClass type = field.type();
    if (type.is_string()) {
        text::append_json_string(out, field.string());
    } else if (type.is_signed()) {
        out += fmt::to_string(field.signed_integer());
    } else if (type.is_unsigned()) {
        out += fmt::to_string(field.unsigned_integer());
    } else if (type.is_boolean()) {
        out += fmt::to_string(field.boolean());
    } else if (type.is_structure()) {
        out += '{';
        append_members(field);
        close('}');
    } else if (type.is_array()) {
        out += '[';
        for (std::uint64_t i = 0; i < field.length(); ++i) {
            append(field.element(i));
            out += ',';
        }
        close(']');
    } else {
        out += "null";
    }
}

} // namespace babelcall::test
