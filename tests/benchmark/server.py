"""Measures a real server under the recorder and under uftrace: Redis, built from SOURCE."""

import argparse
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import timing
from provider import ROOT

REQUESTS = 200_000


def build_redis(source: Path, copy: Path, flags: str) -> Path:
    shutil.copytree(source, copy)
    settings = [f"REDIS_CFLAGS={flags}", f"REDIS_LDFLAGS={flags}", "MALLOC=libc"]
    subprocess.run(
        ["make", "-j2", "redis-server", *settings],
        cwd=copy / "src",
        check=True,
        capture_output=True,
    )
    return copy / "src" / "redis-server"


def serve(command: timing.Command) -> tuple[float, float]:
    """The CPU seconds of the server with its recorder, and the megabytes written in a minute."""
    with tempfile.TemporaryDirectory() as folder:
        socket = Path(folder) / "socket"
        options: timing.Command = ["--port", "0", "--unixsocket", socket, "--save", ""]
        quiet = subprocess.DEVNULL
        with subprocess.Popen(
            [*command, *options], cwd=folder, stdout=quiet, stderr=quiet
        ) as server:
            while not socket.exists() and server.poll() is None:
                time.sleep(0.01)
            start = time.perf_counter()
            load = ["-n", str(REQUESTS), "-P", "16", "-t", "set,get,lpush,lpop"]
            subprocess.check_output(["redis-benchmark", "-s", socket, *load])
            minutes = (time.perf_counter() - start) / 60
            subprocess.check_output(["redis-cli", "-s", socket, "shutdown"])
            clients = timing.children_cpu_seconds()
        return timing.children_cpu_seconds() - clients, timing.size_of(Path(folder)) / 1e6 / minutes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path, metavar="SOURCE")
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    record = arguments.build.resolve() / "bin" / "babelcall-record"
    flags = subprocess.check_output([record, "--print-flags"], text=True).strip()
    with tempfile.TemporaryDirectory() as folder:
        ours = build_redis(arguments.source, Path(folder) / "ours", flags)
        theirs = build_redis(arguments.source, Path(folder) / "theirs", "-pg")
        commands: dict[str, timing.Command] = {
            "Not recorded": [ours],
            "`--min-duration 1ms`": [record, "--functions", "--min-duration=1ms", ours],
            "`uftrace record -t 1ms`": ["uftrace", "record", "--no-libcall", "-t", "1ms", theirs],
        }
        runs = [[serve(each) for each in commands.values()] for _ in range(arguments.runs)]
    print("| Redis | CPU s | MB a minute |\n|---|--:|--:|")
    for name, results in zip(commands, zip(*runs, strict=True), strict=True):
        cpu, size = map(statistics.median, zip(*results, strict=True))
        print(f"| {name} | {cpu:.2f} | {size:.2f} |")


if __name__ == "__main__":
    main()
