"""The report by line and file, in each metric, and with source text."""

import json
import os
import re
from collections import Counter

import austin_sums
import profiles
import pytest
from harness import component, events, named, run
from traces import MS
from views import CONTROLS, HOSTILE, hostile_profile, profile, shop_calls, view

SINK = "sink.calls.report"


def rows(*inputs, **values):
    return json.loads(view("report", *inputs, format="json", **values))["functions"]


def table(text, title):
    """The cells of each row under a title, headings first."""
    lines = text.split(f"\n{title}\n")[1].split("\n\n")[0].splitlines()
    return [re.split(r"  +", line.strip()) for line in lines]


def lines_profile(directory, places):
    """A sample at each (file, line); the first weighs most."""
    samples = [
        profiles.sample(
            key,
            time=1000 - key,
            definitions=profiles.event(11, 2 * key + 2, str(file))
            + profiles.event(11, 2 * key + 3, "f")
            + profiles.event(3, key, 2 * key + 2, 2 * key + 3, line, line, 0, 0),
        )
        for key, (file, line) in enumerate(places, 1)
    ]
    path = directory / "lines.mojo"
    path.write_bytes(profiles.header() + b"".join(samples))
    return path


@pytest.mark.parametrize(
    "by, key",
    [
        ("line", lambda file, name, line: (file, name, line or None)),
        ("file", lambda file, name, line: (file, None, None)),
    ],
)
@pytest.mark.parametrize("name", ["v2_recursion", "v3_a4_asyncio"])
def test_lines_and_files_add_up_as_in_mojo2austins_output(name, by, key):
    assert {
        (row["file"], row["function"], row["line"]): (row["total_ns"], row["self_ns"])
        for row in rows(profile(name), by=by)
        if row["kind"] != "lost"
    } == austin_sums.totals(profile(name), key)


def test_a_line_of_an_unknown_file_is_called_a_line(tmp_path):
    assert "  f (line 7)\n" in view("report", lines_profile(tmp_path, [("", 7)]), by="line")


def test_calls_within_one_file_count_once_in_it(tmp_path):
    (row,) = rows(shop_calls(tmp_path), by="file")
    assert (row["calls"], row["outermost_ns"], row["self_ns"]) == (5, 200 * MS, 200 * MS)
    assert (row["min_ns"], row["mean_ns"], row["max_ns"]) == (20 * MS, 64 * MS, 100 * MS)


def test_text_leads_a_profile_with_own_time_and_json_with_the_total():
    path = profile("v3_timeline_wall")
    sums = austin_sums.totals(path, lambda file, name, line: (name, os.path.basename(file)))
    hottest = max(sums, key=lambda key: sums[key][1])
    headings, first, *_ = table(view("report", path), "Sampled functions")
    assert (headings[0], first[-1]) == ("Self", "{} ({})".format(*hottest))
    totals = [row["total_ns"] for row in rows(path)]
    assert totals == sorted(totals, reverse=True) and totals[0] > sums[hottest][0]


@pytest.mark.parametrize(
    "metric, title, keys, weigh",
    [
        ("cpu", "CPU time", "cpu_ns", lambda s: 0 if s["idle"] else s["time_us"] * 1000),
        ("gc", "Time in garbage collection", "gc_ns", lambda s: s["gc"] * s["time_us"] * 1000),
        ("memory", "Memory allocated", "allocated_bytes", lambda s: max(s["memory_bytes"], 0)),
    ],
)
def test_each_metric_weighs_and_orders_every_view(metric, title, keys, weigh):
    path, own = profile("v1_full_gc"), Counter()
    samples = named(events(path), "mojo:sample")
    whole = sum(map(weigh, samples))
    for sample in samples:
        own.update({frame["function"]: weigh(sample) for frame in sample["frames"][-1:]})
    ((name, weight),) = own.most_common(1)
    assert weight > 0

    first = rows(path, metric=metric, sort="self")[0]
    assert (first["function"], first[f"self_{keys}"]) == (name, weight)
    totals = [row[keys] for row in rows(path, metric=metric)]
    assert totals == sorted(totals, reverse=True)
    shown = table(view("report", path, metric=metric), f"Sampled functions: {title}")[1]
    assert (shown[1], shown[-1].split()[0]) == (f"{weight / whole:.1%}", name)

    folded = view("collapsed", path, metric=metric).splitlines()
    unit = 1 if metric == "memory" else 1000
    assert sum(int(line.rsplit(" ", 1)[1]) for line in folded) * unit == whole
    graph = json.loads(view("graph", path, metric=metric, format="json"))
    assert graph["total_bytes" if metric == "memory" else "total_ns"] == whole


