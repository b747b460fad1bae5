"""Reads CTF with Babeltrace 2 and with Babeltrace 1.5, neither of which shares code with us."""

import re
import struct
import subprocess
from typing import NamedTuple
from uuid import UUID

import bt2
import harness
from bt2 import native_bt

HAS_MIP_1 = bt2.get_maximal_mip_version() >= 1


class Event(NamedTuple):
    time: int | None
    name: str
    # The fields of the packet context, the two event contexts and the payload.
    fields: dict


def plain(field):
    """A field as Python's own types. A variant becomes {option: value}."""
    if isinstance(field, bt2._StructureFieldConst):
        return {name: plain(member) for name, member in field.items()}
    if isinstance(field, bt2._ArrayFieldConst):
        return [plain(element) for element in field]
    if isinstance(field, bt2._VariantFieldConst):
        option = list(field.cls.values())[field.selected_option_index]
        return {option.name: plain(field.selected_option)}
    if isinstance(field, bt2._StringFieldConst):
        # Before 2.0.5, an empty string keeps an earlier event's text but has the right length.
        return str(field) if native_bt.field_string_get_length(field._ptr) else ""
    return float(field) if isinstance(field, bt2._RealFieldConst) else int(field)


def messages(path):
    return bt2.TraceCollectionMessageIterator(str(path))


def events_2(path):
    found = []
    for message in messages(path):
        if isinstance(message, bt2._EventMessageConst):
            event = message.event
            fields = {}
            for scope in (
                event.packet.context_field,
                event.common_context_field,
                event.specific_context_field,
                event.payload_field,
            ):
                fields |= {} if scope is None else plain(scope)
            has_clock = event.stream.cls.default_clock_class is not None
            time = message.default_clock_snapshot.ns_from_origin if has_clock else None
            found.append(Event(time, event.name, fields))
    return found


def streams(path):
    kind = bt2._StreamBeginningMessageConst
    return [message.stream for message in messages(path) if isinstance(message, kind)]


def uuid_of(trace_or_clock):
    return UUID(trace_or_clock.uid) if HAS_MIP_1 else trace_or_clock.uuid


def losses(path):
    """Each as (what was lost, how many, from when, until when)."""
    kinds = {
        bt2._DiscardedEventsMessageConst: "events",
        bt2._DiscardedPacketsMessageConst: "packets",
    }
    return [
        (
            kinds[type(message)],
            message.count,
            message.beginning_default_clock_snapshot.value,
            message.end_default_clock_snapshot.value,
        )
        for message in messages(path)
        if type(message) in kinds
    ]


def packet_times(path):
    kinds = (bt2._PacketBeginningMessageConst, bt2._PacketEndMessageConst)
    return [m.default_clock_snapshot.value for m in messages(path) if isinstance(m, kinds)]


def text_1(path):
    """What Babeltrace 1.5 prints."""
    result = subprocess.run(
        ["babeltrace", "--clock-seconds", "--no-delta", "--fields=loglevel", path],
        capture_output=True,
        timeout=harness.TIMEOUT,
    )
    assert result.returncode == 0 and b"[error]" not in result.stderr, result.stderr
    return result.stdout.decode()


class TextParser:
    """Babeltrace 1.5 escapes nothing, so a string ends at a quote that punctuation follows."""

    HEADING = re.compile(r"(?:\[ *(\d+)\.(\d{9})\] )?(?:TRACE_\w+ \(\d+\) )?(\S+): ?")
    STRING = re.compile(r'"(.*?)"(?=, (?:\w+|\[\d+\]) = | \}+(?:[,\n]| [\]}])| \][, ])', re.DOTALL)
    ENUMERATION = re.compile(r"\( .*? : container = (\S+) \)", re.DOTALL)
    NUMBER = re.compile(r"[-+.\w]+")
    KEY = re.compile(r",? (?:(\w+|\[\d+\]) = )?")
    CLOSING = re.compile(r" [\]}]")
    SCOPE = re.compile(r"(?:, )?(?=\{)")
    LINE_END = re.compile(r" ?\n")

    def __init__(self, text):
        self.text = text
        self.position = 0

    def take(self, pattern):
        match = pattern.match(self.text, self.position)
        self.position = match.end() if match else self.position
        return match

    def value(self):
        opening = self.text[self.position]
        if opening in "{[":
            self.position += 1
            items = []
            while not self.take(self.CLOSING):
                items.append((self.take(self.KEY)[1], self.value()))
            return [value for _, value in items] if opening == "[" else dict(items)
        if opening == '"':
            return self.take(self.STRING)[1]
        number = self.take(self.ENUMERATION)[1] if opening == "(" else self.take(self.NUMBER)[0]
        if re.fullmatch(r"0\d+", number):
            return int(number, 8)
        return int(number, 0) if re.fullmatch(r"-?\d+|0[xb]\w+", number) else float(number)

    def events(self):
        while self.position < len(self.text):
            seconds, nanoseconds, name = self.take(self.HEADING).groups()
            fields = {}
            while self.take(self.SCOPE):
                fields |= self.value()
            assert self.take(self.LINE_END), self.text[self.position :][:100]
            yield Event(seconds and int(seconds + nanoseconds), name, fields)


def events_1(path):
    return list(TextParser(text_1(path)).events())


def events(path):
    """The events, on which both readers must agree."""
    found = events_2(path)
    assert events_1(path) == found
    return found


def counts(path):
    """The field `n` of each event."""
    return [event.fields["n"] for event in events(path)]


class IndexEntry(NamedTuple):
    offset: int
    packet_bits: int
    content_bits: int
    begin: int
    end: int
    discarded_events: int
    stream_class: int
    stream: int
    sequence_number: int


def index_of(stream_file):
    """Decodes LTTng's index format, version 1.1."""
    data = (stream_file.parent / "index" / f"{stream_file.name}.idx").read_bytes()
    assert struct.unpack_from(">4I", data) == (0xC1F1DCC1, 1, 1, 72)
    return [IndexEntry(*values) for values in struct.iter_unpack(">9Q", data[16:])]
