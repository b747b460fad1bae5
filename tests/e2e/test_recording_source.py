"""source.calls.recording: a recording is an input like any other."""

import json
import shutil

import pytest
from functions import Report
from harness import component, events, named, run
from provider import ENTRY, EXIT, call
from recorder import NATIVE, Workshop
from views import view

pytest_plugins = ["provider", "recorder"]

CALLS = {"main": 1, "request": 100, "leaf": 100_000, "slow": 2}


@pytest.fixture(scope="module")
def work(installed, tmp_path_factory):
    """A recording whose program has gone."""
    shop = Workshop(installed, tmp_path_factory.mktemp("work"))
    shop.build("work.c")
    shop.record("./app", 100)
    (shop.folder / "app").unlink()
    return shop


def seconds(time):
    return f"{time // 10**9}.{time % 10**9:09}"


def test_names_files_and_lines_outlive_the_binary(work):
    report = work.report(by="line")
    assert (report.calls, report.warnings) == (CALLS, "")
    assert (report.functions["slow"]["file"], report.functions["slow"]["line"]) == (
        str(NATIVE / "work.c"),
        9,
    )


def test_views_call_it_by_its_path_and_command(work):
    report = work.report()
    assert [(each["input"], each["hostname"]) for each in report.json["inputs"]] == [
        ("trace", None)
    ]
    assert [each["command"] for each in report.json["processes"]] == ["./app 100"]
    assert Report(f"{work.trace}/").json == report.json


def test_other_components_get_named_calls_in_order(work):
    lines = run(work.trace).stdout.decode().splitlines()
    assert 'ouroboros:call_entry: { call_id = "' in lines[1]
    assert ['function = "main"' in lines[1], 'function = "request"' in lines[2]] == [True, True]
    recorded = events(work.trace)
    assert [each["@time"] for each in recorded] == sorted(each["@time"] for each in recorded)
    ids = [entry["call_id"] for entry in named(recorded, ENTRY)]
    assert sorted(set(ids)) == sorted(exit["call_id"] for exit in named(recorded, EXIT))


def test_a_view_shows_the_same_of_batches_of_events_and_of_their_copies(work, tmp_path):
    run(work.trace, *component("sink.calls.ctf", path=tmp_path / "named"))
    raw = component("source.ctf.fs", inputs=[work.trace])
    run(*raw, *component("sink.ctf.fs", path=tmp_path / "raw", quiet=True))
    expected = work.report().json["functions"]
    for pipeline in ([tmp_path / "named"], raw, [tmp_path / "raw"]):
        report = Report(*pipeline)
        assert report.json["functions"] == expected
        assert report.json["processes"][0]["exit_code"] == 0


def test_begin_and_end_are_exact(work):
    calls = [each for each in events(work.trace) if each["@name"] in (ENTRY, EXIT)]
    begin, end = calls[50_000]["@time"], calls[120_000]["@time"]
    span = [f"--begin={seconds(begin)}", f"--end={seconds(end)}"]
    within = [each for each in calls if begin <= each["@time"] <= end]
    assert events(work.trace, *span) == within
    entered = {entry["call_id"] for entry in named(within, ENTRY)}
    report = Report(work.trace, *span).json
    assert report["calls"] == sum(exit["call_id"] in entered for exit in named(within, EXIT))
    assert report["discarded"] == 0
    assert len(events(work.trace, "--stream-intersection")) == len(calls) + 2


@pytest.mark.parametrize("build_id", ["sha1", "none"])
@pytest.mark.parametrize(
    "filters",
    [[], component("filter.calls.expand"), component("filter.calls.select", hide="slow")],
    ids=["directly", "expanded", "selected"],
)
def test_record_rebuild_record_diff_just_works(shop, build_id, filters):
    for name, options in [("before", []), ("after", ["-Dleaf=twig"])]:
        shop.build("work.c", f"-Wl,--build-id={build_id}", *options)
        shop.record("-o", name, "./app", 3)
    inputs = [shop.folder / "before", shop.folder / "after"]
    diff = json.loads(view("diff", *inputs, *filters, base="before", format="json"))
    calls = {
        row["function"]: (row["base"]["calls"], row["new"]["calls"]) for row in diff["functions"]
    }
    assert (calls["request"], calls["leaf"], calls["twig"]) == ((3, 3), (3000, 0), (0, 3000))


def test_two_recordings_that_overlap_in_time_stay_apart(shop):
    shop.build("work.c")
    other = f"{shop.installed.record} --functions -o after ./app 60"
    shop.record("-o", "before", "sh", "-c", f"{other} & ./app 50; wait")
    inputs = [shop.folder / "before", shop.folder / "after"]
    diff = json.loads(view("diff", *inputs, base="before", format="json"))
    (row,) = [row for row in diff["functions"] if row["function"] == "request"]
    assert (row["base"]["calls"], row["new"]["calls"]) == (50, 60)


def test_a_program_that_is_removed_at_once_has_its_names(shop):
    shop.build("ifunc.c")
    shop.record("sh", "-c", "./app; rm app")
    assert shop.report().calls == {"main": 1, "sum_plain": 1}


@pytest.mark.parametrize("options", [[], ["-fuse-ld=lld", "-Wl,--image-base=0x200000"]])
def test_a_stripped_target_is_named_by_sysroot_or_symbols(shop, options):
    program = shop.build("work.c", *options)
    kept = shop.folder / "root" / program.relative_to("/")
    kept.parent.mkdir(parents=True)
    shutil.copy(program, kept)
    call("strip", program)
    shop.record(program, 100)
    assert "is stripped" in shop.report().warnings
    choices = [{"sysroot": shop.folder / "root"}]
    if not options:
        (shop.folder / "app.nm").write_text(call("nm", kept).stdout)
        choices.append({"symbols": shop.folder / "app.nm"})
    for values in choices:
        assert shop.report(**values).calls == CALLS
        source = component("source.calls.recording", inputs=[shop.trace], **values)
        assert Report(*source).calls == CALLS
        for name in ("expand", "select"):
            assert shop.report(*component(f"filter.calls.{name}", **values)).calls == CALLS


@pytest.mark.parametrize("filters", [[], component("filter.calls.expand")])
def test_a_recording_that_was_cut_short_gives_what_it_has(work, tmp_path, filters):
    shutil.copytree(work.trace, tmp_path / "cut")
    whole = (work.trace / "batches").read_bytes()
    (tmp_path / "cut" / "batches").write_bytes(whole[: len(whole) // 2])
    report = Report(tmp_path / "cut", *filters)
    assert 30_000 < report.calls["leaf"] < 70_000
    assert "cut off" in report.json["not_recorded"][0]


def test_a_damaged_recording_is_refused_with_its_place_and_what_came_before(work, tmp_path):
    shutil.copytree(work.trace, tmp_path / "bad")
    whole = (work.trace / "batches").read_bytes()
    place = whole.index(whole[:20], len(whole) // 2)
    (tmp_path / "bad" / "batches").write_bytes(whole[:place] + b"junk" + whole[place + 4 :])
    result = run(tmp_path / "bad", *component("sink.calls.report", format="json"), status=1)
    assert f"packet at byte {place} of" in result.stderr
    assert json.loads(result.stdout)["calls"] > 30_000


def test_any_other_directory_is_refused(tmp_path):
    source = component("source.calls.recording", inputs=[tmp_path])
    assert "is not a recording" in run(*source, status=1).stderr
