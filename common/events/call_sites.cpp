#include "events/call_sites.hpp"

namespace babelcall::events {
namespace {

/// Entries for mappings that have changed are never found again, so the cache starts afresh here.
constexpr std::size_t most_cached_sites = 200'000;

bool is_ours(std::string_view name)
{
    // A template's name starts with its result type, and may hold our types anywhere.
    std::string outside_brackets;
    for (std::size_t i = 0, depth = 0; i < name.size(); ++i) {
        depth += name[i] == '<' || name[i] == '(' ? 1 : 0;
        if (depth == 0) {
            outside_brackets += name[i];
        }
        depth -= depth > 0 && (name[i] == '>' || name[i] == ')') ? 1 : 0;
    }
    return name.starts_with("babelcall_detail_") ||
           outside_brackets.find("babelcall::") != std::string::npos;
}

} // namespace

const CallSites::Site& CallSites::find(const symbols::Function& named, std::uint64_t distance)
{
    const auto [function, is_new] = functions_.try_emplace(&named);
    if (is_new) {
        function->second = {named.name, is_ours(named.name)};
    }
    Site& site = sites_[{&function->second, distance}];
    site = {{named.file, named.line}, &function->second};
    return site;
}

const CallSites::Site& CallSites::find(const symbols::Mapping* mapping, CallAddresses addresses)
{
    return find(function_at(mapping, addresses.function),
                addresses.call_site == 0 ? 0 : addresses.call_site - addresses.function);
}

const CallSites::Site& CallSites::resolve(MapDecoder& maps, MapDecoder::Process& process,
                                          std::int64_t time, CallAddresses addresses)
{
    const Site& site = find(maps.mapping_at(process, time, addresses.function), addresses);
    if (cache_.size() == most_cached_sites) {
        cache_.clear();
    }
    cache_[{process.version, addresses.function, addresses.call_site}] = &site;
    return site;
}

const symbols::Function& CallSites::function_at(const symbols::Mapping* mapping,
                                                std::uint64_t address)
{
    if (mapping) {
        return symbolizer_.function_at(*mapping, address);
    }
    if (const symbols::Function* const listed = symbolizer_.listed_function_at(address)) {
        return *listed;
    }
    if (!std::exchange(has_warned_, true)) {
        warn_(fmt::format(
            "The input does not say which binary holds {:#x}, so such functions are named by their "
            "addresses. Record with `babelcall-record --functions`, or see FUNCTION TRACES in "
            "babelcall(7): it needs `lttng_ust_statedump:*`, `lttng regenerate statedump` before a "
            "snapshot, liblttng-ust-dl.so for dlopen, and filter.calls.expand before --begin",
            address));
    }
    return symbolizer_.bare_address(address);
}

} // namespace babelcall::events
