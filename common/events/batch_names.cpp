#include "events/batch_names.hpp"

#include "symbols/names.hpp"
#include "text/clean.hpp"

namespace babelcall::events {
namespace {

constexpr std::size_t most_known_sites = 200'000;

batch::Function function_at(const CallSites::Site& site)
{
    CallSites::Function& function = *site.function;
    return {function.name, &site.place, function.is_ours, &function.is_marked};
}

} // namespace

const symbols::Mapping& BatchNames::mapping_of(const batch::Object& object)
{
    const auto key = [](const auto& each) {
        return std::tuple{each.start, each.size, each.is_relocated, std::string_view{each.path},
                          std::string_view{each.build_id}};
    };
    if (!latest_mapping_ || key(*latest_mapping_) != key(object)) {
        const decltype(mappings_)::key_type owned{key(object)};
        auto known = mappings_.find(owned);
        if (known == mappings_.end()) {
            symbols::Mapping mapping{object.start, object.size, std::string{object.path},
                                     std::string{object.build_id}, object.is_relocated};
            known = mappings_.emplace(owned, std::move(mapping)).first;
        }
        latest_mapping_ = &known->second;
    }
    return *latest_mapping_;
}

batch::Function BatchNames::find(const batch::Object* object, const batch::Site& site)
{
    const symbols::Mapping* const mapping = object ? &mapping_of(*object) : nullptr;
    if (known_sites_.size() == most_known_sites) {
        known_sites_.clear();
    }
    const CallSites::Site*& known = known_sites_[{mapping, site.address, site.call_site}];
    if (!known) {
        known = &sites_.find(mapping, {site.address, site.call_site});
    }
    return function_at(*known);
}

batch::Function BatchNames::keep(std::string_view name, std::string_view file, std::uint32_t line)
{
    kept_.push_back({text::clean(name), text::clean(file), line});
    return function_at(sites_.find(kept_.back()));
}

bool BatchNames::is_name_of(std::string_view marked_name, std::string_view function) const
{
    return symbols::is_name_of(marked_name, function);
}

} // namespace babelcall::events
