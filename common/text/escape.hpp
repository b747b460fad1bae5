#pragma once

#include <string>
#include <string_view>

// Text from a trace, made safe for an output.
namespace babelcall::text {

/// Appends a quoted JSON string that is valid whatever the bytes, and inert on a terminal.
void append_json_string(std::string& out, std::string_view text);
/// The same, without the quotes.
void append_json_text(std::string& out, std::string_view text);

/// Appends text on one line, with everything that could steer a terminal escaped.
void append_printable(std::string& out, std::string_view text);
std::string printable(std::string_view text);
/// The printable start of a text, for a message.
std::string excerpt(std::string_view text, std::size_t max_bytes = 60);

} // namespace babelcall::text
