#include "bt2/stored_trace.hpp"

#include <exception>
#include <memory>
#include <span>

#include "bt2/value.hpp"
#include "bt2/version.hpp"

namespace babelcall::bt2 {
namespace {

struct StoredReading {
    const std::function<bool(Message)>& receive;
    std::exception_ptr failure;
};

bt_graph_simple_sink_component_consume_func_status consume_stored(bt_message_iterator* iterator,
                                                                  void* data) noexcept
{
    StoredReading& reading = *static_cast<StoredReading*>(data);
    bt_message_array_const messages = nullptr;
    std::uint64_t count = 0;
    if (bt_message_iterator_next(iterator, &messages, &count) !=
        BT_MESSAGE_ITERATOR_NEXT_STATUS_OK) {
        bt_current_thread_clear_error();
        return BT_GRAPH_SIMPLE_SINK_COMPONENT_CONSUME_FUNC_STATUS_END;
    }
    bool goes_on = !reading.failure;
    for (const bt_message* const raw : std::span{messages, count}) {
        try {
            const Message message{raw};
            goes_on = goes_on && (message.type() != MessageType::Event || reading.receive(message));
        } catch (...) {
            reading.failure = std::current_exception();
            goes_on = false;
        }
        bt_message_put_ref(raw);
    }
    return goes_on ? BT_GRAPH_SIMPLE_SINK_COMPONENT_CONSUME_FUNC_STATUS_OK
                   : BT_GRAPH_SIMPLE_SINK_COMPONENT_CONSUME_FUNC_STATUS_END;
}

} // namespace

void read_stored_trace(const bt_component_class_source* source, const std::string& directory,
                       const std::function<bool(Message)>& receive)
{
    const auto params = ValueBuilder::new_map();
    check(
        bt_value_array_append_string_element(params->add_array("inputs").raw(), directory.c_str()));
    StoredReading reading{receive};
    const std::unique_ptr<bt_graph, void (*)(const bt_graph*)> graph{
        created(bt_graph_create(greatest_mip_version)), &bt_graph_put_ref};
    const bt_component_source* files = nullptr;
    bool is_ready = bt_graph_add_source_component(graph.get(), source, "files", params->raw(),
                                                  BT_LOGGING_LEVEL_NONE, &files) >= 0;
    for (std::uint64_t i = 0; is_ready && i < bt_component_source_get_output_port_count(files);
         ++i) {
        const bt_component_sink* sink = nullptr;
        is_ready =
            bt_graph_add_simple_sink_component(graph.get(), std::to_string(i).c_str(), nullptr,
                                               consume_stored, nullptr, &reading, &sink) >= 0 &&
            bt_graph_connect_ports(
                graph.get(), bt_component_source_borrow_output_port_by_index_const(files, i),
                bt_component_sink_borrow_input_port_by_index_const(sink, 0), nullptr) >= 0;
    }
    if (!is_ready || bt_graph_run(graph.get()) < 0) {
        bt_current_thread_clear_error();
    }
    if (reading.failure) {
        std::rethrow_exception(reading.failure);
    }
}

} // namespace babelcall::bt2
