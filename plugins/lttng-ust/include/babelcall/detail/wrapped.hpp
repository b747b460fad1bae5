// Calls and values as Ouroboros's C++ runtime writes them.
#pragma once

#if __cplusplus < 201703L
#error "Babelcall's Ouroboros runtime needs C++17 or later"
#endif

#include <babelcall/detail/abi.h>
#include <babelcall/detail/recorder.hpp>
#include <babelcall/detail/stream.hpp>

#include <exception>
#include <string>

namespace babelcall::detail::wrapped {

inline constexpr std::size_t max_value_bytes = 200;
inline constexpr std::size_t max_outcome_bytes = 600;
inline constexpr std::size_t max_argument_list_bytes = 3000;
inline constexpr const char* unseen_value = "<...>";

template <typename T>
using Insertable = decltype(std::declval<std::ostream&>() << std::declval<const T&>());

/// A stream would read past the end of a buffer that is yet to be filled.
template <typename T, typename Pointee = std::remove_cv_t<std::remove_pointer_t<T>>>
inline constexpr bool is_character_pointer = std::is_pointer_v<T> &&
                                             (std::is_same_v<Pointee, char> ||
                                              std::is_same_v<Pointee, signed char> ||
                                              std::is_same_v<Pointee, unsigned char>);

template <typename T>
using CharacterOwner =
    std::enable_if_t<is_character_pointer<typename T::element_type*>, SmartPointer<T>>;

template <typename T>
BABELCALL_DETAIL_HELPER void write(TextBuffer& text, const T& value)
{
    using Decayed = std::decay_t<const T>;
    // A stream would also take a stream buffer's contents away from the program.
    if constexpr (is_character_pointer<Decayed> ||
                  (std::is_pointer_v<T> && std::is_convertible_v<T, std::streambuf*>)) {
        const void* const address =
            const_cast<const void*>(static_cast<const volatile void*>(value));
        address != nullptr ? insert(text, address) : text.append("(null)");
    } else if constexpr (satisfies<CharacterOwner, T>) {
        wrapped::write(text, value.get());
    } else if constexpr (std::is_function_v<T>) {
        insert(text, &value);
    } else if constexpr (satisfies<Insertable, T>) {
        insert(text, value);
    } else {
        text.append(unseen_value);
    }
}

template <typename T>
[[gnu::noinline]] BABELCALL_DETAIL_HELPER std::string to_string(const T& value)
{
    const Rendering rendering;
    if (rendering.nested()) {
        return unseen_value;
    }
    try {
        TextBuffer text;
        wrapped::write(text, value);
        const std::string_view bytes = text.view();
        if (bytes.size() <= max_value_bytes) {
            return std::string{bytes};
        }
        // Back to the first byte of a character.
        std::size_t size = max_value_bytes;
        while (size > max_value_bytes - 3 && (bytes[size] & 0xc0) == 0x80) {
            --size;
        }
        return std::string{bytes.substr(0, size)} + "\xe2\x80\xa6";
    } catch (...) {
        // Thread cancellation unwinds with no C++ exception, and may not be stopped.
        if (!std::current_exception()) {
            throw;
        }
        return unseen_value;
    }
}

class Call {
public:
    BABELCALL_DETAIL_HELPER Call(const char* function, Text arguments)
    {
        call_.open = 0;
        if (BABELCALL_DETAIL_RECORDING()) {
            enter(function, arguments);
        }
    }

    Call(const Call&) = delete;
    Call& operator=(const Call&) = delete;

    BABELCALL_DETAIL_HELPER ~Call()
    {
        if (__builtin_expect(call_.open != 0, 0)) {
            leave();
        }
    }

    template <typename T>
    BABELCALL_DETAIL_HELPER void keep_result(const T& result)
    {
        if (__builtin_expect(call_.open != 0, 0)) {
            keep(BABELCALL_RETURNED, wrapped::to_string(result));
        }
    }

    /// Keeps the exception that is being handled.
    [[gnu::noinline]] BABELCALL_DETAIL_HELPER void note() noexcept
    {
        // Throwing a thread's cancellation again would end in a handler that cannot pass it on.
        if (call_.open == 0 || !std::current_exception()) {
            return;
        }
        const Rendering rendering;
        try {
            throw;
        } catch (const std::exception& error) {
            Writer writer;
            write_type(writer, *abi::__cxa_current_exception_type());
            const char* const message = error.what();
            writer.text(message != nullptr ? message : "");
            keep(BABELCALL_RAISED, writer.view());
        } catch (...) {
            keep(BABELCALL_RAISED, "unknown: (exception not derived from std::exception)");
        }
    }

private:
    [[gnu::noinline]] BABELCALL_DETAIL_HELPER void enter(Text function, Text arguments)
    {
        exceptions_at_entry_ = std::uncaught_exceptions();
        keep(BABELCALL_RETURNED, BABELCALL_NO_VALUE);
        char list[max_argument_list_bytes + 1];
        babelcall_copy_text(list, sizeof(list), arguments.data, arguments.size);
        babelcall_enter(&call_, function.data, function.size, list, "");
    }

    BABELCALL_DETAIL_HELPER void keep(BabelcallOutcome outcome, Text text) noexcept
    {
        outcome_ = outcome;
        babelcall_copy_text(value_, sizeof(value_), text.data, text.size);
    }

    [[gnu::noinline]] BABELCALL_DETAIL_HELPER void leave() noexcept
    {
        // Code from an older Ouroboros never calls note().
        if (outcome_ != BABELCALL_RAISED && std::uncaught_exceptions() > exceptions_at_entry_) {
            keep(BABELCALL_RAISED, BABELCALL_UNSEEN_EXCEPTION);
        }
        babelcall_exit(&call_, outcome_, value_);
    }

    BabelcallCall call_;
    int exceptions_at_entry_;
    BabelcallOutcome outcome_;
    char value_[max_outcome_bytes + 1];
};

} // namespace babelcall::detail::wrapped