def test_a_memory_profile_leads_with_own_shares():
    path = profile("v3_memory")
    own = max(own for _, own in austin_sums.totals(path, lambda *frame: frame[:2]).values())
    whole = sum(weight for _, weight in austin_sums.stacks(path))
    first = table(view("report", path), "Sampled functions: Memory allocated")[1]
    assert first[1] == f"{own / whole:.1%}"


def test_a_metric_that_an_input_lacks_is_named(tmp_path):
    wall, cpu = profile("v3_timeline_wall"), component(SINK, metric="cpu", format="json")
    assert "has no CPU times" in run(wall, *cpu, status=1).stderr
    assert {row["cpu_ns"] for row in rows(wall)} == {None}
    mixed = run(shop_calls(tmp_path), profile("v3_full"), *cpu)
    assert "`debug.info` is left out" in mixed.stderr
    assert "traced" not in {row["kind"] for row in json.loads(mixed.stdout)["functions"]}
    assert "--gc" in run(wall, *component(SINK, metric="gc")).stderr


def test_new_columns_follow_the_released_ones(tmp_path):
    assert view("report", shop_calls(tmp_path), format="csv").splitlines()[0] == (
        "function,file,kind,calls,raised,total_ns,outermost_ns,self_ns,min_ns,max_ns,p50_ns,p95_ns,"
        "p99_ns,samples,self_samples,allocated_bytes,self_allocated_bytes,released_bytes,"
        "self_released_bytes,line,mean_ns,cpu_ns,self_cpu_ns,gc_ns,self_gc_ns,in_flight,"
        "in_flight_ns,await_ns,self_await_ns,label"
    )


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_source_text_stands_beside_its_line(tmp_path, ending):
    app = tmp_path / "app.py"
    app.write_bytes(f"\ufeffdef f():{ending}{ending}\treturn 'é'{ending}".encode())
    path = lines_profile(tmp_path, [(app, 3), (app, 1), (app, 4)])
    assert [row["source"] for row in rows(path, source=True)] == ["return 'é'", "def f():", None]
    first = table(view("report", path, source=True), "Sampled lines")[1]
    assert first[-2:] == ["f (app.py:3)", "return 'é'"]
    assert "return" not in view("report", path, by="line")


def test_what_is_not_a_readable_text_file_has_no_source(tmp_path):
    os.mkfifo(tmp_path / "fifo")
    (tmp_path / "binary").write_bytes(b"\x7fELF\0")
    places = [(tmp_path / name, 1) for name in ["fifo", "binary", "absent", "."]]
    result = run(lines_profile(tmp_path, places), *component(SINK, source=True, format="json"))
    assert [row["source"] for row in json.loads(result.stdout)["functions"]] == [None] * 4
    assert "source file is readable" in result.stderr


@pytest.mark.parametrize("form", ["text", "json", "csv"])
def test_hostile_files_and_source_stay_text(tmp_path, form):
    (tmp_path / "app.py").write_bytes("".join(HOSTILE[6:]).encode() + b"\xff")
    inputs = [hostile_profile(tmp_path), lines_profile(tmp_path, [(tmp_path / "app.py", 1)])]
    for values in [{"by": "file"}, {"source": True}]:
        assert not set(view("report", *inputs, format=form, **values)) & set(CONTROLS)


@pytest.mark.parametrize(
    "values, message",
    [
        ({"by": "module"}, '"function"|"line"|"file"'),
        ({"metric": "wall"}, '"time"|"cpu"|"memory"|"gc"'),
        ({"by": "file", "source": True}, 'needs by="line"'),
        ({"refresh": "often"}, "ns, us, ms, s, m, h"),
        ({"refresh": 0}, "more than 0"),
    ],
)
def test_a_bad_parameter_says_what_is_valid(values, message):
    assert message in run(profile("v3_full"), *component(SINK, **values), status=1).stderr
