import csv
import io
import json
import math
import random
import re
import unicodedata
from collections import Counter

import pytest
import traces
from harness import (
    MOJO_FILES,
    OUROBOROS_FILES,
    ROOT,
    component,
    events,
    expected,
    named,
    params,
    run,
)
from traces import MS, entry, leave
from views import (
    CONTROLS,
    HOSTILE,
    NATIVE,
    OVERFLOW,
    call_trace,
    hostile_calls,
    hostile_profile,
    mojo2austin_samples,
    profile,
    recursion,
    shop_calls,
    through_ctf,
    view,
    view_on_terminal,
)


def report(*inputs, **values):
    return json.loads(view("report", *inputs, format="json", **values))


def by_function(result, *keys):
    return {row["function"]: {key: row[key] for key in keys} for row in result["functions"]}


@pytest.mark.parametrize("path", OUROBOROS_FILES)
def test_call_traces_give_their_required_figures(path):
    required, result = expected(path)["required"], report(path)
    for key in ["calls", "raised", "orphan_exits", "malformed"]:
        assert result[key] == required[key], key
    returned = [row for row in result["functions"] if row["calls"] > 0]
    assert required["functions"] == {
        row["function"]: {
            "calls": row["calls"],
            "raised": row["raised"],
            "total_ns": row["total_ns"] - row["in_flight_ns"],
        }
        for row in returned
    }
    assert sum(row["in_flight"] for row in result["functions"]) == len(result["in_flight"])
    assert sorted(row["call_id"] for row in result["in_flight"]) == required["in_flight_ids"]
    assert len(result["commands"]) == required["execs"]
    assert sum(row["count"] for row in result["depth_entries"]) == required["depth_entries"]
    assert sum(row["calls"] for row in result["threads"]) == required["calls"]
    for row in returned:
        assert row["min_ns"] <= row["p50_ns"] <= row["p95_ns"] <= row["p99_ns"] <= row["max_ns"]
        assert row["outermost_ns"] <= min(row["total_ns"], result["traced_ns"])


@pytest.mark.parametrize("path", MOJO_FILES)
def test_profiles_give_their_expected_figures(path):
    wanted, result = expected(path), report(path)
    assert result["samples"] == wanted["samples"]
    assert {
        (row["pid"], row["iid"], row["thread"]): (
            row["samples"],
            row["total_ns"],
            row["allocated_bytes"] - row["released_bytes"],
        )
        for row in result["threads"]
    } == {
        (row["pid"], row["iid"] or 0, row["thread"]): (
            row["samples"],
            row["time"] * 1000,
            row["memory"],
        )
        for row in wanted["threads"]
    }


def test_a_native_recording_gives_what_the_program_did():
    wanted, result = expected(NATIVE), report(NATIVE)
    hung = dict.fromkeys(wanted["in_flight"], {"calls": 0, "raised": 0})
    assert by_function(result, "calls", "raised") == hung | wanted["functions"]
    assert [row["function"] for row in result["in_flight"]] == wanted["in_flight"]
    assert len(result["threads"]) == wanted["threads"]


def test_discarded_events_are_counted_and_no_call_is_said_to_hang():
    result = report(OVERFLOW)
    recorded = 2 * result["calls"] + result["orphan_exits"] + len(result["in_flight"])
    assert recorded + result["discarded"] == expected(OVERFLOW)["events_emitted"]
    assert {row["state"] for row in result["in_flight"]} == {"maybe_discarded"}
    assert f"{result['discarded']:,} discarded events" in view("report", OVERFLOW)


def test_own_time_leaves_out_callees(tmp_path):
    result = report(shop_calls(tmp_path))
    assert by_function(result, "total_ns", "self_ns", "min_ns", "max_ns") == {
        name: dict(total_ns=total * MS, self_ns=own * MS, min_ns=least * MS, max_ns=most * MS)
        for name, total, own, least, most in [
            ("parse", 160, 160, 20, 100),
            ("main", 100, 20, 100, 100),
            ("load", 60, 20, 60, 60),
        ]
    }
    assert result["traced_ns"] == 200 * MS
    assert result["begin_ns"] == traces.nanoseconds(traces.stamp(0))
    assert result["end_ns"] - result["begin_ns"] == 100 * MS


def test_recursion_does_not_inflate_shares(tmp_path):
    path = recursion(tmp_path, 1000)
    (row,) = report(path)["functions"]
    assert (row["total_ns"], row["outermost_ns"], row["self_ns"]) == (500_500_000, MS, MS)
    assert re.search(r"1,000 +0 +1\.00 ms +100\.0% ", view("report", path))


def test_calls_within_a_recursion_that_hangs_still_count(tmp_path):
    path = traces.write(tmp_path, [entry(1), entry(2), *traces.call(3, 1, 0.002), leave(2, 0.005)])
    (row,) = report(path)["functions"]
    assert (row["calls"], row["total_ns"], row["outermost_ns"]) == (2, 12 * MS, 5 * MS)
    assert (row["in_flight"], row["in_flight_ns"]) == (1, 5 * MS)


