#pragma once

#include <algorithm>
#include <string>
#include <string_view>

namespace babelcall::text {

/// Moves the leading bytes that satisfy `keep` from `text` to `out`.
template <typename Predicate>
void copy_while(std::string& out, std::string_view& text, Predicate keep)
{
    const auto length =
        static_cast<std::size_t>(std::find_if_not(text.begin(), text.end(), keep) - text.begin());
    out.append(text.data(), length);
    text.remove_prefix(length);
}

} // namespace babelcall::text
