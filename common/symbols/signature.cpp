#include "symbols/signature.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

namespace babelcall::symbols {
namespace {

std::optional<std::uint64_t> register_in(const Snapshot& snapshot, unsigned number)
{
    const unsigned bit = number < 64 ? number : number - 32;
    if (number >= 96 || (number >= 32 && number < 64) || (snapshot.mask >> bit) % 2 == 0) {
        return {};
    }
    const auto index =
        static_cast<std::size_t>(std::popcount(snapshot.mask & ((std::uint64_t{1} << bit) - 1)));
    return index < snapshot.registers.size() ? std::optional{snapshot.registers[index]}
                                             : std::nullopt;
}

} // namespace

void Signature::Value::append_to(std::string& out, const Snapshot& snapshot) const
{
    using enum Piece::Source;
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

bool Signature::needs_only_general_registers() const
{
    constexpr unsigned last_argument_register = 9;
    return std::ranges::all_of(parameters, [](const Value& parameter) {
        return std::ranges::all_of(parameter.pieces, [](const Piece& piece) {
            return piece.source != Piece::Source::Memory && piece.base <= last_argument_register;
        });
    });
}

} // namespace babelcall::symbols
