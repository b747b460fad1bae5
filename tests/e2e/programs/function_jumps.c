// Jumps out of calls again and again, and recurses where GCC inlines a function in itself.
#include <setjmp.h>

static jmp_buf top;

__attribute__((noinline)) static void fail(void)
{
    longjmp(top, 1);
}

__attribute__((noinline)) static void command(void)
{
    fail();
}

static inline int fibonacci(int number)
{
    return number < 2 ? number : fibonacci(number - 1) + fibonacci(number - 2);
}

int main(void)
{
    for (volatile int i = 0; i < 1000; ++i) {
        if (!setjmp(top)) {
            command();
        }
    }
    for (volatile int i = 0; i < 1000; ++i) {
        if (!setjmp(top)) {
            fail();
        }
    }
    const volatile int number = 10;
    return fibonacci(number) != 55;
}
