#include "events/batch_decoder.hpp"

#include "base/arithmetic.hpp"
#include "base/time.hpp"
#include "bt2/error.hpp"
#include "events/batch_fields.hpp"
#include "events/expanded.hpp"
#include "formats/recording/layout.hpp"

namespace babelcall::events {
namespace {

/// A batch is due within 300 ms of its first call. A recorder that falls behind says so by its
/// progress, but one that was killed cannot.
constexpr std::int64_t usual_delay_ns = 500 * base::ns_per_ms;
constexpr std::int64_t greatest_delay_ns = 60 * base::ns_per_second;
constexpr std::size_t most_waiting_bytes = std::size_t{64} << 20;

/// The time of any value of the event's clock.
std::int64_t time_of(std::uint64_t cycles, bt2::Message event, std::uint64_t frequency)
{
    const auto ahead = static_cast<std::int64_t>(cycles - event.event_cycles());
    const double ahead_ns = static_cast<double>(ahead) * (1e9 / static_cast<double>(frequency));
    return base::saturating_add(event.event_time(),
                                static_cast<std::int64_t>(std::clamp(ahead_ns, -1e18, 1e18)));
}

bool is_recording(bt2::Stream stream)
{
    return static_cast<bool>(stream.trace().environment(recording::id_key));
}

bool shows_batches(bt2::Message message)
{
    return message.type() == bt2::MessageType::Event
               ? message.event().type().name() == batch::event_name
               : message.type() == bt2::MessageType::StreamBeginning &&
                     message.stream().type().declares(batch::event_name);
}

} // namespace

Decode BatchDecoder::bind(bt2::EventClass type, bt2::StreamClass)
{
    using Handler = model::RecordHandler;
    Decode decode;
    if (type.name() == batch::event_name) {
        // `play` gives its calls.
        decode = [this](model::Origin&, std::int64_t, bt2::Event) {
            handler_.on_redundant_event();
        };
    }
    bind_schema<MissingRecords>(
        decode, type, [this](model::Origin& origin, std::int64_t time, MissingRecords missing) {
            handler_.on_loss({origin, time}, {false, missing.count, time, missing.thread});
        });
    bind_schema<model::ThreadEnd>(decode, type, pass_to<&Handler::on_thread_end>(handler_));
    bind_schema<model::ProcessStart>(decode, type, pass_to<&Handler::on_process_start>(handler_));
    bind_schema<model::ProcessEnd>(decode, type, pass_to<&Handler::on_process_end>(handler_));
    bind_schema<model::Unrecorded>(decode, type, pass_to<&Handler::on_unrecorded>(handler_));
    bind_schema<model::RecorderOption>(decode, type,
                                       pass_to<&Handler::on_recorder_option>(handler_));
    return decode;
}

const BatchDecoder::Layout& BatchDecoder::layout_of(bt2::EventClass type,
                                                    bt2::StreamClass stream_type)
{
    if (const auto known = layouts_.find(type.raw()); known != layouts_.end()) {
        return known->second;
    }
    using Table = Schema<BatchFields>;
    Layout layout{bt2::Shared{type}};
    if (type.name() == Table::name && stream_type.clock()) {
        layout.read = [slots = bind_members(Table::name, type.payload(), Table::members),
                       frequency = stream_type.clock().frequency()](bt2::Message message) {
            auto fields = read_members<BatchFields>(Table::members, slots,
                                                    message.event().payload(), nullptr);
            fields.begin_time = time_of(fields.begin_clock, message, frequency);
            fields.end_time = time_of(fields.end_clock, message, frequency);
            return static_cast<const batch::Event&>(fields);
        };
    }
    return layouts_.emplace(type.raw(), std::move(layout)).first->second;
}

void BatchDecoder::refuse_if_trimmed(bt2::Stream stream, const bt2::Upstream& input)
{
    const bool is_from_our_source = is_recording(stream) && input.producers().has_own;
    if (input.producers().is_foreign_trimmed && !is_from_our_source) {
        throw base::Error{
            "--begin and --end cannot be exact on `{}`, since they keep or drop whole batches of "
            "calls. Trim after expanding them: -c filter.calls.expand -c filter.utils.trimmer -p "
            "'begin=\"12:00:00\",end=\"12:00:05\"'",
            origins_.of(stream).path};
    }
}

bool BatchDecoder::notice(bt2::Message message, bt2::Upstream& input)
{
    if (!shows_batches(message)) {
        return false;
    }
    is_stored_ = input.can_seek_beginning();
    next_position_ = input.position();
    take_in(message, input, met_first_);
    return true;
}

void BatchDecoder::take_in(bt2::Message message, const bt2::Upstream& input, std::uint64_t& batches)
{
    seen_until_ = std::max(seen_until_, message.time().value_or(seen_until_));
    const bt2::Stream stream = message.stream();
    if (!has_lttng_batches_ && shows_batches(message)) {
        has_lttng_batches_ = !is_recording(stream);
    }
    if (message.type() == bt2::MessageType::Event) {
        const auto& read = layout_of(message.event().type(), stream.type()).read;
        if (read && ++batches > added_) {
            ++added_;
            refuse_if_trimmed(stream, input);
            model::Origin& origin = origins_.of(stream);
            origin.states_ends = true;
            const batch::Event batch = read(message);
            (batch.version == 1 ? has_first_version_ : has_progress_) = true;
            reader_.add(origin, batch);
        }
    } else if (message.type() == bt2::MessageType::StreamEnd &&
               stream.type().declares(batch::event_name) &&
               !stream.type().declares(Schema<model::CallEntry>::name) &&
               !origins_.is_expanded(stream.trace())) {
        // A short span may have lost every batch.
        refuse_if_trimmed(stream, input);
    }
}

bool BatchDecoder::may_lack_batches(std::int64_t time) const
{
    const auto is_within = [&](std::int64_t delay_ns) {
        return seen_until_ <= base::saturating_add(time, delay_ns);
    };
    if (!has_lttng_batches_ || has_seen_all_ || reader_.waiting_bytes() >= most_waiting_bytes) {
        return false;
    }
    const bool is_behind = reader_.complete_until() < time;
    return is_within(usual_delay_ns) ||
           (is_stored_ ? is_behind || has_first_version_ || !has_progress_
                       : is_behind && is_within(greatest_delay_ns));
}

void BatchDecoder::read_again(bt2::Upstream& input)
{
    try {
        if (!second_reading_) {
            second_reading_.emplace(input.read_again());
            // A pipe can replay its start, but only to its first reading.
            is_stored_ = second_reading_->can_seek_beginning();
        }
        const auto take = [&](bt2::Message message) {
            take_in(message, input, met_second_);
            return false;
        };
        has_seen_all_ = is_stored_ && second_reading_->read(take) != bt2::Flow::More;
    } catch (const bt2::LibraryError&) {
        // The first reading will meet the same fault, and report it in its place.
        has_seen_all_ = true;
    }
}

bool BatchDecoder::look_ahead(std::int64_t time, bt2::Upstream& input)
{
    while (may_lack_batches(time)) {
        const std::uint64_t distance = next_position_ - input.position();
        if (is_stored_ && (second_reading_ || distance >= longest_peek)) {
            read_again(input);
            continue;
        }
        const bt2::Message message =
            distance < longest_peek ? input.peek(distance) : bt2::Message{};
        if (!message) {
            return distance >= longest_peek || !input.is_quiet();
        }
        ++next_position_;
        take_in(message, input, met_first_);
    }
    return true;
}

bt2::Flow BatchDecoder::play_before_next(bt2::Upstream& input, std::size_t most)
{
    const bt2::Message next = input.peek(0);
    const auto time = next ? next.time() : std::nullopt;
    if (next ? time && !look_ahead(*time, input) : input.is_quiet()) {
        return bt2::Flow::Idle;
    }
    // A trace that was cut short has calls after its last message.
    const bool is_last = !next || (next.type() == bt2::MessageType::StreamEnd && !input.peek(1) &&
                                   !input.is_quiet());
    return reader_.play_until(is_last ? INT64_MAX : time.value_or(INT64_MIN), most)
               ? bt2::Flow::End
               : bt2::Flow::More;
}

void BatchDecoder::play(bt2::Message message, bt2::Upstream& input)
{
    if (next_position_ < input.position()) {
        next_position_ = input.position();
        take_in(message, input, met_first_);
    }
    if (message.type() == bt2::MessageType::StreamEnd && !input.peek(0) && !input.is_quiet()) {
        reader_.play_until(INT64_MAX);
    } else if (const auto time = message.time()) {
        look_ahead(*time, input);
        reader_.play_until(*time);
    }
}

} // namespace babelcall::events
