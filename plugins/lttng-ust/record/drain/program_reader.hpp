#pragma once

#include <functional>
#include <map>
#include <span>

#include "drain/process_calls.hpp"
#include "drain/round.hpp"

namespace babelcall::record {

/// A program may take back an entry until it is this old.
inline constexpr std::int64_t longest_short_call_ns = 200'000;
/// So with hints, this much time must pass between a round's end and its reading.
inline constexpr std::int64_t reading_delay_ns = 2 * longest_short_call_ns;

/// Reads the shared memory of one program and of its forked children, and trusts none of it.
class ProgramReader {
public:
    /// Gives the pid under which a process is recorded, from its number in the shared memory and
    /// the id that it has in its own namespace.
    using Identify = std::function<std::uint32_t(std::uint32_t number, std::int32_t own_pid)>;

    /// Throws unless `memory` holds a SharedMemory. It must outlive the reader.
    ProgramReader(std::span<std::byte> memory, Journal& journal, Limits& limits, Symbols& symbols,
                  Identify identify);

    /// As the kernel calls it.
    const std::string& name() const { return name_; }
    /// Whether it has made a call, or is linked so that it may.
    bool is_traced() const { return has_marks_ || has_calls_; }
    std::int64_t start_time(const Round& round, std::int64_t clock_offset) const;

    /// Reads the records up to the round's end. Returns how many words that was. `clock_offset` is
    /// our real-time clock less our monotonic one.
    std::size_t read(const Round& round, std::int64_t clock_offset);
    /// Sends the records before this time, or with `awaits_marks`, those whose own marks would have
    /// come by now. Returns the time before which all are sent.
    std::int64_t send_before(std::int64_t time, bool awaits_marks = false);
    /// Tells the program what the limits let it skip. `cycles_per_ns` may be a little too low.
    void give_hints(double cycles_per_ns, std::uint32_t switches);
    /// As CallStack's. All records up to this time must have been read.
    void log_open_calls(std::int64_t time);
    /// The process must have ended before the latest round did. Returns whether it made any call.
    bool end_process(std::uint32_t number);

    /// Tells threads that wait for a chunk that the recorder is at work.
    void show_progress();
    /// Tells the program to record no more.
    void close();

private:
    struct Process {
        ProcessCalls calls;
        std::int64_t clock_offset;
    };

    struct Thread {
        std::shared_ptr<ProcessCalls::Thread> calls;
        /// The indexes of its chunks.
        std::vector<std::uint32_t> chunks;
    };

    /// A chunk that is not free.
    struct ChunkReading {
        bool is_known = false;
        std::uint64_t sequence = 0;
        std::uint32_t position = 0;
        /// As it was found in this round.
        std::uint32_t size = 0;
        /// From here on, its thread may take back an entry that is not wanted.
        std::uint32_t settled = 0;
        bool is_closed = false;
        std::uint64_t lost = 0;
        std::uint64_t lost_and_reported = 0;
    };

    /// A process's number, then a thread's.
    using ThreadKey = std::pair<std::uint32_t, std::uint32_t>;
    enum class Stop : std::uint8_t { AtLimit, AtEnd, ForOtherThread };

    void find_chunks();
    void adopt_chunk(std::uint32_t index);
    /// Returns false if it stopped for another thread.
    bool read_thread(Process& process, Thread& thread, const TickScale& scale, bool may_wait);
    Stop read_chunk(Process& process, Thread& thread, std::uint32_t index, const TickScale& scale,
                    std::int64_t least_age, bool may_wait);
    void finish_chunk(Process& process, Thread& thread, std::uint32_t index, std::int64_t time);
    void free_chunk(std::uint32_t index);
    void report_chunkless_losses(std::int64_t time);

    SharedMemory& memory_;
    std::span<Chunk> chunks_;
    Journal& journal_;
    const Limits& limits_;
    SiteTable sites_;
    Identify identify_;
    std::string name_;
    std::string command_;
    bool ticks_are_cycles_;
    bool has_marks_;
    bool has_calls_ = false;
    /// As the Hints have it.
    std::uint32_t switches_ = 0;

    std::map<std::uint32_t, Process> processes_;
    std::map<ThreadKey, Thread> threads_;
    std::vector<ChunkReading> readings_;
    std::uint64_t lost_and_reported_ = 0;
    std::size_t words_read_ = 0;
    std::string texts_;
};

} // namespace babelcall::record
