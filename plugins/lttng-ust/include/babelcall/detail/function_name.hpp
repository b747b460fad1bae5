// Finds names in __PRETTY_FUNCTION__, as GCC and Clang spell it, while compiling.
#pragma once

#include <babelcall/detail/text.hpp>

#include <cstddef>
#include <string_view>

namespace babelcall::detail {

constexpr bool is_at(std::string_view text, std::size_t position, std::string_view part)
{
    if (position > text.size() || part.size() > text.size() - position) {
        return false;
    }
    for (std::size_t i = 0; i < part.size(); ++i) {
        if (text[position + i] != part[i]) {
            return false;
        }
    }
    return true;
}

/// Returns the size if `part` is absent. string_view::find() compares a pointer with null, which
/// GCC cannot do in a constant expression under -fsanitize=undefined.
constexpr std::size_t position_of(std::string_view text, std::string_view part)
{
    std::size_t position = 0;
    while (position < text.size() && !is_at(text, position, part)) {
        ++position;
    }
    return position;
}

/// Skips the bracketed group that starts at `position`, if one does.
constexpr std::size_t skip_group(std::string_view text, std::size_t position, char open, char close)
{
    for (int depth = 0; position < text.size() && (depth > 0 || text[position] == open);) {
        depth += (text[position] == open ? 1 : 0) - (text[position] == close ? 1 : 0);
        ++position;
        if (depth == 0) {
            break;
        }
    }
    return position;
}

/// Whether the function's own parameters start here, rather than those of an enclosing function
/// or of a function type.
constexpr bool starts_own_parameters(std::string_view signature, std::size_t position)
{
    if (!is_at(signature, position, "(")) {
        return false;
    }
    const std::size_t end = skip_group(signature, position, '(', ')');
    return !is_at(signature, end, "::") && !is_at(signature, end, " const::") &&
           !is_at(signature, end, ">");
}

/// Walks back from a name over the scopes that qualify it.
constexpr std::size_t start_of_scopes(std::string_view signature, std::size_t position)
{
    for (int depth = 0; position > 0; --position) {
        const char previous = signature[position - 1];
        if (previous == ')' || previous == '>') {
            ++depth;
        } else if (depth > 0) {
            depth -= previous == '(' || previous == '<' ? 1 : 0;
        } else if (previous == '*' || previous == '&' || previous == '(' ||
                   (previous == ' ' && !is_at(signature, position, "const::"))) {
            break;
        }
    }
    return position;
}

/// Gives `ns::Class::method` from __PRETTY_FUNCTION__ and __func__.
constexpr std::string_view qualified_name(std::string_view signature, std::string_view name)
{
    signature = signature.substr(0, position_of(signature, " [with "));
    for (std::size_t position = 0; position < signature.size(); ++position) {
        const bool starts_word =
            position == 0 ||
            position_of(" :*&(", signature.substr(position - 1, 1)) < sizeof(" :*&(") - 1;
        if (!starts_word || !is_at(signature, position, name)) {
            continue;
        }
        const std::size_t end = skip_group(signature, position + name.size(), '<', '>');
        if (starts_own_parameters(signature, end)) {
            const std::size_t start = start_of_scopes(signature, position);
            return signature.substr(start, end - start);
        }
    }
    // GCC spells a lambda `main()::<lambda(int)>`, which is a name already.
    return signature;
}

template <typename T>
constexpr auto find_type_name()
{
    constexpr std::string_view signature = __PRETTY_FUNCTION__;
    constexpr std::size_t start = position_of(signature, "T = ") + 4;
    return signature.substr(start, signature.size() - start - 1);
}

template <typename T>
inline constexpr Text name_of_type = find_type_name<T>();

} // namespace babelcall::detail
