#pragma once

#include <cstddef>
#include <vector>

#include "bt2/api.hpp"

// What the rest of the graph looks like from one port.
namespace babelcall::bt2 {

/// What our other components must know of the one that a port belongs to.
enum class Role {
    Plain,
    /// A sink that reads only the records that events stand for, whatever the events' form.
    ReadsRecords,
    /// The same, and it can apply the conditions of a filter just before it.
    ReadsSpans,
    /// Such a filter. Where such a sink follows, it passes everything on, and leaves its conditions
    /// to that sink, which has to pair the calls anyway.
    Selects,
    /// A source whose inputs hold no date.
    Undated,
};

class Component;

/// The user data of all our ports. A component does not tell its plugin, and the plugins share no
/// address, so this number is how they know each other.
void* own_port_mark(Role role = Role::Plain);

/// What an output port leads to.
struct Downstream {
    /// A component on the way has other inputs, which wait when this one is quiet.
    bool is_muxed = false;
    /// One of those may have dates.
    bool has_dated_neighbour = false;
    /// How many of our ports feed that component.
    std::size_t own_port_count = 0;
    bool has_own_sink = false;
    /// The sink may print on standard output without first erasing a progress bar.
    bool may_print = false;
    /// Only muxers and sinks that read records follow, with the filters that those stand in for.
    bool wants_only_records = true;
    /// The port is that of a filter whose conditions the sink applies.
    bool applies_conditions = false;
    /// Past the muxers comes such a sink or one of our filters, which name calls for themselves.
    bool decodes_batches = true;
};

Downstream look_downstream(const bt_port_output* port);

/// Who makes the messages that reach an input port, looking through other people's filters.
struct Producers {
    bool has_own = false;
    bool has_foreign = false;
    /// A trimmer drops other people's events before any component of ours has seen them.
    bool is_foreign_trimmed = false;
    /// The class of source.ctf.fs, if its events are among those.
    const bt_component_class_source* trimmed_ctf_source = nullptr;
    /// The filters whose conditions this sink is to apply, the nearest first. They may be destroyed
    /// before it is.
    std::vector<const Component*> conditions;
};

Producers look_upstream(const bt_port_input* port);

} // namespace babelcall::bt2
