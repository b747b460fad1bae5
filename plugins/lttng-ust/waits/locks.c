// Waits for locks. Each is first tried, and is recorded only if that fails.
#include "hooks/hooks.h"
#include "waits/wait.h"
#include "writer/objects.h"

#include <linux/futex.h>
#include <pthread.h>
#include <semaphore.h>
#include <unistd.h>

// A lock's holder may change while a thread waits. So a deadlock is proved by the locks that each
// waiting thread holds itself.
static _Thread_local const void* held[MOST_HELD_LOCKS];
static _Thread_local unsigned held_count;

static inline int note_taken(const void* lock, int error)
{
    if ((error == 0 || error == EOWNERDEAD) && held_count < MOST_HELD_LOCKS) {
        held[held_count++] = lock;
    }
    return error;
}

static inline void note_released(const void* lock)
{
    for (unsigned i = held_count; i-- > 0;) {
        if (held[i] == lock) {
            held[i] = held[--held_count];
            return;
        }
    }
}

/// A wait that has a limit is no part of a deadlock.
static void describe_lock(struct SharedWait* wait, const void* lock, const int* holder,
                          bool is_endless)
{
    describe_variable(wait, WAIT_FOR_LOCK, lock);
    wait->numbers[1] = __atomic_load_n(holder, __ATOMIC_RELAXED);
    for (unsigned i = 0; is_endless && i < held_count; ++i) {
        wait->detail[i] = find_data_address(held[i]);
        wait->detail_size += sizeof(*wait->detail);
    }
}

/// Otherwise the C library may refuse the call, even if the lock is free.
static bool is_valid_limit(clockid_t clock, const struct timespec* limit)
{
    return (clock == CLOCK_REALTIME || clock == CLOCK_MONOTONIC) && limit != NULL &&
           limit->tv_nsec >= 0 && limit->tv_nsec < 1000000000;
}

// NOLINTBEGIN(bugprone-macro-parentheses, readability-inconsistent-declaration-parameter-name)

#define WRAP_TRY(name, Lock)                                                                       \
    DECLARE_WRAPPED(name);                                                                         \
    HOOK int name(Lock* lock)                                                                      \
    {                                                                                              \
        return note_taken(lock, WRAPPED(name)(lock));                                              \
    }

#define WRAP_UNLOCK(name, Lock)                                                                    \
    DECLARE_WRAPPED(name);                                                                         \
    HOOK int name(Lock* lock)                                                                      \
    {                                                                                              \
        note_released(lock);                                                                       \
        return WRAPPED(name)(lock);                                                                \
    }

#define WRAP_LOCK(name, try_name, holder, parameters, arguments, may_try, is_endless)              \
    DECLARE_WRAPPED(name);                                                                         \
    HOOK int name parameters                                                                       \
    {                                                                                              \
        const int error = (may_try) ? WRAPPED(try_name)(lock) : EBUSY;                             \
        return note_taken(                                                                         \
            lock,                                                                                  \
            error != EBUSY                                                                         \
                ? error                                                                            \
                : RECORDED(#name, WRAPPED(name) arguments,                                         \
                           describe_lock(wait, lock, &lock->__data.holder, is_endless), result));  \
    }

/// The three ways to take one kind of lock, and the try that each begins with.
#define WRAP_LOCKS(prefix, verb, Lock, holder)                                                     \
    WRAP_TRY(prefix##try##verb, Lock)                                                              \
    WRAP_LOCK(prefix##verb, prefix##try##verb, holder, (Lock * lock), (lock), true, true)          \
    WRAP_LOCK(prefix##timed##verb, prefix##try##verb, holder,                                      \
              (Lock * lock, const struct timespec* limit), (lock, limit),                          \
              is_valid_limit(CLOCK_REALTIME, limit), false)                                        \
    WRAP_LOCK(prefix##clock##verb, prefix##try##verb, holder,                                      \
              (Lock * lock, clockid_t clock_id, const struct timespec* limit),                     \
              (lock, clock_id, limit), is_valid_limit(clock_id, limit), false)

WRAP_LOCKS(pthread_mutex_, lock, pthread_mutex_t, __owner)
WRAP_LOCKS(pthread_rwlock_, rdlock, pthread_rwlock_t, __cur_writer)
WRAP_LOCKS(pthread_rwlock_, wrlock, pthread_rwlock_t, __cur_writer)
WRAP_UNLOCK(pthread_mutex_unlock, pthread_mutex_t)
WRAP_UNLOCK(pthread_rwlock_unlock, pthread_rwlock_t)

static bool takes_at_once(sem_t* semaphore)
{
    // A wait is a cancellation point even if it need not wait.
    pthread_testcancel();
    const int saved_errno = errno;
    const bool is_taken = sem_trywait(semaphore) == 0;
    errno = saved_errno;
    return is_taken;
}

#define WRAP_SEMAPHORE(name, parameters, arguments, may_try)                                       \
    DECLARE_WRAPPED(name);                                                                         \
    HOOK int name parameters                                                                       \
    {                                                                                              \
        return (may_try) && takes_at_once(lock)                                                    \
                   ? 0                                                                             \
                   : RECORDED(#name, WRAPPED(name) arguments,                                      \
                              describe_variable(wait, WAIT_FOR_LOCK, lock),                        \
                              result == -1 ? errno : 0);                                           \
    }

WRAP_SEMAPHORE(sem_wait, (sem_t * lock), (lock), true)
WRAP_SEMAPHORE(sem_timedwait, (sem_t * lock, const struct timespec* limit), (lock, limit),
               is_valid_limit(CLOCK_REALTIME, limit))
WRAP_SEMAPHORE(sem_clockwait, (sem_t * lock, clockid_t clock_id, const struct timespec* limit),
               (lock, clock_id, limit), is_valid_limit(clock_id, limit))

// NOLINTEND(bugprone-macro-parentheses, readability-inconsistent-declaration-parameter-name)

long pass_on_futex(long word, long operation, long value, long limit, long other, long mask)
{
    const long command = operation & FUTEX_CMD_MASK;
    if (command != FUTEX_WAIT && command != FUTEX_WAIT_BITSET && command != FUTEX_LOCK_PI) {
        return NEXT(syscall)(SYS_futex, word, operation, value, limit, other, mask);
    }
    return RECORDED("futex", NEXT(syscall)(SYS_futex, word, operation, value, limit, other, mask),
                    // NOLINTNEXTLINE(performance-no-int-to-ptr)
                    describe_variable(wait, WAIT_FOR_LOCK, (const void*)word),
                    result == -1 ? errno : 0);
}
