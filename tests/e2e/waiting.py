"""Waits for another process, but not for ever."""

import time

PATIENCE = 120


def wait_until(condition, what="the condition held"):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Waited in vain until {what}")
        time.sleep(0.02)
    return result
