// The native library that app.py calls.
#include <babelcall/call.h>

static bool is_prime(int number)
{
    for (int divisor = 2; divisor * divisor <= number; ++divisor) {
        if (number % divisor == 0) {
            return false;
        }
    }
    return number >= 2;
}

int count_primes(int limit)
{
    BABELCALL_ENTER("%d", limit);
    int count = 0;
    for (int number = 0; number < limit; ++number) {
        count += is_prime(number);
    }
    BABELCALL_RESULT("%d", count);
    return count;
}
