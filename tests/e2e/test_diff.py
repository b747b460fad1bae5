import csv
import io
import json
import os
import re
import shutil
from collections import Counter

import profiles
import pytest
import traces
from harness import DATA, component, params, run
from views import (
    CONTROLS,
    HOSTILE,
    NATIVE,
    hostile_calls,
    hostile_profile,
    mojo2austin_samples,
    profile,
    shop_calls,
    through_ctf,
    view,
)

CASE = [DATA / "cases" / "before.mojo", DATA / "cases" / "after.mojo"]
MS = traces.MS


def diff(*inputs, base="before", **values):
    return json.loads(view("diff", *inputs, base=base, format="json", **values))


def by_name(result):
    return {row["function"]: row for row in result["functions"]}


def significant(result):
    return {row["function"] for row in result["functions"] if row["significant"]}


def gate(*inputs, status, limit="10%", base="before", **values):
    sink = component("sink.calls.diff", base=base, fail_above=limit, **values)
    return run(*inputs, *sink, status=status)


def sampled(directory, before, after):
    """Two profiles. Each is given as how many samples of 1 ms are in each `FILE:NAME` or `NAME`."""
    for name, counts in [("before", before), ("after", after)]:
        data = profiles.header()
        for key, (place, count) in enumerate(counts.items(), 1):
            file, _, function = place.rpartition(":")
            data += profiles.sample(key, definitions=profiles.frame(key, function, file or "a.py"))
            data += profiles.sample(key) * (count - 1)
        (directory / f"{name}.mojo").write_bytes(data)
    return [directory / "before.mojo", directory / "after.mojo"]


def traced(directory, before, after):
    """Two files of one name. Each is given as the milliseconds of each function's calls."""
    for name, durations in [("before", before), ("after", after)]:
        calls = [(function, ms) for function, each in durations.items() for ms in each]
        records = (traces.call(i, 1000 * i, ms / 1000, fn) for i, (fn, ms) in enumerate(calls))
        (directory / name).mkdir(exist_ok=True)
        traces.write(directory / name, (record for call in records for record in call))
    return [directory / name / "debug.info" for name in ["before", "after"]]


def test_the_greatest_change_comes_first_with_new_and_vanished_functions(tmp_path):
    inputs = sampled(
        tmp_path,
        {"same": 50, "grows": 100, "shrinks": 300, "old": 5},
        {"same": 50, "grows": 120, "shrinks": 100, "fresh": 40},
    )
    assert view("diff", *inputs, base="before") == (
        "Base: before.mojo\n"
        "New:  after.mojo\n"
        "Total time: 455 ms -> 310 ms, -31.9%, significant.\n"
        "\n"
        "Changes in own time; * marks those that are significant\n"
        "    Change     Growth     Base      New  With callees  Function\n"
        "   -200 ms  *  -66.7%   300 ms   100 ms       -200 ms  shrinks (a.py)\n"
        "  +40.0 ms  *     new     0 ns  40.0 ms      +40.0 ms  fresh (a.py)\n"
        "  +20.0 ms     +20.0%   100 ms   120 ms      +20.0 ms  grows (a.py)\n"
        "  -5.00 ms       gone  5.00 ms     0 ns      -5.00 ms  old (a.py)\n"
    )
    assert set(by_name(diff(*inputs))["old"]["new"].values()) == {0}
    assert list(by_name(diff(*inputs, limit=2))) == ["shrinks", "fresh"]


def test_the_order_of_the_inputs_does_not_matter():
    result = diff(*CASE)
    own = [(r["function"], r["base"]["self_ns"], r["new"]["self_ns"]) for r in result["functions"]]
    assert own[:2] == [("load", 4 * MS, 9 * MS), ("rank", 6 * MS, 1 * MS)]
    assert diff(*reversed(CASE)) == result


@pytest.mark.parametrize("by", ["function", "line", "file"])
def test_figures_equal_sums_of_mojo2austin(by):
    names = {"base": "v3_timeline_wall", "new": "v3_timeline_cpu"}
    rows = diff(*map(profile, names.values()), base="wall", by=by)["functions"]
    # mojo2austin has no frame for those that Austin could not read.
    rows = [row for row in rows if row["kind"] != "lost"]
    for side, name in names.items():
        own, total = Counter(), Counter()
        for stack, time_us in mojo2austin_samples(profile(name)):
            keys = [
                (file, "" if by == "file" else function, int(line) if by == "line" else 0)
                for file, function, line in re.findall(r";([^;]*):([^;:]+):(\d+)(?=;|$)", stack)
            ]
            own.update(dict.fromkeys(keys[-1:], time_us * 1000))
            total.update(dict.fromkeys(keys, time_us * 1000))
        for key, sums in [("self_ns", own), ("total_ns", total)]:
            found = {(r["file"], r["function"], r["line"] or 0): r[side][key] for r in rows}
            assert +Counter(found) == +sums != {}


