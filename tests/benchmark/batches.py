"""Measures `babelcall:*` batches beside uftrace: writing them, their size, and reading them."""

import argparse
import json
import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import timing
from provider import ROOT, in_scratch_folder, lttng, medians

CALLS = 200_000
# With these, the search makes about two million calls.
PATTERN = r"(batch|call)(es|s)? [a-z]+ \d+"
LINES = 330
UFTRACE = ("uftrace", "record", "--no-libcall")
Row = tuple[str, str, str, str, str]


def nanoseconds_per_call(build: Path, runs: int) -> dict[str, float]:
    programs = build / "tests" / "benchmark" / "provider"
    values = ("-A", "add@arg1/i32,arg2/i32", "-R", "add@retval/i32")
    cases: dict[str, Callable[[], str]] = {
        "uftrace": lambda: in_scratch_folder(*UFTRACE, programs / "instrumented", str(CALLS)),
        "uftrace, values": lambda: in_scratch_folder(
            *UFTRACE, *values, programs / "for_uftrace", str(CALLS)
        ),
        "clock": lambda: in_scratch_folder(programs / "clock_reads", str(CALLS)),
    }
    with lttng.session_daemon() as sessiond:
        spool = sessiond.home / "spool"

        def traced(program: str, threads: int = 1, **env: str) -> Callable[[], str]:
            if program == "instrumented":
                env["LD_PRELOAD"] = str(build / "lib" / "libbabelcall-functions.so.0")
            return lambda: str(sessiond.run(programs / program, CALLS, threads, env=env))

        for program in ("instrumented", "traced_c", "traced_cpp", "wrapped_c"):
            cases[program] = traced(program)
        cases["spooled"] = traced("instrumented", BABELCALL_SPOOL=str(spool))
        cases["two threads"] = traced("instrumented", 2)
        # A snapshot's buffers overwrite, so every event is written: none is cheaply discarded.
        with (
            sessiond.recording(
                sessiond.home / "trace", mode=["--snapshot"], channel=[], events=["babelcall:*"]
            ),
            sessiond.start(build / "lib" / "babelcall" / "babelcall-collect", spool) as collector,
        ):
            while not spool.exists():
                if collector.poll() is not None:
                    raise RuntimeError("babelcall-collect failed")
                time.sleep(0.01)
            return medians(runs, cases)


def writing_rows(build: Path, runs: int) -> list[Row]:
    cost = nanoseconds_per_call(build, runs)
    function, values = "An instrumented function", "uftrace with arguments"
    return [
        (
            work,
            f"{cost[ours]:.0f} ns",
            beside,
            f"{cost[peer]:.0f} ns",
            f"{cost[ours] / cost[peer]:.2f}× the cost",
        )
        for work, ours, beside, peer in [
            (function, "instrumented", "`uftrace record`", "uftrace"),
            (f"{function}, `--fast`", "spooled", "`uftrace record`", "uftrace"),
            (function, "instrumented", "two reads of the clock", "clock"),
            (f"{function}, two threads", "two threads", "one thread", "instrumented"),
            ("A marked call, C", "traced_c", values, "uftrace, values"),
            ("A marked call, C++", "traced_cpp", values, "uftrace, values"),
            ("A call that Ouroboros wrapped, C", "wrapped_c", values, "uftrace, values"),
        ]
    ]


def reading_rows(build: Path, runs: int, scratch: Path) -> list[Row]:
    subprocess.check_output(["cmake", "--build", build, "--target", "call-grep"])
    text, ours, theirs = scratch / "text", scratch / "trace", scratch / "uftrace.data"
    text.write_text("".join(f"Line {n} has a call and some batches of {n}\n" for n in range(LINES)))
    grep: timing.Command = [build / "tests" / "benchmark" / "provider" / "grep", PATTERN, text]
    record = build / "bin" / "babelcall-record"
    subprocess.check_output([record, "-o", ours, "--fast", "--functions", *grep])
    subprocess.check_output([*UFTRACE, "-d", theirs, *grep])

    report: timing.Command = ["babeltrace2", ours, "-c", "sink.calls.report"]
    functions = json.loads(subprocess.check_output([*report, "-p", 'format="json",limit=0']))
    calls = sum(function["calls"] for function in functions["functions"])
    peer: timing.Command = ["uftrace", "report", "-d", theirs]
    commands = {"ours": report, "theirs": peer}
    seconds = [cost.cpu_seconds for cost in timing.measure(commands, runs, scratch).values()]
    sizes = [timing.size_of(path) / 1e6 for path in (ours, theirs)]
    return [
        (
            f"A report on {calls / 1e6:.1f} M calls",
            f"{seconds[0]:.2f} s",
            "`uftrace report`",
            f"{seconds[1]:.2f} s",
            f"{seconds[1] / seconds[0]:.1f}× as fast",
        ),
        (
            "That trace",
            f"{sizes[0]:.0f} MB",
            "uftrace's",
            f"{sizes[1]:.0f} MB",
            f"{sizes[0] / sizes[1]:.2f}× the size",
        ),
    ]


def measure(build: Path, runs: int, *, with_reading: bool = True) -> list[str]:
    """The lines of a Markdown table. Each figure is the median over `runs` runs."""
    rows = writing_rows(build, runs)
    if with_reading:
        with tempfile.TemporaryDirectory() as folder:
            rows += reading_rows(build, runs, Path(folder))
    header = ["| Work | Ours | Beside | Peer | Ratio |", "|---|--:|---|--:|--:|"]
    return [*header, *(f"| {' | '.join(cells)} |" for cells in rows)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="built with the tests")
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    build = arguments.build.resolve()
    plugins = build / "lib" / "babeltrace2" / "plugins"
    os.environ["BABELTRACE_PLUGIN_PATH"] = str(plugins)
    print("\n".join(measure(build, arguments.runs, with_reading=plugins.exists())))


if __name__ == "__main__":
    main()
