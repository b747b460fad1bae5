"""source.mojo.text"""

import gzip
import json
import os
import re
import subprocess
from collections import Counter

import pytest
from harness import (
    DATA,
    EXTERNAL_CORPUS,
    JSON_SINK,
    MOJO_FILES,
    UPSTREAM_MOJO_FILES,
    component,
    events,
    named,
    params,
    parse_events,
    pypi_tool,
    run,
)
from live import watching
from views import mojo2austin_output, view

KERNEL = 2
TEXTS = DATA / "austin_text"
SHOP = TEXTS / "synth_shop.austin"
HEADER = "# austin: 3.7.0\n# interval: 1000\n# mode: wall\n"
LINE = "P1;T0:2;/app/a.py:main:1;/app/a.py:work:5 1000\n"


def write(directory, content, name="profile"):
    path = directory / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def samples(*args, **options):
    return named(events(*args, **options), "mojo:sample")


def report(*inputs):
    return json.loads(view("report", *inputs, format="json"))


def figures(path):
    """What mojo2austin's text keeps of each sample."""
    found = events(path, *params(frames="ids"))
    frames = {
        frame["id"]: (frame["filename"], frame["function"], frame["line"])
        for frame in named(found, "mojo:frame")
        if frame["kind"] != KERNEL
    }
    return [
        (
            (sample["@time"], sample["pid"], sample["iid"], sample["thread"]),
            [frames[key] for key in sample["frames"] if key in frames],
            sample["time_us"] or sample["memory_bytes"],
        )
        for sample in named(found, "mojo:sample")
    ]


@pytest.mark.parametrize(
    "path", [path for path in MOJO_FILES if "header_only" not in path.name] + UPSTREAM_MOJO_FILES
)
def test_mojo2austins_text_gives_the_samples_of_its_mojo_file(path, tmp_path):
    text = write(tmp_path, mojo2austin_output(path))
    assert figures(text) == figures(path)


