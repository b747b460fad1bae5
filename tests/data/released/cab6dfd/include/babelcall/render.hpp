// Turns C++ values into the text of a record. See babelcall-ust(3).
#pragma once

#include <babelcall/detail/abi.h>
#include <babelcall/detail/function_name.hpp>
#include <babelcall/detail/traits.hpp>

#include <charconv>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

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
class Writer {
public:
    /// Appends text as it is.
    Writer& text(std::string_view part) noexcept
    {
        const std::size_t count = part.size() < room() ? part.size() : room();
        if (count > 0) {
            std::memcpy(bytes_ + size_, part.data(), count);
            size_ += count;
        }
        return *this;
    }

    /// Appends a value as it would be recorded on its own.
    template <typename T>
    Writer& value(const T& item)
    {
        if (!full()) {
            render(item);
        }
        return *this;
    }

    /// Whether more text would be dropped.
    [[nodiscard]] bool full() const noexcept { return room() == 0; }

    [[nodiscard]] std::string_view view() const noexcept { return {bytes_, size_}; }

private:
    static constexpr std::size_t max_items = 10;
    // More than 200 characters of any width, so a value that fills it is cut with the mark.
    static constexpr std::size_t capacity = BABELCALL_VALUE_SIZE;

    [[nodiscard]] std::size_t room() const noexcept { return capacity - size_; }

    template <typename T>
    void render(const T& item)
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
    void scalar(T item)
    {
        if constexpr (std::is_same_v<T, bool>) {
            text(item ? "true" : "false");
        } else if constexpr (std::is_same_v<T, char>) {
            quoted({&item, 1}, '\'');
        } else if constexpr (std::is_enum_v<T>) {
            number(+static_cast<std::underlying_type_t<T>>(item));
        } else if constexpr (std::is_arithmetic_v<T>) {
            number(+item);
        } else {
            pointer(item);
        }
    }

    void pointer(std::nullptr_t /*item*/) noexcept { text("nullptr"); }

    template <typename T>
    void pointer(T* item) noexcept
    {
        if (item == nullptr) {
            pointer(nullptr);
        } else if constexpr (std::is_same_v<T, const char>) {
            // Only this pointer is followed: a `char*` is often a buffer yet to be filled.
            terminated(item, capacity);
        } else {
            text("0x").number(reinterpret_cast<std::uintptr_t>(item), 16);
        }
    }

    template <typename T>
    void compound(const T& item)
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
            std::visit([this](const auto& held) { this->value(held); }, item);
        } else if constexpr (detail::is_instance<std::pair, T> ||
                             detail::is_instance<std::tuple, T>) {
            tuple(item, std::make_index_sequence<std::tuple_size_v<T>>{});
        } else if constexpr (detail::is_multipass_range<T>) {
            range(item);
        } else {
            text("<").text(detail::type_name<T>()).text(">");
        }
    }

    template <typename T, typename... Base>
    void number(T item, Base... base) noexcept
    {
        const auto [end, error] = std::to_chars(bytes_ + size_, bytes_ + capacity, item, base...);
        if (error == std::errc{}) {
            size_ = static_cast<std::size_t>(end - bytes_);
            return;
        }
        char digits[64];
        const char* const digits_end =
            std::to_chars(digits, digits + sizeof(digits), item, base...).ptr;
        text({digits, static_cast<std::size_t>(digits_end - digits)});
    }

    void terminated(const char* string, std::size_t limit) noexcept
    {
        std::size_t size = 0;
        while (size < limit && string[size] != '\0') {
            ++size;
        }
        quoted({string, size}, '"');
    }

    void quoted(std::string_view string, char quote) noexcept
    {
        put(quote);
        for (const char byte : string.substr(0, capacity)) {
            if (byte == '\n' || byte == '\r' || byte == '\t') {
                text(byte == '\n' ? "\\n" : (byte == '\r' ? "\\r" : "\\t"));
                continue;
            }
            if (byte == quote || byte == '\\') {
                put('\\');
            }
            put(byte);
        }
        put(quote);
    }

    void put(char byte) noexcept
    {
        if (!full()) {
            bytes_[size_++] = byte;
        }
    }

    /// Writes what comes before an item, and returns whether the item is to be shown.
    bool begin_item(std::size_t index) noexcept
    {
        text(index == 0 ? "" : ", ");
        if (index == max_items) {
            text("\xe2\x80\xa6");
        }
        return index < max_items && !full();
    }

    template <typename T, std::size_t... Index>
    void tuple([[maybe_unused]] const T& items, std::index_sequence<Index...> /*indices*/)
    {
        put('(');
        static_cast<void>(((begin_item(Index) && !value(std::get<Index>(items)).full()) && ...));
        put(')');
    }

    template <typename T>
    void range(const T& items)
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

    std::size_t size_ = 0;
    char bytes_[capacity];
};

} // namespace babelcall
