#pragma once

#include <concepts>
#include <optional>
#include <string_view>
#include <utility>
#include <variant>

#include "io/output.hpp"
#include "text/escape.hpp"

namespace babelcall::plugin::report {

/// Writes one JSON value. Items of the two outer levels get a line each, to suit `grep` and `diff`.
class JsonWriter {
public:
    explicit JsonWriter(io::Output& output) : output_{output} {}

    /// `write_members` calls `member` and `array_member`.
    template <typename Write>
    void object(Write write_members)
    {
        open('{');
        write_members();
        close('}');
    }

    template <typename Value>
    void member(std::string_view name, const Value& content)
    {
        key(name);
        value(content);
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

    void value(std::string_view text) { text::append_json_string(start_item(), text); }
    void value(std::monostate) { start_item() += "null"; }
    void value(std::integral auto number)
    {
        fmt::format_to(std::back_inserter(start_item()), "{}", number);
    }

    template <typename Value>
    void value(const std::optional<Value>& content)
    {
        content ? value(*content) : value(std::monostate{});
    }

private:
    static constexpr std::size_t levels_with_lines = 2;

    std::string& start_item()
    {
        std::string& out = output_.buffer();
        if (std::exchange(follows_key_, false) || depth_ == 0) {
            return out;
        }
        const bool is_first = std::exchange(is_empty_, false);
        if (depth_ <= levels_with_lines) {
            return out.append(is_first ? "\n" : ",\n").append(2 * depth_, ' ');
        }
        return out.append(is_first ? "" : ", ");
    }

    void key(std::string_view name)
    {
        value(name);
        output_.buffer() += ": ";
        follows_key_ = true;
    }

    void open(char bracket)
    {
        start_item() += bracket;
        ++depth_;
        is_empty_ = true;
    }

    void close(char bracket)
    {
        --depth_;
        if (!std::exchange(is_empty_, false) && depth_ < levels_with_lines) {
            output_.buffer().append("\n").append(2 * depth_, ' ');
        }
        output_.print("{}{}", bracket, depth_ == 0 ? "\n" : "");
    }

    io::Output& output_;
    std::size_t depth_ = 0;
    bool is_empty_ = true;
    bool follows_key_ = false;
};

} // namespace babelcall::plugin::report
