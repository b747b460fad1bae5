"""The babelcall command, beside the pipelines that it stands for."""

import fcntl
import json
import os
import pty
import shlex
import shutil
import signal
import subprocess
import termios

import pytest
from harness import BUILD, DATA, ROOT, TIMEOUT, component, environment, run
from waiting import wait_until

BABELCALL = BUILD / "bin" / "babelcall"
CALLS = DATA / "ouroboros" / "py_values_two_runs.debug.info"
PROFILE = DATA / "mojo" / "v3_timeline_wall.mojo"


def bare_environment(**extra):
    return {key: value for key, value in environment(**extra).items() if "PLUGIN_PATH" not in key}


def babelcall(*words, status=0, program=BABELCALL, **options):
    result = subprocess.run(
        [program, *map(str, words)],
        env=bare_environment(),
        capture_output=True,
        text=True,
        timeout=TIMEOUT,
        **options,
    )
    assert result.returncode == status, result.stderr
    return result


def test_flags_go_to_the_components_that_have_them():
    flags = ["--hide", "ech", "--hide=fail", "--timezone", "+02:00", "--format", "JSON"]
    pipeline = [
        *(CALLS, "-p", 'timezone="+02:00"', PROFILE),
        *component("filter.calls.select", hide=["ech", "fail"]),
        *component("sink.calls.report", format="json"),
    ]
    wanted = run(*pipeline).stdout.decode()
    assert babelcall("report", CALLS, *flags, PROFILE).stdout == wanted
    assert "echo" not in [row["function"] for row in json.loads(wanted)["functions"]]
    printed = shlex.split(babelcall("report", CALLS, PROFILE, *flags, "--dry-run").stdout)
    assert run(*printed[1:]).stdout.decode() == wanted


def test_any_path_will_do_and_the_default_input_is_trace(tmp_path):
    shutil.copytree(DATA / "recording" / "trace", tmp_path / "trace")
    (tmp_path / "out").mkdir()
    name = 'out/a "b", c\\\'.html'
    babelcall("flamegraph", "-o", name, cwd=tmp_path)
    assert '"leaf"' in (tmp_path / name).read_text()
    assert "echo(" in babelcall("list", "-", input=CALLS.read_text()).stdout


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["nonesuch"], "is not a view"),
        (["report", "missing"], "No such file"),
        (["report", CALLS, "--nonesuch"], "has no flag --nonesuch"),
        (["report", CALLS, "--format", "xml"], "one of text, json, csv"),
        (["report", CALLS, "--limit"], "needs a value"),
        (["report", CALLS, "--min-duration", "soon"], "must be seconds"),
        (["report", CALLS, "--regex", "--hide", "("], "not a valid regular expression"),
        (["report", CALLS, "--metric", "memory"], "has no memory figures"),
        (["report", CALLS, "-o", CALLS], "overwrite"),
        (["report", PROFILE, "--timezone", "UTC"], "applies to none"),
        (["report", ROOT / "LICENSE"], "LICENSE"),
        (["ctf", CALLS], "needs -o"),
        (["diff", CALLS], "two inputs"),
    ],
)
def test_an_error_is_its_cause(words, cause):
    errors = babelcall(*words, status=1).stderr
    assert cause in errors and errors.startswith("babelcall: ") and errors.count("\n") <= 2


def test_a_gate_that_fails_has_its_own_status(tmp_path):
    # One name is part of the other.
    for name, run_name in [("run", "before"), ("run-2", "after")]:
        shutil.copy(DATA / "cases" / f"rename-{run_name}.austin.gz", tmp_path / name)
    failed = babelcall("diff", "run", "run-2", "--fail-above", "10%", status=3, cwd=tmp_path)
    assert "dedupe" in failed.stdout and failed.stderr.startswith("babelcall: Failed")
    babelcall("diff", "run", "run-2", "--fail-above", "10000%", cwd=tmp_path)


def test_an_interruption_completes_the_output(tmp_path):
    output = tmp_path / "calls"
    words = [BABELCALL, "list", CALLS, "--follow", "-o", output]
    with subprocess.Popen(words, env=bare_environment(), stderr=subprocess.PIPE) as process:
        wait_until(lambda: output.exists() and "echo(" in output.read_text())
        process.send_signal(signal.SIGINT)
        assert process.wait(TIMEOUT) == 2
    assert "in flight" in output.read_text()


def test_text_for_a_terminal_goes_to_the_pager(tmp_path):
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 70))
    subprocess.run(
        [BABELCALL, "report", CALLS],
        env=bare_environment(PAGER=f"cat >{tmp_path}/paged"),
        stdout=theirs,
        start_new_session=True,
        check=True,
        timeout=TIMEOUT,
        preexec_fn=lambda: fcntl.ioctl(theirs, termios.TIOCSCTTY, 0),
    )
    os.close(ours)
    os.close(theirs)
    lines = (tmp_path / "paged").read_text().splitlines()
    assert "Traced functions" in lines and max(map(len, lines)) <= 70


def test_it_finds_its_plugins_under_any_prefix(tmp_path):
    install = ["cmake", "--install", BUILD, "--component=plugins", "--prefix", tmp_path / "a"]
    subprocess.run(install, check=True, capture_output=True)
    (tmp_path / "a").rename(tmp_path / "b")
    assert "echo" in babelcall("report", CALLS, program=tmp_path / "b/bin/babelcall").stdout


@pytest.mark.parametrize(
    ("words", "offers"),
    [
        (["re"], ["report", "record"]),
        (["tree", "--min"], ["--min-duration"]),
        (["tree", "--pa"], ["--path"]),
        (["report", "--format", ""], ["text", "json", "csv"]),
        (["report", "--format", "=", "j"], ["json"]),
    ],
)
def test_bash_completes_views_flags_and_choices(words, offers):
    script = f"""
        . {ROOT}/plugins/command/babelcall.bash
        COMP_WORDS=({shlex.join([str(BABELCALL), *words])}) COMP_CWORD={len(words)}
        _babelcall && echo "${{COMPREPLY[@]}}"
    """
    assert subprocess.check_output(["bash", "-c", script], text=True).split() == offers
