#pragma once

#include <functional>

#include "events/batch_names.hpp"
#include "events/origins.hpp"

namespace babelcall::events {

/// Whether a message is a batch, or begins a stream that may hold some.
bool shows_batches(bt2::Message message);

/// Decodes `babelcall:batch`, and gives each call in its turn among the other messages. Through
/// LTTng a batch comes after its calls were made, so this then looks ahead for batches.
class BatchDecoder final : public Decoder {
public:
    /// `of_batches` gets what batches hold, and `handler` the records of single events.
    BatchDecoder(model::RecordHandler& handler, model::RecordHandler& of_batches,
                 const DecodingOptions& options, Origins& origins)
        : handler_{handler}, origins_{origins}, names_{options}, reader_{of_batches, names_}
    {}

    Decode bind(bt2::EventClass type, bt2::StreamClass stream_type) override;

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
    void take_in(bt2::Message message, const bt2::Upstream& input);
    void refuse_if_trimmed(bt2::Stream stream, const bt2::Upstream& input);
    const Layout& layout_of(bt2::EventClass type, bt2::StreamClass stream_type);

    model::RecordHandler& handler_;
    Origins& origins_;
    BatchNames names_;
    batch::Reader reader_;
    absl::node_hash_map<const void*, Layout> layouts_;
    bool has_lttng_batches_ = false;

    /// The position of the first message that has not been taken in, and the time of the last.
    std::uint64_t next_position_ = 0;
    std::int64_t seen_until_ = INT64_MIN;
};

} // namespace babelcall::events
