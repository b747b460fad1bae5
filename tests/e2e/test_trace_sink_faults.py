"""What the sinks that write CTF do with signals, full disks and paths that are taken."""

import json
import os
import resource
import shutil
import signal
import subprocess

import ctf_readers
import harness
import pytest
from waiting import wait_until

pytestmark = pytest.mark.parametrize("sink", ["sink.calls.ctf", "sink.calls.tracecompass"])

LTTNG = harness.DATA / "lttng"
CALL_COUNT = 20_000


def call_lines(numbers):
    """One call a millisecond, with its number as argument."""
    for n in numbers:
        when = f"2024-01-01T{n // 3_600_000:02}:{n // 60_000 % 60:02}:{n % 60_000 / 1000:06.3f}"
        both = {"id": f"call-{n}", "fn": "work"}
        entry = {"p": "in", "t": when, "ci": 0, "th": "1.1", "a": str(n), "k": ""}
        yield json.dumps(entry | both) + "\n"
        yield json.dumps({"p": "out", "r": "x" * 50, "d": 0.0001} | both) + "\n"


@pytest.fixture(scope="module")
def calls(tmp_path_factory):
    path = tmp_path_factory.mktemp("input") / "debug.info"
    path.write_text("".join(call_lines(range(CALL_COUNT))))
    return path


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def readable_calls(trace):
    """How many calls both readers find. They must be the first ones, with none missing."""
    arguments = [event["args"] for event in harness.events(trace) if "args" in event]
    assert arguments == [str(n) for n in range(len(arguments))]
    assert ctf_readers.text_1(trace).count(", args = ") <= len(arguments)
    return len(arguments)


def content(directory):
    return {path: path.is_file() and path.read_bytes() for path in directory.rglob("*")}


def file_size_limit(size, on_excess):
    def apply():
        signal.signal(signal.SIGXFSZ, on_excess)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

    return apply


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_leaves_a_readable_trace(sink, calls, out, sent):
    options = harness.component(sink, path=out)
    with harness.start("/dev/stdin", *options, stdin=subprocess.PIPE) as process:
        process.stdin.write(calls.read_bytes())
        process.stdin.flush()
        wait_until(lambda: any(out.glob("index/*.idx")))
        process.send_signal(sent)
        assert process.wait(harness.TIMEOUT) == (2 if sent == signal.SIGINT else -sent)
    assert readable_calls(out) > 0


@pytest.mark.parametrize("pages", [1, 2, 64, 65, 66, 100])
def test_dying_between_any_two_pages_keeps_the_packets_before(sink, calls, out, pages):
    # Under a limit that comes too late to be noticed, the kernel ends the process in mid-write, at
    # a page's end, just as SIGKILL can.
    lines = calls.read_bytes().splitlines(keepends=True)
    options = harness.component(sink, path=out)
    with harness.start("/dev/stdin", *options, stdin=subprocess.PIPE) as process:
        process.stdin.write(b"".join(lines[:10_000]))
        process.stdin.flush()
        index, *_ = wait_until(lambda: list(out.glob("index/*.idx")))
        limit = ((out / index.stem).stat().st_size // 4096 + pages) * 4096
        resource.prlimit(process.pid, resource.RLIMIT_CORE, (0, 0))
        resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (limit, limit))
        process.communicate(b"".join(lines[10_000:]), harness.TIMEOUT)
    assert process.returncode == -signal.SIGXFSZ
    assert 0 < readable_calls(out) < CALL_COUNT


@pytest.mark.parametrize("on_excess", [signal.SIG_DFL, signal.SIG_IGN])
def test_a_limit_on_file_size_is_reported_and_keeps_whole_packets(sink, calls, out, on_excess):
    limit = file_size_limit(501 * 1024, on_excess)
    result = harness.run(calls, *harness.component(sink, path=out), preexec_fn=limit, status=1)
    assert "Cannot write to" in result.stderr and "File too large" in result.stderr
    count = readable_calls(out)
    assert 0 < count < CALL_COUNT
    assert ctf_readers.text_1(out).count(", args = ") == count


def test_a_disk_too_full_for_the_metadata_leaves_no_half_of_it(sink, calls, out):
    limit = file_size_limit(100, signal.SIG_IGN)
    result = harness.run(calls, *harness.component(sink, path=out), preexec_fn=limit, status=1)
    assert "File too large" in result.stderr
    assert not (out / "metadata").exists()


def test_an_error_upstream_keeps_every_call_before_it(sink, out, tmp_path):
    broken = tmp_path / "debug.info"
    broken.write_text("".join(call_lines(range(100))) + "not a record\n")
    harness.run(broken, "-p", "strict=yes", *harness.component(sink, path=out), status=1)
    assert readable_calls(out) == 100
    assert ctf_readers.streams(out)[0].trace.environment["input_stopped_early"] == 1
    assert ("input stopped early" in ctf_readers.text_1(out)) == ("tracecompass" in sink)


@pytest.mark.parametrize("path", ["file/below", "file", "/proc/self/trace", ""])
def test_an_unwritable_path_is_an_error(sink, calls, tmp_path, path):
    (tmp_path / "file").write_text("precious")
    options = harness.component(sink, path=path, overwrite=True)
    result = harness.run(calls, *options, cwd=tmp_path, status=1)
    assert (f"`{path}`" if path else "path is empty") in result.stderr
    assert content(tmp_path) == {tmp_path / "file": b"precious"}


