"""Times whole commands, taking them in turn so that a change in load touches all alike."""

import resource
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | Path]


@dataclass(frozen=True)
class Cost:
    cpu_seconds: float
    wall_seconds: float
    peak_mib: float
    output_bytes: int


def size_of(path: Path) -> int:
    return sum(file.stat().st_size for file in path.rglob("*") if file.is_file())


def children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run_once(command: Command, scratch: Path) -> Cost:
    """Runs a command in an empty folder, where it may leave its output."""
    folder, peak = scratch / "output", scratch / "peak"
    folder.mkdir()
    # A direct child's peak would count this process's memory too, from before its exec.
    timed = ["time", "--format=%M", f"--output={peak}", *command]
    cpu, wall = children_cpu_seconds(), time.perf_counter()
    result = subprocess.run(timed, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    wall, cpu = time.perf_counter() - wall, children_cpu_seconds() - cpu
    if result.returncode != 0:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{result.stderr.decode()}")
    cost = Cost(cpu, wall, int(peak.read_text()) / 1024, size_of(folder))
    shutil.rmtree(folder)
    return cost


def measure(commands: Mapping[str, Command], runs: int, scratch: Path) -> dict[str, Cost]:
    """The median cost of each command."""
    costs: dict[str, list[Cost]] = {name: [] for name in commands}
    for turn in range(runs):
        print(f"Run {turn + 1} of {runs}", file=sys.stderr)
        for name, command in commands.items():
            costs[name].append(run_once(command, scratch))
    return {
        name: Cost(
            statistics.median(cost.cpu_seconds for cost in turns),
            statistics.median(cost.wall_seconds for cost in turns),
            statistics.median(cost.peak_mib for cost in turns),
            turns[0].output_bytes,
        )
        for name, turns in costs.items()
    }
