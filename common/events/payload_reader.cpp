#include "events/payload_reader.hpp"

namespace babelcall::events {

Slot find_slot(bt2::FieldClass structure, std::string_view name)
{
    const auto index = structure ? structure.member_index(name) : std::nullopt;
    if (!index) {
        return {};
    }
    bt2::FieldClass type = structure.member(*index).type;
    const bool is_array = type.is_array();
    if (is_array) {
        type = type.element();
    }
    using Kind = Slot::Kind;
    const Kind kind = type.is_signed()      ? Kind::Signed
                      : type.is_unsigned()  ? Kind::Unsigned
                      : type.is_boolean()   ? Kind::Boolean
                      : type.is_string()    ? Kind::String
                      : type.is_structure() ? Kind::Structure
                                            : Kind::Absent;
    return {kind, is_array, *index};
}

} // namespace babelcall::events
