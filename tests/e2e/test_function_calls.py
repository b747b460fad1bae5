"""Function traces of real programs: how calls pair, and what the views and filters make of them."""

import json
import os
import re
import shutil
import time
from collections import Counter

import pytest
from functions import (
    CALLS,
    MAPS,
    PROGRAMS,
    Report,
    build,
    build_steps,
    preloading,
    record,
    recording,
)
from harness import DATA, component, events, named, run
from provider import ENTRY, EXIT, call
from views import view
from waiting import wait_until

pytest_plugins = ["lttng", "provider"]

EXPAND = component("filter.calls.expand")
# What function_edges.cpp calls and sees return or jump away, whichever compiler built it.
EDGES = (
    dict.fromkeys(["has_inline()", "inl(int)", "j1()", "t1()", "do_fork()", "in_child()"], 1)
    | dict.fromkeys([f"{name}_{verb}" for name in "ab" for verb in ("opens", "works", "closes")], 1)
    | dict.fromkeys(["sig()", "on_sig(int)", "thr()", "clones()", "fibers()", "ns::S::S()"], 1)
    | dict.fromkeys(["ns::S::m(int)", "ns::S::m(double)", "long ns::tw<long>(long)"], 1)
    | dict.fromkeys(["j2()", "j3()", "t2()", "t3()", "fiber()", "yield_()"], 1)
    | dict.fromkeys(["load(char const*)", "plug_run", "cp(int, int)", "resume()"], 2)
)


def select(**values):
    return component("filter.calls.select", **values)


def in_flight(report, state):
    return [each["function"] for each in report.json["in_flight"] if each["state"] == state]


@pytest.fixture(scope="module")
def steps(tmp_path_factory):
    return build_steps(tmp_path_factory.mktemp("steps") / "steps", "-g")


