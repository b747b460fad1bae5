#pragma once

#include <deque>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "events/decoder.hpp"
#include "model/frame_table.hpp"

namespace babelcall::events {

/// Decodes `mojo:*`, whichever form their frames take. Equal frames get one address, which lasts
/// as long as the decoder.
class SampleDecoder final : public Decoder {
public:
    explicit SampleDecoder(model::RecordHandler& handler) : handler_{handler} {}

    void describe(bt2::Trace trace, model::Origin& origin) override;
    Decode bind(bt2::EventClass type, bt2::StreamClass) override;

private:
    struct Profile {
        const model::Origin* origin = nullptr;
        absl::flat_hash_map<std::uint64_t, const model::Frame*> frames_by_id;
        absl::flat_hash_map<std::uint64_t, std::vector<const model::Frame*>> stacks_by_id;
        std::size_t cached_frames = 0;
        bool has_task_reports = false;
    };

    void read_array(model::TaskWaiters&, std::span<const std::uint64_t>& out, const Slot& slot,
                    bt2::Field array);
    void read_array(model::TaskStack&, model::Frames& out, const Slot& slot, bt2::Field array);
    void read_array(model::Sample& sample, model::Frames& out, const Slot& slot, bt2::Field array);
    void read_frames(const Slot& slot, bt2::Field array);
    const model::Frame* frame_with_id(std::uint64_t id) const;

    model::RecordHandler& handler_;
    model::FrameTable frames_;
    /// By the origin's index.
    std::deque<Profile> profiles_;
    /// That of the event being decoded.
    Profile* profile_ = nullptr;

    std::vector<const model::Frame*> stack_;
    std::vector<std::uint64_t> integers_;
};

} // namespace babelcall::events
