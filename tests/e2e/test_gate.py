"""What `fail-above` makes of renames, few calls, idle workers and busy machines."""

import json
import os
import random
import subprocess

import profiles
import pytest
from harness import DATA
from recorder import NATIVE
from test_diff import diff, gate, sampled, significant, traced

pytest_plugins = ["provider", "recorder"]

CASES = DATA / "cases"


def stacked(directory, before, after, mode="wall"):
    """Two profiles. Each is given as the milliseconds in each `caller;callee`, or in each
    `THREAD/caller;callee`. A function is in a.py, or is `FILE:NAME`."""
    for name, counts in [("before", before), ("after", after)]:
        data, keys = profiles.header(mode=mode), {}
        for place, count in counts.items():
            thread, _, stack = place.rpartition("/")
            definitions = b""
            for frame in stack.split(";"):
                if frame not in keys:
                    keys[frame] = len(keys) + 1
                    file, _, function = frame.rpartition(":")
                    definitions += profiles.frame(keys[frame], function, file or "a.py")
            frames = [keys[frame] for frame in stack.split(";")]
            data += profiles.sample(*frames, thread=thread or "main", definitions=definitions)
            data += profiles.sample(*frames, thread=thread or "main") * (count - 1)
        (directory / f"{name}.mojo").write_bytes(data)
    return [directory / "before.mojo", directory / "after.mojo"]


def judge(*inputs, verdict, **values):
    """The functions that a verdict names; None stands for the total."""
    output = gate(*inputs, status=int(verdict == "failed"), format="json", **values).stdout
    result = json.loads(output)
    assert (result["verdict"], result["failed"]) == (verdict, verdict == "failed")
    return [cause["function"] for cause in result["causes"]]


def test_a_rename_in_a_real_service_does_not_excuse_a_regression():
    inputs = [CASES / f"rename-{name}.austin.gz" for name in ["before", "after"]]
    assert judge(*inputs, verdict="failed") == ["dedupe"]


@pytest.mark.parametrize(
    ("after", "causes"),
    [
        ({"m;a;new": 1000, "m;b;tiny": 10}, []),
        ({"m;a;new": 1000, "m;b;tiny": 300}, ["tiny"]),
        ({"m;a;new": 1000, "m;b;tiny": 10, "m;a;extra": 300}, ["extra"]),
        ({"m;a;new": 1400, "m;b;tiny": 10}, ["new"]),
        ({"m;a": 1, "m;b;tiny": 10, "m;b;elsewhere": 1000}, ["elsewhere"]),
        ({"m;a;wrapper;old": 1000, "m;b;tiny": 10}, []),
        ({"m;c;new": 1000, "m;b;tiny": 10}, []),
        ({"m;a;tiny": 1000, "m;b;tiny": 10}, []),
    ],
    ids=["alone", "beside", "once", "slower", "elsewhere", "moved", "caller too", "mislabelled"],
)
def test_a_rename_excuses_only_what_takes_the_old_place(after, causes, tmp_path):
    rest = {"m;rest": 6000}
    inputs = stacked(tmp_path, {"m;a;old": 1000, "m;b;tiny": 10} | rest, after | rest)
    assert judge(*inputs, verdict="failed" if causes else "passed") == causes


@pytest.mark.parametrize("cc", ["g++", "clang++"])
def test_renumbered_lambdas_are_no_regression(cc, shop):
    for name in ["before", "after"]:
        app = shop.build((NATIVE / f"lambdas-{name}.cpp").read_text(), cc=cc)
        shop.record("-o", name, app)
    # Sleeps vary on a busy machine, and the lambdas differ fivefold.
    result = gate(shop.folder / "before", shop.folder / "after", status=0, limit="150%")
    assert b"Failed" not in result.stdout


@pytest.mark.parametrize("calls", [2, 3, 5, 10, 30])
def test_unchanged_functions_with_few_skewed_calls_are_seldom_significant(calls, tmp_path):
    generator = random.Random(calls)

    def run():
        return {
            f"f{number}": [round(generator.lognormvariate(1, 1), 3) for _ in range(calls)]
            for number in range(2000)
        }

    # One in 400 makes 5 on average, and over 12 once in 500 tries.
    assert len(significant(diff(*traced(tmp_path, run(), run())))) <= 12


