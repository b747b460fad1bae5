"""sink.calls.tracecompass: each test states something that Trace Compass needs of a trace."""

import functools
import json
import os
import re
import struct
from collections import Counter, defaultdict
from typing import NamedTuple
from xml.etree import ElementTree

import ctf_readers
import harness
import profiles
import pytest

ENTRY = "lttng_ust_cyg_profile:func_entry"
EXIT = "lttng_ust_cyg_profile:func_exit"
BIN_INFO = "lttng_ust_statedump:bin_info"
ANALYSIS = harness.ROOT / "plugins" / "tracecompass" / "babelcall.xml"
DEBUG_INFO = "org.eclipse.linuxtools.lttng2.ust.analysis.debuginfo"
LTTNG = harness.DATA / "lttng"
MIXED = (
    harness.DATA / "mojo" / "v3_multiprocess.mojo",
    harness.DATA / "ouroboros" / "mixed_concurrent.debug.info",
    LTTNG / "calls",
)
PRINTABLE = re.compile(r"[ -~]+")


class Call(NamedTuple):
    name: str
    begin: int
    end: int
    depth: int
    entry: dict
    exit: dict


class History:
    """Loads a state snapshot as Trace Compass does."""

    def __init__(self, path):
        snapshot = json.loads(path.read_text("ascii"))
        assert (snapshot["ssid"], snapshot["snapshot_version"]) == (DEBUG_INFO, 5)
        entries = [(tuple(each["Path"]), each["Value"]) for each in snapshot["attributes"]]
        assert len(dict(entries)) == len(entries)
        # One entry of each quark creates its path. That numbers the attributes.
        paths = {value["quark"]: path for path, value in entries}
        self.quarks = {}
        for quark in range(max(paths) + 1):
            path = paths.get(quark, (f"Dummy{quark}",))
            for length in range(1, len(path) + 1):
                self.quarks.setdefault(path[:length], len(self.quarks))
        assert all((*path, "path") in self.quarks for path in self.quarks if len(path) == 2)
        self.changes = defaultdict(dict)
        for _, value in entries:
            assert value["end"] == -(2**63)
            assert value["type"] == ("java.lang.String" if "value" in value else "null")
            self.changes[value["quark"]][value["start"]] = value.get("value")

    def value(self, library, attribute, time):
        return self.changes[self.quarks[library, attribute]][time]


class Drawing:
    """Builds call stacks as Trace Compass does, and checks the rules that hold of every trace."""

    def __init__(self, path, *inputs, **params):
        self.path = path
        self.messages = harness.run(
            *inputs, *harness.component("sink.calls.tracecompass", path=path, **params)
        ).stderr
        self.events = ctf_readers.events_2(path)
        lines = (path / "tracecompass" / "symbols.map").read_text("ascii").splitlines()
        matches = [re.fullmatch(r"([0-9a-f]+) 1 ([ -~]+)", line) for line in lines]
        self.symbols = {int(match[1], 16): match[2] for match in matches}
        assert len(self.symbols) == len(lines)
        self.embedded = {}
        self.calls = []
        self.replay()

    def replay(self):
        stacks = defaultdict(list)
        rows = set()
        entered = set()
        for time, name, fields in self.events:
            if name == BIN_INFO:
                key = fields["vpid"], fields["baddr"]
                assert key not in self.embedded and key not in entered
                self.embedded[key] = fields["path"]
                continue
            rows.add((fields["vpid"], fields["vtid"], fields["procname"]))
            stack = stacks[fields["vtid"]]
            if name == ENTRY:
                entered.add((fields["vpid"], fields["addr"]))
                stack.append((time, fields))
            else:
                assert name == EXIT
                begin, entry = stack.pop()
                assert entry["addr"] == fields["addr"] and begin < time
                label = self.symbols[entry["addr"]]
                self.calls.append(Call(label, begin, time, len(stack), entry, fields))
        assert not any(stacks.values())
        # A thread keeps its process and its name, and shares that name with no other.
        assert len(rows) == len(stacks) == len({procname for *_, procname in rows})
        for pid, tid, procname in rows:
            assert 0 < pid < 2**31 and 0 < tid < 2**31 and PRINTABLE.fullmatch(procname)

    def path_of(self, call):
        return self.embedded.get((call.entry["vpid"], call.entry["addr"]))

    @functools.cached_property
    def history(self):
        return History(self.path / ".tc-states" / f"{DEBUG_INFO}.snapshot.json")

    @functools.cached_property
    def libraries(self):
        first = [event for event in self.events if event.time == self.events[0].time]
        return {event.fields["vpid"]: event.fields for event in first if event.name == BIN_INFO}

    def shown(self, call, attribute="functionName"):
        """What the Debug Info analysis knows of the call's address."""
        library = self.libraries[call.entry["vpid"]]
        offset = call.entry["addr"] - library["baddr"]
        assert library["is_pic"] and 0 <= offset < library["memsz"]
        assert self.events[0].time + offset < self.events[-1].time
        return self.history.value(library["path"], attribute, self.events[0].time + offset)

    def streams(self):
        return set(os.listdir(self.path)) - {"metadata", "index", "tracecompass", ".tc-states"}


