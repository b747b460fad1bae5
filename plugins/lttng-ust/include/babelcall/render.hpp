// Turns C++ values into the text of a record. See babelcall-ust(3).
#pragma once

#include <babelcall/detail/abi.h>
#include <babelcall/detail/function_name.hpp>
#include <babelcall/detail/stream.hpp>
#include <babelcall/detail/text.hpp>
#include <babelcall/detail/traits.hpp>

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <system_error>

namespace babelcall {

class Writer;

/// Specialize this with `static void render(Writer&, const T&)` to choose how a type is recorded.
template <typename T, typename Enable = void>
struct Renderer {};

namespace detail {

template <typename T>
using Customized = decltype(Renderer<T>::render(std::declval<Writer&>(), std::declval<const T&>()));

} // namespace detail

/// Collects the text of one value, without allocating. What does not fit is dropped.
class Writer : public detail::TextBuffer {
public:
    // With `= default` it would be instrumented.
    BABELCALL_DETAIL_HELPER Writer() noexcept {}

    /// Appends text as it is: a string, a view or a literal.
    BABELCALL_DETAIL_HELPER Writer& text(detail::Text part) noexcept
    {
        append(part);
        return *this;
    }

    /// Appends a value as it would be recorded on its own.
    template <typename T>
    BABELCALL_DETAIL_HELPER Writer& value(const T& item)
    {
        if (!full()) {
            render(item);
        }
        return *this;
    }

private:
    static constexpr std::size_t max_items = 10;

    template <typename T>
    BABELCALL_DETAIL_HELPER void render(const T& item)
    {
        using Plain = std::remove_cv_t<T>;
        if constexpr (detail::satisfies<detail::Customized, Plain>) {
            Renderer<Plain>::render(*this, item);
        } else if constexpr (std::is_function_v<T>) {
            pointer(&item);
        } else if constexpr (std::is_scalar_v<T> && !std::is_member_pointer_v<T>) {
            scalar<Plain>(item);
        } else if constexpr (std::is_array_v<T> && std::extent_v<T> == 0) {
            pointer(&item[0]);
        } else if constexpr (std::is_same_v<std::remove_extent_t<T>, char>) {
            terminated(item, std::extent_v<T>);
        } else {
            compound(item);
        }
    }

    template <typename T>
    BABELCALL_DETAIL_HELPER void scalar(T item)
    {
        if constexpr (std::is_same_v<T, bool>) {
            text(item ? "true" : "false");
        } else if constexpr (std::is_same_v<T, char>) {
            quoted({&item, 1}, '\'');
        } else if constexpr (std::is_enum_v<T>) {
            enumeration(item);
        } else if constexpr (std::is_arithmetic_v<T>) {
            number(+item);
        } else {
            pointer(item);
        }
    }

    template <typename T>
    BABELCALL_DETAIL_HELPER void enumeration(T item)
    {
        if constexpr (detail::has_own_inserter<T>) {
            detail::insert(*this, item);
        } else {
            number(+static_cast<std::underlying_type_t<T>>(item));
        }
    }

    BABELCALL_DETAIL_HELPER void pointer(std::nullptr_t /*item*/) noexcept { text("nullptr"); }

    template <typename T>
    BABELCALL_DETAIL_HELPER void pointer(T* item) noexcept
    {
        if (item == nullptr) {
            pointer(nullptr);
        } else if constexpr (std::is_same_v<T, const char>) {
            // Only this pointer is followed: a `char*` is often a buffer yet to be filled.
            terminated(item, capacity);
        } else {
            text("0x").digits<16>(reinterpret_cast<std::uintptr_t>(item));
        }
    }

    template <typename T>
    BABELCALL_DETAIL_HELPER void compound(const T& item)
    {
        if constexpr (detail::satisfies<detail::String, T>) {
            quoted(item, '"');
        } else if constexpr (detail::satisfies<detail::Path, T>) {
            quoted(item.native(), '"');
        } else if constexpr (detail::satisfies<detail::SmartPointer, T>) {
            pointer<const volatile void>(item.get());
        } else if constexpr (detail::is_instance<std::reference_wrapper, T>) {
            value(item.get());
        } else if constexpr (std::is_same_v<T, std::nullopt_t>) {
            text("nullopt");
        } else if constexpr (detail::is_instance<std::optional, T>) {
            item.has_value() ? value(*item) : value(std::nullopt);
        } else if constexpr (detail::is_instance<std::variant, T>) {
            variant(item, std::make_index_sequence<std::variant_size_v<T>>{});
        } else if constexpr (detail::is_instance<std::pair, T> ||
                             detail::is_instance<std::tuple, T>) {
            tuple(item, std::make_index_sequence<std::tuple_size_v<T>>{});
        } else if constexpr (detail::is_multipass_range<T>) {
            range(item);
        } else if constexpr (detail::satisfies<detail::Duration, T>) {
            value(item.count()).template unit<typename T::period>();
        } else if constexpr (std::is_same_v<T, std::error_code> ||
                             std::is_same_v<T, std::error_condition>) {
            text(item.category().name()).text(":").value(item.value());
            text(" (").text(item.message()).text(")");
        } else if constexpr (detail::has_own_inserter<T>) {
            detail::insert(*this, item);
        } else {
            text("<").text(detail::name_of_type<T>).text(">");
        }
    }

    template <typename T, std::size_t... Index>
    BABELCALL_DETAIL_HELPER void variant(const T& item, std::index_sequence<Index...> /*indices*/)
    {
        if (!((item.index() == Index && (value(*std::get_if<Index>(&item)), true)) || ...)) {
            text("<unprintable>");
        }
    }

    /// Spelled as by C++20, which C++17 cannot do for itself.
    template <typename Period>
    BABELCALL_DETAIL_HELPER void unit()
    {
        constexpr struct {
            std::intmax_t numerator;
            std::intmax_t denominator;
            const char* symbol;
        } units[] = {{1, 1000000000, "ns"}, {1, 1000000, "us"}, {1, 1000, "ms"}, {1, 1, "s"},
                     {60, 1, "min"},        {3600, 1, "h"},     {86400, 1, "d"}};
        for (const auto& known : units) {
            if (known.numerator == Period::num && known.denominator == Period::den) {
                text(known.symbol);
                return;
            }
        }
        text("[").value(Period::num);
        if constexpr (Period::den != 1) {
            text("/").value(Period::den);
        }
        text("]s");
    }

    /// Writes what comes before an item, and returns whether the item is to be shown.
    BABELCALL_DETAIL_HELPER bool begin_item(std::size_t index) noexcept
    {
        text(index == 0 ? "" : ", ");
        if (index == max_items) {
            text("\xe2\x80\xa6");
        }
        return index < max_items && !full();
    }

    template <typename T, std::size_t... Index>
    BABELCALL_DETAIL_HELPER void tuple([[maybe_unused]] const T& items,
                                       std::index_sequence<Index...> /*indices*/)
    {
        put('(');
        static_cast<void>(((begin_item(Index) && !value(std::get<Index>(items)).full()) && ...));
        put(')');
    }

    template <typename T>
    BABELCALL_DETAIL_HELPER void range(const T& items)
    {
        constexpr bool keyed = detail::satisfies<detail::Keyed, T>;
        put(keyed ? '{' : '[');
        std::size_t index = 0;
        for (const auto& item : items) {
            if (!begin_item(index++)) {
                break;
            }
            if constexpr (detail::satisfies<detail::Mapped, T>) {
                value(item.first).text(": ").value(item.second);
            } else {
                value(item);
            }
        }
        put(keyed ? '}' : ']');
    }
};

} // namespace babelcall