@pytest.mark.parametrize("count", [7, 5000])
@pytest.mark.parametrize("arrange", [list, sorted, lambda values: sorted(values, reverse=True)])
def test_percentiles_are_within_one_percent(tmp_path, count, arrange):
    generator = random.Random(1)
    durations = arrange(round(generator.lognormvariate(6, 2)) for _ in range(count))
    calls = [traces.call(i, i * 1000, us / 1e6) for i, us in enumerate(durations)]
    (row,) = report(traces.write(tmp_path, [line for call in calls for line in call]))["functions"]
    for percent in [50, 95, 99]:
        exact = sorted(durations)[math.ceil(len(durations) * percent / 100) - 1] * 1000
        assert exact <= row[f"p{percent}_ns"] < exact * 1.01
    assert (row["min_ns"], row["max_ns"]) == (min(durations) * 1000, max(durations) * 1000)


def test_an_exit_without_a_duration_counts_as_a_call_alone(tmp_path):
    path = traces.write(tmp_path, [entry(1), {"p": "out", "id": "1", "fn": "f", "r": "1"}])
    assert by_function(report(path), "calls", "total_ns", "min_ns") == {
        "f": {"calls": 1, "total_ns": 0, "min_ns": None}
    }


def test_a_hung_call_has_its_arguments_and_callers(tmp_path):
    records = [entry(1, 0, "main"), entry(2, 1, "serve"), entry(3, 2, "lock", a="7", k="wait=1")]
    path = traces.write(tmp_path, records)
    hung = report(path)["in_flight"][-1]
    wanted = {"call_id": "3", "function": "lock", "thread": "1.1", "args": "7", "kwargs": "wait=1"}
    assert hung.items() >= wanted.items()
    assert hung["started"] == "2026-03-01T12:00:00.002000+00:00"
    assert (hung["callers"], hung["state"]) == (["serve", "main"], "running")
    assert (
        "  lock(7, wait=1)\n"
        "      since 2026-03-01 12:00:00.002 on thread 1.1\n"
        "      called from serve < main\n"
    ) in view("report", path)


def test_commands_and_edges_are_listed(tmp_path):
    path = call_trace("py_values_two_runs")
    records = [json.loads(line) for line in path.read_bytes().splitlines() if b'"exec"' in line]
    assert report(path)["commands"] == [
        {"command": record["cmd"], "exit_code": record["rc"]} for record in records
    ]
    edges = traces.write(tmp_path, [{"p": "e", "ca": "a", "fn": "b"}] * 2)
    assert report(edges)["edges"] == [{"caller": "a", "callee": "b", "count": 2}]


@pytest.mark.parametrize(
    "name, total, own",
    [
        ("v2_recursion", "total_ns", "self_ns"),
        ("v3_memory", "allocated_bytes", "self_allocated_bytes"),
    ],
)
def test_sampled_functions_add_up_as_in_mojo2austins_output(name, total, own):
    totals, owns = Counter(), Counter()
    for stack, weight in mojo2austin_samples(profile(name)):
        weight = max(weight, 0) * (1000 if total == "total_ns" else 1)
        functions = [frame.rsplit(":", 1)[0] for frame in stack.split(";")[2:]]
        totals.update(dict.fromkeys(functions, weight))
        owns.update(dict.fromkeys(functions[-1:], weight))
    rows = [row for row in report(profile(name))["functions"] if row["kind"] != "lost"]
    assert {f"{row['file']}:{row['function']}": (row[total], row[own]) for row in rows} == {
        function: (weight, owns[function]) for function, weight in totals.items()
    }


def test_gc_and_idle_shares_follow_the_samples_flags():
    path = profile("v1_full_gc")
    samples, result = named(events(path), "mojo:sample"), report(path)
    for flag, words in [("gc", "in GC"), ("idle", "idle")]:
        time = sum(sample["time_us"] for sample in samples if sample[flag]) * 1000
        assert result[f"{flag}_ns"] == time > 0
        assert f"{time / result['sampled_ns']:.1%} {words}" in view("report", path)


