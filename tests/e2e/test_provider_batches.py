"""`babelcall:*` batches, from real programs through a real LTTng to the views."""

import json
import os
import re
import signal
import subprocess
import time
from collections import Counter
from pathlib import Path

import pytest
from harness import DATA, component, events, named, run
from live import watching
from lttng import TIMEOUT, tell
from provider import ENTRY, EXAMPLES, EXIT, PROGRAMS, call
from waiting import wait_until

pytest_plugins = ["lttng", "provider"]

BATCHES = ["babelcall:*"]
BATCH = "babelcall:batch"
EXPAND = component("filter.calls.expand")


@pytest.fixture(scope="module")
def marked(installed, tmp_path_factory):
    program = tmp_path_factory.mktemp("marked") / "batched"
    installed.compile("cc", PROGRAMS / "batched.c", program, "-pthread")
    return program


@pytest.fixture(scope="module")
def instrumented(installed, tmp_path_factory):
    """The same with no marks, beside two libraries that only its run path leads to."""
    folder = tmp_path_factory.mktemp("instrumented")
    for name in ("first", "other"):
        options = ["-finstrument-functions", "-shared", "-fPIC", "-o", folder / f"{name}.so"]
        call("cc", "-xc", "-", *options, input=f"void {name}(void) {{}}")
    options = ["-finstrument-functions", "-DBABELCALL_DISABLE", "-pthread", "-Wl,-rpath,$ORIGIN"]
    installed.compile("cc", PROGRAMS / "batched.c", folder / "batched", *options)
    return folder / "batched"


@pytest.fixture(params=["marked", "instrumented"])
def program(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="module")
def preload(installed):
    return {"LD_PRELOAD": str(installed.library.with_name("libbabelcall-functions.so.0"))}


def report(*pipeline):
    return json.loads(run(*pipeline, *component("sink.calls.report", format="json")).stdout)


def calls(summary):
    return {each["function"]: each["calls"] for each in summary["functions"]}


def in_flight(summary):
    return sorted((each["function"], each["args"], each["state"]) for each in summary["in_flight"])


def without_identity(recorded):
    keys = ("@name", "function", "args", "kwargs", "value", "outcome")
    return [[event.get(key) for key in keys] for event in recorded]


def both_ways(sessiond, folder, *command):
    for name, pattern in [("events", "ouroboros:*"), ("batches", BATCHES[0])]:
        with sessiond.recording(folder / name, events=[pattern]):
            sessiond.run(*command)
    assert {event["@name"] for event in events(folder / "batches")} == {BATCH}
    return events(folder / "events"), events(folder / "batches", *EXPAND)


def test_c_marks_give_the_same_calls_and_values_both_ways(marked, sessiond, tmp_path):
    ordinary, expanded = both_ways(sessiond, tmp_path, marked, "formats", "é" * 300)
    assert len(ordinary) == 16
    assert without_identity(expanded) == without_identity(ordinary)


def test_cpp_marks_give_the_same_calls_and_values_both_ways(installed, sessiond, tmp_path):
    installed.compile("g++", EXAMPLES / "cpp" / "stats.cpp", tmp_path / "stats")
    ordinary, expanded = both_ways(sessiond, tmp_path, tmp_path / "stats")
    assert "std::domain_error: no values" in [event.get("value") for event in ordinary]
    assert without_identity(expanded) == without_identity(ordinary)


def test_wrapped_code_gives_the_same_calls_and_values_both_ways(installed, sessiond, tmp_path):
    benchmark = PROGRAMS.parents[1] / "benchmark" / "provider"
    sources = [benchmark / "wrapped_c.c", tmp_path / "wrapped", benchmark / "loop.c"]
    installed.compile("cc", *sources, "-pthread")
    ordinary, expanded = both_ways(sessiond, tmp_path, tmp_path / "wrapped", 2000)
    assert len(ordinary) == 5000
    assert without_identity(expanded) == without_identity(ordinary)


def test_a_program_built_with_the_released_headers_writes_batches(installed, sessiond, tmp_path):
    headers = f"-I{DATA / 'released' / 'cab6dfd' / 'include'}"
    installed.compile("cc", EXAMPLES / "c" / "gcd.c", tmp_path / "gcd", headers)
    ordinary, expanded = both_ways(sessiond, tmp_path, tmp_path / "gcd")
    assert ordinary
    assert without_identity(expanded) == without_identity(ordinary)


