"""Counts primes in Python, then in C, which reports its progress to Python."""

import ctypes
import math
import sys


def count_in_python(limit: int) -> int:
    count = 0
    for number in range(2, limit):
        for divisor in range(2, math.isqrt(number) + 1):
            if number % divisor == 0:
                break
        else:
            count += 1
    return count


def show_progress(done: int) -> None:
    print(f"{done:,} numbers", file=sys.stderr)


def count_in_c(limit: int) -> int:
    native = ctypes.CDLL(sys.argv[1])
    return int(native.count_primes(limit, ctypes.CFUNCTYPE(None, ctypes.c_int)(show_progress)))


def main() -> None:
    print(count_in_python(100_000), count_in_c(2_000_000))


main()
