// The program of these recordings. It is built with and without -finstrument-functions.
#include <babelcall/call.h>

#include <pthread.h>
#include <setjmp.h>
#include <unistd.h>

static jmp_buf back;

static int add(int a, int b)
{
    BABELCALL_ENTER("%d, %d", a, b);
    BABELCALL_RESULT("%d", a + b);
    return a + b;
}

static void greet(const char* name)
{
    BABELCALL_ENTER("%s", name);
    BABELCALL_FAIL("unknown: %s", name);
}

static void jump(void)
{
    BABELCALL_ENTER();
    longjmp(back, 1);
}

static void guard(void)
{
    BABELCALL_ENTER();
    if (setjmp(back) == 0) {
        jump();
    }
}

static void leaf(void) {}

static void* work(void* unused)
{
    for (int i = 0; i < 100; ++i) {
        add(i, 1);
        leaf();
    }
    return unused;
}

int main(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, work, NULL);
    greet("thé");
    guard();
    usleep(50000);
    work(NULL);
    pthread_join(thread, NULL);
}
