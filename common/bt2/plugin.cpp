#include "bt2/plugin.hpp"

namespace babelcall::bt2::methods {
namespace {

template <typename Class>
Class& component_of(bt_self_component* self)
{
    return static_cast<Class&>(*static_cast<Component*>(bt_self_component_get_data(self)));
}

Iterator* iterator_of(bt_self_message_iterator* self)
{
    return static_cast<Iterator*>(bt_self_message_iterator_get_data(self));
}

int status_of(Flow flow)
{
    return flow == Flow::More ? status::ok : flow == Flow::Idle ? status::again : status::end;
}

} // namespace

std::string help_text(const ClassInfo& info, std::string_view full_name)
{
    return fmt::format("{}\n\n{}\nSee the babeltrace2-{}(7) and babelcall(7) manual pages.",
                       info.help, describe(info.params), full_name);
}

bt_component_class_sink_graph_is_configured_method_status connect(bt_self_component_sink* self)
{
    return guard<bt_component_class_sink_graph_is_configured_method_status>(
        as_component(self), [&] {
            component_of<Sink>(as_component(self)).connect();
            return status::ok;
        });
}

bt_component_class_sink_consume_method_status consume(bt_self_component_sink* self)
{
    return guard<bt_component_class_sink_consume_method_status>(as_component(self), [&] {
        return status_of(component_of<Sink>(as_component(self)).consume());
    });
}

void finalize_sink(bt_self_component_sink* self)
{
    component_of<Sink>(as_component(self)).stop();
    finalize(self);
}

bt_message_iterator_class_initialize_method_status
initialize_iterator(bt_self_message_iterator* self, bt_self_message_iterator_configuration* options,
                    bt_self_component_port_output* port)
{
    return guard<bt_message_iterator_class_initialize_method_status>(self, [&] {
        auto& producer = component_of<Producer>(bt_self_message_iterator_borrow_component(self));
        auto iterator = producer.iterate(
            {self, producer.port_index(port), bt_self_component_port_output_as_port_output(port)});
        bt_self_message_iterator_configuration_set_can_seek_forward(options,
                                                                    iterator->can_seek_forward());
        bt_self_message_iterator_set_data(self, iterator.release());
        return status::ok;
    });
}

void finalize_iterator(bt_self_message_iterator* self)
{
    delete iterator_of(self);
}

bt_message_iterator_class_next_method_status next(bt_self_message_iterator* self,
                                                  bt_message_array_const messages,
                                                  std::uint64_t capacity, std::uint64_t* count)
{
    return guard<bt_message_iterator_class_next_method_status>(
        self, [&] { return status_of(iterator_of(self)->next(messages, capacity, *count)); });
}

bt_message_iterator_class_can_seek_beginning_method_status
can_seek_beginning(bt_self_message_iterator* self, bt_bool* can_seek)
{
    return guard<bt_message_iterator_class_can_seek_beginning_method_status>(self, [&] {
        *can_seek = iterator_of(self)->can_seek_beginning();
        return status::ok;
    });
}

bt_message_iterator_class_seek_beginning_method_status
seek_beginning(bt_self_message_iterator* self)
{
    return guard<bt_message_iterator_class_seek_beginning_method_status>(
        self, [&] { return iterator_of(self)->restart() ? status::ok : status::again; });
}

} // namespace babelcall::bt2::methods
