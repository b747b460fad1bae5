#include "bt2/topology.hpp"

#include <algorithm>
#include <vector>

namespace babelcall::bt2 {
namespace {

bool has_mark(const bt_port* port, Role role)
{
    // A self port is a port; the library's own upcast does the reverse.
    return bt_self_component_port_get_data(reinterpret_cast<const bt_self_component_port*>(port)) ==
           own_port_mark(role);
}

bool reads_records(const bt_port* port)
{
    return has_mark(port, Role::ReadsRecords) || has_mark(port, Role::ReadsSpans);
}

bool is_own(const bt_port* port)
{
    return has_mark(port, Role::Plain) || has_mark(port, Role::Selects) ||
           has_mark(port, Role::Undated) || reads_records(port);
}

/// The port at the other end of a connection; null if there is none.
const bt_port* peer_of(const bt_port* port)
{
    const bt_connection* const connection = bt_port_borrow_connection_const(port);
    if (!connection) {
        return nullptr;
    }
    return bt_port_is_input(port)
               ? bt_port_output_as_port_const(bt_connection_borrow_upstream_port_const(connection))
               : bt_port_input_as_port_const(
                     bt_connection_borrow_downstream_port_const(connection));
}

std::string_view class_name_of(const bt_port* port)
{
    return bt_component_class_get_name(
        bt_component_borrow_class_const(bt_port_borrow_component_const(port)));
}

const bt_component_filter* filter_of(const bt_port* port)
{
    const bt_component* const component = bt_port_borrow_component_const(port);
    return bt_component_is_filter(component)
               ? reinterpret_cast<const bt_component_filter*>(component)
               : nullptr;
}

std::vector<const bt_port*> ports_feeding(const bt_component_filter* filter)
{
    std::vector<const bt_port*> ports;
    for (std::uint64_t i = 0; i < bt_component_filter_get_input_port_count(filter); ++i) {
        if (const bt_port* const peer = peer_of(bt_port_input_as_port_const(
                bt_component_filter_borrow_input_port_by_index_const(filter, i)))) {
            ports.push_back(peer);
        }
    }
    return ports;
}

/// Whether this is a port of a filter whose conditions a sink applies.
bool leaves_conditions(const bt_port* port)
{
    if (!has_mark(port, Role::Selects)) {
        return false;
    }
    const bt_port* const next = peer_of(bt_port_output_as_port_const(
        bt_component_filter_borrow_output_port_by_index_const(filter_of(port), 0)));
    return next && (has_mark(next, Role::ReadsSpans) || leaves_conditions(next));
}

void follow_down(const bt_port_output* output, Downstream& found, bool is_decoded = false)
{
    const bt_port* const input = peer_of(bt_port_output_as_port_const(output));
    if (!input) {
        return;
    }
    const std::string_view name = class_name_of(input);
    const bt_component_filter* const filter = filter_of(input);
    found.wants_only_records &=
        filter ? name == "muxer" || leaves_conditions(input) : reads_records(input);
    is_decoded |= filter ? is_own(input) : reads_records(input);
    found.decodes_batches &= is_decoded || (filter && name == "muxer");
    if (!filter) {
        found.has_own_sink |= is_own(input);
        found.may_print |= !is_own(input) && name != "dummy" && name != "fs";
        return;
    }
    const auto ports = ports_feeding(filter);
    // Another filter's output may be profiles too, so only a source counts.
    found.has_dated_neighbour |= std::ranges::any_of(ports, [](const bt_port* port) {
        return !filter_of(port) && !has_mark(port, Role::Undated);
    });
    found.is_muxed |= ports.size() > 1;
    found.own_port_count = std::max(found.own_port_count,
                                    static_cast<std::size_t>(std::ranges::count_if(ports, is_own)));
    for (std::uint64_t i = 0; i < bt_component_filter_get_output_port_count(filter); ++i) {
        follow_down(bt_component_filter_borrow_output_port_by_index_const(filter, i), found,
                    is_decoded);
    }
}

void follow_up(const bt_port* output, Producers& found, bool is_trimmed = false)
{
    const bt_component* const component = bt_port_borrow_component_const(output);
    const bool passes_all = leaves_conditions(output);
    if (passes_all) {
        found.conditions.push_back(static_cast<const Component*>(
            bt_self_component_get_data(reinterpret_cast<const bt_self_component*>(component))));
    }
    if (is_own(output) && !passes_all) {
        found.has_own = true;
    } else if (const bt_component_filter* const filter = filter_of(output)) {
        for (const bt_port* const port : ports_feeding(filter)) {
            follow_up(port, found, is_trimmed || class_name_of(output) == "trimmer");
        }
    } else {
        found.has_foreign = true;
        found.is_foreign_trimmed |= is_trimmed;
        if (is_trimmed && class_name_of(output) == "fs") {
            found.trimmed_ctf_source = bt_component_source_borrow_class_const(
                reinterpret_cast<const bt_component_source*>(component));
        }
    }
}

} // namespace

void* own_port_mark(Role role)
{
    // They are odd, so no other plugin's object lies there.
    const std::uintptr_t mark = 0xbabe1ca1 + 2 * static_cast<std::uintptr_t>(role);
    return reinterpret_cast<void*>(mark); // NOLINT(performance-no-int-to-ptr)
}

Downstream look_downstream(const bt_port_output* port)
{
    Downstream found;
    follow_down(port, found);
    found.applies_conditions = leaves_conditions(bt_port_output_as_port_const(port));
    return found;
}

Producers look_upstream(const bt_port_input* port)
{
    Producers found;
    follow_up(peer_of(bt_port_input_as_port_const(port)), found);
    return found;
}

} // namespace babelcall::bt2
