"""Runs Babelcall beside its peers, and prints the figures as Markdown."""

import argparse
import json
import os
import subprocess
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

import batches
import inputs
import provider
from timing import Command, Cost, measure

ROOT = Path(__file__).resolve().parents[2]
IDS = ("-p", 'frames="ids"')
DUMMY = ("-c", "sink.utils.dummy")
CTF = ("-c", "sink.calls.ctf", "-p", 'path="out"')
STOCK_CTF = ("-c", "sink.ctf.fs", "-p", 'path="out"')
COLLAPSED = ("-c", "sink.calls.collapsed", "-p", 'compat="mojo2austin"')
SPEEDSCOPE = ("-c", "sink.calls.speedscope")
VIEWS = [("report", 'by="line"'), ("report", 'refresh="1s"'), ("graph", ""), ("pprof", "")]
CALL_VIEWS = [("list", values) for values in ("", 'format="jsonl"', 'format="csv"', "tail=20")]
Costs = dict[str, Cost]


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    for cells in (header, ["---", *["--:"] * (len(header) - 1)], *rows):
        print(f"| {' | '.join(cells)} |")
    print()


def print_costs(costs: Costs, peer: str) -> None:
    table(
        ["Command", "CPU s", "Wall s", "Peak MiB", "Faster, CPU", "Faster, wall"],
        (
            [
                name,
                f"{cost.cpu_seconds:.2f}",
                f"{cost.wall_seconds:.2f}",
                f"{cost.peak_mib:.0f}",
                f"{costs[peer].cpu_seconds / cost.cpu_seconds:.1f}×",
                f"{costs[peer].wall_seconds / cost.wall_seconds:.1f}×",
            ]
            for name, cost in costs.items()
        ),
    )


def sink_cost_row(costs: Costs) -> list[str]:
    base = costs["`sink.utils.dummy`"].cpu_seconds
    ours, stock = (costs[name].cpu_seconds - base for name in ("`sink.calls.ctf`", "`sink.ctf.fs`"))
    ratio = f"{stock / ours:.1f}×" if ours > 0 else "within the noise"
    return ["Own cost of `sink.ctf.fs` ÷ that of `sink.calls.ctf`", ratio]


def floor_row(costs: Costs, form: str = "") -> list[str]:
    ratio = costs[f"`sink.utils.dummy`{form}"].cpu_seconds / costs[f"Floor{form}"].cpu_seconds
    return [f"Reading ÷ the floor{form}", f"{ratio:.1f}×"]


def memory_row(costs: Costs, path: Path, scratch: Path) -> list[str]:
    longer = inputs.repeat(path, scratch / "longer", 10)
    tenfold = measure({"": ["babeltrace2", longer, *CTF]}, 1, scratch)[""]
    longer.unlink()
    peaks = f"{costs['`sink.calls.ctf`'].peak_mib:.0f} and {tenfold.peak_mib:.0f} MiB"
    return ["Peak memory to CTF, this file and ten times it", peaks]


def print_views(path: Path, views: Sequence[tuple[str, str]], runs: int, scratch: Path) -> None:
    """Each view is a sink and its parameters. Its peer is the plain report."""
    commands: dict[str, Command] = {}
    for sink, values in [("report", ""), *views]:
        name = f"`sink.calls.{sink}`" + (f", `{values}`" if values else "")
        options = ["-p", values] if values else []
        commands[name] = ["babeltrace2", path, "-c", f"sink.calls.{sink}", *options]
    costs = measure(commands, runs, scratch)
    report = costs["`sink.calls.report`"].cpu_seconds
    table(
        ["View", "CPU s", "Peak MiB", "CPU ÷ the report's"],
        (
            [name, f"{c.cpu_seconds:.2f}", f"{c.peak_mib:.0f}", f"{c.cpu_seconds / report:.2f}×"]
            for name, c in costs.items()
        ),
    )


