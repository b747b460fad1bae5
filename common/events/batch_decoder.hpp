#pragma once

#include <functional>
#include <map>

#include "events/call_sites.hpp"
#include "formats/batch/reader.hpp"

namespace babelcall::events {

/// Whether a message is a batch, or begins a stream that may hold some.
bool shows_batches(bt2::Message message);

/// Decodes `babelcall:batch`. A batch is sent after its calls were made, so this looks ahead for
/// batches, and gives each call in its turn among the other messages.
class BatchDecoder final : public Decoder, batch::FunctionNames {
public:
    using OriginOf = std::function<const model::Origin&(bt2::Stream)>;

    BatchDecoder(model::RecordHandler& handler, const DecodingOptions& options, MapDecoder& maps,
                 OriginOf origin_of)
        : handler_{handler}, origin_of_{std::move(origin_of)}, sites_{maps, options}, reader_{
                                                                                          handler,
                                                                                          *this}
    {}

    Decode bind(bt2::EventClass type, bt2::StreamClass stream_type) override;

    /// Takes in the batches that may have calls up to this time. Returns false if the input is
    /// quiet before the last of them.
    bool look_ahead(std::int64_t time, bt2::Upstream& input);
    /// Gives the calls up to the time of the message that `input` has just passed on.
    void play(bt2::Message message, bt2::Upstream& input);

private:
    struct Layout {
        bt2::Shared<bt2::EventClass> type;
        /// Empty for another family's events.
        std::function<batch::Event(bt2::Message)> read;
    };

    void take_in(bt2::Message message);
    const Layout& layout_of(bt2::EventClass type, bt2::StreamClass stream_type);
    const symbols::Mapping& mapping_of(const batch::Object& object);

    batch::Function find(const batch::Object* object, const batch::Site& site) override;
    bool is_name_of(std::string_view marked_name, std::string_view function) const override;

    model::RecordHandler& handler_;
    OriginOf origin_of_;
    CallSites sites_;
    batch::Reader reader_;
    absl::node_hash_map<const void*, Layout> layouts_;

    /// By start, size, relocation, path and build id.
    std::map<std::tuple<std::uint64_t, std::uint64_t, bool, std::string, std::string>,
             symbols::Mapping>
        mappings_;
    const symbols::Mapping* latest_mapping_ = nullptr;
    absl::flat_hash_map<std::tuple<const symbols::Mapping*, std::uint64_t, std::uint64_t>,
                        const CallSites::Site*>
        known_sites_;

    /// The position of the first message that has not been taken in, and the time of the last.
    std::uint64_t next_position_ = 0;
    std::int64_t seen_until_ = INT64_MIN;
};

} // namespace babelcall::events
