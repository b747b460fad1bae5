"""Reads the output of sink.calls.trace-event."""

import json
from collections import Counter, defaultdict
from decimal import Decimal

from harness import component, run


class Trace:
    """The sink's output. Fails unless slices nest, at rising times, on named threads."""

    def __init__(self, *inputs, status=0):
        result = run(*inputs, *component("sink.calls.trace-event"), status=status)
        self.text, self.messages = result.stdout.decode(), result.stderr
        document = json.loads(self.text, parse_float=Decimal)
        self.is_complete = document["otherData"]["complete"]
        self.start = int(document["otherData"]["start_ns"])
        self.events = document["traceEvents"]
        self.processes, self.threads, self.slices = {}, {}, []
        stacks, times = defaultdict(list), defaultdict(lambda: -1)
        for event in self.events:
            row = event["pid"], event["tid"]
            if event["ph"] == "M" and event["name"] == "process_name":
                self.processes[event["pid"]] = event["args"]["name"]
            elif event["ph"] == "M":
                self.threads[row] = event["args"]["name"]
            elif event["ph"] in "BE":
                # Among equal times, speedscope ignores the order of the file.
                assert event["pid"] in self.processes and event["ts"] > times[row]
                times[row] = event["ts"]
                if event["ph"] == "B":
                    place = {"thread": self.threads[row], "depth": len(stacks[row])}
                    stacks[row].append({"args": {}} | event | place)
                    self.slices.append(stacks[row][-1])
                else:
                    begun = stacks[row].pop()
                    assert begun["name"] == event["name"]
                    begun["dur"] = event["ts"] - begun["ts"]
                    begun["args"] |= event.get("args", {})
        assert not any(stacks.values())

    def phase(self, letter):
        return [event for event in self.events if event["ph"] == letter]

    def outcomes(self):
        return Counter(item["args"].get("outcome") for item in self.slices)
