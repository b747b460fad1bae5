import csv
import io
import json
from collections import Counter

import pytest
import traces
from harness import OUROBOROS_FILES, component, expected, run
from traces import MS, call, entry, leave
from views import CONTROLS, HOSTILE, NATIVE, hostile_calls, profile, shop_calls, view


def listed(*inputs, **values):
    return [
        json.loads(line)
        for line in view("list", *inputs, format="jsonl", **values).split("\n")[:-1]
    ]


def ids(*inputs, **values):
    return [row["call_id"] for row in listed(*inputs, **values)]


@pytest.mark.parametrize("path", OUROBOROS_FILES)
def test_every_call_of_a_recording_is_listed_once(path):
    required, rows, found = expected(path)["required"], listed(path), {}
    for row in rows:
        if row["outcome"] != "unknown":
            found.setdefault(row["function"], Counter()).update(
                calls=1, raised=int(row["outcome"] == "raised"), total_ns=row["duration_ns"] or 0
            )
    assert {name: dict(sums) for name, sums in found.items()} == required["functions"]
    in_flight = [row["call_id"] for row in rows if row["outcome"] == "unknown"]
    assert sorted(in_flight) == required["in_flight_ids"]


def test_a_line_joins_an_entry_with_its_exit(tmp_path):
    sink = component("sink.calls.list", format="jsonl")
    lines = run(shop_calls(tmp_path), *sink).stdout.splitlines()
    assert list(json.loads(lines[1]).items()) == [
        ("call_id", "3"),
        ("function", "load"),
        ("args", "'a.csv'"),
        ("kwargs", "strict=True"),
        ("outcome", "returned"),
        ("value", "3"),
        ("started", "2026-03-01T12:00:00.010000+00:00"),
        ("duration_ns", 60 * MS),
        ("thread", "1.1"),
        ("pid", 1),
        ("depth", 1),
    ]
    elsewhere = run(shop_calls(tmp_path), *sink, env={"TZ": "Asia/Kolkata"}).stdout
    assert b'"2026-03-01T12:00:00.010000+05:30"' in elsewhere


def test_text_shows_outcomes_and_depths(tmp_path):
    assert view("list", shop_calls(tmp_path), "--end=12:00:00.097") == (
        "2026-03-01 12:00:00.020000  40.0 ms  1.1    parse('row') = [1]\n"
        "2026-03-01 12:00:00.010000  60.0 ms  1.1   load('a.csv', strict=True) = 3\n"
        "2026-03-01 12:00:00.075000  20.0 ms  1.1   parse('') raised ValueError: empty\n"
        "2026-03-01 12:00:00.000000           1.1  main() in flight for 97.0 ms\n"
        "2026-03-01 12:00:00.000000           1.2  parse('big') in flight for 97.0 ms\n"
    )


@pytest.mark.parametrize("tail", [0, 1, 3, 7, 2**62])
def test_a_tail_has_the_last_calls_and_all_in_flight(tmp_path, tail):
    calls = [record for i in range(7) for record in call(i, i + 1)]
    path = traces.write(tmp_path, [entry("main"), *calls, entry("hung", 9)])
    ended = [str(i) for i in range(7)]
    assert ids(path, tail=tail) == [*ended[max(7 - tail, 0) :], "main", "hung"]
    assert (listed(path)[-1]["value"], listed(path)[-1]["duration_ns"]) == (None, None)


def test_a_call_that_outlives_its_caller_keeps_its_start_and_depth(tmp_path):
    # Both outlast the source's window, so they share a lane.
    filler = [record for i in range(34_000) for record in call(i, 2 + i // 5, th="1.2")]
    records = [entry("a"), entry("b", 1), *filler, leave("a", 7), leave("b", 8)]
    path = traces.write(tmp_path, records)
    (last,) = listed(path, tail=1)
    assert (last["call_id"], last["depth"], last["duration_ns"]) == ("b", 1, 8000 * MS)
    assert last["started"] == "2026-03-01T12:00:00.001000+00:00"


def test_csv_holds_what_json_does():
    rows = listed(NATIVE)
    assert len(rows) == expected(NATIVE)["calls"] + len(expected(NATIVE)["in_flight"])

    def cell(value):
        text = "" if value is None else str(value)
        return "'" + text if text.startswith("-") else text

    assert list(csv.DictReader(io.StringIO(view("list", NATIVE, format="csv")))) == [
        {key: cell(value) for key, value in row.items()} for row in rows
    ]


def test_hostile_text_stays_text(tmp_path):
    path = hostile_calls(tmp_path)
    for key in ["function", "args", "kwargs", "value", "thread"]:
        assert [row[key] for row in listed(path)[:-1]] == HOSTILE
    for form in ["text", "jsonl", "csv"]:
        output = view("list", path, format=form)
        assert not set(output) & set(CONTROLS)
        assert output.count("\n") == len(HOSTILE) + 1 + (form == "csv")
    cells = [cell for row in csv.reader(output.splitlines()) for cell in row]
    assert not any(cell.startswith(tuple("=+-@")) for cell in cells)


def test_what_is_left_out_is_named(tmp_path):
    path = traces.write(tmp_path, [*call(1), leave(2)])
    result = run(path, profile("v3_full"), "-c", "sink.calls.list")
    assert result.stdout.count(b"\n") == 1
    assert "Samples are left out" in result.stderr and "entry are left out: 1" in result.stderr


@pytest.mark.parametrize(
    "values, message",
    [({"format": "json"}, '"text"|"jsonl"|"csv"'), ({"tail": -1}, "tail=INTEGER")],
)
def test_a_bad_parameter_says_what_is_valid(values, message):
    assert message in run(NATIVE, *component("sink.calls.list", **values), status=1).stderr
