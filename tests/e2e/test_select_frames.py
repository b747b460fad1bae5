"""filter.calls.select's words from pprof, and `pid` and `idle`."""

import json

import pytest
from harness import DATA, component, events, named, params, run
from views import NATIVE, view

CASES = DATA / "cases"
LIBRARY = CASES / "library-frames.mojo"
SUBTREE = CASES / "subtree.debug.info"
OWN_CODE = {"main;summarise": 6000, "main;summarise;score": 3000, "main;export;rows;cell": 1000}


def select(**values):
    return component("filter.calls.select", **values)


def folded(*inputs):
    """Microseconds by stack of bare names."""
    totals = {}
    for line in view("collapsed", *inputs).splitlines():
        stack, weight = line.rsplit(" ", 1)
        names = ";".join(frame.split(":")[":" in frame] for frame in stack.split(";")[2:])
        totals[names] = totals.get(names, 0) + int(weight)
    return totals


@pytest.mark.parametrize("frames", ["inline", "ids"])
def test_hidden_frames_give_their_time_to_their_caller_before_any_sink(frames, tmp_path):
    hidden = [LIBRARY, *params(frames=frames), *select(hide=".venv")]
    assert folded(*hidden) == OWN_CODE
    for sink, name in ("sink.calls.ctf", "trace"), ("sink.mojo.file", "out.mojo"):
        run(*hidden, *component(sink, path=tmp_path / name))
        assert folded(tmp_path / name) == OWN_CODE


def test_show_hides_all_else():
    assert folded(LIBRARY, *select(show="^(main|score)$", regex=True)) == {
        "main": 7000,
        "main;score": 3000,
    }


def test_ignore_drops_whatever_passes_through():
    assert folded(LIBRARY, *select(ignore="summarise", hide=".venv")) == {
        "main;export;rows;cell": 1000
    }
    kept = {event["function"] for event in events(SUBTREE, *select(ignore="checkout"))}
    assert {"boot", "read"} <= kept and not {"checkout", "price", "charge"} & kept


def test_show_from_makes_the_match_the_root():
    assert folded(LIBRARY, *select(show_from="export", hide=".venv")) == {"export;rows;cell": 1000}
    result = json.loads(view("report", SUBTREE, *select(show_from="checkout"), format="json"))
    totals = {row["function"]: row["total_ns"] / 10**6 for row in result["functions"]}
    assert totals == {"checkout": 10, "price": 2, "charge": 5, "read": 3}


@pytest.mark.parametrize("path", [DATA / "mojo" / "v3_multiprocess.mojo", NATIVE])
def test_pid_keeps_one_process(path):
    threads = json.loads(view("report", path, format="json"))["threads"]
    pid = threads[-1]["pid"]
    kept = json.loads(view("report", path, *select(pid=pid), format="json"))["threads"]
    assert kept == [row for row in threads if row["pid"] == pid] != threads


@pytest.mark.parametrize("idle", [True, False])
def test_idle_keeps_idle_or_busy_samples(idle):
    whole = named(events(CASES / "idle.mojo"), "mojo:sample")
    kept = named(events(CASES / "idle.mojo", *select(idle=idle)), "mojo:sample")
    assert [] != kept == [sample for sample in whole if sample["idle"] == idle]


def test_a_word_that_was_read_as_a_boolean_is_refused():
    errors = run(SUBTREE, "-c", "filter.calls.select", "-p", "contains=true", status=1).stderr
    assert 'contains="true"' in errors
