"""Measures how often the gate is right, on recordings that Austin makes here and now."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from itertools import product
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
# The steps of a request, and the rounds of a loop in each.
STEPS = {"parse": 900, "query": 600, "render": 280, "check": 170, "audit": 44, "dedupe": 6}
# A step and its factor. Each adds 4% to 8% to the run, so that the total alone passes.
REGRESSIONS = [("dedupe", 15), ("audit", 3.5), ("check", 1.9), ("render", 1.6)]
REQUESTS = 6_000
# The runs take turns, so that a change in the machine's speed touches all alike.
TURNS = 5
SERVICE = """\
import queue, threading
jobs = queue.Queue()
def worker():
    jobs.get()
{functions}
def handle():
    {calls}
for _ in range(2):
    threading.Thread(target=worker, daemon=True).start()
for _ in range({requests}):
    handle()
"""
STEP = """\
def {name}():
    total = 0
    for number in range({rounds}):
        total += number * number
"""


def record(folder: Path, name: str, steps: dict[str, int], mode: list[str]) -> Path:
    functions = "".join(STEP.format(name=step, rounds=rounds) for step, rounds in steps.items())
    calls = "; ".join(f"{step}()" for step in steps)
    service, profile = folder / "service.py", folder / f"{name}.mojo"
    service.write_text(SERVICE.format(functions=functions, calls=calls, requests=REQUESTS))
    austin = Path(sys.executable).with_name("austin")
    command = [str(austin), *mode, "-i", "1ms", "-o", str(profile), sys.executable, str(service)]
    # Now and then Austin fails to attach, and may then hang.
    limited = ["timeout", "--signal=KILL", "3", *command]
    for _ in range(10):
        if subprocess.run(limited, capture_output=True).returncode == 0:
            return profile
    sys.exit(f"{' '.join(command)} failed")


def judge(profiles: list[Path], normalize: str) -> tuple[str, set[str]]:
    """The verdict, and the functions that it names."""
    parameters = f'base="before",fail-above="10%",format="json",normalize={normalize}'
    command = ["babeltrace2", *map(str, profiles), "-c", "sink.calls.diff", "-p", parameters]
    ran = subprocess.run(command, capture_output=True)
    result = json.loads(ran.stdout)
    return result["verdict"], {cause["function"] for cause in result["causes"]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pairs", type=int, default=30)
    parser.add_argument("--wall", action="store_true", help="record wall time, not CPU time")
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    options = parser.parse_args()
    os.environ["BABELTRACE_PLUGIN_PATH"] = str(options.build.resolve() / "lib/babeltrace2/plugins")
    mode = [] if options.wall else ["-c"]

    results: dict[str, Counter[str]] = {}
    with tempfile.TemporaryDirectory() as scratch:
        for number in range(options.pairs):
            step, factor = REGRESSIONS[number % len(REGRESSIONS)]
            slower = STEPS | {step: round(STEPS[step] * factor)}
            renamed = {name.replace("query", "fetch"): rounds for name, rounds in slower.items()}
            changes = {"None": STEPS, "A regression": slower, "That, and a rename": renamed}
            runs: dict[str, list[Path]] = {name: [] for name in ["before", *changes]}
            for turn in range(TURNS):
                for name, profiles in runs.items():
                    steps = changes.get(name, STEPS)
                    profiles.append(record(Path(scratch), f"{name}-{turn}", steps, mode))
            for normalize, change in product(["no", "yes"], changes):
                verdict, named = judge(runs["before"] + runs[change], normalize)
                counts = results.setdefault(f"{change} | {normalize}", Counter())
                counts[verdict] += 1
                counts["named"] += verdict == "failed" and change != "None" and step in named
                print(number, change, normalize, verdict, named, file=sys.stderr)

    print("| Change | `normalize` | Passed | Inconclusive | Failed | Failed, naming the step |")
    print("|---|---|--:|--:|--:|--:|")
    for change, counts in results.items():
        cells = [counts[key] for key in ("passed", "inconclusive", "failed", "named")]
        print(f"| {change} | {' | '.join(map(str, cells))} |")


if __name__ == "__main__":
    main()
