#pragma once

#include <cstdint>
#include <optional>

#include <absl/container/flat_hash_map.h>

#include "bt2/upstream.hpp"
#include "select/judge.hpp"

namespace babelcall::plugin {

/// A second reading of the input that runs ahead, to learn how calls end when too much lies
/// between their entries and exits to hold in memory.
class Scout {
public:
    /// It remembers only calls whose exit comes at least `distance` after their entry.
    Scout(bt2::Upstream input, const Criteria& criteria, std::uint64_t distance)
        : input_{std::move(input)}, judge_{criteria}, distance_{distance}
    {}

    /// Whether the call that begins at this position is to be kept, once that is known.
    std::optional<bool> take_verdict(std::uint64_t entry);
    /// Reads a little further. Returns false if the input is quiet.
    bool advance();

private:
    bt2::Upstream input_;
    Judge judge_;
    std::uint64_t distance_;
    absl::flat_hash_map<std::uint64_t, bool> verdicts_;
    bool has_ended_ = false;
};

} // namespace babelcall::plugin
