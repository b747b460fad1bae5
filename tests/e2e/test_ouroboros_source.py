"""source.ouroboros.file: records, pairing and time."""

import os
import subprocess
from collections import Counter, defaultdict
from datetime import datetime, timedelta

import pytest
from harness import (
    DATA,
    JSON_SINK,
    OUROBOROS_FILES,
    events,
    expected,
    named,
    params,
    parse_events,
    run,
)
from traces import MS, call, entry, leave, nanoseconds, pair, stamp, text_of, write

ENTRY, EXIT = "ouroboros:call_entry", "ouroboros:call_exit"


def entry_times(*args):
    return [event["@time"] for event in named(events(*args), ENTRY)]


@pytest.mark.parametrize("path", OUROBOROS_FILES)
def test_each_recording_gives_its_required_figures(path):
    result = run(path, *JSON_SINK)
    got = parse_events(result.stdout)
    pairs, in_flight = pair(got)
    functions = defaultdict(Counter)
    for _, end in pairs:
        functions[end["function"]].update(
            calls=1, raised=end["outcome"], total_ns=end["duration_ns"]
        )
    bad_lines = {event["line"] for event in named(got, "ouroboros:malformed")}
    figures = {
        "entries": len(named(got, ENTRY)),
        "exits": len(named(got, EXIT)),
        "depth_entries": len(named(got, "ouroboros:depth_entry")),
        "execs": len(named(got, "ouroboros:exec")),
        "malformed": len(bad_lines),
        "recovered": sum(e["line"] in bad_lines for e in got) - len(bad_lines),
        "calls": len(pairs),
        "raised": sum(end["outcome"] for _, end in pairs),
        "orphan_exits": sum(not event["thread"] for event in named(got, EXIT)),
        "in_flight_ids": sorted(event["call_id"] for event in in_flight),
        "functions": {name: dict(totals) for name, totals in functions.items()},
    }
    want = expected(path)["required"]
    assert figures == want | {"in_flight_ids": sorted(want["in_flight_ids"])}
    assert result.stderr.count("WARNING") == (1 if bad_lines else 0)

    lines = path.read_bytes().split(b"\n")
    assert {e["line"] for e in got} == {i + 1 for i, line in enumerate(lines) if line.strip()}


def test_entries_stay_in_their_millisecond_and_durations_are_exact():
    pairs, strays = [], 0
    for path in OUROBOROS_FILES:
        got = events(path)
        pairs += pair(got)[0]
        late = [e["@time"] - nanoseconds(e["recorded_time"]) for e in named(got, ENTRY)]
        strays += sum(not 0 <= delay < MS for delay in late)
    exact = sum(end["@time"] - begin["@time"] == end["duration_ns"] for begin, end in pairs)
    assert strays == 0
    assert exact / len(pairs) >= 0.99


def test_every_kind_of_record_has_its_event(tmp_path):
    records = [
        {"p": "exec", "cmd": ["sh", "-c", "x"], "rc": -9, "out": "o\n", "err": ""},
        {"p": "in", "dep": 2, "ci": 3, "fn": "f"},
        {"p": "e", "ca": "caller", "fn": "callee"},
        {"p": "future", "nested": {"a": [1]}},
    ]
    assert [
        {key: value for key, value in event.items() if key not in ("@time", "line")}
        for event in events(write(tmp_path, records))
    ] == [
        {"@name": "ouroboros:exec", "command": ["sh", "-c", "x"], "exit_code": -9}
        | {"has_exit_code": 1, "stdout": "o\n", "stderr": ""},
        {"@name": "ouroboros:depth_entry", "function": "f", "depth": 2, "cpu": 3},
        {"@name": "ouroboros:edge", "caller": "caller", "callee": "callee"},
        {"@name": "ouroboros:other", "text": '{"p":"future","nested":{"a":[1]}}'},
    ]


def test_nul_invalid_bytes_and_lone_surrogates_are_spelt_out(tmp_path):
    path = tmp_path / "debug.info"
    path.write_bytes(
        text_of([entry(1, a="@")])
        .encode()
        .replace(b"@", rb"\u0000 \ud83d \ud83d\ude00 " + b"\xff\x1b")
    )
    assert events(path)[0]["args"] == "\ufffdx00 \ufffdud83d \U0001f600 \ufffdxff\x1b"


def test_an_exit_ends_the_call_of_its_own_function_when_ids_repeat(tmp_path):
    records = [entry(1, 0, "a", "1.1"), entry(1, 1, "b", "2.2"), leave(1, fn="b"), leave(1, fn="a")]
    exits = named(events(write(tmp_path, [*records, leave(1, fn="a")])), EXIT)
    assert sorted((e["line"], e["thread"]) for e in exits) == [(3, "2.2"), (4, "1.1"), (5, "")]


@pytest.mark.parametrize(
    ("zone", "hours"), [("Asia/Tokyo", 9), ("+03:00", 3), ("-0530", -5.5), ("UTC", 0)]
)
def test_timezone_says_where_the_file_was_written(zone, hours, tmp_path):
    path = write(tmp_path, call(1))
    instant = nanoseconds(stamp(0)) - int(hours * 3600) * 10**9
    assert entry_times(path, *params(timezone=zone)) == [instant]