def test_csv_holds_the_rows_of_json():
    rows = csv.DictReader(io.StringIO(view("diff", *CASE, base="before", format="csv", by="line")))
    for row, wanted in zip(rows, diff(*CASE, by="line")["functions"], strict=True):
        for side in ["base", "new"]:
            wanted |= {f"{side}_{key}": value for key, value in wanted.pop(side).items()}
        assert row == {key: json.dumps(value).strip('"') for key, value in wanted.items()}


@pytest.mark.parametrize(
    ("metric", "key"), [("cpu", "self_ns"), ("memory", "self_allocated_bytes")]
)
def test_another_metric_weighs_the_change(metric, key, tmp_path):
    shutil.copy(profile("v3_full"), tmp_path / "before.mojo")
    result = diff(tmp_path / "before.mojo", profile("v3_a4_timeline_full"), metric=metric)
    folded = view("collapsed", profile("v3_full"), metric=metric).splitlines()
    weight = sum(int(line.split()[-1]) for line in folded) * (1000 if metric == "cpu" else 1)
    assert result["total"]["base"][key] == weight
    changes = [row["new"][key] - row["base"][key] for row in result["functions"]]
    assert changes == [row["change"] for row in result["functions"]]
    assert changes == sorted(changes, key=abs, reverse=True)


def test_native_traces_are_told_apart_by_their_folders(tmp_path):
    shutil.copytree(NATIVE, tmp_path / "before")
    shutil.copytree(DATA / "lttng" / "overflow", tmp_path / "after")
    result = diff(tmp_path / "after", tmp_path / "before")
    assert (result["base_inputs"], result["new_inputs"]) == (["before"], ["after"])
    report = json.loads(view("report", NATIVE, format="json"))["functions"]
    assert result["total"]["base"]["calls"] == sum(row["calls"] for row in report) > 0
    assert result["total"]["new"]["calls"] > 0


def test_runs_stored_in_ctf_compare_as_they_did(tmp_path):
    assert diff(through_ctf(tmp_path, *CASE))["functions"] == diff(*CASE)["functions"]


def test_base_is_looked_for_below_the_shared_folders_first(tmp_path):
    (tmp_path / "before-and-after").mkdir()
    inputs = sampled(tmp_path / "before-and-after", {"f": 1}, {"f": 2})
    for base in ["before", str(inputs[0])]:
        assert diff(*inputs, base=base)["base_inputs"] == ["before.mojo"]


@pytest.mark.parametrize(("base", "verdict"), [("absent", "no"), (".mojo", "every")])
def test_a_base_that_does_not_divide_the_inputs_lists_them(base, verdict, tmp_path):
    sink = component("sink.calls.diff", base=base, path=tmp_path / "out")
    message = run(*CASE, *sink, status=1).stderr
    assert f"matches {verdict} input" in message and "are: after.mojo, before.mojo" in message
    assert not (tmp_path / "out").exists()


def test_an_empty_run_does_not_pass():
    message = gate(CASE[0], profile("v3_header_only"), status=1).stderr
    assert "The new run, mojo/v3_header_only.mojo, has no calls or samples" in message


def test_runs_recorded_in_different_ways_get_a_warning(tmp_path):
    sink = component("sink.calls.diff", base="before")
    assert "recorded in different ways" in run(CASE[0], shop_calls(tmp_path), *sink).stderr


