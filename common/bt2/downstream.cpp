#include "bt2/downstream.hpp"

#include "bt2/component.hpp"

namespace babelcall::bt2 {
namespace {

bool has_several_inputs(const bt_component_filter* filter)
{
    int connected = 0;
    for (std::uint64_t i = 0; i < bt_component_filter_get_input_port_count(filter); ++i) {
        connected += bt_port_is_connected(bt_port_input_as_port_const(
            bt_component_filter_borrow_input_port_by_index_const(filter, i)));
    }
    return connected > 1;
}

/// A component class does not tell its plugin, so names and help are all there is to go by.
bool may_print(const bt_component_class* sink)
{
    const std::string_view name = bt_component_class_get_name(sink);
    const bool is_ours =
        or_empty(bt_component_class_get_help(sink)).find(overview_page) != std::string_view::npos;
    return !is_ours && name != "dummy" && name != "fs";
}

void follow(const bt_port_output* port, Downstream& found)
{
    const bt_connection* const connection =
        bt_port_borrow_connection_const(bt_port_output_as_port_const(port));
    if (!connection) {
        return;
    }
    const bt_component* const next = bt_port_borrow_component_const(
        bt_port_input_as_port_const(bt_connection_borrow_downstream_port_const(connection)));
    if (!bt_component_is_filter(next)) {
        found.may_print |= may_print(bt_component_borrow_class_const(next));
        return;
    }
    const auto* const filter = reinterpret_cast<const bt_component_filter*>(next);
    found.is_muxed |= has_several_inputs(filter);
    for (std::uint64_t i = 0; i < bt_component_filter_get_output_port_count(filter); ++i) {
        follow(bt_component_filter_borrow_output_port_by_index_const(filter, i), found);
    }
}

} // namespace

Downstream look_downstream(const bt_port_output* port)
{
    Downstream found;
    follow(port, found);
    return found;
}

} // namespace babelcall::bt2
