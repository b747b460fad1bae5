"""metric="await": where asyncio tasks wait, in every view that has a metric."""

import json
from collections import Counter

import pytest
from harness import DATA, component, run
from traces import MS
from views import profile, through_ctf, view

AWAITS = DATA / "cases" / "awaits.mojo"
ECHION = DATA / "echion" / "synth_tasks.mojo"
AWAIT = {"metric": "await"}


def awaited(*inputs, key="await_ns", **values):
    rows = json.loads(view("report", *inputs, format="json", **AWAIT, **values))["functions"]
    return {row["function"]: row[key] for row in rows}


def test_waits_are_those_that_austin_python_reads():
    expected = json.loads(AWAITS.with_suffix(".expected.json").read_text())["await_us"]
    assert awaited(AWAITS) == {name: us * 1000 for name, us in expected.items()}


def test_each_task_of_echion_waits_for_itself():
    assert awaited(ECHION)["download"] == 3 * 40 * MS


def test_the_text_report_shows_waits_unasked():
    table = view("report", AWAITS).split("Where tasks waited\n")[1].split("\n\n")[0]
    assert "db_query" in table and "http_get" in table
    assert "Where tasks waited" not in view("report", profile("v3_timeline_wall"))


def test_waits_add_nothing_to_the_time():
    report = json.loads(view("report", AWAITS, format="json"))
    graph = json.loads(view("graph", AWAITS, format="json"))
    assert graph["total_ns"] == report["sampled_ns"] < report["await_ns"]


def test_all_views_agree(tmp_path):
    total, own = awaited(AWAITS), +Counter(awaited(AWAITS, key="self_await_ns"))
    graph = json.loads(view("graph", AWAITS, format="json", **AWAIT))
    assert {row["function"]: row["total_ns"] for row in graph["functions"]} == total
    folded = view("collapsed", AWAITS, **AWAIT).splitlines()
    assert sum(int(line.split()[-1]) for line in folded) * 1000 == own.total()
    speedscope = json.loads(view("speedscope", AWAITS, **AWAIT))
    assert sum(each["endValue"] for each in speedscope["profiles"]) == own.total()
    copy = through_ctf(tmp_path, AWAITS)
    rows = json.loads(view("diff", AWAITS, copy, base="cases", format="json", **AWAIT))["functions"]
    for side in ["base", "new"]:
        assert {row["function"]: row[side]["total_ns"] for row in rows} == total


def test_the_page_draws_waits(page):
    page.open(AWAITS, **AWAIT)
    assert page.read("focus").startswith("Time awaited in all")
    assert any(name.startswith("db_query") for name in page.names())


def test_a_filter_keeps_the_waits_of_what_it_selects():
    selected = awaited(AWAITS, *component("filter.calls.select", function="db_query"))
    assert selected["db_query"] == awaited(AWAITS)["db_query"] and "http_get" not in selected


@pytest.mark.parametrize("sink", ["report", "graph"])
def test_a_profile_without_tasks_is_refused(sink):
    options = component(f"sink.calls.{sink}", **AWAIT)
    assert "has no tasks that wait" in run(profile("v3_timeline_wall"), *options, status=1).stderr