@pytest.mark.parametrize(
    ("values", "advice"),
    [
        *(({"fail_above": bad}, 'fail-above="10%"') for bad in [10, "", "-1%", "nan%", "2,5%"]),
        ({"format": "html", "by": "file"}, '"text", "json" and "csv"'),
    ],
)
def test_a_bad_parameter_gets_advice(values, advice):
    sink = component("sink.calls.diff", base="before", **values)
    assert advice in run(*CASE, *sink, status=1).stderr


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (["/srv/v1/shop.py"], ["/home/ci/work/shop.py"]),
        (["shop.py"], ["C:\\app\\shop.py"]),
        (
            ["/a/orders/models.py", "/a/users/models.py"],
            ["/b/c/orders/models.py", "/b/c/users/models.py"],
        ),
        (
            ["/a/main.py", "/a/env1/lib/python3.11/site-packages/six.py", "/lib/python3.11/os.py"],
            ["/a/main.py", "/a/env2/lib/python3.12/site-packages/six.py", "/lib/python3.12/os.py"],
        ),
        (["/ci/bench.py", "/ci/old/shop/db.py"], ["/ci/bench.py", "/ci/new/shop/db.py"]),
    ],
)
def test_code_that_was_installed_elsewhere_still_matches(before, after, tmp_path):
    runs = ({f"{file}:f": n for n, file in enumerate(files, 1)} for files in [before, after])
    rows = diff(*sampled(tmp_path, *runs))["functions"]
    assert {(row["file"], row["change"]) for row in rows} == {(file, 0) for file in after}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (["/a/main.py", "/a/orders/models.py"], ["/b/main.py", "/b/users/models.py"]),
        (["/a/main.py", "/a/copy.py"], ["/a/main.py", "/usr/lib/python3.11/copy.py"]),
        (["/a/site-packages/flask/app.py"], ["/b/site-packages/django/app.py"]),
        (["/a/x/util.py", "/a/y/util.py"], ["/b/z/util.py"]),
    ],
)
def test_other_files_of_the_same_name_do_not_match(before, after, tmp_path):
    runs = ({f"{file}:f": 1 for file in files} for files in [before, after])
    rows = {row["file"]: row["change"] for row in diff(*sampled(tmp_path, *runs))["functions"]}
    assert (rows[before[-1]], rows[after[-1]]) == (-MS, MS)


def test_a_change_in_samples_is_significant_from_three_standard_errors(tmp_path):
    # 46 < 3 * sqrt(100 + 146), and 48 > 3 * sqrt(100 + 148).
    inputs = sampled(tmp_path, {"within": 100, "beyond": 100}, {"within": 146, "beyond": 148})
    assert significant(diff(*inputs)) == {"beyond"}


def test_a_change_in_calls_is_significant_beyond_their_spread(tmp_path):
    before = {"steady": [10] * 40, "erratic": [1, 19] * 20, "once": [10], "far": [10]}
    after = {"steady": [12] * 40, "erratic": [3, 21] * 20, "once": [30], "far": [32]}
    result = diff(*traced(tmp_path, before | {"more": [5] * 20}, after | {"more": [5] * 30}))
    assert significant(result) == {"steady", "far", "more"}
    more = by_name(result)["more"]["new"]
    assert (more["calls"], more["total_ns"]) == (30, 150 * MS)


def test_normalize_compares_shares(tmp_path):
    inputs = sampled(tmp_path, {"a": 500, "b": 400, "c": 100}, {"a": 1000, "b": 600, "c": 400})
    assert significant(diff(*inputs)) == {"a", "b", "c"}
    result = diff(*inputs, normalize=True)
    changes = [(row["function"], row["change"]) for row in result["functions"]]
    assert changes == [("c", 200 * MS), ("b", -200 * MS), ("a", 0)]
    assert significant(result) == {"b", "c"} and result["base_scale"] == 2


@pytest.mark.parametrize(
    ("after", "values", "culprit"),
    [
        ({"a": 6000, "b": 1200, "c": 12}, {}, "in the total [6.01 s -> 7.21 s, +20.0%], a (a.py)"),
        ({"a": 6000, "b": 1200, "c": 12}, {"limit": "25%"}, None),
        ({"a": 6000, "b": 1200, "c": 12}, {"normalize": True}, None),
        ({"a": 4500, "b": 1500, "c": 10}, {"by": "file"}, "in b (a.py) [1.00 s -> 1.50 s, +50.0%]"),
        ({"a": 5000, "b": 1000, "c": 10, "d": 200}, {}, "in d (a.py) [0 ns -> 200 ms, new]"),
        ({"a": 5000, "b": 1000, "c": 100}, {}, None),
        ({"a": 5000, "b": 1125, "c": 10}, {}, None),
        ({"a": 1000, "b": 1000, "c": 10}, {}, None),
        ({"a": 5000, "renamed": 1000, "c": 10}, {}, None),
    ],
    ids=["total", "limit", "shares", "function", "new", "trifle", "chance", "faster", "renamed"],
)
def test_the_gate_fails_on_significant_growth_that_matters(after, values, culprit, tmp_path):
    inputs = sampled(tmp_path, {"a": 5000, "b": 1000, "c": 10}, after)
    out = tmp_path / "out.json"
    result = gate(*inputs, status=1 if culprit else 0, format="json", path=out, **values)
    assert (culprit or "") in result.stderr
    assert json.loads(out.read_text())["failed"] == bool(culprit)


