"""filter.calls.select, against the same conditions applied in Python."""

import json
import re

import pytest
from harness import DATA, JSON_SINK, component, events, named, params, parse_events, run
from live import watching
from traces import call, entry, leave, pair, write
from views import NATIVE, call_trace, view

TRACE = DATA / "ouroboros" / "mixed_concurrent.debug.info"
PROFILE = DATA / "mojo" / "v3_multiprocess.mojo"
ENTRY, EXIT = "ouroboros:call_entry", "ouroboros:call_exit"


def select(**values):
    return component("filter.calls.select", **values)


def texts(begin, end):
    return [begin["args"].lower(), begin["kwargs"].lower(), end["value"].lower()]


@pytest.mark.parametrize(
    ("values", "wanted"),
    [
        ({"function": "ET"}, lambda b, e: "et" in b["function"].lower()),
        ({"function": r"^(?:f|p)\w+E$", "regex": True},
         lambda b, e: re.search(r"^(f|p)\w+e$", b["function"], re.I)),
        ({"contains": "error"}, lambda b, e: any("error" in text for text in texts(b, e))),
        ({"contains": r"^\d[\d.]+$", "regex": True},
         lambda b, e: any(re.search(r"^\d[\d.]+$", text) for text in texts(b, e))),
        ({"outcome": "raised"}, lambda b, e: e["outcome"] == 1),
        ({"outcome": "result"}, lambda b, e: e["outcome"] == 0),
        ({"min_duration": 0.005}, lambda b, e: e["duration_ns"] >= 5_000_000),
        ({"min_duration": "100us", "outcome": "returned"},
         lambda b, e: e["duration_ns"] >= 100_000 and not e["outcome"]),
    ],
)  # fmt: skip
def test_calls_are_kept_whole_and_in_order_and_other_events_pass(values, wanted):
    whole = events(TRACE)
    pairs, in_flight = pair(whole)
    dropped = {event["line"] for both in pairs if not wanted(*both) for event in both}
    assert 0 < len(dropped) < 2 * len(pairs)
    # A call that never returns has no value and no outcome, and lasts until the trace ends.
    for begin in in_flight:
        end = {"value": "", "duration_ns": whole[-1]["@time"] - begin["@time"]}
        if "outcome" in values or not wanted(begin, end):
            dropped.add(begin["line"])
    assert events(TRACE, *select(**values)) == [e for e in whole if e["line"] not in dropped]


def test_thread_is_exact_and_applies_to_native_recordings():
    recording = DATA / "lttng" / "calls"
    whole = events(recording)
    thread = whole[0]["thread"]
    assert events(recording, *select(thread=thread)) == [e for e in whole if e["thread"] == thread]
    assert events(recording, *select(thread=thread[:-1])) == []


def test_case_is_ignored_beyond_ascii(tmp_path):
    path = write(tmp_path, call(1, fn="ÉCRIRE") + call(2, fn="ecrire"))
    for regex in (False, True):
        assert {e["call_id"] for e in events(path, *select(function="écr", regex=regex))} == {"1"}


def test_unknown_finds_the_calls_that_never_return(tmp_path):
    path = write(tmp_path, [entry(1), *call(2), entry(3), leave(9)])
    assert [e["call_id"] for e in events(path, *select(outcome="unknown"))] == ["1", "3"]
    assert [e["call_id"] for e in events(path, *select(outcome="returned"))] == ["2", "2", "9"]


def test_max_depth_drops_deeper_calls(tmp_path):
    path = write(tmp_path, [entry(1), entry(2), *call(3), leave(2), *call(4), leave(1, d=0.001)])
    assert [e["call_id"] for e in events(path, *select(max_depth=2))] == list("122441")


@pytest.mark.parametrize(("name", "field"), [("function", "function"), ("file", "filename")])
def test_a_sample_is_kept_if_any_frame_matches(name, field):
    whole = events(PROFILE)
    word = max((s["frames"] for s in named(whole, "mojo:sample")), key=len)[-1][field]
    want = [
        event
        for event in whole
        if "frames" not in event or any(word.lower() in f[field].lower() for f in event["frames"])
    ]
    assert events(PROFILE, *select(**{name: word})) == want != whole


def test_a_running_tasks_frames_count_as_its_samples():
    path = DATA / "mojo" / "v4_synth_tasks.mojo"
    whole = events(path)
    own = {f["function"] for s in named(whole, "mojo:sample") for f in s["frames"]}
    in_tasks = {f["function"] for s in named(whole, "mojo:task_stack") for f in s["frames"]}
    pattern = "^(" + "|".join(map(re.escape, in_tasks - own)) + ")$"
    kept = named(events(path, *select(function=pattern, regex=True)), "mojo:sample")
    assert kept == [s for s in named(whole, "mojo:sample") if s["task_id"]]


