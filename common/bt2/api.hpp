#pragma once

// With -fvisibility=hidden, Babeltrace 2.0's header would hide a plugin's entry points, and the
// plugin would be ignored in silence.
#pragma GCC visibility push(default)
#include <babeltrace2/babeltrace.h>
#pragma GCC visibility pop

#include <new>
#include <string_view>

namespace babelcall::bt2 {

/// For the library's constructors, which fail only when memory runs out.
template <typename T>
T* created(T* object)
{
    if (!object) {
        throw std::bad_alloc{};
    }
    return object;
}

/// For the library's setters, which fail only when memory runs out.
template <typename Status>
void check(Status status)
{
    if (static_cast<int>(status) != 0) {
        throw std::bad_alloc{};
    }
}

inline std::string_view or_empty(const char* text)
{
    return text ? text : "";
}

/// Base of the borrowed handles, which are passed by value and own nothing.
template <typename T>
class Handle {
public:
    using Raw = T;

    Handle() = default;
    explicit Handle(T* raw) : raw_{raw} {}

    /// Outside this folder, use it only as an identity.
    T* raw() const { return raw_; }
    explicit operator bool() const { return raw_ != nullptr; }
    bool operator==(const Handle&) const = default;

private:
    T* raw_ = nullptr;
};

} // namespace babelcall::bt2
