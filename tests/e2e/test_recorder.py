"""babelcall-record as a command: its options, its directory, its signals, and its own failures."""

import os
import re
import shutil
import signal
import stat
import subprocess
import tempfile
import time
from pathlib import Path

import pytest
from functions import Report
from harness import SANITIZED, component, events, named, run
from lttng import TIMEOUT, tell
from provider import ENTRY, EXAMPLES, call
from recorder import is_alive, needs_namespaces, needs_root
from waiting import wait_until

pytest_plugins = ["provider", "recorder"]

NOBODY = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]


def scratch_of(environment_text):
    return Path(re.search(r"BABELCALL_RECORDER=.*:(/\S+)", environment_text)[1]).parent


def test_a_busy_program_loses_nothing(shop, stepper):
    shop.record("-o", "a/b c", stepper, input="add 1000000\n")
    report = Report(shop.folder / "a" / "b c")
    assert (report.calls, report.json["discarded"], report.json["not_recorded"]) == (
        {"add": 1_000_000},
        0,
        [],
    )


def test_the_status_is_the_commands_and_nothing_stays_behind(shop):
    result = shop.record("sh", "-c", "env; exit 7", status=7)
    assert "nothing was recorded" in result.stderr
    assert not list(shop.folder.iterdir())
    assert not scratch_of(result.stdout).exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "usage"),
        (["-o", ".", "true"], "exists"),
        (["./absent"], "no such command"),
        (["--function", "true"], "unknown option --function"),
        (["--event"], "needs a value"),
        (["-o", "/dev/null/trace", "true"], "cannot make"),
        (["--lttng", "-o", "trace", "true"], "do not apply"),
    ],
)
def test_a_mistake_is_refused(shop, arguments, message):
    assert message in shop.record(*arguments, status=125).stderr
    assert not list(shop.folder.iterdir())


def test_it_says_why_nothing_was_recorded(installed, shop, stepper):
    for arguments, reason in [
        ([stepper], "no marked function was called"),
        ([shop.build("ifunc.c")], "add --functions"),
        (["--functions", stepper], "built with -finstrument-functions, .*"),
        (["--fast", "true"], "link with libbabelcall-ust.*"),
    ]:
        errors = call(installed.record, *arguments, input="", cwd=shop.folder).stderr
        assert re.fullmatch(f"babelcall-record: nothing was recorded: .*{reason}\n", errors)


def test_what_the_command_puts_in_the_directory_stays(shop):
    shop.record("sh", "-c", "echo mine >trace/notes")
    assert [path.name for path in shop.trace.iterdir()] == ["notes"]


def test_overwrite_replaces_a_recording_and_nothing_else(shop, stepper):
    shop.record(stepper, input="add 1\n")
    shop.record("--overwrite", stepper, input="add 2\n")
    assert shop.report().calls == {"add": 2}

    (shop.trace / "notes").write_text("mine")
    assert "notes is not part" in shop.record("--overwrite", stepper, status=125).stderr
    run(shop.trace, *component("sink.calls.ctf", path=shop.folder / "copy"))
    assert "not a recording" in shop.record("--overwrite", "-ocopy", stepper, status=125).stderr
    assert shop.report().calls == Report(shop.folder / "copy").calls == {"add": 2}


def test_overwrite_spares_a_recording_that_is_still_growing(shop, stepper):
    with shop.start(stepper) as recorder:
        tell(recorder, None)
        assert "another recorder" in shop.record("--overwrite", "true", status=125).stderr


def test_only_the_owner_can_read_the_trace(shop, stepper):
    shop.record(stepper, input="add 1\n", umask=0)
    for path in [shop.trace, *shop.trace.rglob("*")]:
        assert (path.stat().st_uid, stat.S_IMODE(path.stat().st_mode) & 0o077) == (os.geteuid(), 0)