def entry(call_id, function, millisecond=0, thread="1.1", args="", kwargs=""):
    when = f"2024-01-01T00:{millisecond // 60_000:02}:{millisecond % 60_000 / 1000:06.3f}"
    record = {"p": "in", "t": when, "id": str(call_id), "ci": 0, "th": thread, "fn": function}
    return record | {"a": args, "k": kwargs}


def leave(call_id, function, seconds=0.0, **outcome):
    return {"p": "out", "id": str(call_id), "fn": function, "d": seconds} | (outcome or {"r": "1"})


def call(call_id, function, millisecond=0, seconds=0.0, **options):
    return [entry(call_id, function, millisecond, **options), leave(call_id, function, seconds)]


@pytest.fixture
def draw(tmp_path):
    return lambda *inputs, **params: Drawing(tmp_path / "out", *inputs, **params)


@pytest.fixture
def draw_records(tmp_path, draw):
    def run(records, **params):
        path = tmp_path / "debug.info"
        path.write_text("".join(json.dumps(record) + "\n" for record in records))
        return draw(path, **params)

    return run


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    return Drawing(tmp_path_factory.mktemp("mixed"), *MIXED)


def test_the_metadata_selects_the_lttng_ust_trace_type(mixed):
    assert (mixed.path / "metadata").read_bytes().startswith(b"/* CTF 1.8 */")
    assert dict(ctf_readers.streams(mixed.path)[0].trace.environment) == {
        "domain": "ust",
        "tracer_name": "lttng-ust",
        "tracer_major": 2,
        "tracer_minor": 13,
    }


def test_the_clock_counts_nanoseconds_from_the_epoch(mixed):
    clock = ctf_readers.streams(mixed.path)[0].cls.default_clock_class
    assert (clock.frequency, clock.offset.seconds, clock.offset.cycles) == (10**9, 0, 0)


def test_addresses_and_ids_are_plain_integers_and_nothing_is_a_real(mixed):
    metadata = (mixed.path / "metadata").read_text()
    for name, count in [("_addr", 4), ("_vpid", 1), ("_vtid", 1)]:
        assert len(re.findall(rf"^\t*integer {{[^}}]*}} {name};", metadata, re.MULTILINE)) == count
    assert "string _procname;" in metadata
    assert "floating_point" not in metadata


def test_only_streams_lie_beside_the_metadata(mixed):
    for name in mixed.streams():
        assert struct.unpack_from("<I", (mixed.path / name).read_bytes()) == (0xC1FC1FC1,)
    assert sorted(os.listdir(mixed.path / "tracecompass")) == ["babelcall.xml", "symbols.map"]


def test_babeltrace_1_reads_the_same_events(mixed):
    def key(event):
        return event.time, event.fields["vtid"]

    assert sorted(ctf_readers.events_1(mixed.path), key=key) == sorted(mixed.events, key=key)


def test_the_snapshot_names_every_function_of_every_process(mixed):
    assert len(mixed.libraries) > 3
    assert all(mixed.shown(each) == each.name for each in mixed.calls)


def test_the_snapshot_gives_a_file_to_sampled_functions_alone(mixed):
    samples = harness.named(harness.events(MIXED[0]), "mojo:sample")
    files = {frame["filename"] or None for sample in samples for frame in sample["frames"]}
    shown = {
        (each.exit["outcome"] == 4, mixed.shown(each, "sourceFileName")) for each in mixed.calls
    }
    # The frame that stands for lost ones has no file either.
    assert shown == {(False, None), (True, None)} | {(True, file) for file in files}
    assert all(mixed.shown(each, "lineNr").isdigit() for each in mixed.calls)


