#include "symbols/value_type.hpp"

#include <algorithm>
#include <bit>
#include <charconv>

#include <fmt/format.h>

#include "symbols/attributes.hpp"
#include "text/clean.hpp"

namespace babelcall::symbols {
namespace {

using Passing = ValueType::Passing;

/// Without typedefs and qualifiers.
std::optional<Dwarf_Die> plain_type_of(Dwarf_Die& owner)
{
    auto type = reference_in(owner, DW_AT_type);
    return type && dwarf_peel_type(&*type, &*type) == 0 ? type : std::nullopt;
}

ValueType::Kind kind_of_base(Dwarf_Die& type)
{
    switch (number_in(type, DW_AT_encoding).value_or(0)) {
    case DW_ATE_boolean:
        return ValueType::Kind::Boolean;
    case DW_ATE_float:
        return ValueType::Kind::Real;
    case DW_ATE_signed:
    case DW_ATE_signed_char:
        return text_in(type, DW_AT_name) == "char" ? ValueType::Kind::Character
                                                   : ValueType::Kind::Signed;
    case DW_ATE_unsigned:
    case DW_ATE_unsigned_char:
    case DW_ATE_UTF:
        return text_in(type, DW_AT_name) == "char" ? ValueType::Kind::Character
                                                   : ValueType::Kind::Unsigned;
    default:
        return ValueType::Kind::Unknown;
    }
}

/// C++ passes a class by a hidden reference if it is not trivial to copy or to destroy.
Passing passing_with_method(Dwarf_Die& owner, Dwarf_Die& method)
{
    const std::string_view name = text_in(method, DW_AT_name);
    const std::string_view owner_name = text_in(owner, DW_AT_name);
    std::vector<Dwarf_Die> parameters = children_of(method);
    bool is_special = name.starts_with('~');
    if (name == owner_name.substr(0, owner_name.find('<')) && parameters.size() >= 2) {
        auto reference = plain_type_of(parameters[1]);
        const auto copied = reference && dwarf_tag(&*reference) != DW_TAG_pointer_type
                                ? plain_type_of(*reference)
                                : std::nullopt;
        is_special = copied && copied->addr == owner.addr;
    }
    if (number_in(method, DW_AT_virtuality) > 0U) {
        return Passing::ByReference;
    }
    if (!is_special || has_attribute(method, DW_AT_artificial) ||
        number_in(method, DW_AT_defaulted) == DW_DEFAULTED_in_class) {
        return Passing::ByValue;
    }
    // A constructor with more parameters copies only if they have defaults, which DWARF omits.
    return has_attribute(method, DW_AT_deleted) || (!name.starts_with('~') && parameters.size() > 2)
               ? Passing::Unknown
               : Passing::ByReference;
}

class TypeReader {
public:
    ValueType read(Dwarf_Die& owner)
    {
        auto entry = plain_type_of(owner);
        if (!entry || --budget_ < 0 || dwarf_hasattr(&*entry, DW_AT_declaration) == 1) {
            return {};
        }
        ValueType type{.passing = Passing::ByValue};
        dwarf_aggregate_size(&*entry, &type.size);
        type.alignment = std::max<std::uint64_t>(type.size, 1);
        switch (const int tag = dwarf_tag(&*entry)) {
        case DW_TAG_base_type:
            type.kind = kind_of_base(*entry);
            // Only `long double` is known to go in memory.
            if (type.kind == ValueType::Kind::Unknown ||
                (type.kind == ValueType::Kind::Real && type.size > 8 &&
                 text_in(*entry, DW_AT_name) != "long double")) {
                return {};
            }
            break;
        case DW_TAG_pointer_type:
        case DW_TAG_reference_type:
        case DW_TAG_rvalue_reference_type:
            type.kind = ValueType::Kind::Pointer;
            break;
        case DW_TAG_enumeration_type:
            read_enumeration(*entry, type);
            break;
        case DW_TAG_array_type:
            read_array(*entry, type);
            break;
        case DW_TAG_structure_type:
        case DW_TAG_class_type:
        case DW_TAG_union_type:
            type.kind =
                tag == DW_TAG_union_type ? ValueType::Kind::Union : ValueType::Kind::Structure;
            read_members(*entry, type);
            break;
        default:
            return {};
        }
        type.alignment = std::max(type.alignment, number_in(*entry, DW_AT_alignment).value_or(1));
        return type;
    }

private:
    void read_enumeration(Dwarf_Die& entry, ValueType& type)
    {
        type.kind = read(entry).kind == ValueType::Kind::Unsigned ? ValueType::Kind::Unsigned
                                                                  : ValueType::Kind::Signed;
        for (Dwarf_Die& each : children_of(entry)) {
            if (const auto value = number_in(each, DW_AT_const_value)) {
                type.enumerators.emplace_back(*value, text::clean(text_in(each, DW_AT_name)));
            }
        }
    }

