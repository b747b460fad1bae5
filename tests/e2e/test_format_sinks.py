"""sink.ouroboros.file and sink.mojo.file: what goes in comes back."""

import gzip
import json
import re
import resource
import signal
import subprocess
from collections import defaultdict

import profiles
import pytest
from harness import (
    DATA,
    MOJO_FILES,
    OUROBOROS_FILES,
    UPSTREAM_MOJO_FILES,
    companion,
    component,
    events,
    expected,
    named,
    params,
    pypi_tool,
    run,
)
from traces import MS, call, nanoseconds, write

MOJO = DATA / "mojo"
KEY_ORDERS = {
    "p t id ci th fn a k",
    "p id fn r d",
    "p id fn x d",
    "p cmd rc out err",
    "p dep ci fn",
}


def through_ctf(path, sink, tmp_path, *options, **values):
    run(path, *options, *component("sink.calls.ctf", path=tmp_path / "ctf"))
    run(tmp_path / "ctf", *component(sink, path=tmp_path / "back", **values))
    return tmp_path / "back"


def records_of(data, strict):
    """The records of a debug.info, with one at the end of a torn line."""
    for line in data.decode(errors="surrogateescape").split("\n"):
        for start in {0, max(line.rfind('{"p":'), 0)}:
            try:
                yield json.loads(line[start:], strict=strict)
                break
            except ValueError:
                assert not (strict and line)


def by_thread(records):
    threads = defaultdict(list)
    for record in records:
        if "th" in record:
            threads[record["th"]].append(record)
    return threads


@pytest.mark.parametrize("path", OUROBOROS_FILES)
def test_a_trace_returns_from_ctf_with_equal_records(path, tmp_path):
    back = through_ctf(path, "sink.ouroboros.file", tmp_path).read_bytes()
    got, want = list(records_of(back, True)), list(records_of(path.read_bytes(), False))

    def canonical(record):
        return json.dumps(record | ({"d": float(record["d"])} if "d" in record else {}))

    assert sorted(map(canonical, got)) == sorted(map(canonical, want))
    assert by_thread(got) == by_thread(want)
    assert {" ".join(record) for record in got} <= KEY_ORDERS
    # Ouroboros's reader splits lines at these too.
    assert not re.search("[\x00-\x09\x0b-\x1f\x85\u2028\u2029]", back.decode(errors="replace"))
    assert b" " not in re.sub(rb'"(?:[^"\\]|\\.)*"', b"", back)


def test_unknown_kinds_and_edges_are_written_back(tmp_path):
    path = tmp_path / "debug.info"
    path.write_bytes(b'{"p":"e","ca":"a","fn":"b"}\n{"p":"new","v":["\\u0000\\"\xff\x1b"]}\n')
    got = run(path, "-c", "sink.ouroboros.file").stdout
    assert got == path.read_bytes().replace(b"\x1b", b"\\u001b")


def test_timezone_rewrites_recorded_times(tmp_path):
    sink = component("sink.ouroboros.file", timezone="Asia/Tokyo")
    first = run(write(tmp_path, call(1, 7)), *sink).stdout.split(b"\n")[0]
    assert json.loads(first)["t"] == "2026-03-01T21:00:00.007"


def test_a_native_recording_becomes_a_debug_info():
    recording = DATA / "lttng" / "calls"
    records = list(records_of(run(recording, "-c", "sink.ouroboros.file").stdout, True))
    for record, event in zip(records, events(recording), strict=True):
        assert (record["id"], record["fn"]) == (event["call_id"], event["function"])
        if record["p"] == "in":
            assert nanoseconds(record["t"]) == event["@time"] // MS * MS
            assert (record["th"], record["ci"]) == (event["thread"], event["cpu"])
        else:
            assert round(record["d"] * 1e9) == event["duration_ns"]
            assert record["x" if event["outcome"] else "r"] == event["value"]


def test_discarded_events_are_reported():
    recording = DATA / "lttng" / "overflow"
    lost = sum(map(int, re.findall(r"discarded (\d+) event", run(recording).stderr)))
    result = run(recording, "-c", "sink.ouroboros.file")
    assert f"discarded {lost} events" in result.stderr
    marks = [r for r in records_of(result.stdout, True) if r["p"] == "discarded"]
    assert sum(mark["events"] for mark in marks) == lost > 0


