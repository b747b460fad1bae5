#pragma once

#include <optional>

#include <absl/container/flat_hash_map.h>

#include "select/message_chooser.hpp"

namespace babelcall::plugin {

/// A second reading of the input that runs ahead, to learn how calls end when too much lies
/// between their entries and exits to hold in memory.
class LookAhead final : MessageChooser::Output {
public:
    /// It remembers only calls within which the kept events weigh at least `distance`.
    LookAhead(bt2::Upstream input, std::shared_ptr<const analysis::Conditions> conditions,
              const events::DecodingOptions& options, std::uint64_t distance)
        : input_{std::move(input)}, chooser_{std::move(conditions), options.silenced(), *this},
          distance_{distance}
    {}

    /// Whether the call with this number is to be kept, once that is known.
    std::optional<bool> take_verdict(std::uint64_t call);
    /// Reads a little further. Returns false if the input is quiet.
    bool advance();

private:
    void add(bt2::Message, const EventChooser::Fate& fate) override { add(fate.weight, fate.call); }
    void add(const model::Stamp&, const NamedEvent& event, Undecided call) override
    {
        add(weight_of(event), call);
    }
    void add(const model::Stamp&, const model::CallCut&) override { ++weight_; }
    bool settle(std::uint64_t call, bool keep) override;
    void add(std::uint64_t weight, Undecided call);

    bt2::Upstream input_;
    MessageChooser chooser_;
    std::uint64_t distance_;
    /// Of all so far, and of all before each undecided call.
    std::uint64_t weight_ = 0;
    absl::flat_hash_map<std::uint64_t, std::uint64_t> weights_before_;
    absl::flat_hash_map<std::uint64_t, bool> verdicts_;
    bool has_ended_ = false;
};

} // namespace babelcall::plugin
