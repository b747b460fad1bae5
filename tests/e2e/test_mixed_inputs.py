"""Profiles beside traces: their dates, their totals and their rows. And tables by process."""

import json
import os

import profiles
import pytest
import traces
from harness import component, params, run
from traces import MS
from views import view

START = traces.nanoseconds(traces.stamp(0))


def write_profile(directory, places, ended=START + 100 * MS):
    """100 ms of `work` in each (pid, thread)."""
    samples = [profiles.sample(1, pid=pid, thread=thread) for pid, thread in places]
    first = [
        profiles.sample(1, pid=pid, thread=thread, definitions=profiles.frame(1, "work"))
        for pid, thread in places
    ]
    path = directory / "profile.mojo"
    path.write_bytes(profiles.header() + b"".join(first + samples * 99))
    os.utime(path, ns=(ended, ended))
    return path


@pytest.fixture
def both(tmp_path):
    """Process 7 has the threads 7 and 9, of which the first made a call of 60 ms."""
    calls = traces.write(tmp_path, traces.call(1, 20, 0.06, "load", th="7.7"))
    return [write_profile(tmp_path, [(7, "7"), (7, "9")]), calls]


def report(*inputs):
    result = run(*inputs, *component("sink.calls.report", format="json"))
    return json.loads(result.stdout), result.stderr


def test_a_profile_beside_a_trace_takes_the_date_of_its_file(both):
    found, warnings = report(*both)
    assert (found["begin_ns"], found["end_ns"], warnings) == (START, START + 100 * MS, "")


def test_profiles_alone_start_at_zero(both, tmp_path):
    (tmp_path / "other").mkdir()
    other = write_profile(tmp_path / "other", [(8, "8")])
    assert report(both[0])[0]["begin_ns"] == 0
    assert report(both[0], other)[0]["end_ns"] == 100 * MS


@pytest.mark.parametrize("sink", ["report", "tracecompass", "ctf"])
def test_a_date_far_from_the_others_gets_a_warning(sink, both, tmp_path):
    os.utime(both[0], ns=(START + 600_000 * MS,) * 2)
    options = component(f"sink.calls.{sink}", path=tmp_path / "out", overwrite=True)
    assert "after the other inputs" in run(*both, *options).stderr
    given = [both[0], *params(start_time="2026-03-01T13:00:00Z"), both[1]]
    assert "other inputs" not in run(*given, *options).stderr


def test_the_graph_gives_each_kind_its_own_total(both):
    text = view("graph", *both)
    assert "200 ms sampled, 60.0 ms traced" in text and text.count("100.0%") == 2
    graph = json.loads(view("graph", *both, format="json"))
    assert [graph[f"{key}_ns"] // MS for key in ["total", "sampled", "traced"]] == [200, 200, 60]


def test_the_page_shows_one_kind_at_a_time(both, page):
    page.open(*both)
    assert page.threads()[:2] == ["All sampled threads: 200 ms", "All traced threads: 60.0 ms"]
    assert page.read("focus") == "Time in all: 200 ms (100.0%)"


def test_the_total_of_a_diff_is_that_of_the_samples(both, tmp_path):
    for name in ["before", "after"]:
        (tmp_path / name).mkdir()
        for path in both:
            os.link(path, tmp_path / name / path.name)
    text = view("diff", tmp_path / "before", tmp_path / "after", base="before")
    assert "Total time: 200 ms -> 200 ms" in text


def test_the_rows_of_one_thread_stand_together(both):
    events = json.loads(view("trace-event", *both))["traceEvents"]
    rows = sorted((e["pid"], e["tid"], e["args"]["name"]) for e in events if "_name" in e["name"])
    assert [(pid, name) for pid, _, name in rows[1:]] == [(7, "7"), (7, "7.7"), (7, "9")]


def test_the_report_has_a_row_for_each_process(tmp_path):
    path = write_profile(tmp_path, [(7, "7"), (7, "9"), (8, "8")])
    rows = [(r["pid"], r["threads"], r["sampled_ns"]) for r in report(path)[0]["processes"]]
    assert rows == [(7, 2, 200 * MS), (8, 1, 100 * MS)]
    table = view("report", path).split("Processes\n")[1].splitlines()
    assert table[1].split() == ["7", "2", "200", "200", "ms"]


@pytest.mark.parametrize("is_bottom_up", [False, True])
def test_the_page_splits_by_process(is_bottom_up, page, tmp_path):
    page.open(write_profile(tmp_path, [(7, "7"), (7, "9"), (8, "8")]))
    for control in ["by-process", "bottom-up"][: 1 + is_bottom_up]:
        page.click(control)
    assert page.tooltip(1, 0.9)[:2] == ["process 8 (profile.mojo)", "Total: 100 ms (33.3%)"]
    page.browser.click(*page.point(2, 0.9))
    assert page.read("focus") == "Time in work: 100 ms (33.3%)"
