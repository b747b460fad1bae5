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

template <typename T>
struct Named {
    std::string_view name;
    const T& value;
};

template <typename... Arguments>
constexpr bool ignore(const Arguments&... /*arguments*/) noexcept
{
    return false;
}

/// Rendering runs the user's code, which must neither change errno nor record calls of its own.
class Rendering {
public:
    Rendering() noexcept : saved_errno_{errno}, nested_{babelcall_mute_thread(true)} {}
    Rendering(const Rendering&) = delete;
    Rendering& operator=(const Rendering&) = delete;

    ~Rendering()
    {
        babelcall_mute_thread(nested_);
        errno = saved_errno_;
    }

    [[nodiscard]] bool nested() const noexcept { return nested_; }

private:
    int saved_errno_;
    bool nested_;
};

/// Integers that no Renderer claims run none of the user's code, and need no such care.
struct PlainRendering {
    [[nodiscard]] static bool nested() noexcept { return false; }
};

template <typename... Values>
using RenderingOf =
    std::conditional_t<((std::is_integral_v<Values> && !satisfies<Customized, Values>)&&...),
                       PlainRendering, Rendering>;

/// Renders into BABELCALL_VALUE_SIZE bytes, and returns the length.
template <typename T>
std::size_t render_value(char* destination, const T& value)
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
    return babelcall_copy_value(destination, writer.view().data(), writer.view().size());
}

/// Values with commas between them. `Parts` counts the values and their names.
template <std::size_t Parts>
class ArgumentList {
public:
    ArgumentList() noexcept { text_[0] = '\0'; }

    template <typename T>
    void add(const T& value)
    {
        separate();
        size_ += render_value(text_ + size_, value);
    }

    template <typename T>
    void add(const Named<T>& argument)
    {
        separate();
        size_ += babelcall_copy_value(text_ + size_, argument.name.data(), argument.name.size());
        text_[size_++] = '=';
        size_ += render_value(text_ + size_, argument.value);
    }

    [[nodiscard]] const char* text() const noexcept { return text_; }

private:
    void separate() noexcept
    {
        if (size_ > 0) {
            text_[size_++] = ',';
            text_[size_++] = ' ';
        }
    }

    std::size_t size_ = 0;
    char text_[Parts * (BABELCALL_VALUE_SIZE + 2) + 1];
};

template <typename... Arguments>
[[gnu::noinline]] void record_entry(BabelcallCall& call, std::string_view function,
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
        const auto lists = std::tie(args, kwargs);
        (std::get<(is_instance<Named, Arguments> ? 1 : 0)>(lists).add(arguments), ...);
    }
    babelcall_enter(&call, function.data(), function.size(), args.text(), kwargs.text());
}

template <typename T>
[[gnu::noinline]] void record_result(BabelcallCall& call, const T& result)
{
    if (call.open != 0) {
        [[maybe_unused]] const RenderingOf<T> rendering{};
        char value[BABELCALL_VALUE_SIZE];
        render_value(value, result);
        babelcall_exit(&call, BABELCALL_RETURNED, value);
    }
}

#ifdef __cpp_exceptions

inline void describe_current_exception(Writer& writer)
{
    const char* const mangled = abi::__cxa_current_exception_type()->name();
    char* const demangled = abi::__cxa_demangle(mangled, nullptr, nullptr, nullptr);
    const std::string_view type = demangled != nullptr ? demangled : mangled;
    writer.text(type).text(": ");
    std::free(demangled);

    const auto message = [&writer](const char* text) { writer.text(text != nullptr ? text : ""); };
    try {
        throw;
    } catch (const std::exception& error) {
        message(error.what());
    } catch (const char* text) {
        message(text);
    } catch (const std::string& text) {
        writer.text(text);
    } catch (int code) {
        writer.value(code);
    } catch (...) {
        message("(no message)");
    }
}

/// Must be called from a handler.
[[gnu::noinline]] inline void record_exception(BabelcallCall& call)
{
    if (call.open == 0) {
        return;
    }
    if (!std::current_exception()) {
        babelcall_exit(&call, BABELCALL_RAISED, BABELCALL_UNSEEN_EXCEPTION);
        return;
    }
    const Rendering rendering;
    Writer writer;
    describe_current_exception(writer);
    char value[BABELCALL_VALUE_SIZE];
    babelcall_copy_value(value, writer.view().data(), writer.view().size());
    babelcall_exit(&call, BABELCALL_RAISED, value);
}

#endif

/// The object behind BABELCALL_SCOPE.
class Scope {
public:
    /// Lets a macro put a list of arguments, which may be empty, alone between parentheses.
    struct Entry {
        Scope& scope;
        std::string_view function;

        template <typename... Arguments>
        void enter(const Arguments&... arguments) const
        {
            scope.exceptions_at_entry_ = std::uncaught_exceptions();
            record_entry(scope.call_, function, arguments...);
        }
    };

    Scope() noexcept { call_.open = 0; }
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;

    ~Scope()
    {
        if (__builtin_expect(call_.open != 0, 0)) {
            leave();
        }
    }

    Entry of(std::string_view function) noexcept { return {*this, function}; }

private:
    [[gnu::noinline]] void leave() noexcept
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

    ~ImmovableExit()
    {
        if (call.open != 0 && std::uncaught_exceptions() == exceptions_at_entry) {
            record();
        }
    }

    [[gnu::noinline]] void record() const noexcept
    {
        Writer writer;
        writer.text("<").text(type_name<T>()).text(">");
        char value[BABELCALL_VALUE_SIZE];
        babelcall_copy_value(value, writer.view().data(), writer.view().size());
        babelcall_exit(&call, BABELCALL_RETURNED, value);
    }
};

/// GCC builds a named result in the caller's storage only if it is in the function's outermost
/// block, so this cannot be a branch of call_and_exit().
template <typename Result, typename Body>
Result call_for_object(BabelcallCall& call, Body&& body)
{
    Result result = std::forward<Body>(body)();
    record_result(call, result);
    return result;
}

template <typename Body, typename Result = std::invoke_result_t<Body>>
Result call_and_exit(BabelcallCall& call, Body&& body)
{
    using Object = std::remove_cv_t<Result>;
    if constexpr (std::is_void_v<Result>) {
        std::forward<Body>(body)();
        babelcall_exit(&call, BABELCALL_RETURNED, BABELCALL_NO_VALUE);
    } else if constexpr (std::is_reference_v<Result>) {
        Result result = std::forward<Body>(body)();
        record_result(call, result);
        return static_cast<Result>(result);
    } else if constexpr (std::is_move_constructible_v<Object>) {
        return call_for_object<Object>(call, std::forward<Body>(body));
    } else {
        const ImmovableExit<Object> on_return{call};
        return std::forward<Body>(body)();
    }
}

template <typename Body, typename... Arguments>
[[gnu::noinline]] std::invoke_result_t<Body> call_recorded(std::string_view function, Body&& body,
                                                           const Arguments&... arguments)
{
    BabelcallCall call;
    call.open = 0;
    record_entry(call, function, arguments...);
#ifdef __cpp_exceptions
    try {
        return call_and_exit(call, std::forward<Body>(body));
    } catch (...) {
        record_exception(call);
        throw;
    }
#else
    return call_and_exit(call, std::forward<Body>(body));
#endif
}

} // namespace babelcall::detail
