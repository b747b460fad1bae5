"""babelcall-record, with the real LTTng."""

import os
import re
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest
from harness import ROOT, events, named
from lttng import TIMEOUT
from provider import ENTRY, EXAMPLES, GCD_OUTPUT, PROGRAMS, call, compiler

pytest_plugins = ["provider"]

RECORD = ROOT / "plugins" / "lttng-ust" / "babelcall-record"
FUNCTION_ENTRY = "lttng_ust_cyg_profile:func_entry"
PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}


@pytest.fixture(scope="module")
def unmarked(tmp_path_factory):
    """The C example with function instrumentation, and nothing of Babelcall."""
    program = tmp_path_factory.mktemp("unmarked") / "gcd"
    options = ["-DBABELCALL_DISABLE", f"-I{RECORD.parent / 'include'}", "-finstrument-functions"]
    call("cc", *options, EXAMPLES / "c" / "gcd.c", "-o", program)
    return program


def test_record_loses_nothing_of_a_busy_program(stepper, tmp_path):
    call(RECORD, "-o", tmp_path / "a trace", stepper, input="add 500000\n")
    counts = call("babeltrace2", tmp_path / "a trace", "-c", "sink.utils.counter", "-p", "step=+0")
    assert re.search(r"\b1000000 Event messages", counts.stdout)
    assert {path.stat().st_uid for path in tmp_path.rglob("*")} == {os.geteuid()}


def test_record_keeps_the_trace_after_ctrl_c(stepper, tmp_path):
    with subprocess.Popen([RECORD, stepper], cwd=tmp_path, process_group=0, **PIPES) as record:
        print("enter", file=record.stdin, flush=True)
        record.stdout.readline()
        record.stdout.readline()
        os.killpg(record.pid, signal.SIGINT)
        assert record.wait(TIMEOUT) == 128 + signal.SIGINT
    assert [event["function"] for event in events(tmp_path / "trace")] == ["nest"]


def test_record_passes_on_the_status_and_leaves_no_daemon(tmp_path):
    script = 'echo "$LTTNG_HOME"; cat "$LTTNG_HOME/.lttng/lttng-sessiond.pid"; exit 7'
    result = call(RECORD, "sh", "-c", script, cwd=tmp_path, status=7)
    home, daemon = result.stdout.split()
    assert "nothing was recorded" in result.stderr
    assert not list(tmp_path.iterdir())
    assert not Path(home).exists()
    assert not Path("/proc", daemon).exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "usage"),
        (["-o", ".", "true"], "exists"),
        (["./absent"], "no such command"),
        (["--function", "true"], "unknown option --function"),
        (["--event"], "needs a value"),
        (["-o", "/dev/null/trace", "true"], "cannot make"),
    ],
)
def test_record_refuses_a_mistake(tmp_path, arguments, message):
    assert message in call(RECORD, *arguments, cwd=tmp_path, status=125).stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["gcc", "clang"])
def test_functions_are_recorded_with_all_that_names_them(installed, tmp_path, name):
    (tmp_path / "plugin.c").write_text("void plugged(void) {}")
    (tmp_path / "app.c").write_text("""
        #include <dlfcn.h>
        #include <stdio.h>
        #include <sys/wait.h>
        #include <unistd.h>
        int main(void) {
            if (fork() == 0) ((void (*)(void))dlsym(dlopen("./plugin.so", RTLD_NOW), "plugged"))();
            wait(NULL);
            printf("%d\\n", getpid());
        }
    """)
    build = [compiler(name), "-finstrument-functions"]
    call(*build, "-shared", "-fPIC", "plugin.c", "-o", "plugin.so", cwd=tmp_path)
    call(*build, "app.c", "-o", "app", cwd=tmp_path)
    child, parent = call(installed.record, "--functions", "./app", cwd=tmp_path).stdout.split()
    text = call("babeltrace2", tmp_path / "trace").stdout

    for pid, file, load in [(parent, "app", "bin_info"), (child, "plugin.so", "dlopen")]:
        contexts = f'vpid = {pid}, vtid = {pid}, procname = "app"'
        (address,) = re.findall(rf"func_entry: .*{contexts} .* addr = (\w+)", text)
        (base,) = re.findall(rf'{load}: .*vpid = {pid}, .*baddr = (\w+).*/{file}"', text)
        offset = int(address, 16) - int(base, 16)
        assert re.search(
            rf"{offset:016x} T (main|plugged)$", call("nm", tmp_path / file).stdout, re.M
        )
        assert re.search(rf"build_id: .*vpid = {pid}, .*baddr = {base}", text)


def test_the_installed_command_records_marks_beside_functions(installed, tmp_path):
    installed.compile("cc", EXAMPLES / "c" / "gcd.c", tmp_path / "gcd", "-finstrument-functions")
    assert call(installed.record, "--functions", "--", "./gcd", cwd=tmp_path).stdout == GCD_OUTPUT
    recorded = events(tmp_path / "trace")
    assert len(named(recorded, FUNCTION_ENTRY)) == len(named(recorded, ENTRY)) == 6


