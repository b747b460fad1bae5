// One of each way in which a call can begin or end. It loads ./a.so and ./b.so.
#include <csetjmp>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <pthread.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>
#define N __attribute__((noinline))
static jmp_buf jb;
volatile int sink;
static inline __attribute__((always_inline)) int inl(int x)
{
    return x + sink;
}
N void has_inline()
{
    sink = inl(1);
}
N void j3()
{
    longjmp(jb, 1);
}
N void j2()
{
    j3();
}
N void j1()
{
    if (!setjmp(jb)) {
        j2();
    }
}
N void t3()
{
    throw 1;
}
N void t2()
{
    t3();
}
N void t1()
{
    try {
        t2();
    } catch (int) {
    }
}
N void in_child()
{
    sink = sink + 1;
}
N void do_fork()
{
    pid_t p = fork();
    if (!p) {
        in_child();
        _exit(0);
    }
    waitpid(p, nullptr, 0);
}
N void load(const char* p)
{
    void* h = dlopen(p, RTLD_NOW);
    auto f = (int (*)(int))dlsym(h, "plug_run");
    f(1);
    printf("%s %p\n", p, (void*)f);
    fflush(stdout);
    dlclose(h);
}
N void on_sig(int)
{
    sink = sink + 1;
}
N void sig()
{
    signal(SIGUSR1, on_sig);
    raise(SIGUSR1);
}
N void* thr_exit(void*)
{
    pthread_exit(nullptr);
}
N void thr()
{
    pthread_t t;
    pthread_create(&t, nullptr, thr_exit, nullptr);
    pthread_join(t, nullptr);
}
namespace ns {
struct S {
    N S() { sink = sink + 1; }
    N int m(int) { return sink; }
    N int m(double) { return sink; }
};
template <class T>
N T tw(T x)
{
    return x + sink;
}
} // namespace ns
static N int cp(int a, int b)
{
    for (int i = 0; i < b; i++) {
        sink = sink + a;
    }
    return sink;
}
N void clones()
{
    cp(3, sink & 1);
    cp(3, 2);
}
ucontext_t u0, u1;
char st[65536];
N void yield_()
{
    swapcontext(&u1, &u0);
}
N void fiber()
{
    yield_();
}
N void resume()
{
    swapcontext(&u0, &u1);
}
N void fibers()
{
    getcontext(&u1);
    u1.uc_stack = {st, 0, sizeof st};
    u1.uc_link = &u0;
    makecontext(&u1, fiber, 0);
    resume();
    resume();
}
N void quit()
{
    exit(0);
}
int main()
{
    has_inline();
    j1();
    t1();
    do_fork();
    load("./a.so");
    load("./b.so");
    sig();
    thr();
    ns::S s;
    s.m(1);
    s.m(1.0);
    ns::tw(1L);
    clones();
    fibers();
    quit();
}
