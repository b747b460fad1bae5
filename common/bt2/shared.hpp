#pragma once

#include <utility>

#include "bt2/api.hpp"

namespace babelcall::bt2 {

#define BABELCALL_BT2_COUNTED(type)                                                                \
    inline void get_ref(const type* object)                                                        \
    {                                                                                              \
        type##_get_ref(object);                                                                    \
    }                                                                                              \
    inline void put_ref(const type* object)                                                        \
    {                                                                                              \
        type##_put_ref(object);                                                                    \
    }

BABELCALL_BT2_COUNTED(bt_clock_class)
BABELCALL_BT2_COUNTED(bt_event_class)
BABELCALL_BT2_COUNTED(bt_field_class)
BABELCALL_BT2_COUNTED(bt_integer_range_set_signed)
BABELCALL_BT2_COUNTED(bt_integer_range_set_unsigned)
BABELCALL_BT2_COUNTED(bt_message)
BABELCALL_BT2_COUNTED(bt_message_iterator)
BABELCALL_BT2_COUNTED(bt_packet)
BABELCALL_BT2_COUNTED(bt_stream)
BABELCALL_BT2_COUNTED(bt_stream_class)
BABELCALL_BT2_COUNTED(bt_trace)
BABELCALL_BT2_COUNTED(bt_trace_class)
BABELCALL_BT2_COUNTED(bt_value)

/// The owning form of a handle.
template <typename H>
class Shared {
public:
    Shared() = default;
    explicit Shared(H handle) : handle_{handle} { get_ref(handle_.raw()); }
    Shared(const Shared& other) : Shared{other.handle_} {}
    Shared(Shared&& other) noexcept : handle_{std::exchange(other.handle_, H{})} {}
    Shared& operator=(Shared other) noexcept
    {
        std::swap(handle_, other.handle_);
        return *this;
    }
    ~Shared()
    {
        if (handle_) {
            put_ref(handle_.raw());
        }
    }

    /// Takes over the reference that one of the library's constructors returned.
    static Shared adopt(typename H::Raw* raw)
    {
        Shared shared;
        shared.handle_ = H{created(raw)};
        return shared;
    }

    /// Hands the reference to the library.
    typename H::Raw* release() { return std::exchange(handle_, H{}).raw(); }

    H operator*() const { return handle_; }
    const H* operator->() const { return &handle_; }
    explicit operator bool() const { return static_cast<bool>(handle_); }

private:
    H handle_;
};

/// Owns a library object that needs no methods of its own.
template <typename T>
using Owned = Shared<Handle<T>>;

} // namespace babelcall::bt2
