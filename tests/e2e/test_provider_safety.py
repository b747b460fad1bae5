"""The provider does not change what a program does, around fork() and in signal handlers."""

import contextlib
import os
import signal
import subprocess
import sys
from collections import Counter

import pytest
from harness import BUILD, SANITIZED, events, named
from lttng import EVENTS, SessionDaemon, private_home
from provider import ENTRY, EXIT
from recorder import UNCAUGHT

pytest_plugins = ["lttng", "provider", "recorder"]

PROGRAMS = BUILD / "tests" / "provider"
FORKER = PROGRAMS / "forker"
PLUGIN = PROGRAMS / "signal_plugin.so"
# LeakSanitizer, in a child, cannot see the memory of the parent's threads.
ENV = {"ASAN_OPTIONS": "detect_leaks=0"}
CHILDRENS_CALLS = [EVENTS, '--filter=function == "in_child"']

# A sanitizer's own locks and allocator do not survive these programs.
needs_plain_build = pytest.mark.skipif(SANITIZED, reason="the build is sanitized")


@pytest.fixture(params=["no daemon", "recording"])
def lttng(request, tmp_path):
    """Runs programs with no session daemon, or under one that is recording."""
    with contextlib.ExitStack() as stack:
        if request.param == "no daemon":
            yield SessionDaemon(stack.enter_context(private_home()))
        else:
            owner = request.getfixturevalue("sessiond")
            stack.enter_context(owner.recording(tmp_path / "trace", events=CHILDRENS_CALLS))
            yield owner


def fork(owner, children, neighbour, steps, env=None, **options):
    """Returns the children's ids, having checked that each ended well."""
    words = [FORKER, children, neighbour, *steps.split()]
    pids = [int(pid) for pid in owner.run(*words, env=ENV | (env or {}), **options).split()]
    assert len(pids) == children
    return pids


def calls_by_process(trace):
    recorded = events(trace)
    ids = [event["call_id"] for event in named(recorded, ENTRY)]
    assert sorted(set(ids)) == sorted(event["call_id"] for event in named(recorded, EXIT))
    return Counter(int(event["thread"].split(".")[0]) for event in named(recorded, ENTRY))


@needs_plain_build
def test_a_child_that_only_execs_is_left_alone(lttng):
    fork(lttng, 20, "none", "alone close exec")
    fork(lttng, 2, "iterating", "alone exec")
    fork(lttng, 30, "loading", "alone exec")


@needs_plain_build
def test_a_child_that_made_no_traced_call_can_exit(lttng):
    fork(lttng, 5, "tracing", "exit")
    fork(lttng, 2, "iterating", "exit")


@needs_plain_build
def test_lttngs_preload_serves_a_child_that_starts_threads(sessiond, tmp_path):
    with sessiond.recording(tmp_path, events=CHILDRENS_CALLS):
        env = {"LD_PRELOAD": "liblttng-ust-fork.so.1"}
        pids = fork(sessiond, 5, "tracing", "workers threads call exit", env)
    assert calls_by_process(tmp_path) == dict.fromkeys(pids, 9)


@needs_plain_build
@pytest.mark.parametrize(
    ("children", "neighbour", "steps", "calls"),
    [
        (2, "iterating", "call call exit", 2),
        # Beside dlclose(), the C library's own exit() can hang.
        (15, "loading", "call exec", 1),
        (15, "none", "call close exec", 1),
        (2, "none", "close call exec", 1),
        (5, "tracing", "workers call exec", 9),
        (10, "tracing", "interrupted call exit", 2),
    ],
)
def test_a_childs_calls_are_recorded_whatever_it_inherits_or_does(
    sessiond, tmp_path, children, neighbour, steps, calls
):
    with sessiond.recording(tmp_path, events=CHILDRENS_CALLS):
        pids = fork(sessiond, children, neighbour, steps)
    assert calls_by_process(tmp_path) == dict.fromkeys(pids, calls)


def test_a_child_records_into_buffers_that_are_named_files(sessiond, tmp_path):
    mode = [f"--shm-path={tmp_path / 'buffers'}"]
    with sessiond.recording(tmp_path / "trace", mode, events=CHILDRENS_CALLS):
        pids = fork(sessiond, 2, "none", "call call exit")
    assert calls_by_process(tmp_path / "trace") == dict.fromkeys(pids, 2)


