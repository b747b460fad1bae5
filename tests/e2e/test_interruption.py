"""After Ctrl-C or an error, what was read is kept, the output says so, and no input is lost."""

import array
import fcntl
import json
import os
import signal
import subprocess
import termios
from contextlib import contextmanager

import profiles
import pytest
from harness import component, events, named, params, run
from live import running
from traces import call, entry, text_of, write
from waiting import PATIENCE, wait_until

# An entry that waits for its exit holds up all that follows, in the source and in `select`.
RECORDS = [entry("main", fn="main")] + [r for i in range(30) for r in call(i, i)]
SLOW = component("filter.calls.select", min_duration="0.5us")


def unread_bytes(pipe):
    count = array.array("i", [0])
    fcntl.ioctl(pipe, termios.FIONREAD, count)
    return count[0]


@contextmanager
def fed(data, *args):
    """A run that has read `data` from a pipe, which stays open."""
    with running("/dev/stdin", *args, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdin.write(data)
        process.stdin.flush()
        wait_until(lambda: unread_bytes(process.stdin) == 0)
        yield process


def interrupt(process):
    process.send_signal(signal.SIGINT)
    assert process.wait(PATIENCE) == 2
    return process.stderr.read().decode()


@pytest.mark.parametrize("filters", [[], SLOW], ids=["source", "select"])
@pytest.mark.parametrize("sink", ["sink.ouroboros.file", "sink.calls.ctf"])
def test_all_that_was_read_reaches_the_sink(sink, filters, tmp_path):
    data = text_of(RECORDS).encode() + b'{"p":"in","t":"20'
    with fed(data, *filters, *component(sink, path=tmp_path / "out")) as process:
        said = interrupt(process)
    assert sum(event["function"] == "f" for event in events(tmp_path / "out")) == 60
    assert "The output is incomplete: an interruption" in said
    assert "malformed" not in said


def test_the_last_whole_sample_is_kept(tmp_path):
    sample = profiles.sample(1, definitions=profiles.frame(1, "f"))
    data = profiles.header() + sample * 5 + sample[:3]
    with fed(data, *component("sink.mojo.file", path=tmp_path / "out")) as process:
        assert "cut short" not in interrupt(process)
    assert len(named(events(tmp_path / "out"), "mojo:sample")) == 5


@pytest.mark.parametrize("other", ["file", "ctf"])
def test_inputs_that_wait_for_a_quiet_one_are_kept_too(other, tmp_path):
    path = write(tmp_path, [r for i in range(100) for r in call(i, 10 + i, th="2.2")])
    if other == "ctf":
        run(path, *component("sink.calls.ctf", path=tmp_path / "ctf"))
        path = tmp_path / "ctf"
    sink = component("sink.ouroboros.file", path=tmp_path / "out")
    with fed(text_of(RECORDS).encode(), path, *sink) as process:
        interrupt(process)
    assert sum(event["thread"] == "1.1" for event in events(tmp_path / "out")) == 61


def test_an_error_marks_the_output_as_incomplete(tmp_path):
    (tmp_path / "debug.info").write_text(text_of(RECORDS) + "junk\n")
    for sink in ("sink.calls.tree", "sink.calls.ctf"):
        options = component(sink, path=tmp_path / sink)
        said = run(tmp_path / "debug.info", *params(strict=True), *options, status=1).stderr
        assert "The output is incomplete: an error" in said


def content(path):
    return {file: file.read_bytes() for file in [path, *path.rglob("*")] if file.is_file()}


@pytest.mark.parametrize("sink", ["sink.ouroboros.file", "sink.calls.ctf"])
def test_ctrl_c_never_replaces_an_input_with_a_part_of_it(sink, tmp_path):
    own = tmp_path / "own"
    run(write(tmp_path, call("late", 5000)), *component(sink, path=own))
    before = content(own)
    (tmp_path / "link").symlink_to(own)
    options = component(sink, path=own, overwrite=True)
    with fed(text_of(RECORDS).encode(), tmp_path / "link", *options) as process:
        said = interrupt(process)
    assert content(own) == before
    (part,) = tmp_path.glob("own.partial-*")
    assert str(part) in said
    assert len(events(part)) >= 61


def test_a_failure_keeps_the_part_beside_the_input(tmp_path):
    path = tmp_path / "debug.info"
    path.write_text(text := text_of(RECORDS) + "junk\n" + text_of(call(99, 99)))
    options = component("sink.ouroboros.file", path=path, overwrite=True)
    said = run(path, *params(strict=True), *options, status=1).stderr
    (part,) = tmp_path.glob("debug.info.partial-*")
    assert (path.read_text(), str(part) in said) == (text, True)
    assert sorted(map(json.loads, part.open()), key=str) == sorted(RECORDS, key=str)


def test_ctrl_c_still_replaces_a_file_that_is_no_input(tmp_path):
    out = write(tmp_path, call(1), "out")
    options = component("sink.ouroboros.file", path=out, overwrite=True)
    with fed(text_of(RECORDS).encode(), *options) as process:
        interrupt(process)
    assert (os.listdir(tmp_path), len(events(out))) == (["out"], 61)


@pytest.mark.parametrize("sink", ["sink.ouroboros.file", "sink.calls.ctf"])
def test_a_repeated_conversion_of_a_directory_does_not_read_its_own_output(sink, tmp_path):
    write(tmp_path, RECORDS)
    options = component(sink, path="out", overwrite=True)
    run(".", *options, cwd=tmp_path)
    before = content(tmp_path)
    assert "would count twice" in run(".", *options, cwd=tmp_path, status=1).stderr
    assert content(tmp_path) == before
    # Naming it is a way to add to it.
    assert "also one of several inputs" in run("out", "debug.info", *options, cwd=tmp_path).stderr
    assert len(events(tmp_path / "out")) == 122
