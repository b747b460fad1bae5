"""Both sources behave as Babeltrace's own do."""

import re
import resource
import shutil

import pytest
from harness import DATA, JSON_SINK, component, events, named, params, run
from traces import call, write

PROFILE = DATA / "mojo" / "v3_a4_gc.mojo"
TRACE = DATA / "ouroboros" / "go_pipeline.debug.info"
RECORDING = DATA / "lttng" / "calls"
BOTH = pytest.mark.parametrize("path", [PROFILE, TRACE])


def source_of(path):
    return "source.mojo.file" if path == PROFILE else "source.ouroboros.file"


def seconds(time):
    return f"{time // 10**9}.{time % 10**9:09}"


@BOTH
def test_a_file_is_found_by_its_content(path, tmp_path):
    assert events(shutil.copy(path, tmp_path / "anything.txt")) == events(path) != []


def test_a_directory_gives_its_profiles_traces_and_ctf_and_nothing_else(tmp_path):
    (tmp_path / "a" / "b").mkdir(parents=True)
    shutil.copy2(PROFILE, tmp_path / "a" / "b" / "one")
    shutil.copy(TRACE, tmp_path / "a" / "two")
    shutil.copytree(RECORDING, tmp_path / "lttng")
    (tmp_path / "empty.mojo").touch()
    (tmp_path / "notes.md").write_text("# Notes\n\nA line\nlooks so:\n" + TRACE.open().readline())
    (tmp_path / "words").write_text("MOJAVE\n")
    assert events(tmp_path) == events(PROFILE, TRACE, RECORDING)


def test_a_directory_may_hold_more_files_than_can_be_open(tmp_path):
    for number in range(100):
        write(tmp_path, call(number, number), f"{number}.info")

    def few_descriptors():
        resource.setrlimit(resource.RLIMIT_NOFILE, (40, 40))

    assert len(events(tmp_path, preexec_fn=few_descriptors)) == 200


@BOTH
def test_a_ctf_trace_is_never_claimed(path):
    for offered in [RECORDING, *(entry for entry in RECORDING.iterdir() if entry.is_file())]:
        kind = "directory" if offered.is_dir() else "file"
        query = ["query", source_of(path), "babeltrace.support-info"]
        answer = run(*query, *params(type=kind, input=offered)).stdout
        assert float(answer.split(b":")[1]) == 0


def test_all_three_kinds_of_input_share_one_sorted_timeline():
    mixed = events(PROFILE, TRACE, RECORDING)
    apart = events(PROFILE, *params(start_time="mtime")) + events(TRACE) + events(RECORDING)
    assert mixed == sorted(apart, key=lambda event: event["@time"])


@BOTH
def test_each_input_has_its_own_port(path):
    both = events(*component(source_of(path), inputs=[path, path]))
    assert len(both) == 2 * len(events(path))


@BOTH
def test_trace_infos_gives_the_range_of_the_events(path):
    answer = run("query", source_of(path), "babeltrace.trace-infos", *params(inputs=[path])).stdout
    times = [event["@time"] for event in events(path)]
    assert dict(re.findall(rb"(begin|end): (\d+)", answer)) == {
        b"begin": b"%d" % times[0],
        b"end": b"%d" % times[-1],
    }
    assert events(path, "--stream-intersection") == events(path)


@BOTH
@pytest.mark.parametrize("through_pipe", [False, True])
def test_begin_and_end_keep_a_range(path, through_pipe):
    whole = events(path)
    begin, end = whole[len(whole) // 3]["@time"], whole[2 * len(whole) // 3]["@time"]
    source = {"input": path.read_bytes()} if through_pipe else {}
    name = "/dev/stdin" if through_pipe else path
    got = events(name, f"--begin={seconds(begin)}", f"--end={seconds(end)}", **source)
    assert got == [event for event in whole if begin <= event["@time"] <= end]


@pytest.mark.parametrize("through_pipe", [False, True])
def test_a_time_of_day_reads_first_and_then_rewinds(through_pipe, tmp_path):
    path = write(tmp_path, [r for i in range(1000) for r in call(i, 10 * i)])
    source = {"input": path.read_bytes()} if through_pipe else {}
    got = events("/dev/stdin" if through_pipe else path, "--begin=12:00:09", **source)
    assert [int(e["call_id"]) for e in named(got, "ouroboros:call_entry")] == list(range(900, 1000))


@BOTH
def test_stock_sinks_accept_the_messages(path, tmp_path):
    run(path, "-o", "ctf", "-w", tmp_path / "out")
    stored = [
        {key: value for key, value in event.items() if not key.endswith(("_len", "-len"))}
        for event in events(tmp_path / "out")
    ]
    assert stored == events(path)
    details = run(path, "-c", "sink.text.details").stdout
    assert len(re.findall(rb"^Event `", details, re.MULTILINE)) == len(stored)


def test_an_empty_string_does_not_print_an_earlier_events_text(tmp_path):
    records = [r for i in range(100) for r in call(i, a="" if i % 7 else "stale")]
    assert run(write(tmp_path, records)).stdout.count(b"stale") == 15


def test_log_level_controls_what_is_said():
    cut = DATA / "mojo" / "v3_sigkill.mojo"
    assert "cut short" in run(cut, *JSON_SINK).stderr
    assert run(cut, "--log-level=E", *JSON_SINK).stderr == ""
    assert "Read 0 records" in run(DATA / "mojo" / "v3_header_only.mojo", "--log-level=I").stderr


@pytest.mark.parametrize(
    ("path", "values", "message"),
    [
        (TRACE, {"timezon": "UTC"}, "Unknown parameter `timezon`. Valid parameters: inputs="),
        (TRACE, {"strict": "yes"}, "`strict` must be yes|no. Valid parameters"),
        (TRACE, {"timezone": "Mars/Olympus"}, "Unknown time zone `Mars/Olympus`"),
        (TRACE, {"boot_time": "01/02/2026"}, "`boot-time` must be an ISO 8601"),
        (PROFILE, {"frames": "both"}, '`frames` must be "inline"|"ids"'),
        (PROFILE, {"start_time": "noon"}, "`start-time` must be an ISO 8601"),
    ],
)
def test_a_wrong_parameter_is_explained(path, values, message):
    assert message in run(path, *params(**values), status=1).stderr


@BOTH
def test_a_missing_input_is_an_error_that_names_it(path, tmp_path):
    result = run(*component(source_of(path), inputs=[tmp_path / "absent"]), status=1)
    assert "absent`: No such file or directory" in result.stderr
    assert "`inputs` is required" in run("-c", source_of(path), status=1).stderr
