#pragma once

#include <cstdint>
#include <tuple>

#include <absl/container/flat_hash_map.h>
#include <absl/container/node_hash_map.h>

#include "events/map_decoder.hpp"
#include "symbols/symbolizer.hpp"

namespace babelcall::events {

/// The two addresses of a function event. The fast variant has no `call_site`.
struct CallAddresses {
    std::uint64_t function = 0;
    std::uint64_t call_site = 0;

    bool operator==(const CallAddresses&) const = default;
};

/// Finds the function and the call site that two addresses stand for. Results last as long as it
/// does.
class CallSites {
public:
    struct Function {
        std::string_view name;
        /// Part of Babelcall's own headers, which older ones let the compiler instrument.
        bool is_ours = false;
        /// Whether its calls also come as `ouroboros:*` events; empty before the first.
        std::optional<bool> is_marked;
    };

    struct Site {
        model::CallSite place;
        Function* function = nullptr;
    };

    explicit CallSites(const DecodingOptions& options)
        : warn_{options.warn}, symbolizer_{options.sources, options.warn}
    {}

    const Site& find(MapDecoder& maps, MapDecoder::Process& process, std::int64_t time,
                     CallAddresses addresses)
    {
        const auto known = cache_.find({process.version, addresses.function, addresses.call_site});
        return known != cache_.end() ? *known->second : resolve(maps, process, time, addresses);
    }

    /// For a tracer that itself says which mapping, if any, holds the function.
    const Site& find(const symbols::Mapping* mapping, CallAddresses addresses);
    /// For a tracer that itself names the function, which must outlive this.
    const Site& find(const symbols::Function& named, std::uint64_t distance = 0);

private:
    const Site& resolve(MapDecoder& maps, MapDecoder::Process& process, std::int64_t time,
                        CallAddresses addresses);
    const symbols::Function& function_at(const symbols::Mapping* mapping, std::uint64_t address);

    symbols::Symbolizer::Warn warn_;
    symbols::Symbolizer symbolizer_;
    absl::node_hash_map<const symbols::Function*, Function> functions_;
    /// By the distance from the function to the call, which ASLR keeps within one binary.
    absl::node_hash_map<std::pair<const Function*, std::uint64_t>, Site> sites_;
    absl::flat_hash_map<std::tuple<std::uint64_t, std::uint64_t, std::uint64_t>, const Site*>
        cache_;
    bool has_warned_ = false;
};

} // namespace babelcall::events
