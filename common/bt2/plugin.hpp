#pragma once

#include <memory>
#include <string>

#include "bt2/error.hpp"
#include "bt2/iterator.hpp"
#include "bt2/plugin_set.hpp"
#include "bt2/sink.hpp"
#include "bt2/version.hpp"

// The C methods of a component class, and the macros with which a plugin.cpp registers them.
namespace babelcall::bt2::methods {

std::string help_text(const ClassInfo& info, std::string_view full_name);

/// A self component of any kind is a `bt_self_component`; the library's own upcasts do the same.
template <typename Self>
bt_self_component* as_component(Self* self)
{
    return reinterpret_cast<bt_self_component*>(self);
}

template <typename Class, typename Self, typename Configuration>
bt_component_class_initialize_method_status initialize(Self* self, Configuration*,
                                                       const bt_value* params, void*)
{
    return guard<bt_component_class_initialize_method_status>(as_component(self), [&] {
        const Setup setup{as_component(self), Params{Value{params}, Class::info.params}};
        std::unique_ptr<Component> component;
        if constexpr (requires { Class::create(setup); }) {
            component = Class::create(setup);
        } else {
            component = std::make_unique<Class>(setup);
        }
        bt_self_component_set_data(setup.self, component.release());
        return status::ok;
    });
}

template <typename Self>
void finalize(Self* self)
{
    delete static_cast<Component*>(bt_self_component_get_data(as_component(self)));
}

template <typename SelfClass>
bt_component_class_get_supported_mip_versions_method_status
mip_versions(SelfClass* self, const bt_value*, void*, bt_logging_level,
             bt_integer_range_set_unsigned* versions)
{
    return guard<bt_component_class_get_supported_mip_versions_method_status>(
        reinterpret_cast<bt_self_component_class*>(self), [&] {
            check(bt_integer_range_set_unsigned_add_range(versions, 0, greatest_mip_version));
            return status::ok;
        });
}

/// A source's `query` returns nothing for an object that it does not know.
template <typename Class, typename SelfClass>
bt_component_class_query_method_status query(SelfClass* self, bt_private_query_executor* executor,
                                             const char* object, const bt_value* params, void*,
                                             const bt_value** result)
{
    return guard<bt_component_class_query_method_status>(
        reinterpret_cast<bt_self_component_class*>(self), [&] {
            *result = object == parameters_query ? list_parameters(Class::info.params).release()
                                                 : nullptr;
            if constexpr (requires { &Class::query; }) {
                *result = *result
                              ? *result
                              : Class::query({object, Value{params}, Logger{executor}}).release();
            }
            return *result ? BT_COMPONENT_CLASS_QUERY_METHOD_STATUS_OK
                           : BT_COMPONENT_CLASS_QUERY_METHOD_STATUS_UNKNOWN_OBJECT;
        });
}

bt_component_class_sink_graph_is_configured_method_status connect(bt_self_component_sink* self);
bt_component_class_sink_consume_method_status consume(bt_self_component_sink* self);
void finalize_sink(bt_self_component_sink* self);

bt_message_iterator_class_initialize_method_status
initialize_iterator(bt_self_message_iterator* self, bt_self_message_iterator_configuration* options,
                    bt_self_component_port_output* port);
void finalize_iterator(bt_self_message_iterator* self);
bt_message_iterator_class_next_method_status next(bt_self_message_iterator* self,
                                                  bt_message_array_const messages,
                                                  std::uint64_t capacity, std::uint64_t* count);
bt_message_iterator_class_can_seek_beginning_method_status
can_seek_beginning(bt_self_message_iterator* self, bt_bool* can_seek);
bt_message_iterator_class_seek_beginning_method_status
seek_beginning(bt_self_message_iterator* self);

} // namespace babelcall::bt2::methods

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names of types and identifiers.