@needs_root
def test_any_user_can_record(installed, shop):
    with tempfile.TemporaryDirectory(dir="/tmp") as name:
        folder = Path(name)
        folder.chmod(0o777)
        shutil.copytree(installed.prefix, folder / "a prefix", symlinks=True)
        shutil.copy(shop.build("ifunc.c"), folder)
        record = folder / "a prefix" / "bin" / "babelcall-record"
        call(*NOBODY, record, "--functions", "./app", cwd=folder)
        assert Report(folder / "trace").calls == {"main": 1, "sum_plain": 1}


@needs_namespaces
@pytest.mark.skipif(SANITIZED, reason="LeakSanitizer needs the process's own /proc")
@pytest.mark.parametrize("own_proc", [["--mount-proc"], []], ids=["own /proc", "outer /proc"])
def test_it_records_as_the_first_process_of_a_container(shop, own_proc):
    shop.build("daemon.c")
    script = 'mount -t tmpfs -o ro none /dev/shm && exec "$@"'
    shop.record(
        "./app", "detach", before=["unshare", "-rmnpf", *own_proc, "sh", "-c", script, "sh"]
    )
    assert shop.report().calls["serve"] == 20


def test_ctrl_c_ends_a_hung_command_and_keeps_the_trace(shop, stepper):
    with shop.start(stepper, process_group=0) as recorder:
        tell(recorder, None)
        tell(recorder, "enter")
        time.sleep(0.3)
        os.killpg(recorder.pid, signal.SIGINT)
        assert recorder.wait(TIMEOUT) == 128 + signal.SIGINT
    (hung,) = shop.report().json["in_flight"]
    assert (hung["function"], hung["open_ns"] >= 300_000_000) == ("nest", True)
    assert "until SIGINT" in shop.text()


def test_a_signal_to_the_recorder_reaches_the_command(shop, stepper):
    with shop.start(stepper) as recorder:
        tell(recorder, None)
        recorder.terminate()
        assert recorder.wait(TIMEOUT) == 128 + signal.SIGTERM


def test_a_daemon_is_awaited_and_ctrl_c_leaves_it_running(shop):
    shop.build("""
        #include <stdio.h>
        #include <unistd.h>
        void serve(void) { printf("%d\\n", getpid()); fflush(stdout); }
        void step(void) {}
        int main(void) {
            daemon(1, 1);
            for (serve(); getchar() != EOF; serve())
                for (int more_than_fits = 9000000; more_than_fits > 0; --more_than_fits) step();
        }
    """)
    with shop.start("./app") as recorder:
        daemon = int(recorder.stdout.readline())
        assert f"waiting for app (pid {daemon})" in recorder.stderr.readline()
        recorder.send_signal(signal.SIGINT)
        assert recorder.wait(TIMEOUT) == 0
        assert tell(recorder, "x") == daemon
    report = shop.report()
    assert report.calls["serve"] == 1
    assert report.json["not_recorded"] == [f"what still ran at the end: app (pid {daemon})"]
    wait_until(lambda: not is_alive(daemon), "the daemon ended")


def test_a_program_that_starts_after_the_command_has_ended_is_recorded(shop):
    shop.build("ifunc.c")
    shop.record("sh", "-c", "(sleep 0.2; ./app) &")
    assert shop.report().calls["main"] == 1


def test_an_untraced_process_is_not_awaited_for_long(shop):
    shop.build("ifunc.c")
    with shop.start("sh", "-c", "exec 3<&0; ./app; cat <&3 &") as recorder:
        assert recorder.wait(TIMEOUT) == 0
        assert "not recorded: what still ran at the end: cat" in recorder.stderr.readline()


def test_the_trace_is_readable_while_the_program_runs(shop, stepper):
    with shop.start(stepper) as recorder:
        tell(recorder, None)
        tell(recorder, "add 1000")
        tell(recorder, "enter")
        wait_until(lambda: (shop.trace / "batches").exists() and shop.report().json["in_flight"])
        report = shop.report()
    assert report.calls == {"add": 1000}
    assert "the recorder is still at work" in report.json["not_recorded"][0]


