#include "field_plan.hpp"

#include <bit>

#include "base/error.hpp"

namespace babelcall::plugin {
namespace {

using Kind = FieldPlan::Kind;

/// Keeps the commonest kinds out of the recursion.
[[gnu::always_inline]] inline void encode_child(const FieldPlan& plan, bt2::Field field,
                                                ctf::Buffer& out)
{
    if (plan.kind == Kind::Unsigned) {
        out.put_integer(field.unsigned_integer(), plan.bytes);
    } else if (plan.kind == Kind::String) {
        out.put_string(field.string());
    } else if (plan.kind == Kind::Signed) {
        out.put_integer(static_cast<std::uint64_t>(field.signed_integer()), plan.bytes);
    } else {
        plan.encode(field, out);
    }
}

void put_length(std::uint64_t length, unsigned bytes, ctf::Buffer& out)
{
    if (bytes > 0 && length >> (8 * bytes) != 0) {
        throw base::Error{"An array of {} elements is too long", length};
    }
    out.put_integer(length, bytes);
}

} // namespace

void FieldPlan::encode(bt2::Field field, ctf::Buffer& out) const
{
    switch (kind) {
    case Kind::Unsigned:
    case Kind::Signed:
    case Kind::String:
        encode_child(*this, field, out);
        break;
    case Kind::Boolean:
        out.put_integer(field.boolean() ? 1 : 0, bytes);
        break;
    case Kind::BitArray:
        out.put_integer(field.bit_array(), bytes);
        break;
    case Kind::Float:
        out.put_integer(std::bit_cast<std::uint32_t>(field.single_real()), bytes);
        break;
    case Kind::Double:
        out.put_integer(std::bit_cast<std::uint64_t>(field.double_real()), bytes);
        break;
    case Kind::Blob:
        put_length(field.blob().size(), bytes, out);
        out.put_bytes(field.blob());
        break;
    case Kind::Structure: {
        std::uint64_t index = 0;
        for (const FieldPlan& member : children) {
            encode_child(member, field.member(index++), out);
        }
        break;
    }
    case Kind::Array: {
        const std::uint64_t length = field.length();
        const FieldPlan& element = children[0];
        put_length(length, bytes, out);
        for (std::uint64_t index = 0; index < length; ++index) {
            encode_child(element, field.element(index), out);
        }
        break;
    }
    case Kind::Option: {
        const bt2::Field content = field.content();
        out.put_integer(content ? 1 : 0, bytes);
        if (content) {
            children[0].encode(content, out);
        }
        break;
    }
    case Kind::Variant: {
        const std::uint64_t index = field.selected_index();
        out.put_integer(index, bytes);
        children[index].encode(field.selected(), out);
        break;
    }
    }
}

} // namespace babelcall::plugin
