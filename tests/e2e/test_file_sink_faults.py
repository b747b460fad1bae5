"""What the sinks that write one file do with signals, full disks, pipes and taken paths."""

import gzip
import os
import re
import resource
import signal
import subprocess
from contextlib import suppress
from pathlib import Path

import pytest
from harness import DATA, params, run
from live import running
from views import sink_options
from waiting import PATIENCE, wait_until

PROFILE = DATA / "mojo" / "v3_timeline_wall.mojo"
TRACE = DATA / "ouroboros" / "py_threads_fork.debug.info"
VIEWS = ["report", "tree", "collapsed", "flamegraph", "trace-event", "perfetto", "speedscope"]
VIEWS += ["graph", "list", "pprof", "diff"]
SINKS = ["sink.ouroboros.file", "sink.mojo.file", *(f"sink.calls.{view}" for view in VIEWS)]
GOOD = b"an earlier, good file"

# One base class handles paths and disks. Each sink ends its own file, and may have its own errors.
EVERY_SINK = pytest.mark.parametrize("sink", SINKS)


@pytest.fixture(params=["sink.calls.report", "sink.ouroboros.file"], ids=["whole", "growing"])
def sink(request):
    return request.param


@pytest.fixture
def source(sink):
    return PROFILE if sink == "sink.mojo.file" else TRACE


@pytest.fixture
def out(tmp_path):
    (tmp_path / "folder").mkdir()
    return tmp_path / "folder" / "out"


def unpacked(content):
    return gzip.decompress(content) if content.startswith(b"\x1f\x8b") else content


def files_beside(path):
    return {file.name: unpacked(file.read_bytes()) for file in path.parent.iterdir()}


def whole_output(source, sink):
    return unpacked(run(source, *sink_options(sink)).stdout)


def unmarked_files_beside(path):
    """Without the marks by which a view says that its input stopped early."""
    marks = rb' \[input stopped early]|,\n{"ph":"i".*"input stopped early"}'
    marks += rb"|2#Incomplete: the input stopped earlyh[\0-\xff]+|\n?Incomplete: the input .*\n"
    marks += rb"|\n1P\x01@[\0-\xff]{10,20}incomplete.*input stopped early"
    return {
        name: re.sub(marks, b"", content).replace(b'"complete":false', b'"complete":true')
        for name, content in files_beside(path).items()
    }


@EVERY_SINK
def test_a_file_is_replaced_only_when_asked(sink, source, out):
    out.write_bytes(GOOD)
    assert "overwrite=yes" in run(source, *sink_options(sink, path=out), status=1).stderr
    assert files_beside(out) == {"out": GOOD}
    run(source, *sink_options(sink, path=out, overwrite=True))
    assert files_beside(out) == {"out": whole_output(source, sink)}


def test_a_link_is_followed_and_not_replaced(sink, source, out, tmp_path):
    out.write_bytes(GOOD)
    (tmp_path / "link").symlink_to(out)
    run(source, *sink_options(sink, path=tmp_path / "link", overwrite=True))
    assert unpacked(out.read_bytes()) == whole_output(source, sink)


@pytest.mark.parametrize(
    ("path", "cause"),
    [("absent/out", "No such file"), ("file/out", "Not a directory"), (".", "Is a directory")],
)
def test_an_unwritable_path_is_named(sink, source, path, cause, tmp_path):
    (tmp_path / "file").touch()
    result = run(source, *sink_options(sink, path=path, overwrite=True), cwd=tmp_path, status=1)
    assert f"`{path}`: {cause}" in result.stderr


@EVERY_SINK
def test_a_full_device_is_reported(sink, source):
    with open("/dev/full", "wb") as full:
        assert "No space left" in run(source, *sink_options(sink), stdout=full, status=1).stderr


def small_disk():
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))


@pytest.mark.parametrize("replaces", [False, True])
def test_a_full_disk_leaves_no_half_written_file(sink, source, out, replaces):
    if replaces:
        out.write_bytes(GOOD)
    arguments = sink_options(sink, path=out, overwrite=True)
    assert "File too large" in run(source, *arguments, preexec_fn=small_disk, status=1).stderr
    assert files_beside(out) == ({"out": GOOD} if replaces else {})


def test_a_run_that_reads_nothing_leaves_nothing(sink, out, tmp_path):
    (tmp_path / "debug.info").write_text("not a trace\n")
    run(tmp_path / "debug.info", *sink_options(sink, path=out), status=1)
    assert files_beside(out) == {}


@EVERY_SINK
def test_a_failure_upstream_keeps_a_good_file_or_else_what_was_read(sink, source, out, tmp_path):
    broken = tmp_path / source.name
    broken.write_bytes(source.read_bytes() + b"\x63")
    arguments = [broken, *params(strict=True), *sink_options(sink, path=out, overwrite=True)]
    run(*arguments, status=1)
    assert unmarked_files_beside(out) == {"out": whole_output(source, sink)}
    out.write_bytes(GOOD)
    run(*arguments, status=1)
    assert files_beside(out) == {"out": GOOD}


def stop_after_reading(source, sink, out, number):
    """Follows a file until it has all been read, and then sends a signal."""
    arguments = [source, *params(follow=True), *sink_options(sink, path=out, overwrite=True)]
    with running(*arguments) as process:

        def has_read_all():
            for descriptor in Path(f"/proc/{process.pid}/fd").iterdir():
                with suppress(FileNotFoundError):
                    if descriptor.readlink() == source:
                        info = (descriptor.parents[1] / "fdinfo" / descriptor.name).read_text()
                        return int(info.split()[1]) == source.stat().st_size
            return False

        # The file is also read while babeltrace2 looks for its source, but with no sleep.
        def is_asleep():
            return Path(f"/proc/{process.pid}/stat").read_text().split()[2] == "S"

        wait_until(lambda: has_read_all() and is_asleep())
        process.send_signal(number)
        return process.wait(PATIENCE)


@EVERY_SINK
def test_sigint_leaves_a_complete_file(sink, source, out):
    if sink == "sink.calls.diff":
        pytest.skip("the signal may come before its second input is read")
    assert stop_after_reading(source, sink, out, signal.SIGINT) == 2
    assert unmarked_files_beside(out) == {"out": whole_output(source, sink)}


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_being_killed_leaves_the_good_file_alone(sink, source, out, number):
    out.write_bytes(GOOD)
    assert stop_after_reading(source, sink, out, number) == -number
    assert files_beside(out) == {"out": GOOD}


@EVERY_SINK
def test_a_closed_pipe_ends_the_run_quietly(sink, source):
    reader, writer = os.pipe()
    os.close(reader)
    with running(source, *sink_options(sink), stdout=writer, stderr=subprocess.PIPE) as process:
        os.close(writer)
        assert (process.stderr.read(), process.wait(PATIENCE)) == (b"", 0)
