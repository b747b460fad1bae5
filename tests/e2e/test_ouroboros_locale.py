"""Ouroboros's C++ runtime writes `d` and `th` as the program's locale does."""

import json
import re

import pytest
import traces
from harness import DATA, JSON_SINK, run
from views import view

CLEAN = DATA / "ouroboros" / "cpp_threads.debug.info"


def group(digits, mark, sizes):
    """`sizes` counts from the right, and its last one repeats."""
    if len(digits) <= sizes[0]:
        return digits
    return group(digits[: -sizes[0]], mark, sizes[1:] or sizes) + mark + digits[-sizes[0] :]


def localize(text, point, mark, sizes):
    def thread(match):
        return b'"th":"%b.%b"' % tuple(group(part, mark, sizes) for part in match.groups())

    text = re.sub(rb'"th":"(\d+)\.(\d+)"', thread, text)
    return re.sub(rb'("d":\d+)\.', rb"\1" + point, text)


@pytest.mark.parametrize(
    ("point", "mark", "sizes"),
    [
        pytest.param(b",", b".", [3], id="de_DE"),
        pytest.param(b".", b",", [3], id="en_US"),
        pytest.param(b".", b"'", [3], id="de_CH"),
        pytest.param(b",", b" ", [3], id="fr_FR"),
        pytest.param(b",", "\u202f".encode(), [3], id="narrow space"),
        pytest.param(b",", b"\xe2", [3], id="a character's first byte"),
        pytest.param(b",", b"\xa0", [3], id="Latin-1"),
        pytest.param(b".", b",", [3, 2], id="en_IN"),
        pytest.param(b".", b",", [4], id="cmn_TW"),
        pytest.param("\u066b".encode(), "\u066c".encode(), [3], id="ps_AF"),
        pytest.param(b",", b"", [3], id="no grouping"),
    ],
)
def test_a_locale_changes_no_event(point, mark, sizes, tmp_path):
    path = tmp_path / "debug.info"
    path.write_bytes(localize(CLEAN.read_bytes(), point, mark, sizes))

    def calls(trace):
        lines = run(trace, *JSON_SINK).stdout.split(b"\n")
        return [line for line in lines if b"ouroboros:call_" in line]

    assert calls(path) == calls(CLEAN)


@pytest.mark.parametrize(
    ("token", "pid"),
    [
        ("14.257.140.467.304.666.944", 14257),
        ("257.140.467.304.666.944", None),
        ("1.234.140.467.304.666.944", None),
        ("4.194.303.281.473.304.666.944", 4194303),
        ("14.257.3.086.923.456", 14257),
        ("14.257.0x7ff84a2b1000", 14257),
        # Process 14 with a 48-bit address, or 14257 with a 39-bit one.
        ("14.257.545.304.666.944", None),
        ("14.257.305.419.896", None),
        ("14.257", 14),
        ("14.#PID<0.96.0>", 14),
    ],
)
def test_a_pid_among_dots_is_right_or_unknown(token, pid, tmp_path):
    path = traces.write(tmp_path, traces.call(1, th=token, d=0.25))
    path.write_text(path.read_text().replace("0.25", "0,250000"))
    found = json.loads(view("report", path, format="json"))
    assert (found["calls"], found["traced_ns"]) == (1, 250_000_000)
    assert [thread["pid"] for thread in found["threads"]] == [pid]
