"""Function traces of real programs: where the names come from, and when there are none."""

import lzma
import re
import select
import shutil
import socket

import pytest
from functions import CALLS, Report, build_steps, record
from harness import DATA, EXTERNAL_CORPUS, component, run
from provider import call

pytest_plugins = ["lttng"]

STEPS = {"main": 1, "repeat": 1, "leaf": 3}
PUBLIC = EXTERNAL_CORPUS / "public"
BITS_32 = DATA / "functions-32"


def offset_names(listing, program, base=0):
    """STEPS, under the names that `nm` predicts for a binary that cannot be read."""
    values = {name: int(value, 16) for value, name in re.findall(r"(\w+) [tT] (\w+)", listing)}
    return {f"{program.name}+{values[name] - base:#x}": count for name, count in STEPS.items()}


def move_under(root, file):
    target = root / file.relative_to("/")
    target.parent.mkdir(parents=True)
    shutil.move(file, target)


@pytest.fixture
def traced(sessiond, tmp_path):
    def build_and_record(*options):
        program = build_steps(tmp_path / "bin" / "steps", *options)
        return program, record(sessiond, tmp_path / "trace", program, 3)

    return build_and_record


@pytest.mark.parametrize("options", [["-g"], ["-gdwarf-4", "-no-pie", "-gz"], ["-g", "-flto"]])
def test_debug_information_gives_the_source_file(traced, options):
    _, trace = traced(*options)
    report = Report(trace)
    assert (report.calls, report.warnings) == (STEPS, "")
    assert report.functions["leaf"]["file"].endswith("/programs/function_steps.c")


@pytest.mark.parametrize("build_id", ["sha1", "none"])
def test_a_stripped_program_is_named_by_its_debug_link(traced, sessiond, tmp_path, build_id):
    program, _ = traced("-g", f"-Wl,--build-id={build_id}")
    listing = call("nm", program).stdout
    debug = program.parent / ".debug" / "steps.debug"
    debug.parent.mkdir()
    call("objcopy", "--only-keep-debug", program, debug)
    call("objcopy", "--strip-all", f"--add-gnu-debuglink={debug}", program)
    trace = record(sessiond, tmp_path / "stripped", program, 3)
    report = Report(trace)
    assert report.calls == STEPS
    assert report.functions["leaf"]["file"].endswith("/programs/function_steps.c")

    build_steps(debug, "-g", "-Dleaf=impostor", "-fno-plt")
    report = Report(trace)
    assert report.calls == offset_names(listing, program)
    assert report.warnings.count("is stripped") == 1


def test_a_stripped_program_is_named_by_its_minidebuginfo(traced, tmp_path):
    program, trace = traced()
    symbols = tmp_path / "symbols"
    call("objcopy", "--only-keep-debug", program, symbols)
    symbols.write_bytes(lzma.compress(symbols.read_bytes()))
    call("objcopy", "--strip-all", f"--add-section=.gnu_debugdata={symbols}", program)
    report = Report(trace)
    assert (report.calls, report.warnings) == (STEPS, "")


def test_no_debuginfod_server_is_asked(traced):
    program, trace = traced()
    call("strip", program)
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}"
        env = {"DEBUGINFOD_URLS": url, "DEBUGINFOD_TIMEOUT": "1"}
        assert "is stripped" in run(trace, "-c", "sink.calls.report", env=env).stderr
        assert select.select([server], [], [], 0)[0] == []


@pytest.mark.parametrize(("options", "base"), [([], 0), (["-no-pie"], 0x400000)])
def test_a_missing_program_gives_offsets_until_sysroot_or_symbols_says_where(
    traced, tmp_path, options, base
):
    program, trace = traced(*options, "-Wl,-Ttext-segment=0x400000" if base else "-pie")
    listing = call("nm", program).stdout
    (tmp_path / "plain.nm").write_text(listing)
    windows = "\ufeff" + call("nm", "-CSn", program).stdout.replace("\n", "\r\n")
    (tmp_path / "saved.nm").write_text(windows)
    (tmp_path / "two.nm").write_text(call("nm", BITS_32 / "add.debug", program).stdout)
    move_under(tmp_path / "root", program)

    report = Report(trace)
    assert report.calls == offset_names(listing, program, base)
    assert report.warnings.count("WARNING") == report.warnings.count("is missing") == 1
    for values in (
        {"sysroot": tmp_path / "root"},
        *({"symbols": tmp_path / f"{name}.nm"} for name in ("plain", "saved", "two")),
    ):
        report = Report(trace, **values)
        assert (report.calls, report.warnings) == (STEPS, "")


