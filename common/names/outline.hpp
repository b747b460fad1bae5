#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace babelcall::names {

/// A function's qualified name, with details that stay hidden until they are needed: lists of
/// template arguments, each of those arguments, and the parameters.
class Outline {
public:
    // These bytes enclose a detail. Details nest.
    static constexpr char begin_list = '\1';
    /// An argument that is hidden leaves an ellipsis.
    static constexpr char begin_argument = '\2';
    static constexpr char end_detail = '\3';

    explicit Outline(std::string marked_text) : marked_{std::move(marked_text)} {}
    /// `symbol` may be several, with `alias_separator` between them.
    static Outline of_symbol(std::string_view symbol);

    /// As in `shop::Ledger::update`, until `tell_apart` reveals more.
    std::string text() const;
    std::string whole_text() const;

    /// Reveals as few details as make their texts differ, where any do.
    static void tell_apart(std::span<Outline> outlines);

private:
    /// Those that no other hidden one encloses, with their marks.
    std::vector<std::string_view> hidden_details() const;
    static bool reveal_first_difference(std::span<Outline* const> alike);

    std::string marked_;
};

} // namespace babelcall::names
