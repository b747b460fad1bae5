"""What Babeltrace 2.1 adds: CTF 2, and version 1 of the message interchange protocol (MIP)."""

import json
import struct

import ctf_readers
import harness
import pytest

pytestmark = pytest.mark.skipif(not ctf_readers.HAS_MIP_1, reason="needs Babeltrace 2.1")

RECORDINGS = [
    harness.DATA / "mojo" / "v4_synth_tasks.mojo",
    harness.DATA / "ouroboros" / "mixed_concurrent.debug.info",
]


def own_fields(events):
    """Without the lengths that the stock sink adds."""
    return [{k: v for k, v in event.items() if not k.endswith("_len")} for event in events]


@pytest.mark.parametrize("recording", RECORDINGS)
def test_both_protocol_versions_give_the_same_events(recording):
    old, new = (harness.events(recording, f"--allowed-mip-versions={mip}") for mip in (0, 1))
    assert old and old == new


@pytest.mark.parametrize("recording", RECORDINGS)
def test_the_stock_sink_writes_ctf_2_that_our_sinks_read(recording, tmp_path):
    stock, ours = tmp_path / "stock", tmp_path / "ours"
    harness.run(recording, "-o", "ctf", "-w", stock)
    (metadata,) = stock.rglob("metadata")
    assert metadata.read_bytes().startswith(b"\x1e")
    harness.run(stock, *harness.component("sink.calls.ctf", path=ours))
    original = harness.events(recording)
    assert own_fields(harness.events(ours)) == original
    assert len(ctf_readers.events_1(ours)) == len(original)


@pytest.mark.parametrize("mip", [0, 1])
def test_an_lttng_trace_keeps_its_clock_under_both_protocol_versions(mip, tmp_path):
    original = harness.DATA / "lttng" / "calls"
    options = harness.component("sink.calls.ctf", path=tmp_path)
    harness.run(original, f"--allowed-mip-versions={mip}", *options)
    clock = (tmp_path / "metadata").read_text().partition("\nclock {")[2].partition("};")[0]
    (uuid,) = [line for line in clock.splitlines() if "uuid" in line]
    assert uuid.encode() in (original / "metadata").read_bytes()
    assert ctf_readers.text_1(tmp_path) == ctf_readers.text_1(original)


def fixed(kind, bits=8, **more):
    return {"type": f"fixed-length-{kind}", "length": bits, "byte-order": "little-endian"} | more


def structure(**members):
    classes = [{"name": name, "field-class": member} for name, member in members.items()]
    return {"type": "structure", "member-classes": classes}


def location(*path):
    return {"origin": "event-record-payload", "path": path}


def blob(*path):
    return {"type": "dynamic-length-blob", "length-field-location": location(*path)}


def sequence(element, *path):
    return {
        "type": "dynamic-length-array",
        "element-field-class": element,
        "length-field-location": location(*path),
    }


def variant(path, *options):
    return {
        "type": "variant",
        "selector-field-location": location(*path),
        "options": [
            {"selector-field-ranges": [[n, n]], "field-class": option}
            for n, option in enumerate(options)
        ],
    }


BYTE = fixed("unsigned-integer")


@pytest.fixture
def convert(tmp_path):
    """Writes a CTF 2 trace of one event, converts it, and gives the fields that come back."""

    def run(payload, data):
        time = fixed("unsigned-integer", 64, roles=["default-clock-timestamp"])
        end = fixed("unsigned-integer", 64, roles=["packet-end-default-clock-timestamp"])
        fragments = [
            {"type": "preamble", "version": 2},
            {"type": "trace-class"},
            {"type": "clock-class", "id": "c", "frequency": 10**9, "origin": "unix-epoch"},
            {
                "type": "data-stream-class",
                "default-clock-class-id": "c",
                "packet-context-field-class": structure(begin=time, end=end),
                "event-record-header-field-class": structure(time=time),
            },
            {"type": "event-record-class", "name": "sample", "payload-field-class": payload},
        ]
        source = tmp_path / "in"
        source.mkdir()
        (source / "metadata").write_text("".join(f"\x1e{json.dumps(f)}\n" for f in fragments))
        (source / "stream").write_bytes(struct.pack("<3Q", 40, 50, 42) + data)
        harness.run(source, *harness.component("sink.calls.ctf", path=tmp_path / "out"))
        (event,) = ctf_readers.events(tmp_path / "out")
        assert (event.time, event.name) == (42, "sample")
        return event.fields

    return run


def test_blobs_become_arrays_of_bytes(convert):
    static = {"type": "static-length-blob", "length": 3}
    payload = structure(a=static, size=BYTE, b=blob("size"), none=BYTE, c=blob("none"))
    fields = convert(payload, bytes([0, 255, 7, 2, 8, 0, 0]))
    assert fields == {"a": [0, 255, 7], "size": 2, "b": [8, 0], "none": 0, "c": []}


def test_flags_become_labels_of_single_bits(convert, tmp_path):
    bit_map = fixed("bit-map", 16, flags={"low": [[0, 0]], "high": [[8, 9]]})
    assert convert(structure(mode=bit_map), bytes([1, 2])) == {"mode": 0x201}
    (event_class,) = ctf_readers.streams(tmp_path / "out")[0].cls.values()
    mappings = event_class.payload_field_class["mode"].field_class
    assert {
        label: sorted(bounds.lower for bounds in mapping.ranges)
        for label, mapping in mappings.items()
    } == {"low": [1], "high": [0x100, 0x200]}


def test_locations_are_followed_through_structures_and_arrays(convert):
    row = structure(size=BYTE, cells=sequence(BYTE, "rows", "size"))
    payload = structure(head=structure(count=BYTE), rows=sequence(row, "head", "count"))
    assert convert(payload, bytes([2, 1, 9, 0])) == {
        "head": {"count": 2},
        "rows": [{"size": 1, "cells": [9]}, {"size": 0, "cells": []}],
    }


def test_a_length_that_lies_in_whichever_option_was_chosen_is_repeated(convert):
    sizes = variant(["kind"], BYTE, fixed("unsigned-integer", 16))
    payload = structure(kind=BYTE, size=sizes, items=sequence(BYTE, "size"))
    assert convert(payload, bytes([1, 2, 0, 5, 6])) == {
        "kind": 1,
        "_size_tag": 1,
        "size": {"unnamed_2": 2},
        "_items_length": 2,
        "items": [5, 6],
    }


def test_optional_variable_length_and_utf16_fields_are_kept(convert):
    text = {"type": "null-terminated-string", "encoding": "utf-16le"}
    optional = {"type": "optional", "selector-field-location": location("on"), "field-class": text}
    number = {"type": "variable-length-signed-integer"}
    payload = structure(on=fixed("boolean"), text=optional, number=number)
    fields = convert(payload, b"\x01" + "é\0".encode("utf-16le") + b"\x80\x7f")
    assert fields == {"on": 1, "_text_tag": 1, "text": {"some": "é"}, "number": -128}
