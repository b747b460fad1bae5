"""Extreme shapes pass through every sink, and memory does not follow a file's size."""

import json
import subprocess

import profiles
import pytest
from harness import DATA, SANITIZED, TIMEOUT, command, component, environment, run
from traces import call, entry, leave, write
from views import sink_options

VIEWS = [
    "ctf",
    "tracecompass",
    "report",
    "tree",
    "collapsed",
    "flamegraph",
    "diff",
    "trace-event",
    "perfetto",
    "speedscope",
    "graph",
    "pprof",
]
CALL_SINKS = ["sink.ouroboros.file", *(f"sink.calls.{view}" for view in VIEWS)]
SAMPLE_SINKS = ["sink.mojo.file", *CALL_SINKS[1:]]
CALL_SINKS.append("sink.calls.list")
MANY, DEEP, THREADS = 100_000, 50_000, 10_000

# Each gives records, and how many calls return and how many never do.
TRACES = {
    "threads": lambda: (
        [entry(i, th=f"1.{i}") for i in range(THREADS)] + [leave(i) for i in range(THREADS)],
        (THREADS, 0),
    ),
    "in_flight": lambda: ([entry(i, i // 100) for i in range(MANY)], (0, MANY)),
    "crossing": lambda: (
        [entry(i, i // 100) for i in range(MANY)] + [leave(i, d=1) for i in range(MANY)],
        (MANY, 0),
    ),
    "one_id": lambda: (
        [entry(1, fn=f"f{i % 50}", th=f"1.{i % 7}") for i in range(MANY)]
        + [leave(1, fn=f"f{i % 50}") for i in range(MANY)],
        (MANY, 0),
    ),
    "recursion": lambda: (
        [entry(i, i // 1000) for i in range(DEEP)]
        + [leave(i, d=2e-6 * (DEEP - i)) for i in reversed(range(DEEP))],
        (DEEP, 0),
    ),
}

FRAME = profiles.frame(1, "f")
PROFILES = {
    "threads": lambda: [
        profiles.sample(1, thread=f"t{i % THREADS}", definitions=b"" if i else FRAME)
        for i in range(3 * THREADS)
    ],
    "recursion": lambda: [
        profiles.sample(*[1] * (DEEP - i % 2), definitions=FRAME) for i in range(4)
    ],
}


def size_of(path):
    return sum(file.stat().st_size for file in [path, *path.rglob("*")] if file.is_file())


def convert(path, sink, out):
    """Output that grew with the square of the input would be thousands of times its size."""
    run(path, *sink_options(sink, path=out))
    assert 0 < size_of(out) < 100 * size_of(path)


@pytest.fixture(scope="module", params=TRACES)
def trace(request, tmp_path_factory):
    records, counts = TRACES[request.param]()
    return write(tmp_path_factory.mktemp("trace"), records), counts


@pytest.fixture(scope="module", params=PROFILES)
def profile(request, tmp_path_factory):
    samples = PROFILES[request.param]()
    path = tmp_path_factory.mktemp("profile") / "profile.mojo"
    path.write_bytes(profiles.header() + b"".join(samples))
    return path, len(samples)


def report(*args):
    return json.loads(run(*args, *component("sink.calls.report", format="json")).stdout)


@pytest.mark.parametrize("sink", CALL_SINKS)
def test_extreme_traces_pass_through(trace, sink, tmp_path):
    path, counts = trace
    convert(path, sink, tmp_path / "out")
    if sink in ("sink.ouroboros.file", "sink.calls.ctf"):
        figures = report(tmp_path / "out")
        assert (figures["calls"], len(figures["in_flight"])) == counts


def test_extreme_traces_pass_through_the_filter(trace):
    path, (returned, _) = trace
    figures = report(path, *component("filter.calls.select", outcome="returned"))
    assert (figures["calls"], figures["in_flight"]) == (returned, [])


@pytest.mark.parametrize("sink", SAMPLE_SINKS)
def test_extreme_profiles_pass_through(profile, sink, tmp_path):
    path, count = profile
    convert(path, sink, tmp_path / "out")
    if sink in ("sink.mojo.file", "sink.calls.ctf"):
        assert report(tmp_path / "out")["samples"] == count


def peak_mib(*args, tmp_path):
    timed = ["time", "--format=%M", f"--output={tmp_path}/peak", *command(*args)]
    subprocess.run(timed, env=environment(), timeout=TIMEOUT, check=True, capture_output=True)
    return int((tmp_path / "peak").read_text()) / 1024


@pytest.fixture(scope="module")
def short_and_long(tmp_path_factory):
    """A trace and a profile, and both four times as long."""
    folder = tmp_path_factory.mktemp("lengths")
    samples = (DATA / "mojo" / "v3_timeline_wall.mojo").read_bytes()[4:]
    pairs = []
    for times in (1, 4):
        records = (r for i in range(50_000 * times) for r in call(i, i, th=f"1.{i % 8}"))
        (folder / f"{times}.mojo").write_bytes(b"MOJ\3" + samples * 10 * times)
        pairs.append([write(folder, records, f"{times}.info"), folder / f"{times}.mojo"])
    return pairs


@pytest.mark.skipif(SANITIZED, reason="the sanitizer holds on to freed memory")
@pytest.mark.parametrize("sink", ["sink.mojo.file", *CALL_SINKS])
def test_memory_does_not_grow_with_the_input(sink, short_and_long, tmp_path):
    arguments = sink_options(sink, path=tmp_path / "out", overwrite=True)
    short, long = (peak_mib(*inputs, *arguments, tmp_path=tmp_path) for inputs in short_and_long)
    # These hold more until they reach their limits.
    assert long < short + (12 if sink.endswith(("speedscope", "tree", "perfetto")) else 6)
