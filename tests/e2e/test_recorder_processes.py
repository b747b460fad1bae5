"""Every call is in the recording, in its own process and thread, or is said to be missing."""

import json
import os
import re
import signal
import sys
from collections import Counter

import pytest
from harness import component, events, named, run
from lttng import TIMEOUT, tell
from provider import ENTRY, EXIT
from recorder import NATIVE, needs_namespaces, needs_root
from views import view

pytest_plugins = ["provider", "recorder"]

NO_CORE = ["prlimit", "--core=0"]


def by_process(shop):
    """Each process's functions with their numbers of entries, sorted."""
    counts = {}
    for entry in named(events(shop.trace), ENTRY):
        counts.setdefault(entry["thread"].split(".")[0], Counter())[entry["function"]] += 1
    return sorted((dict(each) for each in counts.values()), key=sorted)


def in_flight(report):
    return sorted((each["function"], each["state"]) for each in report.json["in_flight"])


def test_a_daemon_is_recorded_to_its_end(shop):
    shop.record(shop.build("daemon.c"), "detach")
    assert by_process(shop) == [{"main": 1, "drop_fds": 1}, {"serve": 20}]


def test_the_children_of_a_raw_clone_are_processes(shop):
    assert shop.record(shop.build("clone.c")).stdout == "st 0\n" * 2
    child = {"test_body": 1, "assert_one": 3}
    assert by_process(shop) == [child, child, {"main": 1, "isolate": 2, "summary": 1}]


@pytest.mark.parametrize(
    "start",
    [
        "if (vfork() == 0) child(0);",
        "clone(child, stack + sizeof stack, CLONE_VM | CLONE_VFORK | SIGCHLD, 0);",
        "if (syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0) == 0) child(0);",
        pytest.param(
            "clone(child, stack + sizeof stack, CLONE_NEWUSER | CLONE_NEWPID | SIGCHLD, 0);",
            marks=needs_namespaces,
        ),
    ],
    ids=["vfork", "shared memory", "system call", "pid namespace"],
)
def test_any_kind_of_child_has_its_own_calls_and_leaves_its_parents_alone(shop, start):
    source = """
        #define _GNU_SOURCE
        #include <sched.h>
        #include <sys/syscall.h>
        #include <sys/wait.h>
        #include <unistd.h>
        static char stack[1 << 16];
        void prepare(void) {}
        int child(void* unused) { prepare(); execl("/bin/true", "true", NULL); }
        void start(void) { START wait(NULL); }
        void after(void) {}
        int main(void) { for (int i = 0; i < 3; ++i) { start(); after(); } }
    """
    shop.record(shop.build(source.replace("START", start)))
    parent = {"main": 1, "start": 3, "after": 3}
    assert by_process(shop) == [parent] + [{"child": 1, "prepare": 1}] * 3
    assert shop.paths() == {"main": 1, "main;start": 3, "main;after": 3, "child": 3} | {
        "child;prepare": 3
    }


@needs_namespaces
def test_programs_in_their_own_namespaces_stay_apart(shop):
    shop.build("namespace-a.c", name="a")
    shop.build("namespace-b.c", name="b")
    shop.record("sh", "-c", "unshare -rpf ./a & unshare -rnpf --mount-proc ./b; wait")
    assert by_process(shop) == [
        {"main": 1, "index_doc": 5},
        {"main": 1, "outbox": 4, "send_mail": 4},
    ]


@needs_root
def test_children_that_change_their_user_are_recorded(shop):
    shop.record(shop.build("drop-user.c"))
    assert by_process(shop) == [{"worker": 1, "handle": 5}] * 2 + [{"main": 1}]


def test_a_library_is_named_after_its_process_has_changed_directory(shop):
    shop.build("chdir-ext.c", "-shared", "-fPIC", name="libext.so")
    shop.record(sys.executable, NATIVE / "chdir-pool.py")
    assert shop.report().calls == {"crunch": 4, "inner": 8}