def diff_row(path: Path, runs: int, scratch: Path) -> list[str]:
    earlier = inputs.repeat(path, scratch / "earlier", 1)
    sinks = {"report": ["sink.calls.report"], "diff": ["sink.calls.diff", "-p", 'base="earlier"']}
    commands: dict[str, Command] = {
        name: ["babeltrace2", earlier, path, "-c", *sink] for name, sink in sinks.items()
    }
    costs = measure(commands, runs, scratch)
    earlier.unlink()
    ratio = costs["diff"].cpu_seconds / costs["report"].cpu_seconds
    return ["`sink.calls.diff` ÷ the report, on this file and a copy", f"{ratio:.2f}×"]


def common_commands(path: Path, floor: str) -> dict[str, Command]:
    return {
        "Floor": ["babeltrace2", "-c", "source.test.floor", "-p", floor, *DUMMY],
        "`sink.utils.dummy`": ["babeltrace2", path, *DUMMY],
        "`sink.calls.ctf`": ["babeltrace2", path, *CTF],
        "`sink.ctf.fs`": ["babeltrace2", path, *STOCK_CTF],
    }


def benchmark_trace(path: Path, runs: int, scratch: Path) -> None:
    with path.open("rb") as file:
        lines = sum(1 for _ in file)
    print(f"### `{path.name}`: {path.stat().st_size / 1e6:.0f} MB, {lines:,} lines\n")
    commands: dict[str, Command] = {"`jq -c .`": ["jq", "-c", ".", path]}
    commands |= common_commands(path, f"count={lines}")
    commands["`sink.calls.report`"] = ["babeltrace2", path, "-c", "sink.calls.report"]
    sinks = ["`sink.utils.dummy`", "`sink.calls.ctf`", "`sink.calls.report`"]
    one_core = ["taskset", "--cpu-list", str(min(os.sched_getaffinity(0)))]
    commands |= {f"{name}, one core": [*one_core, *commands[name]] for name in sinks}
    costs = measure(commands, runs, scratch)
    print_costs(costs, "`jq -c .`")
    rows = [floor_row(costs), sink_cost_row(costs), memory_row(costs, path, scratch)]
    rows.append(diff_row(path, runs, scratch))
    table(["Derived", "Measured"], rows)
    print_views(path, VIEWS + CALL_VIEWS, runs, scratch)


