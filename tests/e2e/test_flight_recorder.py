"""babelcall-record --last."""

import signal

import pytest
from functions import Report
from test_recorder_limits import SERVICE, ask

pytest_plugins = ["provider", "recorder"]

BUSY_AND_HUNG = """
    #include <pthread.h>
    #include <signal.h>
    #include <unistd.h>
    pthread_barrier_t started;
    void stuck(void) { pthread_barrier_wait(&started); pause(); }
    void* worker(void* unused) { stuck(); return unused; }
    void busy(void) {}
    void crash(void) { raise(SIGSEGV); }
    int main(void) {
        pthread_t thread;
        pthread_barrier_init(&started, 0, 2);
        pthread_create(&thread, 0, worker, 0);
        pthread_barrier_wait(&started);
        usleep(300000);
        for (int i = 0; i < 3000000; ++i) busy();
        crash();
    }
"""


def open_calls(report):
    return {each["function"]: each["callers"] for each in report.json["in_flight"]}


def test_a_crash_dumps_the_latest_calls_and_all_that_are_open(shop):
    program = shop.build(BUSY_AND_HUNG)
    errors = shop.record("--last", "256K", program, status=128 + signal.SIGSEGV).stderr
    assert "dumped to trace/1, since signal 11" in errors
    assert [path.name for path in shop.trace.iterdir()] == ["1"]
    assert sum(path.stat().st_size for path in shop.trace.rglob("*")) < 400_000
    program.unlink()
    for before in [(), ("-c", "filter.utils.muxer")]:
        report = Report(shop.trace / "1", *before)
        assert 10_000 < report.calls["busy"] < 100_000
        assert open_calls(report) == {
            "main": [],
            "crash": ["main"],
            "worker": [],
            "stuck": ["worker"],
        }
        assert (report.warnings, report.json["discarded"], report.json["orphan_exits"]) == (
            "",
            0,
            0,
        )
        assert report.json["processes"][0]["signal"] == signal.SIGSEGV
    shop.record("--overwrite", "--last=1M", "true")


def test_a_slow_call_and_a_signal_each_dump(shop):
    with shop.start("--last=1M", "--dump-when=nap>100ms", shop.build(SERVICE)) as recorder:
        recorder.stdout.readline()
        for milliseconds in [0] * 20 + [150]:
            ask(recorder, milliseconds)
        assert "dumped to trace/1, since nap took" in recorder.stderr.readline()
        recorder.send_signal(signal.SIGUSR2)
        assert "dumped to trace/2, since SIGUSR2" in recorder.stderr.readline()
        recorder.stdin.close()
        assert recorder.wait() == 0
    first, second, last = (Report(shop.trace / name) for name in "123")
    assert first.functions["nap"]["max_ns"] >= 150e6 and first.calls["quick"] < 21 * 20000
    assert open_calls(second)["serve"] == ["main"]
    assert (last.calls["main"], last.json["in_flight"], last.warnings) == (1, [], "")


def test_dumps_for_slow_calls_are_limited(shop):
    with shop.start("--last=64K", "--dump-when=nap>1ms", shop.build(SERVICE)) as recorder:
        recorder.stdout.readline()
        for said in ["trace/1", "trace/2", "trace/3", "limited to 3 at once"]:
            ask(recorder, 5)
            assert said in recorder.stderr.readline()
        ask(recorder, 5)
        recorder.stdin.close()
        assert "has skipped 2" in recorder.stderr.read()
    assert sorted(path.name for path in shop.trace.iterdir()) == list("1234")


@pytest.mark.parametrize("kind", ["marks", "both"])
def test_an_open_mark_keeps_its_arguments(shop, kind):
    source = """
        #include <babelcall/call.h>
        #include <stdlib.h>
        void step(int i) { BABELCALL_ENTER("%d", i); }
        void job(int id) {
            BABELCALL_ENTER("%d", id);
            for (int i = 0; i < 200000; ++i) step(i);
            abort();
        }
        int main(void) { job(42); }
    """
    program = shop.build(source, marks=True, functions=kind == "both")
    shop.record("--last=100K", program, status=128 + signal.SIGABRT)
    report = Report(shop.trace / "1")
    assert [each["args"] for each in report.json["in_flight"] if each["function"] == "job"] == [
        "42"
    ]
    assert report.calls["step"] < 20_000 and report.json["orphan_exits"] == 0
