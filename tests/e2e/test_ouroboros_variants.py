"""A debug.info as other tools leave it gives the clean file's events, or an error that says why."""

import json
import re
import subprocess
from datetime import datetime, timedelta

import pytest
from harness import DATA, JSON_SINK, events, named, parse_events, run
from traces import call, entry, leave, text_of, write

CLEAN = DATA / "ouroboros" / "py_threads_fork.debug.info"
TEXT = CLEAN.read_text()


def each_record(change, **options):
    records = (change(json.loads(line)) for line in TEXT.splitlines())
    return "".join(json.dumps(record, **options) + "\n" for record in records).encode()


def each_time(change):
    return each_record(lambda r: r | {"t": change(r["t"])} if "t" in r else r)


def each_line(prefix, suffix=""):
    return "".join(f"{prefix}{line}{suffix}\n" for line in TEXT.splitlines()).encode()


def in_zone(time, hours, suffix):
    moved = datetime.fromisoformat(time) + timedelta(hours=hours)
    return moved.isoformat(timespec="milliseconds") + suffix


def as_text(record):
    return record | {key: str(record[key]) for key in ("ci", "d") if key in record}


def with_nulls(record):
    nulled = {key: None if value in ("", -1) else value for key, value in record.items()}
    return {"r": None, "x": None} | nulled


VARIANTS = {
    "crlf": lambda: TEXT.replace("\n", "\r\n").encode(),
    "bom": lambda: TEXT.encode("utf-8-sig"),
    "utf16_powershell": lambda: ("\ufeff" + TEXT.replace("\n", "\r\n")).encode("utf-16-le"),
    "utf16_big_endian": lambda: ("\ufeff" + TEXT).encode("utf-16-be"),
    "no_final_newline": lambda: TEXT.rstrip("\n").encode(),
    "blank_lines": lambda: ("\n \n" + TEXT.replace("\n", "\n\t\r\n\n")).encode(),
    "indented": lambda: each_line("  "),
    "python_spaces": lambda: each_record(dict),
    "sorted_keys": lambda: each_record(dict, sort_keys=True, separators=(",", ":")),
    "reversed_keys": lambda: each_record(lambda r: dict(reversed(r.items()))),
    "extra_keys": lambda: each_record(lambda r: {"host": {"p": ["}"]}, "n": 1.5} | r | {"z": True}),
    "jq": lambda: subprocess.check_output(["jq", "-c", ".", CLEAN]),
    "syslog": lambda: each_line("Aug 28 23:39:45 host app[12]: "),
    "rfc5424": lambda: each_line('<14>1 2026-08-28T23:39:45Z host app 1 - [meta id="7"] '),
    "console": lambda: each_line("[   12.345678] "),
    "compose": lambda: each_line("\x1b[36mweb_1  |\x1b[0m "),
    "colour_reset": lambda: each_line("", "\x1b[0m"),
    "coloured": lambda: each_line("\x1b[1;32m", "\x1b(B\x1b[m\x1b[K\r") + b"\x1b[0m",
    "coloured_prefix": lambda: each_line("app: \x1b[32m", "\x1b[0m"),
    "space_for_t": lambda: each_time(lambda t: t.replace("T", " ")),
    "zulu": lambda: each_time(lambda t: t + "Z"),
    "offset": lambda: each_time(lambda t: in_zone(t, 5.5, "+05:30")),
    "short_offset": lambda: each_time(lambda t: in_zone(t, -8, "-0800")),
    "more_decimals": lambda: each_time(lambda t: t + "0000"),
    "fewer_decimals": lambda: each_time(lambda t: re.sub(r"(\.\d+?)0+$", r"\1", t)),
    "decimal_comma": lambda: each_time(lambda t: t.replace(".", ",")),
    "numbers_as_text": lambda: each_record(as_text),
    "nulls": lambda: each_record(with_nulls),
    "missing_keys": lambda: each_record(
        lambda r: {k: v for k, v in r.items() if v not in ("", -1)}
    ),
}


def without_lines(found):
    return [{key: value for key, value in event.items() if key != "line"} for event in found]


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_variant_gives_the_clean_files_events(variant, tmp_path):
    path = tmp_path / "capture"
    path.write_bytes(VARIANTS[variant]())
    result = run(path, *JSON_SINK)
    assert result.stderr == ""
    assert without_lines(parse_events(result.stdout)) == without_lines(events(CLEAN))


def test_numbers_where_strings_belong_keep_their_digits(tmp_path):
    path = tmp_path / "debug.info"
    path.write_text(
        '{"p":"in","id":7,"th":2864987.129949101195776,"fn":"f","a":[1, "x"]}\n'
        '{"p":"out","id":7,"fn":"f","r":123456789012345678901234567890}\n'
    )
    begin, end = events(path)
    assert (begin["thread"], begin["args"]) == ("2864987.129949101195776", '[1, "x"]')
    assert (end["thread"], end["value"]) == (begin["thread"], "123456789012345678901234567890")
    assert end["has_duration"] == 0


