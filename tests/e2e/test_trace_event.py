from decimal import Decimal

import profiles
import pytest
import traces
from harness import MOJO_FILES, OUROBOROS_FILES, expected, params
from trace_events import Trace
from views import (
    CONTROLS,
    HOSTILE,
    NATIVE,
    OVERFLOW,
    hostile_calls,
    hostile_profile,
    mojo2austin_samples,
    profile,
    recursion,
    shop_calls,
    through_ctf,
    view,
)


def test_calls_have_times_arguments_and_results(tmp_path):
    trace = Trace(shop_calls(tmp_path))
    assert trace.start == traces.nanoseconds(traces.stamp(0))
    assert trace.processes == {1: "process 1 (debug.info)"}
    assert [(s["thread"], s["depth"], s["name"], s["ts"], s["dur"]) for s in trace.slices] == [
        ("1.1", 0, "main", 0, 100_000),
        ("1.2", 0, "parse", 0, 100_000),
        ("1.1", 1, "load", 10_000, 60_000),
        ("1.1", 2, "parse", 20_000, 40_000),
        ("1.1", 1, "parse", 75_000, 20_000),
    ]
    assert trace.slices[2]["args"] == {
        "call_id": "3",
        "args": "'a.csv'",
        "kwargs": "strict=True",
        "outcome": "returned",
        "result": "3",
        "duration_ns": 60_000_000,
    }
    assert trace.slices[4]["args"]["exception"] == "ValueError: empty"


@pytest.mark.parametrize("path", OUROBOROS_FILES)
def test_every_call_is_a_slice(path):
    required, trace = expected(path)["required"], Trace(path)
    outcomes = trace.outcomes()
    assert len(trace.slices) == required["entries"]
    assert outcomes["raised"] == required["raised"]
    assert outcomes["unfinished"] == len(required["in_flight_ids"])
    assert len(trace.phase("i")) == required["orphan_exits"]


@pytest.mark.parametrize("path", MOJO_FILES)
def test_every_profile_nests(path):
    assert bool(Trace(path).slices) == (expected(path)["frames"] > 0)


@pytest.mark.parametrize("name", ["v3_timeline_cpu", "v3_a4_multiprocess_cpu", "v1_wall_threads"])
def test_slices_cover_the_sampled_time_and_no_more(name):
    samples = mojo2austin_samples(profile(name))
    with_frames = sum(time for stack, time in samples if stack.count(";") > 1)
    slices = Trace(profile(name)).slices
    drawn = sum(item["dur"] for item in slices if item["depth"] == 0)
    delays = Decimal(2 * len(slices)) / 1000
    # Samples without frames may be bridged.
    assert with_frames - delays <= drawn <= sum(time for _, time in samples) + delays


def test_a_native_recording_keeps_its_nanoseconds():
    trace = Trace(NATIVE)
    assert len(trace.slices) == expected(NATIVE)["entries"]
    assert len(trace.threads) == expected(NATIVE)["threads"] and len(trace.processes) == 2
    assert any(item["ts"] % 1 for item in trace.slices)


def test_discarded_events_are_marked():
    trace = Trace(OVERFLOW)
    discarded = sum(event["args"]["events"] for event in trace.phase("i") if event["cat"] == "loss")
    entries = sum("resumed" not in item["args"] for item in trace.slices)
    exits = trace.outcomes()["returned"]
    assert entries + exits + discarded == expected(OVERFLOW)["events_emitted"]
    assert max(item["depth"] for item in trace.slices) == 1


def test_tasks_are_threads_of_their_own():
    path = profile("v4_synth_tasks")
    tasks = {task["name"] or f"task {task['id']}" for task in expected(path)["tasks"]}
    assert set(Trace(path).threads.values()) == tasks | {"MainThread", "logger"}


@pytest.mark.parametrize("name", ["v3_memory", "v3_full"])
def test_the_memory_counter_adds_up_the_changes(name):
    sizes = [event["args"]["bytes"] for event in Trace(profile(name)).phase("C")]
    assert sizes[0] == 0
    assert sizes[-1] == sum(thread["memory"] for thread in expected(profile(name))["threads"])


