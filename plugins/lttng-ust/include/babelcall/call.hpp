// Records the calls of C++ functions through LTTng. See babelcall-ust(3).
//
//     void load(const std::string& path) {
//         BABELCALL_SCOPE(path);
//     }
//
//     double average(const std::vector<int>& values) {
//         return babelcall::trace("average", [&] { return mean(values); }, values);
//     }
#pragma once

#if __cplusplus < 201703L
#error "<babelcall/call.hpp> needs C++17 or later"
#endif

#include <babelcall/detail/function_name.hpp>
#include <babelcall/detail/recorder.hpp>
#include <babelcall/render.hpp>

#include <string_view>
#include <utility>

namespace babelcall {

/// Marks an argument of BABELCALL_SCOPE or trace() to be recorded in `kwargs`, as `name=value`.
template <typename T>
BABELCALL_DETAIL_HELPER constexpr detail::Named<T> named(detail::Text name, const T& value) noexcept
{
    return {name, value};
}

// The two forms of trace() have different symbols, so one program can hold both.
#ifdef BABELCALL_DISABLE

inline namespace compiled_out {

template <typename Body, typename... Arguments>
BABELCALL_DETAIL_HELPER decltype(auto) trace(detail::Text /*function*/, Body&& body,
                                             const Arguments&... /*arguments*/)
{
    return static_cast<Body&&>(body)();
}

} // namespace compiled_out

#define BABELCALL_SCOPE(...) static_cast<void>(false && ::babelcall::detail::ignore(__VA_ARGS__))

#else

inline namespace compiled_in {

/// Calls `body()` and records it as a call of `function`, with its result or its exception.
template <typename Body, typename... Arguments>
[[gnu::always_inline]] BABELCALL_DETAIL_HELPER inline decltype(auto)
trace(detail::Text function, Body&& body, const Arguments&... arguments)
{
    if (__builtin_expect(BABELCALL_DETAIL_SWITCHED_ON(), 0)) {
        // It lies in the caller's frame, which tells the recorder whose mark this is.
        BabelcallCall call;
        return detail::call_recorded(call, function, static_cast<Body&&>(body), arguments...);
    }
    return static_cast<Body&&>(body)();
}

} // namespace compiled_in

#define BABELCALL_DETAIL_PASTE(left, right) left##right
#define BABELCALL_DETAIL_SCOPE_NAME(line) BABELCALL_DETAIL_PASTE(babelcall_scope_, line)

/// Records the entry of the enclosing function now, and its exit on every way out of the scope.
/// The arguments are evaluated only while a recording runs.
#define BABELCALL_SCOPE(...)                                                                       \
    ::babelcall::detail::Scope BABELCALL_DETAIL_SCOPE_NAME(__LINE__);                              \
    do {                                                                                           \
        if (BABELCALL_DETAIL_RECORDING()) {                                                        \
            constexpr ::babelcall::detail::Text                                                    \
                babelcall_function = /* NOLINTNEXTLINE(bugprone-lambda-function-name) */           \
                ::babelcall::detail::qualified_name(__PRETTY_FUNCTION__, __func__);                \
            BABELCALL_DETAIL_SCOPE_NAME(__LINE__).of(babelcall_function).enter(__VA_ARGS__);       \
        }                                                                                          \
    } while (false)

#endif

} // namespace babelcall