/// Once per plugin, at global scope.
#define BABELCALL_PLUGIN(name, description)                                                        \
    BT_PLUGIN_MODULE();                                                                            \
    BT_PLUGIN(name);                                                                               \
    BT_PLUGIN_DESCRIPTION(description);                                                            \
    BT_PLUGIN_AUTHOR("The Babelcall project");                                                     \
    BT_PLUGIN_LICENSE("MIT");                                                                      \
    BT_PLUGIN_VERSION(BABELCALL_VERSION_MAJOR, BABELCALL_VERSION_MINOR, BABELCALL_VERSION_PATCH,   \
                      nullptr);                                                                    \
    namespace bt2_methods = babelcall::bt2::methods;                                               \
    static const std::string plugin_name = #name

#define BABELCALL_COMPONENT_CLASS(KIND, kind, Class, name)                                         \
    static const std::string help_of_##Class =                                                     \
        bt2_methods::help_text(Class::info, kind "." + plugin_name + "." name);                    \
    BT_PLUGIN_##KIND##_COMPONENT_CLASS_DESCRIPTION_WITH_ID(auto, Class, Class::info.description);  \
    BT_PLUGIN_##KIND##_COMPONENT_CLASS_HELP_WITH_ID(auto, Class, help_of_##Class.c_str());         \
    BT_PLUGIN_##KIND##_COMPONENT_CLASS_GET_SUPPORTED_MIP_VERSIONS_METHOD_WITH_ID(                  \
        auto, Class, bt2_methods::mip_versions);                                                   \
    BT_PLUGIN_##KIND##_COMPONENT_CLASS_QUERY_METHOD_WITH_ID(auto, Class,                           \
                                                            bt2_methods::query<Class>);            \
    BT_PLUGIN_##KIND##_COMPONENT_CLASS_INITIALIZE_METHOD_WITH_ID(auto, Class,                      \
                                                                 bt2_methods::initialize<Class>)

#define BABELCALL_PRODUCER_CLASS(KIND, kind, Class, name)                                          \
    BT_PLUGIN_##KIND##_COMPONENT_CLASS_WITH_ID(auto, Class, name, bt2_methods::next);              \
    BABELCALL_COMPONENT_CLASS(KIND, kind, Class, name);                                            \
    BT_PLUGIN_##KIND##_COMPONENT_CLASS_FINALIZE_METHOD_WITH_ID(auto, Class,                        \
                                                               bt2_methods::finalize);             \
    BT_PLUGIN_##KIND##_COMPONENT_CLASS_MESSAGE_ITERATOR_CLASS_INITIALIZE_METHOD_WITH_ID(           \
        auto, Class, bt2_methods::initialize_iterator);                                            \
    BT_PLUGIN_##KIND##_COMPONENT_CLASS_MESSAGE_ITERATOR_CLASS_FINALIZE_METHOD_WITH_ID(             \
        auto, Class, bt2_methods::finalize_iterator);                                              \
    BT_PLUGIN_##KIND##_COMPONENT_CLASS_MESSAGE_ITERATOR_CLASS_SEEK_BEGINNING_METHODS_WITH_ID(      \
        auto, Class, bt2_methods::seek_beginning, bt2_methods::can_seek_beginning)

/// In these three, `Class` is an unqualified name and `name` a string literal.
#define BABELCALL_SOURCE(Class, name) BABELCALL_PRODUCER_CLASS(SOURCE, "source", Class, name)
#define BABELCALL_FILTER(Class, name) BABELCALL_PRODUCER_CLASS(FILTER, "filter", Class, name)

#define BABELCALL_SINK(Class, name)                                                                \
    BT_PLUGIN_SINK_COMPONENT_CLASS_WITH_ID(auto, Class, name, bt2_methods::consume);               \
    BABELCALL_COMPONENT_CLASS(SINK, "sink", Class, name);                                          \
    BT_PLUGIN_SINK_COMPONENT_CLASS_GRAPH_IS_CONFIGURED_METHOD_WITH_ID(auto, Class,                 \
                                                                      bt2_methods::connect);       \
    BT_PLUGIN_SINK_COMPONENT_CLASS_FINALIZE_METHOD_WITH_ID(auto, Class, bt2_methods::finalize_sink)

// NOLINTEND(bugprone-macro-parentheses)
