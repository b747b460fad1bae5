"""sink.calls.ctf with traces, streams, packets, clocks and losses."""

import os
import resource
import signal
import struct
import uuid

import bt2
import ctf_readers
import harness
import pytest
from synthetic import IDLE, convert

TIMED_PACKETS = {
    "supports_packets": True,
    "packets_have_beginning_default_clock_snapshot": True,
    "packets_have_end_default_clock_snapshot": True,
}
TIMED_EVENT_LOSSES = {
    "supports_discarded_events": True,
    "discarded_events_have_default_clock_snapshots": True,
}
TIMED_PACKET_LOSSES = {
    "supports_discarded_packets": True,
    "discarded_packets_have_default_clock_snapshots": True,
}


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def die():
    os.kill(os.getpid(), signal.SIGKILL)


def counting(source, times, trace=None, **options):
    """A whole stream whose events count from 0."""
    stream_class = source.stream_class(**options)
    event_class = source.counter_class(stream_class)
    stream = (source.types() if trace is None else trace).create_stream(stream_class)
    yield source.begin(stream)
    for n, time in enumerate(times):
        yield source.event(event_class, stream, time, n=n)
    yield source.end(stream)


def many_classes(source, class_count, times):
    stream_class = source.stream_class()
    classes = [source.counter_class(stream_class, f"class{n}") for n in range(class_count)]
    stream = source.types().create_stream(stream_class)
    yield source.begin(stream)
    for n, time in enumerate(times):
        yield source.event(classes[n % class_count], stream, time, n=n)
    yield source.end(stream)


@pytest.mark.parametrize("class_count", [1, 31, 32])
def test_times_survive_every_gap_that_a_short_header_can_or_cannot_hold(out, class_count):
    gaps = [0, 1] + [2**bits + step for bits in (26, 27, 32, 50) for step in (-1, 0, 1)]
    times = [sum((gaps * 5)[: n + 1]) for n in range(len(gaps) * 5)]
    convert(many_classes, out, class_count, times)
    assert ctf_readers.events(out) == [
        (time, f"class{n % class_count}", {"n": n}) for n, time in enumerate(times)
    ]


CLOCK_UUID = uuid.UUID("00112233-4455-6677-8899-aabbccddeeff")


def with_clock(source, seconds, is_epoch):
    clock = source.clock(
        name="wall-clock",
        description='A "slow" one',
        frequency=1000,
        precision=3,
        offset=bt2.ClockClassOffset(seconds, 250),
        origin_is_unix_epoch=is_epoch,
        uuid=CLOCK_UUID,
    )
    return counting(source, [20_000, 21_500], default_clock_class=clock)


@pytest.mark.parametrize("seconds, is_epoch", [(1_700_000_000, True), (-10, False)])
def test_the_clock_is_kept(out, seconds, is_epoch):
    convert(with_clock, out, seconds, is_epoch)
    # Babeltrace 1.5 cannot parse a negative offset.
    events = ctf_readers.events(out) if seconds > 0 else ctf_readers.events_2(out)
    times = [event.time - seconds * 10**9 for event in events]
    assert times == [20_250_000_000, 21_750_000_000]
    clock = ctf_readers.streams(out)[0].cls.default_clock_class
    assert (clock.name, clock.description) == ("wall_clock", 'A "slow" one')
    assert (clock.frequency, clock.precision, ctf_readers.uuid_of(clock)) == (1000, 3, CLOCK_UUID)
    assert clock.origin_is_unix_epoch == is_epoch


def two_clocks(source):
    trace = source.types()
    for frequency in (1000, 10):
        clock = source.clock(name="clock", frequency=frequency)
        yield from counting(source, [5], trace, default_clock_class=clock)


def test_clocks_of_one_name_stay_apart(out):
    convert(two_clocks, out)
    assert [event.time for event in ctf_readers.events_2(out)] == [5_000_000, 500_000_000]


def clockless(source):
    return counting(source, [None] * 30_000, default_clock_class=None)


def test_a_stream_may_have_no_clock(out):
    convert(clockless, out)
    assert ctf_readers.events(out) == [(None, "count", {"n": n}) for n in range(30_000)]


def test_time_going_back_is_an_error_that_keeps_the_events_before(out):
    assert "Time goes back" in convert(counting, out, [5, 9, 8, 10], status=1)
    assert ctf_readers.counts(out) == [0, 1]


def test_a_stream_without_events_gives_a_readable_trace(out):
    convert(counting, out, [])
    assert ctf_readers.events(out) == []


def with_environment(source):
    environment = {"python-version": "3.11", "python_version": 'a"\\\n\x1b', "event": -5, "9": ""}
    trace = source.types(name="/some/where/run 1", environment=environment | {"max": 2**63 - 1})
    return counting(source, [1], trace)


