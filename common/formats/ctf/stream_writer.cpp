#include "formats/ctf/stream_writer.hpp"

#include <algorithm>
#include <utility>

#include "base/error.hpp"
#include "formats/ctf/trace_writer.hpp"

namespace babelcall::ctf {

StreamWriter::StreamWriter(TraceWriter& trace, const StreamClass& type, std::uint64_t id,
                           std::string_view name)
    : trace_{trace}, file_{trace.claim_stream_file(name), {trace.uuid(), type.id, id, type.layout}},
      header_{type.layout}, has_clock_{type.layout.has_clock}, events_{trace.footprint()}
{
    if (type.packet_context.empty()) {
        own_context_.emplace();
    }
}

void StreamWriter::begin_packet(Time time, std::string_view own_context)
{
    if (is_open_) {
        close(clock_);
    }
    own_context_ = own_context;
    owes_packet_ = true;
    if (time) {
        open(*time);
    }
}

void StreamWriter::end_packet(Time time)
{
    if (!is_open_ && (owes_packet_ || time > clock_)) {
        open(owes_packet_ ? time.value_or(clock_) : clock_);
    }
    if (is_open_) {
        close(time.value_or(clock_));
    }
}

void StreamWriter::discard_events(std::optional<std::uint64_t> count, Time begin, Time end)
{
    Loss& loss = add_loss(begin);
    loss.events += count.value_or(1);
    loss.has_count |= count.has_value();
    loss.events_end = std::max(loss.events_end, end);
}

void StreamWriter::discard_packets(std::optional<std::uint64_t> count, Time begin, Time end)
{
    Loss& loss = add_loss(begin);
    loss.packets += count.value_or(1);
    loss.packets_end = std::max(loss.packets_end, end);
}

StreamWriter::Loss& StreamWriter::add_loss(Time begin)
{
    // Readers take a loss to begin where the packet before it ends.
    if (is_open_) {
        close(begin.value_or(clock_));
    }
    return loss_ ? *loss_ : loss_.emplace(Loss{.begin = begin});
}

void StreamWriter::flush()
{
    if (whole_events_size_ > 0) {
        close(clock_);
    }
    events_.release();
}

void StreamWriter::finish(Time time)
{
    if (!own_context_) {
        return;
    }
    if (loss_) {
        open_for_loss(never);
    } else if (!is_open_ && file_.empty() && (time || !has_clock_)) {
        open(time.value_or(0));
    }
    if (is_open_) {
        close(loss_end_ == never ? clock_ : loss_end_);
    }
    events_.release();
}

void StreamWriter::prepare_for(std::uint64_t time)
{
    if (time < clock_) {
        throw base::Error{"Time goes back within a stream, from {} to {} cycles of its clock",
                          clock_, time};
    }
    if (!own_context_) {
        throw base::Error{"An event lies outside any packet"};
    }
    if (loss_) {
        open_for_loss(time);
    }
    if (is_open_ && time > loss_end_) {
        close(loss_end_);
    }
    if (!is_open_) {
        open(time);
    }
}

/// Readers take lost packets to end where the next packet begins.
void StreamWriter::open_for_loss(std::uint64_t latest)
{
    const Loss loss = loss_.value_or(Loss{});
    const Time start = loss.packets_end ? loss.packets_end : loss.begin;
    open(std::min(start.value_or(latest == never ? clock_ : latest), latest));
}

void StreamWriter::open(std::uint64_t time)
{
    time = std::max(time, clock_);
    if (const auto loss = std::exchange(loss_, std::nullopt)) {
        // Readers compare a packet with the one before, so that one must exist and end on time.
        if (file_.empty() ? loss->has_count || loss->packets > 0 : loss->begin > clock_) {
            open(std::min(loss->begin.value_or(time), time));
            close(clock_);
        }
        context_.discarded_events += loss->events;
        context_.sequence_number += loss->packets;
        loss_end_ = loss->events_end.value_or(never);
    }
    context_.begin = clock_ = time;
    is_open_ = true;
    owes_packet_ = false;
}

void StreamWriter::close(std::uint64_t time)
{
    context_.end = clock_ = std::max(time, clock_);
    is_open_ = false;
    loss_end_ = never;
    const auto events = events_.bytes().substr(0, std::exchange(whole_events_size_, 0));
    // After a failed write, later packets would hide the gap.
    if (!std::exchange(has_failed_, true)) {
        trace_.write_metadata();
        file_.append(trace_.directory(), {context_, own_context_.value_or(""), events});
        has_failed_ = false;
    }
    events_.truncate(0);
    ++context_.sequence_number;
}

} // namespace babelcall::ctf