@pytest.mark.parametrize("build_id", ["sha1", "none"])
def test_a_rebuilt_program_and_its_symbols_give_no_wrong_name(traced, tmp_path, build_id):
    program, trace = traced(f"-Wl,--build-id={build_id}")
    listing = call("nm", program).stdout
    (tmp_path / "more.c").write_text("char more[4096];")
    build_steps(program, f"-Wl,--build-id={build_id}", "-Dleaf=impostor", tmp_path / "more.c")
    (tmp_path / "new.nm").write_text(call("nm", program).stdout)
    for values in ({}, {"symbols": tmp_path / "new.nm"}):
        report = Report(trace, **values)
        assert report.calls == offset_names(listing, program)
        assert report.warnings.count("rebuilt since the recording") == 1


def test_a_rebuilt_program_of_the_same_size_gives_no_wrong_name_without_a_build_id(traced):
    program, trace = traced("-Wl,--build-id=none")
    listing = call("nm", program).stdout
    build_steps(program, "-Wl,--build-id=none", "-Dleaf=twig")
    report = Report(trace)
    assert report.calls == offset_names(listing, program)
    assert "it is newer, and has no build id" in report.warnings


def test_a_32_bit_target_is_named_by_a_debug_file_alone_or_by_symbols(tmp_path):
    digits = re.search(r"Build ID: (\w+)", call("readelf", "-n", BITS_32 / "add.debug").stdout)[1]
    folder = tmp_path / "usr" / "lib" / "debug" / ".build-id" / digits[:2]
    folder.mkdir(parents=True)
    shutil.copy(BITS_32 / "add.debug", folder / f"{digits[2:]}.debug")
    report = Report(BITS_32 / "trace", sysroot=tmp_path)
    assert report.calls == {"main": 1, "add": 2}
    assert report.functions["add"]["file"] == "/src/add.c"
    assert (
        Report(BITS_32 / "trace", sysroot=folder, symbols=BITS_32 / "add.nm").calls == report.calls
    )


def test_a_trace_without_a_map_is_timed_by_address():
    report = Report(DATA / "functions-ctf")
    figures = {
        name: (each["calls"], each["total_ns"], each["self_ns"])
        for name, each in report.functions.items()
    }
    assert figures == {"0x401000": (1, 100_000, 50_000), "0x401100": (2, 50_000, 50_000)}
    assert report.warnings.count("does not say which binary") == 1


@pytest.mark.parametrize(
    ("contexts", "missing"),
    [
        ([], "`vpid` and `vtid` contexts"),
        (["vpid"], "`vtid` context"),
        (["vtid"], "`vpid` context"),
    ],
)
def test_missing_contexts_are_named_with_their_cure(sessiond, tmp_path, contexts, missing):
    program = build_steps(tmp_path / "steps")
    report = Report(record(sessiond, tmp_path / "trace", program, 3, contexts=contexts))
    assert report.calls == STEPS
    assert report.warnings.count(f"lack the {missing}") == 1
    assert "lttng add-context -u -t vpid -t vtid" in report.warnings


def test_symbols_serve_a_trace_that_has_no_map(sessiond, tmp_path):
    program = build_steps(tmp_path / "steps", "-no-pie", "-g")
    (tmp_path / "steps.nm").write_text(call("nm", "-l", program).stdout)
    trace = record(sessiond, tmp_path / "trace", program, 3, events=[CALLS])
    report = Report(trace, symbols=tmp_path / "steps.nm")
    assert (report.calls, report.warnings) == (STEPS, "")
    assert report.functions["leaf"]["file"].endswith("function_steps.c")


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"sysroot": "/no/such"}, "`sysroot` must be a directory"),
        ({"symbols": "/no/such"}, "Cannot open `/no/such`"),
        ({"symbols": BITS_32 / "add.debug"}, "lists no function"),
    ],
)
def test_a_bad_parameter_is_refused(values, message):
    sink = component("sink.calls.report", **values)
    assert message in run(DATA / "functions-ctf", *sink, status=1).stderr


@pytest.mark.skipif(not PUBLIC.exists(), reason="Trace Compass's test traces are absent")
@pytest.mark.parametrize(("name", "exits"), [("", 2487), ("-fast", 2579)])
def test_trace_compasss_own_traces_are_read(name, exits):
    trace = PUBLIC / f"glxgears-cyg-profile{name}"
    report = Report(trace, symbols=PUBLIC / "cyg-profile-mapping.txt")
    assert (report.json["calls"], report.json["orphan_exits"]) == (exits, 0)
    assert [each["function"] for each in report.json["in_flight"]][:2] == ["main", "event_loop"]
    assert len(report.json["in_flight"]) == 3
    assert not [name for name in report.calls if name.startswith("0x")]
