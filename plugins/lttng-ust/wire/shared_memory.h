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
    RECORDER_GIVES_HINTS = 8,
    RECORDER_WANTS_VALUES = 16,
    RECORDER_WANTS_PYTHON = 32,
};

enum {
    /// Changes with anything in this file.
    SHARED_MEMORY_MAGIC = 0x62630004,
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
    /// does. An inlined function has the last of its host, and shares its stack pointer.
    /// See FRAME_ENTRY for code that is built with -mfentry.
    RECORD_ENTRY = 1,
    /// The same for a call that Hints say is not wanted. It bears the time of the record before it.
    RECORD_UNWANTED_ENTRY,
    /// The same, and its callees are not wanted either.
    RECORD_UNWANTED_SUBTREE,
    /// Then the function's address.
    RECORD_EXIT,
    /// Then the position of a frame's return address.
    RECORD_RETURN,
    /// The function does not return, but jumps to another that will return in its place. It has the
    /// words of an entry, of which only the position counts.
    RECORD_TAIL_CALL,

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
    /// A blocking call begins. It goes on as a SharedWait.
    RECORD_WAIT_ENTRY,
    /// Its position, its result, and errno if that tells why it failed.
    RECORD_WAIT_EXIT,
    /// As RECORD_ENTRY. Then a mask of registers by their DWARF numbers, less 32 from 64 on; those
    /// registers; and some words from the stack pointer upwards.
    RECORD_ENTRY_WITH_VALUES,
    /// As RECORD_RETURN, then rax and rdx. Then xmm0 and xmm1.
    RECORD_RETURN_WITH_VALUES,
    /// A number that stands for a Python function from now on, and its line. Its name and its file.
    RECORD_PYTHON_FUNCTION,
    /// The function's number, its tail caller, and whether an ignored function called it.
    /// `args` and `kwargs`.
    RECORD_PYTHON_ENTRY,
    /// The function's number, and whether it raised. The value. Number 0 ends all Python calls.
    RECORD_PYTHON_EXIT,
    /// What will be missing, and why.
    RECORD_UNRECORDED,
};

enum { ENTRY_WORDS = 5, EXIT_WORDS = 2, MOST_TEXT_BYTES = 7000 };

/// Code that is built with -mfentry calls its hook before it makes a frame. So its entry has the
/// position of the return address for a stack pointer. In place of where the hook returns to, it
/// has this bit plus its tail caller: the position of a RECORD_TAIL_CALL whose jump has not
/// returned yet, or 0.
#define FRAME_ENTRY (UINT64_C(1) << 63)

/// Texts follow it, each with a terminator.
struct LongRecord {
    uint64_t time_and_kind;
    /// In words, with the texts.
    uint64_t size;
    uint64_t numbers[3];
};

/// What a wait is for, and what `numbers` and `detail` then hold.
enum WaitSubject {
    WAIT_FOR_NOTHING_NAMED,
    /// A descriptor, and a count of bytes or -1. Its path.
    WAIT_FOR_FILE,
    /// The same two. A `sockaddr`: its peer's, or its own if it has none.
    WAIT_FOR_SOCKET,
    /// Seconds and nanoseconds.
    WAIT_FOR_TIME,
    /// A process's id, or another number that says it all.
    WAIT_FOR_NUMBER,
    WAIT_FOR_THREAD,
    /// A code address, as all that follow.
    WAIT_FOR_VARIABLE,
    /// The lock, and the id of its holder or 0. The locks that the thread holds meanwhile.
    WAIT_FOR_LOCK,
};

enum { MOST_HELD_LOCKS = 32 };

struct SharedWait {
    /// An address in the wrapper's frame.
    uint64_t position;
    uint64_t call_site;
    uint64_t subject;
    char function[32];
    /// See FRAME_ENTRY.
    uint64_t tail_caller;
    int64_t numbers[2];
    /// In bytes. The record ends with the word that has the last of them.
    uint64_t detail_size;
    uint64_t detail[MOST_HELD_LOCKS];
};

/// What the recorder has found of a function.
enum FunctionHint {
    HINT_KNOWN = 1,
    /// Its calls are not wanted, and their callees may be.
    HINT_HIDDEN = 2,
    /// Its callees are not wanted either.
    HINT_IGNORED = 4,
    /// Times one more than the number of general registers that hold its arguments, if no other
    /// place does.
    HINT_REGISTERS = 8,
};

enum { HINT_BITS = 6, HINT_SLOTS = 16384, MOST_HINTED_DEPTH = 32 };

/// The recorder applies its limits by itself. These only let a thread spare itself work, by taking
/// back an entry that is still its latest record when the call returns:
///
///     words:  | settled records | entries of open calls | entries that are not wanted |
///                               ^ settled                                             ^ size
///
/// The recorder must not have read it. So it reads a record only once that is twice as old as
/// `short_ticks`, and stops at an entry that is not wanted, until that is settled or the recording
/// has been switched.
struct Hints {
    /// How often the recording has been switched off or on. It is paused while this is odd.
    uint32_t switches;
    /// 0 for no limit.
    uint32_t max_depth;
    /// Calls that take fewer are not wanted.
    uint64_t short_ticks;
    uint64_t has_patterns;
    uint64_t unused_to_end_of_cache_line[5];
    /// A code address shifted up by HINT_BITS, plus its FunctionHints. The bits that this drops
    /// follow from the slot.
    uint64_t functions[HINT_SLOTS];
};

static inline size_t hint_slot_of(uint64_t code_address)
{
    return (code_address >> 4 ^ code_address >> ADDRESS_BITS) % HINT_SLOTS;
}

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
    /// How many words its thread will never take back.
    uint32_t settled;
    /// The count of the Hints under which the others were written.
    uint32_t switches;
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
    struct Hints hints;
};

// A 32-bit program must agree with a 64-bit recorder.
#ifdef __cplusplus
#define WIRE_ASSERT static_assert
#else
#define WIRE_ASSERT _Static_assert
#endif
WIRE_ASSERT(offsetof(struct Chunk, words) == 72, "The layout is fixed");
WIRE_ASSERT(offsetof(struct SharedMemory, taken) == 128, "The layout is fixed");
