"""Synthesizes a threaded server's call trace and profile, of the sizes that users struggle with."""

import random
import shutil
import uuid
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path

TRACE_LINES = 780_000
SAMPLES = 195_000
THREADS = 8
VERBS = ["parse", "load", "find", "check", "render", "store", "merge", "handle", "price", "send"]
NOUNS = ["request", "order", "token", "row", "session", "item", "header", "page", "user", "batch"]


def trace_lines(chance: random.Random) -> Iterator[str]:
    start = datetime(2026, 3, 1, 12)
    stacks: list[list[tuple[str, str, int]]] = [[] for _ in range(THREADS)]
    now_us = thread = 0
    for _ in range(TRACE_LINES):
        now_us += chance.randrange(2, 20)
        thread = chance.randrange(THREADS) if chance.random() < 0.3 else thread
        stack = stacks[thread]
        if chance.random() > len(stack) / 10:
            call_id = str(uuid.UUID(int=chance.getrandbits(128), version=4))
            function = f"{VERBS[len(stack)]}_{chance.choice(NOUNS[:3])}"
            time = (start + timedelta(microseconds=now_us)).isoformat(timespec="milliseconds")
            arguments = chance.choice(["{0}", "{0}, 3", '\\"GET /item/{0}\\"']).format(now_us % 997)
            stack.append((call_id, function, now_us))
            yield (
                f'{{"p":"in","t":"{time}","id":"{call_id}","ci":-1,'
                f'"th":"4007.{140230511195840 + thread * 8392704}","fn":"{function}",'
                f'"a":"{arguments}","k":""}}\n'
            )
        else:
            call_id, function, began_us = stack.pop()
            raised = chance.random() < 0.01
            outcome = '"x":"std::out_of_range: no such key"' if raised else f'"r":"{now_us % 89}"'
            yield (
                f'{{"p":"out","id":"{call_id}","fn":"{function}",{outcome},'
                f'"d":{(now_us - began_us) / 1e6:.6f}}}\n'
            )


def varint(number: int) -> bytes:
    groups = [number & 0x3F]
    number >>= 6
    while number:
        groups.append(number & 0x7F)
        number >>= 7
    return bytes([group | 0x80 for group in groups[:-1]] + groups[-1:])


def profile_events(chance: random.Random) -> Iterator[bytes]:
    yield b"MOJ\3\1austin\x004.0.0\0\1interval\x001000\0\1mode\0wall\0"
    references: dict[int, bytes] = {}

    def use(frame: int) -> bytes:
        """A reference to a frame, after its definition the first time."""
        if frame in references:
            return references[frame]
        # Austin's keys derive from addresses.
        key, function = varint((0x7F3A2C << 20) + frame * 4099), frame // 4
        references[frame] = b"\5" + key
        file_key, name_key = varint(2 * function + 2), varint(2 * function + 3)
        file = f"/srv/shop/lib/python3.13/site-packages/shop/{NOUNS[function % 10]}s.py"
        name = f"{VERBS[function // 10 % 10]}_{NOUNS[function % 10]}_{function // 100}"
        strings = b"\x0b%b%b\0\x0b%b%b\0" % (file_key, file.encode(), name_key, name.encode())
        place = varint(frame + 1) * 2 + varint(5) + varint(40)
        return strings + b"\3" + key + file_key + name_key + place + references[frame]

    stacks: list[list[int]] = [[0] for _ in range(THREADS)]
    for _ in range(SAMPLES // THREADS):
        gap = varint(1000 + chance.randrange(90))
        for thread, stack in enumerate(stacks):
            if chance.random() < 0.6:
                del stack[max(1, len(stack) - int(chance.expovariate(0.3)) - 1) :]
                for _ in range(chance.randint(12, 24) - len(stack)):
                    # Most calls go down a function's usual path.
                    branch = chance.randrange(3) if chance.random() < 0.1 else 0
                    stack.append((stack[-1] * 7 + 13 * branch + len(stack)) % 2000)
            header = b"\2%b\0%x\0" % (varint(4007), 4007 + thread)
            yield header + b"".join(map(use, stack)) + b"\x09" + gap


def make_trace(path: Path) -> Path:
    with path.open("w") as file:
        file.writelines(trace_lines(random.Random(1)))
    return path


def make_profile(path: Path) -> Path:
    with path.open("wb") as file:
        file.writelines(profile_events(random.Random(1)))
    return path


def repeat(original: Path, copy: Path, times: int) -> Path:
    """A longer recording, made of the same one several times over."""
    with original.open("rb") as source, copy.open("wb") as target:
        header_size = 4 if source.read(3) == b"MOJ" else 0
        for turn in range(times):
            source.seek(header_size if turn else 0)
            shutil.copyfileobj(source, target)
    return copy
