#pragma once

#include "bt2/api.hpp"

namespace babelcall::bt2 {

/// What an output port leads to.
struct Downstream {
    /// A component on the way has other inputs, which wait when this one is quiet.
    bool is_muxed = false;
    /// The sink may print on standard output without first erasing a progress bar.
    bool may_print = false;
};

Downstream look_downstream(const bt_port_output* port);

} // namespace babelcall::bt2
