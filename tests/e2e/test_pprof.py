"""sink.calls.pprof, as read by the real pprof."""

import json
import os
import pty
import re
import subprocess
from collections import Counter
from pathlib import Path

import austin_sums
import profiles
import pytest
from harness import DATA, TIMEOUT, component, expected, run
from traces import MS
from views import (
    CONTROLS,
    HOSTILE,
    NATIVE,
    hostile_calls,
    hostile_profile,
    profile,
    recursion,
    shop_calls,
    view,
)

ALL = ["-nodefraction=0", "-edgefraction=0", "-nodecount=0"]
UNITS = {"samples": "", "calls": "", "memory": "B", "released": "B"}


@pytest.fixture
def pprof(tmp_path):
    # What `go tool pprof` runs, in whichever version of Go this Debian has.
    *_, program = sorted(Path("/usr/lib").glob("go-*/pkg/tool/*/pprof"))

    def read(inputs, *options):
        path = tmp_path / "profile.pb.gz"
        run(*inputs, *component("sink.calls.pprof", path=path, overwrite=True))
        result = subprocess.run(
            [program, *options, path],
            env={"HOME": str(tmp_path)},
            capture_output=True,
            timeout=TIMEOUT,
        )
        assert result.returncode == 0, result.stderr
        return result.stdout.decode()

    return read


def top(pprof, inputs, index="time", *options):
    """{name: (cum, flat)}"""
    unit = UNITS.get(index, "ns")
    options = [*ALL, f"-sample_index={index}", *([f"-unit={unit}"] if unit else []), *options]
    rows = re.findall(
        r"^ *(\d+)\w* +\S+% +\S+% +(\d+)\w* +\S+%  (.*)$",
        pprof(inputs, "-top", *options),
        re.MULTILINE,
    )
    return {name: (int(cum), int(flat)) for flat, cum, name in rows}


@pytest.mark.parametrize(
    "name, index, total, own",
    [
        ("v2_recursion", "time", "total_ns", "self_ns"),
        ("v3_a4_asyncio", "time", "total_ns", "self_ns"),
        ("v3_native_kernel", "time", "total_ns", "self_ns"),
        ("v1_full_gc", "samples", "samples", "self_samples"),
        ("v1_full_gc", "cpu", "cpu_ns", "self_cpu_ns"),
        ("v1_full_gc", "gc", "gc_ns", "self_gc_ns"),
        ("v3_memory", "memory", "allocated_bytes", "self_allocated_bytes"),
        ("v3_memory", "released", "released_bytes", "self_released_bytes"),
    ],
)
def test_top_equals_the_report(pprof, name, index, total, own):
    rows = json.loads(view("report", profile(name), format="json"))["functions"]
    wanted = Counter((row["function"], row[total], row[own]) for row in rows if row[total])
    found = top(pprof, [profile(name)], index)
    assert wanted
    assert Counter((label.split(" (")[0], *sums) for label, sums in found.items()) == wanted


def test_lines_add_up_as_in_mojo2austins_output(pprof):
    path = profile("v2_recursion")
    wanted = austin_sums.totals(path, lambda file, name, line: f"{name} {file}:{line}")
    found = top(pprof, [path], "time", "-lines")
    found.pop("[lost frames]", None)
    assert {re.sub(r" \(.*?\)", "", label): sums for label, sums in found.items()} == wanted


def test_peek_equals_the_graph(pprof):
    path = profile("v3_a4_asyncio")
    (row,) = json.loads(view("graph", path, function="_run_once", format="json"))["functions"]
    text = pprof([path], "-peek=_run_once", "-unit=ns", *ALL)
    edges = re.findall(r"^ +(\d+)ns +\S+% \|   (\S+)", text, re.MULTILINE)
    wanted = [(str(e["total_ns"]), e["function"]) for e in row["callers"] + row["callees"]]
    assert sorted(edges) == sorted(wanted) and len(edges) > 2


def test_calls_have_their_times_and_counts(pprof, tmp_path):
    assert top(pprof, [shop_calls(tmp_path)]) == {
        "parse": (160 * MS, 160 * MS),
        "main": (100 * MS, 20 * MS),
        "load": (60 * MS, 20 * MS),
    }
    counts = {name: flat for name, (_, flat) in top(pprof, [NATIVE], "calls").items() if flat}
    assert counts == {name: row["calls"] for name, row in expected(NATIVE)["functions"].items()}


@pytest.mark.parametrize(
    "name, types",
    [
        ("v3_timeline_wall", "samples/count time/nanoseconds[dflt] gc/nanoseconds"),
        ("v3_memory", "samples/count memory/bytes[dflt] released/bytes"),
        ("v3_header_only", "time/nanoseconds[dflt]"),
    ],
)
def test_a_profile_has_the_metrics_of_its_input(pprof, name, types):
    assert f"Samples:\n{types}\n" in pprof([profile(name)], "-raw")


def test_labels_tell_processes_and_threads_apart(pprof, tmp_path):
    path = tmp_path / "two.mojo"
    path.write_bytes(
        profiles.header()
        + profiles.sample(
            1, pid=7, thread="worker", definitions=profiles.frame(1, "save", "a/m.py")
        )
        + profiles.sample(2, pid=8, time=3000, definitions=profiles.frame(2, "save", "b/m.py"))
    )
    inputs = [path, shop_calls(tmp_path)]
    assert top(pprof, inputs, "time", "-tagfocus=process=^8$") == {"save (b/m.py)": (3 * MS,) * 2}
    assert top(pprof, inputs, "time", "-tagfocus=thread=worker") == {"save (a/m.py)": (MS, MS)}
    assert top(pprof, inputs, "time", "-tagfocus=input=debug") == {}
    assert len(top(pprof, inputs, "traced_time", "-tagfocus=input=debug")) == 3


def test_waits_are_those_that_austin_python_reads(pprof):
    path = DATA / "cases" / "awaits.mojo"
    found = {name: cum // 1000 for name, (cum, _) in top(pprof, [path], "await").items()}
    assert found == expected(path)["await_us"]


def test_a_very_deep_recursion_keeps_its_own_time(pprof, tmp_path):
    assert top(pprof, [recursion(tmp_path, 3000)]) == {
        "f": (3 * MS, 3 * MS),
        "[deeper calls]": ((3000 - 1024) * 1000, 0),
    }


def test_hostile_text_stays_text(pprof, tmp_path):
    text = pprof([hostile_calls(tmp_path), hostile_profile(tmp_path)], "-raw")
    assert not set(text) & set(CONTROLS)
    assert HOSTILE[0] in text and "two\\nlines\\r" in text


def test_a_terminal_is_refused():
    controller, terminal = pty.openpty()
    result = run(NATIVE, "-c", "sink.calls.pprof", stdout=terminal, status=1)
    os.close(terminal)
    os.close(controller)
    assert "set `path`" in result.stderr
