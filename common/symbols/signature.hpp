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
    /// By their DWARF numbers, less 32 from 64 on. Only those of the mask are set.
    std::array<std::uint64_t, 64> registers;
    std::uint64_t mask = 0;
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
    /// How many of the six general registers that x86-64 has for arguments reach as far as they
    /// do. Empty if one is elsewhere.
    std::optional<unsigned> general_registers_needed() const;
};

} // namespace babelcall::symbols