    void read_array(Dwarf_Die& entry, ValueType& type)
    {
        const ValueType element = read(entry);
        type.kind = ValueType::Kind::Array;
        type.alignment = element.alignment;
        type.passing = has_attribute(entry, DW_AT_GNU_vector) ? Passing::Unknown : element.passing;
        for (std::uint64_t at = 0;
             element.size > 0 && type.size <= ValueBytes::capacity && at < type.size;
             at += element.size) {
            type.fields.push_back({"", at * 8, 0, element});
        }
    }

    void read_members(Dwarf_Die& entry, ValueType& type)
    {
        type.alignment = 1;
        Passing own = Passing::ByValue;
        for (Dwarf_Die& member : children_of(entry)) {
            const int tag = dwarf_tag(&member);
            if (tag == DW_TAG_subprogram) {
                const Passing passing = passing_with_method(entry, member);
                own = own == Passing::ByReference || passing == Passing::ByValue ? own : passing;
            } else if (tag == DW_TAG_inheritance && number_in(member, DW_AT_virtuality) > 0U) {
                own = Passing::ByReference;
            } else if (tag == DW_TAG_inheritance ||
                       (tag == DW_TAG_member && !has_attribute(member, DW_AT_declaration))) {
                add_field(member, type);
            }
        }
        type.passing = own == Passing::ByReference ? own : std::max(type.passing, own);
    }

    void add_field(Dwarf_Die& member, ValueType& type)
    {
        ValueType::Field field{text::clean(text_in(member, DW_AT_name)), 0,
                               number_in(member, DW_AT_bit_size).value_or(0), read(member)};
        const auto offset = number_in(member, DW_AT_data_member_location);
        field.first_bit =
            offset.value_or(0) * 8 + number_in(member, DW_AT_data_bit_offset).value_or(0);
        // Before version 5, a bit field counts from the top of its unit.
        if (const auto from_top = number_in(member, DW_AT_bit_offset)) {
            field.first_bit += number_in(member, DW_AT_byte_size).value_or(field.type.size) * 8 -
                               *from_top - field.bits;
        }
        type.alignment = std::max(type.alignment, field.type.alignment);
        type.passing = std::max(type.passing, field.type.passing);
        if (!offset && has_attribute(member, DW_AT_data_member_location)) {
            type.passing = Passing::Unknown;
        } else if (type.size <= ValueBytes::capacity) {
            type.fields.push_back(std::move(field));
        }
    }