def test_a_report_adds_up_a_text_with_lost_frames_and_a_latin_1_name():
    found = report(SHOP)
    assert (found["samples"], found["sampled_ns"]) == (5, 4_200_000)
    totals = {row["function"]: row["total_ns"] // 1000 for row in found["functions"]}
    assert totals == {"load": 3500, "main": 3000, "brew": 500, "[lost frames]": 1000}
    assert [thread["thread_label"] for thread in found["threads"]] == ["70"]


def metrics_of(text):
    lines = [line for line in text.splitlines() if line.startswith("P")]
    return [[int(number) for number in line.rsplit(" ", 1)[1].split(",")] for line in lines]


@pytest.mark.parametrize(
    ("name", "fields"),
    [
        ("wall", ["time_us"]),
        ("memory", ["memory_bytes"]),
        ("full_gc", ["time_us", "idle", "memory_bytes"]),
    ],
)
def test_austins_own_text_is_read_in_every_mode(name, fields):
    path = TEXTS / f"{name}.austin"
    text = path.read_text()
    found = samples(path, *params(strict=True))
    assert [[sample[field] for field in fields] for sample in found] == metrics_of(text)
    assert sum(sample["gc"] for sample in found) == text.count(";:GC:")
    assert sum(sample["invalid"] for sample in found) == text.count(";:INVALID:")


@pytest.mark.parametrize(
    "name", ["austin-3.0.out", "austin-before-3.out", "flameshow-austin-3.7.txt"]
)
def test_other_peoples_profiles_are_read_whole(name):
    path = EXTERNAL_CORPUS / "public" / name
    if not path.exists():
        pytest.skip("the public files are absent")
    found = samples(path, *params(strict=True))
    assert [[sample["time_us"]] for sample in found] == metrics_of(path.read_text())


@pytest.mark.parametrize("name", ["wall", "memory", "full_gc"])
def test_text_becomes_mojo_that_austin_python_loads(name, tmp_path):
    path = TEXTS / f"{name}.austin"
    run(path, *component("sink.mojo.file", path=tmp_path / "out.mojo"))
    assert events(tmp_path / "out.mojo") == events(path)
    subprocess.run([pypi_tool("mojo2austin"), "out.mojo", "out.txt"], cwd=tmp_path, check=True)
    # mojo2austin leaves out the pseudo-frames, and all but the first metric.
    original = re.sub(r";:(GC|INVALID):|,[01],-?\d+$", "", path.read_text(), flags=re.MULTILINE)
    lines = [
        re.findall("^P.*", text, re.MULTILINE)
        for text in (original, (tmp_path / "out.txt").read_text())
    ]
    assert lines[0] == lines[1]


WALL = (TEXTS / "wall.austin").read_text()
VARIANTS = {
    "CRLF": WALL.replace("\n", "\r\n").encode(),
    "CR": WALL.replace("\n", "\r").encode(),
    "PowerShell": WALL.replace("\n", "\r\n").encode("utf-16"),
    "byte order mark": WALL.encode("utf-8-sig"),
    "empty lines and blanks": ("\n" + WALL.replace("\n", " \n\n  ")).encode(),
    "no last line end": WALL.rstrip().encode(),
    "capitals": WALL.replace("# mode: wall", "# Mode: WALL").encode(),
    "gzip": gzip.compress(WALL.encode()),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_text_reads_the_same_however_it_was_saved_or_piped(variant, tmp_path):
    expected = run(TEXTS / "wall.austin", *JSON_SINK).stdout
    from_file = run(write(tmp_path, VARIANTS[variant]), *JSON_SINK)
    from_pipe = run("/dev/stdin", *JSON_SINK, input=VARIANTS[variant])
    assert (from_file.stdout, from_file.stderr) == (expected, "")
    assert (from_pipe.stdout, from_pipe.stderr) == (expected, "")


@pytest.mark.parametrize("is_piped", [False, True])
def test_the_programs_own_output_is_counted_and_skipped(is_piped, tmp_path):
    text = "Starting\n" * 5000 + HEADER + LINE + "Thread 2 15\n50% " + LINE + LINE
    path = "/dev/stdin" if is_piped else write(tmp_path, text)
    result = run(path, *JSON_SINK, input=text.encode())
    assert len(named(parse_events(result.stdout), "mojo:sample")) == 3
    assert "5002 lines that are not samples" in result.stderr
    assert "line 1: `Starting`" in result.stderr


def test_strict_fails_at_a_bad_line_and_keeps_what_came_before(tmp_path):
    path = write(tmp_path, HEADER + LINE + "hello\n" + LINE)
    result = run(path, *params(strict=True), *JSON_SINK, status=1)
    assert "profile`, line 5: not a sample: `hello`" in result.stderr
    assert len(named(parse_events(result.stdout), "mojo:sample")) == 1


def test_a_text_without_its_header_asks_for_the_mode(tmp_path):
    path = write(tmp_path, LINE)
    assert "set the parameter `mode`" in run(path, status=1).stderr
    assert report(path, *params(mode="cpu"))["inputs"][0]["mode"] == "cpu"
    assert report(path, *params(mode="memory"))["allocated_bytes"] == 1000


@pytest.mark.parametrize(
    "line",
    ["main;work;parse 12\n", "<module> (app.py:3);work (app.py:9) 40\n", "P7;T7.1;main;f 3\n"],
)
def test_folded_stacks_are_refused_by_name(line, tmp_path):
    result = run(write(tmp_path, line * 3), *JSON_SINK, status=1)
    assert "holds folded stacks" in result.stderr
    assert not result.stdout


@pytest.mark.parametrize(
    ("source", "path", "advice"),
    [
        ("mojo.file", SHOP, "source.mojo.text reads"),
        ("ouroboros.file", SHOP, "source.mojo.text reads"),
        ("mojo.text", MOJO_FILES[0], "source.mojo.file reads"),
    ],
)
def test_the_wrong_source_names_the_right_one(source, path, advice):
    assert advice in run(*component(f"source.{source}", inputs=[path]), status=1).stderr


def test_a_directory_gives_each_profile_once_and_no_sums_or_documents(tmp_path):
    write(tmp_path, HEADER + LINE, "alone.txt")
    write(tmp_path, LINE, "sums.folded")
    write(tmp_path, "Austin\nwrites\nthis:\n" + HEADER + LINE, "notes.md")
    twin = write(tmp_path, HEADER + LINE, "twin.txt")
    run(twin, *component("sink.mojo.file", path=tmp_path / "twin.mojo"))
    inputs = [os.path.basename(row["input"]) for row in report(tmp_path)["inputs"]]
    assert sorted(inputs) == ["alone.txt", "twin.mojo"]


def test_a_text_can_be_trimmed_and_keeps_its_mode(tmp_path):
    path = write(tmp_path, HEADER + LINE * 10)
    found = report(path, "--begin=0.0035", "--end=0.0065")
    assert (found["samples"], found["inputs"][0]["mode"]) == (3, "wall")


def test_mtime_makes_a_text_end_when_it_was_written(tmp_path):
    path = write(tmp_path, HEADER + LINE + "# duration: 5000\n")
    os.utime(path, (1000, 1000))
    (sample,) = samples(path, *params(start_time="mtime"))
    assert sample["@time"] == 1000 * 10**9 - 4_000_000


def test_a_followed_text_gives_each_line_once_it_is_whole(tmp_path):
    path = write(tmp_path, HEADER + LINE + LINE[:-3])
    with watching(path, *params(follow=True)) as watcher:
        assert watcher.take(4)[-1]["time_us"] == 1000
        with path.open("a") as file:
            file.write("50\n")
        assert watcher.take(1)[0]["time_us"] == 1050
        assert not watcher.interrupt()


def test_merge_sends_several_texts_in_time_order(tmp_path):
    for name, time in (("a", "3000"), ("b", "2000")):
        write(tmp_path, HEADER + LINE.replace("1000", time) * 2, name)
    found = samples(tmp_path, *params(merge=True))
    assert Counter(sample["time_us"] for sample in found) == {2000: 2, 3000: 2}
    assert [sample["@time"] // 10**6 for sample in found] == [2, 3, 4, 6]


@pytest.mark.parametrize(
    ("start", "part", "count", "message"),
    [
        ("P1;T0:2", ";a.py:f:1", 250_001, "a stack is over the limit of 250000 frames"),
        ("P1;T0:2;a.py:f:", "0", (1 << 20) + 1, "a frame or a thread's name is over the limit"),
        ("", "x", (32 << 20) + 1, "the line is over the limit of 32 MiB"),
    ],
)
def test_a_line_past_a_limit_is_refused_after_the_earlier_ones(
    start, part, count, message, tmp_path
):
    path = write(tmp_path, HEADER + LINE + start + part * count + " 10\n")
    result = run(path, *JSON_SINK, status=1)
    assert f"line 5: {message}" in result.stderr
    assert len(named(parse_events(result.stdout), "mojo:sample")) == 1


def test_a_stack_first_seen_in_a_skipped_line_has_its_frames_defined(tmp_path):
    lines = ["a.py:f:1 5", "a.py:g:1 5,0,0", "a.py:h:1 6", "a.py:g:1 7"]
    path = write(tmp_path, HEADER + "".join(f"P1;T0:1;{line}\n" for line in lines))
    assert [frames for _, frames, _ in figures(path)] == [[("a.py", name, 1)] for name in "fhg"]


def test_a_last_number_that_may_lack_digits_is_left_out(tmp_path):
    path = tmp_path / "cut.austin"
    path.write_text("# mode: wall\nP1;T0:1;a.py:f:1 25000\nP1;T0:1;a.py:f:1 25")
    result = run(path, *JSON_SINK)
    samples = named(parse_events(result.stdout), "mojo:sample")
    assert [sample["time_us"] for sample in samples] == [25000] and "cut short" in result.stderr
