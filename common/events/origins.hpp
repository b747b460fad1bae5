#pragma once

#include <deque>
#include <functional>
#include <string>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "bt2/shared.hpp"
#include "bt2/trace.hpp"
#include "model/origin.hpp"

namespace babelcall::events {

/// A filter cannot add to its input's trace, so expanded calls come in another. This entry of its
/// environment holds the identity of the first.
inline constexpr const char* expanded_from_key = "expanded_from";

/// Finds the origin of each stream. Up to three traces make one: LTTng's, the recording that was
/// made beside it, and the calls that a filter has expanded from either.
class Origins {
public:
    /// What the user gave: a file, or the directory of a trace.
    struct Input {
        std::string path;
        std::string name;
    };

    /// `describe` adds to a new origin what its trace's environment says.
    explicit Origins(std::function<void(bt2::Trace, model::Origin&)> describe)
        : describe_{std::move(describe)}
    {}

    /// Call this as each stream begins and ends.
    void note(bt2::Stream stream);

    model::Origin& of(bt2::Stream stream)
    {
        return stream == latest_.first ? *latest_.second : find(stream);
    }

    const std::deque<model::Origin>& all() const { return origins_; }
    /// Each once, even if it has had no record.
    std::vector<Input> inputs() const;
    /// What tells its traces from others. Unlike a name or a UUID, it survives being copied.
    const std::string& identity_of(const model::Origin& origin) const
    {
        return identities_[origin.index];
    }
    /// Whether the calls of this trace have come in another.
    bool is_expanded(bt2::Trace trace) const;

private:
    /// The first of an origin's traces in this order names it.
    enum class Kind : std::uint8_t { Recording, Lttng, Expanded, Other };

    struct KnownTrace {
        /// Held so that no other trace can take its address.
        bt2::Shared<bt2::Trace> trace;
        Input input;
        Kind kind;
        std::string identity;
        bool holds_only_cuts;
        model::Origin* origin = nullptr;
    };

    model::Origin& find(bt2::Stream stream);
    std::size_t index_of(bt2::Stream stream);
    /// The indexes of the traces that share an origin with this one, in order of kind.
    std::vector<std::size_t> group_of(std::size_t index) const;

    std::function<void(bt2::Trace, model::Origin&)> describe_;
    std::vector<KnownTrace> traces_;
    absl::flat_hash_map<const void*, std::size_t> indexes_;
    std::deque<model::Origin> origins_;
    std::vector<std::string> identities_;
    std::pair<bt2::Stream, model::Origin*> latest_;
};

} // namespace babelcall::events