@pytest.mark.parametrize("kind", ["marks", "functions"])
def test_nothing_is_lost_however_a_program_ends(shop, kind):
    shop.build_scenes(kind)
    script = "; ".join(f"./app end {how}" for how in ["crash", "exec", "exit", "kill"])
    shop.record("sh", "-c", script + "; true", before=NO_CORE)
    for pipeline in ([], component("filter.calls.expand")):
        report = shop.report(*pipeline)
        assert (report.calls["add"], report.json["discarded"]) == (4 * 5000 + 3000, 0)
        assert in_flight(report).count(("end_by", "process_ended")) == 4
        assert {state for _, state in in_flight(report)} == {"process_ended"}


def test_a_busy_program_that_is_killed_loses_nothing(shop, stepper):
    with shop.start(stepper) as recorder:
        pid = tell(recorder, None)
        tell(recorder, "add 100000")
        print("add 2000000000", file=recorder.stdin, flush=True)
        os.kill(pid, signal.SIGKILL)
        assert recorder.wait(TIMEOUT) == 128 + signal.SIGKILL
    report = shop.report()
    assert report.calls["add"] >= 100_000
    assert report.json["discarded"] == report.json["orphan_exits"] == 0


CROWD = """
    #include <pthread.h>
    #include <stdio.h>
    #include <stdlib.h>
    #include <unistd.h>
    static pthread_barrier_t all;
    void step(void) {}
    void* work(void* unused) {
        for (int i = 0; i < 50; ++i) step();
        pthread_barrier_wait(&all);
        pause();
    }
    int main(int count, char** words) {
        pthread_attr_t small;
        pthread_attr_init(&small);
        pthread_attr_setstacksize(&small, 1 << 17);
        pthread_barrier_init(&all, NULL, atoi(words[1]) + 1);
        for (int i = atoi(words[1]); i > 0; --i) pthread_create(&(pthread_t){0}, &small, work, 0);
        pthread_barrier_wait(&all);
        if (count > 2) { words[2] = words[1]; words[1] = words[0]; execv(words[1], words + 1); }
    }
"""


@pytest.mark.parametrize(("threads", "execs"), [(2000, 0), (100, 20)])
def test_many_threads_and_execs_lose_nothing(shop, threads, execs):
    shop.record(shop.build(CROWD), threads, *["again"] * execs)
    report = shop.report()
    assert report.calls == {"step": 50 * threads * (execs + 1), "main": 1}
    assert Counter(in_flight(report)) == Counter(
        {("work", "process_ended"): threads * (execs + 1), ("main", "process_ended"): execs}
    )
    assert {each["depth"] for each in report.json["in_flight"]} == {0}


@pytest.mark.parametrize("kind", ["marks", "functions"])
def test_threads_that_end_and_children_lose_nothing(shop, kind):
    shop.record(shop.build_scenes(kind), "threads", "")
    recorded = events(shop.trace)
    times = [event["@time"] for event in recorded]
    assert times == sorted(times)
    entries = named(recorded, ENTRY)
    sums = Counter(entry["thread"] for entry in entries if entry["function"] == "add")
    assert list(sums.values()) == [100] * 32
    assert sorted(Counter(thread.split(".")[0] for thread in sums).values()) == [8, 24]
    assert {each["thread"] for each in entries if each["function"] == "farewell"} == set(sums)


@pytest.mark.parametrize("kind", ["marks", "functions"])
@pytest.mark.parametrize("how", ["return", "jump"])
def test_signal_handlers_may_interrupt_any_record(shop, kind, how):
    sums, signals = map(int, shop.record(shop.build_scenes(kind), "signals", how).stdout.split())
    report = shop.report()
    assert report.calls["count_signal"] == signals
    assert report.json["discarded"] == report.json["orphan_exits"] == 0
    assert sums <= report.calls.get("add", 0) <= sums + (signals if how == "jump" else 0)
    assert report.json["in_flight"] == []


