#pragma once

#include <string>

#include "formats/ouroboros/records.hpp"

// Each function appends one line of a `debug.info`, with Ouroboros's key order and no spaces.
namespace babelcall::ouroboros {

/// `t` is the record's `recorded_time`, and is left out if that is empty.
void append_line(std::string& out, const CallEntry& entry);
void append_line(std::string& out, const CallExit& exit);
void append_line(std::string& out, const CommandRun& exec);
void append_line(std::string& out, const DepthEntry& entry);
void append_line(std::string& out, const Edge& edge);
void append_line(std::string& out, const Other& other);

} // namespace babelcall::ouroboros