def test_functions_give_the_same_calls_both_ways(installed, instrumented, tmp_path):
    stacks = []
    for name, options in [("events", []), ("batches", ["--fast"])]:
        command = [instrumented, "threads"]
        call(installed.record, "-o", tmp_path / name, "--functions", *options, *command)
        recorded = events(tmp_path / name, *EXPAND)
        stacks.append(Counter((each["@name"], each.get("function")) for each in recorded))
    assert stacks[0][ENTRY, "add"] == 3200
    assert stacks[1] == {key: count for key, count in stacks[0].items() if key[1]}


def test_a_recording_of_all_events_has_each_call_once(marked, sessiond, tmp_path):
    with sessiond.recording(tmp_path, events=["--all"]):
        sessiond.run(marked, "calls", 10)
    assert calls(report(tmp_path)) == {"add": 10}


def test_a_function_that_is_marked_too_counts_once_with_its_values(installed, tmp_path):
    options = ["-pthread", "-finstrument-functions"]
    installed.compile("cc", PROGRAMS / "batched.c", tmp_path / "both", *options)
    call(installed.record, "--fast", "--functions", "./both", "calls", 5000, cwd=tmp_path)
    assert calls(report(tmp_path / "trace")) == {"main": 1, "calls": 1, "add_up_to": 1, "add": 5000}
    last = named(events(tmp_path / "trace", *EXPAND), ENTRY)[-1]
    assert (last["function"], last["args"]) == ("add", "4999, 1")


def test_record_loses_nothing_however_a_program_ends(installed, marked, tmp_path):
    endings = ["crash", "exec", "exit", "kill"]
    script = "ulimit -c 0; " + "; ".join(f"{marked} end {how}" for how in endings)
    call(installed.record, "--fast", "sh", "-c", script + "; true", cwd=tmp_path)

    for pipeline in ([], EXPAND):
        summary = report(tmp_path / "trace", *pipeline)
        assert calls(summary)["add"] == 4 * 5000 + 3000
        assert summary["discarded"] == 0
        states = {how: "process_ended" if how == "exec" else "running" for how in endings}
        expected = [("end_by", how, state) for how, state in states.items()]
        expected += [("end", "7", state) for state in states.values()]
        assert in_flight(summary) == sorted(expected)


def test_record_loses_nothing_of_a_busy_program_that_is_killed(installed, stepper, tmp_path):
    command = [installed.record, "--fast", stepper]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=tmp_path, **pipes) as record:
        pid = tell(record, None)
        tell(record, "add 100000")
        print("add 2000000000", file=record.stdin, flush=True)
        os.kill(pid, signal.SIGKILL)
        assert record.wait(TIMEOUT) == 128 + signal.SIGKILL
    summary = report(tmp_path / "trace")
    assert calls(summary)["add"] >= 100_000
    assert summary["discarded"] == summary["orphan_exits"] == 0


def test_a_plain_session_has_all_on_exit(marked, sessiond, tmp_path):
    with sessiond.recording(tmp_path, events=BATCHES):
        sessiond.run(marked, "end", "exit")
    summary = report(tmp_path)
    assert calls(summary)["add"] == 5000
    assert in_flight(summary) == [("end", "7", "running"), ("end_by", "exit", "running")]


def test_a_hung_call_shows_while_it_hangs(marked, sessiond, tmp_path):
    def shows():
        recording.snapshot()
        latest = max(tmp_path.iterdir(), key=lambda path: int(path.name.split("-")[-1]))
        return ("end_by", "hang", "running") in in_flight(report(latest))

    with (
        sessiond.recording(tmp_path, ["--snapshot"], [], BATCHES) as recording,
        sessiond.start(marked, "end", "hang") as hung,
    ):
        hung.stdout.readline()
        wait_until(shows, "the hung call showed")


def test_a_live_reader_sees_a_hung_call_at_its_true_time(stepper, sessiond, relayd):
    with (
        sessiond.recording(mode=relayd.live_mode(), events=BATCHES) as recording,
        sessiond.start(stepper) as process,
    ):
        tell(process, None)
        source = ["--input-format=lttng-live", relayd.url(recording)]
        with watching(*source, *EXPAND) as watcher:
            wait_until(lambda: relayd.readers() == 1, "the reader attached")
            # Only the first batch shows a live reader that it must wait for others.
            tell(process, "add 1")
            watcher.take(2)
            tell(process, "enter")
            after = time.time_ns()
            (entry,) = watcher.take(1)
    assert (entry["function"], entry["args"]) == ("nest", "1")
    assert entry["@time"] < after + 5_000_000