    /// A faulty type may hold itself.
    int budget_ = 500;
};

using Bits = unsigned __int128;

std::optional<Bits> read_bits(const ValueBytes& bytes, std::uint64_t first, std::uint64_t count)
{
    constexpr std::uint64_t most = ValueBytes::capacity * 8;
    if (count == 0 || first >= most || count > 128 - first % 8 || first + count > most) {
        return {};
    }
    Bits bits = 0;
    for (std::uint64_t byte = (first + count + 7) / 8; byte-- > first / 8;) {
        if ((bytes.known >> byte) % 2 == 0) {
            return {};
        }
        bits = bits << 8 | bytes.data[byte];
    }
    return bits >> first % 8 << (128 - count) >> (128 - count);
}

template <typename Number>
void append_digits(std::string& out, Number number)
{
    std::array<char, 32> digits;
    const char* const end = std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr;
    out.append(digits.data(), static_cast<std::size_t>(end - digits.data()));
}

/// The value is in the lowest `count` bits.
void append_bits(std::string& out, const ValueType& type, std::uint64_t word, std::uint64_t count)
{
    const std::uint64_t low = word << (64 - count) >> (64 - count);
    const std::int64_t extended = static_cast<std::int64_t>(word << (64 - count)) >> (64 - count);
    const std::uint64_t value =
        type.kind == ValueType::Kind::Signed ? static_cast<std::uint64_t>(extended) : low;
    const auto named =
        std::ranges::find(type.enumerators, value, &std::pair<std::uint64_t, std::string>::first);
    if (named != type.enumerators.end()) {
        out += named->second;
    } else if (type.kind == ValueType::Kind::Signed) {
        append_digits(out, extended);
    } else if (type.kind == ValueType::Kind::Unsigned) {
        append_digits(out, low);
    } else if (type.kind == ValueType::Kind::Boolean) {
        out += low == 0 ? "false" : "true";
    } else if (type.kind == ValueType::Kind::Pointer) {
        out += low == 0 ? "nullptr" : fmt::format("{:#x}", low);
    } else if (type.kind == ValueType::Kind::Character) {
        out += low < 0x80 ? fmt::format("{:?}", static_cast<char>(low))
                          : fmt::format("'\\x{:02x}'", low);
    } else if (type.kind == ValueType::Kind::Real && count == 32) {
        append_digits(out, std::bit_cast<float>(static_cast<std::uint32_t>(low)));
    } else if (type.kind == ValueType::Kind::Real && count == 64) {
        append_digits(out, std::bit_cast<double>(low));
    } else {
        out += '?';
    }
}

void append_part(std::string& out, const ValueType& type, const ValueBytes& bytes,
                 std::uint64_t first_bit, std::uint64_t bits)
{
    if (type.kind != ValueType::Kind::Structure && type.kind != ValueType::Kind::Array) {
        const std::uint64_t count = bits > 0 ? bits : type.size * 8;
        const auto value = read_bits(bytes, first_bit, count);
        if (value && count <= 64) {
            return append_bits(out, type, static_cast<std::uint64_t>(*value), count);
        }
        const bool is_signed = type.kind == ValueType::Kind::Signed;
        out += !value || count != 128 || (!is_signed && type.kind != ValueType::Kind::Unsigned)
                   ? "?"
               : is_signed ? fmt::to_string(static_cast<__int128>(*value))
                           : fmt::to_string(*value);
        return;
    }
    if (type.size > ValueBytes::capacity || (bytes.known == 0 && !type.fields.empty())) {
        return out.push_back('?');
    }
    out += type.kind == ValueType::Kind::Array ? '[' : '{';
    for (const ValueType::Field& field : type.fields) {
        out.append(&field == type.fields.data() ? "" : ", ")
            .append(field.name)
            .append(field.name.empty() ? "" : "=");
        append_part(out, field.type, bytes, first_bit + field.first_bit, field.bits);
    }
    out += type.kind == ValueType::Kind::Array ? ']' : '}';
}

} // namespace

ValueType type_of(Dwarf_Die& owner)
{
    return TypeReader{}.read(owner);
}

void append_scalar(std::string& out, const ValueType& type, std::uint64_t word)
{
    append_bits(out, type, word, type.size * 8);
}

void append_value(std::string& out, const ValueType& type, const ValueBytes& bytes)
{
    append_part(out, type, bytes, 0, 0);
}

} // namespace babelcall::symbols
