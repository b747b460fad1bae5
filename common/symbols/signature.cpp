#include "symbols/signature.hpp"

#include <algorithm>

#include "symbols/calling_convention.hpp"

namespace babelcall::symbols {
namespace {

std::optional<std::uint64_t> register_in(const Snapshot& snapshot, unsigned number)
{
    const unsigned bit = number < 64 ? number : number - 32;
    if (number >= 96 || (number >= 32 && number < 64) || (snapshot.mask >> bit) % 2 == 0) {
        return {};
    }
    return snapshot.registers[bit];
}

} // namespace

void Signature::Value::append_to(std::string& out, const Snapshot& snapshot) const
{
    using enum Piece::Source;
    // Most values are a whole scalar in one register.
    if (const auto word = pieces.size() == 1 && pieces[0].source == Register && type.is_scalar() &&
                                  type.size <= std::min<std::uint64_t>(pieces[0].size, 8)
                              ? register_in(snapshot, pieces[0].base)
                              : std::nullopt) {
        return append_scalar(out, type, *word + pieces[0].number);
    }
    ValueBytes bytes;
    std::uint64_t at = 0;
    for (const Piece& piece : pieces) {
        const auto base = piece.source == Constant  ? std::optional<std::uint64_t>{0}
                          : piece.source == Unknown ? std::nullopt
                                                    : register_in(snapshot, piece.base);
        const std::uint64_t word = base.value_or(0) + piece.number;
        std::string_view found{reinterpret_cast<const char*>(&word), base ? sizeof word : 0};
        if (base && piece.source == Memory) {
            found = snapshot.stack.substr(
                std::min<std::uint64_t>(word - snapshot.stack_pointer, snapshot.stack.size()));
        }
        const std::uint64_t size = std::min(piece.size, ValueBytes::capacity - at);
        if (const std::size_t count =
                found.copy(reinterpret_cast<char*>(bytes.data.data() + at), size);
            count > 0) {
            bytes.known |= ~std::uint64_t{0} >> (64 - count) << at;
        }
        at += size;
    }
    append_value(out, type, bytes);
}

void Signature::append_arguments(std::string& out, const Snapshot& snapshot) const
{
    for (const Value& parameter : parameters) {
        parameter.append_to(out += &parameter == parameters.data() ? "" : ", ", snapshot);
    }
    out += !is_variadic ? "" : parameters.empty() ? "..." : ", ...";
}

std::optional<unsigned> Signature::general_registers_needed() const
{
    const auto& all = CallingConvention::argument_registers;
    unsigned count = 0;
    for (const Value& parameter : parameters) {
        for (const Piece& piece : parameter.pieces) {
            const auto index =
                static_cast<unsigned>(std::ranges::find(all, piece.base) - all.begin());
            if (piece.source == Piece::Source::Memory ||
                (piece.source == Piece::Source::Register && index == all.size())) {
                return {};
            }
            count = std::max(count, piece.source == Piece::Source::Register ? index + 1 : 0);
        }
    }
    return count;
}

} // namespace babelcall::symbols
