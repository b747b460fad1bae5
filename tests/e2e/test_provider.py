"""The provider under real LTTng daemons."""

import json
import os
import re
import subprocess
import uuid
from collections import Counter, defaultdict

import pytest
from harness import BUILD, DATA, events, named, run
from lttng import EVENTS, TIMEOUT, tell

pytest_plugins = ["lttng"]

WORKLOAD = BUILD / "tests" / "provider" / "workload"
STEPPER = BUILD / "tests" / "provider" / "stepper"
ENTRY, EXIT = "ouroboros:call_entry", "ouroboros:call_exit"
RAISED = 1


def tally(recorded):
    """The counts that workload.cpp prints, worked out from events that must nest in each thread."""
    stacks = defaultdict(list)
    functions = defaultdict(Counter)
    for event in recorded:
        stack = stacks[event["thread"]]
        if event["@name"] == ENTRY:
            stack.append(event)
            continue
        entry = stack.pop()
        assert (event["call_id"], event["function"]) == (entry["call_id"], entry["function"])
        assert event["duration_ns"] <= event["@time"] - entry["@time"]
        functions[event["function"]].update(calls=1, raised=int(event["outcome"] == RAISED))
    return {
        "functions": {name: dict(counts) for name, counts in functions.items()},
        "entries": len({entry["call_id"] for entry in named(recorded, ENTRY)}),
        "calls": sum(counts["calls"] for counts in functions.values()),
        "raised": sum(counts["raised"] for counts in functions.values()),
        "threads": len(stacks),
        "in_flight": [entry["function"] for stack in stacks.values() for entry in stack],
    }


def discarded(trace):
    """How many events the stock sink says that LTTng discarded."""
    warnings = run(trace, stdout=subprocess.DEVNULL).stderr
    return sum(map(int, re.findall(r"discarded (\d+) event", warnings)))


def processes(recorded):
    return {int(event["thread"].split(".")[0]) for event in recorded}


def finish(stepper):
    stepper.stdin.close()
    assert stepper.wait(TIMEOUT) == 0


@pytest.mark.parametrize("buffers", ["--buffers-uid", "--buffers-pid"])
def test_a_threaded_forking_program_is_recorded_whole(sessiond, tmp_path, buffers):
    with sessiond.recording(tmp_path, channel=[buffers, "--blocking-timeout=inf"]):
        made = json.loads(sessiond.run(WORKLOAD))
    recorded = events(tmp_path)

    assert tally(recorded) == made
    assert len(processes(recorded)) == 2
    entries = named(recorded, ENTRY)
    assert {uuid.UUID(entry["call_id"]).version for entry in entries} == {4}
    assert {entry["cpu"] for entry in entries} <= os.sched_getaffinity(0)
    assert ('"thé", [12, 30, 18]', "express=true") in {(e["args"], e["kwargs"]) for e in entries}
    averages = {exit["value"] for exit in named(recorded, EXIT) if exit["function"] == "average"}
    assert averages == {"20", "7.5", "std::domain_error: no values"}


def test_a_snapshot_shows_the_call_that_never_returned(sessiond, tmp_path):
    with (
        sessiond.recording(tmp_path, mode=["--snapshot"], channel=[]) as recording,
        sessiond.start(WORKLOAD, "--hang") as program,
    ):
        made = json.loads("".join(iter(program.stdout.readline, "}\n")) + "}")
        recording.snapshot()
        assert program.poll() is None
    recorded = events(tmp_path)

    assert tally(recorded) == made
    assert (recorded[-1]["function"], recorded[-1]["args"]) == ("shop::wait_forever", '"stock"')


