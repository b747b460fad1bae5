#pragma once

#include <functional>
#include <string>

#include "bt2/component.hpp"
#include "bt2/upstream.hpp"
#include "symbols/symbolizer.hpp"

namespace babelcall::events {

// Whatever reads calls has these two in its table. babelcall(7) describes them.
inline constexpr bt2::ParamSpec sysroot_param{
    "sysroot", bt2::ParamType::String,
    "For function traces: the directory that holds the traced machine's files."};
inline constexpr bt2::ParamSpec symbols_param{"symbols", bt2::ParamType::String,
                                              "For function traces: a file of nm's output."};

/// What a component gives its decoders.
struct DecodingOptions {
    /// Reads the two parameters, if the component has them.
    explicit DecodingOptions(const bt2::Setup& setup);

    /// The same, for a second reading, whose warnings would repeat the first one's.
    DecodingOptions silenced() const;

    symbols::Sources sources;
    std::function<void(const std::string&)> warn;
};

/// Holding this many messages takes about 16 MiB.
inline constexpr std::size_t longest_peek = 32768;

/// What the decoders of one reading share.
struct DecodingContext {
    DecodingOptions options;
    /// Where the message in hand came from.
    bt2::Upstream* input = nullptr;
};

} // namespace babelcall::events
