#pragma once

#include <functional>
#include <string>

#include "bt2/message.hpp"

namespace babelcall::bt2 {

/// Reads a CTF trace in a graph of its own, with `source`, the class source.ctf.fs. The events of
/// each stream come in order, for as long as `receive` returns true; there is none across streams.
/// What cannot be read is left out.
void read_stored_trace(const bt_component_class_source* source, const std::string& directory,
                       const std::function<bool(Message)>& receive);

} // namespace babelcall::bt2