def test_the_environment_and_the_name_survive_two_conversions(out, tmp_path):
    convert(with_environment, out)
    harness.run(out, *harness.component("sink.calls.ctf", path=tmp_path / "again"))
    for trace in (out, tmp_path / "again"):
        assert ctf_readers.counts(trace) == [0]
        assert dict(ctf_readers.streams(trace)[0].trace.environment) == {
            "python_version_2": "3.11",
            "python_version": 'a"\\\n\x1b',
            "_event": -5,
            "_9": "",
            "max": 2**63 - 1,
            "trace_name": "/some/where/run 1",
        }


def with_ids(source):
    stream_class = source.stream_class(
        id=7, assigns_automatic_event_class_id=False, assigns_automatic_stream_id=False
    )
    level = bt2.EventClassLogLevel.WARNING
    kept = source.counter_class(stream_class, "kept", id=300, log_level=level, emf_uri="urn:x")
    huge = source.counter_class(stream_class, "huge", id=2**40)
    source.counter_class(stream_class, 'never "used"', id=0)
    stream = source.types().create_stream(stream_class, id=2**50)
    yield source.begin(stream)
    yield source.event(kept, stream, 1, n=1)
    yield source.event(huge, stream, 2, n=2)
    yield source.end(stream)


def test_classes_keep_their_ids_and_properties(out):
    convert(with_ids, out)
    assert [event.name for event in ctf_readers.events(out)] == ["kept", "huge"]
    (stream,) = ctf_readers.streams(out)
    assert (stream.id, stream.cls.id) == (2**50, 7)
    assert {each.name for each in stream.cls.values()} == {"kept", "huge", 'never "used"'}
    kept = stream.cls[300]
    assert (kept.log_level, kept.emf_uri) == (bt2.EventClassLogLevel.WARNING, "urn:x")


def test_packets_have_headers_and_an_index_that_agree(out):
    convert(counting, out, [10 * n for n in range(1, 9)] + [100] * 10)
    (trace_uuid,) = [ctf_readers.uuid_of(s.trace) for s in ctf_readers.streams(out)]
    data = (out / "stream").read_bytes()
    (entry,) = ctf_readers.index_of(out / "stream")
    # An event is four bytes of header and eight of payload. Trace Compass needs the padding.
    content_bits, packet_bits = 8 * (80 + 18 * 12), 8 * 416
    assert entry == (0, packet_bits, content_bits, 10, 100, 0, 0, 0, 0)
    header = (0xC1FC1FC1, trace_uuid.bytes, 0, 0, 10, 100, content_bits, packet_bits, 0, 0)
    assert struct.unpack_from("<I16sI7Q", data) == header
    assert 8 * len(data) == packet_bits


def with_losses(source):
    stream_class = source.stream_class(**TIMED_PACKETS, **TIMED_EVENT_LOSSES, **TIMED_PACKET_LOSSES)
    event_class = source.counter_class(stream_class)
    stream = source.types().create_stream(stream_class)

    def packet(begin, end, count):
        current = stream.create_packet()
        yield source.begin_packet(current, begin)
        for _ in range(count):
            yield source.event(event_class, current, begin + 1, n=begin)
        yield source.end_packet(current, end)

    yield source.begin(stream)
    yield from packet(10, 20, 1)
    yield source.lose_events(stream, 5, 20, 40)
    yield from packet(30, 40, 30_000)
    yield source.lose_packets(stream, 3, 40, 50)
    yield from packet(50, 60, 0)
    yield from packet(70, 80, 1)
    yield source.end(stream)


def test_packets_and_losses_keep_their_counts_and_times(out):
    convert(with_losses, out)
    assert ctf_readers.losses(out) == [("events", 5, 20, 40), ("packets", 3, 40, 50)]
    assert ctf_readers.packet_times(out) == [10, 20, 30, 40, 50, 60, 70, 80]
    assert ctf_readers.counts(out) == [10] + [30] * 30_000 + [70]


def losses_without_packets(source):
    stream_class = source.stream_class(**TIMED_EVENT_LOSSES)
    event_class = source.counter_class(stream_class)
    stream = source.types().create_stream(stream_class)
    yield source.begin(stream)
    yield source.lose_events(stream, 2, 5, 8)
    yield source.event(event_class, stream, 10, n=0)
    yield IDLE
    yield source.lose_events(stream, 3, 20, 30)
    yield source.event(event_class, stream, 25, n=1)
    yield source.event(event_class, stream, 35, n=2)
    yield source.lose_events(stream, None, 40, 50)
    yield source.end(stream)


