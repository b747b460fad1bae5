#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "io/descriptor.hpp"

// Pipes, FIFOs and sockets, which can be read only once.
namespace babelcall::io {

bool is_pipe(const std::string& path);

/// The bytes waiting in a pipe, without consuming them. Waits until `is_enough` accepts them or
/// the writer leaves, or for a few seconds after they last grew.
std::string peek_pipe(const std::string& path,
                      const std::function<bool(std::string_view)>& is_enough);

/// Opens any kind of file, without blocking. A pipe that was peeked at is open already.
Descriptor open_for_reading(const std::string& path);

/// Returns the events that occurred, or -1 after a signal.
int poll_input(const Descriptor& file, int timeout_ms);

} // namespace babelcall::io