def test_namesakes_get_their_place_and_other_functions_do_not(draw, tmp_path):
    places = [("main", "/a.py"), ("save", "/orders/models.py"), ("save", "/users/models.py")]
    frames = b"".join(profiles.frame(key, *place) for key, place in enumerate(places, 1))
    samples = profiles.sample(1, 2, definitions=frames) + profiles.sample(1, 3)
    (tmp_path / "namesakes.mojo").write_bytes(profiles.header() + samples)
    drawing = draw(tmp_path / "namesakes.mojo")
    assert [(drawing.shown(each), drawing.shown(each, "lineNr")) for each in drawing.calls] == [
        ("save (orders/models.py)", "1"),
        ("save (users/models.py)", "1"),
        ("main", "1"),
    ]


def test_the_history_changes_all_along_the_trace(draw_records):
    drawing = draw_records(call(1, "slow", seconds=2.0))
    times = sorted({time for each in drawing.history.changes.values() for time in each})
    assert (times[0], times[-1]) == (drawing.events[0].time, drawing.events[-1].time)
    assert max(b - a for a, b in zip(times, times[1:], strict=False)) < 1_001_000


def test_the_snapshot_names_more_functions_than_the_calls_last_nanoseconds(draw_records):
    names = [f"f{n}" for n in range(3000)]
    drawing = draw_records([r for n, name in enumerate(names) for r in call(n, name)])
    assert [drawing.shown(each) for each in drawing.calls] == names


def test_the_snapshot_keeps_every_alphabet_and_spells_out_control_characters(draw_records):
    expected = {name: name for name in ("посчитать", "🎉 x", 'a"\\b', "dev/zero", "add")}
    expected |= {"a\nb\x1b\x85": r"a\nb\x1b\u0085", " ": "(unnamed)"}
    drawing = draw_records([r for n, name in enumerate(expected) for r in call(n, name, n)])
    assert [drawing.shown(each) for each in drawing.calls] == list(expected.values())


def test_with_paths_each_process_has_a_one_byte_library_for_each_of_its_functions(draw):
    mixed = draw(*MIXED, names="paths")
    assert not (mixed.path / ".tc-states").exists()
    assert len({pid for pid, _ in mixed.embedded}) > 3
    assert all(mixed.path_of(each) == "/" + each.name.replace("/", r"\x2f") for each in mixed.calls)
    constants = {"memsz": 1, "is_pic": 1, "has_build_id": 0, "has_debug_link": 0}
    libraries = [event.fields for event in mixed.events if event.name == BIN_INFO]
    assert all(constants.items() <= fields.items() for fields in libraries)


def test_one_more_library_comes_at_the_final_time(mixed):
    last = [event for event in mixed.events if event.name == BIN_INFO][-1]
    assert last.time == mixed.events[-1].time
    assert last.fields["baddr"] not in mixed.symbols


def test_it_says_what_to_do_next(mixed):
    for name in ("metadata", "tracecompass/symbols.map", "tracecompass/babelcall.xml"):
        assert f"`{mixed.path / name}`" in mixed.messages
    assert "`.tc-states`" in mixed.messages


@pytest.mark.parametrize("recording", harness.OUROBOROS_FILES)
def test_every_recorded_call_is_drawn(draw, recording):
    required = harness.expected(recording)["required"]
    calls = draw(recording).calls
    outcomes = Counter(each.exit["outcome"] for each in calls)
    assert (outcomes[0] + outcomes[1], outcomes[1]) == (required["calls"], required["raised"])
    drawn = Counter(each.name for each in calls if each.exit["outcome"] <= 1)
    assert drawn == Counter(
        {
            name.encode("ascii", "backslashreplace").decode(): figures["calls"]
            for name, figures in required["functions"].items()
        }
    )


@pytest.mark.parametrize("recording", harness.MOJO_FILES)
def test_a_profile_is_drawn_with_the_functions_that_it_sampled(draw, recording):
    samples = harness.named(harness.events(recording), "mojo:sample")
    sampled = {frame["function"] for sample in samples for frame in sample["frames"]}
    drawing = draw(recording)
    plain = {
        name.removesuffix("()") for name in sampled if PRINTABLE.fullmatch(name) and len(name) < 500
    }
    assert plain <= {each.entry["name"].removesuffix("()") for each in drawing.calls}
    assert bool(drawing.calls) == bool(sampled)


