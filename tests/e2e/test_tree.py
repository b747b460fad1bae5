import os
import re
import select
import subprocess

import pytest
import traces
from harness import OUROBOROS_FILES, component, expected, params, run
from live import running
from traces import entry, leave
from views import (
    CONTROLS,
    HOSTILE,
    NATIVE,
    OVERFLOW,
    hostile_calls,
    hostile_profile,
    profile,
    recursion,
    shop_calls,
    through_ctf,
    view,
    view_on_terminal,
)
from waiting import PATIENCE

SHOP_TREE = """\
Thread 1.1 in process 1 (debug.info)
          main() {
            load('a.csv', strict=True) {
 40.0 ms      parse('row') = [1]
 60.0 ms    } load = 3
 20.0 ms    parse('') raised ValueError: empty
  100 ms  } main

Thread 1.2 in process 1 (debug.info)
  100 ms  parse('big') = []
"""
COLOR = re.compile(r"\x1b\[[\d;]*m")


def test_each_thread_is_a_tree(tmp_path):
    path = shop_calls(tmp_path)
    assert view("tree", path) == view("tree", through_ctf(tmp_path, path)) == SHOP_TREE


@pytest.mark.parametrize("path", OUROBOROS_FILES)
def test_every_call_shows_once(path):
    required, text = expected(path)["required"], view("tree", path)
    timed = re.findall(r"^ *[\d.]+ (?:ns|us|ms|s) .*", text, re.MULTILINE)
    assert len(timed) == required["exits"]
    assert sum("(entry missing)" in line for line in timed) == required["orphan_exits"]
    assert text.count(" never returned\n") == len(required["in_flight_ids"])
    assert text.count(" exited with ") == required["execs"]
    assert text.count(" {\n") == len(re.findall(r"^.{10} *\} ", text, re.MULTILINE))


def test_hung_calls_are_marked(tmp_path):
    path = traces.write(tmp_path, [entry(1, fn="main"), entry(2, fn="lock", a="7")])
    assert view("tree", path).splitlines()[1:] == [
        "          main() {",
        "            lock(7) never returned",
        "          } main never returned",
    ]


def test_an_exit_whose_entry_was_trimmed_stays_with_its_thread(tmp_path):
    assert view("tree", shop_calls(tmp_path), "--begin=12:00:00.015").splitlines()[1:3] == [
        " 40.0 ms  parse('row') = [1]",
        " 60.0 ms  load(entry missing) = 3",
    ]


def test_minimal_entries_are_indented_by_their_depth(tmp_path):
    records = [{"p": "in", "dep": depth, "ci": -1, "fn": "f"} for depth in [0, 1, 2, 1]]
    lines = view("tree", traces.write(tmp_path, records)).splitlines()[1:]
    assert [line.index("f") for line in lines] == [10, 12, 14, 12]


def test_a_native_recording():
    text = view("tree", NATIVE)
    assert text.count("average([]) raised std::domain_error: no values\n") == 5
    assert 'shop::wait_forever("stock") never returned\n' in text
    assert len(re.findall("^Thread ", text, re.MULTILINE)) == expected(NATIVE)["threads"]


def test_discarded_events_are_shown():
    text = view("tree", OVERFLOW)
    discarded = sum(map(int, re.findall(r"discarded (\d+) events", text)))
    exits = len(re.findall(r"^ *[\d.]+ [num]?s ", text, re.MULTILINE))
    assert expected(OVERFLOW)["events_emitted"] - discarded == 2 * exits + 1
    assert "} nest has no exit here" in text and " resumed 1 in process" in text


def test_a_profile_has_trees_for_threads_and_tasks(tmp_path):
    path = profile("v4_synth_tasks")
    text = view("tree", path)
    assert "  335 ms    log_loop (spider.py)\n  335 ms  } Thread.run\n" in text
    assert "Task spider-57 of thread MainThread in process 4007" in text
    assert view("tree", path, *params(frames="inline")) == text
    assert view("tree", path, shop_calls(tmp_path)) == SHOP_TREE + "\n" + text


def test_color_is_for_terminals(tmp_path):
    path = shop_calls(tmp_path)
    colored = view_on_terminal("tree", path)
    assert "\x1b[31mValueError: empty" in colored and COLOR.sub("", colored) == SHOP_TREE
    assert view("tree", path, color="always") == view("tree", path, color=True) == colored
    assert view_on_terminal("tree", path, color="never") == SHOP_TREE
    assert view_on_terminal("tree", path, env={"NO_COLOR": "1"}) == SHOP_TREE
    assert (
        "`color` must be" in run(path, *component("sink.calls.tree", color="red"), status=1).stderr
    )


def test_hostile_text_stays_on_its_line(tmp_path):
    text = view("tree", hostile_calls(tmp_path), hostile_profile(tmp_path))
    assert not set(text) & set(CONTROLS)
    assert len(text.splitlines()) == 3 * (2 * len(HOSTILE) + 1) - 1


def test_deep_lines_give_their_depth_as_a_number(tmp_path):
    lines = view("tree", recursion(tmp_path, 3000)).splitlines()
    assert lines[3000].endswith(" [2999] f() = None")
    assert max(map(len, lines)) < 140


def test_a_long_run_comes_in_parts(tmp_path):
    calls = [traces.call(i, i, th=f"1.{i % 2}", a=str(i) + "x" * 5000) for i in range(6000)]
    text = view("tree", traces.write(tmp_path, [line for call in calls for line in call]))
    assert text.count(", continued\n") == 2 and text.count("x) = None\n") == 6000


def test_a_live_input_shows_the_call_that_is_running(tmp_path):
    path = traces.write(tmp_path, [entry(1, fn="main"), entry(2), leave(2), entry(3, fn="lock")])
    arguments = [path, *params(follow=True), *component("sink.calls.tree")]
    with running(*arguments, stdout=subprocess.PIPE) as process:
        text = b""
        while b"lock() {\n" not in text:
            assert select.select([process.stdout], [], [], PATIENCE)[0], text
            assert process.poll() is None
            text += os.read(process.stdout.fileno(), 4096)
    assert b"f() = None\n" in text


def test_many_streams_that_end_together_are_no_pause(tmp_path):
    for number in range(8):
        traces.write(
            tmp_path, [traces.entry(1, 0, "main"), *traces.call(2)], f"{number}.debug.info"
        )
    assert "continued" not in view("tree", tmp_path)
