"""Builds programs and records them with babelcall-record. A test file gets the fixture with
`pytest_plugins = ["provider", "recorder"]`.

PYTEST_DONT_REWRITE, since a test file imports this one before pytest can.
"""

import contextlib
import json
import os
import re
import subprocess
from collections import Counter, defaultdict
from pathlib import Path

import pytest
from functions import Report
from harness import DATA, component, run
from lttng import running
from provider import PROGRAMS, call, compiler

NATIVE = DATA / "native"
PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
UNCAUGHT = """
    #include <babelcall/call.hpp>
    #include <cstdio>
    #include <stdexcept>
    struct Loud { ~Loud() { std::fputs("unwound", stderr); } };
    int fail() { Loud loud; throw std::runtime_error{"bad"}; }
    int main() { Loud loud; return babelcall::trace("outer", [] { return fail(); }); }
"""

needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="it needs root")


def works(*command):
    return subprocess.run(command, capture_output=True).returncode == 0


needs_namespaces = pytest.mark.skipif(
    not works("unshare", "-rmpf", "true"), reason="namespaces are not allowed here"
)


class Workshop:
    """A folder in which programs are built and recorded."""

    def __init__(self, installed, folder):
        self.installed = installed
        self.folder = folder
        self.trace = folder / "trace"

    def build(self, source, *options, cc=None, name="app", marks=False, functions=True):
        """`source` is a file of tests/data/native, any other path, or the text of a program."""
        if isinstance(source, str) and "\n" in source:
            path = self.folder / f"{name}.{'cpp' if '++' in (cc or '') else 'c'}"
            path.write_text(source)
        else:
            path = NATIVE / source
        options = [*options, "-g", "-pthread", *(["-finstrument-functions"] if functions else [])]
        if marks:
            options += self.installed.flags("--cflags", "--libs")
            options.append(f"-Wl,-rpath,{self.installed.library.parent}")
        program = self.folder / name
        program.parent.mkdir(exist_ok=True)
        call(
            compiler(cc or ("g++" if path.suffix == ".cpp" else "gcc")),
            path,
            "-o",
            program,
            *options,
        )
        return program

    def build_as_advised(self, source, *options, cc="gcc", **rest):
        """With the flags of --print-flags."""
        flags = call(self.installed.record, "--print-flags", env=os.environ | {"CC": cc}).stdout
        return self.build(source, *options, *flags.split(), cc=cc, functions=False, **rest)

    def build_scenes(self, kind):
        """tests/provider/programs/batched.c, with its marks, with its functions, or with both."""
        options = ["-Wl,-rpath,$ORIGIN", *(["-DBABELCALL_DISABLE"] if kind == "functions" else [])]
        return self.build(PROGRAMS / "batched.c", *options, marks=True, functions=kind != "marks")

    def command(self, *words, before=()):
        return [*before, self.installed.record, "--functions", *words]

    def record(self, *words, before=(), **options):
        """`before` is a command that runs the recorder."""
        return call(*self.command(*words, before=before), cwd=self.folder, **options)

    @contextlib.contextmanager
    def start(self, *words, before=(), **options):
        command = self.command(*words, before=before)
        with running(command, cwd=self.folder, text=True, **PIPES, **options) as recorder:
            yield recorder

    def report(self, *filters, **values):
        return Report(self.trace, *filters, **values)

    def text(self, *filters):
        return run(self.trace, *filters, "-c", "sink.calls.report").stdout.decode()

    def calls(self):
        """Each call as sink.calls.list gives it."""
        lines = run(self.trace, *component("sink.calls.list", format="jsonl")).stdout.splitlines()
        return [json.loads(line) for line in lines]

    def paths(self, *filters):
        """How often each stack was entered, as `main;parse`."""
        sink = component("sink.calls.trace-event")
        stacks, counts = defaultdict(list), Counter()
        for event in json.loads(run(self.trace, *filters, *sink).stdout)["traceEvents"]:
            stack = stacks[event["pid"], event["tid"]]
            if event["ph"] == "B":
                stack.append(re.sub(r" ?\(.*", "", event["name"]))
                counts[";".join(stack)] += 1
            elif event["ph"] == "E":
                stack.pop()
        return dict(counts)


def is_alive(pid):
    with contextlib.suppress(FileNotFoundError, ProcessLookupError):
        return Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()[0] != "Z"
    return False


@pytest.fixture
def shop(installed, tmp_path):
    return Workshop(installed, tmp_path)