def test_inputs_mix_and_come_back_from_ctf(tmp_path):
    inputs = [profile("v4_synth_tasks"), shop_calls(tmp_path), NATIVE]
    mixed = Trace(*inputs)
    assert len(mixed.slices) == sum(len(Trace(path).slices) for path in inputs)
    assert Trace(through_ctf(tmp_path, *inputs)).events == mixed.events
    assert Trace(inputs[0], *params(frames="inline"), *inputs[1:]).events == mixed.events


def test_a_profile_and_a_call_trace_of_one_process_share_it(tmp_path):
    path = tmp_path / "same.mojo"
    path.write_bytes(profiles.header() + profiles.sample(1, definitions=profiles.frame(1, "f")))
    trace = Trace(path, shop_calls(tmp_path))
    assert list(trace.processes) == [1] and set(trace.threads.values()) == {"main", "1.1", "1.2"}


def test_a_trimmed_profile_starts_at_its_first_sample():
    slices = Trace(profile("v1_wall_threads"), "--begin=0.5", "--end=0.6").slices
    assert 480_000 < min(item["ts"] for item in slices) <= 500_000
    assert 580_000 < max(item["ts"] + item["dur"] for item in slices) <= 600_000


def test_hostile_text_stays_text(tmp_path):
    calls = hostile_calls(tmp_path)
    assert not set(view("trace-event", calls, hostile_profile(tmp_path))) & set(CONTROLS)
    assert [
        (item["name"], item["thread"], item["args"]["args"], item["args"]["exception"])
        for item in Trace(calls).slices[:-1]
    ] == [(text,) * 4 for text in HOSTILE]


def test_begins_and_ends_at_one_instant_are_a_nanosecond_apart(tmp_path):
    path = tmp_path / "equal-times.mojo"
    frames = [profiles.frame(*each) for each in enumerate(["main", "setup", "serve"], 1)]
    first = profiles.sample(1, 2, definitions=b"".join(frames))
    path.write_bytes(profiles.header() + first + profiles.sample(1, 3))
    slices = Trace(path).slices
    assert [(s["name"], s["depth"], (s["ts"] - slices[0]["ts"]) * 1000) for s in slices] == [
        ("main (a.py)", 0, 0),
        ("setup (a.py)", 1, 1),
        ("serve (a.py)", 1, 1_000_001),
    ]


def test_slices_carry_file_and_line_and_namesakes_differ_from_the_start(tmp_path):
    path = tmp_path / "namesakes.mojo"
    files = ["/shop/orders/models.py", "/shop/users/models.py"]
    first, second = (
        profiles.sample(key, definitions=profiles.frame(key, "save", file))
        for key, file in enumerate(files, 1)
    )
    path.write_bytes(profiles.header() + first + second)
    assert [(item["name"], item["args"]) for item in Trace(path).slices] == [
        ("save (orders/models.py)", {"file": files[0], "line": 1}),
        ("save (users/models.py)", {"file": files[1], "line": 1}),
    ]


@pytest.mark.parametrize("depth, cut", [(512, 0), (513, 1), (600, 88)])
def test_slices_below_depth_512_are_cut_with_a_mark_and_a_warning(tmp_path, depth, cut):
    trace = Trace(recursion(tmp_path, depth))
    assert [item["depth"] for item in trace.slices] == list(range(512))
    assert trace.slices[-1]["args"].get("slices_cut_below", 0) == cut
    assert [event["cat"] for event in trace.phase("i")] == ["cut"] * bool(cut)
    assert (f"Cut {cut} slice(s) below depth 512" in trace.messages) == bool(cut)


def test_an_input_that_stopped_early_is_marked(tmp_path):
    path = shop_calls(tmp_path)
    assert Trace(path).is_complete
    path.write_text(path.read_text() + "not a record\n")
    trace = Trace(path, *params(strict=True), status=1)
    assert not trace.is_complete
    assert [(e["name"], e["ts"]) for e in trace.phase("i")] == [("input stopped early", 100_000)]
