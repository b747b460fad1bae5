"""What the tests of the report, tree, collapsed, flame graph and trace event sinks share."""

import fcntl
import gzip
import os
import pty
import struct
import termios
import tty

import profiles
import traces
from harness import DATA, TIMEOUT, companion, component, run, start

NATIVE = DATA / "lttng" / "calls"
OVERFLOW = DATA / "lttng" / "overflow"
HOSTILE = [
    "</script><script>window.hacked=1</script>",
    "<!--<script>",
    '<img src=x onerror="window.hacked=1">',
    "=cmd|' /C calc'!A0",
    'a;b,"c"',
    "two\nlines\r",
    "\x1b]0;title\x07\x1b[31m\x9b",
    "\u202egpj.exe\u2028",
    "{{data}} {0} %s \\",
    "ends in 12",
]
CONTROLS = "\x1b\x07\x9b\r\u202e\u2028"


def profile(name):
    return DATA / "mojo" / f"{name}.mojo"


def call_trace(name):
    return DATA / "ouroboros" / f"{name}.debug.info"


def view(sink, *inputs, **values):
    """What a sink prints."""
    return run(*inputs, *component(f"sink.calls.{sink}", **values)).stdout.decode()


def sink_options(sink, **values):
    """The options that add any sink to one input. A diff gets an earlier run too."""
    if sink != "sink.calls.diff":
        return component(sink, **values)
    earlier = DATA / "cases" / "subtree.debug.info"
    return [earlier, *component(sink, base=earlier.name, format="csv", **values)]


def view_on_terminal(sink, *inputs, columns=80, env=None, **values):
    controller, terminal = pty.openpty()
    tty.setraw(terminal)
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 24, columns, 0, 0))
    env = {"TERM": "xterm", "NO_COLOR": ""} | (env or {})
    process = start(*inputs, *component(f"sink.calls.{sink}", **values), stdout=terminal, env=env)
    os.close(terminal)
    output = b""
    try:
        while chunk := os.read(controller, 1 << 16):
            output += chunk
    except OSError:
        pass  # Linux reports the end of a terminal as an error.
    os.close(controller)
    assert process.wait(TIMEOUT) == 0
    return output.decode()


def through_ctf(directory, *inputs):
    run(*inputs, *component("sink.calls.ctf", path=directory / "ctf"))
    return directory / "ctf"


def mojo2austin_output(path):
    plain, packed = companion(path, ".collapsed"), companion(path, ".collapsed.gz")
    return plain.read_bytes() if plain.exists() else gzip.decompress(packed.read_bytes())


def mojo2austin_samples(path):
    """(stack, weight) for each sample."""
    lines = mojo2austin_output(path).decode().splitlines()
    pairs = [line.rsplit(" ", 1) for line in lines if not line.startswith("#")]
    return [(stack, int(weight)) for stack, weight in pairs]


def hostile_calls(directory):
    """Each hostile text as function, thread, argument and exception of a call of 1 ms. A last call
    with the first text never returns."""
    records = []
    for number, text in enumerate(HOSTILE):
        records += [
            traces.entry(number, 2 * number, fn=text, th=text, a=text, k=text),
            traces.leave(number, 0.001, fn=text, x=text),
        ]
    return traces.write(directory, [*records, traces.entry("hung", 99, HOSTILE[0], a=HOSTILE[6])])


def hostile_profile(directory):
    """Each hostile text as function, file and thread of a sample."""
    path = directory / "hostile.mojo"
    samples = [
        profiles.sample(key, thread=text, definitions=profiles.frame(key, text, text + ".py"))
        for key, text in enumerate(HOSTILE, 1)
    ]
    path.write_bytes(profiles.header() + b"".join(samples))
    return path


def shop_calls(directory):
    """main (100 ms) calls load (60 ms), which calls parse (40 ms), then parse (20 ms), which
    raises. Another thread runs parse for 100 ms."""
    entry, leave = traces.entry, traces.leave
    records = [
        entry(1, 0, "main"),
        entry(2, 0, "parse", th="1.2", a="'big'"),
        entry(3, 10, "load", a="'a.csv'", k="strict=True"),
        entry(4, 20, "parse", a="'row'"),
        leave(4, 0.04, "parse", r="[1]"),
        leave(3, 0.06, "load", r="3"),
        entry(5, 75, "parse", a="''"),
        leave(5, 0.02, "parse", x="ValueError: empty"),
        leave(1, 0.1, "main", r="(no value)"),
        leave(2, 0.1, "parse", r="[]"),
    ]
    return traces.write(directory, records)


def recursion(directory, depth):
    """Each level takes 1 us of its own."""
    entries = [traces.entry(level) for level in range(depth)]
    exits = [traces.leave(level, (depth - level) / 1e6) for level in reversed(range(depth))]
    return traces.write(directory, entries + exits)
