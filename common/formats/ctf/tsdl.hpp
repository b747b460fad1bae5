#pragma once

#include <string>

#include "formats/ctf/schema.hpp"

// The blocks of a metadata file, in the Trace Stream Description Language.
namespace babelcall::ctf::tsdl {

/// Starts the file.
std::string trace_block(const Uuid& uuid);
/// Keys may be any text.
std::string environment_block(const Environment& environment);
/// The clock's name must be an identifier.
std::string clock_block(const Clock& clock);
std::string stream_block(const StreamClass& stream);
std::string event_block(const EventClass& event);

} // namespace babelcall::ctf::tsdl