def test_tasks_have_their_running_time_and_what_they_await():
    path = profile("v4_synth_tasks")
    wanted, tasks = expected(path), report(path)["tasks"]
    assert [
        (row["task_id"], row["name"], row["finished"], row["samples"], row["running_ns"] // 1000)
        for row in tasks
    ] == [
        (
            row["id"],
            row["name"] or f"task {row['id']}",
            row["gone"],
            row["running_samples"],
            row["running_time"],
        )
        for row in wanted["tasks"]
    ]
    assert {(awaited, row["task_id"]) for row in tasks for awaited in row["awaited"]} == {
        (task, waiter) for task, waiter in wanted["task_waiter_events"] if waiter
    }
    first = report(path, "--end=0.020")["tasks"][0]
    assert not first["finished"] and 2 in first["awaits"]
    assert re.search(
        r"pending +Task-1 +main \(spider.py\) +spider-2", view("report", path, "--end=0.020")
    )


def test_inputs_mix_and_come_back_from_ctf(tmp_path):
    inputs = [profile("v4_synth_tasks"), call_trace("py_threads_fork"), NATIVE]
    mixed = report(*inputs)
    assert mixed["samples"] == expected(inputs[0])["samples"]
    assert mixed["calls"] == expected(inputs[1])["required"]["calls"] + expected(NATIVE)["calls"]
    assert report(through_ctf(tmp_path, *inputs)) == mixed
    assert report(inputs[0], *params(frames="inline"), *inputs[1:]) == mixed


def test_trimming_makes_orphans_and_calls_in_flight(tmp_path):
    result = report(shop_calls(tmp_path), "--begin=12:00:00.015", "--end=12:00:00.080")
    assert (result["calls"], result["orphan_exits"]) == (1, 1)
    assert [row["args"] for row in result["in_flight"]] == ["''"]


@pytest.mark.parametrize(
    "order, names",
    [
        ("total", ["parse", "main"]),
        ("self", ["parse", "load"]),
        ("calls", ["parse", "load"]),
        ("raised", ["parse", "main"]),
        ("max", ["parse", "main"]),
        ("name", ["load", "main"]),
    ],
)
def test_sort_and_limit(tmp_path, order, names):
    assert list(by_function(report(shop_calls(tmp_path), sort=order, limit=2))) == names


def test_memory_orders_a_full_profile():
    rows = report(profile("v3_full"), sort="memory")["functions"]
    sizes = [row["allocated_bytes"] for row in rows]
    assert sizes == sorted(sizes, reverse=True) and sizes[0] > 0


def test_text_is_aligned_and_says_what_it_leaves_out(tmp_path):
    assert (
        "Traced functions\n"
        "  Calls  Raised   Total  Share     Self      Min      p50     p95     p99     Max"
        "  Function\n"
        "      3       1  160 ms  80.0%   160 ms  20.0 ms  40.0 ms  100 ms  100 ms  100 ms  parse\n"
        "      1       0  100 ms  50.0%  20.0 ms   100 ms   100 ms  100 ms  100 ms  100 ms  main\n"
        "  and 1 more; limit=0 shows all\n"
    ) in view("report", shop_calls(tmp_path), limit=2)


@pytest.mark.parametrize("columns", [60, 80, 132])
def test_text_fits_the_terminal(tmp_path, columns):
    wide = traces.write(tmp_path, [*traces.call(1, fn="計算" * 90), entry(2, a="x" * 300)])
    inputs = [wide, profile("v3_full"), profile("v4_synth_tasks"), NATIVE]
    lines = view_on_terminal("report", *inputs, columns=columns).splitlines()
    widths = [sum(1 + (unicodedata.east_asian_width(c) == "W") for c in line) for line in lines]
    assert max(widths) == columns
    assert any(line.endswith("fibonacci") for line in lines)


def test_csv_holds_the_functions_of_json():
    inputs = [profile("v3_full"), NATIVE]
    assert list(csv.DictReader(io.StringIO(view("report", *inputs, format="csv")))) == [
        {key: "" if value is None else str(value) for key, value in row.items()}
        for row in report(*inputs)["functions"]
    ]


def test_hostile_text_stays_text(tmp_path):
    inputs = [hostile_calls(tmp_path), hostile_profile(tmp_path)]
    assert set(by_function(report(*inputs))) == set(HOSTILE)
    for form in ["text", "json", "csv"]:
        assert not set(view("report", *inputs, format=form)) & set(CONTROLS)
    _, *rows = csv.reader(view("report", *inputs, format="csv").splitlines())
    assert len(rows) == 2 * len(HOSTILE)
    assert {"'" + HOSTILE[3], HOSTILE[4], "two\\nlines\\r"} <= {row[0] for row in rows}
    assert not any(cell.startswith(tuple("=+-@")) for row in rows for cell in row)


def test_an_input_without_calls_gives_a_warning(tmp_path):
    result = run(profile("v3_header_only"), *component("sink.calls.report", format="json"))
    assert json.loads(result.stdout)["samples"] == 0
    assert "no timed calls and no samples" in result.stderr


def test_the_manual_names_every_json_key(tmp_path):
    def keys(value):
        items = value.values() if isinstance(value, dict) else value
        nested = [key for item in items if isinstance(item, dict | list) for key in keys(item)]
        return [*value, *nested] if isinstance(value, dict) else nested

    edges = traces.write(tmp_path, [{"p": "e", "ca": "a", "fn": "b"}])
    inputs = [call_trace("py_values_two_runs"), call_trace("c_minimal"), profile("v4_synth_tasks")]
    manual = (ROOT / "doc" / "man" / "babeltrace2-sink.calls.report.7.md").read_text()
    assert [key for key in set(keys(report(edges, *inputs))) if f"`{key}`" not in manual] == []