def test_a_killed_recorder_leaves_the_program_running_and_a_readable_trace(shop, stepper):
    with shop.start("sh", "-c", f"env | grep ^BABELCALL_RECORDER; exec {stepper}") as recorder:
        scratch = scratch_of(recorder.stdout.readline())
        tell(recorder, None)
        tell(recorder, "add 1000")
        wait_until(lambda: (shop.trace / "batches").exists() and shop.report().calls)
        recorder.kill()
        # A wait for each call, or for each chunk, would not end in time.
        tell(recorder, "add 50000000")
    assert shop.report().calls == {"add": 1000}
    wait_until(lambda: not scratch.exists(), "the temporary directory went")


def test_what_is_lost_while_the_recorder_is_stopped_is_counted(shop, stepper):
    with shop.start(stepper) as recorder:
        tell(recorder, None)
        tell(recorder, "enter")
        recorder.send_signal(signal.SIGSTOP)
        tell(recorder, "add 3000000")
        recorder.send_signal(signal.SIGCONT)
        wait_until(lambda: (shop.trace / "batches").exists() and shop.report().json["discarded"])
        errors = recorder.communicate("add 10\n", timeout=TIMEOUT)[1]
    assert recorder.returncode == 125
    lost = int(re.search(r"not recorded: ([\d,]+) entries", errors)[1].replace(",", ""))
    for report in (shop.report(), shop.report(*component("filter.calls.select", function="nest"))):
        assert report.json["discarded"] == lost > 0
        assert {each["state"] for each in report.json["in_flight"]} == {"maybe_discarded"}
    # The record that found no room may have been an exit.
    assert 2 * 3_000_010 - 2 * shop.report().calls["add"] - lost in (0, 1)
    assert "Not recorded" in shop.text()


@needs_namespaces
def test_a_full_disk_leaves_the_program_running_and_a_readable_trace(shop, stepper):
    script = (
        'mount -t tmpfs -o size=1m none disk; "$@"; status=$?; cp -r disk/t trace; exit $status'
    )
    (shop.folder / "disk").mkdir()
    before = ["unshare", "-rm", "sh", "-c", script, "sh"]
    result = shop.record("-o", "disk/t", stepper, before=before, input="add 9000000\n", status=125)
    assert len(result.stdout.split()) == 2
    assert "No space left on device" in result.stderr
    report = shop.report()
    assert report.calls["add"] > 10_000
    assert "cut off" in report.json["not_recorded"][0]


def test_a_limit_on_file_size_ends_the_recording_and_not_the_program(shop, stepper):
    before = ["prlimit", f"--fsize={2 << 20}"]
    result = shop.record(stepper, before=before, input="add 1000000\n", status=125)
    assert len(result.stdout.split()) == 2
    assert shop.report().calls["add"] > 10_000


def test_a_program_that_scribbles_on_the_shared_memory_cannot_crash_the_recorder(shop):
    shop.build("""
        #include <stdio.h>
        #include <stdlib.h>
        #include <string.h>
        #include <unistd.h>
        void step(void) {}
        int main(void) {
            char line[512], *start = NULL;
            for (FILE* maps = fopen("/proc/self/maps", "r"); fgets(line, sizeof line, maps);)
                if (strstr(line, "memfd:babelcall")) sscanf(line, "%p", &start);
            for (int i = 0; i < 20000; ++i) step();
            for (int i = 0; i < 200000; ++i) start[128 + rand() % 400000] = rand();
            usleep(100000);
            _exit(0);
        }
    """)
    result = subprocess.run(shop.command("./app"), cwd=shop.folder, timeout=TIMEOUT)
    assert result.returncode in (0, 125)
    assert shop.report().json["processes"][0]["exit_code"] == 0


def test_the_installed_command_records_marks_beside_functions(installed, shop):
    installed.compile("cc", EXAMPLES / "c" / "gcd.c", shop.folder / "gcd", "-finstrument-functions")
    shop.record("--", "./gcd")
    entries = named(events(shop.trace), ENTRY)
    assert len(entries) == 6
    assert ("gcd", "84, 36") in [(entry["function"], entry["args"]) for entry in entries]
