#pragma once

#include <optional>

#include <absl/container/node_hash_map.h>

#include "events/decoder.hpp"
#include "events/decoding_context.hpp"
#include "events/thread_contexts.hpp"
#include "symbols/address_space.hpp"

namespace babelcall::events {

/// Follows where each process has its code, from `lttng_ust_statedump:*`, `lttng_ust_lib:*` and
/// `lttng_ust_dl:*`. Its only record is the end of a process that calls `exec`.
class MapDecoder final : public Decoder {
public:
    struct Process {
        /// Held so that no other trace can take its address.
        bt2::Shared<bt2::Trace> trace;
        symbols::AddressSpace space;
        /// Changes with its mappings. No two processes share one.
        std::uint64_t version = 0;
        /// Its calls are already those of the program that the next list names.
        bool is_ahead_of_list = false;
    };

    MapDecoder(model::RecordHandler& handler, const DecodingContext& context)
        : handler_{handler}, context_{context}
    {}

    Decode bind(bt2::EventClass type, bt2::StreamClass stream_type) override;

    /// For the event in hand. The result lasts as long as the decoder.
    Process& process(bt2::Stream stream, std::uint64_t pid, std::int64_t time);
    /// Looks ahead in the input if need be. Null if nothing says; valid until the next event.
    const symbols::Mapping* mapping_at(Process& owner, std::int64_t time, std::uint64_t address);

private:
    struct Layout {
        bt2::Shared<bt2::EventClass> type;
        /// Empty for another family's events.
        std::optional<symbols::MapChange::Kind> kind;
        ThreadSlots thread;
        IntegerSlot start;
        IntegerSlot size;
        StringSlot path;
        IntegerSlot is_pic;
        IntegerSlot has_build_id;
        Slot build_id;
    };

    /// A trace whose ends a trimmer has cut off.
    struct Trimmed {
        std::string directory;
        bool is_read_to_end = false;
    };

    Process& process(bt2::Trace trace, std::uint64_t pid);
    /// Reads the trace by itself. The changes between the two times come in order, with their pids.
    std::vector<std::pair<std::uint64_t, symbols::MapChange>>
    untrimmed_changes(const Trimmed& trace, std::int64_t from, std::int64_t until);
    const Layout& layout_of(bt2::EventClass type, bt2::StreamClass stream_type);
    static symbols::MapChange read_change(const Layout& layout, symbols::MapChange::Kind kind,
                                          std::int64_t time, bt2::Event event);
    /// Passes some more of what lies ahead to `see`. Returns false if there is none for now.
    bool look_further(const std::function<void(bt2::Message)>& see);

    model::RecordHandler& handler_;
    const DecodingContext& context_;
    absl::node_hash_map<const void*, Layout> layouts_;
    absl::node_hash_map<std::pair<const void*, std::uint64_t>, Process> processes_;
    std::uint64_t versions_ = 0;
    absl::node_hash_map<const void*, Trimmed> trimmed_;

    /// The position of the first message that has not been peeked at.
    std::uint64_t peeked_until_ = 0;
    /// Events before this time have been seen.
    std::int64_t seen_until_ = INT64_MIN;
    /// For what is too far ahead to peek at.
    std::optional<bt2::Upstream> second_reading_;
    bool has_tried_second_reading_ = false;
};

} // namespace babelcall::events