@pytest.mark.parametrize("frames", ["inline", "ids"])
def test_max_depth_cuts_stacks_even_from_ctf_to_ctf(frames, tmp_path):
    def stacks(*args):
        return [(s["@time"], s["frames"]) for s in named(events(*args), "mojo:sample")]

    source = [PROFILE, *params(frames=frames)]
    want = [(time, stack[:2]) for time, stack in stacks(*source)]
    assert stacks(*source, *select(max_depth=2)) == want
    run(*source, *component("sink.calls.ctf", path=tmp_path / "a"))
    run(tmp_path / "a", *select(max_depth=2), *component("sink.calls.ctf", path=tmp_path / "b"))
    assert stacks(tmp_path / "b") == want


def long_run(tmp_path):
    """Two calls, each around more matching calls than the filter holds in memory."""
    inner = [r for i in range(40_000) for r in (entry(i), leave(i, d=0, x="E"))]
    outer = [entry("a", fn="a"), entry("b", fn="b")]
    return write(tmp_path, [*outer, *inner, leave("b", 1, "b", x="E"), leave("a", 2, "a")])


def test_a_verdict_that_lies_far_ahead_is_still_exact(tmp_path):
    result = run(long_run(tmp_path), *select(outcome="raised"), *JSON_SINK)
    got = parse_events(result.stdout)
    assert (len(got), result.stderr) == (80_002, "")
    assert (got[0]["call_id"], got[-1]["call_id"]) == ("b", "b")


def test_on_a_pipe_such_calls_are_kept_whole_with_a_warning(tmp_path):
    data = long_run(tmp_path).read_bytes()
    result = run("/dev/stdin", *select(outcome="raised"), *JSON_SINK, input=data)
    got = parse_events(result.stdout)
    assert len(named(got, ENTRY)) == len(named(got, EXIT)) == 40_002
    assert "may not match" in result.stderr


def test_before_a_view_even_a_pipe_is_exact(tmp_path):
    data = long_run(tmp_path).read_bytes()
    sink = component("sink.calls.report", format="json")
    result = run("/dev/stdin", *select(outcome="raised"), *sink, input=data)
    assert (json.loads(result.stdout)["calls"], result.stderr) == (40_001, "")


@pytest.mark.parametrize(
    "values",
    [{"outcome": "returned"}, {"min_duration": "20us"}, {"hide": "e"}, {"contains": "1"}],
    ids=str,
)
@pytest.mark.parametrize("path", [TRACE, NATIVE, PROFILE, call_trace("py_asyncio")])
def test_a_view_that_applies_the_conditions_shows_what_the_filter_would_send(path, values):
    # Any other filter between them makes select do the work itself.
    between = component("filter.calls.expand")
    for sink, form in [("list", {"format": "jsonl"}), ("collapsed", {}), ("graph", {})]:
        applied = view(sink, path, *select(**values), **form)
        assert applied == view(sink, path, *select(**values), *between, **form)


@pytest.mark.parametrize("sink", ["flamegraph", "speedscope", "trace-event"])
def test_no_output_names_what_was_hidden(sink, tmp_path):
    path = write(tmp_path, [entry(1, fn="secret_name"), *call(2), leave(1, 0.01, "secret_name")])
    assert "secret_name" in view(sink, path)
    assert "secret_name" not in view(sink, path, *select(hide="secret"))


def test_a_live_view_does_not_wait_for_main_to_return(tmp_path):
    path = write(tmp_path, [entry("main"), *call(1), entry(2), leave(2, x="E")])
    sink = component("sink.calls.list", format="jsonl")
    with watching(path, *params(follow=True), *select(outcome="raised"), sink=sink) as watcher:
        assert watcher.take(1)[0]["call_id"] == "2"


def test_a_live_input_does_not_wait_for_main_to_return(tmp_path):
    path = write(tmp_path, [entry("main"), *call(1), entry(2), leave(2, x="E")])
    with watching(path, *params(follow=True), *select(outcome="raised")) as watcher:
        assert [event["call_id"] for event in watcher.take(3)] == ["main", "2", "2"]


def test_what_was_held_goes_out_before_an_error(tmp_path):
    path = write(tmp_path, [entry("main"), entry(2), leave(2, x="E"), "junk"])
    result = run(path, *params(strict=True), *select(outcome="raised"), *JSON_SINK, status=1)
    assert [event["call_id"] for event in parse_events(result.stdout)] == ["2", "2"]


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"function": "(", "regex": True}, "not a valid regular expression"),
        ({"min_duration": "soon"}, "`min-duration` must be seconds"),
        ({"max_depth": 0}, "at least 1"),
    ],
)
def test_a_senseless_condition_is_refused(values, message):
    assert message in run(TRACE, *select(**values), status=1).stderr
