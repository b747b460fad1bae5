#include "drain/program_reader.hpp"

#include <bit>
#include <queue>

#include "base/error.hpp"
#include "base/grown_to.hpp"
#include "base/time.hpp"
#include "text/clean.hpp"

namespace babelcall::record {
namespace {

constexpr std::size_t long_record_words = sizeof(LongRecord) / sizeof(std::uint64_t);
/// A function's entry is kept back for this long, in case its own mark follows.
constexpr std::int64_t wait_for_mark_ns = 200 * base::ns_per_ms;
/// No true record is this many ticks later than the end of its round: a minute or so.
constexpr std::int64_t most_ticks_ahead = std::int64_t{1} << 37;

SharedMemory& checked(std::span<std::byte> bytes)
{
    auto* const memory = reinterpret_cast<SharedMemory*>(bytes.data());
    if (bytes.size() < sizeof(SharedMemory) || read_shared(memory->magic) != SHARED_MEMORY_MAGIC) {
        throw base::Error{"a program that has another version of the recorder's library"};
    }
    return *memory;
}

/// How far a process's monotonic clock is ahead of ours. Only a time namespace makes that more than
/// the error of the two readings.
std::int64_t clock_shift(std::int64_t its_offset, std::int64_t our_offset)
{
    const auto shift = static_cast<std::int64_t>(base::elapsed(its_offset, our_offset));
    return shift > base::ns_per_ms || shift < -base::ns_per_ms ? shift : 0;
}

} // namespace

ProgramReader::ProgramReader(std::span<std::byte> memory, Journal& journal, Limits& limits,
                             Symbols& symbols, Identify identify)
    : memory_{checked(memory)}, chunks_{reinterpret_cast<Chunk*>(&memory_ + 1),
                                        std::min<std::size_t>((memory.size() - sizeof memory_) /
                                                                  sizeof(Chunk),
                                                              MOST_CHUNKS)},
      journal_{journal}, limits_{limits}, sites_{memory_, symbols, limits}, identify_{std::move(
                                                                                identify)},
      name_{copy_shared_text(memory_.name)}, command_{text::clean(
                                                 copy_shared_text(memory_.command))},
      ticks_are_cycles_{read_shared(memory_.ticks_are_cycles) != 0},
      has_marks_{read_shared(memory_.has_marks) != 0}
{}

std::int64_t ProgramReader::start_time(const Round& round, std::int64_t clock_offset) const
{
    const TickScale scale{round, ticks_are_cycles_,
                          clock_shift(read_shared(memory_.clock_offset), clock_offset)};
    return scale.time_at(scale.age_of(read_shared(memory_.start_ticks)));
}

void ProgramReader::adopt_chunk(std::uint32_t index)
{
    const ThreadIdentity& shared = chunks_[index].owner;
    const ThreadKey key{read_shared(shared.process), read_shared(shared.thread)};
    auto process = processes_.find(key.first);
    if (process == processes_.end()) {
        const std::int32_t own_pid = read_shared(shared.pid);
        ProcessCalls calls{journal_, limits_, sites_, identify_(key.first, own_pid),
                           own_pid,  command_};
        process =
            processes_
                .emplace(key.first, Process{std::move(calls), read_shared(shared.clock_offset)})
                .first;
    }
    Thread& thread = threads_[key];
    if (!thread.calls) {
        thread.calls = process->second.calls.add_thread(read_shared(shared.tid),
                                                        copy_shared_text(shared.name));
    }
    thread.chunks.push_back(index);
    readings_[index] = {.is_known = true, .sequence = read_shared(chunks_[index].sequence)};
}

void ProgramReader::find_chunks()
{
    for (std::uint32_t first = 0; first < chunks_.size(); first += 64) {
        for (std::uint64_t bits = read_shared(memory_.taken[first / 64]); bits != 0;
             bits &= bits - 1) {
            const std::uint32_t index = first + static_cast<std::uint32_t>(std::countr_zero(bits));
            // A chunk is still marked free while its thread is setting it up.
            const std::uint32_t state =
                index < chunks_.size() ? read_shared(chunks_[index].state) : 0;
            if (state == CHUNK_FREE) {
                continue;
            }
            if (!base::grown_to(readings_, index).is_known) {
                adopt_chunk(index);
            }
            // In this order, since a chunk is closed after its losses, and those after its records.
            ChunkReading& reading = readings_[index];
            reading.is_closed = state == CHUNK_CLOSED;
            reading.lost = read_shared(chunks_[index].lost);
            reading.size = std::clamp<std::uint32_t>(read_shared(chunks_[index].size),
                                                     reading.position, CHUNK_WORDS);
            const bool is_all_settled =
                reading.is_closed || read_shared(chunks_[index].switches) != switches_;
            reading.settled = is_all_settled ? reading.size : read_shared(chunks_[index].settled);
        }
    }
}

std::size_t ProgramReader::read(const Round& round, std::int64_t clock_offset)
{
    words_read_ = 0;
    find_chunks();
    std::vector<ThreadKey> unfinished;
    for (const auto& [key, thread] : threads_) {
        unfinished.push_back(key);
    }
    // Threads that wait for each other's records take turns, until none can go on.
    for (bool may_wait = true; !unfinished.empty();) {
        const std::size_t words_before = words_read_;
        std::erase_if(unfinished, [&](const ThreadKey& key) {
            Process& process = processes_.at(key.first);
            const TickScale scale{round, ticks_are_cycles_,
                                  clock_shift(process.clock_offset, clock_offset)};
            const bool is_finished = read_thread(process, threads_.at(key), scale, may_wait);
            has_calls_ |= process.calls.has_calls();
            return is_finished;
        });
        may_wait = words_read_ > words_before;
    }
    std::erase_if(threads_, [](const auto& thread) {
        return thread.second.chunks.empty() && thread.second.calls->has_ended;
    });
    report_chunkless_losses(round.end.time);
    return words_read_;
}

/// A signal handler writes to a chunk of its own, so a thread's chunks are merged by time.
bool ProgramReader::read_thread(Process& process, Thread& thread, const TickScale& scale,
                                bool may_wait)
{
    // The oldest record comes first, and of two with one age, that of the earlier chunk.
    using Turn = std::tuple<std::int64_t, std::uint64_t, std::uint32_t>;
    std::priority_queue<Turn> turns;
    const auto line_up = [&](std::uint32_t index) {
        const ChunkReading& reading = readings_[index];
        if (reading.position < reading.size) {
            const std::uint64_t word = read_shared(chunks_[index].words[reading.position]);
            turns.emplace(scale.age_of(word >> RECORD_KIND_BITS, RECORD_KIND_BITS),
                          ~reading.sequence, index);
        }
        return reading.position < reading.size;
    };
    for (const std::uint32_t index : std::vector{thread.chunks}) {
        if (!line_up(index)) {
            finish_chunk(process, thread, index, scale.time_at(INT64_MAX));
        }
    }
    while (!turns.empty()) {
        const std::uint32_t index = std::get<2>(turns.top());
        turns.pop();
        const std::uint32_t position = readings_[index].position;
        const std::int64_t least_age = turns.empty() ? INT64_MIN : std::get<0>(turns.top());
        const Stop stop = read_chunk(process, thread, index, scale, least_age, may_wait);
        may_wait |= readings_[index].position > position;
        if (stop == Stop::ForOtherThread) {
            return false;
        }
        if (stop == Stop::AtEnd) {
            finish_chunk(process, thread, index, scale.time_at(INT64_MAX));
        } else if (readings_[index].position > position) {
            line_up(index);
        }
    }
    return true;
}

ProgramReader::Stop ProgramReader::read_chunk(Process& process, Thread& thread, std::uint32_t index,
                                              const TickScale& scale, std::int64_t least_age,
                                              bool may_wait)
{
    ChunkReading& reading = readings_[index];
    const std::span<const std::uint64_t> words{chunks_[index].words, reading.size};
    ProcessCalls::Thread& calls = *thread.calls;
    const std::size_t start = reading.position;
    std::size_t at = start;
    Stop stop = Stop::AtEnd;
    while (at < words.size()) {
        const std::uint64_t first = read_shared(words[at]);
        const std::int64_t age = scale.age_of(first >> RECORD_KIND_BITS, RECORD_KIND_BITS);
        const std::uint64_t kind = first % (1 << RECORD_KIND_BITS);
        const bool is_unwanted = kind == RECORD_UNWANTED_ENTRY || kind == RECORD_UNWANTED_SUBTREE;
        if ((age < least_age && at > start) || (age <= 0 && age > -most_ticks_ahead) ||
            (is_unwanted && at >= reading.settled)) {
            stop = Stop::AtLimit;
            break;
        }
        const std::int64_t time = scale.time_at(age);
        const std::size_t left = words.size() - at;
        if ((kind == RECORD_ENTRY || is_unwanted) && left >= ENTRY_WORDS) {
            process.calls.enter_function(calls, time,
                                         {read_shared(words[at + 1]), read_shared(words[at + 3]),
                                          read_shared(words[at + 4])},
                                         read_shared(words[at + 2]));
            at += ENTRY_WORDS;
        } else if (kind == RECORD_EXIT && left >= EXIT_WORDS) {
            ProcessCalls::exit_function(calls, time, read_shared(words[at + 1]));
            at += EXIT_WORDS;
        } else if (kind == RECORD_RETURN && left >= EXIT_WORDS) {
            ProcessCalls::leave_frame(calls, time, read_shared(words[at + 1]), false);
            at += EXIT_WORDS;
        } else if (kind == RECORD_TAIL_CALL && left >= ENTRY_WORDS) {
            ProcessCalls::leave_frame(calls, time, read_shared(words[at + 2]), true);
            at += ENTRY_WORDS;
        } else if (const std::uint64_t size = left >= 2 ? read_shared(words[at + 1]) : 0;
                   kind > RECORD_TAIL_CALL && kind <= RECORD_UNRECORDED &&
                   size >= long_record_words && size <= left) {
            const LongRecord record{first,
                                    size,
                                    {read_shared(words[at + 2]), read_shared(words[at + 3]),
                                     read_shared(words[at + 4])}};
            texts_ = bytes_of(words.subspan(at + long_record_words, size - long_record_words));
            if (!process.calls.add(calls, time, record, texts_, may_wait || at > start)) {
                stop = Stop::ForOtherThread;
                break;
            }
            at += size;
        } else {
            journal_.add_unrecorded(time, "records that a program overwrote in the shared memory");
            process.calls.lose(calls, time, 1);
            at = words.size();
        }
    }
    words_read_ += at - start;
    reading.position = static_cast<std::uint32_t>(at);
    return stop;
}

void ProgramReader::finish_chunk(Process& process, Thread& thread, std::uint32_t index,
                                 std::int64_t time)
{
    ChunkReading& reading = readings_[index];
    if (reading.lost > reading.lost_and_reported) {
        process.calls.lose(*thread.calls, time,
                           reading.lost - std::exchange(reading.lost_and_reported, reading.lost));
    }
    if (reading.is_closed) {
        thread.chunks.erase(std::ranges::find(thread.chunks, index));
        free_chunk(index);
    }
}

void ProgramReader::free_chunk(std::uint32_t index)
{
    readings_[index] = {};
    __atomic_store_n(&chunks_[index].state, CHUNK_FREE, __ATOMIC_RELAXED);
    __atomic_fetch_and(&memory_.taken[index / 64], ~(std::uint64_t{1} << index % 64),
                       __ATOMIC_RELEASE);
    show_progress();
}

void ProgramReader::show_progress()
{
    __atomic_store_n(&memory_.progress, read_shared(memory_.progress) + 1, __ATOMIC_RELAXED);
    if (read_shared(memory_.is_stalled) != 0) {
        __atomic_store_n(&memory_.is_stalled, 0, __ATOMIC_RELAXED);
    }
}

void ProgramReader::close()
{
    __atomic_store_n(&memory_.is_closed, 1, __ATOMIC_RELAXED);
    // Threads then come to look at the first flag.
    show_progress();
}

void ProgramReader::report_chunkless_losses(std::int64_t time)
{
    if (const std::uint64_t lost = read_shared(memory_.lost); lost > lost_and_reported_) {
        const std::uint64_t count = lost - std::exchange(lost_and_reported_, lost);
        journal_.add({.kind = batch::NoteKind::Loss, .time = time, .number = count});
        journal_.count_loss(count);
    }
}

void ProgramReader::give_hints(double cycles_per_ns, std::uint32_t switches)
{
    Hints& hints = memory_.hints;
    const auto short_ns =
        static_cast<double>(std::min(limits_.min_duration_ns, longest_short_call_ns));
    using enum Limits::Effect;
    // Depth counts from the root of what is shown, which the program does not know.
    const bool counts_depth = limits_.max_depth <= MOST_HINTED_DEPTH && !limits_.has(ShowFrom);
    __atomic_store_n(&hints.has_patterns, limits_.has(Hide) || limits_.has(Ignore),
                     __ATOMIC_RELAXED);
    __atomic_store_n(&hints.max_depth, counts_depth ? limits_.max_depth : 0, __ATOMIC_RELEASE);
    __atomic_store_n(&hints.short_ticks,
                     static_cast<std::uint64_t>(short_ns * (ticks_are_cycles_ ? cycles_per_ns : 1)),
                     __ATOMIC_RELAXED);
    __atomic_store_n(&hints.switches, switches_ = switches, __ATOMIC_SEQ_CST);
}

void ProgramReader::log_open_calls(std::int64_t time)
{
    for (auto& [number, process] : processes_) {
        process.calls.log_open_calls(time);
    }
}

std::int64_t ProgramReader::send_before(std::int64_t time, bool awaits_marks)
{
    std::int64_t sent_until = time;
    for (auto& [number, process] : processes_) {
        const bool holds_back = awaits_marks && (has_marks_ || process.calls.has_marks());
        const auto left =
            process.calls.send_before(holds_back ? time - wait_for_mark_ns : INT64_MAX, time);
        sent_until = std::min(sent_until, left.value_or(time));
    }
    return sent_until;
}

bool ProgramReader::end_process(std::uint32_t number)
{
    const auto first = threads_.lower_bound({number, 0});
    const auto last = threads_.upper_bound({number, UINT32_MAX});
    for (auto thread = first; thread != last; ++thread) {
        for (const std::uint32_t index : thread->second.chunks) {
            free_chunk(index);
        }
    }
    threads_.erase(first, last);
    auto process = processes_.extract(number);
    if (process) {
        process.mapped().calls.send_before(INT64_MAX, INT64_MAX);
    }
    return process && process.mapped().calls.has_calls();
}

} // namespace babelcall::record