@pytest.mark.parametrize("zone", ["Asia/Tokyo", "JST-9"])
def test_the_default_zone_is_the_local_one(zone, tmp_path):
    got = events(write(tmp_path, call(1)), env={"TZ": zone})
    assert got[0]["@time"] == nanoseconds(stamp(0)) - 9 * 3600 * 10**9


@pytest.mark.parametrize("zone", ["CET-1CEST,M3.5.0,M10.5.0/3", "right/Europe/Paris"])
def test_the_local_zone_is_read_as_the_c_library_writes_it(zone, tmp_path):
    # Every ten minutes through both changes of 2025, and a day in each season.
    starts = [1743296400, 1761440400]
    seconds = sorted([1736000000, 1751000000] + [s + 600 * i for s in starts for i in range(-9, 9)])
    local = subprocess.check_output(
        ["date", "-f", "-", "+%FT%T"],
        input="".join(f"@{second}\n" for second in seconds),
        env=os.environ | {"TZ": zone},
        text=True,
    ).split()
    records = [r for i, t in enumerate(local) for r in call(i, datetime.fromisoformat(t))]
    got = events(write(tmp_path, records), env={"TZ": zone})
    assert [event["@time"] for event in got[::2]] == [second * 10**9 for second in seconds]


def test_the_epoch_falls_in_1969_west_of_greenwich(tmp_path):
    path = write(tmp_path, call(1, datetime(1969, 12, 31, 19, 0, 5)))
    assert entry_times(path, *params(timezone="America/New_York")) == [5 * 10**9]


def test_boot_time_is_the_origin_of_uptime():
    path = DATA / "ouroboros" / "kernel_ring.debug.info"
    first = entry_times(path, *params(boot_time="2026-03-01T12:00:00Z"))[0]
    assert (first - nanoseconds(stamp(0))) // MS == 771_840


def test_the_repeated_hour_of_daylight_saving_is_told_apart(tmp_path):
    # In Paris, 03:00 became 02:00 at 01:00 UTC.
    utc = [datetime(2025, 10, 25, 23, 30) + timedelta(minutes=10 * i) for i in range(20)]
    local = [t + timedelta(hours=2 if t < datetime(2025, 10, 26, 1) else 1) for t in utc]
    path = write(tmp_path, [r for i, t in enumerate(local) for r in call(i, t, th=f"1.{i % 3}")])
    times = entry_times(path, *params(timezone="Europe/Paris"))
    assert times == [nanoseconds(stamp(t)) for t in utc]


@pytest.mark.parametrize("step_ms", [50, 700, 5_000, 3_600_000])
def test_calls_keep_their_distances_after_the_clock_is_set_back(step_ms, tmp_path):
    before = [r for i in range(100) for r in call(i, 10 * i)]
    after = [r for i in range(100, 200) for r in call(i, 10 * i - step_ms)]
    result = run(write(tmp_path, before + after), *JSON_SINK)
    times = [event["@time"] for event in named(parse_events(result.stdout), ENTRY)]
    assert times[:100] == [nanoseconds(stamp(10 * i)) for i in range(100)]
    assert {later - earlier for earlier, later in zip(times[100:], times[101:], strict=False)} == {
        10 * MS
    }
    assert "steps back 1 time" in result.stderr


def test_entries_that_were_written_late_are_no_step_of_the_clock():
    result = run(DATA / "cases" / "falling-times.debug.info.gz", *JSON_SINK)
    times = [event["@time"] for event in parse_events(result.stdout)]
    assert round((times[-1] - times[0]) / (1000 * MS), 1) == 2.0 and result.stderr == ""


@pytest.mark.parametrize("late_ms", [20, 900, 3000])
def test_nested_late_entries_move_no_later_call(late_ms, tmp_path):
    records = []
    for base in range(10_000, 110_000, 10_000):
        for number, time in enumerate([base, base - late_ms, base - 2 * late_ms, base + 5]):
            records += call(base + number, time)
    assert entry_times(write(tmp_path, records))[-1] == nanoseconds(stamp(100_005))


def test_times_are_true_again_after_a_pause_longer_than_the_step(tmp_path):
    path = write(tmp_path, call(1, 10_000) + call(2, 0) + call(3, 60_000))
    assert entry_times(path)[2] == nanoseconds(stamp(60_000))


@pytest.mark.parametrize("slip_ms", [1000, -1000])
def test_an_entry_with_another_threads_second_is_mended(slip_ms, tmp_path):
    records = [r for i in range(9) for r in call(i, 995 + i + (slip_ms if i == 4 else 0))]
    assert entry_times(write(tmp_path, records)) == [nanoseconds(stamp(995 + i)) for i in range(9)]


def test_strict_names_the_line_and_keeps_what_came_before(tmp_path):
    path = tmp_path / "debug.info"
    path.write_text(text_of(call(1)) + '{"p":"in",\n' + text_of(call(2)))
    result = run(path, *params(strict=True), *JSON_SINK, status=1)
    assert "debug.info`, line 3: unfinished JSON" in result.stderr
    assert [event["call_id"] for event in parse_events(result.stdout)] == ["1", "1"]


def test_an_empty_file_is_an_empty_trace(tmp_path):
    assert events(write(tmp_path, [], "any name")) == []
