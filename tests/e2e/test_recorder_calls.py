"""A recording has true callers and true ends."""

import json
import re
import signal
import time

import pytest
from harness import component, events, named
from lttng import TIMEOUT
from provider import ENTRY, EXIT, call
from views import view

pytest_plugins = ["provider", "recorder"]

MS = 1_000_000
CPP = [(cc, level) for cc in ("g++", "clang++") for level in ("-O0", "-O2")]
# It keeps every call, and with another filter after it has to pass them on as events.
SELECT = [*component("filter.calls.select", max_depth=1000), *component("filter.calls.expand")]


def own_paths(shop):
    return {path: n for path, n in shop.paths().items() if "std::" not in path and "__" not in path}


@pytest.mark.parametrize(("cc", "level"), CPP)
def test_calls_after_an_exception_have_their_true_callers(shop, cc, level):
    shop.record(shop.build("clang-throw.cpp", level, cc=cc))
    assert shop.paths() == {"main": 1, "main;parse": 4, "main;parse;check": 4, "main;store": 4}
    functions = shop.report().functions
    assert (functions["check(int)"]["calls"], functions["check(int)"]["raised"]) == (4, 2)
    assert 4 * MS <= functions["check(int)"]["total_ns"] <= functions["parse(int)"]["total_ns"]
    assert functions["store()"]["self_ns"] >= 80 * MS


@pytest.mark.parametrize(("cc", "level"), CPP)
@pytest.mark.parametrize("runtime", [[], ["-static-libstdc++"]], ids=["shared", "static"])
def test_a_call_that_an_exception_leaves_has_raised_its_type(shop, cc, level, runtime):
    # Without assertions, what Clang instruments of libstdc++ 14's strings does not link.
    shop.record(shop.build("throw.cpp", level, "-D_GLIBCXX_ASSERTIONS", *runtime, cc=cc))
    assert own_paths(shop)["main;handle;slow_cleanup"] == 10
    raised = [
        (re.sub(r"\(.*", "", exit["function"]), exit["value"])
        for exit in named(events(shop.trace), EXIT)
        if exit["outcome"] == 1
    ]
    assert raised == [("check", "std::runtime_error"), ("parse", "std::runtime_error")] * 10


@pytest.mark.parametrize("cc", ["g++", "clang++"])
def test_calls_that_are_inlined_in_a_handlers_function_end_with_the_exception(shop, cc):
    source = """
        #include <exception>
        #define INLINE inline __attribute__((always_inline))
        struct Nested { ~Nested() { try { throw 'c'; } catch (char) {} } };
        INLINE void check() { Nested nested; throw 1; }
        INLINE void parse() { check(); }
        __attribute__((noinline)) void store() {}
        INLINE void handle() { try { parse(); } catch (int) { store(); } }
        void again() {
            try { throw 2.5; } catch (...) { std::rethrow_exception(std::current_exception()); }
        }
        int main() { handle(); store(); try { again(); } catch (double) {} }
    """
    shop.record(shop.build(source, "-O2", cc=cc))
    paths = own_paths(shop)
    assert (paths["main;handle;store"], paths["main;store"], paths["main;again"]) == (1, 1, 1)
    exits = named(events(shop.trace), EXIT)
    raised = {exit["function"]: exit["value"] for exit in exits if exit["outcome"] == 1}
    assert raised == {"check()": "int", "parse()": "int", "again()": "double"}


def test_exceptions_that_no_hook_sees_do_not_deepen_the_stack(shop):
    static = ["-static-libstdc++", "-static-libgcc", "-O2"]
    shop.record(shop.build("clang-throw.cpp", *static, cc="clang++"))
    assert shop.paths()["main;parse"] == 4
    assert shop.report().json["in_flight"] == []


@pytest.mark.parametrize("options", [["-O0"], ["-O2", "-D_FORTIFY_SOURCE=2"]])
def test_a_loop_of_jumps_stays_shallow_and_is_counted(shop, options):
    shop.record(shop.build("longjmp-loop.c", *options))
    assert shop.report().calls == {"main": 1, "command": 600_000, "fail": 600_000}
    depths = [
        line[line.index("main") :].count(";") for line in view("collapsed", shop.trace).splitlines()
    ]
    assert max(depths) == 2


