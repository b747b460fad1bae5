"""Directories of many inputs, and what is left out of them."""

import bz2
import lzma
import os
import resource
import shutil
import subprocess

import profiles
import pytest
from harness import (
    DATA,
    JSON_SINK,
    SANITIZED,
    TIMEOUT,
    command,
    component,
    environment,
    events,
    named,
    params,
    parse_events,
    run,
)
from live import watching
from traces import call, entry, text_of, write

MERGE = params(merge=True)
EITHER_WAY = pytest.mark.parametrize("options", [[], MERGE], ids=["ports", "merged"])
MEASURES = pytest.mark.skipif(SANITIZED, reason="the sanitizers use memory of their own")


def write_files(directory, count, calls, gap_ms, step_ms=1):
    """Each file is one process, whose `main` never returns."""
    for number in range(count):
        start, th = number * gap_ms, f"{number}.1"
        records = [r for i in range(1, calls) for r in call(i, start + i * step_ms, th=th)]
        write(directory, [entry("main", start, th=th), *records], f"{number}.info")


def peak_mib(*args):
    result = subprocess.run(
        ["/usr/bin/time", "-f", "%M", *command(*args, "-o", "dummy")],
        env=environment(),
        stderr=subprocess.PIPE,
        timeout=TIMEOUT,
        check=True,
    )
    return int(result.stderr.split()[-1]) / 1024


@pytest.mark.parametrize("gap_ms", [1, 1000], ids=["overlapping", "successive"])
@pytest.mark.parametrize("trimming", [[], ["--begin=12:00:00.050", "--end=12:00:05"]])
def test_merging_changes_no_event(gap_ms, trimming, tmp_path):
    write_files(tmp_path, 9, 20, gap_ms, step_ms=10)
    apart = [event for path in tmp_path.iterdir() for event in events(path, *trimming)]
    want = sorted(apart, key=lambda event: event["@time"])
    assert events(tmp_path, *trimming) == events(tmp_path, *MERGE, *trimming) == want != []


def test_merged_files_stay_in_order_across_packets_and_stay_apart_in_ctf(tmp_path):
    (tmp_path / "in").mkdir()
    write_files(tmp_path / "in", 2, 2100, 1, step_ms=2)
    run(tmp_path / "in", *MERGE, *component("sink.calls.ctf", path=tmp_path / "out"))
    assert sorted(os.listdir(tmp_path / "out")) == ["0.info", "1.info"]
    assert events(tmp_path / "out") == events(tmp_path / "in", *MERGE, "--stream-intersection")


def test_merged_profiles_keep_their_own_modes_and_frames(tmp_path):
    for name in ("v3_memory.mojo", "v3_full.mojo", "v3_gc.mojo"):
        shutil.copy(DATA / "mojo" / name, tmp_path)
    view = component("sink.calls.collapsed")
    merged = run(tmp_path, *params(merge=True, frames="ids"), *view).stdout
    assert sorted(merged.splitlines()) == sorted(run(tmp_path, *view).stdout.splitlines()) != []


def test_merged_files_can_be_followed(tmp_path):
    write_files(tmp_path, 3, 2, 1000)
    with watching(tmp_path, *params(merge=True, follow=True)) as watcher:
        assert [event["thread"][0] for event in watcher.take(9)] == list("000111222")
        with (tmp_path / "1.info").open("a") as file:
            file.write(text_of(call("new", 9000)))
        assert watcher.take(2)[0]["call_id"] == "new"


def test_each_argument_keeps_its_own_parameters(tmp_path):
    for name in "ab":
        (tmp_path / name).mkdir()
        write(tmp_path / name, call(name))
    got = events(tmp_path / "a", *params(timezone="UTC"), tmp_path / "b", *params(timezone="+01"))
    assert got[2]["@time"] - got[0]["@time"] == 3600 * 10**9


def test_merging_is_suggested_once_for_many_files(tmp_path):
    write_files(tmp_path, 40, 1, 1)
    assert run(tmp_path, "-o", "dummy").stderr.count("merge=yes") == 1
    assert run(tmp_path, *MERGE, "-o", "dummy").stderr == ""


