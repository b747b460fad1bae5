"""babelcall-record --waits, on programs whose waits are known."""

import json
import re
import signal
import subprocess

import pytest
from views import view
from waiting import wait_until

pytest_plugins = ["provider", "recorder"]

# It prints what each call gave, so a run without the recorder says what is right.
EDGES = """
    #define _GNU_SOURCE
    #include <errno.h>
    #include <poll.h>
    #include <pthread.h>
    #include <semaphore.h>
    #include <signal.h>
    #include <stdio.h>
    #include <sys/socket.h>
    #include <sys/time.h>
    #include <unistd.h>
    #define SHOW(call) errno = 77, result = (long)(call), printf(#call " %ld %d\\n", result, errno)
    int ends[2];
    void handle(int number) { write(ends[1], "xx", number == SIGALRM); }
    void say(void* text) { puts(text); }
    void* blocked(void* semaphore) {
        char byte;
        pthread_cleanup_push(say, "cleaned up");
        semaphore ? sem_wait(semaphore) : read(ends[0], &byte, 1);
        pthread_cleanup_pop(0);
        return 0;
    }
    int main(void) {
        long result;
        char byte;
        void* volatile bad = (void*)8;
        pipe(ends);
        SHOW(write(ends[1], "", 0));
        SHOW(read(-1, &byte, 1));
        SHOW(nanosleep(bad, 0));
        SHOW(poll(bad, 1, 0));
        SHOW(connect(socket(AF_INET, SOCK_STREAM, 0), bad, 16));
        sigaction(SIGALRM, &(struct sigaction){.sa_handler = handle, .sa_flags = SA_RESTART}, 0);
        ualarm(20000, 0);
        SHOW(read(ends[0], &byte, 1));
        ualarm(20000, 20000);
        SHOW(pause());
        ualarm(0, 0);
        pipe(ends);

        pthread_mutex_t checked = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
        SHOW(pthread_mutex_lock(&checked));
        SHOW(pthread_mutex_lock(&checked));
        pthread_mutex_t plain = PTHREAD_MUTEX_INITIALIZER;
        SHOW(pthread_mutex_clocklock(&plain, 99, &(struct timespec){0}));
        SHOW(pthread_mutex_timedlock(&plain, &(struct timespec){0}));
        SHOW(pthread_mutex_timedlock(&plain, &(struct timespec){0}));
        sem_t semaphore;
        sem_init(&semaphore, 0, 1);
        SHOW(sem_wait(&semaphore));
        for (int i = 0; i < 2; ++i) {
            pthread_t thread;
            void* value;
            pthread_create(&thread, 0, blocked, i ? &semaphore : 0);
            usleep(20000);
            pthread_cancel(thread);
            SHOW((pthread_join(thread, &value), value == PTHREAD_CANCELED));
        }
    }
"""
CLIENT = """
import socket, sys
with socket.create_server(("127.0.0.1", 0)) as server:
    client = socket.create_connection(server.getsockname())
    client.send(b"hunter" + b"2")
    server.accept()[0].recv(100)
    print(server.getsockname()[1])
"""
FUTURE = """
    #include <future>
    #include <thread>
    using namespace std::literals;
    int main() {
        std::promise<void> done;
        std::thread other{[&] { std::this_thread::sleep_for(500ms); done.set_value(); }};
        done.get_future().get();
        other.join();
    }
"""


def test_time_outside_waits_is_the_work(shop):
    shop.record("--waits", shop.build("locks.c"), "io")
    handler = shop.report().functions["handle_request"]
    waits = [each for each in shop.calls() if each["depth"] == 2]
    assert [each["function"] for each in waits] == ["read", "usleep"]
    assert re.fullmatch(r"\d<pipe:\[\d+]>, 1", waits[0]["args"]) and waits[1]["args"] == "50.0 ms"
    assert handler["cpu_ns"] == handler["total_ns"] - sum(each["duration_ns"] for each in waits)
    assert handler["cpu_ns"] >= 100e6
    graph = json.loads(view("graph", shop.trace, metric="cpu", format="json"))
    weights = {row["function"]: row["total_ns"] for row in graph["functions"]}
    assert weights["handle_request"] == handler["cpu_ns"] and not weights.get("read")
    for name in ("report", "collapsed", "flamegraph"):
        assert "handle_request" in view(name, shop.trace, metric="cpu")


def test_a_lock_has_its_waiters_and_holders(shop):
    shop.record("--waits", shop.build("locks.c"))
    report = shop.report()
    (lock,) = report.json["locks"]
    assert lock["lock"] == "big_lock" and report.json["deadlocks"] == []
    assert lock["total_ns"] == report.functions["pthread_mutex_lock"]["total_ns"]
    assert "lookup" in [each["function"] for each in lock["waiters"]]
    assert any("(hog)" in each["thread_label"] for each in lock["holders"])
    assert re.search(r"big_lock +.*lookup", shop.text())


@pytest.mark.parametrize("limits", [[], ["--min-duration=1ms"], ["--last=64K"]], ids=str)
def test_a_deadlock_leads_the_report(shop, limits):
    with shop.start("--waits", *limits, shop.build("locks.c"), "deadlock") as recorder:

        def has_cycle():
            if "--last=64K" in limits:
                recorder.send_signal(signal.SIGUSR2)
                shop.trace = shop.folder / recorder.stderr.readline().split()[3].rstrip(",")
            return any(shop.trace.glob("*")) and shop.report().json["deadlocks"]

        wait_until(shop.trace.exists)
        wait_until(has_cycle)
        recorder.send_signal(signal.SIGINT)
        recorder.wait()
    ((one, other),) = shop.report().json["deadlocks"]
    assert {one["lock"], other["lock"]} == {"lock_a", "lock_b"}
    assert (one["held_by"], other["held_by"]) == (other["thread"], one["thread"])
    assert re.match(r"Deadlock in process \d+\n.* waits for lock_", shop.text())


@pytest.mark.parametrize(
    "options", [["-O0"], ["-O2", "-D_FORTIFY_SOURCE=2", "-fexceptions"]], ids=str
)
def test_results_errno_restarts_and_cancellation_are_unchanged(shop, options):
    program = shop.build(EDGES, "-w", *options)
    assert shop.record("--waits", program).stdout == subprocess.check_output(program, text=True)
    results = {(each["function"], each["value"]) for each in shop.calls()}
    assert {
        ("read", "-1 EBADF"),
        ("pause", "-1 EINTR"),
        ("pthread_mutex_lock", "EDEADLK"),
    } <= results


def test_debians_own_binaries_show_paths_and_peers_but_no_contents(shop):
    (shop.folder / "client.py").write_text(CLIENT)
    script = "cat client.py | /usr/bin/python3; sleep 0.01"
    port = shop.record("--waits", "sh", "-c", script).stdout.strip()
    calls = {f"{each['function']}({each['args']})" for each in shop.calls()}
    for wanted in [
        rf"send\(\d<127.0.0.1:{port}>, 7",
        r"read\(3</.*/client.py>",
        "nanosleep.10.0 ms",
        "wait",
    ]:
        assert any(re.match(wanted, each) for each in calls), wanted
    assert not any(
        b"hunter" in path.read_bytes() for path in shop.trace.rglob("*") if path.is_file()
    )


def test_a_futex_is_a_wait(shop):
    shop.record("--waits", shop.build(FUTURE, cc="g++", functions=False))
    assert {"futex", "nanosleep"} <= set(shop.report().calls)
