"""What views call functions and threads, and how they draw a sampler's gaps."""

import json
import re

import profiles
import pytest
from harness import DATA, component, events, named, run
from views import view

SAME_FILE_NAME = DATA / "cases" / "same-file-name.mojo"


def write_profile(directory, *samples):
    path = directory / "profile.mojo"
    path.write_bytes(profiles.header() + b"".join(samples))
    return path


@pytest.mark.parametrize("sink", ["report", "tree"])
def test_namesakes_are_told_apart_by_the_end_of_their_paths(sink):
    text = view(sink, SAME_FILE_NAME)
    assert re.search(r"7\.00 ms .* save \(orders/models\.py\)\n", text)
    assert re.search(r"3\.00 ms .* save \(users/models\.py\)\n", text)


@pytest.fixture
def two_threads(tmp_path):
    first = profiles.sample(1, thread="430", pid=1072, definitions=profiles.frame(1, "main"))
    return write_profile(tmp_path, first, profiles.sample(1, thread="4e2", pid=1072))


def test_text_shows_a_thread_in_decimal_and_json_as_recorded(two_threads):
    assert "Thread 1072 in process 1072" in view("tree", two_threads)
    assert re.search(r" 1072 +1250\n", view("report", two_threads))
    threads = json.loads(view("report", two_threads, format="json"))["threads"]
    assert {row["thread"]: row["thread_label"] for row in threads} == {"430": "1072", "4e2": "1250"}


@pytest.mark.parametrize(
    ("typed", "thread"),
    [(typed, "430") for typed in ("430", '"430"', "1072", '"1072"', "0x430", '"0x430"')]
    + [(typed, "4e2") for typed in ("4e2", '"4E2"', "1250")],
)
def test_select_takes_a_thread_in_either_base_quoted_or_not(two_threads, typed, thread):
    kept = events(two_threads, "-c", "filter.calls.select", "-p", f"thread={typed}")
    assert [sample["thread"] for sample in named(kept, "mojo:sample")] == [thread]


def test_a_condition_that_matched_nothing_gives_examples(two_threads):
    select = component("filter.calls.select", thread="7", function="main")
    errors = run(two_threads, *select, "-c", "sink.utils.dummy").stderr
    assert "`thread` matched nothing. The input has, for example: `1072`, `1250`" in errors
    assert "`function`" not in errors


def test_a_sample_without_frames_cuts_no_call_and_adds_no_time(tmp_path):
    first = profiles.sample(1, definitions=profiles.frame(1, "main"))
    path = write_profile(tmp_path, first, profiles.sample(), profiles.sample(1))
    assert view("tree", path).splitlines()[1:] == [" 3.00 ms  main (a.py)"]
    assert view("collapsed", path) == "P1;T0:main 1000\nP1;T0:main;a.py:main:1 2000\n"
