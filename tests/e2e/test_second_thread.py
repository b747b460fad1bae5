"""Decoding on a second thread. `tests/run-threads` runs this file under ThreadSanitizer."""

import json
import os
import resource
import signal
import subprocess

import pytest
from harness import DATA, JSON_SINK, events, params, parse_events, run
from live import running
from traces import call, write
from waiting import PATIENCE

pytestmark = pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="needs two processors")

TRACE = DATA / "ouroboros" / "go_pipeline.debug.info"
PROFILE = DATA / "mojo" / "v4_synth_tasks.mojo"
VERBOSE = "--log-level=I"
THREADED = "on a second thread"


@pytest.fixture(scope="module")
def long_trace(tmp_path_factory):
    records = [r for i in range(20_000) for r in call(i, 10 * i)]
    return write(tmp_path_factory.mktemp("input"), records)


@pytest.mark.parametrize("path", [PROFILE, TRACE])
def test_a_second_thread_changes_nothing_even_before_an_error(path, tmp_path):
    data = path.read_bytes()
    (tmp_path / "long").write_bytes(data + data[4 if path != TRACE else 0 :] * 30 + b"\x63")
    arguments = [tmp_path / "long", VERBOSE, *params(strict=True), *JSON_SINK]

    def one_processor():
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])

    alone = run(*arguments, status=1, preexec_fn=one_processor)
    threaded = run(*arguments, status=1)
    assert THREADED in threaded.stderr and THREADED not in alone.stderr
    assert threaded.stdout == alone.stdout
    assert alone.stdout.count(b"\n") == 31 * len(events(path))


def test_text_stays_whole_while_the_second_thread_runs_ahead(tmp_path):
    # Two seconds apart, so that the timeline is soon done with each call's text and thread.
    calls = [
        (f"1.{number:020}", f'"{number}"' * (20_000 if number % 997 == 0 else 1))
        for number in range(30_000)
    ]
    with (tmp_path / "debug.info").open("w") as file:
        for number, (thread, text) in enumerate(calls):
            entry = {"p": "in", "t": f"uptime+{2 * number}.000", "th": thread, "a": text}
            for record in (entry, {"p": "out", "r": text, "d": 0.5}):
                print(json.dumps(record | {"id": str(number), "fn": "f"}), file=file)
    got = events(tmp_path / "debug.info")
    assert [(entry["thread"], entry["args"]) for entry in got[::2]] == calls
    assert [(exit["thread"], exit["value"]) for exit in got[1::2]] == calls


def test_an_end_time_stops_the_second_thread(long_trace):
    result = run(long_trace, VERBOSE, "--end=12:00:49.995", *JSON_SINK)
    assert THREADED in result.stderr
    assert len(parse_events(result.stdout)) == 10_000


def test_the_second_thread_reopens_its_file_when_descriptors_are_scarce(long_trace, tmp_path):
    others = [write(tmp_path, call(i) + call(i, 200_000), f"{i}.info") for i in range(3)]

    def few_descriptors():
        resource.setrlimit(resource.RLIMIT_NOFILE, (10, 10))

    assert len(events(*others, long_trace, preexec_fn=few_descriptors)) == 40_012


def test_ctrl_c_takes_what_the_second_thread_has_read(long_trace):
    with running(long_trace, *JSON_SINK, stdout=subprocess.PIPE) as process:
        # The run waits for this reader, so it is still far from its end.
        first = process.stdout.read(1_500_000)
        process.send_signal(signal.SIGINT)
        lines = [event["line"] for event in parse_events(first + process.stdout.read())]
        assert process.wait(PATIENCE) == 2
    assert lines == list(range(1, len(lines) + 1))
    assert 4096 < len(lines) < 40_000
