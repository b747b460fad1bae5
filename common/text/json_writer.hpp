#pragma once

#include <concepts>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>

#include <fmt/format.h>

namespace babelcall::text {

/// Appends JSON to a string, which the caller may empty between any two calls. Each outermost value
/// ends with a newline.
class JsonWriter {
public:
    struct Style {
        /// The items of this many outer levels get a line each, to suit `grep` and `diff`.
        std::size_t levels_with_lines = 0;
        /// Whether to indent, and to put spaces after commas and colons.
        bool is_spaced = false;
        /// Whether to escape all but ASCII, and `<`: for a reader that guesses the encoding, or
        /// within an HTML script element, where `</script` is markup even in a string.
        bool is_inert = false;
    };

    JsonWriter(std::string& out, Style style) : out_{out}, style_{style} {}

    void open(char bracket);
    void close(char bracket);
    void key(std::string_view name);
    /// Starts a value, or some members, that the caller appends as ready JSON.
    std::string& start_item();

    void value(std::string_view text);
    void value(const char* text) { value(std::string_view{text}); }
    void value(std::monostate) { start_item() += "null"; }
    /// Null unless it is finite.
    void value(double number);

    template <std::integral Integer>
    void value(Integer number)
    {
        if constexpr (std::same_as<Integer, bool>) {
            start_item() += number ? "true" : "false";
        } else {
            const fmt::format_int digits{number};
            start_item().append(digits.data(), digits.size());
        }
    }

    template <typename Value>
    void value(const std::optional<Value>& content)
    {
        content ? value(*content) : value(std::monostate{});
    }

    template <typename Value>
    void member(std::string_view name, const Value& content)
    {
        key(name);
        value(content);
    }

    /// `write_members` calls `member` and `array_member`.
    template <typename Write>
    void object(Write write_members)
    {
        open('{');
        write_members();
        close('}');
    }

    /// `write_item` takes an item, and calls `object` or `value` for each that it writes.
    template <typename Items, typename Write>
    void array_member(std::string_view name, const Items& items, Write write_item)
    {
        key(name);
        open('[');
        for (const auto& item : items) {
            write_item(item);
        }
        close(']');
    }

    template <typename Items>
    void array_member(std::string_view name, const Items& items)
    {
        array_member(name, items, [this](const auto& item) { value(item); });
    }

private:
    void start_line();

    std::string& out_;
    Style style_;
    std::size_t depth_ = 0;
    bool is_empty_ = true;
    bool follows_key_ = false;
};

} // namespace babelcall::text
