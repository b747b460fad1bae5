"""babelcall-record with a real LTTng: --lttng and --event."""

import os
import re
import shutil
import signal
import stat
import time
from pathlib import Path

import pytest
from functions import Report
from harness import JSON_SINK, SANITIZED, component, events, named, parse_events, run
from live import watching
from lttng import TIMEOUT, tell
from provider import ENTRY, EXAMPLES, EXIT, PROGRAMS, call
from recorder import Workshop, is_alive, needs_namespaces
from waiting import wait_until

pytest_plugins = ["lttng", "provider", "recorder"]

BATCHES = ["babelcall:*"]
EXPAND = component("filter.calls.expand")
TRACEF = "--event=lttng_ust_tracef:*"
SPEAKER = """
    #include <lttng/tracef.h>
    #include <stdlib.h>
    void speak(void) { lttng_ust_tracef("hello"); }
    int main(int count, char** words) { for (int i = atoi(words[1]); i > 0; --i) speak(); }
"""


def calls_of(recorded):
    keys = ("@name", "function", "args", "kwargs", "value", "outcome")
    return [[each.get(key) for key in keys] for each in recorded if each["@name"] in (ENTRY, EXIT)]


def assert_same_in_three_ways(shop, sessiond, *command):
    """As the provider's events, in a recording, and as batches through LTTng."""
    with sessiond.recording(shop.folder / "events"):
        sessiond.run(*command)
    with sessiond.recording(shop.folder / "batches", events=BATCHES):
        shop.record("--lttng", *command, env=sessiond.environment())
    shop.record(*command)
    assert {event["@name"] for event in events(shop.folder / "batches")} == {"babelcall:batch"}
    ordinary = calls_of(events(shop.folder / "events"))
    assert calls_of(events(shop.trace)) == ordinary
    assert calls_of(events(shop.folder / "batches", *EXPAND)) == ordinary
    return ordinary


def test_c_marks_give_the_same_calls_and_values_in_every_way(shop, sessiond):
    program = shop.build_scenes("marks")
    assert len(assert_same_in_three_ways(shop, sessiond, program, "formats", "é" * 300)) == 16


def test_cpp_marks_give_the_same_calls_and_values_in_every_way(shop, sessiond):
    program = shop.build(EXAMPLES / "cpp" / "stats.cpp", marks=True, functions=False)
    ordinary = assert_same_in_three_ways(shop, sessiond, program)
    assert "std::domain_error: no values" in [each[4] for each in ordinary]


def test_wrapped_code_gives_the_same_calls_and_values_in_every_way(shop, sessiond):
    benchmark = PROGRAMS.parents[1] / "benchmark" / "provider"
    program = shop.build(
        benchmark / "wrapped_c.c", benchmark / "loop.c", marks=True, functions=False
    )
    assert len(assert_same_in_three_ways(shop, sessiond, program, 2000)) == 5000


def test_a_live_reader_sees_a_hung_call_through_a_relay(shop, stepper, sessiond, relayd):
    with (
        sessiond.recording(mode=relayd.live_mode(), events=BATCHES) as recording,
        shop.start("--lttng", stepper, env=sessiond.environment()) as recorder,
    ):
        tell(recorder, None)
        source = ["--input-format=lttng-live", relayd.url(recording)]
        with watching(*source, *EXPAND) as watcher:
            wait_until(lambda: relayd.readers() == 1, "the reader attached")
            # Only the first batch shows a live reader that it must wait for others.
            tell(recorder, "add 1")
            while watcher.take(1)[0]["@name"] != EXIT:
                pass
            tell(recorder, "enter")
            after = time.time_ns()
            (entry,) = watcher.take(1)
        recorder.communicate(timeout=TIMEOUT)
    assert (entry["function"], entry["args"]) == ("nest", "1")
    assert entry["@time"] < after + 5_000_000
    assert Report(relayd.path).calls == {"add": 1, "nest": 1}


def test_batches_that_come_late_keep_their_times(shop, stepper, sessiond):
    with (
        sessiond.recording(shop.trace, events=BATCHES),
        shop.start("--lttng", stepper, env=sessiond.environment()) as recorder,
    ):
        tell(recorder, None)
        time.sleep(0.7)
        recorder.send_signal(signal.SIGSTOP)
        tell(recorder, "add 100000")
        after = time.time_ns()
        time.sleep(1.5)
        recorder.send_signal(signal.SIGCONT)
        recorder.communicate(timeout=TIMEOUT)
    exits = named(events(shop.trace, *EXPAND), EXIT)
    assert (len(exits), exits[-1]["@time"] < after + 5_000_000) == (100_000, True)