@pytest.mark.parametrize("place", ["above", "below"])
@pytest.mark.parametrize("marks", [False, True], ids=["functions", "marks"])
def test_a_handler_on_an_alternate_stack_may_return_or_jump(shop, place, marks):
    source = """
        #include <babelcall/call.h>
        #include <setjmp.h>
        #include <signal.h>
        static sigjmp_buf back;
        static char below[1 << 17];
        void note(void) { MARK; }
        void handle(int number) { MARK; note(); if (number == SIGUSR2) siglongjmp(back, 1); }
        void work(int number) { MARK; raise(number); note(); }
        void guard(void) { MARK; work(SIGUSR1); if (!sigsetjmp(back, 1)) work(SIGUSR2); note(); }
        int main(void) {
            char above[1 << 17];
            sigaltstack(&(stack_t){.ss_sp = PLACE, .ss_size = sizeof below}, NULL);
            struct sigaction action = {.sa_handler = handle, .sa_flags = SA_ONSTACK};
            sigaction(SIGUSR1, &action, NULL);
            sigaction(SIGUSR2, &action, NULL);
            guard();
        }
    """.replace("PLACE", place)
    mark = "-DMARK=BABELCALL_ENTER()" if marks else "-DMARK="
    shop.record(shop.build(source, mark, marks=True, functions=not marks))
    paths = {path.removeprefix("main;"): count for path, count in shop.paths().items()}
    paths.pop("main", None)
    assert paths == {"guard": 1, "guard;note": 1, "guard;work": 2, "guard;work;note": 1} | {
        "guard;work;handle": 2,
        "guard;work;handle;note": 2,
    }


@pytest.mark.parametrize("filters", [[], SELECT], ids=["directly", "as events"])
def test_each_fiber_keeps_its_own_stack(shop, filters):
    shop.record(shop.build("fibers.c"))
    assert shop.paths(*filters) == {
        "main": 1,
        "main;resume": 8,
        **dict.fromkeys(["reader", "writer"], 1),
        **dict.fromkeys(["reader;decode", "reader;yield", "writer;encode", "writer;yield"], 3),
    }
    assert shop.report(*filters).json["in_flight"] == []


@pytest.mark.parametrize("kind", ["marks", "both"])
def test_a_call_may_end_on_another_thread(shop, kind):
    shop.record(shop.build_scenes(kind), "move", "")
    entry, exit = [each for each in events(shop.trace) if each.get("function") == "wander"]
    assert (exit["call_id"], exit["thread"]) == (entry["call_id"], entry["thread"])
    assert (exit["value"], exit["duration_ns"]) == ("back", exit["@time"] - entry["@time"])


def test_a_coroutines_mark_may_end_on_another_thread(shop):
    source = """
        #include <babelcall/call.hpp>
        #include <coroutine>
        #include <thread>
        struct Task { struct promise_type {
            Task get_return_object() { return {}; }
            std::suspend_never initial_suspend() { return {}; }
            std::suspend_never final_suspend() noexcept { return {}; }
            void return_void() {}
            void unhandled_exception() {}
        }; };
        std::coroutine_handle<> waiting;
        struct Pause : std::suspend_always { void await_suspend(auto own) { waiting = own; } };
        Task wander(int n) { BABELCALL_SCOPE(n); co_await Pause{}; }
        int main() { for (int i = 0; i < 100; ++i) { wander(i); std::thread{waiting}.join(); } }
    """
    shop.record(shop.build(source, "-std=c++20", cc="g++", marks=True, functions=False))
    report = shop.report()
    assert (report.json["calls"], report.json["orphan_exits"], report.json["in_flight"]) == (
        100,
        0,
        [],
    )


def test_a_call_ends_with_its_thread_or_its_process(shop):
    shop.record(shop.build("thread-exit.c"), "exit")
    for report in (shop.report(), shop.report(*SELECT)):
        states = sorted((each["function"], each["state"]) for each in report.json["in_flight"])
        assert (
            states
            == [("finish", "process_ended"), ("main", "process_ended")]
            + [("worker", "thread_ended")] * 2
        )
        main, idle, worker = (report.functions[name] for name in ("main", "idle", "worker"))
        assert 20 * MS <= worker["total_ns"] <= 2 * (main["total_ns"] - idle["total_ns"])
        assert (main["calls"], main["in_flight"], main["total_ns"] >= 310 * MS) == (0, 1, True)
    assert re.search(r"\nProcess \d+ exited with 0 within finish < main\n", shop.text())
    assert "never returned" not in shop.text()


@pytest.mark.parametrize(
    ("how", "number", "innermost"),
    [
        ("segv", signal.SIGSEGV, "deref < parse"),
        ("abort", signal.SIGABRT, "parse"),
        ("kill", signal.SIGKILL, "parse"),
    ],
)
def test_a_crash_leads_the_report_with_its_signal_and_backtraces(shop, how, number, innermost):
    shop.build("crash.c")
    shop.record("./app", how, before=["prlimit", "--core=0"], status=128 + number)
    lines = shop.text().splitlines()
    assert re.fullmatch(rf"Process \d+ was killed by {number.name}: ./app {how}", lines[0])
    assert sorted(line.split(" in ")[1] for line in lines[1:3]) == sorted(
        [f"{innermost} < main", "idle_worker"]
    )
    (process,) = shop.report().json["processes"]
    assert (process["command"], process["exit_code"], process["signal"]) == (
        f"./app {how}",
        None,
        number,
    )


