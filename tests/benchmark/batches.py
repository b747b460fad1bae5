"""Measures babelcall-record beside uftrace: writing a recording, its size, and reading it."""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import timing
from provider import ROOT, medians

# The loop warms up with a quarter more, which brings the shared memory into being.
CALLS = 2_000_000
# So many make the start of a recorder count for little.
MANY_CALLS = 4_000_000
PYTHON_CALLS = 400_000
# With these, the search makes about three million calls.
PATTERN = r"(batch|call)(es|s)? [a-z]+ \d+"
LINES = 570
UFTRACE = ("uftrace", "record", "--no-libcall")
CLOCK_SOURCE = "/sys/devices/system/clocksource/clocksource0/current_clocksource"
WITHOUT_TSC = (
    *("unshare", "--map-root-user", "--mount", "sh", "-c"),
    f'echo other >clock && mount --bind clock {CLOCK_SOURCE} && exec "$@"',
    "sh",
)
# From dropping nearly all calls to holding them all until `main` returns.
CONDITIONS = ('min-duration="1ms"', 'hide="vector"', "max-depth=1000", 'outcome="returned"')
DROPPING = ("--hide=add", "--ignore=add", "--max-depth=1", "--paused")
TIMELINES = ("perfetto", "tracecompass")
Row = tuple[str, str, str, str, str]


def run_in_scratch_folder(*command: str | Path | int) -> tuple[str, float, float]:
    """The command's output, its wall seconds, and the CPU seconds of all its processes."""
    with tempfile.TemporaryDirectory() as folder:
        cpu, wall = timing.children_cpu_seconds(), time.perf_counter()
        words = [str(word) for word in command]
        output = subprocess.run(
            words, cwd=folder, text=True, capture_output=True, check=True
        ).stdout
        return output, time.perf_counter() - wall, timing.children_cpu_seconds() - cpu


def in_program(*command: str | Path, threads: int = 1) -> Callable[[], str]:
    return lambda: run_in_scratch_folder(*command, CALLS, threads)[0]


def with_recorder(*command: str | Path) -> Callable[[], str]:
    # The loop makes a quarter more calls, to warm up.
    return lambda: str(run_in_scratch_folder(*command, MANY_CALLS)[2] * 1e9 / (1.25 * MANY_CALLS))


def nanoseconds_per_call(build: Path, runs: int) -> dict[str, float]:
    programs = build / "tests" / "benchmark" / "provider"
    record = (build / "bin" / "babelcall-record", "--functions")
    instrumented = programs / "instrumented"
    values = ("-A", "add@arg1/i32,arg2/i32", "-R", "add@retval/i32")
    cases = {
        "ours": in_program(*record, instrumented),
        "uftrace": in_program(*UFTRACE, instrumented),
        "two threads": in_program(*record, instrumented, threads=2),
        "without tsc": in_program(*WITHOUT_TSC, *record, instrumented),
        "clock": in_program(programs / "clock_reads"),
        "uftrace, values": in_program(*UFTRACE, *values, programs / "for_uftrace"),
    }
    cases |= {
        "short": in_program(*record, "--min-duration=1ms", instrumented),
        "uftrace, short": in_program(*UFTRACE, "-t", "1ms", instrumented),
        "empty hooks": in_program(instrumented),
        "fentry": in_program(*record, programs / "with_fentry"),
        "values": in_program(*record, "--values", programs / "with_fentry"),
        "uftrace -a": in_program(*UFTRACE, "-a", programs / "for_uftrace"),
        "lock": in_program(programs / "locking"),
        "lock, waits": in_program(*record, "--waits", programs / "locking"),
    }
    for option in DROPPING:
        cases[option] = in_program(*record, option, instrumented)
    for program in ("traced_c", "traced_cpp", "wrapped_c"):
        cases[program] = in_program(*record, programs / program)
    in_all = {
        "ours in all": with_recorder(*record, instrumented),
        "uftrace in all": with_recorder(*UFTRACE, instrumented),
    }
    return medians(runs, cases, turns=5) | medians(runs, in_all, turns=3)


def writing_rows(build: Path, runs: int) -> list[Row]:
    cost = nanoseconds_per_call(build, runs)
    function, values = "An instrumented function", "uftrace with arguments"

    def row(work: str, ours: str, beside: str, peer: str, ratio: str = "") -> Row:
        ratio = ratio or f"{cost[ours] / cost[peer]:.2f}× the cost"
        return (work, f"{cost[ours]:.0f} ns", beside, f"{cost[peer]:.0f} ns", ratio)

    def difference(work: str, ours: str, beside: str, peer: str) -> Row:
        return row(work, ours, beside, peer, f"{cost[ours] - cost[peer]:+.0f} ns")

    return [
        row(function, "ours", "`uftrace record`", "uftrace"),
        row(f"{function}, with the recorder", "ours in all", "the same", "uftrace in all"),
        difference(f"{function}, without `tsc`", "without tsc", "two reads of the clock", "clock"),
        row(f"{function}, two threads", "two threads", "one thread", "ours"),
        row("A function built with `-mfentry`", "fentry", "`uftrace record`", "uftrace"),
        row("The same with `--values`", "values", "`uftrace record -a`", "uftrace -a"),
        row("A marked call, C", "traced_c", values, "uftrace, values"),
        row("A marked call, C++", "traced_cpp", values, "uftrace, values"),
        row("A call that Ouroboros wrapped, C", "wrapped_c", values, "uftrace, values"),
        row("A call dropped by `--min-duration`", "short", "`uftrace record -t`", "uftrace, short"),
        *(
            difference(f"A call under `{each}`", each, "two empty hooks", "empty hooks")
            for each in DROPPING
        ),
        difference("A free lock under `--waits`", "lock, waits", "the same, unrecorded", "lock"),
    ]


