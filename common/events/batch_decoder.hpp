#pragma once

#include <functional>

#include "events/batch_names.hpp"
#include "events/decoder.hpp"
#include "events/origins.hpp"

namespace babelcall::events {

/// Decodes `babelcall:batch`, and gives each call in its turn among the other messages. Through
/// LTTng a batch comes after its calls were made, so this then looks ahead for batches.
class BatchDecoder final : public Decoder {
public:
    BatchDecoder(model::RecordHandler& handler, Origins& origins, NativeFunctions& functions)
        : handler_{handler}, origins_{origins}, names_{functions}, reader_{handler, names_}
    {}

    Decode bind(bt2::EventClass type, bt2::StreamClass stream_type) override;

    /// Takes in the message that `input` has just passed on, if it is a batch or begins a stream
    /// that may hold some. Returns whether it is.
    bool notice(bt2::Message message, bt2::Upstream& input);
    /// Gives about `most` of the calls that are due before the input's next message. Returns End
    /// once that message is next, and Idle if a live input has yet to send batches that precede it.
    bt2::Flow play_before_next(bt2::Upstream& input, std::size_t most);
    /// Gives the calls up to the time of the message that `input` has just passed on.
    void play(bt2::Message message, bt2::Upstream& input);

private:
    struct Layout {
        bt2::Shared<bt2::EventClass> type;
        /// Empty for another family's events.
        std::function<batch::Event(bt2::Message)> read;
    };

    /// Takes in the batches that may have calls up to this time. Returns false if the input is
    /// quiet before the last of them.
    bool look_ahead(std::int64_t time, bt2::Upstream& input);
    bool may_lack_batches(std::int64_t time) const;
    void read_again(bt2::Upstream& input);
    /// `batches` counts those that this reading of the input has met.
    void take_in(bt2::Message message, const bt2::Upstream& input, std::uint64_t& batches);
    void refuse_if_trimmed(bt2::Stream stream, const bt2::Upstream& input);
    const Layout& layout_of(bt2::EventClass type, bt2::StreamClass stream_type);

    model::RecordHandler& handler_;
    Origins& origins_;
    BatchNames names_;
    batch::Reader reader_;
    absl::node_hash_map<const void*, Layout> layouts_;
    bool has_lttng_batches_ = false;
    /// Whether the input is whole, so that looking ahead delays nobody.
    bool is_stored_ = false;
    /// Whether a recorder has said that it reports its progress. Those of version 1 did not.
    bool has_progress_ = false;
    bool has_first_version_ = false;

    /// The position of the first message that has not been taken in, and the time of the last.
    std::uint64_t next_position_ = 0;
    std::int64_t seen_until_ = INT64_MIN;
    /// For what is too far ahead to peek at.
    std::optional<bt2::Upstream> second_reading_;
    bool has_seen_all_ = false;
    /// How many batches the reader has had, and how many each reading has met.
    std::uint64_t added_ = 0;
    std::uint64_t met_first_ = 0;
    std::uint64_t met_second_ = 0;
};

} // namespace babelcall::events
