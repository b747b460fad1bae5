#include "events/batch_names.hpp"

#include "text/clean.hpp"

namespace babelcall::events {

const symbols::Mapping& BatchNames::mapping_of(const batch::Event& batch,
                                               const batch::Object& object)
{
    const std::tuple key{batch.program,
                         object.start,
                         object.size,
                         object.is_relocated,
                         std::string{object.path},
                         std::string{object.build_id}};
    auto known = mappings_.find(key);
    if (known == mappings_.end()) {
        symbols::Mapping mapping{object.start,
                                 object.size,
                                 std::string{object.path},
                                 std::string{object.build_id},
                                 object.is_relocated,
                                 batch.begin_time};
        known = mappings_.emplace(key, std::move(mapping)).first;
    }
    return known->second;
}

batch::FunctionSite BatchNames::find(const batch::Event& batch, const batch::Contents& contents,
                                     const batch::Site& site)
{
    constexpr std::size_t most_known_sites = 200'000;
    const std::vector<batch::Object>& objects = contents.objects();
    const symbols::Mapping* const mapping =
        site.object > 0 ? &mapping_of(batch, objects[site.object - 1]) : nullptr;
    if (known_sites_.size() == most_known_sites) {
        known_sites_.clear();
    }
    batch::FunctionSite& known = known_sites_[{mapping, site.address, site.call_site}];
    if (!known.function) {
        const auto holder = std::ranges::find_if(objects, [&](const batch::Object& each) {
            return site.call_site - each.start < each.size;
        });
        known = {
            &functions_.find(mapping, site.address),
            functions_.caller_at(holder == objects.end() ? nullptr : &mapping_of(batch, *holder),
                                 site.call_site)};
    }
    return known;
}

const model::NativeFunction& BatchNames::keep(std::string_view name,
                                              const model::SourceLocation& source)
{
    return functions_.keep({.name = text::clean(name),
                            .file = text::clean(source.file),
                            .line = static_cast<std::uint32_t>(source.line),
                            .symbol = text::clean(source.symbol)});
}

} // namespace babelcall::events
