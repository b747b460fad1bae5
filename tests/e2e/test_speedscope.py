"""sink.calls.speedscope, read by the rules of speedscope's importer."""

import json
from collections import Counter

import profiles
import pytest
import traces
from harness import MOJO_FILES, OUROBOROS_FILES, component, params, run
from traces import MS
from views import (
    CONTROLS,
    HOSTILE,
    call_trace,
    hostile_calls,
    mojo2austin_samples,
    profile,
    shop_calls,
    view,
)


class File:
    """Fails where speedscope would. Totals are by the frame's index, over all profiles."""

    def __init__(self, *inputs, status=0, **values):
        result = run(*inputs, *component("sink.calls.speedscope", **values), status=status)
        self.text, self.messages = result.stdout.decode(), result.stderr
        self.document = json.loads(self.text)
        assert self.document["$schema"] == "https://www.speedscope.app/file-format-schema.json"
        self.frames, self.profiles = self.document["shared"]["frames"], self.document["profiles"]
        assert 0 <= self.document["activeProfileIndex"] < len(self.profiles)
        assert len({frame["name"] for frame in self.frames}) == len(self.frames)
        self.own, self.total = Counter(), Counter()
        self.bars = [self.replay(each) for each in self.profiles]

    def replay(self, evented):
        """(name, depth, begin, end) of each bar."""
        assert evented["type"] == "evented"
        bars, stack, open_count, now = [], [], Counter(), evented["startValue"]
        for event in evented["events"]:
            frame = event["frame"]
            assert now <= event["at"] <= evented["endValue"]
            if stack:
                self.own[stack[-1][0]] += event["at"] - now
            now = event["at"]
            open_count[frame] += 1 if event["type"] == "O" else -1
            if event["type"] == "O":
                stack.append((frame, now))
                continue
            opened, begin = stack.pop()
            assert opened == frame
            self.total[frame] += 0 if open_count[frame] else now - begin
            bars.append((self.frames[frame]["name"], len(stack), begin, now))
        assert not stack
        return sorted(bars, key=lambda bar: (bar[2], bar[1]))

    def by_file(self, weights):
        return sorted((self.frames[n].get("file", ""), value) for n, value in (+weights).items())


def reported(key, *inputs):
    functions = json.loads(view("report", *inputs, format="json", limit=10**6))["functions"]
    return sorted((each["file"] or "", each[key]) for each in functions if each[key])


def test_each_thread_has_its_calls_in_order_with_their_recorded_durations(tmp_path):
    file = File(shop_calls(tmp_path))
    assert [(each["name"], each["unit"]) for each in file.profiles] == [
        (f"process 1 (debug.info), thread {thread}", "nanoseconds") for thread in ("1.1", "1.2")
    ]
    assert file.frames == [{"name": "main"}, {"name": "parse"}, {"name": "load"}]
    assert file.bars == [
        [
            ("main", 0, 0, 100 * MS),
            ("load", 1, 10 * MS, 70 * MS),
            ("parse", 2, 20 * MS, 60 * MS),
            ("parse", 1, 75 * MS, 95 * MS),
        ],
        [("parse", 0, 0, 100 * MS)],
    ]


@pytest.mark.parametrize("path", [path for path in MOJO_FILES if "memory" not in path.name])
def test_the_totals_of_a_profile_are_the_reports(path):
    file = File(path)
    assert file.by_file(file.own) == reported("self_ns", path)
    assert file.by_file(file.total) == reported("total_ns", path)


@pytest.mark.parametrize("path", OUROBOROS_FILES)
def test_the_own_times_of_calls_are_the_reports(path):
    file = File(path)
    assert file.by_file(file.own) == reported("self_ns", path)


def test_recursion_counts_once_as_in_the_report():
    path = call_trace("elixir_tasks")
    file = File(path)
    assert file.by_file(file.total) == reported("outermost_ns", path) != reported("total_ns", path)


def test_the_profiles_weigh_what_austin_sampled():
    sampled_us = sum(weight for _, weight in mojo2austin_samples(profile("v1_wall_threads")))
    file = File(profile("v1_wall_threads"))
    assert sum(each["endValue"] for each in file.profiles) == 1000 * sampled_us


@pytest.mark.parametrize(
    "name, metric",
    [("v3_full", "cpu"), ("v3_full", "memory"), ("v3_gc", "gc"), ("v3_memory", None)],
)
def test_a_metric_weighs_stacks_as_in_the_folded_stacks(name, metric):
    chosen = {"metric": metric} if metric else {}
    lines = view("collapsed", profile(name), **chosen).splitlines()
    folded = sum(int(line.rpartition(" ")[2]) for line in lines)
    file = File(profile(name), **chosen)
    unit, scale = ("nanoseconds", 1000) if metric in ("cpu", "gc") else ("bytes", 1)
    assert {each["unit"] for each in file.profiles} == {unit}
    assert 0 < folded * scale == sum(each["endValue"] for each in file.profiles)


def test_namesakes_are_frames_of_their_own_with_file_and_line(tmp_path):
    path = tmp_path / "namesakes.mojo"
    places = [("main", "/a.py"), ("save", "/orders/models.py"), ("save", "/users/models.py")]
    frames = b"".join(profiles.frame(key, *place) for key, place in enumerate(places, 1))
    path.write_bytes(
        profiles.header() + profiles.sample(1, 2, definitions=frames) + profiles.sample(1, 3)
    )
    assert File(path).frames == [
        {"name": "main", "file": "/a.py", "line": 1},
        {"name": "save (orders/models.py)", "file": "/orders/models.py", "line": 1},
        {"name": "save (users/models.py)", "file": "/users/models.py", "line": 1},
    ]


def test_a_call_that_never_returned_lasts_until_the_input_ends(tmp_path):
    file = File(traces.write(tmp_path, [traces.entry(1, 0, "hung"), *traces.call(2, 50, 0.002)]))
    assert file.bars == [[("hung", 0, 0, 52 * MS), ("f", 1, 50 * MS, 52 * MS)]]


def test_a_long_input_is_added_up_with_the_same_totals(tmp_path):
    path = tmp_path / "long.mojo"
    frames = b"".join(profiles.frame(key, f"f{key}") for key in (1, 2, 3))
    deep = profiles.sample(1, *[2] * 999, time=3) + profiles.sample(1, 3, time=5)
    path.write_bytes(
        profiles.header() + profiles.sample(1, time=7, definitions=frames) + deep * 1001
    )
    file = File(path)
    assert "equal stacks are added up" in file.messages and len(file.bars[0]) == 1001
    assert file.own == {0: 7000, 1: 3_003_000, 2: 5_005_000}


def test_an_input_with_nothing_to_draw_still_has_a_profile():
    assert File(profile("v3_header_only")).bars == [[]]


def test_an_input_that_stopped_early_is_marked(tmp_path):
    path = shop_calls(tmp_path)
    assert File(path).document["complete"]
    path.write_text(path.read_text() + "not a record\n")
    file = File(path, *params(strict=True), status=1)
    assert not file.document["complete"]
    assert all(each["name"].endswith("[input stopped early]") for each in file.profiles)


def test_hostile_text_stays_text(tmp_path):
    file = File(hostile_calls(tmp_path))
    assert not set(file.text) & set(CONTROLS)
    assert [frame["name"] for frame in file.frames] == HOSTILE