def test_batches_keep_their_times_among_more_events_than_can_be_held(shop, sessiond):
    wanted = ["babelcall:*,lttng_ust_tracef:*"]
    channel = ["--subbuf-size=4M", "--num-subbuf=4"]
    with sessiond.recording(shop.trace, [], channel, wanted):
        program = shop.build(SPEAKER, "-llttng-ust")
        shop.record("--lttng", program, 100_000, env=sessiond.environment())
    result = run(shop.trace, *EXPAND, *JSON_SINK)
    names = [each["@name"] for each in parse_events(result.stdout)]
    assert (names.count(ENTRY), result.stderr) == (100_001, "")
    # Two clocks give the times, so one message in a hundred may fall just outside its call.
    spoken = [i for i, name in enumerate(names) if name == "lttng_ust_tracef:event"]
    assert len(spoken) == 100_000
    assert sum(abs(place - 3 * i) > 30 for i, place in enumerate(spoken)) < 1000


def test_a_session_that_starts_late_has_names_without_the_binary(shop, sessiond):
    source = """
        #include <stdio.h>
        void step(void) { puts("1"); fflush(stdout); }
        int main(void) { do step(); while (getchar() != EOF); }
    """
    with shop.start("--lttng", shop.build(source), env=sessiond.environment()) as recorder:
        tell(recorder, None)
        time.sleep(0.5)
        with sessiond.recording(shop.trace, events=BATCHES):
            errors = recorder.communicate("xx", timeout=TIMEOUT)[1]
    (shop.folder / "app").unlink()
    assert recorder.returncode == 0
    assert "no LTTng session records" in errors
    assert shop.report().calls["step"] >= 2


def test_with_no_session_at_all_the_calls_are_lost_and_it_says_so(shop, stepper, sessiond):
    result = shop.record(
        "--lttng", stepper, input="add 2\n", env=sessiond.environment(), status=125
    )
    assert "not recorded: 4 entries and exits" in result.stderr


def test_a_snapshot_that_has_wrapped_has_names_and_counts_the_rest(shop, sessiond):
    channel = ["--subbuf-size=128k", "--num-subbuf=2"]
    with sessiond.recording(shop.trace, ["--snapshot"], channel, BATCHES) as recording:
        program = shop.build_scenes("functions")
        shop.record("--lttng", program, "calls", 200_000, env=sessiond.environment())
        recording.snapshot()
    recorded = events(shop.trace, *EXPAND)
    kept = named(recorded, ENTRY) + named(recorded, EXIT)
    assert {event["function"] for event in kept} <= {"main", "calls", "add_up_to", "add"}
    lost = sum(event["count"] for event in named(recorded, "calls:loss"))
    assert lost > 0
    assert len(kept) + lost == 2 * 200_003
    assert shop.report().json["discarded"] == lost


@pytest.fixture(scope="module")
def sent(installed, sessiond, tmp_path_factory):
    """100,000 marked calls through LTTng, whose largest stream has several packets."""
    shop = Workshop(installed, tmp_path_factory.mktemp("sent"))
    channel = ["--blocking-timeout=inf", "--subbuf-size=128k"]
    with sessiond.recording(shop.trace, [], channel, BATCHES):
        command = [shop.build_scenes("marks"), "calls", 100_000]
        shop.record("--lttng", *command, env=sessiond.environment())
    return shop.trace


def altered(trace, folder, change):
    files = [path for path in trace.rglob("*") if path.is_file() and path.suffix != ".idx"]
    largest = max(files, key=lambda path: path.stat().st_size)
    for path in files:
        content = path.read_bytes()
        (folder / path.name).write_bytes(change(content) if path == largest else content)
    return folder


def test_a_lost_packet_spoils_no_other_and_is_counted(sent, tmp_path):
    def without_second_packet(content):
        starts = [match.start() for match in re.finditer(re.escape(content[:20]), content)]
        return content[: starts[1]] + content[starts[2] :]

    recorded = events(altered(sent, tmp_path, without_second_packet), *EXPAND)
    lost = sum(loss["count"] for loss in named(recorded, "calls:loss"))
    assert 0 < lost == 200_000 - len(calls_of(recorded))
    arguments = {entry["call_id"]: entry["args"] for entry in named(recorded, ENTRY)}
    for exit in named(recorded, EXIT):
        expected = f"{int(exit['value']) - 1}, 1"
        assert (exit["function"], arguments.get(exit["call_id"], expected)) == ("add", expected)


