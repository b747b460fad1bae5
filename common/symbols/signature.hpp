#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "symbols/value_type.hpp"

namespace babelcall::symbols {

/// Where some bytes of a value are.
struct Piece {
    enum class Source : std::uint8_t { Unknown, Register, Memory, Constant };

    Source source = Source::Unknown;
    /// By its DWARF number: the register that holds them, or that their address is relative to.
    unsigned base = 0;
    /// What is added to the register, or the constant.
    std::uint64_t number = 0;
    std::uint64_t size = 0;

    bool operator==(const Piece&) const = default;
};

using Pieces = std::vector<Piece>;

/// What a hook has copied.
struct Snapshot {
    /// A bit for each of `registers`: its DWARF number, less 32 from 64 on.
    std::uint64_t mask = 0;
    std::span<const std::uint64_t> registers;
    std::uint64_t stack_pointer = 0;
    std::string_view stack;
};

/// Where a function has its arguments as it calls a hook, and where it returns its result.
struct Signature {
    struct Value {
        ValueType type;
        Pieces pieces;

        void append_to(std::string& out, const Snapshot& snapshot) const;
    };

    std::vector<Value> parameters;
    bool is_variadic = false;
    std::optional<Value> result;

    void append_arguments(std::string& out, const Snapshot& snapshot) const;
    /// Whether no argument is in memory or in a vector register of x86-64.
    bool needs_only_general_registers() const;
};

} // namespace babelcall::symbols
