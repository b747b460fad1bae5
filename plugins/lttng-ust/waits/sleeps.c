// Waits for time, for signals, for processes and for other threads.
#include "waits/wait.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static void describe_microseconds(struct SharedWait* wait, useconds_t length)
{
    describe_number(wait, WAIT_FOR_TIME, 0);
    wait->numbers[1] = (int64_t)length * 1000;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's are reserved.
// clang-format off
WRAP(unsigned, sleep, (unsigned seconds), (seconds), describe_number(wait, WAIT_FOR_TIME, seconds))
WRAP(int, usleep, (useconds_t length), (length), describe_microseconds(wait, length))
WRAP(int, nanosleep, (const struct timespec* length, struct timespec* rest), (length, rest),
     describe_time(wait, length))
WRAP_PTHREAD(clock_nanosleep, (clockid_t clock, int flags, const struct timespec* length,
     struct timespec* rest), (clock, flags, length, rest),
     describe_time(wait, flags == 0 ? length : NULL))
WRAP(int, pause, (void), (), (void)0)
WRAP(int, sigsuspend, (const sigset_t* mask), (mask), (void)0)
WRAP_PTHREAD(sigwait, (const sigset_t* set, int* number), (set, number), (void)0)
WRAP(int, sigwaitinfo, (const sigset_t* set, siginfo_t* details), (set, details), (void)0)
WRAP(int, sigtimedwait, (const sigset_t* set, siginfo_t* details, const struct timespec* limit),
     (set, details, limit), (void)0)

WRAP(pid_t, waitpid, (pid_t child, int* status, int flags), (child, status, flags),
     describe_number(wait, WAIT_FOR_NUMBER, child))
WRAP(int, waitid, (idtype_t type, id_t child, siginfo_t* details, int flags),
     (type, child, details, flags), describe_number(wait, WAIT_FOR_NUMBER, child))
WRAP(pid_t, wait, (int* status), (status), (void)0)
WRAP(pid_t, wait3, (int* status, int flags, struct rusage* usage), (status, flags, usage), (void)0)
WRAP(pid_t, wait4, (pid_t child, int* status, int flags, struct rusage* usage),
     (child, status, flags, usage), describe_number(wait, WAIT_FOR_NUMBER, child))
WRAP(int, system, (const char* command), (command), (void)0)

WRAP_PTHREAD(pthread_join, (pthread_t thread, void** value), (thread, value),
     describe_number(wait, WAIT_FOR_THREAD, id_of_thread(thread)))
WRAP_PTHREAD(pthread_timedjoin_np, (pthread_t thread, void** value, const struct timespec* limit),
     (thread, value, limit), describe_number(wait, WAIT_FOR_THREAD, id_of_thread(thread)))
WRAP_PTHREAD(pthread_clockjoin_np, (pthread_t thread, void** value, clockid_t clock,
     const struct timespec* limit), (thread, value, clock, limit),
     describe_number(wait, WAIT_FOR_THREAD, id_of_thread(thread)))
WRAP_PTHREAD(pthread_barrier_wait, (pthread_barrier_t* barrier), (barrier),
     describe_variable(wait, WAIT_FOR_VARIABLE, barrier))
WRAP_PTHREAD(pthread_cond_wait, (pthread_cond_t* condition, pthread_mutex_t* mutex),
     (condition, mutex), describe_variable(wait, WAIT_FOR_VARIABLE, condition))
WRAP_PTHREAD(pthread_cond_timedwait, (pthread_cond_t* condition, pthread_mutex_t* mutex,
     const struct timespec* limit), (condition, mutex, limit),
     describe_variable(wait, WAIT_FOR_VARIABLE, condition))
WRAP_PTHREAD(pthread_cond_clockwait, (pthread_cond_t* condition, pthread_mutex_t* mutex,
     clockid_t clock, const struct timespec* limit), (condition, mutex, clock, limit),
     describe_variable(wait, WAIT_FOR_VARIABLE, condition))
// clang-format on
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