def test_a_stack_overflow_has_a_short_backtrace(shop):
    before = ["prlimit", "--core=0", f"--stack={1 << 20}"]
    shop.record(shop.build("crash.c"), "overflow", before=before, status=128 + signal.SIGSEGV)
    assert re.search(r"in overflow < overflow ×32 < [\d,]+ more\n", shop.text())


def test_calls_in_flight_weigh_the_same_in_every_view(shop):
    with shop.start(shop.build("locks.c"), "deadlock") as recorder:
        time.sleep(1.5)
        recorder.terminate()
        recorder.wait(TIMEOUT)
    report = shop.report()
    (hung,) = [each for each in report.json["in_flight"] if each["function"] == "take_b"]
    own = report.functions["take_b"]["self_ns"]
    assert report.functions["take_b"]["in_flight_ns"] == hung["open_ns"] > 500 * MS
    assert own == report.functions["take_b"]["total_ns"]
    folded = re.search(r";take_b[^;\n]* (\d+)\n", view("collapsed", shop.trace))
    assert int(folded[1]) == pytest.approx(own / 1000, abs=1)
    profiles = json.loads(view("speedscope", shop.trace))["profiles"]
    assert (
        sum(each["endValue"] - each["startValue"] for each in profiles) == report.json["traced_ns"]
    )


def test_a_function_that_is_marked_too_counts_once_with_its_values(shop):
    shop.record(shop.build_scenes("both"), "calls", 200_000)
    assert shop.report().calls == {"main": 1, "calls": 1, "add_up_to": 1, "add": 200_000}
    listed = view("list", shop.trace, format="csv")
    assert len(re.findall(r',"\d+, 1",', listed)) == 200_000


@pytest.mark.parametrize(("cc", "level"), CPP)
def test_a_mark_is_its_own_functions_call_and_no_others(shop, cc, level):
    source = """
        #include <babelcall/call.h>
        #include <babelcall/call.hpp>
        #define UNSEEN __attribute__((noinline, no_instrument_function))
        struct Db { UNSEEN int get(int n) { BABELCALL_ENTER("%d", n); return n; } };
        struct Cache { int get(int n) { return Db{}.get(n) + 1; } };
        int key() { return 7; }
        void scoped() { BABELCALL_SCOPE(key()); }
        int traced() { return babelcall::trace("traced", key); }
        int main() { Cache{}.get(1); scoped(); traced(); babelcall::trace("step", key); }
    """
    shop.record(shop.build(source, "-std=c++17", level, cc=cc, marks=True))
    paths = own_paths(shop)
    assert paths == {"main": 1, "main;Cache::get": 1, "main;Cache::get;get": 1} | {
        f"main;{name}{callee}": 1
        for name in ("scoped", "traced", "step")
        for callee in ("", ";key")
    }
    assert {entry["args"] for entry in named(events(shop.trace), ENTRY)} == {"", "1", "7"}


def test_a_retry_is_no_restart(shop):
    source = """
        #include <babelcall/call.h>
        #include <unistd.h>
        int main(int count, char** words) {
            BABELCALL_ENTER();
            if (count > 0) { usleep(50000); main(0, words); }
        }
    """
    shop.record(shop.build(source, marks=True, functions=False))
    for report in (shop.report(), shop.report(*SELECT)):
        assert (report.calls, report.warnings) == ({"main": 2}, "")


@pytest.mark.parametrize("options", [[], ["-no-pie", "-fno-pie"], ["-fcf-protection"]])
def test_a_function_with_target_clones_has_its_name(shop, options):
    shop.record(shop.build("target-clones.c", *options))
    report = shop.report()
    assert (report.calls, report.warnings) == ({"main": 1, "scale": 1}, "")


def test_functions_that_the_linker_folded_show_all_their_names(shop):
    options = ["-O1", "-fno-inline", "-ffunction-sections", "-fuse-ld=lld", "-Wl,--icf=all"]
    shop.record(shop.build("folded.c", *options, cc="clang"))
    assert shop.report().calls == {"main": 1, "height | width": 3}


def test_a_library_has_one_path_by_whichever_link_it_was_loaded(shop):
    library = shop.build("runpath-codec.c", "-shared", "-fPIC", name="libcodec.so.1.2")
    call("strip", "--strip-debug", library)
    (shop.folder / "link.so").symlink_to(library.name)
    source = """
        #include <dlfcn.h>
        int main(int count, char** words) {
            ((int (*)(int))dlsym(dlopen(words[1], RTLD_NOW), "decode"))(count);
        }
    """
    program = shop.build(source)
    shop.record("-o", "other", program, shop.folder / "link.so")
    shop.record(program, library)
    row = shop.report(shop.folder / "other").functions["decode"]
    assert (row["calls"], row["file"]) == (2, str(library))
