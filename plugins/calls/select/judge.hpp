#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include "events/message_decoder.hpp"
#include "select/criteria.hpp"

namespace babelcall::plugin {

/// What is to become of one message.
struct Ruling {
    enum class Verdict {
        Keep,
        Drop,
        /// An entry whose fate its exit will decide.
        Wait,
        /// Keep a copy with only the outermost frames.
        Shorten,
    };

    Verdict verdict = Verdict::Keep;
    /// Where the message stands in the input: the weight of the events up to it.
    std::uint64_t position = 0;
    /// Roughly the memory that holding the message takes, in kibibytes.
    std::uint64_t weight = 0;
    /// For an exit: the position of its entry, if that was told to wait. The verdict is for both.
    std::optional<std::uint64_t> entry;
};

/// Applies the criteria to messages, one after another.
class Judge final : model::RecordHandler {
public:
    explicit Judge(const Criteria& criteria) : criteria_{criteria} {}

    Ruling rule(bt2::Message message);

    /// Whether to keep the waiting entry at this position, should its call never return.
    bool keeps_unfinished(std::uint64_t position) const
    {
        return kept_unfinished_.contains(position);
    }

private:
    struct OpenCall {
        Ruling::Verdict verdict;
        std::uint64_t position;
        std::uint64_t depth;
        bool has_wanted_text;
    };

    /// Which of `function` and `file` some frames satisfy.
    enum Match : std::uint8_t { None = 0, Function = 1, File = 2, Both = 3, Untested = 4 };

    void on_call_entry(const model::Stamp& stamp, const model::CallEntry& entry) override;
    void on_call_exit(const model::Stamp& stamp, const model::CallExit& exit) override;
    void on_depth_entry(const model::Stamp& stamp, const model::DepthEntry& entry) override;
    void on_sample(const model::Stamp& stamp, const model::Sample& sample) override;
    void on_task_stack(const model::Stamp& stamp, const model::TaskStack& stack) override;

    template <typename Call>
    bool has_wanted_names(const Call& call) const;
    template <typename Call>
    const std::string& key_of(const model::Stamp& stamp, const Call& call);
    template <typename Call>
    auto lane_of(const model::Stamp& stamp, const Call& call) const;
    bool has_wanted_ending(const model::CallExit& exit, bool has_wanted_text) const;
    unsigned match(model::Frames frames);
    void weigh_frames(model::Frames frames);

    const Criteria& criteria_;
    events::MessageDecoder reader_{*this};
    Ruling ruling_;

    /// By origin, thread, id and function; the innermost is last.
    absl::flat_hash_map<std::string, std::vector<OpenCall>> open_calls_;
    absl::flat_hash_set<std::uint64_t> kept_unfinished_;
    absl::flat_hash_map<std::tuple<std::uint32_t, std::uint32_t, std::string>, std::uint64_t>
        depths_;
    std::string key_;

    /// By frame id.
    std::vector<Match> frame_matches_;
    absl::flat_hash_map<std::tuple<std::uint32_t, std::int64_t, std::uint64_t>, unsigned>
        task_matches_;
};

} // namespace babelcall::plugin
