// The native library that app.py calls. It knows nothing of Babelcall.
int count_between(int first, int end)
{
    int count = 0;
    for (int number = first; number < end; ++number) {
        int divisor = 2;
        while (divisor * divisor <= number && number % divisor != 0) {
            ++divisor;
        }
        count += number >= 2 && divisor * divisor > number;
    }
    return count;
}

int count_primes(int limit, void (*show_progress)(int done))
{
    int count = count_between(0, limit / 2);
    show_progress(limit / 2);
    count += count_between(limit / 2, limit);
    show_progress(limit);
    return count;
}
