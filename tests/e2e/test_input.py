"""Pipes, compression and the progress bar."""

import gzip
import os
import pty
import select
import socket
import subprocess
import sys
import threading
import zlib

import pytest
from harness import (
    DATA,
    JSON_SINK,
    events,
    named,
    params,
    parse_events,
    real_austin,
    run,
)
from live import running, watching
from traces import call, text_of
from waiting import PATIENCE

PROFILE = DATA / "mojo" / "v3_timeline_wall.mojo"
TRACE = DATA / "ouroboros" / "java_pool.debug.info"
BOTH = pytest.mark.parametrize("path", [PROFILE, TRACE])


def zstd(data, *options):
    return subprocess.check_output(["zstd", "-q", *options], input=data)


def in_two(compress):
    return lambda data: compress(data[:5000]) + compress(data[5000:])


PACKINGS = {
    "plain": bytes,
    "gzip": gzip.compress,
    "zstd": zstd,
    "gzip_members": in_two(gzip.compress),
    "zstd_frames": in_two(zstd),
    "zstd_skippable": lambda data: b"\x5e\x2a\x4d\x18\3\0\0\0abc" + zstd(data),
}


@BOTH
@pytest.mark.parametrize("packing", PACKINGS)
def test_files_and_pipes_are_recognised_packed_or_not(path, packing, tmp_path):
    packed = PACKINGS[packing](path.read_bytes())
    (tmp_path / "data").write_bytes(packed)
    want = events(path)
    assert events(tmp_path / "data") == want
    assert events("/dev/stdin", input=packed) == want


@BOTH
def test_standard_input_may_be_a_file_or_a_socket(path):
    with path.open("rb") as file:
        assert events("/dev/stdin", stdin=file) == events(path)
    ours, theirs = socket.socketpair()

    def send():
        with ours:
            ours.sendall(path.read_bytes())

    threading.Thread(target=send).start()
    with theirs:
        assert events("/dev/stdin", stdin=theirs) == events(path)


@pytest.mark.parametrize("content", [PROFILE, TRACE, None], ids=["profile", "trace", "empty"])
def test_a_fifo_is_read_though_its_writer_leaves_early(content, tmp_path):
    fifo = tmp_path / "fifo"
    os.mkfifo(fifo)
    data = content.read_bytes() if content else b""
    threading.Thread(target=fifo.write_bytes, args=[data], daemon=True).start()
    assert events(fifo) == (events(content) if content else [])


def test_real_austin_can_be_piped_in():
    program = "import time\ndef nap(): time.sleep(0.5)\nnap()"
    austin = [*real_austin(), "-P", "-i", "1000", sys.executable, "-c", program]
    with subprocess.Popen(austin, stdout=subprocess.PIPE) as profiler:
        got = events("/dev/stdin", stdin=profiler.stdout)
    assert {"key": "austin", "value": "4.0.0"}.items() <= got[0].items()
    napping = [
        s for s in named(got, "mojo:sample") if "nap" in [f["function"] for f in s["frames"]]
    ]
    assert napping


def test_a_quiet_pipe_yields_its_events_and_can_be_interrupted():
    with watching("/dev/stdin", stdin=subprocess.PIPE) as watcher:
        watcher.process.stdin.write(text_of(call(1)).encode())
        watcher.process.stdin.flush()
        assert [event["call_id"] for event in watcher.take(2)] == ["1", "1"]
        assert watcher.interrupt() == b""


@BOTH
@pytest.mark.parametrize("packing", ["gzip", "zstd"])
def test_a_compressed_file_that_was_cut_gives_what_it_holds(path, packing, tmp_path):
    whole = path.read_bytes()
    if packing == "gzip":
        cut = gzip.compress(whole)[:-1000]
        readable = zlib.decompressobj(31).decompress(cut)
    else:
        readable = whole[: len(whole) // 2]
        cut = zstd(readable) + zstd(whole[len(readable) :])[:-100]
    (tmp_path / "cut").write_bytes(cut)
    (tmp_path / "readable").write_bytes(readable)
    result = run(tmp_path / "cut", *JSON_SINK)
    assert "compressed data ends early" in result.stderr
    assert parse_events(result.stdout) == events(tmp_path / "readable") != []
    run(tmp_path / "cut", *params(strict=True), *JSON_SINK, status=1)


@BOTH
@pytest.mark.parametrize("junk", [b"\n", b"\0\0not compressed data"])
def test_junk_after_gzip_data_is_only_a_warning(path, junk, tmp_path):
    (tmp_path / "padded").write_bytes(gzip.compress(path.read_bytes()) + junk)
    result = run(tmp_path / "padded", *JSON_SINK)
    assert "other bytes after its gzip data" in result.stderr
    assert parse_events(result.stdout) == events(path)
    run(tmp_path / "padded", *params(strict=True), *JSON_SINK, status=1)


@BOTH
@pytest.mark.parametrize("packing", ["gzip", "zstd"])
def test_corrupt_compressed_data_is_an_error_after_what_came_before(path, packing, tmp_path):
    packed = PACKINGS[packing](path.read_bytes())
    (tmp_path / "bad").write_bytes(packed + packed[:2] + b"not compressed data")
    result = run(tmp_path / "bad", *JSON_SINK, status=1)
    assert f"corrupt {packing} data" in result.stderr
    assert result.stderr.count("bad`") == 1
    assert parse_events(result.stdout) == events(path)


def terminal_output(*args, stderr_is_terminal=True):
    """What a terminal shows while a trace comes slowly down a pipe."""
    screen, terminal = pty.openpty()
    stderr = terminal if stderr_is_terminal else subprocess.PIPE
    options = {"stdin": subprocess.PIPE, "stdout": terminal, "stderr": stderr}
    shown = bytearray()
    with running("/dev/stdin", *args, env={"TERM": "xterm"}, **options) as process:

        def feed():
            with process.stdin:
                for second in range(3):
                    records = [r for i in range(35_000) for r in call(i, 1000 * second)]
                    process.stdin.write(text_of(records).encode())
                    threading.Event().wait(0.4)

        threading.Thread(target=feed).start()
        while select.select([screen], [], [], 0.1)[0] or process.poll() is None:
            if select.select([screen], [], [], 0)[0]:
                shown += os.read(screen, 1 << 16)
        assert process.wait(PATIENCE) == 0
        return shown + (b"" if stderr_is_terminal else process.stderr.read())


def test_a_long_read_shows_progress_and_erases_it():
    shown = terminal_output("-o", "dummy")
    assert b" MB /dev/stdin" in shown
    assert shown.replace(b"\x1b[0m", b"").endswith(b"\r\x1b[K")


def test_progress_needs_a_terminal():
    assert terminal_output("-o", "dummy", stderr_is_terminal=False) == b""


@pytest.mark.parametrize("sink", [("-c", "sink.utils.counter"), JSON_SINK], ids=["stock", "ours"])
def test_progress_is_never_mixed_into_printed_output(sink):
    shown = terminal_output(*sink)
    assert b" MB " not in shown[shown.index(b"\n") :]