def test_three_steady_calls_can_show_a_regression(tmp_path):
    inputs = traced(tmp_path, {"f": [10, 11, 10]}, {"f": [25, 26, 24]})
    assert judge(*inputs, verdict="failed") == [None, "f"]


def test_a_growth_with_too_little_data_is_inconclusive(tmp_path):
    # 14 * sqrt(k) > 3 * sqrt(10 + 24) from k = 1.6 on.
    inputs = sampled(tmp_path, {"a": 300, "b": 10}, {"a": 300, "b": 24})
    assert judge(*inputs, verdict="inconclusive") == ["b"]
    text = gate(*inputs, status=0).stdout.decode()
    assert "Inconclusive: time grew by more than 10% in b (a.py) [10.0 ms -> 24.0 ms" in text
    assert "About 2 times as much data" in text
    assert diff(*inputs)["verdict"] is None
    twice = sampled(tmp_path, {"a": 600, "b": 20}, {"a": 600, "b": 48})
    assert judge(*twice, verdict="failed") == ["b"]


@pytest.mark.parametrize("content", [None, b"", profiles.header()])
def test_a_missing_or_empty_input_fails_though_its_run_has_another(content, tmp_path):
    inputs = sampled(tmp_path, {"a": 100}, {"a": 100})
    if content is not None:
        (tmp_path / "after-2.mojo").write_bytes(content)
    assert "after-2.mojo" in gate(*inputs, tmp_path / "after-2.mojo", status=1).stderr


@pytest.mark.parametrize("wait", ["threading.py:Condition.wait", "poll_for_jobs"])
def test_idle_workers_neither_take_the_blame_nor_hide_the_cause(wait, tmp_path):
    def run(cause):
        main = {"main/m;x": 1500, "main/m;y": 1500, "main/m;cause": cause}
        return main | {f"w{number}/run;{wait}": sum(main.values()) for number in range(9)}

    inputs = stacked(tmp_path, run(100), run(600))
    assert judge(*inputs, verdict="failed") == [None, "cause"]
    result = gate(*inputs, status=1)
    name = wait.split(":")[-1]
    assert f"waited for that took longer in {name}" in result.stdout.decode()
    assert name not in result.stderr


SPINNER = """
    #include <stdlib.h>
    void step(long rounds) { for (volatile long i = 0; i < rounds; i++) {} }
    int main(int argc, char **argv) { for (int i = 0; i < 40; i++) step(atol(argv[1])); }
"""


def test_a_shared_processor_is_inconclusive_and_more_work_is_not(shop):
    app = shop.build(SPINNER)
    pinned = ["taskset", "-c", str(min(os.sched_getaffinity(0)))]
    shop.record("-o", "before", *pinned, app, "1500000")
    hogs = [subprocess.Popen([*pinned, "sh", "-c", "while :; do :; done"]) for _ in range(8)]
    try:
        shop.record("-o", "shared", *pinned, app, "700000")
        shop.record("-o", "slower", *pinned, app, "6000000")
    finally:
        for hog in hogs:
            hog.kill()
            hog.wait()
    before, shared, slower = (shop.folder / name for name in ["before", "shared", "slower"])
    text = gate(before, shared, status=0).stdout.decode()
    assert "Wait for a processor: " in text and "Failed" not in text
    assert "step" in judge(before, slower, verdict="failed")


def test_boxes_below_a_changed_root_are_paired(page):
    inputs = [CASES / f"root-{name}.austin" for name in ["before", "after"]]
    page.open(*inputs, sink="diff", base="before", format="html")
    assert page.tooltip(3, 0.5)[::2] == ["same", "Total: 9.00 ms → 9.00 ms (0.0%)"]
    redness = {
        page.tooltip(row, x)[0]: page.color(row, x)[0] - page.color(row, x)[2]
        for row, x in [(2, 0.5), (3, 0.5), (3, 0.95)]
    }
    assert redness["grew"] > 50 and redness["same"] == 0 and redness["main"] < 15


def test_only_a_significant_change_has_strong_colour(page, tmp_path):
    inputs = sampled(tmp_path, {"sure": 40, "doubtful": 10}, {"sure": 100, "doubtful": 25})
    page.open(*inputs, sink="diff", base="before", format="html")
    assert page.color(1, 0.5)[2] + 50 < page.color(1, 0.9)[2]