def test_a_damaged_batch_is_refused_with_its_place(sent, tmp_path):
    trace = altered(sent, tmp_path, lambda content: content.replace(b"S0add", b"o~add"))
    errors = run(trace, "-c", "sink.calls.report", status=1).stderr
    assert re.search(r"batch of thread \d+\.\d+ from record \d+ .* at byte \d+, a number", errors)


def test_a_later_version_of_the_format_is_refused(sent, tmp_path):
    def with_version_3(content):
        return re.sub(rb"(?s)\x02(.{8}app\0)", b"\x03\\1", content)

    trace = altered(sent, tmp_path, with_version_3)
    assert "version 3 of the format" in run(trace, "-c", "sink.calls.report", status=1).stderr


def test_select_looks_inside_batches(sent):
    assert Report(sent, *component("filter.calls.select", contains="99998")).calls == {"add": 2}
    assert not calls_of(events(sent, *component("filter.calls.select", function="absent")))


def test_begin_is_refused_on_batches_and_the_cure_is_exact(sent):
    exits = named(events(sent, *EXPAND), EXIT)
    begin, end = (f"{exits[i]['@time'] // 10**9}.{exits[i]['@time'] % 10**9:09}" for i in (9, 19))
    for span in ([f"--begin={begin}"], [f"--begin={begin}", f"--end={end}"]):
        errors = run(sent, *span, "-c", "sink.calls.report", status=1).stderr
        assert "-c filter.calls.expand -c filter.utils.trimmer" in errors
    trimmer = component("filter.utils.trimmer", begin=begin, end=end)
    first, last = exits[9]["@time"], exits[19]["@time"]
    kept = [exit for exit in exits if first <= exit["@time"] <= last]
    assert named(events(sent, *EXPAND, *trimmer), EXIT) == kept


@pytest.mark.parametrize(
    "before",
    [[], pytest.param(["unshare", "-r"], marks=needs_namespaces)],
    ids=["plain", "unshare"],
)
def test_other_events_stay_inside_the_calls_that_made_them(shop, before):
    program = shop.build(SPEAKER, "-llttng-ust")
    env = os.environ | {"LTTNG_UST_APP_PATH": "/nowhere"}
    shop.record(TRACEF, program, 1, before=before, env=env)
    texts = [event.get("function") or event.get("msg") for event in events(shop.trace)]
    assert [text for text in texts if text] == ["main", "speak", "hello", "speak", "main"]
    tree = run(shop.trace, "-c", "sink.calls.tree").stdout.decode()
    assert re.search(r"speak\(\) at app.c:5 \{\n.*tracef hello\n", tree)
    assert [each["input"] for each in shop.report().json["inputs"]] == ["trace"]
    for path in [shop.trace, *shop.trace.rglob("*")]:
        assert (path.stat().st_uid, stat.S_IMODE(path.stat().st_mode) & 0o077) == (os.geteuid(), 0)
    shop.record("--overwrite", program, 2)
    assert shop.report().calls["speak"] == 2


def test_other_events_are_recorded_with_the_libraries_that_emit_them(shop):
    source = """
        #include <lttng/tracef.h>
        #include <pthread.h>
        int main(void) {
            static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
            pthread_mutex_lock(&lock);
            lttng_ust_tracef("%lu", (unsigned long)&lock);
        }
    """
    program = shop.build(source, "-llttng-ust", functions=False)
    shop.record(TRACEF, "--event", "lttng_ust_pthread:*,lttng_ust_tracef:*", program)
    recorded = events(shop.trace)
    (message,) = named(recorded, "lttng_ust_tracef:event")
    locks = named(recorded, "lttng_ust_pthread:pthread_mutex_lock_acq")
    assert int(message["msg"]) in [lock["mutex"] for lock in locks]


def test_a_childs_other_events_have_its_own_ids(shop):
    source = """
        #define _GNU_SOURCE
        #include <lttng/tracef.h>
        #include <sys/wait.h>
        #include <unistd.h>
        int main(void) {
            lttng_ust_tracef("%d", getpid());
            for (int i = 0, status; i < 10; ++i) {
                if (fork() == 0) {
                    lttng_ust_tracef("%d", getpid());
                    closefrom(3);
                    execl("/bin/true", "true", NULL);
                }
                if (wait(&status) < 0 || status != 0) return 1;
            }
        }
    """
    shop.record(TRACEF, shop.build(source, "-llttng-ust"))
    text = run(shop.trace).stdout.decode()
    assert len(set(re.findall(r'vpid = (\d+), vtid = \1, .* msg = "\1"', text))) == 11


