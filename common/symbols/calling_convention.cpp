#include "symbols/calling_convention.hpp"

#include <algorithm>

namespace babelcall::symbols {
namespace {

using Passing = ValueType::Passing;

constexpr unsigned first_vector = 17;
constexpr unsigned vector_count = 8;
constexpr std::uint64_t word_size = 8;

/// Of one word of a value. Where its fields differ, the later one holds.
enum class WordClass : std::uint8_t { Empty, Vector, Integer, Memory, Unknown };
using WordClasses = std::vector<WordClass>;

bool is_aggregate(const ValueType& type)
{
    return type.kind == ValueType::Kind::Structure || type.kind == ValueType::Kind::Union ||
           type.kind == ValueType::Kind::Array;
}

void classify_part(const ValueType& type, std::uint64_t first_bit, std::uint64_t bits,
                   WordClasses& words)
{
    for (const ValueType::Field& field : type.fields) {
        classify_part(field.type, first_bit + field.first_bit, field.bits, words);
    }
    if (is_aggregate(type)) {
        return;
    }
    const WordClass own = type.kind == ValueType::Kind::Real && type.size > word_size
                              ? WordClass::Unknown
                          : bits == 0 && first_bit / 8 % type.alignment != 0 ? WordClass::Memory
                          : type.kind == ValueType::Kind::Real               ? WordClass::Vector
                                                                             : WordClass::Integer;
    const std::uint64_t end = first_bit + (bits > 0 ? bits : type.size * 8);
    for (std::uint64_t word = first_bit / 64; word < words.size() && word * 64 < end; ++word) {
        words[word] = std::max(words[word], own);
    }
}

/// One class if the value is not in registers, and none if it is an empty structure.
WordClasses classify(const ValueType& type)
{
    if (type.passing == Passing::Unknown) {
        return {WordClass::Unknown};
    }
    if (type.size > 2 * word_size ||
        (type.kind == ValueType::Kind::Real && type.size > word_size)) {
        return {WordClass::Memory};
    }
    WordClasses words((type.size + word_size - 1) / word_size);
    classify_part(type, 0, 0, words);
    const WordClass highest = words.empty() ? WordClass::Empty : std::ranges::max(words);
    return highest == WordClass::Empty                   ? WordClasses{}
           : highest >= WordClass::Memory                ? WordClasses{highest}
           : std::ranges::min(words) == WordClass::Empty ? WordClasses{WordClass::Unknown}
                                                         : words;
}

Piece word_in(unsigned number)
{
    return {Piece::Source::Register, number, 0, word_size};
}

} // namespace

Pieces CallingConvention::place_result(const ValueType& type)
{
    const WordClasses words =
        type.passing == Passing::ByReference ? WordClasses{WordClass::Memory} : classify(type);
    Pieces pieces;
    unsigned next_integer = 0;
    unsigned next_vector = first_vector;
    for (const WordClass word : words) {
        if (word >= WordClass::Memory) {
            is_lost_ = word == WordClass::Unknown;
            // The caller passes its address first. A `long double` comes back on the x87 stack.
            integers_used_ = is_aggregate(type) ? 1 : 0;
            return {};
        }
        pieces.push_back(word_in(word == WordClass::Integer ? next_integer++ : next_vector++));
    }
    return pieces;
}

Pieces CallingConvention::place_parameter(const ValueType& type)
{
    if (type.passing == Passing::ByReference) {
        place_parameter(
            {.kind = ValueType::Kind::Pointer, .passing = Passing::ByValue, .size = word_size});
        return {};
    }
    const WordClasses words = classify(type);
    const auto count = [&](WordClass wanted) {
        return static_cast<std::size_t>(std::ranges::count(words, wanted));
    };
    const bool is_in_memory =
        count(WordClass::Memory) > 0 ||
        integers_used_ + count(WordClass::Integer) > argument_registers.size() ||
        vectors_used_ + count(WordClass::Vector) > vector_count;
    // DWARF does not say whether a structure is packed, which would lower its alignment.
    is_lost_ |= count(WordClass::Unknown) > 0 ||
                (is_in_memory && is_aggregate(type) && type.alignment > word_size);
    if (is_lost_) {
        return {};
    }
    if (is_in_memory) {
        const std::uint64_t alignment = std::max(type.alignment, word_size);
        const std::uint64_t offset = (stack_used_ + alignment - 1) / alignment * alignment;
        stack_used_ = offset + type.size;
        // The return address comes first.
        return {{Piece::Source::Memory, stack_pointer, word_size + offset, type.size}};
    }
    Pieces pieces;
    for (const WordClass word : words) {
        pieces.push_back(word_in(word == WordClass::Integer ? argument_registers[integers_used_++]
                                                            : first_vector + vectors_used_++));
    }
    return pieces;
}

} // namespace babelcall::symbols
