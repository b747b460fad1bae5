"""The provider's recordings in Babelcall's own components."""

import contextlib
import json
import re
import subprocess
from collections import Counter

import pytest
from harness import BUILD, DATA, component, events, run, start
from lttng import TIMEOUT, session_daemon, tell
from waiting import wait_until

pytest_plugins = ["lttng"]

STEPPER = BUILD / "tests" / "provider" / "stepper"
WORKLOAD = BUILD / "tests" / "provider" / "workload"
LIVE_SOURCE = "source.ctf.lttng-live"


def payload_classes(path):
    """For each event class, its members in order, each with its type and any mappings."""
    details = run(path, *component("sink.text.details", with_data=False)).stdout.decode()
    classes = {}
    for name, body in re.findall(r"^    Event class `(.*?)`.*\n((?:      .*\n)*)", details, re.M):
        classes[name] = re.findall(r"^ {8}(\w+): (.*(?:\n {10}.*)*)", body, re.M)
    return classes


@pytest.mark.parametrize("name", ["ouroboros:call_entry", "ouroboros:call_exit"])
def test_the_source_begins_each_event_with_the_providers_fields(sessiond, tmp_path, name):
    with sessiond.recording(tmp_path):
        sessiond.run(STEPPER, input="add 1\n")
    native = payload_classes(tmp_path)[name]

    assert len(native) == 6
    assert payload_classes(DATA / "ouroboros" / "cpp_threads.debug.info")[name][:6] == native


def test_a_recording_is_reported_as_the_program_counted_it(sessiond, tmp_path):
    with sessiond.recording(tmp_path):
        made = json.loads(sessiond.run(WORKLOAD))
    report = json.loads(run(tmp_path, *component("sink.calls.report", format="json")).stdout)

    assert (report["calls"], report["raised"]) == (made["calls"], made["raised"])
    assert (report["orphan_exits"], report["discarded"]) == (0, 0)
    assert [call["function"] for call in report["in_flight"]] == made["in_flight"]


def test_a_report_counts_what_lttng_discarded():
    trace = DATA / "lttng" / "overflow"
    emitted = json.loads(trace.with_suffix(".expected.json").read_text())["events_emitted"]
    report = json.loads(run(trace, *component("sink.calls.report", format="json")).stdout)
    assert report["discarded"] == emitted - len(events(trace)) > 0


@contextlib.contextmanager
def two_machines_read_live(relayd, sink, has_heard_from=None):
    """Two programs, each with its own session daemon, make 300 and 200 calls. They run until the
    block ends, and the reader ends when their recordings do. Gives the reader and their threads."""
    with (
        session_daemon() as one,
        session_daemon() as other,
        one.recording(mode=relayd.live_mode(), name="here") as here,
        other.recording(mode=relayd.live_mode(), name="there") as there,
        one.start(STEPPER) as first,
        other.start(STEPPER) as second,
    ):
        threads = ["{0}.{0}".format(tell(stepper, None)) for stepper in (first, second)]
        sources = []
        for url in (relayd.url(here), relayd.url(there)):
            sources += component(LIVE_SOURCE, inputs=[url], session_not_found_action="end")
        reader = start(*sources, *sink, stderr=subprocess.PIPE, text=True)
        # A live reader gets only what is recorded after it has attached.
        wait_until(lambda: relayd.readers() == 2 or reader.poll() is not None, "it attached")

        def is_heard():
            for stepper in (first, second):
                tell(stepper, "enter")
                tell(stepper, "leave")
            return has_heard_from(threads) or reader.poll() is not None

        # The relay daemon counts a reader some time before that has opened its streams.
        if has_heard_from:
            wait_until(is_heard, "it read from both")
        tell(first, "add 300")
        tell(second, "add 200")
        yield reader, threads
    errors = reader.communicate(timeout=TIMEOUT)[1]
    assert reader.returncode == 0, errors


def test_live_calls_reach_debug_info_while_the_programs_run(relayd, tmp_path):
    output = tmp_path / "debug.info"

    def written(function):
        lines = output.read_bytes().split(b"\n")[:-1] if output.exists() else []
        records = map(json.loads, lines)
        return Counter(each.get("th", "exits") for each in records if each["fn"] == function)

    def has_heard_from(threads):
        return written("nest").keys() >= set(threads)

    sink = component("sink.ouroboros.file", path=output)
    with two_machines_read_live(relayd, sink, has_heard_from) as (reader, threads):
        expected = {threads[0]: 300, threads[1]: 200, "exits": 500}
        wait_until(lambda: written("add") == expected or reader.poll() is not None, "they arrived")
    assert written("add") == expected


def test_live_calls_are_written_as_the_relay_daemon_stored_them(relayd, tmp_path):
    sink = component("sink.calls.ctf", path=tmp_path / "copy")
    with two_machines_read_live(relayd, sink) as (_, threads):
        pass
    copied = events(tmp_path / "copy")

    assert Counter(event["thread"] for event in copied) == {threads[0]: 600, threads[1]: 400}
    assert copied == events(relayd.path)


def test_live_calls_are_reported(relayd, tmp_path):
    sink = component("sink.calls.report", format="json", path=tmp_path / "report.json")
    with two_machines_read_live(relayd, sink):
        pass
    report = json.loads((tmp_path / "report.json").read_text())
    assert (report["calls"], report["orphan_exits"], report["in_flight"]) == (500, 0, [])
