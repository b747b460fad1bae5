#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "bt2/params.hpp"
#include "select/text_matcher.hpp"

namespace babelcall::plugin {

/// What filter.calls.select was asked to keep. Every condition that is set must hold.
struct Criteria {
    /// `Result` is Ouroboros's word for `Returned`. `Unknown` is a call that never returns.
    enum class Outcome { Returned, Raised, Unknown, Result };

    explicit Criteria(const bt2::Params& params);

    std::optional<TextMatcher> function;
    std::optional<TextMatcher> file;
    std::optional<TextMatcher> contains;
    std::optional<std::string> thread;
    std::optional<Outcome> outcome;
    std::optional<std::uint64_t> min_duration_ns;
    std::optional<std::uint64_t> max_depth;
};

} // namespace babelcall::plugin
