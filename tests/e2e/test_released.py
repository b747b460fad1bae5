"""Files that a release wrote open whole, with the figures that it gave for them."""

import json

import pytest
from harness import DATA
from views import view

REPORTS = sorted((DATA / "released").glob("*/*.report.json"))


def cut_to(old, new):
    """`new` without the keys that were added after `old`."""
    if isinstance(old, dict):
        return {key: cut_to(value, new[key]) for key, value in old.items()}
    if isinstance(old, list) and len(old) == len(new):
        return [cut_to(*pair) for pair in zip(old, new, strict=True)]
    return new


@pytest.mark.parametrize("report", REPORTS)
def test_a_stored_file_gives_the_report_of_its_release(report):
    stored = report.with_name(report.name.removesuffix(".report.json"))
    old = json.loads(report.read_text())
    assert old["calls"] + old["samples"] > 0
    assert cut_to(old, json.loads(view("report", stored, format="json"))) == old