def test_other_events_are_recorded_with_the_libraries_that_emit_them(installed, tmp_path):
    source = """
        #include <lttng/tracef.h>
        #include <pthread.h>
        int main(void) {
            static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
            pthread_mutex_lock(&lock);
            lttng_ust_tracef("%lu", (unsigned long)&lock);
        }
    """
    call("cc", "-xc", "-", "-o", "app", "-llttng-ust", input=source, cwd=tmp_path)
    patterns = ["--event", "lttng_ust_tracef:*", "--event=lttng_ust_pthread:*,lttng_ust_tracef:*"]
    call(installed.record, *patterns, "./app", cwd=tmp_path)
    recorded = events(tmp_path / "trace")

    (message,) = named(recorded, "lttng_ust_tracef:event")
    locks = named(recorded, "lttng_ust_pthread:pthread_mutex_lock_acq")
    assert int(message["msg"]) in [lock["mutex"] for lock in locks]


@pytest.mark.parametrize("option", ["--functions", "--event=lttng_ust_tracef:*"])
def test_recording_harms_no_child(installed, tmp_path, option):
    installed.compile("cc", PROGRAMS / "forker.c", tmp_path / "forker", "-pthread")
    script = "./forker 25 none close exec && ./forker 2 iterating exec && ./forker 15 loading exec"
    output = call(installed.record, option, "sh", "-c", script, cwd=tmp_path).stdout
    assert len(output.split()) == 42


def test_a_childs_other_events_have_its_own_ids(installed, tmp_path):
    source = """
        #include <lttng/tracef.h>
        #include <sys/wait.h>
        #include <unistd.h>
        int main(void) {
            lttng_ust_tracef("%d", getpid());
            if (fork() == 0) lttng_ust_tracef("%d", getpid());
            wait(NULL);
        }
    """
    call("cc", "-xc", "-", "-o", "app", "-llttng-ust", input=source, cwd=tmp_path)
    call(installed.record, "--event=lttng_ust_tracef:*", "./app", cwd=tmp_path)
    text = call("babeltrace2", tmp_path / "trace").stdout
    assert len(set(re.findall(r'vpid = (\d+), vtid = \1, .* msg = "\1"', text))) == 2


def test_a_hang_lasts_in_the_trace_until_the_recorder_is_stopped(stepper, tmp_path):
    with subprocess.Popen([RECORD, stepper], cwd=tmp_path, **PIPES) as record:
        print("enter", file=record.stdin, flush=True)
        record.stdout.readline()
        record.stdout.readline()
        time.sleep(0.5)
        record.terminate()
        assert record.wait(TIMEOUT) == 128 + signal.SIGTERM
    (entry,) = events(tmp_path / "trace")
    details = call(
        "babeltrace2", tmp_path / "trace", "-c", "sink.text.details", "-p", "compact=yes"
    )
    ends = re.findall(r" ([\d,]+)\] .* Packet end", details.stdout)
    assert min(int(end.replace(",", "")) for end in ends) >= entry["@time"] + 500_000_000


def test_the_users_preload_reaches_the_command_and_spares_the_daemon(unmarked, tmp_path):
    env = dict(os.environ, LD_PRELOAD="liblttng-ust-cyg-profile.so.1")
    call(RECORD, "--event", FUNCTION_ENTRY, unmarked, env=env, cwd=tmp_path)
    assert len(events(tmp_path / "trace")) == 6


def test_record_says_why_nothing_was_recorded(installed, stepper, unmarked, tmp_path):
    for arguments, reason in [
        ([stepper], "no marked function was called"),
        ([unmarked], "add --functions"),
        (["--functions", stepper], "built with -finstrument-functions"),
    ]:
        errors = call(installed.record, *arguments, input="", cwd=tmp_path).stderr
        assert re.fullmatch(f"babelcall-record: nothing was recorded: .*{reason}\n", errors)


def test_record_says_why_the_daemon_did_not_start(tmp_path):
    daemon = tmp_path / "lttng-sessiond"
    daemon.write_text(f"#!/bin/sh\nexec {shutil.which(daemon.name)} --bogus\n")
    daemon.chmod(0o755)
    env = dict(os.environ, PATH=f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    errors = call(RECORD, "touch", "ran", env=env, cwd=tmp_path, status=125).stderr
    assert "lttng-sessiond ended with status 1" in errors
    assert "--bogus" in errors
    assert list(tmp_path.iterdir()) == [daemon]


def test_record_says_that_the_daemon_died(tmp_path):
    script = 'kill -KILL "$(cat "$LTTNG_HOME/.lttng/lttng-sessiond.pid")"'
    assert "LTTng failed" in call(RECORD, "sh", "-c", script, cwd=tmp_path, status=125).stderr
