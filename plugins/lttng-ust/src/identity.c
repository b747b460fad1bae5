#include "identity.h"

#include "text.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>
#include <sys/random.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

struct ThreadIdentity {
    uint64_t generation;
    uint64_t seed[2];
    volatile bool counting;
    volatile uint64_t calls;
    _Atomic uint64_t interrupting_calls;
    char token[sizeof(((struct CallIdentity*)0)->thread)];
};

// Changes only in a new child, which has one thread.
static uint64_t generation = 1;
static _Thread_local struct ThreadIdentity this_thread;

uint64_t process_generation(void)
{
    return generation;
}

void begin_process_generation(void)
{
    ++generation;
}

/// The output function of SplitMix64, a bijection.
static uint64_t scramble(uint64_t bits)
{
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31);
}

static void start_thread(struct ThreadIdentity* thread)
{
    const uint64_t pid = (uint64_t)getpid();
    const uint64_t tid = (uint64_t)syscall(SYS_gettid);

    // The system call, because the C library's getrandom() is a cancellation point.
    if (syscall(SYS_getrandom, thread->seed, sizeof(thread->seed), GRND_NONBLOCK) !=
        sizeof(thread->seed)) {
        // Early in boot there is no randomness yet, and waiting for it would stall the program.
        struct timespec now;
        clock_gettime(CLOCK_REALTIME, &now);
        thread->seed[0] = scramble((uint64_t)now.tv_sec << 30 | (uint64_t)now.tv_nsec);
        thread->seed[1] = scramble(pid << 32 | tid);
    }

    char* end = write_decimal(thread->token, pid);
    *end++ = '.';
    *write_decimal(end, tid) = '\0';

    atomic_signal_fence(memory_order_seq_cst);
    thread->generation = generation;
}

/// Writes eight hexadecimal digits at once, one in each byte of a word.
static void write_hex(char* digits, uint32_t bits)
{
    uint64_t word = bits;
    word = (word | word << 16) & 0x0000ffff0000ffffU;
    word = (word | word << 8) & 0x00ff00ff00ff00ffU;
    word = (word | word << 4) & 0x0f0f0f0f0f0f0f0fU;
    const uint64_t letters = (word + 0x0606060606060606U) >> 4 & 0x0101010101010101U;
    word += 0x3030303030303030U + letters * ('a' - '0' - 10);
#if __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
    word = __builtin_bswap64(word);
#endif
    memcpy(digits, &word, sizeof(word));
}

static void write_uuid(char* uuid, uint64_t high, uint64_t low)
{
    high = (high & ~UINT64_C(0xf000)) | 0x4000; // Version 4
    low = low >> 2 | UINT64_C(1) << 63;         // The variant of RFC 4122

    char middle[16];
    write_hex(middle, (uint32_t)high);
    write_hex(middle + 8, (uint32_t)(low >> 32));
    write_hex(uuid, (uint32_t)(high >> 32));
    for (size_t group = 0; group < 4; ++group) {
        uuid[8 + 5 * group] = '-';
        memcpy(uuid + 9 + 5 * group, middle + 4 * group, 4);
    }
    write_hex(uuid + 28, (uint32_t)low);
    uuid[36] = '\0';
}

/// A signal handler that interrupts the count takes its number from another range.
static uint64_t next_call_number(struct ThreadIdentity* thread)
{
    if (thread->counting) {
        return ~atomic_fetch_add_explicit(&thread->interrupting_calls, 1, memory_order_relaxed);
    }
    thread->counting = true;
    const uint64_t number = thread->calls++;
    thread->counting = false;
    return number;
}

void identify_call(struct CallIdentity* identity)
{
    struct ThreadIdentity* thread = &this_thread;
    if (thread->generation != generation) {
        start_thread(thread);
    }
    const uint64_t step = next_call_number(thread) * 0x9e3779b97f4a7c15U;
    write_uuid(identity->call_id, scramble(thread->seed[0] + step),
               scramble(thread->seed[1] + step));
    memcpy(identity->thread, thread->token, sizeof(identity->thread));
}
