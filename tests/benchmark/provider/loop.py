"""Calls add() as many times as its argument says, and prints its CPU nanoseconds a call."""

import sys
import time


def add(a: int, b: int) -> int:
    return a + b


def call(count: int) -> None:
    for i in range(count):
        add(i, 42)


calls = int(sys.argv[1])
call(calls // 4)
start = time.process_time_ns()
call(calls)
print((time.process_time_ns() - start) / calls, flush=True)
