#include "c_functions.h"

#include <babelcall/call.h>

#include <errno.h>
#include <setjmp.h>

int add(int a, int b)
{
    BABELCALL_ENTER("%d, %d", a, b);
    const int sum = a + b;
    BABELCALL_RESULT("%d", sum);
    return sum;
}

double half(double number)
{
    BABELCALL_ENTER("%g", number);
    BABELCALL_RESULT("%.2f", number / 2);
    return number / 2;
}

int checked(int number)
{
    BABELCALL_ENTER("%d", number);
    if (number <= 0) {
        return 0;
    }
    BABELCALL_RESULT("provisional");
    BABELCALL_RESULT("%d", number);
    add(100, 200);
    return number;
}

int retry(int failures, int attempts)
{
    BABELCALL_ENTER("%d, %d", failures, attempts);
    for (int attempt = 1; attempt <= attempts; ++attempt) {
        if (attempt > failures) {
            BABELCALL_RESULT("%d", attempt);
            return attempt;
        }
        BABELCALL_FAIL("EAGAIN: attempt %d", attempt);
    }
    return -1;
}

int exchange_errno(int replacement)
{
    BABELCALL_ENTER("%#x", replacement);
    const int previous = errno;
    errno = replacement;
    BABELCALL_RESULT("%#x", previous);
    return previous;
}

int count_evaluations(void)
{
    int evaluations = 0;
    BABELCALL_ENTER("%d", ++evaluations);
    BABELCALL_RESULT("%d", ++evaluations);
    return evaluations;
}

static jmp_buf landing;

static void jump(void)
{
    BABELCALL_ENTER();
    longjmp(landing, 1);
}

void jump_out(void)
{
    BABELCALL_ENTER();
    if (setjmp(landing) == 0) {
        jump();
    }
}
