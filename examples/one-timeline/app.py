"""Counts primes in Python, then in C. `run` watches it in three ways at once."""

import ctypes
import functools
import json
import math
import os
import sys
import threading
import time
import uuid
from collections.abc import Callable
from datetime import datetime

Counter = Callable[[int], int]


def append(**record: object) -> None:
    with open(os.environ.get("OUROBOROS_DEBUG_INFO", "debug.info"), "a") as file:
        file.write(json.dumps(record, separators=(",", ":")) + "\n")


def recorded(function: Counter) -> Counter:
    """Writes the records that Ouroboros would, so that the example runs without it."""

    @functools.wraps(function)
    def call(limit: int) -> int:
        call_id, name = str(uuid.uuid4()), function.__name__
        now = datetime.now().isoformat(timespec="milliseconds")
        thread = f"{os.getpid()}.{threading.get_ident()}"
        append(p="in", t=now, id=call_id, ci=-1, th=thread, fn=name, a=repr(limit), k="")
        start = time.monotonic()
        result = function(limit)
        append(p="out", id=call_id, fn=name, r=repr(result), d=round(time.monotonic() - start, 6))
        return result

    return call


@recorded
def count_in_python(limit: int) -> int:
    return sum(all(n % d for d in range(2, math.isqrt(n) + 1)) for n in range(2, limit))


@recorded
def count_in_c(limit: int) -> int:
    return int(native.count_primes(limit))


native = ctypes.CDLL(sys.argv[1])
print(count_in_python(100_000), count_in_c(2_000_000))