def python_rows(build: Path, runs: int) -> list[Row]:
    def loop(*command: str | Path) -> Callable[[], str]:
        script = Path(__file__).parent / "provider" / "loop.py"
        return lambda: run_in_scratch_folder(*command, script, PYTHON_CALLS)[0].split()[0]

    python = build / "venv" / "bin" / "python"
    record = (build / "bin" / "babelcall-record", "--python")
    viztracer = (python, "-m", "viztracer", "--quiet")
    cases = {
        "plain": loop(*record, python),
        "plain peer": loop(*viztracer),
        "values": loop(*record, "--values", python),
        "values peer": loop(*viztracer, "--log_func_args", "--log_func_retval"),
    }
    cost = medians(runs, cases, turns=3)
    return [
        (
            work,
            f"{cost[name]:.0f} ns",
            beside,
            f"{cost[f'{name} peer']:,.0f} ns",
            f"{cost[name] / cost[f'{name} peer']:.2f}× the cost",
        )
        for work, name, beside in [
            ("A Python call", "plain", "viztracer"),
            ("The same with `--values`", "values", "viztracer with values"),
        ]
    ]


def starting_row(build: Path, runs: int) -> Row:
    program: timing.Command = (build / "tests" / "benchmark" / "provider" / "instrumented", "1")
    recorders: list[timing.Command] = [(build / "bin" / "babelcall-record", "--functions"), UFTRACE]
    turns = [
        [run_in_scratch_folder(*recorder, *program)[1] * 1000 for recorder in recorders]
        for _ in range(20 * runs)
    ]
    ours, theirs = (statistics.median(times) for times in zip(*turns, strict=True))
    work, ratio = "A program of one call, wall", f"{ours / theirs:.2f}× the time"
    return (work, f"{ours:.1f} ms", "`uftrace record`", f"{theirs:.1f} ms", ratio)


def reading_rows(build: Path, runs: int, scratch: Path) -> list[Row]:
    subprocess.check_output(["cmake", "--build", build, "--target", "call-grep"])
    text, ours, theirs = scratch / "text", scratch / "trace", scratch / "uftrace.data"
    text.write_text("".join(f"Line {n} has a call and some batches of {n}\n" for n in range(LINES)))
    grep: timing.Command = [build / "tests" / "benchmark" / "provider" / "grep", PATTERN, text]
    record = build / "bin" / "babelcall-record"
    subprocess.check_output([record, "-o", ours, "--functions", *grep])
    subprocess.check_output([*UFTRACE, "-d", theirs, *grep])

    report: timing.Command = ["babeltrace2", ours, "-c", "sink.calls.report"]
    functions = json.loads(subprocess.check_output([*report, "-p", 'format="json",limit=0']))
    calls = sum(function["calls"] for function in functions["functions"])
    peer: timing.Command = ["uftrace", "report", "-d", theirs]
    commands = {"ours": report, "theirs": peer}
    for condition in CONDITIONS:
        commands[condition] = [
            *report[:2],
            "-c",
            "filter.calls.select",
            "-p",
            condition,
            *report[2:],
        ]
    for sink in TIMELINES:
        commands[sink] = [*report[:2], "-c", f"sink.calls.{sink}", "-p", 'path="timeline"']
    costs = timing.measure(commands, runs, scratch)
    seconds = [cost.cpu_seconds for cost in costs.values()]
    works = {each: f"With `{each}`, in {costs[each].peak_mib:.0f} MiB" for each in CONDITIONS}
    for sink in TIMELINES:
        works[sink] = f"`sink.calls.{sink}`, {costs[sink].output_bytes / calls:.0f} bytes a call"
    selections = [
        (
            work,
            f"{costs[name].cpu_seconds:.2f} s",
            "the plain report",
            f"{seconds[0]:.2f} s",
            f"{costs[name].cpu_seconds / seconds[0]:.2f}× the time",
        )
        for name, work in works.items()
    ]
    sizes = [timing.size_of(path) / 1e6 for path in (ours, theirs)]
    return [
        (
            f"A report on {calls / 1e6:.1f} M calls",
            f"{seconds[0]:.2f} s",
            "`uftrace report`",
            f"{seconds[1]:.2f} s",
            f"{seconds[1] / seconds[0]:.1f}× as fast",
        ),
        *selections,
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
    rows = [starting_row(build, runs), *writing_rows(build, runs), *python_rows(build, runs)]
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
