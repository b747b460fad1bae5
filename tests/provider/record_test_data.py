"""Makes the recordings in tests/data/lttng again. tests/data/README.md has the command."""

import importlib
import json
import shutil
import sys
import time
from pathlib import Path

TESTS = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(TESTS / "e2e"))
# Imported by name, since that module has no types to check.
lttng = importlib.import_module("lttng")

BURSTS = 6
CALLS_PER_BURST = 500


def keep(recorded: Path, name: str, expected: str) -> None:
    destination = TESTS / "data" / "lttng" / name
    shutil.rmtree(destination, ignore_errors=True)
    (metadata,) = recorded.rglob("metadata")
    shutil.copytree(metadata.parent, destination, copy_function=shutil.copyfile)
    for folder in (destination, destination / "index"):
        folder.chmod(0o755)
    destination.with_suffix(".expected.json").write_text(expected)


def main(programs: Path) -> None:
    with lttng.session_daemon() as sessiond:
        with sessiond.recording(sessiond.home / "calls") as recording:
            expected = sessiond.run(programs / "workload")
        keep(recording.path, "calls", expected)

        small = ["--subbuf-size=4096", "--num-subbuf=2", "--read-timer=100000"]
        with (
            sessiond.recording(sessiond.home / "overflow", channel=small) as recording,
            sessiond.start(programs / "stepper") as stepper,
        ):
            lttng.tell(stepper, None)
            lttng.tell(stepper, "enter")
            for _ in range(BURSTS):
                lttng.tell(stepper, f"add {CALLS_PER_BURST}")
                time.sleep(0.3)
            lttng.tell(stepper, "leave")
        calls = {"add": BURSTS * CALLS_PER_BURST, "nest": 1}
        made = {"calls_made": calls, "events_emitted": 2 * sum(calls.values()), "threads": 1}
        keep(recording.path, "overflow", json.dumps(made, indent=2) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]) / "tests" / "provider")
