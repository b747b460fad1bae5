// Text, handled without the standard library's inline functions. See BABELCALL_DETAIL_HELPER.
#pragma once

#include <babelcall/detail/abi.h>

#include <charconv>
#include <cstddef>
#include <cstring>
#include <string_view>
#include <type_traits>

namespace babelcall::detail {

/// A parameter that takes whatever a std::string_view would.
struct Text {
    BABELCALL_DETAIL_HELPER constexpr Text() noexcept {}

    BABELCALL_DETAIL_HELPER constexpr Text(const char* bytes, std::size_t count) noexcept
        : data{bytes}, size{count}
    {}

    BABELCALL_DETAIL_HELPER constexpr Text(const char* string) noexcept
        : data{string}, size{__builtin_strlen(string)}
    {}

    template <typename T, typename = std::enable_if_t<std::is_class_v<std::remove_reference_t<T>> &&
                                                      std::is_convertible_v<T, std::string_view>>>
    BABELCALL_DETAIL_HELPER constexpr Text(T&& string)
    {
        const std::string_view view = static_cast<T&&>(string);
        data = view.data();
        size = view.size();
    }

    const char* data = "";
    std::size_t size = 0;
};

/// The bytes of one value. What does not fit is dropped.
class TextBuffer {
public:
    // With `= default` it would be instrumented.
    BABELCALL_DETAIL_HELPER TextBuffer() noexcept {}

    /// Whether more text would be dropped.
    [[nodiscard]] BABELCALL_DETAIL_HELPER bool full() const noexcept { return size_ == capacity; }

    [[nodiscard]] BABELCALL_DETAIL_HELPER std::string_view view() const noexcept
    {
        return {bytes_, size_};
    }

    BABELCALL_DETAIL_HELPER void append(Text part) noexcept
    {
        const std::size_t count = part.size < capacity - size_ ? part.size : capacity - size_;
        if (count > 0) {
            std::memcpy(bytes_ + size_, part.data, count);
            size_ += count;
        }
    }

    /// Cleans and cuts the text into BABELCALL_VALUE_SIZE bytes, and returns its length.
    BABELCALL_DETAIL_HELPER std::size_t copy_to(char* value) const noexcept
    {
        return babelcall_copy_value(value, bytes_, size_);
    }

protected:
    // More than 200 characters of any width, so a value that fills it is cut with the mark.
    static constexpr std::size_t capacity = BABELCALL_VALUE_SIZE;

    BABELCALL_DETAIL_HELPER void put(char byte) noexcept
    {
        if (!full()) {
            bytes_[size_++] = byte;
        }
    }

    template <unsigned Base, typename Unsigned>
    BABELCALL_DETAIL_HELPER void digits(Unsigned item) noexcept
    {
        char text[3 * sizeof(item)];
        std::size_t start = sizeof(text);
        do {
            text[--start] = "0123456789abcdef"[item % Base];
            item /= Base;
        } while (item != 0);
        while (start < sizeof(text)) {
            put(text[start++]);
        }
    }

    template <typename T>
    BABELCALL_DETAIL_HELPER void number(T item) noexcept
    {
        if constexpr (std::is_floating_point_v<T>) {
            char text[64];
            const char* const end = std::to_chars(text, text + sizeof(text), item).ptr;
            append({text, static_cast<std::size_t>(end - text)});
        } else if constexpr (std::is_signed_v<T>) {
            const auto bits = static_cast<std::make_unsigned_t<T>>(item);
            if (item < 0) {
                put('-');
            }
            digits<10>(item < 0 ? 0 - bits : bits);
        } else {
            digits<10>(item);
        }
    }

    BABELCALL_DETAIL_HELPER void terminated(const char* string, std::size_t limit) noexcept
    {
        std::size_t size = 0;
        while (size < limit && string[size] != '\0') {
            ++size;
        }
        quoted({string, size}, '"');
    }

    BABELCALL_DETAIL_HELPER void quoted(Text string, char quote) noexcept
    {
        put(quote);
        for (std::size_t i = 0; i < string.size && !full(); ++i) {
            const char byte = string.data[i];
            if (byte == '\n' || byte == '\r' || byte == '\t') {
                append(byte == '\n' ? "\\n" : (byte == '\r' ? "\\r" : "\\t"));
                continue;
            }
            if (byte == quote || byte == '\\') {
                put('\\');
            }
            put(byte);
        }
        put(quote);
    }

private:
    std::size_t size_ = 0;
    char bytes_[capacity];
};

} // namespace babelcall::detail
