#include "formats/mojo/decoder.hpp"

#include <charconv>

#include "formats/mojo/bad_data.hpp"
#include "text/clean.hpp"

namespace babelcall::mojo {
namespace {

std::int64_t as_signed(std::uint64_t number)
{
    return static_cast<std::int64_t>(number);
}

/// Nothing marks a native frame. It has a binary's name, and never an end line or a column.
FrameKind kind_of(const Frame& frame)
{
    // Austin empties a Latin-1 name, and Python 3.13 calls constructors from a file `__init__`.
    const std::string_view name = frame.filename;
    const bool is_python = name.empty() || name == "__init__" || name.ends_with(".pyw") ||
                           frame.line_end != 0 || frame.column != 0;
    const bool is_native = looks_native(name) && !is_python;
    return is_native ? FrameKind::Native : FrameKind::Python;
}

} // namespace

bool Decoder::apply_any(const RawEvent& event, int version)
{
    const auto& numbers = event.numbers;
    switch (event.id) {
    case EventId::String:
        keys_.define(numbers[0], intern(event.texts[0]));
        check_table_size();
        return true;
    case EventId::Frame:
        define_frame(event);
        return true;
    case EventId::StringReference:
        // It has no meaning by itself, and no Austin writes it.
        return true;
    default:
        break;
    }
    if (tasks_.awaits_frames()) {
        if (event.id != EventId::FrameReference) {
            throw BadData{"a task's stack has fewer frames than it declares; the file is corrupt"};
        }
        tasks_.add_frame(keys_.frame(numbers[0]));
        return true;
    }
    if (event.id != EventId::TaskWaiter) {
        tasks_.end_waiters();
    }

    const bool is_task_report = event.id == EventId::TaskStack || event.id == EventId::TaskWaiter;
    if (event.id == EventId::Stack && state_ == State::InSample) {
        end_sample();
    } else if (event.id == EventId::Stack || event.id == EventId::Metadata ||
               (is_task_report && state_ == State::InSample)) {
        flush();
    }
    if (!records_.empty()) {
        return false;
    }

    if (event.id == EventId::Stack) {
        begin_sample(event, version);
    } else if (event.id == EventId::Metadata) {
        add_metadata(event);
    } else if (state_ == State::BeforeSamples || (state_ != State::InSample && !is_task_report)) {
        throw BadData{"event {} is outside any sample; the file is corrupt",
                      static_cast<int>(event.id)};
    } else {
        apply_in_sample(event);
    }
    return true;
}

void Decoder::apply_in_sample(const RawEvent& event)
{
    const auto& numbers = event.numbers;
    switch (event.id) {
    case EventId::InvalidFrame:
        sample_.invalid = true;
        break;
    case EventId::KernelFrame:
        add_frame(
            frames_.intern(Frame{.function = intern(event.texts[0]), .kind = FrameKind::Kernel}));
        check_table_size();
        break;
    case EventId::GarbageCollector:
        sample_.gc = true;
        break;
    case EventId::Idle:
        sample_.idle = true;
        break;
    case EventId::Time:
        sample_.time_us = as_signed(numbers[0]);
        has_time_ = true;
        keys_.leave_sample();
        break;
    case EventId::Memory:
        sample_.memory_bytes = as_signed(numbers[0]);
        has_memory_ = true;
        keys_.leave_sample();
        break;
    case EventId::StackRepeat:
        repeat_stack();
        break;
    case EventId::TaskStack:
        tasks_.begin_stack({sample_.pid, sample_.thread, numbers[0],
                            numbers[1] == 0 ? "" : keys_.string(numbers[1])},
                           numbers[2]);
        break;
    case EventId::TaskWaiter:
        tasks_.add_waiter(sample_.pid, numbers[0], numbers[1]);
        break;
    case EventId::RunningTask:
        sample_.task_id = numbers[0];
        break;
    default:
        break;
    }
}

void Decoder::add_metadata(const RawEvent& event)
{
    metadata_ = {text::clean(event.texts[0]), text::clean(event.texts[1])};
    const auto& [key, value] = metadata_;
    if (key == "mode") {
        mode_ = model::parse_mode(value);
    } else if (key == "interval") {
        std::from_chars(value.data(), value.data() + value.size(), interval_us_);
    }
    records_.emplace_back(Metadata{key, value});
}

void Decoder::define_frame(const RawEvent& event)
{
    const auto& [key, filename, scope, line, line_end, column, column_end] = event.numbers;
    Frame frame{keys_.string(scope), keys_.string(filename), as_signed(line),
                as_signed(line_end), as_signed(column),      as_signed(column_end)};
    frame.kind = kind_of(frame);
    keys_.define(key, frames_.intern(frame));
    check_table_size();
}

void Decoder::begin_sample(const RawEvent& event, int version)
{
    sample_ = {as_signed(event.numbers[0]), as_signed(event.numbers[1]), intern(event.texts[0])};
    stack_.clear();
    has_time_ = has_memory_ = false;
    keeps_last_stacks_ = version >= 4;
    state_ = State::InSample;
    keys_.enter_process(sample_.pid);
    check_table_size();
}

void Decoder::repeat_stack()
{
    // A renamed thread has no previous stack. Austin's own readers take that as empty too.
    const auto previous = last_stacks_.find({sample_.pid, sample_.thread.data()});
    if (previous != last_stacks_.end()) {
        const Frames base = repeated_part(previous->second);
        if (stack_.size() + base.size() > limits::stack_depth) {
            throw_too_deep();
        }
        stack_.insert(stack_.begin(), base.begin(), base.end());
    }
}

bool Decoder::is_whole() const
{
    return mode_ == Mode::Full ? has_time_ && has_memory_ : has_time_ || has_memory_;
}

void Decoder::flush()
{
    if (state_ == State::InSample && is_whole()) {
        end_sample();
    } else if (state_ == State::BetweenSamples && !tasks_.awaits_frames()) {
        tasks_.move_to(records_);
    }
}

void Decoder::end_sample()
{
    sample_.frames = stack_;
    if (has_time_ || !has_memory_) {
        clock_.advance(sample_);
    } else {
        clock_.advance_by_interval(sample_.pid, std::max<std::int64_t>(interval_us_, 1));
    }
    sample_.stack_id = stack_ids_.id_of(stack_);
    if (keeps_last_stacks_) {
        auto& last = last_stacks_[{sample_.pid, sample_.thread.data()}];
        const std::size_t earlier_capacity = last.capacity();
        last = stack_;
        last_stack_bytes_ += (last.capacity() - earlier_capacity) * sizeof(void*);
    }
    tasks_.move_to(records_);
    records_.emplace_back(sample_);
    state_ = State::BetweenSamples;
}

bool Decoder::end_file()
{
    const bool is_complete = !tasks_.awaits_frames() && (state_ != State::InSample || is_whole());
    if (state_ == State::InSample && is_whole()) {
        end_sample();
    } else if (state_ == State::BetweenSamples) {
        tasks_.move_to(records_);
    }
    tasks_.clear();
    keys_.clear();
    last_stacks_.clear();
    last_stack_bytes_ = 0;
    state_ = State::BeforeSamples;
    return is_complete;
}

std::string_view Decoder::intern(std::string_view bytes)
{
    return text::is_clean(bytes) ? frames_.intern(bytes) : frames_.intern(text::clean(bytes));
}

void Decoder::check_table_size() const
{
    constexpr std::size_t bytes_per_thread = 96;
    if (frames_.bytes() + keys_.bytes() + clock_.bytes() + last_stack_bytes_ +
            last_stacks_.size() * bytes_per_thread >
        limits::table_bytes) {
        throw BadData{"its frames, strings and threads are over the limit of {} MiB",
                      limits::table_bytes >> 20};
    }
}

void Decoder::throw_too_deep()
{
    throw BadData{"a stack is over the limit of {} frames", limits::stack_depth};
}

} // namespace babelcall::mojo
