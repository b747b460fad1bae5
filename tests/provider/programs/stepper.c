// Obeys commands from standard input, and answers each with a line, so that a test decides what
// happens between any two calls.
//
//     add N      makes N calls of add()
//     enter      enters nest(), where the following commands run
//     leave      returns from nest()
//     daemon     forks; the child takes over, and the parent waits for it
//     _exit      ends the process without running destructors
//     forks N    forks N children that make one call and exit, while a thread is making calls
//     alarms N   makes calls until N signals have interrupted them with calls of their own
#include <babelcall/call.h>

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

static void obey(int depth);

static void answer(void)
{
    printf("%d\n", (int)getpid());
    fflush(stdout);
}

static int add(int a, int b)
{
    BABELCALL_ENTER("%d, %d", a, b);
    const int sum = a + b;
    BABELCALL_RESULT("%d", sum);
    return sum;
}

static void nest(int depth)
{
    BABELCALL_ENTER("%d", depth);
    answer();
    obey(depth);
}

static void spin(void)
{
    BABELCALL_ENTER();
}

static atomic_bool spinning;
static atomic_bool stop_spinning;

static void* keep_spinning(void* unused)
{
    while (!stop_spinning) {
        spin();
        spinning = true;
    }
    return unused;
}

static void await_child(pid_t child)
{
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) != child || status != 0) {
        exit(EXIT_FAILURE);
    }
}

static void fork_while_busy(int children)
{
    pthread_t spinner;
    pthread_create(&spinner, NULL, keep_spinning, NULL);
    while (!spinning) {
        sched_yield();
    }
    for (int i = 0; i < children; ++i) {
        const pid_t child = fork();
        if (child == 0) {
            add(i, 0);
            exit(EXIT_SUCCESS);
        }
        await_child(child);
    }
    stop_spinning = true;
    pthread_join(spinner, NULL);
}

static atomic_int alarms;

static void on_alarm(int number)
{
    BABELCALL_ENTER("%d", number);
    ++alarms;
}

static void add_under_alarms(int count)
{
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_alarm, .sa_flags = SA_RESTART}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 100}, {0, 100}}, NULL);
    while (alarms < count) {
        add(alarms, 0);
    }
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 0}, {0, 0}}, NULL);
}

static void obey(int depth)
{
    char line[64];
    while (fgets(line, sizeof(line), stdin) != NULL && strcmp(line, "leave\n") != 0) {
        const int count = (int)strtol(line + strcspn(line, " "), NULL, 10);
        if (strncmp(line, "add ", 4) == 0) {
            for (int i = 0; i < count; ++i) {
                add(i, depth);
            }
        } else if (strncmp(line, "forks ", 6) == 0) {
            fork_while_busy(count);
        } else if (strncmp(line, "alarms ", 7) == 0) {
            add_under_alarms(count);
        } else if (strcmp(line, "enter\n") == 0) {
            nest(depth + 1);
        } else if (strcmp(line, "daemon\n") == 0) {
            const pid_t child = fork();
            if (child != 0) {
                await_child(child);
                exit(EXIT_SUCCESS);
            }
        } else if (strcmp(line, "_exit\n") == 0) {
            answer();
            _exit(EXIT_SUCCESS);
        } else {
            fprintf(stderr, "Unknown command: %s", line);
            exit(EXIT_FAILURE);
        }
        answer();
    }
}

int main(void)
{
    answer();
    obey(0);
    return EXIT_SUCCESS;
}
