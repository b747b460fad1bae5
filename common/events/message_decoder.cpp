#include "events/message_decoder.hpp"

#include <array>
#include <charconv>

#include <absl/container/flat_hash_map.h>
#include <absl/container/node_hash_map.h>

#include "base/error.hpp"
#include "events/payload_reader.hpp"
#include "model/frame_table.hpp"
#include "text/escape.hpp"

namespace babelcall::events {
namespace {

/// The cache of stacks starts afresh when it holds this many frames.
constexpr std::size_t most_cached_frames = std::size_t{1} << 20;

struct TraceState {
    /// Held so that no other trace can take its address.
    bt2::Shared<bt2::Trace> trace;
    model::Origin origin;
    absl::flat_hash_map<std::uint64_t, const model::Frame*> frames_by_id;
    absl::flat_hash_map<std::uint64_t, std::vector<const model::Frame*>> stacks_by_id;
    std::size_t cached_frames = 0;
};

void learn(model::Origin& origin, std::string_view key, std::string_view value)
{
    if (key == "mode") {
        origin.mode = model::parse_mode(value);
    } else if (key == "interval") {
        std::from_chars(value.data(), value.data() + value.size(), origin.interval_us);
    } else if (key == "austin") {
        origin.austin_version = value;
    }
}

model::Origin describe(bt2::Trace trace, std::size_t index)
{
    const auto text = [&](const char* key) { return trace.environment(key).string().value_or(""); };
    model::Origin origin;
    origin.index = static_cast<std::uint32_t>(index);
    // A trace read from CTF has its name only in its environment.
    origin.name = trace.environment("trace_name").string().value_or(trace.name());
    origin.hostname = text("hostname");
    origin.mojo_version =
        static_cast<int>(trace.environment(environment::mojo_version).integer().value_or(0));
    learn(origin, "mode", text(environment::mojo_mode));
    learn(origin, "interval", text(environment::mojo_interval));
    learn(origin, "austin", text(environment::mojo_austin));
    return origin;
}

} // namespace

class MessageDecoder::State {
public:
    explicit State(model::RecordHandler& handler) : handler_{handler} {}

    bool read_event(bt2::Message message)
    {
        const bt2::Event event = message.event();
        const bt2::EventClass type = event.type();
        if (recent_[0].first != type) {
            // Entries and exits take turns.
            std::swap(recent_[0], recent_[1]);
            if (recent_[0].first != type) {
                recent_[0] = {type, &binding_of(type, message)};
            }
        }
        const Binding& binding = *recent_[0].second;
        if (!binding.deliver) {
            return false;
        }
        select_trace(event.stream());
        latest_time_ = message.event_time();
        (this->*binding.deliver)(binding.slots, event.payload());
        return true;
    }

    void read_loss(bt2::Message message)
    {
        select_trace(message.stream());
        const std::int64_t time = message.time().value_or(latest_time_);
        handler_.on_loss({trace_->origin, time},
                         {message.type() == bt2::MessageType::DiscardedPackets,
                          message.discarded_count(), message.discarded_until().value_or(time)});
    }

    /// Once a stream has ended, another may take its address.
    void forget_stream() { stream_ = {}; }

private:
    using Slots = std::vector<Slot>;

    struct Binding {
        bt2::Shared<bt2::EventClass> type;
        Slots slots;
        void (State::*deliver)(const Slots&, bt2::Field) = nullptr;
    };

    const Binding& binding_of(bt2::EventClass type, bt2::Message message)
    {
        if (const auto known = bindings_.find(type.raw()); known != bindings_.end()) {
            return known->second;
        }
        Binding binding{bt2::Shared{type}};
        bind<model::CallEntry, &model::RecordHandler::on_call_entry>(binding);
        bind<model::CallExit, &model::RecordHandler::on_call_exit>(binding);
        bind<model::Exec, &model::RecordHandler::on_exec>(binding);
        bind<model::DepthEntry, &model::RecordHandler::on_depth_entry>(binding);
        bind<model::Edge, &model::RecordHandler::on_edge>(binding);
        bind<model::Other, &model::RecordHandler::on_other>(binding);
        bind<model::Malformed, &model::RecordHandler::on_malformed>(binding);
        bind<model::Metadata, &model::RecordHandler::on_metadata>(binding);
        bind<model::Sample, &model::RecordHandler::on_sample>(binding);
        bind<model::TaskStack, &model::RecordHandler::on_task_stack>(binding);
        bind<model::TaskWaiters, &model::RecordHandler::on_task_waiters>(binding);
        bind<model::Frame, nullptr>(binding);
        if (binding.deliver && !message.time()) {
            throw base::Error{"The stream of `{}` events has no clock", type.name()};
        }
        return bindings_.emplace(type.raw(), std::move(binding)).first->second;
    }

