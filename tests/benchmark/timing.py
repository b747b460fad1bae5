"""Times whole commands, taking them in turn so that a change in load touches all alike."""

import resource
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | Path]

# Work on the other half of a core comes and goes, and adds up to 70%. A slow peer averages over
# that by itself; a quick command needs several turns to do the same.
LEAST_SECONDS = 3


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


def summarise(costs: Sequence[Cost], average: Callable[[Iterable[float]], float]) -> Cost:
    return Cost(
        average(cost.cpu_seconds for cost in costs),
        average(cost.wall_seconds for cost in costs),
        average(cost.peak_mib for cost in costs),
        costs[0].output_bytes,
    )


def one_run(commands: Mapping[str, Command], scratch: Path) -> dict[str, Cost]:
    """The mean cost of each command, over as many turns as fill LEAST_SECONDS."""
    turns: dict[str, list[Cost]] = {name: [] for name in commands}
    while due := [n for n in turns if sum(t.wall_seconds for t in turns[n]) < LEAST_SECONDS]:
        for name in due:
            turns[name].append(run_once(commands[name], scratch))
    return {name: summarise(costs, statistics.mean) for name, costs in turns.items()}


def measure(commands: Mapping[str, Command], runs: int, scratch: Path) -> dict[str, Cost]:
    """The median cost of each command."""
    results = []
    for number in range(runs):
        print(f"Run {number + 1} of {runs}", file=sys.stderr)
        results.append(one_run(commands, scratch))
    return {
        name: summarise([result[name] for result in results], statistics.median)
        for name in commands
    }
