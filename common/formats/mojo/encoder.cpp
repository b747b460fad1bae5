#include "formats/mojo/encoder.hpp"

#include <algorithm>

#include "text/clean.hpp"

namespace babelcall::mojo {
namespace {

/// Readers give 0 and 1 meanings of their own.
constexpr std::uint64_t first_key = 2;

absl::string_view lookup(std::string_view text)
{
    return {text.data(), text.size()};
}

} // namespace

Encoder::Encoder(std::string& out, int version) : out_{out}, version_{version}
{
    out_ += magic;
    put_signed(version);
}

void Encoder::put_unsigned(std::uint64_t magnitude, bool is_negative)
{
    std::uint64_t byte = (magnitude & 0x3f) | (is_negative ? 0x40 : 0);
    for (magnitude >>= 6; magnitude != 0; magnitude >>= 7) {
        out_ += static_cast<char>(byte | 0x80);
        byte = magnitude & 0x7f;
    }
    out_ += static_cast<char>(byte);
}

void Encoder::put_signed(std::int64_t number)
{
    const auto bits = static_cast<std::uint64_t>(number);
    put_unsigned(number < 0 ? 0 - bits : bits, number < 0);
}

void Encoder::put_text(std::string_view text)
{
    text::append_original(out_, text);
    out_ += '\0';
}

void Encoder::add(const Metadata& metadata)
{
    if (metadata.key == "mode") {
        mode_ = model::parse_mode(metadata.value);
    }
    put(EventId::Metadata);
    put_text(metadata.key);
    put_text(metadata.value);
}

void Encoder::add(const Sample& sample, std::int64_t time)
{
    process_ = &processes_[sample.pid];
    thread_ = &process_->threads[lookup(sample.thread)];
    time_ = time;
    put(EventId::Stack);
    put_signed(sample.pid);
    put_signed(sample.iid);
    put_text(sample.thread);
    Frames frames = sample.frames;
    if (version_ >= 4) {
        put_reports();
        if (sample.task_id != 0) {
            put(EventId::RunningTask);
            put_unsigned(sample.task_id);
        }
        frames = put_repeat(sample);
    }
    if (sample.invalid) {
        put(EventId::InvalidFrame);
    }
    put_frames(frames);
    put_metrics(sample);
}

/// Returns the frames that remain to be written.
Frames Encoder::put_repeat(const Sample& sample)
{
    const Frames frames = sample.frames;
    const Frames base = repeated_part(thread_->last_stack);
    // Readers disagree on whether interpreters share a thread's previous stack.
    const bool repeats = !base.empty() && !sample.invalid && sample.iid == thread_->iid &&
                         std::ranges::equal(base, repeated_part(frames));
    const std::size_t repeated = repeats ? base.size() : 0;
    if (repeats) {
        put(EventId::StackRepeat);
    }
    thread_->iid = sample.iid;
    thread_->last_stack.assign(frames.begin(), frames.end());
    return frames.subspan(repeated);
}

void Encoder::put_metrics(const Sample& sample)
{
    if (sample.gc) {
        put(EventId::GarbageCollector);
    }
    if (mode_ != Mode::Memory || sample.time_us != 0) {
        put(EventId::Time);
        put_signed(sample.time_us);
    }
    if (sample.idle) {
        put(EventId::Idle);
    }
    if (mode_ == Mode::Memory || mode_ == Mode::Full || sample.memory_bytes != 0) {
        put(EventId::Memory);
        put_signed(sample.memory_bytes);
    }
}

std::uint64_t Encoder::string_key(std::string_view text)
{
    auto& keys = process_->string_keys;
    const auto [place, is_new] = keys.try_emplace(lookup(text), first_key + keys.size());
    if (is_new) {
        put(EventId::String);
        put_unsigned(place->second);
        put_text(text);
    }
    return place->second;
}

void Encoder::put_frames(Frames frames)
{
    for (const Frame* const frame : frames) {
        if (frame->kind == FrameKind::Kernel) {
            put(EventId::KernelFrame);
            put_text(frame->function);
            continue;
        }
        if (process_->frames.insert(frame).second) {
            const std::uint64_t filename = string_key(frame->filename);
            const std::uint64_t scope = string_key(frame->function);
            put(EventId::Frame);
            for (const std::uint64_t key : {first_key + frame->id, filename, scope}) {
                put_unsigned(key);
            }
            for (const auto place :
                 {frame->line, frame->line_end, frame->column, frame->column_end}) {
                put_signed(place);
            }
        }
        put(EventId::FrameReference);
        put_unsigned(first_key + frame->id);
    }
}

void Encoder::add(const TaskStack& stack, std::int64_t time)
{
    Thread& thread = processes_[stack.pid].threads[lookup(stack.thread)];
    thread.reports[report_count_++] = {
        stack.task_id, true, std::string{stack.name}, {stack.frames.begin(), stack.frames.end()}};
    ++waiting_reports_;
    // Austin reports that a task has gone after the metrics of the round's last sample.
    if (stack.frames.empty() && &thread == thread_ && time == time_) {
        put_reports();
    }
}

void Encoder::add(const TaskWaiters& waiters)
{
    processes_[waiters.pid].waiters[report_count_++] = {
        waiters.task_id, false, {}, {}, {waiters.waiters.begin(), waiters.waiters.end()}};
    ++waiting_reports_;
}

void Encoder::put_reports()
{
    thread_->reports.merge(process_->waiters);
    for (const auto& [order, report] : thread_->reports) {
        put_report(report);
    }
    waiting_reports_ -= thread_->reports.size();
    thread_->reports.clear();
}

void Encoder::put_report(const Report& report)
{
    if (report.is_stack) {
        const std::uint64_t name = report.name.empty() ? 0 : string_key(report.name);
        put(EventId::TaskStack);
        put_unsigned(report.task_id);
        put_unsigned(name);
        put_unsigned(report.frames.size());
        put_frames(report.frames);
        return;
    }
    // Readers take a task's consecutive waiters for one set, and two sets meet when the samples
    // between them were dropped. No task has the id 0.
    if (awaited_task_ == report.task_id) {
        put_waiter(0, 0);
    }
    static const std::vector<std::uint64_t> nobody{0};
    for (const std::uint64_t waiter : report.waiters.empty() ? nobody : report.waiters) {
        put_waiter(report.task_id, waiter);
    }
}

void Encoder::put_waiter(std::uint64_t task_id, std::uint64_t waiter)
{
    put(EventId::TaskWaiter);
    put_unsigned(task_id);
    put_unsigned(waiter);
    awaited_task_ = task_id;
}

std::size_t Encoder::finish()
{
    if (thread_) {
        put_reports();
    }
    return waiting_reports_;
}

} // namespace babelcall::mojo
