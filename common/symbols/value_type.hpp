#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include <elfutils/libdw.h>

namespace babelcall::symbols {

/// The type of a parameter or a result.
struct ValueType {
    enum class Kind : std::uint8_t {
        Unknown,
        Signed,
        Unsigned,
        Boolean,
        Character,
        Real,
        Pointer,
        Structure,
        Union,
        Array
    };
    /// Of a structure it is the latest of these that any part has.
    enum class Passing : std::uint8_t { ByValue, ByReference, Unknown };
    struct Field;

    Kind kind = Kind::Unknown;
    Passing passing = Passing::Unknown;
    std::uint64_t size = 0;
    std::uint64_t alignment = 1;
    /// Or an array's elements. Empty if the type is larger than ValueBytes.
    std::vector<Field> fields;
    std::vector<std::pair<std::uint64_t, std::string>> enumerators;

    bool is_scalar() const { return kind != Kind::Unknown && kind < Kind::Structure && size > 0; }
};

struct ValueType::Field {
    std::string name;
    std::uint64_t first_bit = 0;
    /// 0 unless it is a bit field.
    std::uint64_t bits = 0;
    ValueType type;
};

/// A value in little-endian order, of which any part may be missing.
struct ValueBytes {
    static constexpr std::size_t capacity = 64;

    std::array<unsigned char, capacity> data;
    /// A bit for each byte.
    std::uint64_t known = 0;
};

/// That of a parameter, a member or a function's result.
ValueType type_of(Dwarf_Die& owner);
/// Writes it as the C++ marks would, with `?` for what is not known.
void append_value(std::string& out, const ValueType& type, const ValueBytes& bytes);
/// The same for a scalar that is in the low bytes of a word.
void append_scalar(std::string& out, const ValueType& type, std::uint64_t word);

} // namespace babelcall::symbols
