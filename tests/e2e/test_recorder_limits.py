"""Limits while recording, and the switch."""

import signal

import pytest
from harness import component
from random_programs import program
from waiting import wait_until

pytest_plugins = ["provider", "recorder"]

# `request` takes as many milliseconds as each line of the input says.
SERVICE = """
    #include <stdio.h>
    #include <time.h>
    void quick(void) {}
    void nap(long ms) { nanosleep(&(struct timespec){ms / 1000, ms % 1000 * 1000000}, 0); }
    void request(long ms) { for (int i = 0; i < 20000; ++i) quick(); if (ms) nap(ms); }
    int next(long* ms) { puts("ready"); fflush(stdout); return scanf("%ld", ms) == 1; }
    void serve(void) { for (long ms; next(&ms);) request(ms); }
    int main(void) { serve(); }
"""
LATE = """
    #include <dlfcn.h>
    #include <sys/wait.h>
    #include <unistd.h>
    void use(void) { ((void (*)(void))dlsym(dlopen("./late.so", RTLD_NOW), "outer"))(); }
    int main(void) { if (fork() == 0) use(), _exit(0); wait(0); use(); }
"""
LATE_LIBRARY = """
    void leaf(void) {}
    void noise(void) { leaf(); }
    void outer(void) { for (int i = 0; i < 300000; ++i) noise(); }
"""


def flags(limits):
    return [f"--{name.replace('_', '-')}={value}" for name, value in limits.items()]


def ask(recorder, milliseconds):
    print(milliseconds, file=recorder.stdin, flush=True)
    assert recorder.stdout.readline() == "ready\n"


@pytest.mark.parametrize(("cc", "seed"), [("g++", 0), ("clang++", 1), ("g++", 2)])
def test_recording_with_a_limit_equals_selecting_afterwards(shop, cc, seed):
    shop.build(program(seed), "-O2", cc=cc, marks=True)
    shop.record("-o", "whole", "./app")
    whole, limited = shop.folder / "whole", shop.trace
    shop.trace = whole
    calls = shop.report().calls
    first, second = (name.split("(")[0] for name in sorted(calls, key=calls.get)[-2:])
    for limits in [
        {"max_depth": 3},
        {"hide": first},
        {"ignore": second},
        {"show_from": first},
        {"show_from": first, "hide": second, "max_depth": 2},
    ]:
        shop.trace = whole
        selected = shop.paths(*component("filter.calls.select", **limits))
        shop.trace = limited
        shop.record("--overwrite", *flags(limits), "./app")
        assert shop.paths() == selected, limits
        assert shop.report().warnings == ""


def test_depth_counts_from_the_root(shop):
    shop.record("--max-depth", "3", shop.build("many-calls.c"))
    assert shop.report().calls == {"main": 1, "node": 3}
    assert shop.report().json["recorder_options"] == ["--max-depth 3"]
    assert "Recorded with --max-depth 3\n" in shop.text()


@pytest.mark.parametrize(
    ("limit", "kept"),
    [("--ignore=noise", {}), ("--hide=noise", {"leaf": 600000}), ("--ignore=late.so.c", None)],
)
def test_limits_hold_for_later_libraries_and_children(shop, limit, kept):
    shop.build(LATE_LIBRARY, "-shared", "-fPIC", name="late.so")
    shop.record(limit, shop.build(LATE))
    outer = {} if kept is None else {"outer": 2, **kept}
    assert shop.report().calls == {"main": 1, "use": 2, **outer}


@pytest.mark.parametrize("limit", ["50us", "20ms"])
def test_only_long_calls_stay(shop, limit):
    shop.record("--min-duration", limit, shop.build(SERVICE), input="0 30 0 0 300 0")
    listed = shop.calls()
    assert [each["function"] for each in listed].count("nap") == 2
    assert min(each["duration_ns"] for each in listed) >= (50_000 if limit == "50us" else 20e6)
    assert shop.paths()["main;serve;request;nap"] == 2 and shop.report().warnings == ""


@pytest.mark.parametrize("limit", ["--min-duration=1h", "--min-duration=1us", "--hide=parse"])
def test_a_crashed_or_hung_call_is_there_with_its_callers(shop, limit):
    shop.record(limit, shop.build("crash.c"), "segv", status=128 + signal.SIGSEGV)
    callers = {each["function"]: each["callers"] for each in shop.report().json["in_flight"]}
    assert callers["deref"] == (["main"] if "hide" in limit else ["parse", "main"])
    assert callers["idle_worker"] == []


def test_a_call_that_hangs_can_be_read_while_it_does(shop):
    with shop.start("--min-duration=5ms", shop.build(SERVICE)) as recorder:
        assert recorder.stdout.readline() == "ready\n"
        wait_until(lambda: any(shop.trace.glob("*")) and "main;serve;next" in shop.paths())


def test_a_pattern_that_matches_nothing_gets_a_warning(shop):
    errors = shop.record("--hide=laef", "--hide=node", shop.build("many-calls.c")).stderr
    assert "--hide laef matched nothing" in errors and "node" not in errors


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--min-duration soon", "--min-duration"),
        ("--max-depth 0", "--max-depth"),
        ("--regex --hide (", "regular expression"),
        ("--last lots", "--last"),
        ("--last 1M --dump-when slow", "PATTERN>DURATION"),
        ("--last 1M --dump-when slow>soon", "--dump-when"),
        ("--dump-when slow>1ms", "needs --last"),
    ],
)
def test_a_bad_limit_is_refused_before_the_command_starts(shop, words, cause):
    assert cause in shop.record(*words.split(), "touch", "ran", status=125).stderr
    assert list(shop.folder.iterdir()) == []


def test_the_switch_records_only_while_on_and_keeps_the_callers(shop):
    with shop.start("--paused", shop.build(SERVICE)) as recorder:
        recorder.stdout.readline()
        for state, requests in [("on", 2), ("off", 3), ("on", 1)]:
            if state == "on":
                ask(recorder, 0)
            recorder.send_signal(signal.SIGUSR1)
            assert f"recording is {state}" in recorder.stderr.readline()
            for _ in range(requests):
                ask(recorder, 1)
        recorder.stdin.close()
        assert recorder.wait() == 0
    paths = shop.paths()
    assert (paths["main;serve;request;nap"], paths["main;serve;request;quick"]) == (3, 60000)
    assert all(path.startswith("main") for path in paths) and paths["main"] == 1
    assert shop.report().warnings == ""