@pytest.mark.parametrize("frames", ["inline", "ids"])
@pytest.mark.parametrize("path", MOJO_FILES + UPSTREAM_MOJO_FILES)
def test_a_profile_returns_from_ctf_with_equal_events(path, frames, tmp_path):
    back = through_ctf(path, "sink.mojo.file", tmp_path, *params(frames=frames))
    assert back.read_bytes()[:4] == (b"MOJ\4" if expected(path)["version"] == 4 else b"MOJ\3")
    assert events(back) == events(path)


def mojo2austin(path):
    subprocess.run([pypi_tool("mojo2austin"), path, path.with_suffix(".txt")], check=True)
    return path.with_suffix(".txt").read_bytes()


@pytest.mark.parametrize(
    ("name", "version"),
    [
        ("v3_multiprocess", 3),
        ("v3_pywriter_multiprocess", 3),
        ("v3_native_kernel", 3),
        ("v3_memory", 3),
        ("v3_a4_rekey", 3),
        ("v4_synth_repeat_multiprocess", 3),
        ("v4_synth_tasks", 3),
        ("v3_full", 4),
        ("v4_synth_repeat_native", 4),
    ],
)
def test_austin_python_reads_the_output(name, version, tmp_path):
    path, out = MOJO / f"{name}.mojo", tmp_path / "out.mojo"
    run(path, *component("sink.mojo.file", path=out, version=version))
    plain, packed = companion(path, ".collapsed"), companion(path, ".collapsed.gz")
    want = plain.read_bytes() if plain.exists() else gzip.decompress(packed.read_bytes())
    assert mojo2austin(out) == want


def test_version_4_repeats_only_where_that_decodes_the_same(tmp_path):
    definitions = profiles.frame(1, "f") + profiles.frame(2, "g", "script")
    stacks = [(1,), (1,), (1, 2), (1, 2), (1,), (2,), (2,), (), (1, 2, 1), (1, 2)]
    path = tmp_path / "in.mojo"
    path.write_bytes(
        profiles.header() + b"".join(profiles.sample(*s, definitions=definitions) for s in stacks)
    )
    out = tmp_path / "out.mojo"
    run(path, *component("sink.mojo.file", path=out, version=4))
    assert out.read_bytes().count(b"main\0\x0d") == 4
    assert events(out) == events(path)


def test_a_range_of_a_profile_stands_alone(tmp_path):
    path, out = MOJO / "v3_memory.mojo", tmp_path / "out.mojo"
    run(path, "--begin=0.010", "--end=0.020", *component("sink.mojo.file", path=out))
    want = [s for s in named(events(path), "mojo:sample") if 10 * MS <= s["@time"] <= 20 * MS]
    lines = mojo2austin(out).decode().splitlines()
    assert "# mode: memory" in lines
    metrics = [int(line.split()[-1]) for line in lines if line.startswith("P")]
    assert metrics == [sample["memory_bytes"] for sample in want] != []


def test_profiles_of_different_modes_are_not_merged():
    result = run(MOJO / "v3_memory.mojo", MOJO / "v3_gc.mojo", "-c", "sink.mojo.file", status=1)
    assert "One MOJO file has one mode" in result.stderr


def test_version_3_says_that_it_drops_tasks():
    result = run(MOJO / "v4_synth_tasks.mojo", *component("sink.mojo.file", version=3))
    assert "MOJO version 3 has no tasks" in result.stderr


def test_a_full_disk_leaves_a_debug_info_of_whole_lines(tmp_path):
    def small_disk():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    path, out = write(tmp_path, [r for i in range(2000) for r in call(i, i)]), tmp_path / "out"
    run(path, *component("sink.ouroboros.file", path=out), preexec_fn=small_disk, status=1)
    assert out.read_bytes().endswith(b"}\n")
    assert run(path, "-c", "sink.ouroboros.file").stdout.startswith(out.read_bytes())


def test_sets_of_waiters_stay_apart_when_the_samples_between_them_are_dropped(tmp_path):
    frames = profiles.frame(1, "early") + profiles.frame(2, "late")
    (tmp_path / "in").write_bytes(
        profiles.header(4)
        + profiles.sample(1, definitions=frames + profiles.event(15, 1, 2))
        + profiles.sample(1, definitions=profiles.event(15, 1, 3))
        + profiles.sample(2)
    )
    late = component("filter.calls.select", function="late")
    run(tmp_path / "in", *late, *component("sink.mojo.file", path=tmp_path / "out"))
    got = named(events(tmp_path / "out"), "mojo:task_waiters")
    assert [(event["task_id"], event["waiters"]) for event in got] == [(1, [2]), (1, [3])]
