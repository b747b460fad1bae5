#pragma once

#include <cstdint>
#include <vector>

#include "bt2/field.hpp"
#include "formats/ctf/buffer.hpp"

namespace babelcall::plugin {

/// How to encode the fields of one class, worked out once so that no event asks for a type.
struct FieldPlan {
    enum class Kind : std::uint8_t {
        Unsigned,
        Signed,
        String,
        Boolean,
        BitArray,
        Float,
        Double,
        Blob,
        Structure,
        Array,
        Option,
        Variant,
    };

    void encode(bt2::Field field, ctf::Buffer& out) const;

    Kind kind = Kind::Structure;
    /// The size of a number, or of the length or tag to put first; 0 if there is none to put.
    unsigned bytes = 0;
    /// For the members, the options, the elements or the content.
    std::vector<FieldPlan> children;
};

} // namespace babelcall::plugin