def test_losses_before_between_and_after_events_get_packets_of_their_own(out):
    convert(losses_without_packets, out)
    assert ctf_readers.losses(out) == [
        ("events", 2, 5, 8),
        ("events", 3, 20, 30),
        ("events", 1, 40, 50),
    ]
    assert [event.time for event in ctf_readers.events(out)] == [10, 25, 35]


def late_arrivals(source, ending):
    stream_class = source.stream_class()
    trace = source.types(name="first")
    stream = trace.create_stream(stream_class, name="first")
    yield source.begin(stream)
    yield source.event(source.counter_class(stream_class, "early"), stream, 1, n=1)
    yield IDLE
    late_class = source.counter_class(stream_class, "late")
    yield source.event(late_class, stream, 2, n=2)
    yield from counting(source, [3], trace)
    yield IDLE
    yield from counting(source, [4], source.types(name="second"))
    yield source.event(late_class, stream, 5, n=5)
    yield IDLE
    if ending == "killed":
        die()
    yield source.end(stream)


@pytest.mark.parametrize("ending, status", [("complete", 0), ("killed", -signal.SIGKILL)])
def test_classes_and_traces_may_come_late_and_idling_flushes(out, ending, status):
    convert(late_arrivals, out, ending, status=status)
    assert sorted(os.listdir(out)) == ["first", "second"]
    assert sorted(os.listdir(out / "first")) == ["first", "index", "metadata", "stream"]
    assert [event[:2] for event in ctf_readers.events(out)] == [
        (1, "early"),
        (2, "late"),
        (3, "count"),
        (4, "count"),
        (5, "late"),
    ]


AWKWARD_NAMES = {
    "../../up": "up",
    "/a/up/": "up_2",
    "..": None,
    "metadata": "metadata_2",
    ".hidden": "hidden",
    "new\nline é": "new_line é",
    "n" * 300: "n" * 200,
}


def awkward_names(source):
    stream_class = source.stream_class()
    event_class = source.counter_class(stream_class)
    for trace_name in AWKWARD_NAMES:
        trace = source.types(name=trace_name)
        for name in AWKWARD_NAMES:
            stream = trace.create_stream(stream_class, name=name)
            yield source.begin(stream)
            yield source.event(event_class, stream, 1, n=0)
            yield source.end(stream)


def test_names_of_traces_and_streams_stay_inside_the_directory(out, tmp_path):
    convert(awkward_names, out)
    assert os.listdir(tmp_path) == ["out"]
    assert set(os.listdir(out)) == {name or "trace" for name in AWKWARD_NAMES.values()}
    stream_files = {name or "stream" for name in AWKWARD_NAMES.values()}
    assert set(os.listdir(out / "up")) == stream_files | {"index", "metadata"}
    assert ctf_readers.counts(out) == [0] * len(AWKWARD_NAMES) ** 2


def many_streams(source, count):
    stream_class = source.stream_class()
    event_class = source.counter_class(stream_class)
    trace = source.types()
    streams = [trace.create_stream(stream_class) for _ in range(count)]
    yield from map(source.begin, streams)
    for turn in range(2):
        for n, stream in enumerate(streams, turn * count):
            yield source.event(event_class, stream, n, n=n)
        yield IDLE
    yield from map(source.end, streams)


def test_ten_thousand_streams_need_few_descriptors(out):
    def limit():
        resource.setrlimit(resource.RLIMIT_NOFILE, (32, 32))

    convert(many_streams, out, 10_000, preexec_fn=limit)
    # The readers, for their part, open every file at once.
    files = sorted(out.glob("stream*"))
    times = [entry.begin for file in files for entry in ctf_readers.index_of(file)]
    assert sorted(times) == list(range(20_000))
    for file in files[100:]:
        file.unlink()
    assert len(set(ctf_readers.counts(out))) == 200


def bulky_streams(source):
    stream_class = source.stream_class()
    payload = source.structure({"text": source.string()})
    event_class = stream_class.create_event_class(name="bulk", payload_field_class=payload)
    trace = source.types()
    for time in range(300):
        stream = trace.create_stream(stream_class)
        yield source.begin(stream)
        yield source.event(event_class, stream, time, text="x" * 200_000)
    die()


def test_streams_together_hold_at_most_32_mib_in_memory(out):
    convert(bulky_streams, out, status=-signal.SIGKILL)
    written = len(ctf_readers.events_2(out))
    assert (300 - written) * 200_000 <= 32 * 2**20


def failing(source, count):
    messages = counting(source, range(count))
    for _ in range(count + 1):
        yield next(messages)
    # The bindings drop the batch in which an error arises, and a batch holds 15 messages.
    assert (count + 1) % 15 == 0
    raise RuntimeError("The source broke")


def test_every_event_before_an_error_upstream_is_readable(out):
    assert "The source broke" in convert(failing, out, 29_999, status=1)
    assert ctf_readers.counts(out) == list(range(29_999))
