"""The report of an input that is still running."""

import fcntl
import json
import os
import pty
import re
import select
import signal
import struct
import subprocess
import termios
import tty

import profiles
import traces
from harness import component, params
from live import running
from test_provider_plugins import two_machines_read_live
from traces import MS, call, entry, leave
from views import CONTROLS, HOSTILE, view
from waiting import PATIENCE, wait_until

pytest_plugins = ["lttng"]

HOME = "\x1b[H"


def refreshing(**values):
    return component("sink.calls.report", refresh="50ms", **values)


def read_some(descriptor):
    assert select.select([descriptor], [], [], PATIENCE)[0], "nothing came"
    chunk = os.read(descriptor, 1 << 16)
    assert chunk, "the process ended"
    return chunk


def json_reports(path):
    texts = path.read_text().split("\n}\n")[:-1] if path.exists() else []
    return [json.loads(text + "}") for text in texts]


def test_reports_of_a_followed_file_are_appended_and_show_what_is_open(tmp_path):
    path = traces.write(tmp_path, [entry(1, 0, "main"), entry(2, 1, "wait", a="7")])
    out = tmp_path / "out"

    def first_with(condition):
        return wait_until(lambda: next(filter(condition, json_reports(out)), None))

    with running(path, *params(follow=True), *refreshing(format="json", path=out)) as process:
        # No record says so: the call ages because the input is silent.
        hung = first_with(lambda r: any(c["open_ns"] > 200 * MS for c in r["in_flight"][1:]))
        assert not hung["complete"] and hung["threads"][0]["in_flight"] == 2
        assert [(c["args"], c["callers"]) for c in hung["in_flight"]] == [("", []), ("7", ["main"])]
        with path.open("a") as file:
            file.write(traces.text_of([leave(2, 0.5, "wait")]))
        later = first_with(lambda report: report["calls"] == 1)
        assert [c["function"] for c in later["in_flight"]] == ["main"]
        process.send_signal(signal.SIGINT)
        assert process.wait(PATIENCE) == 2
    last = json_reports(out)[-1]
    assert (len(last["in_flight"]), last["threads"][0]["in_flight"]) == (1, 1)


def test_live_lttng_is_reported_while_the_programs_run(relayd, tmp_path):
    out = tmp_path / "out"
    with two_machines_read_live(relayd, refreshing(format="json", path=out)):
        wait_until(lambda: any(report["calls"] == 500 for report in json_reports(out)))
    *earlier, last = json_reports(out)
    assert (last["complete"], last["calls"]) == (True, 500)
    assert {report["complete"] for report in earlier} == {False}


def test_a_piped_profile_shows_where_it_is_now_and_ends_with_the_usual_report(tmp_path):
    frames = profiles.frame(1, "main") + profiles.frame(2, "load") + profiles.frame(3, "rank")
    parts = [profiles.header() + profiles.sample(1, 2, definitions=frames), profiles.sample(1, 3)]
    source = component("source.mojo.file", inputs=["/dev/stdin"])
    options = dict(stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
    with running(*source, *refreshing(), **options) as process:
        output = b""
        for part, name in zip(parts, [b"load", b"rank"], strict=True):
            # A sample is whole once the next begins.
            process.stdin.write(part + (part if name == b"rank" else profiles.sample(1, 2)))
            while name + b" (a.py:1) < main" not in output:
                output += read_some(process.stdout.fileno())
        process.stdin.close()
        output += process.stdout.read()
        assert process.wait(PATIENCE) == 0
    whole = tmp_path / "stdin"
    whole.write_bytes(parts[0] + profiles.sample(1, 2) + 2 * parts[1])
    assert output.decode().endswith("\n\n" + view("report", whole))
    assert b"\x1b" not in output


def test_a_terminal_is_redrawn_with_what_fits(tmp_path):
    calls = [record for i in range(40) for record in call(i, i, fn=f"f{i}")]
    path = traces.write(tmp_path, [*calls, entry("hung", 50, HOSTILE[6], a=HOSTILE[5])])
    controller, terminal = pty.openpty()
    tty.setraw(terminal)
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 30, 70, 0, 0))
    arguments = [path, *params(follow=True), *refreshing()]
    with running(*arguments, stdout=terminal, env={"TERM": "xterm"}):
        output = b""
        while output.count(b"open for") < 3:
            output += read_some(controller)
    os.close(terminal)
    os.close(controller)
    frames = output.decode(errors="replace").split(HOME)[:-1]
    lines = re.sub("\x1b\\[[KJ]", "", frames[-1]).splitlines()
    assert len(lines) == 29 and max(map(len, lines)) <= 70
    assert {"Calls in flight, longest first", "Traced functions", "Traced threads"} <= set(lines)
    assert not set("".join(lines)) & set(CONTROLS)
