"""sink.calls.ctf on real recordings."""

import json
import os
import shutil

import ctf_readers
import harness
import pytest

LTTNG = harness.DATA / "lttng"


def convert(*inputs, path):
    return harness.run(*inputs, *harness.component("sink.calls.ctf", path=path))


@pytest.mark.parametrize("recording", harness.MOJO_FILES + harness.OUROBOROS_FILES)
def test_a_recording_reads_back_field_by_field(recording, tmp_path):
    convert(recording, path=tmp_path)
    original = harness.events(recording)
    copy = harness.events(tmp_path)
    for event in copy:
        for array in ("frames", "waiters", "command"):
            if f"_{array}_length" in event:
                assert event.pop(f"_{array}_length") == len(event[array])
    assert copy == original
    old_reader = [
        {name: value for name, value in event.fields.items() if not name.startswith("_")}
        | {"@name": event.name, "@time": event.time}
        for event in ctf_readers.events_1(tmp_path)
    ]
    assert old_reader == original


@pytest.mark.parametrize("name", ["calls", "overflow"])
def test_an_lttng_trace_reads_back_the_same(name, tmp_path):
    original = LTTNG / name
    convert(original, path=tmp_path)
    assert sorted(os.listdir(tmp_path)) == sorted(os.listdir(original))
    assert ctf_readers.events_2(tmp_path) == ctf_readers.events_2(original)
    assert ctf_readers.text_1(tmp_path) == ctf_readers.text_1(original)
    assert ctf_readers.packet_times(tmp_path) == ctf_readers.packet_times(original)
    assert ctf_readers.losses(tmp_path) == ctf_readers.losses(original)
    traces = [ctf_readers.streams(path)[0].trace for path in (tmp_path, original)]
    assert dict(traces[0].environment) == dict(traces[1].environment)
    assert traces[0].name == traces[1].name


def test_every_event_that_lttng_discarded_is_still_reported(tmp_path):
    convert(LTTNG / "overflow", path=tmp_path)
    expected = json.loads((LTTNG / "overflow.expected.json").read_text())
    discarded = sum(count for _, count, *_ in ctf_readers.losses(tmp_path))
    assert discarded + len(harness.events(tmp_path)) == expected["events_emitted"]


def test_several_inputs_get_a_directory_each(tmp_path):
    inputs = [harness.MOJO_FILES[0], harness.OUROBOROS_FILES[0], LTTNG / "calls"]
    undated = harness.params(start_time="1970-01-01T00:00:00Z")
    convert(inputs[0], *undated, *inputs[1:], path=tmp_path)
    names = [inputs[0].name, inputs[1].name, "calls-1"]
    assert sorted(os.listdir(tmp_path)) == sorted(names)
    for source, name in zip(inputs, names, strict=True):
        times = [event["@time"] for event in harness.events(source)]
        assert [event["@time"] for event in harness.events(tmp_path / name)] == times
    assert len(ctf_readers.events_1(tmp_path)) == len(harness.events(*inputs))


def test_a_trimmed_trace_holds_just_its_range(tmp_path):
    everything = harness.events(LTTNG / "calls")
    begin, end = everything[100]["@time"], everything[200]["@time"]
    bounds = [f"{time // 10**9}.{time % 10**9:09}" for time in (begin, end)]
    convert(LTTNG / "calls", "--begin", bounds[0], "--end", bounds[1], path=tmp_path)
    assert harness.events(tmp_path) == [e for e in everything if begin <= e["@time"] <= end]


def test_the_index_lists_every_packet(tmp_path):
    profile = max(harness.MOJO_FILES, key=lambda path: path.stat().st_size)
    convert(profile, path=tmp_path)
    stream = tmp_path / profile.name
    index = ctf_readers.index_of(stream)
    assert len(index) > 1
    assert [entry.sequence_number for entry in index] == list(range(len(index)))
    ends = [entry.offset + entry.packet_bits // 8 for entry in index]
    assert [0, *ends] == [*(entry.offset for entry in index), stream.stat().st_size]
    # Babeltrace warns of an index that it finds wrong.
    assert harness.run(tmp_path, "-c", "sink.utils.dummy").stderr == ""
    # Without one, it finds the packets by itself.
    (tmp_path / "index" / f"{profile.name}.idx").unlink()
    times = [time for entry in index for time in (entry.begin, entry.end)]
    assert ctf_readers.packet_times(tmp_path) == times


def test_a_trace_with_no_streams_is_refused_and_replaces_nothing(tmp_path):
    recording = harness.DATA / "lttng" / "calls"
    (tmp_path / "empty").mkdir()
    shutil.copy(recording / "metadata", tmp_path / "empty")
    shutil.copytree(recording, tmp_path / "old")
    for name in ("new", "old"):
        sink = harness.component("sink.calls.ctf", path=tmp_path / name, overwrite=True)
        assert "has no streams" in harness.run(tmp_path / "empty", *sink, status=1).stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == ["empty", "old"]
    assert harness.events(tmp_path / "old") == harness.events(recording)