def test_the_gate_fails_though_its_reader_has_left(tmp_path):
    inputs = traced(tmp_path, {"f": [10] * 40}, {"f": [20] * 40})
    reader, writer = os.pipe()
    os.close(reader)
    run(
        *inputs,
        *component("sink.calls.diff", base="before", fail_above="10%"),
        stdout=writer,
        status=1,
    )
    os.close(writer)


def test_a_busy_machine_does_not_fail_the_gate_nor_hide_a_regression():
    first, again, slower = (DATA / "runs" / f"{n}.mojo.gz" for n in ["first", "again", "slower"])
    text = gate(first, again, base="first", status=0).stdout.decode()
    assert "6.29 s -> 11.3 s, +80.0%, not significant" in text and "as on a busy machine" in text
    message = gate(first, slower, base="first", status=1).stderr
    assert "more than 10% in validate (shop.py) [573 ms -> 2.06 s" in message


def test_a_reading_that_stopped_early_gives_no_verdict(tmp_path):
    before, after = traced(tmp_path, {"f": [10] * 40}, {"f": [20] * 40})
    after.write_text(after.read_text() + "broken\n")
    result = json.loads(gate(before, after, *params(strict=True), status=1, format="json").stdout)
    assert (result["complete"], result["failed"]) == (False, None)


@pytest.mark.parametrize("form", ["text", "json", "csv"])
def test_hostile_text_stays_text(form, tmp_path):
    before = hostile_calls(tmp_path).rename(tmp_path / "before\x1b[31m.info")
    text = view("diff", before, hostile_profile(tmp_path), base="before", format=form)
    assert not set(text) & set(CONTROLS)
    if form == "json":
        assert set(by_name(json.loads(text))) == set(HOSTILE)
    elif form == "csv":
        names = [row["function"] for row in csv.DictReader(io.StringIO(text))]
        assert len(names) == 2 * len(HOSTILE) and not any(name[0] == "=" for name in names)


def test_the_page_draws_growth_red_and_finds_what_vanished(page, tmp_path):
    before = {"/v1/a.py:grows": 200, "/v1/a.py:shrinks": 400, "/v1/a.py:old": 50}
    inputs = sampled(tmp_path, before, {"/v2/a.py:grows": 600, "/v2/a.py:shrinks": 380})
    page.open(*inputs, sink="diff", base="before", format="html", fail_above="10%", status=1)
    assert page.browser.evaluate("document.title") == "before.mojo → after.mojo"
    assert "Failed: time grew significantly" in page.read("notices")
    assert page.tooltip(1, 0.6)[:3] == ["grows", "/v2/a.py", "Total: 200 ms → 600 ms (+200.0%)"]
    (red, _, blue, _), (less_red, _, more_blue, _) = page.color(1, 0.6), page.color(1, 0.62)
    assert red > blue + 100 and more_blue > less_red
    assert page.rows() == [
        ["* +400 ms", "200 ms", "600 ms", "+400 ms", "grows (a.py)"],
        ["* −50.0 ms", "50.0 ms", "0 ns", "−50.0 ms", "old (a.py)"],
        ["−20.0 ms", "400 ms", "380 ms", "−20.0 ms", "shrinks (a.py)"],
    ]
    page.read("rows-scroller", "focus()")
    page.press("ArrowDown", "ArrowDown", "Enter")
    assert page.read("focus") == "Time in old: 50.0 ms → 0 ns (gone)"


def test_the_page_scales_the_base_run_and_keeps_text_as_text(page, tmp_path):
    before = hostile_calls(tmp_path).rename(tmp_path / "before<img src=x>.info")
    page.open(
        before, shop_calls(tmp_path), sink="diff", base="before", format="html", normalize=True
    )
    assert page.read("focus") == "Time in all: 200 ms → 200 ms (0.0%)"
    assert page.browser.evaluate("['hacked' in window, document.images.length]") == [False, 0]