@pytest.fixture(scope="module", params=["g++", "clang++"])
def edges(request, sessiond, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    for name in "ab":
        build(
            "cc", "function_plugin.c", folder / f"{name}.so", "-shared", "-fPIC", f"-DNAME={name}"
        )
    program = build(request.param, "function_edges.cpp", folder / "edges", "-g", "-O2")
    return record(sessiond, folder / "trace", program, contexts=["vpid", "vtid", "procname"])


@pytest.fixture(scope="module")
def hang(sessiond, steps, tmp_path_factory):
    """A program that speaks, then deadlocks for at least 0.3 s."""
    path = tmp_path_factory.mktemp("hang") / "trace"
    wanted = [CALLS, MAPS, "lttng_ust_trace*", "lttng_ust_pthread:*"]
    env = preloading("cyg-profile", "pthread-wrapper")
    with (
        recording(sessiond, path, wanted, ["vpid", "vtid", "procname"]),
        sessiond.start(steps, 2, "speak", "deadlock", "wait", env=env) as program,
    ):
        program.stdout.readline()
        time.sleep(0.3)
        program.kill()
    return path


def test_every_way_to_begin_and_end_a_call_is_counted(edges):
    report = Report(edges)
    # Only GCC calls the hook as pthread_exit unwinds.
    unwound = ["thr_exit(void*)"] if edges.parent.name.startswith("g++") else []
    assert report.calls == EDGES | dict.fromkeys(unwound, 1)
    assert report.warnings == ""
    running = {"main", "thr_exit(void*)", "quit()"} - set(unwound)
    assert {each["function"] for each in report.json["in_flight"]} == running
    assert re.search(r"j3( at \S+)? = \(left by a jump\)", view("tree", edges))


def stacks_of(*pipeline):
    lines = view("collapsed", *pipeline).splitlines()
    return {re.sub(r"\(.*?\)", "", line.rsplit(" ", 1)[0].split(";", 2)[2]) for line in lines}


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_the_call_site_closes_what_a_clang_exception_left(sessiond, tmp_path, level):
    program = build("clang++", DATA / "native" / "clang-throw.cpp", tmp_path / "app", "-g", level)
    trace = record(sessiond, tmp_path / "trace", program)
    calls = {"main": 1, "check(int)": 4, "store()": 4}
    run(trace, *select(hide="parse"), *component("sink.calls.ctf", path=tmp_path / "kept"))
    for pipeline in ([], EXPAND):
        assert stacks_of(trace, *pipeline) == {
            "main",
            "main;parse",
            "main;parse;check",
            "main;store",
        }
        assert Report(trace, *pipeline).calls == calls | {"parse(int)": 4}
    for pipeline in ([trace, *select(hide="parse")], [tmp_path / "kept"]):
        assert stacks_of(*pipeline) == {"main", "main;check", "main;store"}
        assert Report(*pipeline).calls == calls


@pytest.mark.parametrize("options", [["-g", "-O2"], ["-O3"]], ids=["debug", "plain"])
def test_a_loop_of_jumps_stays_shallow_and_inlined_recursion_whole(sessiond, tmp_path, options):
    program = build("gcc", "function_jumps.c", tmp_path / "app", *options)
    trace = record(sessiond, tmp_path / "trace", program)
    report = Report(trace)
    assert report.calls == {"main": 1, "command": 1000, "fail": 2000, "fibonacci": 177}
    assert (report.json["in_flight"], report.json["orphan_exits"]) == ([], 0)
    jumps = {stack for stack in stacks_of(trace) if "fibonacci" not in stack}
    assert {"main", "main;command", "main;command;fail", "main;fail"} <= jumps
    # Only debug information shows that `fail` is not inlined in itself.
    assert len(jumps) == 4 if "-g" in options else len(jumps) < 40


def test_files_and_lines_are_those_of_addr2line(edges):
    program = edges.parent / "edges"
    address = re.search(r"(\w+) T has_inline", call("nm", "-C", program).stdout)[1]
    line = call("addr2line", "-e", program, address).stdout.split()[0].rsplit(":")[1]
    entry = next(each for each in events(edges, *EXPAND) if each.get("function") == "has_inline()")
    assert entry["source_file"] == str(PROGRAMS / "function_edges.cpp")
    assert entry["source_line"] == int(line)


def test_without_unload_events_a_reused_address_gets_no_wrong_name(sessiond, edges, tmp_path):
    wanted = [CALLS, "lttng_ust_statedump:*", "lttng_ust_dl:*"]
    trace = record(sessiond, tmp_path / "trace", edges.parent / "edges", events=wanted)
    calls = {name: count for name, count in Report(trace).calls.items() if name[:2] in ("a_", "b_")}
    assert set(calls.values()) == {1}
    assert {"a_opens", "a_works", "b_works"} <= set(calls)


def test_the_fast_variant_pairs_by_nesting(sessiond, steps, tmp_path):
    trace = record(sessiond, tmp_path / "trace", steps, 3, 4, preloads=["cyg-profile-fast"])
    assert (
        Report(trace).calls == Report(trace, *EXPAND).calls == {"main": 1, "repeat": 2, "leaf": 7}
    )
    assert Report(trace, *select(function="repeat")).calls == {"repeat": 2}


@pytest.mark.parametrize("other", ["steps", "other"])
def test_exec_ends_the_open_calls_and_brings_new_names(sessiond, tmp_path, other):
    program = build_steps(tmp_path / "steps", "-no-pie")
    build_steps(tmp_path / "other", "-no-pie", "-Dleaf=twig")
    trace = record(sessiond, tmp_path / "trace", program, 1, "exec", tmp_path / other, 2)
    leaves = {"leaf": 3} if other == "steps" else {"leaf": 1, "twig": 2}
    for report in (Report(trace), Report(trace, *EXPAND)):
        assert report.calls == {"main": 1, "repeat": 2} | leaves
        assert sorted(in_flight(report, "process_ended")) == ["main", "replace"]
        assert len(report.json["in_flight"]) == 2


@pytest.mark.parametrize("subbuffer", ["64k", "1M"])
def test_a_snapshot_is_named_by_a_map_that_follows_its_calls(sessiond, steps, tmp_path, subbuffer):
    """Peeking reaches the map with the smaller buffers; the larger take a second reading."""
    options = {"mode": ["--snapshot"], "channel": [f"--subbuf-size={subbuffer}", "--num-subbuf=4"]}
    with (
        recording(sessiond, tmp_path / "trace", **options) as session,
        sessiond.start(*pinned(), steps, 100_000, "wait", env=preloading()) as app,
    ):
        app.stdout.readline()
        sessiond.lttng("regenerate", "statedump", f"--session={session.name}")
        wait_until(lambda: snapshot_ends_a_dump(session), "the state dump came")
    first = next(each["@time"] for each in events(tmp_path / "trace") if "addr" in each)
    early = [f"--end={(first + 200_000) // 10**9}.{(first + 200_000) % 10**9:09}"]
    assert list(Report(tmp_path / "trace", *early).calls) == ["leaf"]
    for pipeline in ([], EXPAND):
        report = Report(tmp_path / "trace", *pipeline)
        assert list(report.calls) == ["leaf"]
        assert report.calls["leaf"] > (20_000 if subbuffer == "1M" else 1_000)
        assert in_flight(report, "running") == ["wait_for_a_line"]
        assert report.warnings == ""


def pinned():
    """Pins a program to a CPU. Another's buffer keeps the dump of the program that ran it."""
    cpus = sorted(os.sched_getaffinity(0))
    return ["taskset", "-c", cpus[-1], "taskset", "-c", cpus[0]]


def snapshot_ends_a_dump(session):
    shutil.rmtree(session.path, ignore_errors=True)
    session.snapshot()
    return b"statedump:end" in run(session.path).stdout[-4096:]


def test_lost_events_leave_names_right_and_no_call_called_hung(sessiond, steps, tmp_path):
    options = {"events": [CALLS], "channel": ["--subbuf-size=4k", "--num-subbuf=2"]}
    with recording(sessiond, tmp_path / "trace", start=False, **options) as session:
        where = ["--userspace", f"--session={session.name}"]
        sessiond.lttng("enable-channel", *where, "maps")
        sessiond.lttng("enable-event", *where, "--channel=maps", MAPS)
        sessiond.lttng("add-context", *where, "--channel=maps", "--type=vpid", "--type=vtid")
        session.start()
        sessiond.run(steps, 50_000, env=preloading())
    report = Report(tmp_path / "trace")
    assert report.json["discarded"] > 0
    assert {"leaf"} <= set(report.calls) <= {"leaf", "repeat", "main"}
    assert in_flight(report, "running") == []


@pytest.mark.parametrize("pipeline", [[], EXPAND], ids=["directly", "expanded"])
def test_a_hung_call_has_its_length_its_threads_name_and_its_last_event(hang, pipeline):
    report = Report(hang, *pipeline)
    stuck = next(each for each in report.json["in_flight"] if each["function"] == "take_lock")
    assert stuck["open_ns"] >= 300_000_000
    assert "stuck-worker" in stuck["thread_label"]
    assert stuck["last_event"]["name"] == "lttng_ust_pthread:pthread_mutex_lock_req"
    assert re.fullmatch("mutex=0x[0-9a-f]+", stuck["last_event"]["text"])


def test_min_duration_keeps_the_calls_that_hang(hang):
    report = Report(hang, *select(min_duration="300ms"))
    assert sorted(in_flight(report, "running")) == ["main", "take_lock", "wait_for_a_line"]
    assert "leaf" not in report.calls


def test_messages_are_inside_their_call_in_the_tree(hang):
    tree = view("tree", hang)
    inside = re.search(r"speak\(\) \{\n(.*?)\}", tree, re.DOTALL)[1]
    assert re.search(r"tracef.*said 42\n", inside)
    assert re.search(r"tracelog:WARNING.*logged \\x1b\[31m", inside)
    assert "-ust" not in tree


def test_select_pairs_as_the_report_does(edges):
    assert Report(edges, *select(function="ns::S::m")).calls == {
        "ns::S::m(int)": 1,
        "ns::S::m(double)": 1,
    }
    assert Report(edges, *select(outcome="returned")).calls == Report(edges).calls


def test_an_expanded_trace_needs_no_binary(sessiond, tmp_path):
    program = build_steps(tmp_path / "steps", "-g")
    wanted = [CALLS, MAPS, "lttng_ust_tracef:*"]
    trace = record(sessiond, tmp_path / "trace", program, 5000, "speak", events=wanted)
    before = Report(trace).json["functions"], view("tree", trace).split("\n", 1)[1]
    run(trace, *EXPAND, *component("sink.calls.ctf", path=tmp_path / "kept"))
    program.unlink()
    after = Report(tmp_path / "kept")
    assert (after.json["functions"], view("tree", tmp_path / "kept").split("\n", 1)[1]) == before
    assert after.warnings == ""
    kept = events(tmp_path / "kept")
    assert len(named(kept, ENTRY)) == len(named(kept, EXIT)) == 5003
    assert not [each for each in kept if "cyg_profile" in each["@name"]]


def test_expand_keeps_time_in_order_for_a_trimmer(edges):
    everything = events(edges, *EXPAND)
    times = [each["@time"] for each in everything]
    assert times == sorted(times)
    begin = next(each["@time"] for each in everything if each.get("function") == "clones()")
    trimmer = component("filter.utils.trimmer", begin=f"{begin // 10**9}.{begin % 10**9:09}")
    assert set(Report(edges, *EXPAND, *trimmer).calls) == {
        "clones()",
        "cp(int, int)",
        "fibers()",
        "resume()",
        "fiber()",
        "yield_()",
    }


def test_expand_passes_other_input_through():
    trace = DATA / "ouroboros" / "py_values_two_runs.debug.info"
    assert events(trace, *EXPAND) == events(trace)


def test_a_debug_info_gets_ids_and_durations(edges, tmp_path):
    run(edges, *component("sink.ouroboros.file", path=tmp_path / "debug.info"))
    lines = [json.loads(line) for line in (tmp_path / "debug.info").read_text().splitlines()]
    entries = {line["id"]: line["fn"] for line in lines if line["p"] == "in"}
    assert len(entries) == sum(line["p"] == "in" for line in lines)
    exits = [line for line in lines if line["p"] == "out" and line["id"] in entries]
    assert all(line["fn"] == entries[line["id"]] and line["d"] >= 0 for line in exits)
    assert Counter(line["fn"] for line in exits) == Report(edges).calls


def test_what_was_written_for_trace_compass_reads_back_with_its_own_names(edges, tmp_path):
    run(edges, *component("sink.calls.tracecompass", path=tmp_path / "out"))
    report = Report(tmp_path / "out")
    assert (report.calls, report.warnings) == (Report(edges).calls, "")


def test_a_function_both_marked_and_instrumented_counts_once(sessiond, installed, tmp_path):
    program = tmp_path / "marks"
    options = ["-std=c++17", "-finstrument-functions"]
    installed.compile("g++", PROGRAMS / "function_marks.cpp", program, *options)
    trace = record(sessiond, tmp_path / "trace", program, events=[CALLS, MAPS, "ouroboros:*"])
    for pipeline in ([], EXPAND, EXPAND + select(max_depth=100)):
        report = Report(trace, *pipeline)
        own = {name: count for name, count in report.calls.items() if "::put" in name}
        assert own == {"Box<long>::put(int)": 1, "Box<T>::put": 1}
        assert report.calls["factorial"] == 3
        assert report.calls["sometimes"] == 4
        assert not [name for name in report.calls if name.startswith("babelcall")]
        assert (report.json["in_flight"], report.json["orphan_exits"]) == ([], 0)
    assert Report(trace, *select(function="factorial", contains="6")).calls == {"factorial": 1}
    assert "factorial(1) = 1" in view("tree", trace)
    assert report.calls["Cache::get(int)"] == report.calls["Db::get"] == 1
    first = next(each["@time"] for each in events(trace) if "func_entry" in each["@name"])
    trimmed = Report(trace, f"--begin={first // 10**9}.{first % 10**9:09}")
    assert (trimmed.calls, trimmed.warnings) == (report.calls, "")
