#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "symbols/binary.hpp"
#include "text/pattern.hpp"

namespace babelcall::record {

/// What the patterns say of one function or mark.
struct Traits {
    bool is_hidden = false;
    bool is_ignored = false;
    bool starts_subtree = true;
    /// A call that takes longer asks for a dump.
    std::int64_t dump_above_ns = INT64_MAX;
};

/// What follows for one call, from its traits and those of its callers.
struct Standing {
    /// Of itself and its callers, how many are in the subtree and not hidden.
    std::uint32_t depth = 0;
    bool is_ignored = false;
    bool is_in_subtree = false;
    bool is_wanted = false;
};

/// Which calls the recording keeps. The rules are those of analysis::CallSelector.
class Limits {
public:
    enum class Effect : std::uint8_t { Hide, Ignore, ShowFrom, Dump };

    struct Rule {
        Effect effect;
        /// As the user wrote it.
        std::string option;
        text::Pattern pattern;
        std::int64_t dump_above_ns = 0;
        bool has_matched = false;
    };

    std::int64_t min_duration_ns = 0;
    std::uint32_t max_depth = UINT32_MAX;
    std::vector<Rule> rules;
    bool keeps_values = false;
    /// Whether functions or waits are recorded, which Python's calls may enclose.
    bool keeps_native_calls = false;
    /// Whether the recording can be switched off and on.
    bool has_switch = false;
    /// How often it has been. It is off while this is odd.
    std::uint32_t switches = 0;
    /// Gets the name and the duration of a call that a rule asks a dump for.
    std::function<void(std::string_view, std::int64_t)> on_slow_call;

    bool is_paused() const { return switches % 2 != 0; }
    bool has(Effect effect) const;
    /// Whether a program could be spared any work.
    bool gives_hints() const;
    Traits traits_of(const symbols::Function& function);

    Standing judge(const Standing& caller, const Traits& traits) const
    {
        Standing call{caller.depth, caller.is_ignored || traits.is_ignored,
                      caller.is_in_subtree || traits.starts_subtree};
        const bool counts = call.is_in_subtree && !traits.is_hidden;
        call.depth += counts ? 1 : 0;
        call.is_wanted = counts && !call.is_ignored && call.depth <= max_depth;
        return call;
    }
};

} // namespace babelcall::record