def count_samples(path: Path) -> tuple[int, float]:
    """How many samples a profile has, and their mean depth."""
    samples = frames = 0
    command: Command = ["babeltrace2", path, *IDS, "-c", "sink.test.json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as reader:
        for event in map(json.loads, reader.stdout or []):
            if event["@name"] == "mojo:sample":
                samples, frames = samples + 1, frames + len(event["frames"])
    return samples, frames / max(samples, 1)


def peer_name(program: Path) -> str:
    script = "from importlib.metadata import version; print(version('austin-python'))"
    version = subprocess.check_output([program.with_name("python"), "-c", script], text=True)
    return f"`mojo2austin` {version.strip()}"


def benchmark_profile(path: Path, runs: int, scratch: Path, peers: list[Path]) -> None:
    samples, depth = count_samples(path)
    size = path.stat().st_size
    print(f"### `{path.name}`: {size / 1e6:.0f} MB, {samples:,} samples, {depth:.1f} deep\n")
    floor = f"count={samples},depth={round(depth)}"
    commands: dict[str, Command] = {peer_name(peer): [peer, path, os.devnull] for peer in peers}
    first_peer = next(iter(commands))
    commands |= common_commands(path, floor)
    commands |= {
        "`sink.calls.collapsed`": ["babeltrace2", path, *COLLAPSED],
        "`sink.calls.tracecompass`": [
            "babeltrace2",
            path,
            "-c",
            "sink.calls.tracecompass",
            *CTF[2:],
        ],
        "`sink.calls.flamegraph`": ["babeltrace2", path, "-c", "sink.calls.flamegraph"],
        "Floor, ids": ["babeltrace2", "-c", "source.test.floor", "-p", floor, *IDS, *DUMMY],
        "`sink.utils.dummy`, ids": ["babeltrace2", path, *IDS, *DUMMY],
        "`sink.calls.ctf`, ids": ["babeltrace2", path, *IDS, *CTF],
    }
    costs = measure(commands, runs, scratch)
    print_costs(costs, first_peer)
    stored = costs["`sink.calls.ctf`, ids"].output_bytes / size
    rows = [floor_row(costs), floor_row(costs, ", ids"), sink_cost_row(costs)]
    rows.append(memory_row(costs, path, scratch))
    rows.append(diff_row(path, runs, scratch))
    rows.append(["Size of the CTF with ids ÷ the MOJO file", f"{stored:.2f}×"])
    table(["Derived", "Measured"], rows)
    print_views(path, VIEWS, runs, scratch)


def benchmark_text(profile: Path, runs: int, scratch: Path, peer: Path) -> None:
    path = scratch / f"{profile.stem}.austin"
    with path.open("wb") as file:
        subprocess.run(["babeltrace2", profile, *COLLAPSED], stdout=file, check=True)
    print(f"### `{profile.name}` as text: {path.stat().st_size / 1e6:.0f} MB\n")
    commands: dict[str, Command] = {
        "`austin2speedscope`": [peer, path, os.devnull],
        "`sink.utils.dummy`": ["babeltrace2", path, *DUMMY],
        "`sink.calls.speedscope`": ["babeltrace2", path, *SPEEDSCOPE],
    }
    costs = measure(commands, runs, scratch)
    print_costs(costs, "`austin2speedscope`")
    longer = inputs.repeat(path, scratch / "longer", 4)
    fourfold = measure({"": ["babeltrace2", longer, *SPEEDSCOPE]}, 1, scratch)[""]
    longer.unlink()
    peaks = f"{costs['`sink.calls.speedscope`'].peak_mib:.0f} and {fourfold.peak_mib:.0f} MiB"
    row = ["Peak memory to speedscope, this file and four times it", peaks]
    table(["Derived", "Measured"], [row])


def main() -> None:
    parts = ["trace", "profile", "text", "provider", "batches"]
    parser = argparse.ArgumentParser(prog="tests/benchmark/run", description=__doc__)
    parser.add_argument("--trace", type=Path, help="a debug.info; default: a synthesized one")
    parser.add_argument("--profile", type=Path, help="a MOJO file; default: a synthesized one")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--only", choices=parts, action="append", help="may be repeated")
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--mojo2austin", type=Path, action="append", help="the first is the peer")
    options = parser.parse_args()
    build, parts = options.build.resolve(), options.only or parts
    plugins = [build / "lib" / "babeltrace2" / "plugins", build / "tests" / "plugin"]
    os.environ["BABELTRACE_PLUGIN_PATH"] = os.pathsep.join(map(str, plugins))

    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        if "trace" in parts:
            trace = options.trace or inputs.make_trace(scratch / "synthesized.debug.info")
            benchmark_trace(trace.resolve(), options.runs, scratch)
        if "profile" in parts or "text" in parts:
            profile = options.profile or inputs.make_profile(scratch / "synthesized.mojo")
            peers = options.mojo2austin or [
                build / name / "bin" / "mojo2austin" for name in ("venv", "venv-newest")
            ]
            if "profile" in parts:
                benchmark_profile(profile.resolve(), options.runs, scratch, peers)
            if "text" in parts:
                peer = peers[0].with_name("austin2speedscope")
                benchmark_text(profile.resolve(), options.runs, scratch, peer)
    if "provider" in parts:
        print("### The provider\n", *provider.measure(build, options.runs), sep="\n")
    if "batches" in parts:
        print("\n### The recorder\n", *batches.measure(build, options.runs), sep="\n")


if __name__ == "__main__":
    main()
