#pragma once

#include <optional>
#include <string>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "bt2/field_link.hpp"
#include "field_plan.hpp"
#include "formats/ctf/schema.hpp"

namespace babelcall::plugin {

/// A field class as CTF 1.8 declares it, and the way to encode its fields.
struct Translation {
    ctf::Type type;
    FieldPlan plan;
};

/// Translates the scopes of an event, in order. A copy made after a stream class's scopes goes on
/// with those of one event class.
///
/// CTF 1.8 needs a field for the length of each sequence and the tag of each variant. The input's
/// own serves if readers can find it: as an earlier member of the same structure, or by a path from
/// a scope's root through structures alone. Otherwise one is added.
class FieldTranslator {
public:
    /// Empty for a null handle.
    std::optional<Translation> translate_scope(bt2::Scope scope, bt2::FieldClass root);

private:
    /// How to refer to the fields that can be reached, by the identity of their class.
    using References = absl::flat_hash_map<const void*, std::string>;

    struct Place {
        /// Empty where no path leads, as inside an array, a variant or an option.
        std::string path;
        const References* siblings = nullptr;
    };

    struct Link {
        bt2::FieldClass target;
        std::string reference;
    };

    Translation translate(bt2::FieldClass type, const Place& place);
    Translation translate_nested(bt2::FieldClass type);
    Translation translate_structure(bt2::FieldClass type, const std::string& path,
                                    bool is_packet_context);
    Translation translate_array(bt2::FieldClass type, const Place& place);
    Translation translate_option(bt2::FieldClass type);
    Translation translate_variant(bt2::FieldClass type, const Place& place);
    std::optional<Link> find_link(bt2::FieldClass type, const Place& place) const;

    bt2::ScopeRoots roots_;
    References paths_;
};

} // namespace babelcall::plugin
