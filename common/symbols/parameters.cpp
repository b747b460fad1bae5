#include "symbols/parameters.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <memory>

#include <re2/re2.h>

#include "symbols/attributes.hpp"
#include "symbols/calling_convention.hpp"

namespace babelcall::symbols {
namespace {

using Source = Piece::Source;
using Expression = std::span<const Dwarf_Op>;

/// A register plus a number, as a piece that is at that address.
Piece address_in(const Dwarf_Op& operation, const Piece& frame_base)
{
    if (operation.atom >= DW_OP_breg0 && operation.atom <= DW_OP_breg31) {
        return {Source::Memory, static_cast<unsigned>(operation.atom - DW_OP_breg0),
                operation.number};
    }
    if (operation.atom == DW_OP_bregx) {
        return {Source::Memory, static_cast<unsigned>(operation.number), operation.number2};
    }
    return operation.atom == DW_OP_fbreg
               ? Piece{frame_base.source, frame_base.base, frame_base.number + operation.number}
               : Piece{};
}

Piece piece_of(Expression expression, const Piece& frame_base)
{
    const bool is_value = expression.size() == 2 && expression[1].atom == DW_OP_stack_value;
    if (expression.size() != 1 && !is_value) {
        return {};
    }
    const Dwarf_Op& first = expression[0];
    if (!is_value && first.atom >= DW_OP_reg0 && first.atom <= DW_OP_reg31) {
        return {Source::Register, static_cast<unsigned>(first.atom - DW_OP_reg0)};
    }
    if (!is_value && first.atom == DW_OP_regx) {
        return {Source::Register, static_cast<unsigned>(first.number)};
    }
    if (is_value && first.atom >= DW_OP_lit0 && first.atom <= DW_OP_lit31) {
        return {Source::Constant, 0, static_cast<std::uint64_t>(first.atom - DW_OP_lit0)};
    }
    if (is_value && first.atom >= DW_OP_const1u && first.atom <= DW_OP_consts) {
        return {Source::Constant, 0, first.number};
    }
    Piece piece = address_in(first, frame_base);
    piece.source = is_value && piece.source == Source::Memory ? Source::Register : piece.source;
    return piece;
}

Pieces pieces_of(Expression expression, std::uint64_t size, const Piece& frame_base)
{
    Pieces pieces;
    while (!expression.empty()) {
        const auto end = std::ranges::find(expression, DW_OP_piece, &Dwarf_Op::atom);
        const bool is_whole = end == expression.end();
        if ((is_whole && !pieces.empty()) ||
            std::ranges::count(expression, DW_OP_bit_piece, &Dwarf_Op::atom) > 0) {
            return {};
        }
        pieces.push_back(piece_of({expression.begin(), end}, frame_base));
        pieces.back().size = is_whole ? size : end->number;
        expression = {is_whole ? end : end + 1, expression.end()};
    }
    return pieces;
}

Pieces constant_of(Dwarf_Die& parameter, std::uint64_t size)
{
    Dwarf_Attribute attribute;
    Dwarf_Block block;
    std::uint64_t number = 0;
    if (!dwarf_attr(&parameter, DW_AT_const_value, &attribute)) {
        return {};
    }
    if (dwarf_formblock(&attribute, &block) == 0 && block.length == size && size <= sizeof number) {
        std::memcpy(&number, block.data, size);
    } else if (dwarf_formudata(&attribute, &number) != 0) {
        return {};
    }
    return {{Source::Constant, 0, number, size}};
}

struct Location {
    Expression expression;
    /// One that is not from a list may hold only once the function has moved its arguments there.
    bool is_listed = false;
};

/// A parameter may change before any instruction has run, so at an entry the first location counts,
/// even if its range is empty.
Location location_of(Dwarf_Die& entry, unsigned name, std::uint64_t address, bool is_entry)
{
    Dwarf_Attribute attribute;
    Dwarf_Addr base = 0;
    Dwarf_Addr start = 0;
    Dwarf_Addr end = 0;
    Dwarf_Op* operations = nullptr;
    std::size_t count = 0;
    for (std::ptrdiff_t at = 0;
         (at = dwarf_getlocations(dwarf_attr(&entry, name, &attribute), at, &base, &start, &end,
                                  &operations, &count)) > 0;) {
        if (start <= address && (address < end || (is_entry && address == start))) {
            return {{operations, count}, end != ~Dwarf_Addr{0}};
        }
    }
    return {};
}

struct Parameter {
    Dwarf_Die entry;
    /// False if this copy of the function does not list it.
    bool is_present = true;
};

Dwarf_Die origin_of(Dwarf_Die entry)
{
    Dwarf_Attribute attribute;
    for (int steps = 0;
         steps < 8 &&
         dwarf_formref_die(dwarf_attr(&entry, DW_AT_abstract_origin, &attribute), &entry);
         ++steps) {
    }
    return entry;
}

std::vector<Dwarf_Die> listed_parameters(Dwarf_Die& function)
{
    std::vector<Dwarf_Die> found;
    for (Dwarf_Die& child : children_of(function)) {
        if (dwarf_tag(&child) == DW_TAG_GNU_formal_parameter_pack) {
            std::ranges::copy(children_of(child), std::back_inserter(found));
        } else if (dwarf_tag(&child) == DW_TAG_formal_parameter) {
            found.push_back(child);
        }
    }
    return found;
}

/// In the order of the source, which a clone or an inlined copy may not keep.
std::vector<Parameter> parameters_of(Dwarf_Die& function, Signature& signature)
{
    Dwarf_Die origin = origin_of(function);
    const std::vector<Dwarf_Die> own = listed_parameters(function);
    std::vector<Parameter> parameters;
    for (Dwarf_Die& declared : listed_parameters(origin)) {
        const auto copy = std::ranges::find(
            own, declared.addr, [](const Dwarf_Die& each) { return origin_of(each).addr; });
        if (copy != own.end() || !has_attribute(declared, DW_AT_artificial)) {
            parameters.push_back({copy != own.end() ? *copy : declared, copy != own.end()});
        }
    }
    signature.is_variadic = std::ranges::any_of(children_of(origin), [](Dwarf_Die child) {
        return dwarf_tag(&child) == DW_TAG_unspecified_parameters;
    });
    return parameters;
}

bool is_shown(Dwarf_Die& parameter)
{
    return !has_attribute(parameter, DW_AT_artificial) || text_in(parameter, DW_AT_name) == "this";
}

/// Whether it is at or above the canonical frame address, where the caller has put it.
bool is_callers_slot(const Location& location)
{
    return location.expression.size() == 1 && location.expression[0].atom == DW_OP_fbreg &&
           static_cast<std::int64_t>(location.expression[0].number) >= 0;
}

/// C promotes a `float` for a function that has no prototype.
bool lacks_prototype(Dwarf_Die& function)
{
    Dwarf_Die origin = origin_of(function);
    Dwarf_Die unit;
    const int language = dwarf_srclang(dwarf_diecu(&origin, &unit, nullptr, nullptr));
    return (language == DW_LANG_C || language == DW_LANG_C89 || language == DW_LANG_C99 ||
            language == DW_LANG_C11) &&
           !has_attribute(function, DW_AT_prototyped);
}

Piece canonical_frame_address(Dwarf_CFI* frames, std::uint64_t address)
{
    Dwarf_Frame* frame = nullptr;
    Dwarf_Op* operations = nullptr;
    std::size_t count = 0;
    const bool is_found = dwarf_cfi_addrframe(frames, address, &frame) == 0;
    const std::unique_ptr<Dwarf_Frame, decltype(&std::free)> owner{frame, &std::free};
    return is_found && dwarf_frame_cfa(frame, &operations, &count) == 0 && count == 1
               ? address_in(*operations, {})
               : Piece{};
}

/// Only GCC without optimisation has stored all arguments by the time that it calls a hook.
bool stores_arguments_first(Dwarf_Die& function)
{
    Dwarf_Die unit;
    const std::string producer{
        dwarf_diecu(&function, &unit, nullptr, nullptr) ? text_in(unit, DW_AT_producer) : ""};
    return producer.starts_with("GNU C") && producer.find(" -g") != std::string::npos &&
           !RE2::PartialMatch(producer, " -O([^0]|$)");
}

} // namespace

Signature signature_at_entry(Dwarf_Die& function, std::uint64_t entry, bool is_clone)
{
    constexpr Piece frame_base{Source::Memory, CallingConvention::stack_pointer, 8};
    Signature signature;
    CallingConvention convention;
    if (has_attribute(function, DW_AT_type)) {
        signature.result = {type_of(function)};
        signature.result->pieces = convention.place_result(signature.result->type);
    }
    // An attribute such as `ms_abi` shows only in the places that DWARF gives.
    bool follows_convention = !is_clone;
    std::vector<Pieces> usual_places;
    for (auto& [parameter, is_present] : parameters_of(function, signature)) {
        ValueType type = type_of(parameter);
        const bool is_promoted = type.kind == ValueType::Kind::Real && type.size == sizeof(float) &&
                                 lacks_prototype(function);
        type.size = is_promoted ? sizeof(double) : type.size;
        Pieces usual = convention.place_parameter(type);
        const Location location =
            is_present ? location_of(parameter, DW_AT_location, entry, true) : Location{};
        Pieces stated = pieces_of(location.expression, type.size, frame_base);
        const bool is_register = location.expression.size() == 1 && stated.size() == 1 &&
                                 stated[0].source == Source::Register;
        if (!usual.empty() && (is_register || is_callers_slot(location))) {
            follows_convention &=
                stated[0].base == usual[0].base && stated[0].number == usual[0].number;
        }
        // Only optimisation makes clones, and it names a single register only if that holds
        // throughout.
        if (!location.is_listed && !is_callers_slot(location) && !(is_register && is_clone)) {
            stated = is_present ? constant_of(parameter, type.size) : Pieces{};
        }
        if (is_shown(parameter)) {
            signature.parameters.push_back(
                {std::move(type), is_promoted ? Pieces{} : std::move(stated)});
            usual_places.push_back(std::move(usual));
        }
    }
    for (std::size_t i = 0; !is_clone && i < usual_places.size(); ++i) {
        if (!follows_convention || !usual_places[i].empty()) {
            signature.parameters[i].pieces =
                follows_convention ? std::move(usual_places[i]) : Pieces{};
        }
    }
    if (!follows_convention && signature.result) {
        signature.result->pieces.clear();
    }
    return signature;
}

Signature signature_at_call(std::span<Dwarf_Die> calls, std::uint64_t address, Dwarf_CFI* frames)
{
    const Expression base = location_of(calls.front(), DW_AT_frame_base, address, false).expression;
    const bool is_canonical = base.size() == 1 && base[0].atom == DW_OP_call_frame_cfa;
    Piece frame_base = is_canonical ? canonical_frame_address(frames, address) : piece_of(base, {});
    frame_base.source = frame_base.source == Source::Register ? Source::Memory : frame_base.source;
    const bool is_stored = stores_arguments_first(calls.front());

    Signature signature;
    for (auto& [parameter, is_present] : parameters_of(calls.back(), signature)) {
        Signature::Value value{type_of(parameter)};
        if (is_present) {
            const Location location = location_of(parameter, DW_AT_location, address, false);
            // GCC follows a structure by its name, and may name a register that it has reused.
            const bool holds = (location.is_listed && value.type.fields.empty()) || is_stored ||
                               (is_canonical && calls.size() == 1 && is_callers_slot(location));
            value.pieces = holds ? pieces_of(location.expression, value.type.size, frame_base)
                                 : constant_of(parameter, value.type.size);
        }
        if (is_shown(parameter)) {
            signature.parameters.push_back(std::move(value));
        }
    }
    return signature;
}

} // namespace babelcall::symbols
