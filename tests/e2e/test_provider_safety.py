"""The provider does not change what a program does, around fork() and in signal handlers."""

import contextlib
import os
import signal
import sys
from collections import Counter

import pytest
from harness import BUILD, SANITIZED, events, named, run
from lttng import EVENTS, TIMEOUT, SessionDaemon, private_home, tell
from provider import ENTRY, EXIT

pytest_plugins = ["lttng"]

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
    fork(lttng, 2, "none", "close exit")
    fork(lttng, 2, "none", "threads exit")


@needs_plain_build
@pytest.mark.parametrize(
    ("children", "neighbour", "steps", "calls"),
    [
        (2, "iterating", "call call exit", 2),
        # Beside dlclose(), the C library's own exit() can hang.
        (15, "loading", "call exec", 1),
        (15, "none", "call close exec", 1),
        (2, "none", "call close exit", 1),
        (2, "none", "close call exit", 1),
        (5, "tracing", "workers call exit", 9),
        (10, "tracing", "interrupted call exit", 2),
    ],
)
def test_a_childs_calls_are_recorded_whatever_it_inherits_or_does(
    sessiond, tmp_path, children, neighbour, steps, calls
):
    with sessiond.recording(tmp_path, events=CHILDRENS_CALLS):
        pids = fork(sessiond, children, neighbour, steps)
    assert calls_by_process(tmp_path) == dict.fromkeys(pids, calls)


@needs_plain_build
def test_a_child_keeps_the_file_that_it_opened_in_place_of_lttngs(lttng, tmp_path):
    fork(lttng, 1, "none", "close log call exit", cwd=tmp_path)
    assert (tmp_path / "log").read_text() == "kept\n"


def test_a_child_has_its_own_ids_in_lttngs_contexts(sessiond, tmp_path):
    with sessiond.recording(tmp_path, start=False) as recording:
        sessiond.lttng("add-context", "-u", f"--session={recording.name}", "-tvpid", "-tvtid")
        recording.start()
        output = sessiond.run(PROGRAMS / "stepper", input="add 1\ndaemon\nadd 1\n", env=ENV)
    parent, _, child, _ = output.split()

    lines = run(tmp_path).stdout.decode().splitlines()
    for line, pid in zip(lines, [parent, parent, child, child], strict=True):
        assert f"vpid = {pid}, vtid = {pid} " in line


@needs_plain_build
@pytest.mark.parametrize(("steps", "calls"), [("call", 1), ("workers", 8)])
def test_the_child_of_a_threaded_program_hears_of_a_later_recording(
    sessiond, tmp_path, steps, calls
):
    with sessiond.start(FORKER, 1, "tracing", steps, "pause", steps, "exit") as forker:
        child = tell(forker, None)
        with sessiond.recording(tmp_path, events=CHILDRENS_CALLS):
            tell(forker, "go")
        assert forker.wait(TIMEOUT) == 0
    assert calls_by_process(tmp_path) == {child: calls}


def test_a_child_evaluates_no_arguments_while_nothing_records(sessiond):
    fork(sessiond, 1, "none", "call call unevaluated exit")


@needs_plain_build
def test_a_child_that_may_not_register_stays_alone_records_and_exits(sessiond, tmp_path):
    with sessiond.recording(tmp_path, events=CHILDRENS_CALLS):
        env = {"BABELCALL_REGISTER_CHILDREN": "0"}
        pids = fork(sessiond, 10, "tracing", "call alone exit", env)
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