def test_events_that_overflow_the_buffers_are_counted(sessiond, tmp_path):
    # The consumer empties 8 KiB ten times a second, and the program writes 20 MB.
    small = ["--subbuf-size=4096", "--num-subbuf=2", "--read-timer=100000"]
    with sessiond.recording(tmp_path, channel=small) as recording:
        with sessiond.start(STEPPER) as stepper:
            tell(stepper, None)
            tell(stepper, "add 100000")
            # A loss is written in the next packet, and stopping makes room for one.
            recording.stop()
            recording.start()
            tell(stepper, "add 1")
            finish(stepper)
    recorded = events(tmp_path)

    assert 0 < len(recorded) < 200_000
    assert len(recorded) + discarded(tmp_path) == 200_002
    arguments = {entry["call_id"]: entry["args"] for entry in named(recorded, ENTRY)}
    paired = [exit for exit in named(recorded, EXIT) if exit["call_id"] in arguments]
    assert paired
    assert all(arguments[exit["call_id"]] == f"{exit['value']}, 0" for exit in paired)


def test_a_recording_may_start_and_stop_in_mid_call(sessiond, tmp_path):
    with (
        sessiond.recording(tmp_path, start=False) as recording,
        sessiond.start(STEPPER) as stepper,
    ):
        tell(stepper, None)
        tell(stepper, "enter")
        recording.start()
        for command in ("add 1", "leave", "enter"):
            tell(stepper, command)
        recording.stop()
        for command in ("add 1", "leave"):
            tell(stepper, command)
        finish(stepper)

    seen = [(event["@name"], event["function"]) for event in events(tmp_path)]
    assert seen == [(ENTRY, "add"), (EXIT, "add"), (ENTRY, "nest")]


@pytest.mark.parametrize(("preload", "expected_events"), [("liblttng-ust-fork.so.1", 6), ("", 0)])
def test_a_child_hears_of_a_later_recording_with_lttngs_preload(
    sessiond, tmp_path, preload, expected_events
):
    env = {"LD_PRELOAD": preload, "ASAN_OPTIONS": "verify_asan_link_order=0:detect_leaks=0"}
    with sessiond.start(STEPPER, env=env) as stepper:
        tell(stepper, None)
        child = tell(stepper, "daemon")
        with sessiond.recording(tmp_path):
            tell(stepper, "add 3")
        finish(stepper)

    threads = [event["thread"] for event in events(tmp_path)]
    assert threads == [f"{child}.{child}"] * expected_events


@pytest.mark.parametrize("preload", ["", "liblttng-ust-fork.so.1"], ids=["alone", "preloaded"])
def test_children_of_a_busy_program_have_their_own_ids_and_can_exit(sessiond, tmp_path, preload):
    # ASan would rather come before any preloaded library. LeakSanitizer, in a child, cannot see
    # the memory of the parent's threads.
    env = {"LD_PRELOAD": preload, "ASAN_OPTIONS": "verify_asan_link_order=0:detect_leaks=0"}
    with sessiond.recording(tmp_path, events=[EVENTS, '--filter=function == "add"']):
        sessiond.run(STEPPER, input="add 1\nforks 20\nadd 1\n", env=env)
    recorded = events(tmp_path)

    counts = tally(recorded)
    assert (counts["entries"], counts["calls"], len(processes(recorded))) == (22, 22, 21)


def test_a_signal_handler_may_make_calls(sessiond, tmp_path):
    with sessiond.recording(tmp_path):
        sessiond.run(STEPPER, input="alarms 200\n")
    counts = tally(events(tmp_path))

    assert counts["functions"]["on_alarm"]["calls"] >= 200
    assert counts["entries"] == counts["calls"]


def test_lttng_can_keep_only_the_calls_that_raised(sessiond, tmp_path):
    with sessiond.recording(tmp_path, events=[EXIT, f"--filter=outcome == {RAISED}"]):
        made = json.loads(sessiond.run(WORKLOAD))
    assert [event["outcome"] for event in events(tmp_path)] == [RAISED] * made["raised"]


def test_the_stored_recordings_hold_what_their_programs_did():
    calls, overflow = DATA / "lttng" / "calls", DATA / "lttng" / "overflow"
    assert tally(events(calls)) == json.loads(calls.with_suffix(".expected.json").read_text())
    emitted = json.loads(overflow.with_suffix(".expected.json").read_text())["events_emitted"]
    assert len(events(overflow)) + discarded(overflow) == emitted
