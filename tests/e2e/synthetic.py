"""Feeds sink.calls.ctf with messages that Babeltrace's Python bindings make.

A scenario is a generator function that takes a Source and yields messages. It runs in a process of
its own, which can be killed, and which loads the sanitizers as babeltrace2 does.
"""

import importlib
import json
import subprocess
import sys

import bt2
import harness

# A scenario yields this instead of a message to say that it has nothing for now.
IDLE = None


class Source:
    """Shorthands for a scenario."""

    def __init__(self, iterator):
        self.iterator = iterator
        self.types = iterator._component._create_trace_class(
            assigns_automatic_stream_class_id=False
        )
        self.next_id = 0

    def clock(self, **options):
        return self.iterator._component._create_clock_class(**options)

    def stream_class(self, **options):
        options.setdefault("id", self.next_id)
        options.setdefault("default_clock_class", self.clock())
        self.next_id += 1
        return self.types.create_stream_class(**options)

    def structure(self, members):
        structure = self.types.create_structure_field_class()
        for name, member in members.items():
            structure.append_member(name, member)
        return structure

    def unsigned(self, bits=64, **options):
        return self.types.create_unsigned_integer_field_class(bits, **options)

    def signed(self, bits=64, **options):
        return self.types.create_signed_integer_field_class(bits, **options)

    def string(self):
        return self.types.create_string_field_class()

    def counter_class(self, stream_class, name="count", **options):
        """An event class with one integer, `n`."""
        payload = self.structure({"n": self.unsigned()})
        return stream_class.create_event_class(name=name, payload_field_class=payload, **options)

    def begin(self, stream, *time):
        return self.iterator._create_stream_beginning_message(stream, *time)

    def end(self, stream, *time):
        return self.iterator._create_stream_end_message(stream, *time)

    def begin_packet(self, packet, *time):
        return self.iterator._create_packet_beginning_message(packet, *time)

    def end_packet(self, packet, *time):
        return self.iterator._create_packet_end_message(packet, *time)

    def lose_events(self, stream, count, *times):
        return self.iterator._create_discarded_events_message(stream, count, *times)

    def lose_packets(self, stream, count, *times):
        return self.iterator._create_discarded_packets_message(stream, count, *times)

    def event(self, event_class, parent, time=None, /, **payload):
        message = self.iterator._create_event_message(event_class, parent, time)
        for name, value in payload.items():
            message.event.payload_field[name] = value
        return message


def convert(scenario, path, *args, status=0, **options):
    """Runs a scenario into sink.calls.ctf, and returns what was written to standard error."""
    job = [scenario.__module__, scenario.__name__, args, str(path)]
    result = subprocess.run(
        [sys.executable, __file__, json.dumps(job)],
        # Python itself leaks.
        env=harness.environment(ASAN_OPTIONS=f"{harness.ASAN_OPTIONS}:detect_leaks=0"),
        stderr=subprocess.PIPE,
        text=True,
        timeout=harness.TIMEOUT,
        **options,
    )
    assert result.returncode == status, result.stderr
    return result.stderr


def run_graph(module, function, args, path):
    scenario = getattr(importlib.import_module(module), function)

    class Iterator(bt2._UserMessageIterator):
        def __init__(self, config, port):
            self.messages = scenario(Source(self), *args)

        def __next__(self):
            message = next(self.messages)
            if message is IDLE:
                raise bt2.TryAgain
            return message

    class Component(bt2._UserSourceComponent, message_iterator_class=Iterator):
        def __init__(self, config, params, obj):
            self._add_output_port("out")

    graph = bt2.Graph()
    source = graph.add_component(Component, "source")
    sink = graph.add_component(
        bt2.find_plugin("calls").sink_component_classes["ctf"],
        "sink",
        {"path": path},
        logging_level=bt2.LoggingLevel.WARNING,
    )
    graph.connect_ports(source.output_ports["out"], sink.input_ports["in"])
    while True:
        try:
            graph.run()
            return
        except bt2.TryAgain:
            continue


if __name__ == "__main__":
    run_graph(*json.loads(sys.argv[1]))
