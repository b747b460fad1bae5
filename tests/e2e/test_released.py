"""Files that a release wrote open whole, with the figures that it gave for them."""

import json

import pytest
from functions import Report
from harness import DATA, events, named
from provider import EXIT
from views import view

REPORTS = sorted((DATA / "released").glob("*/*.report.json"))
FIRST_BATCHES = DATA / "released" / "61984f8"


def cut_to(old, new):
    """`new` without the keys that were added after `old`."""
    if isinstance(old, dict):
        return {key: cut_to(value, new[key]) for key, value in old.items()}
    if isinstance(old, list) and len(old) == len(new):
        return [cut_to(*pair) for pair in zip(old, new, strict=True)]
    return new


def without_calls_in_flight(report):
    """Releases up to 61984f8 gave those no row, and ended them with their process's last record."""
    report["functions"] = {
        (row["function"], row["file"], row["kind"]): row
        for row in report["functions"]
        if row["calls"] + row["samples"] > 0
    }
    report["threads"] = {(row["thread"], row["pid"], row["iid"]): row for row in report["threads"]}
    hung = {call["function"] for call in report["in_flight"]}
    for row in report["functions"].values():
        row["total_ns"] -= row.pop("in_flight_ns", 0)
        if row["function"] in hung:
            del row["outermost_ns"], row["self_ns"]
    for row in report["threads"].values():
        if row["in_flight"] > 0:
            del row["total_ns"]
    if hung:
        for each in [report, *report["inputs"]]:
            each["traced_ns"] = each["end_ns"] = None
    return report


def with_left_functions_counted(report):
    """Releases up to 61984f8 did not count the call of a function that a jump had left."""
    for call in list(report["in_flight"]):
        if (call["state"], call["call_id"]) == ("abandoned", ""):
            report["in_flight"].remove(call)
            report["calls"] += 1
            (thread,) = [row for row in report["threads"] if row["thread"] == call["thread"]]
            thread["calls"] += 1
            thread["in_flight"] -= 1
            row = {"function": call["function"], "kind": "traced", "calls": 1, "samples": 0}
            row |= {"file": report["functions"][0]["file"], "total_ns": call["open_ns"]}
            report["functions"].append(row)
    return report


@pytest.mark.parametrize("report", REPORTS)
def test_a_stored_file_gives_the_report_of_its_release(report):
    stored = report.with_name(report.name.removesuffix(".report.json"))
    old = without_calls_in_flight(with_left_functions_counted(json.loads(report.read_text())))
    new = without_calls_in_flight(json.loads(view("report", stored, format="json")))
    assert old["calls"] + old["samples"] > 0
    assert cut_to(old, new) == old


def test_batches_of_version_1_keep_their_values_and_get_their_names():
    calls = named(events(FIRST_BATCHES / "mark-batches", "-c", "filter.calls.expand"), EXIT)
    assert [each["value"] for each in calls if each["function"] == "greet"] == ["unknown: thé"]
    sums = sorted(int(each["value"]) for each in calls if each["function"] == "add")
    assert sums == sorted(2 * [*range(1, 101)])
    report = Report(FIRST_BATCHES / "function-batches", symbols=FIRST_BATCHES / "app.nm")
    assert report.calls == {"add": 200, "leaf": 200, "work": 2, "greet": 1, "guard": 1, "main": 1}