def test_sampled_time_is_drawn_without_bridging_the_gaps_of_cpu_mode(draw):
    recording = harness.DATA / "mojo" / "v3_timeline_cpu.mojo"
    lines = harness.companion(recording, ".collapsed").read_text().splitlines()
    total_us = sum(int(line.rpartition(" ")[2]) for line in lines if line.count(";") >= 2)
    drawn_ns = sum(each.end - each.begin for each in draw(recording).calls if each.depth == 0)
    assert drawn_ns == pytest.approx(total_us * 1000, rel=0.02)


def test_each_task_is_a_named_thread(draw):
    recording = harness.DATA / "mojo" / "v4_synth_tasks.mojo"
    names = {task["name"] for task in harness.expected(recording)["tasks"] if task["name"]}
    assert names and names <= {each.entry["procname"] for each in draw(recording).calls}


def test_a_native_recording_keeps_its_exact_times(draw):
    events = harness.events(LTTNG / "calls")
    entries = harness.named(events, "ouroboros:call_entry")
    drawn = {(each.name, each.begin, each.entry["args"]) for each in draw(LTTNG / "calls").calls}
    assert {(event["function"], event["@time"], event["args"]) for event in entries} <= drawn


def test_discarded_events_are_reported(draw):
    assert "discarded events" in draw(LTTNG / "overflow").messages


def test_arguments_results_and_exceptions_ride_along_as_utf8(draw_records):
    drawing = draw_records(
        [
            entry(1, "outer", args="'é日本'", kwargs="n=1"),
            entry(2, "inner"),
            leave(2, "inner", x="ValueError: ü"),
            leave(1, "outer", r="[1, 2]"),
        ]
    )
    inner, outer = drawing.calls
    assert (outer.entry["args"], outer.entry["kwargs"]) == ("'é日本'", "n=1")
    assert (outer.exit["value"], inner.exit["value"]) == ("[1, 2]", "ValueError: ü")
    assert re.findall(r'outcome = \( "(\w+)"', ctf_readers.text_1(drawing.path)) == [
        "raised",
        "returned",
    ]
    # Trace Compass would read a string as Latin-1.
    metadata = (drawing.path / "metadata").read_text()
    assert set(re.findall(r"encoding = UTF8; } _(\w+)\[", metadata)) == set(
        "args kwargs function symbol value name text".split()
    )


def test_a_call_that_lasts_no_time_gets_one_nanosecond(draw_records):
    leaves = [record for n in range(1, 2001) for record in call(n, "leaf")]
    calls = draw_records([entry(0, "root"), *leaves, leave(0, "root")]).calls
    assert Counter((each.name, each.depth) for each in calls) == {("leaf", 1): 2000, ("root", 0): 1}
    assert {each.end - each.begin for each in calls[:-1]} == {1}


def test_an_orphan_exit_pops_nothing_and_a_hung_call_lasts_to_the_end(draw_records):
    drawing = draw_records([entry(1, "hung"), leave(9, "orphan"), *call(2, "child", 50, 0.002)])
    child, hung = drawing.calls
    assert (child.name, child.depth, hung.name, hung.end) == ("child", 1, "hung", child.end)
    assert '"unfinished"' in ctf_readers.text_1(drawing.path)
    assert "1 exit(s)" in drawing.messages


def test_thread_ids_that_agree_in_32_bits_stay_apart(draw_records):
    threads = [f"7.{2**32 * n + 5}" for n in (1, 2)]
    drawing = draw_records([entry(n, "wait", thread=name) for n, name in enumerate(threads)])
    assert sorted(each.entry["procname"] for each in drawing.calls) == threads
    assert {(each.entry["vpid"], each.depth) for each in drawing.calls} == {(7, 0)}


