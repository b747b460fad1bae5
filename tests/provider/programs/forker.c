// Forks children that each take the same steps, beside a thread that makes forking dangerous.
//
//     forker CHILDREN NEIGHBOUR STEP...
//
// Prints each child's process id. Fails if one dies, hangs or fails.
//
// Neighbours:
//     none
//     tracing      makes traced calls
//     iterating    stays inside dl_iterate_phdr(), holding the loader's lock
//     loading      loads and unloads a library
//
// Steps:
//     call         makes a traced call
//     workers      starts eight threads at once, each of which makes a traced call
//     threads      starts and joins more idle threads than the C library keeps stacks for
//     interrupted  makes a traced call in a signal handler that interrupts malloc()
//     close        closes every descriptor from 3 up
//     alone        fails unless the child has one thread
//     unevaluated  fails if a mark's arguments have been evaluated
//     exec, exit
#define _GNU_SOURCE
#include <babelcall/call.h>

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PATIENCE_SECONDS = 60, WORKERS = 8, IDLE_THREADS = 16 };

static atomic_int evaluations;
static atomic_bool neighbour_is_ready;
static atomic_bool interrupted;
static pthread_barrier_t start_line;
static volatile pid_t child;

static void in_child(void)
{
    BABELCALL_ENTER("%d", ++evaluations);
}

static void in_parent(void)
{
    BABELCALL_ENTER();
}

static int stay(struct dl_phdr_info* object, size_t size, void* data)
{
    (void)object, (void)size, (void)data;
    neighbour_is_ready = true;
    while (pause() != 0) {
    }
    return 0;
}

static void* be_neighbour(void* kind)
{
    while (strcmp(kind, "tracing") == 0) {
        in_parent();
        neighbour_is_ready = true;
    }
    while (strcmp(kind, "loading") == 0) {
        dlclose(dlopen("libresolv.so.2", RTLD_NOW));
        neighbour_is_ready = true;
    }
    dl_iterate_phdr(stay, NULL);
    return NULL;
}

static void* work(void* traced)
{
    pthread_barrier_wait(&start_line);
    if (traced != NULL) {
        in_child();
    }
    return NULL;
}

static void run_threads(unsigned count, void* traced)
{
    pthread_t threads[IDLE_THREADS];
    pthread_barrier_init(&start_line, NULL, count);
    for (unsigned i = 0; i < count; ++i) {
        pthread_create(&threads[i], NULL, work, traced);
    }
    for (unsigned i = 0; i < count; ++i) {
        pthread_join(threads[i], NULL);
    }
    pthread_barrier_destroy(&start_line);
}

static void on_alarm(int number)
{
    (void)number;
    in_child();
    interrupted = true;
}

static void call_inside_malloc(void)
{
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_alarm, .sa_flags = SA_NODEFER}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value = {0, 500}}, NULL);
    while (!interrupted) {
        void* volatile block = malloc(5000);
        free(block);
    }
}

static bool take_step(const char* step)
{
    if (strcmp(step, "call") == 0) {
        in_child();
    } else if (strcmp(step, "workers") == 0) {
        run_threads(WORKERS, &start_line);
    } else if (strcmp(step, "threads") == 0) {
        run_threads(IDLE_THREADS, NULL);
    } else if (strcmp(step, "interrupted") == 0) {
        call_inside_malloc();
    } else if (strcmp(step, "close") == 0) {
        closefrom(3);
    } else if (strcmp(step, "alone") == 0) {
        struct stat threads;
        return stat("/proc/self/task", &threads) == 0 && threads.st_nlink == 2 + 1;
    } else if (strcmp(step, "unevaluated") == 0) {
        return evaluations == 0;
    } else if (strcmp(step, "exec") == 0) {
        return execl("/bin/true", "true", (char*)NULL) == 0;
    } else if (strcmp(step, "exit") == 0) {
        exit(EXIT_SUCCESS);
    } else {
        return false;
    }
    return true;
}

static void end_child(int number)
{
    (void)number;
    kill(child, SIGKILL);
}

int main(int argc, char** argv)
{
    if (argc < 4) {
        return EXIT_FAILURE;
    }
    if (strcmp(argv[2], "none") != 0) {
        pthread_t neighbour;
        pthread_create(&neighbour, NULL, be_neighbour, argv[2]);
        while (!neighbour_is_ready) {
            sched_yield();
        }
    }
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = end_child, .sa_flags = SA_RESTART}, NULL);

    int status = 0;
    for (long left = strtol(argv[1], NULL, 10); left > 0 && status == 0; --left) {
        child = fork();
        if (child == 0) {
            for (char** step = argv + 3; *step != NULL && take_step(*step); ++step) {
            }
            _exit(EXIT_FAILURE);
        }
        alarm(PATIENCE_SECONDS);
        if (child < 0 || waitpid(child, &status, 0) != child) {
            status = -1;
        }
        alarm(0);
        dprintf(STDOUT_FILENO, "%d\n", (int)child);
    }
    if (status != 0) {
        fprintf(stderr, "A child ended with status %#x\n", (unsigned)status);
    }
    // The neighbour may hold what exit() needs.
    _exit(status == 0 ? EXIT_SUCCESS : EXIT_FAILURE);
}
