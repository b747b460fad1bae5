"""echion's profiles, which have a sample for each waiting asyncio task."""

import gzip
import json

import pytest
from harness import DATA, component, events, named, params, run
from test_trace_event import Trace
from views import view

SYNTHESIZED = DATA / "echion" / "synth_tasks.mojo"
FETCH = DATA / "echion" / "fetch.mojo"
CRAWL = DATA / "echion" / "crawl_0.2.txt.gz"


def report(*inputs):
    return json.loads(view("report", *inputs, format="json"))


def seconds(row):
    return (row["end_ns"] - row["begin_ns"]) / 1e9


def calls_on_task_rows(path, name):
    """The microseconds of each slice of a function on the timeline's rows `get-N`."""
    slices = [one for one in Trace(path).slices if one["name"] == name]
    return [float(one["dur"]) for one in slices if one["thread"].startswith("get-")]


def test_tasks_share_their_rounds_and_have_a_row_each():
    found = report(SYNTHESIZED)
    assert seconds(found) == 0.04
    assert [(task["name"], seconds(task)) for task in found["tasks"]] == [
        (f"get-{number}", 0.04) for number in range(3)
    ]
    assert calls_on_task_rows(SYNTHESIZED, "download (shop.py)") == [40_000] * 3


def test_a_real_recording_has_its_length_and_five_calls_of_a_second():
    found = report(FETCH)
    assert seconds(found) == pytest.approx(1.39, abs=0.01)
    tasks = {task["name"]: task for task in found["tasks"]}
    children = [tasks.pop(f"get-{number}") for number in range(5)]
    assert list(tasks) == ["Task-1"]
    assert tasks["Task-1"]["awaited"] == sorted(task["task_id"] for task in children)
    assert all(task["finished"] for task in found["tasks"])
    assert calls_on_task_rows(FETCH, "fetch (aio.py)") == pytest.approx([1e6] * 5, rel=0.02)


def test_a_timeline_shows_a_task_on_its_own_row_alone():
    trace = Trace(SYNTHESIZED)
    rows = [one["thread"] for one in trace.slices if one["name"] == "download (shop.py)"]
    assert rows == ["get-0", "get-1", "get-2"]
    assert sorted(trace.threads.values()) == ["MainThread", "echion.core.sampler", *rows]


def test_totals_keep_the_waiting_time_of_every_task():
    (fetch,) = [row for row in report(FETCH)["functions"] if row["function"] == "fetch"]
    assert fetch["total_ns"] == pytest.approx(5e9, rel=0.02)


def test_the_text_of_echion_0_2_has_tasks_too():
    # The sampler's own thread has one sample in every round.
    lines = gzip.decompress(CRAWL.read_bytes()).decode().splitlines()
    length_us = sum(int(line.split()[-1]) for line in lines if ";Techion.core.sampler" in line)
    found = report(CRAWL, *params(strict=True))
    assert found["end_ns"] == length_us * 1000
    tasks = {task["name"]: seconds(task) for task in found["tasks"]}
    assert sorted(tasks) == ["Task-1", "digest", *(f"get-{number}" for number in range(5))]
    assert tasks["get-0"] == pytest.approx(0.3, abs=0.05)


@pytest.mark.parametrize("version", [3, 4])
@pytest.mark.parametrize("path", [FETCH, CRAWL])
def test_tasks_survive_sink_mojo_file(path, version, tmp_path):
    copy = tmp_path / "copy.mojo"
    assert not run(path, *component("sink.mojo.file", path=copy, version=version)).stderr
    original, again = events(path), events(copy)
    for name in ("mojo:sample", "mojo:task_stack", "mojo:task_waiters"):
        assert named(again, name) == named(original, name) != []
