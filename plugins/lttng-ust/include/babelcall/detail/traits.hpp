// Sorts types into the kinds that Writer renders.
#pragma once

#include <functional>
#include <iterator>
#include <optional>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>

namespace babelcall::detail {

template <template <typename> class Check, typename T, typename = void>
inline constexpr bool satisfies = false;
template <template <typename> class Check, typename T>
inline constexpr bool satisfies<Check, T, std::void_t<Check<T>>> = true;

template <template <typename...> class Template, typename T>
inline constexpr bool is_instance = false;
template <template <typename...> class Template, typename... Parameters>
inline constexpr bool is_instance<Template, Template<Parameters...>> = true;

template <typename T>
using String = std::enable_if_t<std::is_convertible_v<const T&, std::string_view>,
                                decltype(std::declval<const T&>().size())>;

/// std::filesystem::path, without the cost of its header.
template <typename T>
using Path = decltype(T::preferred_separator, std::string_view{std::declval<const T&>().native()});

/// std::chrono::duration, likewise.
template <typename T>
using Duration =
    std::enable_if_t<std::is_same_v<decltype(std::declval<const T&>().count()), typename T::rep> &&
                     (T::period::num > 0) && (T::period::den > 0)>;

template <typename T>
using SmartPointer = std::enable_if_t<
    std::is_same_v<decltype(std::declval<const T&>().get()), typename T::element_type*>>;

template <typename T>
using Keyed = typename T::key_type;

template <typename T>
using Mapped = std::void_t<typename T::key_type, typename T::mapped_type>;

namespace ranges {

using std::begin;
using std::end;

template <typename T>
using Iterator = std::enable_if_t<
    std::is_convertible_v<
        decltype(begin(std::declval<const T&>()) != end(std::declval<const T&>())), bool>,
    decltype(begin(std::declval<const T&>()))>;

} // namespace ranges

template <typename Tag>
using ForwardTag = std::enable_if_t<std::is_base_of_v<std::forward_iterator_tag, Tag>>;

template <typename T>
using ClassicRange =
    ForwardTag<typename std::iterator_traits<ranges::Iterator<T>>::iterator_category>;

template <typename T>
using ForwardView = ForwardTag<typename ranges::Iterator<T>::iterator_concept>;

/// Reading a single-pass range would take its items away from the program.
template <typename T>
inline constexpr bool is_multipass_range = satisfies<ClassicRange, T> || satisfies<ForwardView, T>;

} // namespace babelcall::detail
