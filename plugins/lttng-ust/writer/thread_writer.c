#include "writer/thread_writer.h"

#include "writer/chunks.h"

#include <pthread.h>
#include <sys/prctl.h>

volatile int is_recording;
bool is_recording_functions;
bool is_recording_values;
bool follows_hints;
_Thread_local struct ThreadWriter this_thread;

static pthread_key_t thread_end;
/// For a confined process, which may not ask.
static pid_t known_pid;

static uint32_t take_number(uint32_t* latest)
{
    return __atomic_add_fetch(latest, 1, __ATOMIC_RELAXED);
}

static uint32_t number_of_process(void)
{
    uint32_t none = 0;
    if (__atomic_load_n(fork_word, __ATOMIC_RELAXED) == 0) {
        __atomic_compare_exchange_n(fork_word, &none, take_number(&shared_memory->latest_process),
                                    false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
    }
    return __atomic_load_n(fork_word, __ATOMIC_RELAXED);
}

/// A child's first thread has a copy of its parent's state. The chunks in it stay the parent's.
static void start_thread(struct ThreadWriter* thread)
{
    for (int i = 0; i < BUFFERS_PER_THREAD; ++i) {
        thread->buffers[i] = (struct ThreadBuffer){.user = thread->buffers[i].user};
    }
    const uint32_t process = number_of_process();
    struct ThreadIdentity identity = {
        .process = thread->is_vfork_child ? take_number(&shared_memory->latest_process) : process,
        .thread = take_number(&shared_memory->latest_thread),
        .pid = is_confined ? known_pid : (pid_t)SYSTEM_CALL(SYS_getpid),
        .tid = is_confined ? id_of_thread(pthread_self()) : (pid_t)SYSTEM_CALL(SYS_gettid),
        .clock_offset = read_clock_offset()};
    if (!is_confined) {
        SYSTEM_CALL(SYS_prctl, PR_GET_NAME, identity.name);
    }
    thread->identity = identity;
    thread->depth = 0;
    thread->process = process;
    pthread_setspecific(thread_end, thread);
}

static void turn_off(void)
{
    is_recording = 0;
    is_recording_functions = false;
    is_recording_values = false;
}

/// A buffer that gets no new chunk keeps its old one, to count its losses there.
static bool renew_buffer(struct ThreadWriter* thread, struct ThreadBuffer* buffer)
{
    buffer->limit = NULL;
    struct Chunk* chunk = take_chunk();
    if (chunk == NULL) {
        if (__atomic_load_n(&shared_memory->is_closed, __ATOMIC_RELAXED)) {
            turn_off();
        }
        return false;
    }
    chunk->size = 0;
    chunk->settled = 0;
    chunk->switches = __atomic_load_n(&shared_memory->hints.switches, __ATOMIC_RELAXED);
    chunk->lost = 0;
    chunk->sequence = thread->chunks_taken++;
    chunk->owner = thread->identity;
    __atomic_store_n(&chunk->state, CHUNK_OPEN, __ATOMIC_RELEASE);
    struct Chunk* full = buffer->chunk;
    buffer->chunk = chunk;
    buffer->next = chunk->words;
    atomic_signal_fence(memory_order_seq_cst);
    buffer->limit = chunk->words + CHUNK_WORDS;
    if (full != NULL) {
        close_chunk(full);
    }
    return true;
}

static bool make_room(struct ThreadWriter* thread, struct ThreadBuffer* buffer, size_t words)
{
    const bool is_started = thread->identity.thread != 0 && belongs_to_this_process(thread);
    if (is_started && has_room(buffer, words)) {
        return true;
    }
    if (is_started && buffer->chunk != NULL) {
        settle_records(buffer, buffer->next);
    }
    if (is_started && __atomic_load_n(&shared_memory->is_stalled, __ATOMIC_RELAXED)) {
        buffer->limit = NULL;
        return false;
    }
    struct SignalGuard guard;
    raise_guard(&guard);
    if (thread->identity.thread == 0 || !belongs_to_this_process(thread)) {
        start_thread(thread);
    }
    const bool is_renewed = renew_buffer(thread, buffer);
    lower_guard(&guard);
    return is_renewed;
}

struct ThreadBuffer* begin_record(size_t words, uintptr_t stack_pointer)
{
    struct ThreadWriter* thread = &this_thread;
    uint64_t* losses = &shared_memory->lost;
    for (int i = 0; i < BUFFERS_PER_THREAD; ++i) {
        struct ThreadBuffer* buffer = &thread->buffers[i];
        if (buffer->user == 0) {
            hold_buffer(buffer, stack_pointer);
            if (make_room(thread, buffer, words)) {
                return buffer;
            }
            __atomic_add_fetch(buffer->chunk != NULL ? &buffer->chunk->lost : losses, 1,
                               __ATOMIC_RELEASE);
            release_buffer(buffer);
            return NULL;
        }
    }
    __atomic_add_fetch(losses, 1, __ATOMIC_RELEASE);
    return NULL;
}

static struct ThreadBuffer* begin_long_record(size_t words, uintptr_t stack_pointer)
{
    struct ThreadBuffer* buffer = begin_record_at_once(words, stack_pointer);
    return buffer != NULL ? buffer : begin_record(words, stack_pointer);
}

bool write_words(enum RecordKind kind, const uint64_t* words, size_t count)
{
    struct ThreadBuffer* buffer = begin_long_record(count + 2, CALLERS_STACK_POINTER());
    if (buffer == NULL) {
        return false;
    }
    buffer->next[1] = count + 2;
    for (size_t i = 0; i < count; ++i) {
        buffer->next[i + 2] = words[i];
    }
    end_record(buffer, count + 2, kind, read_ticks());
    return true;
}

bool write_record(enum RecordKind kind, uint64_t first, uint64_t second, uint64_t third,
                  const char* const* texts)
{
    enum { MOST_TEXTS = 3 };
    size_t sizes[MOST_TEXTS];
    size_t bytes = sizeof(struct LongRecord);
    int count = 0;
    for (; count < MOST_TEXTS && texts[count] != NULL; ++count) {
        size_t size = measure_text(texts[count], MOST_TEXT_BYTES);
        // A text that is cut ends before a character, not inside one.
        while (size > 0 && (texts[count][size] & 0xc0) == 0x80) {
            --size;
        }
        sizes[count] = size;
        bytes += size + 1;
    }
    const size_t words = (bytes + sizeof(uint64_t) - 1) / sizeof(uint64_t);
    struct ThreadBuffer* buffer = begin_long_record(words, CALLERS_STACK_POINTER());
    if (buffer == NULL) {
        return false;
    }
    struct LongRecord* record = (struct LongRecord*)buffer->next;
    record->size = words;
    record->numbers[0] = first;
    record->numbers[1] = second;
    record->numbers[2] = third;
    char* end = (char*)(record + 1);
    for (int i = 0; i < count; ++i) {
        end = put_text(end, texts[i], sizes[i]);
    }
    end_record(buffer, words, kind, read_ticks());
    return true;
}

void abandon_records(uintptr_t target, uintptr_t origin)
{
    this_thread.depth = 0;
    for (int i = 0; i < BUFFERS_PER_THREAD; ++i) {
        // The subtractions wrap if the jump is from an alternate stack that lies higher.
        if (this_thread.buffers[i].user - origin <= target - origin) {
            release_buffer(&this_thread.buffers[i]);
        }
    }
}

/// A later destructor that makes calls starts the thread again, and so comes back here.
static void end_thread(void* unused)
{
    (void)unused;
    if (!thread_has_records()) {
        return;
    }
    struct SignalGuard guard;
    raise_guard(&guard);
    write_record(RECORD_THREAD_END, 0, 0, 0, NO_TEXTS);
    const struct ThreadWriter ended = this_thread;
    this_thread = (struct ThreadWriter){0};
    for (int i = 0; i < BUFFERS_PER_THREAD; ++i) {
        if (ended.buffers[i].chunk != NULL) {
            close_chunk(ended.buffers[i].chunk);
        }
    }
    lower_guard(&guard);
}

static void learn_pid(void)
{
    known_pid = id_of_thread(pthread_self());
}

void start_recording(unsigned recorder_flags)
{
    prepare_fork_word();
    *fork_word = FIRST_PROCESS;
    known_pid = (pid_t)SYSTEM_CALL(SYS_getpid);
    if (pthread_key_create(&thread_end, end_thread) == 0 && run_at_fork(NULL, NULL, learn_pid)) {
        is_recording = 1;
        is_recording_functions = (recorder_flags & RECORDER_WANTS_FUNCTIONS) != 0;
        is_recording_values = (recorder_flags & RECORDER_WANTS_VALUES) != 0;
        follows_hints = (recorder_flags & RECORDER_GIVES_HINTS) != 0;
    }
}

void stop_recording(const char* reason)
{
    if (is_recording) {
        write_record(RECORD_UNRECORDED, 0, 0, 0, TEXTS(reason));
        turn_off();
    }
}
