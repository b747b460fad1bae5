"""Measures what a traced call costs its process, beside other ways to record it."""

import argparse
import importlib
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.append(str(ROOT / "tests" / "e2e"))
# Imported by name, since that module has no types to check.
lttng = importlib.import_module("lttng")

RECORDED_CALLS = 100_000
UNRECORDED_CALLS = 20_000_000
FILE_CALLS = 4_000
TURNS_PER_RUN = 20
LANGUAGES = {"C": "traced_c", "C++": "traced_cpp"}
WRAPPED = {"C": "wrapped_c", "C++": "wrapped_cpp"}


def means(cases: dict[str, Callable[[], str]], count: int) -> dict[str, float]:
    """One run. It takes the cases in turn, so that a change in load touches all alike."""
    turns = [{name: float(case()) for name, case in cases.items()} for _ in range(count)]
    return {name: statistics.mean(turn[name] for turn in turns) for name in cases}


def medians(
    runs: int, cases: dict[str, Callable[[], str]], turns: int = TURNS_PER_RUN
) -> dict[str, float]:
    results = [means(cases, turns) for _ in range(runs)]
    return {name: statistics.median(result[name] for result in results) for name in cases}


def in_scratch_folder(*command: str | Path) -> str:
    with tempfile.TemporaryDirectory() as folder:
        return subprocess.check_output(command, cwd=folder, text=True)


def nanoseconds_per_call(programs: Path, runs: int) -> dict[str, float]:
    with lttng.session_daemon() as sessiond:

        def traced(program: str, calls: int) -> Callable[[], str]:
            return lambda: str(sessiond.run(programs / program, calls))

        off = {name: traced(name, UNRECORDED_CALLS) for name in ("plain", *LANGUAGES.values())}
        costs = {f"{name} off": cost for name, cost in medians(runs, off).items()}

        recorded = ("bare_tracepoints", *LANGUAGES.values(), *WRAPPED.values())
        on = {name: traced(name, RECORDED_CALLS) for name in recorded}
        on["file"] = lambda: in_scratch_folder(programs / "file_per_record", str(FILE_CALLS))
        if shutil.which("uftrace"):
            uftrace = ["uftrace", "record", "--no-libcall", "-A", "add@arg1/i32,arg2/i32"]
            uftrace += ["-R", "add@retval/i32", str(programs / "for_uftrace"), str(RECORDED_CALLS)]
            on["uftrace"] = lambda: in_scratch_folder(*uftrace)
        # A snapshot's buffers overwrite, so every event is written: none is cheaply discarded.
        with sessiond.recording(sessiond.home / "trace", mode=["--snapshot"], channel=[]):
            return costs | medians(runs, on)


def measure(build: Path, runs: int) -> list[str]:
    """The lines of a Markdown table. Each figure is the median over `runs` runs."""
    cost = nanoseconds_per_call(build.resolve() / "tests" / "benchmark" / "provider", runs)
    rows = [("Work", "Ours", "Beside", "Peer", "Ratio")]

    def row(work: str, ours: float, beside: str, peer: float, ratio: str) -> None:
        digits = 1 if ours < 100 else 0
        rows.append((work, f"{ours:,.{digits}f} ns", beside, f"{peer:,.{digits}f} ns", ratio))

    for language, program in LANGUAGES.items():
        work, ours = f"A traced call, {language}", cost[program]
        peer = cost["bare_tracepoints"]
        row(work, ours, "two bare tracepoints", peer, f"{ours / peer:.2f}× the cost")
        peer = cost["file"]
        row(work, ours, "a file opened per record", peer, f"{peer / ours:.1f}× cheaper")
        if "uftrace" in cost:
            peer = cost["uftrace"]
            row(work, ours, "uftrace with arguments", peer, f"{ours / peer:.2f}× the cost")
        ours, peer = cost[f"{program} off"], cost["plain off"]
        extra = f"{ours - peer:+.1f} ns"
        row(f"{work}, tracing off", ours, "the plain function", peer, extra)

    for language, program in WRAPPED.items():
        work, ours, peer = f"A call that Ouroboros wrapped, {language}", cost[program], cost["file"]
        row(work, ours, "a file opened per record", peer, f"{peer / ours:.1f}× cheaper")

    header, *body = (f"| {' | '.join(cells)} |" for cells in rows)
    return [header, "|---|--:|---|--:|--:|", *body]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="built with the tests")
    parser.add_argument("--runs", type=int, default=7)
    arguments = parser.parse_args()
    print("\n".join(measure(arguments.build, arguments.runs)))


if __name__ == "__main__":
    main()