def test_threads_that_end_and_children_lose_nothing(program, preload, sessiond, tmp_path):
    with sessiond.recording(tmp_path, events=BATCHES):
        sessiond.run(program, "threads", env=preload)
    recorded = events(tmp_path, *EXPAND)
    times = [event["@time"] for event in recorded]
    assert times == sorted(times)
    entries = named(recorded, ENTRY)
    sums = Counter(entry["thread"] for entry in entries if entry["function"] == "add")
    assert list(sums.values()) == [100] * 32
    assert sorted(Counter(thread.split(".")[0] for thread in sums).values()) == [8, 24]
    assert {each["thread"] for each in entries if each["function"] == "farewell"} == set(sums)


@pytest.mark.parametrize("how", ["return", "jump"])
def test_signal_handlers_may_interrupt_any_record(program, preload, sessiond, tmp_path, how):
    with sessiond.recording(tmp_path, events=BATCHES):
        sums, signals = map(int, sessiond.run(program, "signals", how, env=preload).split())
    summary = report(tmp_path)
    assert calls(summary)["count_signal"] == signals
    assert summary["discarded"] == summary["orphan_exits"] == 0
    assert sums <= calls(summary).get("add", 0) <= sums + (signals if how == "jump" else 0)


def test_signal_handlers_may_interrupt_any_record_under_record(installed, marked, tmp_path):
    script = f"{marked} signals return && {marked} signals jump"
    counts = call(installed.record, "--fast", "sh", "-c", script, cwd=tmp_path).stdout.split()
    summary = report(tmp_path / "trace")
    assert calls(summary)["count_signal"] == int(counts[1]) + int(counts[3])
    assert summary["discarded"] == summary["orphan_exits"] == 0


def test_no_signal_handler_is_installed(stepper, preload, sessiond, tmp_path):
    def handled():
        status = Path(f"/proc/{process.pid}/status").read_text()
        return int(re.search(r"SigCgt:\s*(\w+)", status)[1], 16)

    with sessiond.start(stepper) as process:
        tell(process, None)
        before = handled()
    with (
        sessiond.recording(tmp_path, events=BATCHES),
        sessiond.start(stepper, env=preload) as process,
    ):
        tell(process, None)
        tell(process, "add 5000")
        assert handled() == before


def test_times_are_on_lttngs_clock_within_a_microsecond(marked, sessiond, tmp_path):
    with sessiond.recording(tmp_path, events=BATCHES):
        sessiond.run(marked, "times")
    (metadata,) = tmp_path.rglob("metadata")
    offset = int(re.search(rb"\boffset = (\d+);", metadata.read_bytes())[1])
    recorded = events(tmp_path, *EXPAND)
    assert len(recorded) == 6000
    for entry, exit in zip(named(recorded, ENTRY), named(recorded, EXIT), strict=True):
        assert int(entry["args"]) - 1000 <= entry["@time"] - offset <= int(exit["value"]) + 1000
        assert exit["@time"] - offset >= int(exit["value"]) - 1000


def test_a_session_that_starts_late_has_names_and_values(stepper, sessiond, tmp_path):
    with sessiond.start(stepper) as process:
        tell(process, None)
        tell(process, "enter")
        with sessiond.recording(tmp_path, events=BATCHES):
            tell(process, "add 3")
            process.stdin.close()
            assert process.wait(TIMEOUT) == 0
    entries = named(events(tmp_path, *EXPAND), ENTRY)
    assert [(each["function"], each["args"]) for each in entries] == [
        ("add", f"{number}, 1") for number in range(3)
    ]


def test_a_snapshot_that_has_wrapped_has_names_and_counts_the_rest(
    instrumented, preload, sessiond, tmp_path
):
    channel = ["--subbuf-size=32k", "--num-subbuf=2"]
    with sessiond.recording(tmp_path, ["--snapshot"], channel, BATCHES) as recording:
        sessiond.run(instrumented, "calls", 100_000, env=preload)
        recording.snapshot()
    recorded = events(tmp_path, *EXPAND)
    kept = named(recorded, ENTRY) + named(recorded, EXIT)
    assert {event["function"] for event in kept} <= {"main", "calls", "add_up_to", "add"}
    lost = sum(event["count"] for event in named(recorded, "calls:loss"))
    assert lost > 0
    assert len(kept) + lost == 2 * 100_003
    assert report(tmp_path)["discarded"] == lost