def test_whole_second_times_leave_room_for_the_calls_in_that_second(tmp_path):
    records = [r for i in range(4) for r in call(i, d=0.2)]
    got = events(write(tmp_path, [r | {"t": r["t"][:19]} if "t" in r else r for r in records]))
    assert [e["@time"] - got[0]["@time"] for e in got[::2]] == [i * 200_000_000 for i in range(4)]


RECORDS = [json.loads(line) for line in TEXT.splitlines()]
FOREIGN = {
    "JSON array": json.dumps(RECORDS),
    "a JSON array": "[\n" + ",\n".join(TEXT.splitlines()) + "\n]\n",
    "pretty-printed": "\n".join(json.dumps(record, indent=2) for record in RECORDS),
    "day-first": re.sub(r'"t":"(\d+)-(\d+)-(\d+)T', r'"t":"\3/\2/\1 ', TEXT),
    "out of range": re.sub(r'"t":"\d+', '"t":"2569', TEXT),
    "plain text, starting `hello`": "hello\nworld\n",
    "starting `late`": "\n" * 300 + "late\n",
    "JSON lines": '{"level":"info"}\n{"level":"warn"}\n',
    "binary data": "\x7fELF\x02\x01\x01\0\0\0",
}


@pytest.mark.parametrize("cause", FOREIGN)
def test_another_format_is_an_error_that_names_it(cause, tmp_path):
    path = tmp_path / "debug.info"
    path.write_text(FOREIGN[cause])
    result = run(path, *JSON_SINK, status=1)
    assert cause in result.stderr
    assert not named(parse_events(result.stdout), "ouroboros:call_entry")


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        (text_of([entry(2) | {"t": "2026-02-30T00:00:00.000"}]), "`t` is not"),
        (text_of([entry(2) | {"t": 1767225600.5}]), "`t` is not"),
        (text_of([entry(2) | {"ci": "many"}]), "`ci` is not"),
        (text_of([entry(2) | {"t": "2261-01-01T00:00:00.000"}]), "`t` is out of range"),
        (text_of([entry(2) | {"t": "1969-12-31T19:00:05.000"}]), "`t` is out of range"),
        (text_of([leave(2, d="1ms")]), "`d` is not"),
        ('{"p":"out","id":"2","d":1x}\n', "invalid JSON"),
        ('{"p":"out","id":"2","d":1}}\n', "invalid JSON"),
        ('{"p":"out","id":"2",\n', "unfinished JSON"),
        ('{"p":"out","fn":"f"}\n', "no `id`"),
        ("[1, 2]\n", "not a JSON object"),
    ],
)
def test_a_bad_line_is_kept_with_its_reason_and_harms_no_other(line, reason, tmp_path):
    path = tmp_path / "debug.info"
    path.write_text(text_of(call(1)) + line + text_of(call(3)))
    got = events(path)
    [bad] = named(got, "ouroboros:malformed")
    assert (bad["line"], bad["text"]) == (3, line.strip())
    assert reason in bad["reason"]
    assert len(got) == 5


def test_records_that_lost_their_newline_are_recovered(tmp_path):
    path = tmp_path / "debug.info"
    path.write_text('{"p":"in","t":"20' + text_of(call(1)).replace("\n", "", 1))
    names = [event["@name"].removeprefix("ouroboros:") for event in events(path)]
    assert names == ["malformed", "call_entry", "call_exit"]


@pytest.mark.parametrize("d", ["-1", "-2e-06", "1e999"])
def test_an_exit_with_an_impossible_duration_still_ends_its_call(d, tmp_path):
    path = tmp_path / "debug.info"
    path.write_text(text_of([entry(1)]) + f'{{"p":"out","id":"1","fn":"f","r":"7","d":{d}}}\n')
    result = run(path, *JSON_SINK)
    _, end = parse_events(result.stdout)
    assert (end["thread"], end["value"], end["has_duration"]) == ("1.1", "7", 0)
    assert "1 exit whose `d` is negative or too great" in result.stderr


def test_utf16_gives_every_character_and_survives_a_lone_surrogate(tmp_path):
    text = json.dumps(entry(1, a="é€😀" * 3000, k="a\ud83db"), ensure_ascii=False)
    (tmp_path / "debug.info").write_bytes(text.encode("utf-16", "surrogatepass"))
    [got] = events(tmp_path / "debug.info")
    assert (got["args"], got["kwargs"]) == ("é€😀" * 3000, "a\ufffdb")


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("name", ["debug.info", "calls.log"])
def test_utf16_without_a_mark_is_refused_by_name(name, encoding, tmp_path):
    (tmp_path / name).write_bytes(TEXT.encode(encoding))
    assert "UTF-16 without a byte order mark" in run(tmp_path / name, status=1).stderr
