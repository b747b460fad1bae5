"""Synthesizes debug.info files, and checks the timeline of any."""

import json
from collections import defaultdict
from datetime import UTC, datetime, timedelta

START = datetime(2026, 3, 1, 12)
MS = 1_000_000


def stamp(time):
    """`t` for a datetime, or for milliseconds from START."""
    time = time if isinstance(time, datetime) else START + timedelta(milliseconds=time)
    return time.isoformat(timespec="milliseconds")


def nanoseconds(time):
    """The instant of a `t` in UTC."""
    if time.startswith("uptime+"):
        return round(float(time[7:]) * 1000) * MS
    return round(datetime.fromisoformat(time).replace(tzinfo=UTC).timestamp() * 1000) * MS


def entry(call_id, time=0, fn="f", th="1.1", a="", k=""):
    return {"p": "in", "t": stamp(time), "id": str(call_id), "ci": -1, "th": th, "fn": fn} | {
        "a": a,
        "k": k,
    }


def leave(call_id, d=0.000001, fn="f", **outcome):
    return {"p": "out", "id": str(call_id), "fn": fn, **(outcome or {"r": "None"}), "d": d}


def call(call_id, time=0, d=0.000001, fn="f", **fields):
    return [entry(call_id, time, fn, **fields), leave(call_id, d, fn)]


def text_of(records):
    return "".join(json.dumps(record, separators=(",", ":")) + "\n" for record in records)


def write(directory, records, name="debug.info"):
    path = directory / name
    path.write_text(text_of(records))
    return path


def pair(events):
    """(entry, exit) for each call. Fails unless calls nest within their thread and lane."""
    stacks, pairs = defaultdict(list), []
    for event in events:
        if event["@name"] == "ouroboros:call_entry":
            stacks[event["thread"], event["lane"]].append(event)
        elif event["@name"] == "ouroboros:call_exit" and event["thread"]:
            opened = stacks[event["thread"], event["lane"]].pop()
            assert opened["call_id"] == event["call_id"]
            pairs.append((opened, event))
    return pairs, [event for stack in stacks.values() for event in stack]
