"""Sources, filters and views agree on which exit ends which entry, and on who called whom."""

import json
import re

import pytest
from harness import DATA, JSON_SINK, component, events, run
from traces import entry, leave, write
from views import NATIVE, OVERFLOW, call_trace, view

RESTART = DATA / "cases" / "restart-same-pid.debug.info"


def select(**values):
    return component("filter.calls.select", **values)


def report(*inputs):
    return json.loads(view("report", *inputs, format="json"))


def without_lanes(path, directory):
    """The trace as the provider would have recorded it, with no `lane` field."""
    run(path, *component("sink.calls.ctf", path=directory / "ctf"))
    metadata = directory / "ctf" / "metadata"
    metadata.write_text(metadata.read_text().replace("_lane;", "_unused;"))
    return directory / "ctf"


@pytest.fixture
def jumps(tmp_path):
    """Six calls of `parse`, each of which leaves a call of `fail` by longjmp."""
    records = [entry("m", 0, "main")]
    for i in range(6):
        records += [entry(f"p{i}", 10 * i + 1, "parse"), entry(f"f{i}", 10 * i + 2, "fail")]
        records.append(leave(f"p{i}", 0.003, "parse"))
    return write(tmp_path, [*records, leave("m", 0.1, "main")])


@pytest.mark.parametrize("values", [{"function": "fail"}, {"outcome": "unknown"}])
def test_calls_left_by_longjmp_do_not_call_one_another(jumps, values, tmp_path):
    assert [row["callers"] for row in report(jumps, *select(**values))["in_flight"]] == [[]] * 6
    native = without_lanes(jumps, tmp_path)
    run(native, *select(**values), *component("sink.calls.ctf", path=tmp_path / "kept"))
    for result in report(native, *select(**values)), report(tmp_path / "kept"):
        rows = [(row["callers"], row["state"]) for row in result["in_flight"]]
        assert rows == [([], "abandoned")] * 6


def test_the_text_report_only_counts_calls_left_by_longjmp(jumps, tmp_path):
    text = view("report", without_lanes(jumps, tmp_path))
    assert "6 calls left without returning, as by longjmp\n  fail 6\n" in text
    assert "never returned" not in text


def test_an_exit_without_a_function_still_ends_its_call(tmp_path):
    path = write(tmp_path, [entry(1, fn="load"), {"p": "out", "id": "1", "r": "1", "d": 0.001}])
    result = report(path, *select(function="load"))
    assert (result["calls"], result["in_flight"]) == (1, [])


def test_max_depth_allows_for_lost_events():
    assert report(OVERFLOW, *select(max_depth=2))["calls"] == report(OVERFLOW)["calls"] == 203


def test_max_depth_cuts_a_thread_and_its_task_as_one_stack():
    path = DATA / "mojo" / "v4_synth_tasks.mojo"

    def stacks(*filters, depth=None):
        totals = {}
        for line in view("collapsed", path, *filters).splitlines():
            stack, weight = line.rsplit(" ", 1)
            key = tuple(stack.split(";")[: depth and depth + 2])
            totals[key] = totals.get(key, 0) + int(weight)
        return totals

    for depth in range(1, max(map(len, stacks())) - 1):
        assert stacks(*select(max_depth=depth)) == stacks(depth=depth)


def test_concurrent_calls_all_count_and_views_say_that_callers_are_inferred(tmp_path):
    begins = [entry(i, 2 * i, "fetch") for i in range(4)]
    path = write(tmp_path, begins + [leave(i, 0.04, "fetch") for i in (1, 0, 3, 2)])
    text = view("report", path)
    assert re.search(r"^ +4 +0 +160 ms +100\.0% .* fetch$", text, re.MULTILINE)
    assert "inferred" in text and report(path)["threads"][0]["calls_cross"]
    assert "callers are inferred" in view("tree", call_trace("py_asyncio"))
    assert "inferred" in run(path, "-c", "sink.calls.collapsed").stderr
    assert "inferred" not in view("report", NATIVE) + view("tree", NATIVE)


def test_a_restart_with_the_same_pid_does_not_nest_under_dead_calls():
    result = run(RESTART, "-c", "sink.calls.collapsed")
    assert result.stdout.decode().splitlines() == [
        "P1;T1.1;main 1100",
        "P1;T1.1;main;crash 1",
        "P1;T1.1;main;work 900",
    ]
    assert "restart" in result.stderr
    assert report(RESTART)["traced_ns"] == 2_000_000
    kept = report(RESTART, *select(function="crash|work", regex=True))
    assert [row["state"] for row in kept["in_flight"]] == ["process_ended"]
    assert kept["traced_ns"] == 900_000


def test_a_restart_may_give_its_main_thread_another_name(tmp_path):
    second = [entry(2, 60_000, "main", th="1.8"), leave(2, 0.001, "main")]
    assert report(write(tmp_path, [entry(1, 0, "main", th="1.7"), *second]))["traced_ns"] == 10**6


def test_slow_recursion_is_no_restart(tmp_path):
    records = [entry(i, 5000 * i, "retry", a=str(i)) for i in range(2)]
    path = write(tmp_path, [*records, leave(1, 0.001, "retry"), leave(0, 5.002, "retry")])
    result = run(path, "-c", "sink.calls.collapsed")
    assert (b"retry;retry 1000\n" in result.stdout, result.stderr) == (True, "")


def test_a_hang_has_its_length_leads_the_report_and_meets_min_duration(tmp_path):
    records = [entry(1, 0, "stuck"), entry(2, 1999, "young", th="1.2"), entry(3, 2000, th="1.3")]
    path = write(tmp_path, [*records, leave(3, 0)])
    assert [row["open_ns"] for row in report(path)["in_flight"]] == [2 * 10**9, 10**6]
    assert re.search(r"longest first\n  stuck\(\)\n.*\n +open for 2\.00 s\n", view("report", path))
    kept = events(path, *select(min_duration="1s"))
    assert [event["function"] for event in kept] == ["stuck"]


def test_select_over_a_file_and_a_pipe_prints_no_errors(tmp_path):
    inner = [record for i in range(40_000) for record in (entry(i), leave(i, d=0, x="E"))]
    path = write(tmp_path, [entry("a", fn="a"), *inner, leave("a", 2, "a", x="E")])
    piped = json.dumps(entry(1, 60_000)).encode()
    result = run(path, "/dev/stdin", *select(outcome="raised"), *JSON_SINK, input=piped)
    assert result.stdout.count(b"\n") == 80_002
    assert " E " not in result.stderr and "cannot be read twice" not in result.stderr
