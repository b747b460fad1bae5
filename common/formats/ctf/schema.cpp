#include "formats/ctf/schema.hpp"

namespace babelcall::ctf {

Type Type::integer(unsigned bytes, bool is_signed, unsigned base)
{
    return {.kind = Kind::Integer, .bytes = bytes, .is_signed = is_signed, .base = base};
}

Type Type::real(unsigned bytes)
{
    return {.kind = Kind::Real, .bytes = bytes};
}

Type Type::string()
{
    return {.kind = Kind::String};
}

Type Type::structure(std::vector<Member> members)
{
    return {.kind = Kind::Structure, .members = std::move(members)};
}

Type Type::array(Type element, std::uint64_t length)
{
    Type type{.kind = Kind::Array, .length = length};
    type.members.push_back({"", std::move(element)});
    return type;
}

Type Type::sequence(Type element, std::string length_field)
{
    Type type{.kind = Kind::Sequence, .reference = std::move(length_field)};
    type.members.push_back({"", std::move(element)});
    return type;
}

Type Type::variant(std::vector<Member> options, std::string tag_field)
{
    return {
        .kind = Kind::Variant, .members = std::move(options), .reference = std::move(tag_field)};
}

} // namespace babelcall::ctf
