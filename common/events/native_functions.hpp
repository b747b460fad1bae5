#pragma once

#include <deque>

#include <absl/container/flat_hash_map.h>

#include "events/decoding_context.hpp"
#include "model/calls.hpp"
#include "symbols/symbolizer.hpp"

namespace babelcall::events {

/// Finds the functions that addresses stand for. Results last as long as it does.
class NativeFunctions {
public:
    explicit NativeFunctions(const DecodingOptions& options)
        : warn_{options.warn}, symbolizer_{options.sources, options.warn}
    {}

    /// `mapping` holds the address, or is null if none is known to.
    const model::NativeFunction& find(const symbols::Mapping* mapping, std::uint64_t address);
    /// For a tracer that itself names the function.
    const model::NativeFunction& keep(symbols::Function named);
    /// The address of the function that holds a call site, or 0. `mapping` is as above.
    std::uint64_t caller_at(const symbols::Mapping* mapping, std::uint64_t call_site)
    {
        // A call may be the last instruction of its function.
        return mapping ? symbolizer_.start_of_function(*mapping, call_site - 1) : 0;
    }

    void use(const symbols::Sources& sources) { symbolizer_.use(sources); }

private:
    const model::NativeFunction& find(const symbols::Function& named);

    symbols::Symbolizer::Warn warn_;
    symbols::Symbolizer symbolizer_;
    std::deque<symbols::Function> kept_;
    std::deque<model::NativeFunction> functions_;
    absl::flat_hash_map<const symbols::Function*, const model::NativeFunction*> by_symbol_;
    bool has_warned_ = false;
};

} // namespace babelcall::events
