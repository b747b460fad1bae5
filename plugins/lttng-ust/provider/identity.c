#include "provider/identity.h"

#include "process/fork_word.h"
#include "values/text.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>
#include <sys/random.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

struct ThreadIdentity {
    uint64_t generation;
    uint64_t seed[3];
    volatile bool counting;
    volatile uint64_t calls;
    _Atomic uint64_t interrupting_calls;
    char token[sizeof(((struct CallIdentity*)0)->thread)];
};

/// A child inherits this, and so takes a greater one than any of its ancestors.
static _Atomic uint32_t latest_generation;
static _Thread_local struct ThreadIdentity this_thread;

__attribute__((constructor)) static void prepare_generations(void)
{
    const int saved_errno = errno;
    prepare_fork_word();
    errno = saved_errno;
}

uint64_t process_generation(void)
{
    uint32_t generation = __atomic_load_n(fork_word, __ATOMIC_RELAXED);
    if (__builtin_expect(generation == 0, 0)) {
        __atomic_compare_exchange_n(fork_word, &generation, ++latest_generation, false,
                                    __ATOMIC_RELAXED, __ATOMIC_RELAXED);
        generation = __atomic_load_n(fork_word, __ATOMIC_RELAXED);
    }
    return generation;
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
        thread->seed[2] = thread->seed[0] ^ thread->seed[1];
    }

    char* end = write_decimal(thread->token, pid);
    *end++ = '.';
    *write_decimal(end, tid) = '\0';

    atomic_signal_fence(memory_order_seq_cst);
    thread->generation = process_generation();
}

typedef signed char Bytes __attribute__((vector_size(16)));
typedef uint64_t Words __attribute__((vector_size(16)));

/// Writes sixteen characters at once. Each is the hexadecimal digit of `(random & mask) | fixed`.
static void write_digits(char* digits, Words random, Bytes mask, Bytes fixed)
{
    const Bytes values = ((Bytes)random & mask) | fixed;
    const Bytes text = values + '0' + ((Bytes)(values > 9) & ('a' - '0' - 10));
    memcpy(digits, &text, sizeof(text));
}

/// Fills xxxxxxxx-xxxx-4xxx-yxxx-xxxxxxxxxxxx, where y is 8, 9, a or b.
static void write_uuid(char* uuid, Words random, Words more_random)
{
    // The values whose "digits" are a hyphen and the terminator.
    enum { X = 0xf, DASH = '-' - '0', END = -'0' };
    write_digits(uuid, random, (Bytes){X, X, X, X, X, X, X, X, 0, X, X, X, X, 0, 0, X},
                 (Bytes){0, 0, 0, 0, 0, 0, 0, 0, DASH, 0, 0, 0, 0, DASH, 4});
    write_digits(uuid + 16, random >> 4, (Bytes){X, X, 0, 3, X, X, X, 0, X, X, X, X, X, X, X, X},
                 (Bytes){0, 0, DASH, 8, 0, 0, 0, DASH});
    write_digits(uuid + 32, more_random, (Bytes){X, X, X, X}, (Bytes){0, 0, 0, 0, END});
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
    if (thread->generation != process_generation()) {
        start_thread(thread);
    }
    const uint64_t step = next_call_number(thread) * 0x9e3779b97f4a7c15U;
    const uint64_t* seed = thread->seed;
    write_uuid(identity->call_id, (Words){scramble(seed[0] + step), scramble(seed[1] + step)},
               (Words){scramble(seed[2] + step)});
    memcpy(identity->thread, thread->token, sizeof(identity->thread));
}
