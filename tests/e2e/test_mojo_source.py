"""source.mojo.file on real recordings, against what other readers found in them."""

import json
import os
import shutil
from collections import Counter, defaultdict

import profiles
import pytest
from harness import (
    DATA,
    JSON_SINK,
    MOJO_FILES,
    UPSTREAM_MOJO_FILES,
    companion,
    events,
    expected,
    named,
    params,
    parse_events,
    run,
)

MOJO = DATA / "mojo"
WITH_TRUTH = [
    path
    for path in MOJO_FILES
    if companion(path, ".truth.json").exists() and "cpu" not in path.name
]


def samples_of(*args):
    return named(events(*args), "mojo:sample")


@pytest.mark.parametrize("path", MOJO_FILES + UPSTREAM_MOJO_FILES)
def test_each_recording_gives_its_expected_figures(path):
    want = expected(path)
    result = run(path, *JSON_SINK)
    got = parse_events(result.stdout)
    samples = named(got, "mojo:sample")

    assert [[e["key"], e["value"]] for e in named(got, "mojo:metadata")] == want["metadata"]
    assert len(samples) == want["samples"]
    threads = defaultdict(Counter)
    for s in samples:
        threads[s["pid"], s["iid"], s["thread"]].update(
            samples=1, time=s["time_us"], memory=s["memory_bytes"], gc=s["gc"], idle=s["idle"]
        )
    assert {key: dict(totals) for key, totals in threads.items()} == {
        (t["pid"], t["iid"] or 0, t["thread"]): {
            name: t[name] for name in ("samples", "time", "memory", "gc", "idle")
        }
        for t in want["threads"]
    }

    facts = want["independent"]
    kinds = Counter(frame["kind"] for s in samples for frame in s["frames"])
    assert (kinds[0] + kinds[1], kinds[2]) == (want["frames"], facts["kernel_frames"])
    assert sum(s["invalid"] for s in samples) == facts["invalid_frame_events"]
    assert ("cut short" in result.stderr) == (facts["cut_event_offset"] is not None)
    if samples and ["mode", "memory"] not in want["metadata"]:
        assert samples[-1]["@time"] == facts["round_clock_end_us"] * 1000


@pytest.mark.parametrize("path", MOJO_FILES)
def test_only_native_recordings_have_native_frames(path):
    has_native = any(f["kind"] == 1 for s in samples_of(path) for f in s["frames"])
    assert has_native == ("native" in path.name or "edges" in path.name)


def test_tasks_match_an_independent_decoder():
    path = MOJO / "v4_synth_tasks.mojo"
    want, got = expected(path), events(path)
    for task in want["tasks"]:
        reports = [e for e in named(got, "mojo:task_stack") if e["task_id"] == task["id"]]
        running = [e for e in named(got, "mojo:sample") if e["task_id"] == task["id"]]
        assert len(reports) == task["reports"]
        assert reports[0]["name"] == (task["name"] or "")
        assert sum(len(e["frames"]) for e in reports) == task["frames"]
        assert (reports[-1]["frames"] == []) == task["gone"]
        assert len(running) == task["running_samples"]
        assert sum(e["time_us"] for e in running) == task["running_time"]
    edges = [
        [e["task_id"], waiter]
        for e in named(got, "mojo:task_waiters")
        for waiter in e["waiters"] or [0]
    ]
    assert edges == want["task_waiter_events"]


