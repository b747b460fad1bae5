"""Watches a babeltrace2 that is still running."""

import json
import os
import select
import signal
import subprocess
from contextlib import contextmanager

from harness import JSON_SINK, start
from waiting import PATIENCE


@contextmanager
def running(*args, **options):
    """A babeltrace2 process, which is killed if the block leaves it running."""
    process = start(*args, **options)
    try:
        yield process
    finally:
        process.kill()
        process.wait()


class Watcher:
    def __init__(self, process):
        self.process = process
        self.pending = b""

    def take(self, count):
        """The next events that the process prints."""
        while self.pending.count(b"\n") < count:
            assert select.select([self.process.stdout], [], [], PATIENCE)[0], "no event came"
            chunk = os.read(self.process.stdout.fileno(), 1 << 16)
            assert chunk, "the process ended"
            self.pending += chunk
        *lines, self.pending = self.pending.split(b"\n", count)
        return [json.loads(line) for line in lines]

    def interrupt(self):
        """Sends SIGINT, and returns whatever else gets printed."""
        self.process.send_signal(signal.SIGINT)
        assert self.process.wait(PATIENCE) == 2
        return self.pending + self.process.stdout.read()


@contextmanager
def watching(*args, sink=JSON_SINK, **options):
    with running(*args, *sink, stdout=subprocess.PIPE, **options) as process:
        yield Watcher(process)