def test_paths_are_printable_ascii_that_no_tool_can_misread(draw_records):
    expected = {
        "größe": r"gr\u00f6\u00dfe",
        "🎉": r"\U0001f389",
        "a\nffff 1 forged\x1b[2J": r"a\x0affff 1 forged\x1b[2J",
        "--help": "--help",
        "dev/zero": "dev/zero",
        " ": "(unnamed)",
        "add": "add",
    }
    records = [r for n, name in enumerate(expected) for r in call(n, name, n)]
    drawing = draw_records(records, names="paths")
    assert [each.name for each in drawing.calls] == list(expected.values())
    assert [drawing.path_of(each) for each in drawing.calls] == [
        "/" + name.replace("/", r"\x2f") for name in expected.values()
    ]
    # The XML analysis would show `add` as 0xadd.
    assert [each.entry["name"] for each in drawing.calls] == [*[*expected.values()][:-1], "add()"]


def test_only_the_900_costliest_functions_get_a_path(draw_records):
    costs = [n * 7 % 1000 for n in range(1000)]
    records = [r for n, cost in enumerate(costs) for r in call(n, f"cost{cost}", n * 2, cost / 1e6)]
    drawing = draw_records(records, names="paths")
    assert set(drawing.symbols.values()) == {f"cost{cost}" for cost in costs}
    labels = [path for (_, address), path in drawing.embedded.items() if address in drawing.symbols]
    assert labels == [f"/cost{cost}" for cost in range(999, 99, -1)]
    assert "900 costliest of its 1000" in drawing.messages


def test_ten_thousand_threads_share_a_few_streams(draw_records):
    # Each process hangs, so its call ends only when the input does.
    records = []
    for n in range(10_000):
        thread = f"{n + 1}.1"
        records += [entry(f"hung{n}", "hung", n, thread), *call(n, "work", n, thread=thread)]
    drawing = draw_records(records)
    assert len({each.entry["vtid"] for each in drawing.calls}) == 10_000
    assert len({each.end // 10**6 for each in drawing.calls if each.name == "hung"}) == 1
    assert 2 <= len(drawing.streams()) < 10


def test_recursion_50000_deep_stays_nested(draw_records):
    depth = 50_000
    records = [entry(n, "down") for n in range(depth)]
    records += [leave(n, "down") for n in reversed(range(depth))]
    assert [each.depth for each in draw_records(records).calls] == list(reversed(range(depth)))


def test_the_analysis_beside_the_trace_is_the_installed_one(mixed):
    assert (mixed.path / "tracecompass" / "babelcall.xml").read_bytes() == ANALYSIS.read_bytes()


def analyse(events):
    """Applies the XML analysis; counts the (label, depth) of each call that it pushes and pops."""
    provider = ElementTree.parse(ANALYSIS).find("callstack/stateProvider")
    locations = {location.get("id"): location for location in provider.findall("location")}
    handlers = {each.get("eventName"): each[0] for each in provider.findall("eventHandler")}
    stacks, calls = defaultdict(list), Counter()
    for _, name, fields in events:
        if (change := handlers.get(name)) is None:
            continue
        if (field := change.find("if/condition/field")) is not None:
            assert change.find("if/condition/stateValue").get("type") == "null"
            change = change.find("else" if field.get("name") in fields else "then")
        path = tuple(
            part.get("value")
            if part.get("type") == "constant"
            else fields[part.get("value").removeprefix("context._")]
            for part in locations[change.find("stateAttribute").get("value")]
        )
        assert (path[0], len(path), path[-1]) == ("Groups", 4, "CallStack")
        value, stack = change.find("stateValue"), stacks[path]
        if value.get("stack") == "push":
            stack.append(fields[value.get("value")])
        elif stack:
            calls[stack.pop(), len(stack)] += 1
    return calls


def test_the_analysis_draws_this_sinks_traces(mixed):
    assert analyse(mixed.events) == Counter(
        (each.entry["name"], each.depth) for each in mixed.calls
    )


def test_the_analysis_draws_a_raw_native_recording():
    events = ctf_readers.events_2(LTTNG / "calls")
    exits = Counter(e.fields["function"] for e in events if e.name == "ouroboros:call_exit")
    assert Counter(name for name, _ in analyse(events).elements()) == exits


def test_the_analysis_keeps_the_lanes_of_a_converted_file_apart(tmp_path):
    recording = harness.DATA / "ouroboros" / "py_asyncio.debug.info"
    harness.run(recording, *harness.component("sink.calls.ctf", path=tmp_path))
    drawn = Counter(name for name, _ in analyse(ctf_readers.events_2(tmp_path)).elements())
    functions = harness.expected(recording)["required"]["functions"]
    assert drawn == Counter({name: figures["calls"] for name, figures in functions.items()})
