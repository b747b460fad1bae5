#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include "analysis/catalog.hpp"

namespace babelcall::analysis {

/// Output that waits, with gaps for the labels of functions. A function's label depends on
/// namesakes that may come later, so a view that streams holds its text as long as it can.
class DeferredText {
public:
    // Growing by steps would leave copies behind. Pages that stay unused cost nothing.
    explicit DeferredText(std::size_t capacity) : capacity_{capacity}
    {
        text_.reserve(capacity + capacity / 16);
    }

    /// Append to this, but no NUL.
    std::string& text() { return text_; }
    bool is_full() const { return text_.size() >= capacity_; }

    /// `out` is `text()`, or will be appended to it. `part` says what is to fill the gap, for a
    /// view that has several kinds.
    static void append_gap(std::string& out, const Function& function, char part = ' ')
    {
        out.append({'\0', part});
        out.append(reinterpret_cast<const char*>(&function.index), sizeof function.index);
    }

    /// Passes a part of `text()` to `write_text(string_view)` and `write_label(function, part)`.
    template <typename WriteText, typename WriteLabel>
    static void fill_gaps(std::string_view part, const Catalog& catalog, WriteText&& write_text,
                          WriteLabel&& write_label)
    {
        for (std::size_t gap = 0; (gap = part.find('\0')) != std::string_view::npos;) {
            std::uint32_t index = 0;
            std::memcpy(&index, &part[gap + 2], sizeof index);
            write_text(part.substr(0, gap));
            write_label(catalog.functions()[index], part[gap + 1]);
            part.remove_prefix(gap + 2 + sizeof index);
        }
        write_text(part);
    }

private:
    std::size_t capacity_;
    std::string text_;
};

} // namespace babelcall::analysis