@pytest.mark.parametrize("nap", ["nap(10)", "nap(600)"], ids=["at once", "after a batch"])
def test_threads_have_their_latest_names_everywhere(shop, nap):
    source = (NATIVE / "thread-names.c").read_text().replace("nap(30)", "nap(900)")
    shop.record(shop.build(source.replace("nap(10); pthread_setname", f"{nap}; pthread_setname")))
    names = ["audio-mixer", "disk-writer", "ui-main"]
    labels = [each["thread_label"] for each in shop.report().json["threads"]]
    timeline = json.loads(view("trace-event", shop.trace))["traceEvents"]
    rows = [each["args"]["name"] for each in timeline if each["name"] == "thread_name"]
    for shown in (labels, rows, re.findall("Thread .*? in", view("tree", shop.trace))):
        assert sorted(re.search(r"\((.*)\)", each)[1] for each in shown) == names
    selected = shop.report(*component("filter.calls.select", thread="disk-writer"))
    assert selected.calls == {"parent_named": 1, "work": 1}


def delays_of_records(shop):
    """How long after the times that each call gives, its entry and its exit were recorded."""
    recorded = events(shop.trace)
    metadata = (shop.trace / "metadata").read_text()
    seconds, rest = re.search(r"offset_s = (\d+);\s*offset = (\d+);", metadata).groups()
    offset = int(seconds) * 10**9 + int(rest)
    pairs = list(zip(named(recorded, ENTRY), named(recorded, EXIT), strict=True))
    assert len(pairs) == 3000
    return [
        (entry["@time"] - offset - int(entry["args"]), exit["@time"] - offset - int(exit["value"]))
        for entry, exit in pairs
    ]


@pytest.mark.parametrize(
    ("clock_source", "shift"),
    [
        (None, 0),
        pytest.param("other", 0, marks=needs_namespaces),
        pytest.param("other", 1000, marks=needs_namespaces),
    ],
    ids=["as it is", "without tsc", "in a time namespace"],
)
def test_times_are_those_of_the_monotonic_clock(shop, clock_source, shift):
    source = "/sys/devices/system/clocksource/clocksource0/current_clocksource"
    script = f'echo {clock_source} >clock && mount --bind clock {source} && exec "$@"'
    before = ["unshare", "-rm", "sh", "-c", script, "sh"] if clock_source else []
    shifted = ["unshare", "-Tf", f"--monotonic={shift}"] if shift else []
    shop.record(*shifted, shop.build_scenes("marks"), "times", "", before=before)
    # A namespace's shift is measured, to within the error that the writer allows itself.
    error = 200_000 if shift else 1000
    delays = sorted(delay + shift * 10**9 for pair in delays_of_records(shop) for delay in pair)
    assert -error <= delays[0] <= delays[len(delays) // 2] <= error + 5000


def test_a_cleared_environment_is_named(shop):
    program = shop.build("ifunc.c")
    result = shop.record("sh", "-c", f"{program}; env -i {program}; true")
    report = shop.report()
    assert report.calls["main"] == 1
    if int(open("/proc/sys/kernel/perf_event_paranoid").read()) > 2:
        pytest.skip("the kernel does not tell of execs here")
    (missing,) = report.json["not_recorded"]
    assert re.match("the program `app`.*environment was cleared", missing)
    assert f"not recorded: {missing}" in result.stderr
    assert f"Not recorded: {missing}" in shop.text()
    assert "Not recorded" in run(shop.trace, "-c", "sink.calls.collapsed").stderr


def test_a_library_with_deep_binding_is_named(shop):
    shop.build("runpath-codec.c", "-shared", "-fPIC", name="libcodec.so")
    source = (NATIVE / "runpath-main.c").read_text().replace("RTLD_NOW", "RTLD_NOW | 8")
    assert shop.record(shop.build(source, "-Wl,-rpath,$ORIGIN")).stdout == "ok 2\n"
    assert re.search("RTLD_DEEPBIND: libcodec.so", shop.report().json["not_recorded"][0])


def test_libraries_that_share_an_address_keep_their_names(shop):
    for name in ("first", "other"):
        shop.build(f"void {name}(void) {{}}\n", "-shared", "-fPIC", name=f"{name}.so")
    shop.record(shop.build_scenes("functions"), "libraries", "")
    names = [entry["function"] for entry in named(events(shop.trace), ENTRY)]
    assert names == ["main", "libraries", "first", "other", "first", "other"]
