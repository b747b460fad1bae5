#include "events/sample_decoder.hpp"

#include <algorithm>
#include <charconv>

#include "base/grown_to.hpp"
#include "text/escape.hpp"

namespace babelcall::events {
namespace {

/// The cache of stacks starts afresh when it holds this many frames.
constexpr std::size_t most_cached_frames = std::size_t{1} << 20;

void learn(model::Origin& origin, std::string_view key, std::string_view value)
{
    if (key == "mode") {
        origin.mode = model::parse_mode(value);
    } else if (key == "interval") {
        std::from_chars(value.data(), value.data() + value.size(), origin.interval_us);
    } else if (key == "austin") {
        origin.recorder_version = value;
    }
}

/// echion, which gives no version, begins a task's part of a stack with a frame that is its name.
std::size_t count_task_frames(model::Frames frames)
{
    const auto name = std::ranges::find_if(frames, [](const model::Frame* frame) {
        return frame->kind == model::FrameKind::Python && frame->filename.empty() &&
               frame->line == 0 && !frame->function.empty() && !frame->function.starts_with('<');
    });
    return static_cast<std::size_t>(frames.end() - name);
}

} // namespace

void SampleDecoder::describe(bt2::Trace trace, model::Origin& origin)
{
    const auto text = [&](const char* key) { return trace.environment(key).string().value_or(""); };
    const auto version = trace.environment(environment::mojo_version).integer().value_or(0);
    origin.format_version = static_cast<int>(version);
    origin.numbers_interpreters = version >= 3;
    origin.has_hexadecimal_threads = version >= 1 && version <= 3;
    learn(origin, "mode", text(environment::mojo_mode));
    learn(origin, "interval", text(environment::mojo_interval));
    learn(origin, "austin", text(environment::mojo_austin));
    base::grown_to(profiles_, origin.index).origin = &origin;
}

Decode SampleDecoder::bind(bt2::EventClass type, bt2::StreamClass)
{
    using Handler = model::RecordHandler;
    const auto arrays = [this](auto&&... arguments) { read_array(arguments...); };
    Decode decode;
    bind_schema<model::Sample>(
        decode, type,
        [this](model::Origin& origin, std::int64_t time, model::Sample&& sample) {
            if (profile_->has_task_reports && origin.recorder_version.empty()) {
                sample.task_frames = count_task_frames(sample.frames);
            }
            handler_.on_sample({origin, time}, sample);
        },
        arrays);
    bind_schema<model::TaskStack>(decode, type, pass_to<&Handler::on_task_stack>(handler_), arrays);
    bind_schema<model::TaskWaiters>(decode, type, pass_to<&Handler::on_task_waiters>(handler_),
                                    arrays);
    bind_schema<model::Frame>(decode, type,
                              [this](model::Origin&, std::int64_t, const model::Frame& frame) {
                                  profile_->frames_by_id[frame.id] = frames_.intern(frame);
                              });
    bind_schema<model::Metadata>(
        decode, type, [this](model::Origin& origin, std::int64_t time, const model::Metadata& one) {
            learn(origin, one.key, one.value);
            handler_.on_metadata({origin, time}, one);
        });
    if (!decode) {
        return {};
    }
    return [this, decode](model::Origin& origin, std::int64_t time, bt2::Event event) {
        profile_ = &profiles_[origin.index];
        decode(origin, time, event);
    };
}

void SampleDecoder::read_array(model::TaskWaiters&, std::span<const std::uint64_t>& out,
                               const Slot& slot, bt2::Field array)
{
    integers_.clear();
    for (std::uint64_t i = 0; i < array.length(); ++i) {
        integers_.push_back(slot.integer(array.element(i)));
    }
    out = integers_;
}

void SampleDecoder::read_array(model::TaskStack&, model::Frames& out, const Slot& slot,
                               bt2::Field array)
{
    profile_->has_task_reports = true;
    read_frames(slot, array);
    out = stack_;
}

void SampleDecoder::read_array(model::Sample& sample, model::Frames& out, const Slot& slot,
                               bt2::Field array)
{
    auto& stacks = profile_->stacks_by_id;
    if (const auto known = stacks.find(sample.stack_id); known != stacks.end()) {
        out = known->second;
        return;
    }
    read_frames(slot, array);
    constexpr std::size_t entry_cost = 8;
    profile_->cached_frames += stack_.size() + entry_cost;
    if (profile_->cached_frames > most_cached_frames) {
        stacks.clear();
        profile_->cached_frames = 0;
    }
    out = stacks.emplace(sample.stack_id, stack_).first->second;
}

void SampleDecoder::read_frames(const Slot& slot, bt2::Field array)
{
    stack_.clear();
    for (std::uint64_t i = 0, length = array.length(); i < length; ++i) {
        const bt2::Field element = array.element(i);
        stack_.push_back(slot.is_integer() ? frame_with_id(slot.integer(element))
                                           : frames_.intern(read_members<model::Frame>(
                                                 Schema<model::Frame>::inline_members, slot.members,
                                                 element, nullptr)));
    }
}

const model::Frame* SampleDecoder::frame_with_id(std::uint64_t id) const
{
    const auto known = profile_->frames_by_id.find(id);
    if (known == profile_->frames_by_id.end()) {
        throw base::Error{"No `mojo:frame` event of `{}` defines frame {}. A profile read with "
                          "frames=\"ids\" cannot be trimmed with --begin; use frames=\"inline\"",
                          text::printable(profile_->origin->name), id};
    }
    return known->second;
}

} // namespace babelcall::events
