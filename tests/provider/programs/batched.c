// What batches must stand. The first argument names a scene below, and the second is its own.
#define _GNU_SOURCE
#include <babelcall/call.h>

#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

static int add(int a, int b)
{
    BABELCALL_ENTER("%d, %d", a, b);
    BABELCALL_RESULT("%d", a + b);
    return a + b;
}

static void add_up_to(int count)
{
    for (int i = 0; i < count; ++i) {
        add(i, 1);
    }
}

static void end_by(const char* how)
{
    BABELCALL_ENTER("%s", how);
    if (strcmp(how, "exit") == 0) {
        exit(EXIT_SUCCESS);
    } else if (strcmp(how, "exec") == 0) {
        execl("/proc/self/exe", "batched", "calls", "3000", NULL);
    } else if (strcmp(how, "hang") == 0) {
        puts("hung");
        fflush(stdout);
        getchar();
    } else {
        raise(strcmp(how, "crash") == 0 ? SIGSEGV : SIGKILL);
    }
}

static void end(const char* how)
{
    BABELCALL_ENTER("%d", 7);
    add_up_to(5000);
    end_by(how);
}

static void calls(const char* count)
{
    add_up_to((int)strtol(count, NULL, 10));
}

static pthread_key_t key;

static void farewell(void* unused)
{
    BABELCALL_ENTER();
    (void)unused;
}

static void* work(void* unused)
{
    pthread_setname_np(pthread_self(), "worker");
    pthread_setspecific(key, &key);
    add_up_to(100);
    return unused;
}

/// Three rounds of eight threads, and a child that has eight more.
static void threads(const char* unused)
{
    BABELCALL_ENTER();
    (void)unused;
    pthread_key_create(&key, farewell);
    pid_t child = -1;
    for (int round = 0; round < 4; ++round) {
        if (round == 3 && (child = fork()) != 0) {
            break;
        }
        pthread_t workers[8];
        for (int i = 0; i < 8; ++i) {
            pthread_create(&workers[i], NULL, work, NULL);
        }
        for (int i = 0; i < 8; ++i) {
            pthread_join(workers[i], NULL);
        }
    }
    if (child > 0) {
        waitpid(child, NULL, 0);
    }
}

static atomic_int signals_handled;
static sigjmp_buf back;
static volatile sig_atomic_t may_jump;

static void count_signal(void)
{
    BABELCALL_ENTER();
    ++signals_handled;
}

static void handle(int number)
{
    count_signal();
    if (may_jump) {
        siglongjmp(back, number);
    }
}

/// Two timers interrupt calls, and each other's handlers unless those jump. Prints the counts.
static void signals(const char* how)
{
    static volatile int sums;
    const bool jumps = strcmp(how, "jump") == 0;
    sigset_t both;
    sigemptyset(&both);
    sigaddset(&both, SIGUSR1);
    sigaddset(&both, SIGUSR2);
    sigprocmask(SIG_BLOCK, &both, NULL);
    for (int number = SIGUSR1; number <= SIGUSR2; number += SIGUSR2 - SIGUSR1) {
        struct sigaction action = {.sa_handler = handle};
        action.sa_mask = jumps ? both : action.sa_mask;
        sigaction(number, &action, NULL);
        timer_t timer;
        timer_create(CLOCK_MONOTONIC,
                     &(struct sigevent){.sigev_notify = SIGEV_SIGNAL, .sigev_signo = number},
                     &timer);
        const struct timespec period = {0, 100000 + 100 * number};
        timer_settime(timer, 0, &(struct itimerspec){period, period}, NULL);
    }
    sigsetjmp(back, 1);
    may_jump = jumps;
    if (signals_handled < 400) {
        sigprocmask(SIG_UNBLOCK, &both, NULL);
    }
    while (signals_handled < 400) {
        add(sums, 0);
        ++sums;
    }
    sigprocmask(SIG_BLOCK, &both, NULL);
    printf("%d %d\n", sums, (int)signals_handled);
}

static long long now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000LL + time.tv_nsec;
}

/// The entry lies between the two times that it gives.
static void timed(long long before)
{
    BABELCALL_ENTER("%lld", before);
    BABELCALL_RESULT("%lld", now());
}

static void times(const char* unused)
{
    (void)unused;
    for (int i = 0; i < 3000; ++i) {
        timed(now());
        if (i % 500 == 0) {
            usleep(25000);
        }
    }
}

#define CALL_WITH(...)                                                                             \
    do {                                                                                           \
        BABELCALL_ENTER(__VA_ARGS__);                                                              \
        BABELCALL_FAIL(__VA_ARGS__);                                                               \
    } while (0)

static void formats(const char* text)
{
    CALL_WITH();
    CALL_WITH("%d %i %u %x", INT_MIN, INT_MAX, UINT_MAX, UINT_MAX);
    CALL_WITH("%ld %lld %zd %lu %llx %zu", LONG_MIN, LLONG_MIN, (ssize_t)-1, ULONG_MAX, ULLONG_MAX,
              SIZE_MAX);
    CALL_WITH("%p %p 100%%", NULL, (void*)0xbeef);
    CALL_WITH("%5d %hhd %c %.2f", 1, 300, 'c', 0.5);
    CALL_WITH("%d, %s", 1, text);
    CALL_WITH("\xc3\xa9 \xff %d", 1);
    CALL_WITH("%300d", 1);
}

static ucontext_t coroutine;
static ucontext_t host;

static void wander(void)
{
    BABELCALL_ENTER();
    swapcontext(&coroutine, &host);
    BABELCALL_RESULT("back");
}

static void* resume(void* unused)
{
    swapcontext(&host, &coroutine);
    return unused;
}

/// A call that one thread enters and another leaves.
static void move(const char* unused)
{
    (void)unused;
    static char stack[1 << 18];
    getcontext(&coroutine);
    coroutine.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof(stack)};
    coroutine.uc_link = &host;
    makecontext(&coroutine, wander, 0);
    resume(NULL);
    pthread_t thread;
    pthread_create(&thread, NULL, resume, NULL);
    pthread_join(thread, NULL);
}

/// Calls two libraries that take turns at one address. The program's run path finds them.
static void libraries(const char* unused)
{
    (void)unused;
    for (int i = 0; i < 4; ++i) {
        void* library = dlopen(i % 2 == 0 ? "first.so" : "other.so", RTLD_NOW);
        void (*function)(void) = NULL;
        *(void**)&function = dlsym(library, i % 2 == 0 ? "first" : "other");
        function();
        dlclose(library);
    }
}

int main(int argc, char** argv)
{
    static const struct {
        const char* name;
        void (*play)(const char*);
    } scenes[] = {{"end", end},         {"calls", calls},        {"threads", threads},
                  {"signals", signals}, {"times", times},        {"formats", formats},
                  {"move", move},       {"libraries", libraries}};
    for (size_t i = 0; argc > 1 && i < sizeof(scenes) / sizeof(*scenes); ++i) {
        if (strcmp(argv[1], scenes[i].name) == 0) {
            scenes[i].play(argv[2]);
            return EXIT_SUCCESS;
        }
    }
    return EXIT_FAILURE;
}
