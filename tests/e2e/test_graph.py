import json
from collections import Counter

import austin_sums
import pytest
from harness import ROOT, component, run
from traces import MS
from views import (
    CONTROLS,
    HOSTILE,
    hostile_calls,
    hostile_profile,
    profile,
    recursion,
    shop_calls,
    view,
)


def graph(*inputs, **values):
    return json.loads(view("graph", *inputs, format="json", **values))


def brief(rows):
    return [(row["function"], row["calls"], row["total_ns"] // MS) for row in rows]


def identity(row):
    return row["file"], row["function"]


@pytest.mark.parametrize("name", ["v2_recursion", "v3_a4_asyncio", "v3_memory"])
def test_functions_and_edges_add_up_as_in_mojo2austins_output(name):
    unit, edges = "bytes" if "memory" in name else "ns", Counter()
    for frames, weight in austin_sums.stacks(profile(name)):
        functions = [frame[:2] for frame in frames]
        edges.update(dict.fromkeys(zip(functions, functions[1:], strict=False), weight))
    rows = [row for row in graph(profile(name))["functions"] if row["kind"] != "lost"]
    assert {
        identity(row): (row[f"total_{unit}"], row[f"self_{unit}"]) for row in rows
    } == austin_sums.totals(profile(name), lambda *frame: frame[:2])
    assert dict(edges) == {
        (identity(row), identity(callee)): callee[f"total_{unit}"]
        for row in rows
        for callee in row["callees"]
    }
    assert dict(edges) == {
        (identity(caller), identity(row)): caller[f"total_{unit}"]
        for row in rows
        for caller in row["callers"]
        if caller["kind"] != "lost"
    }


def test_a_traced_function_has_its_callers_and_callees(tmp_path):
    path = shop_calls(tmp_path)
    (parse,) = graph(path, function="PARS")["functions"]
    assert (brief([parse]), parse["callees"]) == ([("parse", 3, 160)], [])
    assert brief(parse["callers"]) == [("load", 1, 40), ("main", 1, 20)]
    assert view("graph", path, function="load") == (
        "Time: 200 ms in all\n"
        "\n"
        "load: 60.0 ms, 30.0% of all\n"
        "               Total   Share  Calls  Function\n"
        "  called by  60.0 ms  100.0%      1  main\n"
        "     itself  20.0 ms   33.3%      1  load\n"
        "      calls  40.0 ms   66.7%      1  parse\n"
    )


def test_recursion_counts_once(tmp_path):
    (row,) = graph(recursion(tmp_path, 1000), function="f")["functions"]
    assert (row["calls"], row["total_ns"], row["self_ns"]) == (1000, MS, MS)
    assert [(edge["calls"], edge["total_ns"]) for edge in row["callers"]] == [(999, 999_000)]


def test_without_a_function_all_threads_and_inputs_make_one_tree(tmp_path):
    path, copy = shop_calls(tmp_path), tmp_path / "copy.info"
    copy.write_bytes(path.read_bytes())
    tree = graph(path, copy)["tree"]
    assert [row["depth"] for row in tree] == [0, 1, 2, 1, 0]
    assert brief(tree) == [
        ("main", 2, 200),
        ("load", 2, 120),
        ("parse", 2, 80),
        ("parse", 2, 40),
        ("parse", 2, 200),
    ]


def test_a_limit_keeps_the_heaviest_and_says_so(tmp_path):
    path = shop_calls(tmp_path)
    assert view("graph", path, limit=3).endswith(
        "   100 ms  50.0%  20.0 ms      1  main\n"
        "  60.0 ms  30.0%  20.0 ms      1   load\n"
        "   100 ms  50.0%   100 ms      1  parse\n"
        "  and 2 more; limit=0 shows all\n"
    )
    (row,) = graph(path, function="^(parse|load)$", regex=True, limit=1)["functions"]
    assert (row["function"], brief(row["callers"])) == ("parse", [("load", 1, 40)])
    text = view("graph", path, function="a", limit=1)
    assert "and 1 more" in text and "2 more functions match" in text


def test_bad_parameters_are_explained(tmp_path):
    def errors(status, **values):
        sink = component("sink.calls.graph", **values)
        return run(shop_calls(tmp_path), *sink, status=status).stderr

    assert "matches `absent`" in errors(0, function="absent")
    assert "not a valid regular expression" in errors(1, function="(", regex=True)
    assert '"text"|"json"' in errors(1, format="dot")
    assert "has no CPU times" in errors(1, metric="cpu")


@pytest.mark.parametrize("values", [{}, {"function": ""}])
def test_hostile_text_stays_text(tmp_path, values):
    inputs = [hostile_calls(tmp_path), hostile_profile(tmp_path)]
    assert {row["function"] for row in graph(*inputs, **values)["functions"]} == set(HOSTILE)
    for form in ["text", "json"]:
        assert not set(view("graph", *inputs, format=form, limit=0, **values)) & set(CONTROLS)


def test_the_manual_names_every_json_key(tmp_path):
    result = graph(shop_calls(tmp_path))
    keys = {*result, *result["tree"][0], *result["functions"][0]}
    manual = (ROOT / "doc" / "man" / "babeltrace2-sink.calls.graph.7.md").read_text()
    assert [key for key in keys if f"`{key}`" not in manual] == []