@pytest.mark.skipif(os.geteuid() == 0, reason="root may write anywhere")
def test_a_read_only_directory_is_an_error(sink, calls, out):
    out.mkdir(mode=0o555)
    result = harness.run(calls, *harness.component(sink, path=out), status=1)
    assert "Permission denied" in result.stderr


def test_the_path_is_required(sink, calls):
    assert "`path`" in harness.run(calls, "-c", sink, status=1).stderr


def test_missing_parents_are_created(sink, calls, out):
    harness.run(calls, *harness.component(sink, path=out / "a" / "b"))
    assert readable_calls(out / "a" / "b") == CALL_COUNT


def test_a_trace_is_replaced_only_on_request(sink, calls, out, tmp_path):
    harness.run(LTTNG / "calls", *harness.component(sink, path=out))
    before = content(out)
    result = harness.run(calls, *harness.component(sink, path=out), status=1)
    assert "overwrite=yes" in result.stderr
    assert content(out) == before
    harness.run(calls, *harness.component(sink, path=out, overwrite=True))
    assert readable_calls(out) == CALL_COUNT
    assert os.listdir(tmp_path) == ["out"]


def test_a_state_snapshot_is_replaced_with_its_trace(sink, calls, out):
    harness.run(LTTNG / "calls", *harness.component("sink.calls.tracecompass", path=out))
    harness.run(calls, *harness.component(sink, path=out, overwrite=True))
    snapshots = [path.read_text() for path in out.glob(".tc-states/*")]
    assert ['"work"' in text for text in snapshots] == [True] * ("tracecompass" in sink)


def test_a_directory_that_holds_only_a_state_snapshot_counts_as_empty(sink, calls, out):
    harness.run(LTTNG / "calls", *harness.component("sink.calls.tracecompass", path=out))
    subprocess.run("rm -r ./*", shell=True, cwd=out, check=True)
    harness.run(calls, *harness.component(sink, path=out))
    assert readable_calls(out) == CALL_COUNT


def test_no_packet_is_too_small_for_trace_compass(sink, out, tmp_path):
    (tmp_path / "debug.info").write_text("".join(call_lines([1])))
    harness.run(tmp_path / "debug.info", LTTNG / "calls", *harness.component(sink, path=out))
    streams = [index.parent.parent / index.stem for index in out.rglob("index/*.idx")]
    sizes = {entry.packet_bits // 8 for each in streams for entry in ctf_readers.index_of(each)}
    # It maps a byte for each bit of the 48-byte context, after the 32-byte header.
    assert min(sizes) >= 32 + 8 * 48


def test_several_traces_of_another_writer_are_replaced_by_one(sink, calls, out):
    shutil.copytree(LTTNG, out, ignore=shutil.ignore_patterns("*.json", "*.md"))
    (out / ".hidden").write_text("stays")
    harness.run(calls, *harness.component(sink, path=out, overwrite=True))
    assert readable_calls(out) == CALL_COUNT
    assert not (out / "overflow").exists()
    assert (out / ".hidden").read_text() == "stays"


@pytest.mark.parametrize("stranger", ["notes.txt", "index/notes.idx", "more/metadata"])
def test_overwriting_removes_nothing_if_anything_is_not_a_trace(sink, calls, out, stranger):
    shutil.copytree(LTTNG / "calls", out)
    (out / stranger).parent.mkdir(exist_ok=True)
    (out / stranger).write_text("precious")
    before = content(out.parent)
    result = harness.run(calls, *harness.component(sink, path=out, overwrite=True), status=1)
    assert f"{stranger}` is not part of a CTF trace" in result.stderr
    assert content(out.parent) == before


def test_overwriting_does_not_follow_a_link_to_another_trace(sink, calls, out, tmp_path):
    shutil.copytree(LTTNG / "calls", tmp_path / "other")
    before = content(tmp_path / "other")
    out.mkdir()
    (out / "link").symlink_to(tmp_path / "other")
    harness.run(calls, *harness.component(sink, path=out, overwrite=True), status=1)
    assert content(tmp_path / "other") == before


def test_a_failed_run_leaves_the_old_trace_and_says_where_the_new_one_is(sink, out, tmp_path):
    shutil.copytree(LTTNG / "calls", out)
    before = content(out)
    broken = tmp_path / "debug.info"
    broken.write_text("".join(call_lines(range(100))) + "not a record\n")
    options = harness.component(sink, path=out, overwrite=True)
    result = harness.run(broken, "-p", "strict=yes", *options, status=1)
    assert content(out) == before
    (partial,) = tmp_path.glob("out.partial-*")
    assert str(partial) in result.stderr
    assert readable_calls(partial) == 100


def test_a_run_that_fails_before_any_event_leaves_nothing(sink, out, tmp_path):
    (tmp_path / "bad").write_text("not a record\n")
    source = harness.component("source.ouroboros.file", inputs=[tmp_path / "bad"], strict=True)
    harness.run(*source, *harness.component(sink, path=out), status=1)
    assert os.listdir(tmp_path) == ["bad"]


def test_a_trace_can_replace_its_own_input(sink, calls, out):
    harness.run(calls, *harness.component("sink.calls.ctf", path=out))
    harness.run(out, *harness.component(sink, path=out, overwrite=True))
    assert readable_calls(out) == CALL_COUNT
