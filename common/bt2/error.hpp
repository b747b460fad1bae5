#pragma once

#include <exception>
#include <memory>

#include "bt2/api.hpp"

namespace babelcall::bt2 {

/// Carries the error of a failed library call. No other call is allowed while an error is set,
/// so this takes it from the thread until the exception reaches `guard`.
class LibraryError : public std::exception {
public:
    explicit LibraryError(const char* message);

    const char* what() const noexcept override { return message_; }
    void give_back() const;

private:
    struct Causes;

    const char* message_;
    std::shared_ptr<Causes> causes_;
};

/// These turn the exception being handled into an error cause, and return a status code.
int report_exception(bt_self_component* actor) noexcept;
int report_exception(bt_self_component_class* actor) noexcept;
int report_exception(bt_self_message_iterator* actor) noexcept;

/// Values that all of the library's status enumerations share.
namespace status {
inline constexpr int ok = BT_MESSAGE_ITERATOR_CLASS_NEXT_METHOD_STATUS_OK;
inline constexpr int end = BT_MESSAGE_ITERATOR_CLASS_NEXT_METHOD_STATUS_END;
inline constexpr int again = BT_MESSAGE_ITERATOR_CLASS_NEXT_METHOD_STATUS_AGAIN;
inline constexpr int error = BT_MESSAGE_ITERATOR_CLASS_NEXT_METHOD_STATUS_ERROR;
inline constexpr int memory_error = BT_MESSAGE_ITERATOR_CLASS_NEXT_METHOD_STATUS_MEMORY_ERROR;
} // namespace status

/// The one bridge between C and C++: runs `body`, which returns a status code or throws.
template <typename Status, typename Actor, typename Body>
Status guard(Actor* actor, Body&& body) noexcept
{
    try {
        return static_cast<Status>(body());
    } catch (...) {
        return static_cast<Status>(report_exception(actor));
    }
}

} // namespace babelcall::bt2