@pytest.fixture(scope="module")
def small_packets(marked, sessiond, tmp_path_factory):
    """The bytes of a trace of 10,000 calls, whose largest stream has several packets."""
    folder = tmp_path_factory.mktemp("small")
    with sessiond.recording(folder, [], ["--blocking-timeout=inf", "--subbuf-size=16k"], BATCHES):
        sessiond.run(marked, "calls", 10_000)
    files = [path for path in folder.rglob("*") if path.is_file() and path.suffix != ".idx"]
    return {path.name: path.read_bytes() for path in files}


def altered(files, folder, change):
    largest = max(files, key=lambda name: len(files[name]))
    for name, content in files.items():
        (folder / name).write_bytes(change(content) if name == largest else content)
    return folder


def test_a_lost_packet_spoils_no_other_and_is_counted(small_packets, tmp_path):
    def without_second_packet(content):
        starts = [match.start() for match in re.finditer(re.escape(content[:20]), content)]
        return content[: starts[1]] + content[starts[2] :]

    recorded = events(altered(small_packets, tmp_path, without_second_packet), *EXPAND)
    (loss,) = named(recorded, "calls:loss")
    assert len(recorded) - 1 + loss["count"] == 20_000
    arguments = {entry["call_id"]: entry["args"] for entry in named(recorded, ENTRY)}
    for exit in named(recorded, EXIT):
        assert exit["function"] == "add"
        expected = f"{int(exit['value']) - 1}, 1"
        assert arguments.get(exit["call_id"], expected) == expected


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [(b"%d, %d", b"%n, %s", "unknown conversion"), (b"?S0add", b"?o~add", "a number is cut")],
)
def test_a_damaged_batch_is_refused_with_its_place(small_packets, tmp_path, old, new, message):
    trace = altered(small_packets, tmp_path, lambda content: content.replace(old, new))
    errors = run(trace, "-c", "sink.calls.report", status=1).stderr
    assert re.search(
        rf"batch of thread \d+\.\d+ from record \d+ .* at byte \d+, .*{message}", errors
    )


def test_a_later_version_of_the_format_is_refused(small_packets, tmp_path):
    def with_version_2(content):
        return re.sub(rb"(?s)\x01(.{8}batched\0)", b"\x02\\1", content)

    trace = altered(small_packets, tmp_path, with_version_2)
    assert "version 2 of the format" in run(trace, "-c", "sink.calls.report", status=1).stderr


def test_select_looks_inside_batches(small_packets, tmp_path):
    trace = altered(small_packets, tmp_path, lambda content: content)
    assert calls(report(trace, *component("filter.calls.select", function="add"))) == {
        "add": 10_000
    }
    assert not events(trace, *component("filter.calls.select", function="absent"))


def test_a_call_may_end_on_another_thread(marked, sessiond, tmp_path):
    with sessiond.recording(tmp_path, events=BATCHES):
        sessiond.run(marked, "move")
    entry, exit = events(tmp_path, *EXPAND)
    assert (exit["call_id"], exit["thread"]) == (entry["call_id"], entry["thread"])
    assert (exit["value"], exit["duration_ns"]) == ("back", exit["@time"] - entry["@time"])


def test_libraries_that_share_an_address_keep_their_names(
    instrumented, preload, sessiond, tmp_path
):
    with sessiond.recording(tmp_path, events=BATCHES):
        sessiond.run(instrumented, "libraries", env=preload)
    names = [entry["function"] for entry in named(events(tmp_path, *EXPAND), ENTRY)]
    assert names == ["main", "libraries", "first", "other", "first", "other"]


def test_other_events_stay_inside_the_calls_that_made_them(installed, tmp_path):
    source = """
        #include <lttng/tracef.h>
        void speak(void) { lttng_ust_tracef("hello"); }
        int main(void) { speak(); }
    """
    options = ["-finstrument-functions", "-no-pie", "-llttng-ust"]
    call("cc", "-xc", "-", "-o", "app", *options, input=source, cwd=tmp_path)
    options = ["--fast", "--functions", "--event=lttng_ust_tracef:*"]
    call(installed.record, *options, "./app", cwd=tmp_path)
    recorded = events(tmp_path / "trace", *EXPAND)
    texts = [event.get("function") or event["msg"] for event in recorded]
    assert texts == ["main", "speak", "hello", "speak", "main"]
