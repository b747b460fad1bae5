#include "field_translator.hpp"

#include <algorithm>
#include <bit>

#include "base/error.hpp"
#include "formats/ctf/names.hpp"
#include "formats/ctf/packet.hpp"

namespace babelcall::plugin {
namespace {

using Kind = FieldPlan::Kind;

constexpr unsigned added_length_bytes = 4;
// Babeltrace 2.1 forgets a path into the packet context, so none is given.
constexpr std::array scope_paths{"", "stream.event.context", "event.context", "event.fields"};

unsigned bytes_for(std::uint64_t bits)
{
    return std::bit_ceil(static_cast<unsigned>(bits + 7) / 8);
}

Translation translate_integer(bt2::FieldClass type)
{
    const unsigned bytes = bytes_for(type.bits());
    Translation result{ctf::Type::integer(bytes, type.is_signed(), type.display_base()),
                       {type.is_signed() ? Kind::Signed : Kind::Unsigned, bytes}};
    for (const bt2::Mapping& mapping : type.mappings()) {
        for (const bt2::Range& range : mapping.ranges) {
            result.type.labels.push_back({std::string{mapping.label}, range.lower, range.upper});
        }
    }
    return result;
}

/// Flags become labels of single bits, which is how LTTng declares them in CTF 1.8.
Translation translate_bit_array(bt2::FieldClass type)
{
    const unsigned bytes = bytes_for(type.bits());
    Translation result{ctf::Type::integer(bytes, false, 16), {Kind::BitArray, bytes}};
    for (const bt2::Mapping& flag : type.flags()) {
        for (const bt2::Range& range : flag.ranges) {
            for (std::uint64_t bit = range.lower; bit <= range.upper && bit < type.bits(); ++bit) {
                const std::uint64_t value = std::uint64_t{1} << bit;
                result.type.labels.push_back({std::string{flag.label}, value, value});
            }
        }
    }
    return result;
}

/// Makes each name a word of its own. Those that are already keep their spelling.
void make_unique_words(std::vector<std::string>& names, ctf::UniqueNames& taken)
{
    std::vector<std::string*> to_change;
    for (std::string& name : names) {
        if (ctf::word(name) == name && !taken.is_taken(name)) {
            taken.claim(name);
        } else {
            to_change.push_back(&name);
        }
    }
    for (std::string* const name : to_change) {
        *name = taken.claim(ctf::word(*name));
    }
}

/// Babeltrace 2.0 takes the identifier `_x` for a duplicate if a field is named `_x` (written
/// `__x`), and `_Bool` is a keyword. Both are avoided by leaving the underscore out.
std::string member_identifier(std::string name, ctf::UniqueNames& taken, bool prefers_bare)
{
    const auto is_usable = [&](const std::string& underscored) {
        return !taken.is_taken(underscored) && ctf::identifier(underscored) == underscored;
    };
    if (ctf::field_identifier(name) == name && (prefers_bare || !is_usable('_' + name))) {
        return name;
    }
    while (!is_usable('_' + name)) {
        name = taken.claim(name);
    }
    return '_' + name;
}

/// A variant finds its option by label, so each label must stand for exactly one option.
std::optional<std::vector<std::string>> labels_of_options(bt2::FieldClass variant,
                                                          bt2::FieldClass selector)
{
    const std::vector<bt2::Mapping> mappings = selector.mappings();
    if (mappings.size() != variant.option_count()) {
        return {};
    }
    std::vector<std::string> labels;
    for (std::uint64_t index = 0; index < variant.option_count(); ++index) {
        const std::vector<bt2::Range> ranges = variant.option_ranges(index);
        const auto mapping = std::find_if(mappings.begin(), mappings.end(), [&](const auto& each) {
            return std::is_permutation(ranges.begin(), ranges.end(), each.ranges.begin(),
                                       each.ranges.end());
        });
        if (mapping == mappings.end() || ctf::identifier(mapping->label) != mapping->label) {
            return {};
        }
        const std::string_view name = variant.option(index).name;
        if (!name.empty() && mapping->label.substr(mapping->label[0] == '_' ? 1 : 0) != name) {
            return {};
        }
        labels.emplace_back(mapping->label);
    }
    return labels;
}

/// Whether the plan puts a length or a tag that the input does not have.
bool adds_field(const Translation& translation)
{
    const ctf::Type::Kind kind = translation.type.kind;
    return (kind == ctf::Type::Kind::Sequence || kind == ctf::Type::Kind::Variant) &&
           translation.plan.bytes > 0;
}

std::string added_field_role(const Translation& translation)
{
    return translation.type.kind == ctf::Type::Kind::Variant ? "tag" : "length";
}

/// Declares the length or tag that the plan puts, and makes the type refer to it.
ctf::Member declare_added_field(Translation& translation, const std::string& identifier)
{
    ctf::Type added = ctf::Type::integer(translation.plan.bytes);
    if (translation.type.kind == ctf::Type::Kind::Variant) {
        for (const ctf::Member& option : translation.type.members) {
            const std::uint64_t index = added.labels.size();
            added.labels.push_back({option.identifier, index, index});
        }
    }
    translation.type.reference = identifier;
    return {identifier, std::move(added)};
}

} // namespace

std::optional<Translation> FieldTranslator::translate_scope(bt2::Scope scope, bt2::FieldClass root)
{
    if (!root) {
        return {};
    }
    const auto index = static_cast<std::size_t>(scope);
    roots_.at(index) = root;
    return translate_structure(root, scope_paths.at(index), scope == bt2::Scope::PacketContext);
}

Translation FieldTranslator::translate(bt2::FieldClass type, const Place& place)
{
    if (type.is_signed() || type.is_unsigned()) {
        return translate_integer(type);
    }
    if (type.is_string()) {
        return {ctf::Type::string(), {Kind::String}};
    }
    if (type.is_boolean()) {
        return {ctf::Type::integer(1), {Kind::Boolean, 1}};
    }
    if (type.is_bit_array()) {
        return translate_bit_array(type);
    }
    if (type.is_float()) {
        return {ctf::Type::real(sizeof(float)), {Kind::Float, sizeof(float)}};
    }
    if (type.is_double()) {
        return {ctf::Type::real(sizeof(double)), {Kind::Double, sizeof(double)}};
    }
    if (type.is_structure()) {
        return translate_structure(type, place.path, false);
    }
    if (type.is_array() || type.is_blob()) {
        return translate_array(type, place);
    }
    if (type.is_option()) {
        return translate_option(type);
    }
    if (type.is_variant()) {
        return translate_variant(type, place);
    }
    throw base::Error{"A field has a type that this version does not know"};
}

/// An element or an option has no siblings, so an added field needs a structure around the two.
Translation FieldTranslator::translate_nested(bt2::FieldClass type)
{
    Translation result = translate(type, {});
    if (adds_field(result)) {
        ctf::Member added = declare_added_field(result, '_' + added_field_role(result));
        result.type = ctf::Type::structure({std::move(added), {"_value", std::move(result.type)}});
    }
    return result;
}

Translation FieldTranslator::translate_structure(bt2::FieldClass type, const std::string& path,
                                                 bool is_packet_context)
{
    ctf::UniqueNames taken;
    if (is_packet_context) {
        for (const ctf::PacketField& field : ctf::packet_context_fields) {
            taken.claim(std::string{field.name});
        }
    }
    std::vector<std::string> names;
    for (std::uint64_t index = 0; index < type.member_count(); ++index) {
        names.emplace_back(type.member(index).name);
    }
    make_unique_words(names, taken);

    Translation result;
    References siblings;
    for (std::uint64_t index = 0; index < names.size(); ++index) {
        const bt2::FieldClass member_type = type.member(index).type;
        // As in LTTng's traces, where Trace Compass looks for `cpu_id` but for `_vtid`.
        const std::string identifier = member_identifier(names[index], taken, is_packet_context);
        const Place place{path.empty() ? "" : fmt::format("{}.{}", path, identifier), &siblings};
        Translation member = translate(member_type, place);
        if (adds_field(member)) {
            const std::string name =
                taken.claim(fmt::format("_{}_{}", names[index], added_field_role(member)));
            result.type.members.push_back(
                declare_added_field(member, member_identifier(name, taken, false)));
        }
        if (member_type.is_signed() || member_type.is_unsigned()) {
            siblings[member_type.raw()] = identifier;
            if (!path.empty()) {
                paths_[member_type.raw()] = place.path;
            }
        }
        result.type.members.push_back({identifier, std::move(member.type)});
        result.plan.children.push_back(std::move(member.plan));
    }
    return result;
}

Translation FieldTranslator::translate_array(bt2::FieldClass type, const Place& place)
{
    Translation element = type.is_blob() ? Translation{ctf::Type::integer(1, false, 16)}
                                         : translate_nested(type.element());
    FieldPlan plan{type.is_blob() ? Kind::Blob : Kind::Array, 0, {std::move(element.plan)}};
    if (const auto length = type.static_length()) {
        return {ctf::Type::array(std::move(element.type), *length), std::move(plan)};
    }
    const auto link = find_link(type, place);
    // Babeltrace 1.5 takes no enumeration for a length.
    if (link && link->target.mappings().empty()) {
        return {ctf::Type::sequence(std::move(element.type), link->reference), std::move(plan)};
    }
    plan.bytes = added_length_bytes;
    return {ctf::Type::sequence(std::move(element.type), ""), std::move(plan)};
}

Translation FieldTranslator::translate_option(bt2::FieldClass type)
{
    Translation content = translate_nested(type.content());
    return {ctf::Type::variant({{"none", {}}, {"some", std::move(content.type)}}, ""),
            {Kind::Option, 1, {std::move(content.plan)}}};
}

Translation FieldTranslator::translate_variant(bt2::FieldClass type, const Place& place)
{
    const std::uint64_t count = type.option_count();
    if (count == 0) {
        // No field can be of this class, and CTF cannot declare it.
        return {};
    }
    Translation result{ctf::Type::variant({}, ""), {Kind::Variant}};
    std::vector<std::string> identifiers;
    const auto link = find_link(type, place);
    auto labels = link ? labels_of_options(type, link->target) : std::nullopt;
    if (link && labels) {
        identifiers = std::move(*labels);
        result.type.reference = link->reference;
    } else {
        for (std::uint64_t index = 0; index < count; ++index) {
            identifiers.emplace_back(type.option(index).name);
        }
        ctf::UniqueNames taken;
        make_unique_words(identifiers, taken);
        for (std::string& name : identifiers) {
            name = member_identifier(name, taken, true);
        }
        result.plan.bytes = bytes_for(std::bit_width(count));
    }
    for (std::uint64_t index = 0; index < count; ++index) {
        Translation option = translate_nested(type.option(index).type);
        result.type.members.push_back({identifiers[index], std::move(option.type)});
        result.plan.children.push_back(std::move(option.plan));
    }
    return result;
}

std::optional<FieldTranslator::Link> FieldTranslator::find_link(bt2::FieldClass type,
                                                                const Place& place) const
{
    for (const bt2::FieldClass target : bt2::linked_fields(type, roots_)) {
        for (const References* const references : {place.siblings, &paths_}) {
            if (references && references->contains(target.raw())) {
                return Link{target, references->at(target.raw())};
            }
        }
    }
    return {};
}

} // namespace babelcall::plugin