@pytest.mark.parametrize("path", WITH_TRUTH)
def test_the_clock_follows_the_programs_own(path):
    samples = samples_of(path)
    truth = json.loads(companion(path, ".truth.json").read_text())
    errors = []
    for entry in truth:
        sample = samples[entry["first_sample_index"]]
        assert entry["function"] in [frame["function"] for frame in sample["frames"]]
        errors.append(sample["@time"] / 1000 - entry["entered_us"])
    # The recording starts before the program's clock does, so only differences count.
    middle = sorted(errors)[len(errors) // 2]
    allowed_ms = 100 if "multiprocess" in path.name else 45 if "full" in path.name else 15
    assert max(abs(error - middle) for error in errors) <= allowed_ms * 1000


def test_memory_mode_advances_by_the_interval():
    path = MOJO / "v3_memory.mojo"
    interval = int(dict(expected(path)["metadata"])["interval"]) * 1000
    times = [s["@time"] for s in samples_of(path)]
    assert times == [interval * (i + 1) for i in range(len(times))]


def test_equal_stack_ids_mean_equal_stacks():
    stacks = {}
    for sample in samples_of(MOJO / "v3_a4_rekey.mojo"):
        assert stacks.setdefault(sample["stack_id"], sample["frames"]) == sample["frames"]
    assert len(stacks) == len({json.dumps(frames) for frames in stacks.values()}) > 1


@pytest.mark.parametrize("name", ["v4_synth_tasks", "v3_native_kernel", "v3_multiprocess"])
def test_frame_ids_stand_for_the_inline_frames(name):
    path = MOJO / f"{name}.mojo"
    frames, expanded = {}, []
    for event in events(path, *params(frames="ids")):
        if event["@name"] == "mojo:frame":
            frames[event["id"]] = {k: v for k, v in event.items() if k[0] != "@" and k != "id"}
            continue
        if "frames" in event:
            event["frames"] = [frames[number] for number in event["frames"]]
        expanded.append(event)
    assert expanded == events(path)


@pytest.mark.parametrize("name", ["v4_synth_tasks", "v3_native_kernel", "v3_multiprocess"])
@pytest.mark.parametrize("sink", ["calls.report", "calls.speedscope", "calls.pprof", "mojo.file"])
def test_the_form_of_frames_leaves_no_trace_in_a_view(name, sink):
    path = MOJO / f"{name}.mojo"
    inline = run(path, *params(frames="inline"), "-c", f"sink.{sink}").stdout
    assert run(path, "-c", f"sink.{sink}").stdout == inline


def test_frames_are_inline_where_they_can_be_seen_or_trimmed(tmp_path):
    path = MOJO / "v3_gc.mojo"
    run(path, "-c", "sink.calls.ctf", *params(path=tmp_path / "out"))
    assert not named(events(tmp_path / "out"), "mojo:frame")
    assert b"mojo:frame" not in run(path).stdout
    trimmed = ("--begin=0.05", "-c", "sink.calls.collapsed")
    assert run(path, *trimmed).stdout == run(path, *params(frames="inline"), *trimmed).stdout != b""


def test_start_time_moves_the_profile():
    path = MOJO / "v3_gc.mojo"
    moved = events(path, *params(start_time="2026-01-01T03:00:00.5+03:00"))
    start = 1767225600_500_000_000
    assert [e["@time"] - start for e in moved] == [e["@time"] for e in events(path)]


@pytest.mark.parametrize("name", ["v3_timeline_cpu", "v3_sigkill"])
def test_mtime_is_when_the_recording_ended(name, tmp_path):
    path = shutil.copy(MOJO / f"{name}.mojo", tmp_path)
    os.utime(path, (0, 1767225600))
    want = expected(MOJO / f"{name}.mojo")
    length_us = int(dict(want["metadata"]).get("duration", 0))
    length_us = length_us or want["independent"]["round_clock_end_us"]
    assert events(path, *params(start_time="mtime"))[0]["@time"] == (
        1767225600 * 10**9 - length_us * 1000
    )


def test_strict_refuses_a_cut_file_after_reading_it():
    path = MOJO / "v3_sigkill.mojo"
    result = run(path, *params(strict=True), *JSON_SINK, status=1)
    assert f"byte {expected(path)['independent']['cut_event_offset']}" in result.stderr
    assert parse_events(result.stdout) == events(path)


def test_corruption_comes_after_everything_before_it(tmp_path):
    whole = (MOJO / "v3_gc.mojo").read_bytes()
    path = tmp_path / "bad.mojo"
    path.write_bytes(whole + b"\x63" + whole)
    result = run(path, *JSON_SINK, status=1)
    assert f"bad.mojo`, byte {len(whole)}: unknown event 99" in result.stderr
    assert parse_events(result.stdout) == events(MOJO / "v3_gc.mojo")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"MOJ\x05\x01a\0b\0", "byte 3: unknown MOJO version 5"),
        (b"MOJ\x50", "byte 3: unknown MOJO version -16"),
    ],
)
def test_what_is_not_a_known_mojo_is_named(content, message, tmp_path):
    (tmp_path / "profile").write_bytes(content)
    assert message in run(tmp_path / "profile", status=1).stderr


def test_two_joined_files_are_named_as_the_cause(tmp_path):
    one = profiles.header() + profiles.sample(1, definitions=profiles.frame(1, "f"))
    (tmp_path / "joined").write_bytes(one + one)
    result = run(tmp_path / "joined", *JSON_SINK, status=1)
    assert f"byte {len(one)}: another MOJO file starts here" in result.stderr
    assert len(named(parse_events(result.stdout), "mojo:sample")) == 1