def test_events_harm_no_child_of_a_threaded_program(installed, shop):
    options = ["-pthread", "-Wl,--no-as-needed", "-llttng-ust"]
    installed.compile("cc", PROGRAMS / "forker.c", shop.folder / "forker", *options)
    script = "./forker 5 none close exec && ./forker 2 iterating exec && ./forker 15 loading exec"
    assert len(shop.record(TRACEF, "sh", "-c", script).stdout.split()) == 22


@pytest.mark.skipif(SANITIZED, reason="the recorder's own sanitizer refuses a preload")
def test_the_users_preload_reaches_the_command_and_spares_the_daemon(installed, shop):
    entry = "lttng_ust_cyg_profile:func_entry"
    env = dict(os.environ, LD_PRELOAD="liblttng-ust-cyg-profile.so.1")
    command = [installed.record, "--event", entry, shop.build("many-calls.c")]
    call(*command, env=env, cwd=shop.folder)
    assert len(named(events(shop.trace), entry)) == 1 + 4095 + 2048


PRINT_DAEMON = 'echo "$LTTNG_HOME"; cat "$LTTNG_HOME/.lttng/lttng-sessiond.pid"'


@pytest.mark.parametrize("is_killed", [False, True])
def test_the_daemon_and_its_home_go_with_the_recorder(shop, is_killed):
    with shop.start(TRACEF, "sh", "-c", PRINT_DAEMON + "; read line") as recorder:
        home, daemon = Path(recorder.stdout.readline().strip()), int(recorder.stdout.readline())
        assert stat.S_IMODE(home.stat().st_mode) == 0o700
        if is_killed:
            recorder.kill()
        recorder.communicate("\n", timeout=TIMEOUT)
    wait_until(lambda: not home.exists() and not is_alive(daemon), "they went")
    assert is_killed or not list(shop.folder.iterdir())


def test_it_says_why_the_daemon_did_not_start(shop):
    daemon = shop.folder / "lttng-sessiond"
    daemon.write_text(f"#!/bin/sh\nexec {shutil.which(daemon.name)} --bogus\n")
    daemon.chmod(0o755)
    env = dict(os.environ, PATH=f"{shop.folder}{os.pathsep}{os.environ['PATH']}")
    errors = shop.record(TRACEF, "touch", "ran", env=env, status=125).stderr
    assert "lttng-sessiond ended with status 1" in errors
    assert "--bogus" in errors
    assert list(shop.folder.iterdir()) == [daemon]


def test_the_daemon_is_not_told_to_block(shop):
    # LTTng 2.16 refuses to start then.
    script = 'cat "/proc/$(cat "$LTTNG_HOME/.lttng/lttng-sessiond.pid")/environ"'
    daemons = shop.record(TRACEF, "sh", "-c", script).stdout
    assert "LTTNG_HOME=" in daemons
    assert "LTTNG_UST_ALLOW_BLOCKING" not in daemons


def test_it_says_that_the_daemon_died(shop):
    script = 'kill -KILL "$(cat "$LTTNG_HOME/.lttng/lttng-sessiond.pid")"'
    assert "LTTng failed" in shop.record(TRACEF, "sh", "-c", script, status=125).stderr


@needs_namespaces
def test_a_full_disk_leaves_the_program_running_and_its_events_readable(shop):
    script = (
        'mount -t tmpfs -o size=4m none disk; "$@"; status=$?; cp -r disk/t trace; exit $status'
    )
    (shop.folder / "disk").mkdir()
    program = shop.build(SPEAKER, "-llttng-ust", functions=False)
    command = ["sh", "-c", f"{program} 1; sleep 1; {program} 2000000"]
    before = ["unshare", "-rm", "sh", "-c", script, "sh"]
    result = shop.record(TRACEF, "-o", "disk/t", *command, before=before, status=125)
    assert "not recorded: some events" in result.stderr
    counts = run(shop.trace, "-c", "sink.utils.counter", "-p", "step=+0").stdout.decode()
    assert int(re.search(r"(\d+) Event messages", counts)[1]) > 10_000
