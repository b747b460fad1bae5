"""Past each limit in doc/limits.md, input is refused clearly and under a memory cap."""

import gzip
import resource
import subprocess

import profiles
import pytest
from harness import JSON_SINK, SANITIZED, events, named, parse_events, run
from traces import call, text_of

MIB = 1 << 20
START = text_of(call(1)).encode()
FIRST_SAMPLE = profiles.header(4) + profiles.sample(1, definitions=profiles.frame(1, "f"))


def cap_memory():
    if not SANITIZED:
        resource.setrlimit(resource.RLIMIT_AS, (1536 * MIB, 1536 * MIB))


def refusal(data, tmp_path, sink=JSON_SINK):
    """The error that these bytes give, and the events before it."""
    (tmp_path / "input").write_bytes(data)
    result = run(tmp_path / "input", *sink, status=1, preexec_fn=cap_memory)
    return result.stderr, parse_events(result.stdout)


def zstd(data, *options):
    return subprocess.check_output(["zstd", "-q", *options], input=data)


def test_a_line_at_the_limit_is_read(tmp_path):
    record = b'{"p":"out","id":"2","r":"%s"}'
    size = 32 * MIB - len(record % b"")
    (tmp_path / "input").write_bytes(START + record % (b"v" * size) + b"\n")
    assert len(events(tmp_path / "input")[2]["value"]) == size


def test_an_endless_line_is_refused_even_from_a_small_file(tmp_path):
    error, before = refusal(gzip.compress(START) + gzip.compress(bytes(16 * MIB)) * 200, tmp_path)
    assert "line 3: the line is over the limit of 32 MiB" in error
    assert len(before) == 2


@pytest.mark.parametrize(("depth", "is_read"), [(255, True), (256, False), (1_000_000, False)])
def test_deep_json_is_a_malformed_line(depth, is_read, tmp_path):
    line = b'{"p":"out","id":"2","r":%s}\n' % (b"[" * depth + b"1" + b"]" * depth)
    (tmp_path / "input").write_bytes(START + line)
    reasons = [e["reason"] for e in named(events(tmp_path / "input"), "ouroboros:malformed")]
    assert reasons == ([] if is_read else ["JSON nested deeper than the limit of 256"])


def test_too_many_open_calls_are_refused(tmp_path):
    lines = b"".join(b'{"p":"in","id":"%d"}\n' % i for i in range(1_000_001))
    error, _ = refusal(lines, tmp_path, ("-o", "dummy"))
    assert "line 1000001: the calls in flight are over the limit of 1000000" in error


def test_open_calls_with_huge_names_are_refused(tmp_path):
    line = gzip.compress(b'{"p":"in","id":"1","fn":"%s"}\n' % (b"f" * MIB))
    assert "256 MiB of names" in refusal(line * 3000, tmp_path, ("-o", "dummy"))[0]


def test_a_decompression_bomb_is_refused(tmp_path):
    error, before = refusal(zstd(START) + zstd(b" " * (4 * MIB - 1) + b"\n") * 10_000, tmp_path)
    assert "expands more than 20000 times" in error
    assert len(before) == 2


def test_a_loop_that_repeats_one_line_is_no_bomb(tmp_path):
    # Blank lines shrink as records do, and make no events.
    packed = zstd((b"\t \t  \t" + b" " * 1017 + b"\n") * 293_000)
    assert 300_000_000 / len(packed) > 10_000
    (tmp_path / "input").write_bytes(zstd(START) + packed + zstd(text_of(call(2)).encode()))
    assert len(events(tmp_path / "input")) == 4


def test_a_huge_zstd_window_is_refused(tmp_path):
    error, _ = refusal(zstd(START) + zstd(START, "--long=30"), tmp_path)
    assert "window is over the limit of 128 MiB" in error


@pytest.mark.parametrize(
    ("make_rest", "message"),
    [
        (lambda: b"\x01" + b"k" * (MIB + 1), "a string is over the limit of 1 MiB"),
        (lambda: profiles.stack() + b"\5\1" * 250_001, "over the limit of 250000 frames"),
        (lambda: profiles.stack() + profiles.event(14, 1, 0, 1 << 60), "over the limit of 250000"),
        (lambda: profiles.stack() + b"\x0f\1\2" * 2_000_001, "over the limit of 2000000"),
    ],
    ids=["string", "stack", "task_stack", "waiters"],
)
def test_a_profile_past_a_limit_is_refused_after_its_samples(make_rest, message, tmp_path):
    error, before = refusal(FIRST_SAMPLE + make_rest(), tmp_path)
    assert message in error
    assert len(named(before, "mojo:sample")) == 1


def test_endless_definitions_are_refused(tmp_path):
    tail = gzip.compress(b"s" * (MIB - 10) + b"\0")
    strings = (gzip.compress(b"\x0b\7%d" % i) + tail for i in range(3000))
    error, _ = refusal(gzip.compress(FIRST_SAMPLE) + b"".join(strings), tmp_path)
    assert "over the limit of 512 MiB" in error
