// What a recorded program and the recorder share. The program makes this memory as it starts, and
// sends it to the recorder. Its forked children inherit it.
//
// A thread takes a free chunk, and appends records to it:
//
//     free --(a thread takes it)--> open --(it has no more room, or ends)--> closed
//       ^------------------------(the recorder has read it)--------------------'
//
// The program may die at any instruction, and may scribble anywhere. The recorder checks all that
// it reads.
#pragma once

#include <stddef.h>
#include <stdint.h>

/// Tells the program how to reach the recorder: `FLAGS:UID:FILTERS:SECRET:SOCKET`. FILTERS is the
/// number of seccomp filters that the recorder has. SOCKET is both a path and an abstract name.
#define RECORDER_VARIABLE "BABELCALL_RECORDER"

enum RecorderFlag {
    RECORDER_WANTS_FUNCTIONS = 1,
    RECORDER_READS_CYCLES = 2,
    RECORDER_WANTS_EVENTS = 4,
};

enum {
    /// Changes with anything in this file.
    SHARED_MEMORY_MAGIC = 0x62630003,
    SECRET_SIZE = 32,
    MOST_CHUNKS = 4096,
    CHUNK_WORDS = 2048,
    OBJECT_WORDS = 16384,
    NAME_SIZE = 16,
    /// The program that made the memory has this number. Its children take the next ones.
    FIRST_PROCESS = 1,
};

/// A record's first word is its time in ticks, shifted up by this many bits, plus its kind.
enum { RECORD_KIND_BITS = 8 };
/// In a code address, the bits above these say where its SharedObject is, or are zero.
enum { ADDRESS_BITS = 48 };

enum RecordKind {
    /// Then a code address, the stack pointer, where the hook returns to, and where the function
    /// does.
    /// A function that is inlined has the last of its host, and shares its stack pointer.
    RECORD_ENTRY = 1,
    /// Then the function's address.
    RECORD_EXIT,

    // All others begin with a LongRecord. These are its three numbers, and then its texts.
    /// The BabelcallCall's address and the stack pointer. The name, `args` and `kwargs`.
    RECORD_MARK_ENTRY,
    /// The same two, and the outcome. The value.
    RECORD_MARK_EXIT,
    /// The stack pointer after and before a jump.
    RECORD_JUMP,
    /// An exception enters a frame: the same two, and its address. Its mangled type, if known.
    RECORD_UNWIND,
    /// A thread's cancellation or exit enters a frame: as for a jump.
    RECORD_FORCED_UNWIND,
    /// The stack pointer, the handler's code address, and the exception's address.
    RECORD_CATCH,
    /// The thread leaves its stack for another: an address on the one that it leaves.
    RECORD_SUSPEND,
    /// It is back on the stack that was left with this address.
    RECORD_RESUME,
    /// The id of any thread of the process. Its new name.
    RECORD_THREAD_NAME,
    RECORD_THREAD_END,
    /// What will be missing, and why.
    RECORD_UNRECORDED,
};

enum { ENTRY_WORDS = 5, EXIT_WORDS = 2, MOST_TEXT_BYTES = 7000 };

/// Texts follow it, each with a terminator.
struct LongRecord {
    uint64_t time_and_kind;
    /// In words, with the texts.
    uint64_t size;
    uint64_t numbers[3];
};

/// A program or a library in a process's memory. Its path and its build id in hexadecimal follow
/// it, each with a terminator.
struct SharedObject {
    /// In words, with the texts. It is written last.
    uint64_t size;
    uint64_t start;
    uint64_t length;
    uint64_t is_relocated;
    uint64_t is_program;
    /// When it was first called, in nanoseconds since the epoch.
    uint64_t seen_at;
};

enum ChunkState { CHUNK_FREE, CHUNK_OPEN, CHUNK_CLOSED };

struct ThreadIdentity {
    /// Unique within the shared memory. Ids are not, since namespaces repeat them.
    uint32_t process;
    uint32_t thread;
    int32_t pid;
    int32_t tid;
    /// The real-time clock less the monotonic one, which a time namespace shifts.
    int64_t clock_offset;
    char name[NAME_SIZE];
};

struct Chunk {
    uint32_t state;
    /// How many words hold whole records.
    uint32_t size;
    /// How many records its thread has dropped since it filled this chunk.
    uint64_t lost;
    /// Counts the chunks of its thread.
    uint64_t sequence;
    struct ThreadIdentity owner;
    uint64_t words[CHUNK_WORDS];
};

/// As many chunks follow it as the memory has room for.
struct SharedMemory {
    uint32_t magic;
    uint32_t ticks_are_cycles;
    uint64_t start_ticks;
    int64_t clock_offset;
    /// Whether the program is linked with libbabelcall-ust.
    uint32_t has_marks;
    /// The recorder changes this as it works. Threads that lack a chunk wait only while it does.
    uint32_t progress;
    /// A thread has waited in vain, so none waits again until the recorder clears this.
    uint32_t is_stalled;
    /// The recorder reads no more.
    uint32_t is_closed;
    char name[NAME_SIZE];
    uint64_t unused_to_end_of_cache_line;

    uint32_t latest_process;
    uint32_t latest_thread;
    /// Records dropped by threads that had no chunk in which to count them.
    uint64_t lost;
    uint64_t object_words_used;
    uint64_t unused_to_end_of_next_line[5];

    /// A bit for each chunk that is not free.
    uint64_t taken[MOST_CHUNKS / 64];
    /// The program's arguments, with spaces between them.
    char command[1024];
    uint64_t objects[OBJECT_WORDS];
};

// A 32-bit program must agree with a 64-bit recorder.
#ifdef __cplusplus
#define WIRE_ASSERT static_assert
#else
#define WIRE_ASSERT _Static_assert
#endif
WIRE_ASSERT(offsetof(struct Chunk, words) == 64, "The layout is fixed");
WIRE_ASSERT(offsetof(struct SharedMemory, taken) == 128, "The layout is fixed");