def test_a_child_evaluates_no_arguments_while_nothing_records(sessiond):
    fork(sessiond, 1, "none", "call call unevaluated exit")


@needs_plain_build
def test_a_child_that_records_stays_alone_and_exits(sessiond, tmp_path):
    with sessiond.recording(tmp_path, events=CHILDRENS_CALLS):
        pids = fork(sessiond, 10, "tracing", "call alone exit")
    assert calls_by_process(tmp_path) == dict.fromkeys(pids, 1)


@needs_plain_build
def test_python_can_run_commands_with_a_preexec_function(lttng):
    script = f"""
import ctypes, subprocess
ctypes.CDLL({str(PLUGIN)!r}).traced(1)
print(sum(subprocess.run("true", preexec_fn=lambda: None).returncode == 0 for _ in range(20)))
"""
    assert lttng.run(sys.executable, "-c", script) == "20\n"


@needs_plain_build
@pytest.mark.parametrize(
    ("scope", "thread", "expected"),
    [
        ("local", "cold", {0: 20}),
        ("global", "cold", {0: 20}),
        ("local", "warm", {0: 40, signal.SIGUSR1: 20}),
    ],
)
def test_a_loaded_library_may_be_called_first_in_a_signal_handler(
    sessiond, tmp_path, scope, thread, expected
):
    with sessiond.recording(tmp_path):
        sessiond.run(PROGRAMS / "signal_host", PLUGIN, scope, thread)
    assert Counter(int(entry["args"]) for entry in named(events(tmp_path), ENTRY)) == expected


@needs_plain_build
def test_a_linked_library_records_a_first_call_in_a_signal_handler(sessiond, tmp_path):
    with sessiond.recording(tmp_path):
        env = {"LD_PRELOAD": os.fspath(PLUGIN)}
        sessiond.run(PROGRAMS / "signal_host", PLUGIN, "local", "cold", env=env)
    arguments = Counter(int(entry["args"]) for entry in named(events(tmp_path), ENTRY))
    assert arguments == {0: 20, signal.SIGUSR1: 20}


def test_main_may_leave_by_pthread_exit(lttng, shop):
    program = shop.build("main-leaves.c", "-Wl,--no-as-needed", marks=True, functions=False)
    assert lttng.run(program) == ""


def test_a_childs_first_call_may_interrupt_malloc(sessiond, shop):
    option = "-fno-asynchronous-unwind-tables"
    program = shop.build("handler-first-call.c", option, marks=True, functions=False)
    with sessiond.recording(shop.trace):
        assert sessiond.run(program) == "of 10 children, 0 hung and 0 crashed\n"
    assert list(calls_by_process(shop.trace).values()) == [1] * 10


def test_a_child_that_no_fork_handler_sees_has_its_own_ids(sessiond, shop):
    source = """
        #define _GNU_SOURCE
        #include <babelcall/call.h>
        #include <sys/wait.h>
        #include <unistd.h>
        void step(void) { BABELCALL_ENTER("%d", getpid()); }
        int main(void) { step(); _Fork(); step(); wait(NULL); _exit(0); }
    """
    with sessiond.recording(shop.trace):
        sessiond.run(shop.build(source, marks=True, functions=False))
    assert sorted(calls_by_process(shop.trace).values()) == [1, 2]
    assert all(e["thread"].startswith(e["args"]) for e in named(events(shop.trace), ENTRY))


def test_an_uncaught_exception_aborts_where_it_was_thrown(sessiond, shop):
    program = shop.build(UNCAUGHT, "-std=c++17", cc="g++", marks=True, functions=False)
    with sessiond.recording(shop.trace), pytest.raises(subprocess.CalledProcessError) as failure:
        sessiond.run("prlimit", "--core=0", program, stderr=subprocess.PIPE)
    assert failure.value.returncode == -signal.SIGABRT
    assert "unwound" not in failure.value.stderr
    assert [event["@name"] for event in events(shop.trace)] == [ENTRY]
