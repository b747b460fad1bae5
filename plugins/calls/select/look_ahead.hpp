#pragma once

#include <optional>

#include <absl/container/flat_hash_map.h>

#include "bt2/upstream.hpp"
#include "select/message_selector.hpp"

namespace babelcall::plugin {

/// A second reading of the input that runs ahead, to learn how calls end when too much lies
/// between their entries and exits to hold in memory.
class LookAhead {
public:
    /// It remembers only calls whose exit comes at least `distance` after their entry.
    LookAhead(bt2::Upstream input, const analysis::Conditions& conditions,
              const events::DecodingOptions& options, std::uint64_t distance)
        : input_{std::move(input)}, selector_{conditions, options.silenced()}, distance_{distance}
    {}

    /// Whether the call that begins at this position is to be kept, once that is known.
    std::optional<bool> take_verdict(std::uint64_t entry);
    /// Reads a little further. Returns false if the input is quiet.
    bool advance();

private:
    void remember(const analysis::Decision& decision, std::uint64_t least_distance);

    bt2::Upstream input_;
    MessageSelector selector_;
    std::uint64_t distance_;
    absl::flat_hash_map<std::uint64_t, bool> verdicts_;
    bool has_ended_ = false;
};

} // namespace babelcall::plugin