@EITHER_WAY
def test_more_files_may_overlap_than_can_be_open(options, tmp_path):
    # Each is longer than one read, and than what the timeline holds back.
    for number in range(40):
        records = [r for i in range(40) for r in call(i, 1000 * i + number, a="x" * 4000)]
        write(tmp_path, records, f"{number}.info")

    def few_descriptors():
        resource.setrlimit(resource.RLIMIT_NOFILE, (32, 32))

    assert len(events(tmp_path, *options, preexec_fn=few_descriptors)) == 3200


@MEASURES
@EITHER_WAY
def test_a_file_that_is_not_due_takes_no_memory(options, tmp_path):
    write_files(tmp_path, 1, 1000, 0)
    one = peak_mib(tmp_path)
    write_files(tmp_path, 50, 1000, 2000)
    assert peak_mib(tmp_path, *options) < one + 20


@MEASURES
def test_deep_stacks_are_sent_a_few_at_a_time(tmp_path):
    deep = profiles.sample(*[1] * 50_000, definitions=profiles.frame(1, "f"))
    (tmp_path / "deep").write_bytes(profiles.header() + deep * 35)
    assert peak_mib(tmp_path / "deep") < 128


def test_simultaneous_deep_stacks_upset_neither_muxer_nor_trimmer(tmp_path):
    deep = profiles.sample(*[1] * 40_000, definitions=profiles.frame(1, "f"))
    for name in "ab":
        (tmp_path / name).write_bytes(profiles.header() + deep * 3)
    result = run(tmp_path, *params(frames="ids"), "--begin=0", *JSON_SINK)
    assert (result.stderr, len(named(parse_events(result.stdout), "mojo:sample"))) == ("", 6)


@pytest.mark.parametrize(
    ("name", "pack", "cause"),
    [
        ("old.xz", lzma.compress, "xz"),
        ("old.bz2", bz2.compress, "bzip2"),
        ("old.debug.info", lambda _: b"hello\n", "plain text"),
    ],
)
def test_a_file_that_is_left_out_of_a_directory_is_named(name, pack, cause, tmp_path):
    (tmp_path / name).write_bytes(pack(write(tmp_path, call(1)).read_bytes()))
    result = run(tmp_path, *JSON_SINK)
    assert result.stderr.count(f"{name}` is left out") == 1 and cause in result.stderr
    assert len(parse_events(result.stdout)) == 2


def run_without_privilege(*args):
    """Root too must obey permissions, once it has lost these capabilities."""
    drop = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] if os.geteuid() == 0 else []
    if drop and subprocess.run([*drop, "true"], check=False).returncode != 0:
        pytest.skip("root may read anything")
    arguments = [*drop, *command(*args, *JSON_SINK)]
    result = subprocess.run(
        arguments, env=environment(), capture_output=True, text=True, timeout=TIMEOUT, check=False
    )
    return result.returncode, " ".join(result.stderr.split())


def test_an_unreadable_file_is_named_with_the_cause(tmp_path):
    write(tmp_path, call(1))
    write(tmp_path, call(2), "secret").chmod(0)
    status, said = run_without_privilege(tmp_path)
    assert (status, said.count("secret` is left out: Permission denied")) == (0, 1)
    status, said = run_without_privilege(tmp_path / "secret")
    assert (status, "secret`: Permission denied" in said) == (1, True)


def test_a_file_name_cannot_steer_the_terminal(tmp_path):
    path = tmp_path / "a\x1b[2J\nb"
    path.write_text(text_of(call(1)) + "junk\n")
    (tmp_path / "c\x1b[2J.xz").write_bytes(lzma.compress(b""))
    said = run(tmp_path, *JSON_SINK).stderr
    assert "a\\x1b[2J\\nb` has 1 malformed" in said and "c\\x1b[2J.xz" in said
    assert "\x1b" not in said
