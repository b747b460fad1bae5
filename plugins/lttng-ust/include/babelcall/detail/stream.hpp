// Writes a value with its operator<<.
#pragma once

#include <babelcall/detail/text.hpp>
#include <babelcall/detail/traits.hpp>

#include <ostream>
#include <streambuf>

namespace babelcall::detail {

/// An operator written for the type. The stream's members do not count: through a conversion they
/// would write a lambda as `1`.
template <typename T>
using OwnInserter = decltype(operator<<(std::declval<std::ostream&>(), std::declval<const T&>()));

namespace enumerations {

/// A better match than the operators for characters, to which an enumeration may convert.
template <typename T>
void operator<<(std::ostream& stream, const T& item) = delete;

template <typename T>
using OwnInserter = decltype(operator<<(std::declval<std::ostream&>(), std::declval<const T&>()));

} // namespace enumerations

template <typename T>
constexpr bool find_own_inserter()
{
    if constexpr (std::is_enum_v<T> && std::is_convertible_v<T, int>) {
        return satisfies<enumerations::OwnInserter, T>;
    } else {
        return satisfies<OwnInserter, T>;
    }
}

template <typename T>
inline constexpr bool has_own_inserter = find_own_inserter<T>();

/// Fails once the text is full, which ends the writing of a large value early.
class TextStreambuf final : public std::streambuf {
public:
    BABELCALL_DETAIL_HELPER explicit TextStreambuf(TextBuffer& text) : text_{text} {}
    // With `= default` it would be instrumented.
    BABELCALL_DETAIL_HELPER ~TextStreambuf() override {}

private:
    BABELCALL_DETAIL_HELPER std::streamsize xsputn(const char* bytes, std::streamsize size) override
    {
        text_.append({bytes, static_cast<std::size_t>(size)});
        return text_.full() ? 0 : size;
    }

    BABELCALL_DETAIL_HELPER int overflow(int character) override
    {
        constexpr int end = traits_type::eof();
        const auto byte = static_cast<char>(character);
        return character == end ? 0 : (xsputn(&byte, 1) == 1 ? character : end);
    }

    TextBuffer& text_;
};

template <typename T>
BABELCALL_DETAIL_HELPER void insert(TextBuffer& text, const T& item)
{
    TextStreambuf buffer{text};
    std::ostream stream{&buffer};
    stream << item;
}

} // namespace babelcall::detail