    template <typename Record, auto Receive>
    static void bind(Binding& binding)
    {
        if (binding.type->name() == Schema<Record>::name) {
            binding.slots = bind_members(Schema<Record>::name, binding.type->payload(),
                                         Schema<Record>::members);
            binding.deliver = &State::deliver<Record, Receive>;
        }
    }

    void select_trace(bt2::Stream stream)
    {
        if (stream == stream_) {
            return;
        }
        const bt2::Trace trace = stream.trace();
        const auto [place, is_new] = traces_.try_emplace(trace.raw());
        trace_ = &place->second;
        stream_ = stream;
        if (is_new) {
            trace_->trace = bt2::Shared{trace};
            trace_->origin = describe(trace, traces_.size() - 1);
        }
    }

    template <typename Record, auto Receive>
    void deliver(const Slots& slots, bt2::Field payload)
    {
        const auto record = read_members<Record>(Schema<Record>::members, slots, payload,
                                                 [&](auto&&... args) { read_array(args...); });
        if constexpr (std::is_same_v<Record, model::Frame>) {
            trace_->frames_by_id[record.id] = frames_.intern(record);
        } else {
            if constexpr (std::is_same_v<Record, model::Metadata>) {
                learn(trace_->origin, record.key, record.value);
            }
            (handler_.*Receive)({trace_->origin, latest_time_}, record);
        }
    }

    void read_array(model::Exec&, std::span<const std::string_view>& out, const Slot&,
                    bt2::Field array)
    {
        strings_.clear();
        for (std::uint64_t i = 0; i < array.length(); ++i) {
            strings_.push_back(array.element(i).string());
        }
        out = strings_;
    }

    void read_array(model::TaskWaiters&, std::span<const std::uint64_t>& out, const Slot& slot,
                    bt2::Field array)
    {
        integers_.clear();
        for (std::uint64_t i = 0; i < array.length(); ++i) {
            integers_.push_back(slot.integer(array.element(i)));
        }
        out = integers_;
    }

    void read_array(model::TaskStack&, model::Frames& out, const Slot& slot, bt2::Field array)
    {
        read_frames(slot, array);
        out = stack_;
    }

    void read_array(model::Sample& sample, model::Frames& out, const Slot& slot, bt2::Field array)
    {
        auto& stacks = trace_->stacks_by_id;
        if (const auto known = stacks.find(sample.stack_id); known != stacks.end()) {
            out = known->second;
            return;
        }
        read_frames(slot, array);
        constexpr std::size_t entry_cost = 8;
        trace_->cached_frames += stack_.size() + entry_cost;
        if (trace_->cached_frames > most_cached_frames) {
            stacks.clear();
            trace_->cached_frames = 0;
        }
        out = stacks.emplace(sample.stack_id, stack_).first->second;
    }

    void read_frames(const Slot& slot, bt2::Field array)
    {
        stack_.clear();
        for (std::uint64_t i = 0, length = array.length(); i < length; ++i) {
            const bt2::Field element = array.element(i);
            stack_.push_back(slot.is_integer() ? frame_with_id(slot.integer(element))
                                               : frames_.intern(read_members<model::Frame>(
                                                     Schema<model::Frame>::inline_members,
                                                     slot.members, element, nullptr)));
        }
    }

    const model::Frame* frame_with_id(std::uint64_t id) const
    {
        const auto known = trace_->frames_by_id.find(id);
        if (known == trace_->frames_by_id.end()) {
            throw base::Error{
                "No `mojo:frame` event of `{}` defines frame {}. A profile read with "
                "frames=\"ids\" cannot be trimmed with --begin; use frames=\"inline\"",
                text::printable(trace_->origin.name), id};
        }
        return known->second;
    }

    model::RecordHandler& handler_;
    absl::node_hash_map<const void*, Binding> bindings_;
    std::array<std::pair<bt2::EventClass, const Binding*>, 2> recent_{};
    absl::node_hash_map<const void*, TraceState> traces_;
    model::FrameTable frames_;

    bt2::Stream stream_;
    TraceState* trace_ = nullptr;
    std::int64_t latest_time_ = 0;

    std::vector<const model::Frame*> stack_;
    std::vector<std::string_view> strings_;
    std::vector<std::uint64_t> integers_;
};

MessageDecoder::MessageDecoder(model::RecordHandler& handler)
    : state_{std::make_unique<State>(handler)}
{}

MessageDecoder::~MessageDecoder() = default;

bool MessageDecoder::read(bt2::Message message)
{
    switch (message.type()) {
    case bt2::MessageType::Event:
        return state_->read_event(message);
    case bt2::MessageType::DiscardedEvents:
    case bt2::MessageType::DiscardedPackets:
        state_->read_loss(message);
        return true;
    case bt2::MessageType::StreamBeginning:
    case bt2::MessageType::StreamEnd:
        state_->forget_stream();
        return false;
    default:
        return false;
    }
}

} // namespace babelcall::events
