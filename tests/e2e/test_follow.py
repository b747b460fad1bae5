"""follow=yes reads a growing file as `tail -F` does."""

import json
import select
import signal
import subprocess
import time
from datetime import UTC, datetime, timedelta

import profiles
import pytest
from harness import component, events, params
from live import running, watching
from traces import call, entry, leave, text_of, write
from waiting import PATIENCE, wait_until

FOLLOW = params(follow=True)


def append(path, data):
    with path.open("ab") as file:
        file.write(data.encode() if isinstance(data, str) else data)


def ids(found):
    return [event["call_id"] for event in found]


def now(seconds=0):
    return datetime.now(UTC).replace(tzinfo=None) + timedelta(seconds=seconds)


def test_a_half_written_record_waits_for_its_end(tmp_path):
    path = write(tmp_path, call(1))
    second = text_of(call(2, 5))
    append(path, second[:40])
    with watching(path, *FOLLOW) as watcher:
        assert ids(watcher.take(2)) == ["1", "1"]
        append(path, second[40:])
        assert ids(watcher.take(2)) == ["2", "2"]
        assert watcher.interrupt() == b""


@pytest.mark.parametrize("calls_after", [1, 3], ids=["shorter", "longer"])
def test_truncation_starts_again_from_the_top(calls_after, tmp_path):
    path = write(tmp_path, call(1) + call(2))
    with watching(path, *FOLLOW) as watcher:
        watcher.take(4)
        write(tmp_path, [r for i in range(calls_after) for r in call(7 + i, 10)])
        first = watcher.take(2 * calls_after)[0]
        assert (first["call_id"], first["line"]) == ("7", 1)


def test_rotation_finishes_the_old_file_and_pairs_across_it(tmp_path):
    path = write(tmp_path, [entry(1)])
    with watching(path, *FOLLOW) as watcher:
        watcher.take(1)
        append(path.rename(tmp_path / "old"), text_of(call(2, 1)))
        write(tmp_path, [leave(1, d=0.005)])
        got = watcher.take(3)
        assert (ids(got), got[2]["thread"]) == (["2", "2", "1"], "1.1")


def test_a_file_may_appear_later(tmp_path):
    source = component("source.ouroboros.file", inputs=[tmp_path / "debug.info"], follow=True)
    other = write(tmp_path, call(1), "other")
    with watching(*source, other) as watcher:
        assert ids(watcher.take(2)) == ["1", "1"]
        write(tmp_path, call(2, now()))
        assert ids(watcher.take(2)) == ["2", "2"]


def test_a_profile_is_followed_through_a_cut_event_and_a_new_recording(tmp_path):
    path = tmp_path / "profile.mojo"
    first = profiles.sample(1, definitions=profiles.frame(1, "old"))
    path.write_bytes(profiles.header() + first + first[:9])
    with watching(path, *FOLLOW) as watcher:
        assert watcher.take(3)[2]["@time"] == 1_000_000
        append(path, first[9:])
        assert watcher.take(1)[0]["@time"] == 2_000_000
        path.write_bytes(
            profiles.header() + profiles.sample(1, definitions=profiles.frame(1, "new"))
        )
        last = watcher.take(3)[2]
        assert (last["@time"], last["frames"][0]["function"]) == (3_000_000, "new")


@pytest.mark.parametrize("quiet_content", [b"", profiles.header()], ids=["trace", "profile"])
def test_a_quiet_input_does_not_stall_the_others(quiet_content, tmp_path):
    quiet = tmp_path / "quiet.debug.info"
    quiet.write_bytes(quiet_content)
    busy = write(tmp_path, call(1, now()))
    with watching(quiet, *FOLLOW, busy, *FOLLOW) as watcher:
        first = watcher.take(4 if quiet_content else 2)
        assert ids([event for event in first if "call_id" in event]) == ["1", "1"]
        append(busy, text_of(call(2, now())))
        assert ids(watcher.take(2)) == ["2", "2"]


def test_ctrl_c_leaves_complete_output(tmp_path):
    path = write(tmp_path, [r for i in range(50) for r in call(i, i)])
    copy = tmp_path / "copy"
    with running(path, *FOLLOW, *component("sink.ouroboros.file", path=copy)) as process:
        wait_until(lambda: copy.exists() and copy.read_text().count("\n") == 100)
        process.send_signal(signal.SIGINT)
        assert process.wait(PATIENCE) == 2
    assert [json.loads(line) for line in copy.open()] == [json.loads(line) for line in path.open()]
    assert events(copy) == events(path)


@pytest.mark.parametrize("way", ["rename", "rewrite"])
def test_a_longer_copy_in_the_files_place_is_not_read_again(way, tmp_path):
    records = [r for i in range(20) for r in call(i, i)]
    path = write(tmp_path, records)
    with watching(path, *FOLLOW) as watcher:
        watcher.take(40)
        longer = text_of(records + call("new", 30))
        if way == "rename":
            (tmp_path / "copy").write_text(longer)
            (tmp_path / "copy").rename(path)
        else:
            path.write_text("")
            time.sleep(0.3)
            append(path, longer)
        assert [(e["call_id"], e["line"]) for e in watcher.take(2)] == [("new", 41), ("new", 42)]


def test_a_file_that_only_starts_and_ends_alike_is_read_from_the_top(tmp_path):
    def records(middle):
        return [r for i in range(20) for r in call(i, i, fn=middle if i == 10 else "f")]

    path = write(tmp_path, records("a"))
    with watching(path, *FOLLOW) as watcher:
        watcher.take(40)
        write(tmp_path, records("b"), "copy").rename(path)
        assert "b" in [event["function"] for event in watcher.take(40)]


EARLY_AND_LATE = call("early") + call("late", 300_000) + [entry("hangs", 300_010)]
BEGINNINGS = pytest.mark.parametrize("begin", ["--begin=12:01:00", "--begin=2026-03-01 12:01:00"])


@BEGINNINGS
@pytest.mark.parametrize("has_neighbour", [False, True])
def test_following_begins_where_it_is_told_to(begin, has_neighbour, tmp_path):
    path = write(tmp_path, EARLY_AND_LATE)
    neighbour = [write(tmp_path, call("other"), "other"), *FOLLOW] if has_neighbour else []
    with watching(path, *FOLLOW, *neighbour, begin) as watcher:
        assert ids(watcher.take(3)) == ["late", "late", "hangs"]
        append(path, text_of(call("new", 400_000)))
        assert ids(watcher.take(2)) == ["new", "new"]
        assert watcher.interrupt() == b""


@BEGINNINGS
def test_a_stock_sink_prints_what_comes_after_a_beginning_yet_to_come(begin, tmp_path):
    path = write(tmp_path, EARLY_AND_LATE[:2])
    with running(path, *FOLLOW, begin, stdout=subprocess.PIPE, bufsize=0) as process:
        assert not select.select([process.stdout], [], [], 1)[0]
        append(path, text_of(EARLY_AND_LATE[2:]))
        assert select.select([process.stdout], [], [], PATIENCE)[0]
        assert b'"late"' in process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert process.wait(PATIENCE) == 2


@pytest.mark.parametrize("sink", ["sink.text.pretty", "sink.calls.report"])
def test_ctrl_c_ends_the_wait_for_a_beginning(sink, tmp_path):
    arguments = [write(tmp_path, call(1)), *FOLLOW, "--log-level=I", "--begin=2027-01-01 00:00:00"]
    options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    with running(*arguments, "-c", sink, **options) as process:
        assert any(b"Reading" in line for line in process.stderr)
        process.send_signal(signal.SIGINT)
        assert process.wait(PATIENCE) == 2
