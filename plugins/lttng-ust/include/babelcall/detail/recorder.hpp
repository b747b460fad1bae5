// What call.hpp does while a recording runs. Functions that hold text are never inlined, so their
// buffers are gone from the stack before the traced function's body starts.
#pragma once

#include <babelcall/detail/abi.h>
#include <babelcall/render.hpp>

#include <cerrno>
#include <cstdlib>
#include <cxxabi.h>
#include <exception>
#include <string>
#include <typeinfo>

namespace babelcall::detail {

/// Nothing throws this. Its type_info is the library's, and notes each exception that it is
/// compared with. The destructor is never defined, so that compilers make no type_info of their
/// own.
struct __attribute__((visibility("default"))) ExceptionProbe {
    virtual ~ExceptionProbe();
};

// Objects built with other versions of this header may share a program, but not these symbols.
inline namespace layout_3 {

template <typename T>
struct Named {
    Text name;
    const T& value;
};

template <typename... Arguments>
BABELCALL_DETAIL_HELPER constexpr bool ignore(const Arguments&... /*arguments*/) noexcept
{
    return false;
}

/// Rendering runs the user's code, which must neither change errno nor record calls of its own.
class Rendering {
public:
    BABELCALL_DETAIL_HELPER Rendering() noexcept
        : saved_errno_{errno}, nested_{babelcall_mute_thread(true)}
    {}
    Rendering(const Rendering&) = delete;
    Rendering& operator=(const Rendering&) = delete;

    BABELCALL_DETAIL_HELPER ~Rendering()
    {
        babelcall_mute_thread(nested_);
        errno = saved_errno_;
    }

    [[nodiscard]] BABELCALL_DETAIL_HELPER bool nested() const noexcept { return nested_; }

private:
    int saved_errno_;
    bool nested_;
};

/// Integers that no Renderer claims run none of the user's code, and need no such care.
struct PlainRendering {
    [[nodiscard]] BABELCALL_DETAIL_HELPER static bool nested() noexcept { return false; }
};

template <typename... Values>
using RenderingOf =
    std::conditional_t<((std::is_integral_v<Values> && !satisfies<Customized, Values>)&&...),
                       PlainRendering, Rendering>;

template <typename T, typename Plain = std::remove_cv_t<T>>
inline constexpr bool is_plain_integer =
    std::is_integral_v<T> && !std::is_same_v<Plain, bool> && !std::is_same_v<Plain, char> &&
    !satisfies<Customized, Plain>;

/// What a Writer would give, with nothing to clean or cut.
template <typename T>
BABELCALL_DETAIL_HELPER std::size_t render_integer(char* destination, T value) noexcept
{
    auto rest = static_cast<std::make_unsigned_t<T>>(value);
    std::size_t size = 1;
    if constexpr (std::is_signed_v<T>) {
        if (value < 0) {
            *destination = '-';
            rest = 0 - rest;
            ++size;
        }
    }
    for (auto higher = rest; higher >= 10; higher /= 10) {
        ++size;
    }
    char* digit = destination + size;
    *digit = '\0';
    do {
        *--digit = static_cast<char>('0' + rest % 10);
        rest /= 10;
    } while (rest != 0);
    return size;
}

template <typename T>
BABELCALL_DETAIL_HELPER std::size_t render_by_writer(char* destination, const T& value)
{
    Writer writer;
#ifdef __cpp_exceptions
    try {
        writer.value(value);
    } catch (...) {
        // Thread cancellation unwinds with no C++ exception, and may not be stopped.
        if (!std::current_exception()) {
            throw;
        }
        writer.text("<unprintable>");
    }
#else
    writer.value(value);
#endif
    return writer.copy_to(destination);
}

/// Renders into BABELCALL_VALUE_SIZE bytes, and returns the length.
template <typename T>
BABELCALL_DETAIL_HELPER std::size_t render_value(char* destination, const T& value)
{
    if constexpr (is_plain_integer<T>) {
        return detail::render_integer(destination, +value);
    } else {
        return detail::render_by_writer(destination, value);
    }
}

/// Values with commas between them. `Parts` counts the values and their names.
template <std::size_t Parts>
class ArgumentList {
public:
    BABELCALL_DETAIL_HELPER ArgumentList() noexcept { text_[0] = '\0'; }

    template <typename T>
    BABELCALL_DETAIL_HELPER void add(const T& value)
    {
        separate();
        size_ += render_value(text_ + size_, value);
    }

    template <typename T>
    BABELCALL_DETAIL_HELPER void add(const Named<T>& argument)
    {
        separate();
        size_ += babelcall_copy_value(text_ + size_, argument.name.data, argument.name.size);
        text_[size_++] = '=';
        size_ += render_value(text_ + size_, argument.value);
    }

    [[nodiscard]] BABELCALL_DETAIL_HELPER const char* text() const noexcept { return text_; }

private:
    BABELCALL_DETAIL_HELPER void separate() noexcept
    {
        if (size_ > 0) {
            text_[size_++] = ',';
            text_[size_++] = ' ';
        }
    }

    std::size_t size_ = 0;
    char text_[Parts * (BABELCALL_VALUE_SIZE + 2) + 1];
};

template <typename Args, typename Kwargs, typename T>
BABELCALL_DETAIL_HELPER void add_argument([[maybe_unused]] Args& args,
                                          [[maybe_unused]] Kwargs& kwargs, const T& argument)
{
    if constexpr (is_instance<Named, T>) {
        kwargs.add(argument);
    } else {
        args.add(argument);
    }
}

template <typename... Arguments>
[[gnu::noinline]] BABELCALL_DETAIL_HELPER void record_entry(BabelcallCall& call, Text function,
                                                            const Arguments&... arguments)
{
    constexpr auto named_count =
        (std::size_t{0} + ... + std::size_t{is_instance<Named, Arguments>});
    ArgumentList<sizeof...(Arguments) - named_count> args;
    ArgumentList<2 * named_count> kwargs;
    if constexpr (sizeof...(Arguments) > 0) {
        const RenderingOf<Arguments...> rendering{};
        if (rendering.nested()) {
            return;
        }
        (add_argument(args, kwargs, arguments), ...);
    }
    babelcall_enter(&call, function.data, function.size, args.text(), kwargs.text());
}

template <typename T>
[[gnu::noinline]] BABELCALL_DETAIL_HELPER void record_result(BabelcallCall& call, const T& result)
{
    if (call.open != 0) {
        [[maybe_unused]] const RenderingOf<T> rendering{};
        char value[BABELCALL_VALUE_SIZE];
        render_value(value, result);
        babelcall_exit(&call, BABELCALL_RETURNED, value);
    }
}

BABELCALL_DETAIL_HELPER inline void write_type(Writer& writer, const std::type_info& type)
{
    char* const demangled = abi::__cxa_demangle(type.name(), nullptr, nullptr, nullptr);
    writer.text(demangled != nullptr ? demangled : type.name()).text(": ");
    std::free(demangled);
}

/// Records the exit of a call that an exception is leaving.
[[gnu::noinline]] BABELCALL_DETAIL_HELPER inline void record_exception(BabelcallCall& call)
{
    BabelcallThrown thrown = babelcall_take_thrown();
    // A thread's cancellation has no object.
    if (thrown.object == nullptr) {
        babelcall_exit(&call, BABELCALL_RAISED, BABELCALL_UNSEEN_EXCEPTION);
        return;
    }
    const Rendering rendering;
    Writer writer;
    write_type(writer, *static_cast<const std::type_info*>(thrown.type));
#ifdef __cpp_rtti
    if (babelcall_catch_as(&thrown, &typeid(std::exception))) {
        const char* const message = static_cast<const std::exception*>(thrown.object)->what();
        writer.text(message != nullptr ? message : "");
    } else if (babelcall_catch_as(&thrown, &typeid(const char*))) {
        writer.text(thrown.object != nullptr ? static_cast<const char*>(thrown.object) : "");
    } else if (babelcall_catch_as(&thrown, &typeid(std::string))) {
        writer.text(*static_cast<const std::string*>(thrown.object));
    } else if (babelcall_catch_as(&thrown, &typeid(int))) {
        writer.value(*static_cast<const int*>(thrown.object));
    } else
#endif
    {
        writer.text("(no message)");
    }
    char value[BABELCALL_VALUE_SIZE];
    writer.copy_to(value);
    babelcall_exit(&call, BABELCALL_RAISED, value);
}

/// A call that is still open when this is destroyed was left by an exception.
struct ExceptionExit {
    BabelcallCall& call;

    BABELCALL_DETAIL_HELPER ~ExceptionExit()
    {
        if (call.open != 0) {
            record_exception(call);
        }
    }
};

/// The object behind BABELCALL_SCOPE.
class Scope {
public:
    /// Lets a macro put a list of arguments, which may be empty, alone between parentheses.
    struct Entry {
        Scope& scope;
        Text function;

        template <typename... Arguments>
        BABELCALL_DETAIL_HELPER void enter(const Arguments&... arguments) const
        {
            scope.exceptions_at_entry_ = std::uncaught_exceptions();
            record_entry(scope.call_, function, arguments...);
        }
    };

    BABELCALL_DETAIL_HELPER Scope() noexcept { call_.open = 0; }
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;

    BABELCALL_DETAIL_HELPER ~Scope()
    {
        if (__builtin_expect(call_.open != 0, 0)) {
            leave();
        }
    }

    BABELCALL_DETAIL_HELPER Entry of(Text function) noexcept { return {*this, function}; }

private:
    [[gnu::noinline]] BABELCALL_DETAIL_HELPER void leave() noexcept
    {
        if (std::uncaught_exceptions() > exceptions_at_entry_) {
            babelcall_exit(&call_, BABELCALL_RAISED, BABELCALL_UNSEEN_EXCEPTION);
        } else {
            babelcall_exit(&call_, BABELCALL_RETURNED, BABELCALL_NO_VALUE);
        }
    }

    BabelcallCall call_;
    int exceptions_at_entry_;
};

/// A result that cannot be moved goes straight to the caller, so only its type is recorded.
template <typename T>
struct ImmovableExit {
    BabelcallCall& call;
    int exceptions_at_entry = std::uncaught_exceptions();

    BABELCALL_DETAIL_HELPER ~ImmovableExit()
    {
        if (call.open != 0 && std::uncaught_exceptions() == exceptions_at_entry) {
            record();
        }
    }

    [[gnu::noinline]] BABELCALL_DETAIL_HELPER void record() const noexcept
    {
        Writer writer;
        writer.text("<").text(name_of_type<T>).text(">");
        char value[BABELCALL_VALUE_SIZE];
        writer.copy_to(value);
        babelcall_exit(&call, BABELCALL_RETURNED, value);
    }
};

/// GCC builds a named result in the caller's storage only if it is in the function's outermost
/// block, so this cannot be a branch of call_and_exit().
template <typename Result, typename Body>
BABELCALL_DETAIL_HELPER Result call_for_object(BabelcallCall& call, Body&& body)
{
    Result result = static_cast<Body&&>(body)();
    record_result(call, result);
    return result;
}

/// It is never inlined, so that the body's destructors have run before the probe sees an exception.
template <typename Body, typename Result = std::invoke_result_t<Body>>
[[gnu::noinline]] BABELCALL_DETAIL_HELPER Result call_and_exit(BabelcallCall& call, Body&& body)
{
    using Object = std::remove_cv_t<Result>;
    if constexpr (std::is_void_v<Result>) {
        static_cast<Body&&>(body)();
        babelcall_exit(&call, BABELCALL_RETURNED, BABELCALL_NO_VALUE);
    } else if constexpr (std::is_reference_v<Result>) {
        Result result = static_cast<Body&&>(body)();
        record_result(call, result);
        return static_cast<Result>(result);
    } else if constexpr (std::is_move_constructible_v<Object>) {
        return call_for_object<Object>(call, static_cast<Body&&>(body));
    } else {
        const ImmovableExit<Object> on_return{call};
        return static_cast<Body&&>(body)();
    }
}

template <typename Body, typename... Arguments>
[[gnu::noinline]] BABELCALL_DETAIL_HELPER std::invoke_result_t<Body>
call_recorded(BabelcallCall& call, Text function, Body&& body, const Arguments&... arguments)
{
    call.open = 0;
    if (babelcall_recording()) {
        record_entry(call, function, arguments...);
    }
#ifdef __cpp_exceptions
    const ExceptionExit on_exception{call};
    try {
        return call_and_exit(call, static_cast<Body&&>(body));
    } catch (const ExceptionProbe&) {
        std::terminate();
    }
#else
    return call_and_exit(call, static_cast<Body&&>(body));
#endif
}

} // namespace layout_3
} // namespace babelcall::detail
