// Build:   cc gcd.c $(pkg-config --cflags --libs babelcall-ust) -o gcd
// Record:  babelcall-record ./gcd
// Read:    babeltrace2 trace -c sink.calls.tree
#include <babelcall/call.h>

#include <stdio.h>

static int gcd(int a, int b)
{
    BABELCALL_ENTER("%d, %d", a, b);
    const int divisor = b == 0 ? a : gcd(b, a % b);
    BABELCALL_RESULT("%d", divisor);
    return divisor;
}

static void print_reduced(int numerator, int denominator)
{
    BABELCALL_ENTER("%d, %d", numerator, denominator);
    if (denominator == 0) {
        puts("undefined");
        return; // Every way out records the exit.
    }
    const int divisor = gcd(numerator, denominator);
    printf("%d/%d\n", numerator / divisor, denominator / divisor);
}

int main(void)
{
    BABELCALL_ENTER();
    print_reduced(84, 36);
    print_reduced(1, 0);
    return 0;
}
