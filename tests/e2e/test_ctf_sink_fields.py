"""sink.calls.ctf with every kind of field."""

import bt2
import ctf_readers
import harness
import pytest
from synthetic import convert


def ranges(*bounds):
    return bt2.UnsignedIntegerRangeSet(bounds)


def enumeration(source, labels):
    result = source.types.create_unsigned_enumeration_field_class(8)
    for label, values in labels.items():
        result.add_mapping(label, values)
    return result


def sequence(source, element, length=None):
    return source.types.create_dynamic_array_field_class(element, length)


def variant(source, selector, options):
    result = source.types.create_variant_field_class(selector)
    for name, arguments in options.items():
        result.append_option(name, *arguments)
    return result


def one_stream(source, members, rows):
    """Yields an event for each row, which is a payload or a function that fills one."""
    stream_class = source.stream_class()
    payload = source.structure(members)
    event_class = stream_class.create_event_class(name="row", payload_field_class=payload)
    stream = source.types().create_stream(stream_class)
    yield source.begin(stream)
    for time, row in enumerate(rows):
        message = source.event(event_class, stream, time, **({} if callable(row) else row))
        if callable(row):
            row(message.event.payload_field)
        yield message
    yield source.end(stream)


@pytest.fixture
def read_back(tmp_path):
    """Converts a scenario, and checks that converting the result again changes no declaration."""

    def read(scenario, reader=ctf_readers.events):
        first, second = tmp_path / "first", tmp_path / "second"
        convert(scenario, first)
        harness.run(first, *harness.component("sink.calls.ctf", path=second))
        events = reader(first)
        assert reader(second) == events
        declarations = [
            (trace / "metadata").read_text().partition("\nstream {")[2] for trace in (first, second)
        ]
        # Babeltrace 2.1 sorts the labels of an enumeration.
        assert sorted(declarations[0].split("\n")) == sorted(declarations[1].split("\n"))
        return [event.fields for event in events]

    return read


def payload_class(trace):
    (event_class,) = ctf_readers.streams(trace)[0].cls.values()
    return event_class.payload_field_class


WIDTHS = [1, 5, 8, 9, 16, 24, 32, 33, 63, 64]
INTEGERS = [
    {f"u{bits}": 0 for bits in WIDTHS} | {f"s{bits}": -(2 ** (bits - 1)) for bits in WIDTHS},
    {f"u{bits}": 2**bits - 1 for bits in WIDTHS}
    | {f"s{bits}": 2 ** (bits - 1) - 1 for bits in WIDTHS},
]


def integers(source):
    members = {f"u{bits}": source.unsigned(bits) for bits in WIDTHS}
    members |= {f"s{bits}": source.signed(bits) for bits in WIDTHS}
    return one_stream(source, members, INTEGERS)


def test_integers_of_every_width_keep_their_extremes(read_back):
    assert read_back(integers) == INTEGERS


def bases(source):
    members = {f"b{n}": source.unsigned(16, preferred_display_base=n) for n in (2, 8, 10, 16)}
    return one_stream(source, members, [dict.fromkeys(members, 300)])


def test_integers_keep_their_display_base(read_back, tmp_path):
    assert read_back(bases) == [{"b2": 300, "b8": 300, "b10": 300, "b16": 300}]
    members = payload_class(tmp_path / "first").values()
    assert [member.field_class.preferred_display_base for member in members] == [2, 8, 10, 16]


def booleans_and_bits(source):
    def fill(payload):
        payload["yes"], payload["no"] = True, False
        payload["few"].value_as_integer = 5
        payload["many"].value_as_integer = 2**63 + 1

    types = source.types
    members = {
        "yes": types.create_bool_field_class(),
        "no": types.create_bool_field_class(),
        "few": types.create_bit_array_field_class(3),
        "many": types.create_bit_array_field_class(64),
    }
    return one_stream(source, members, [fill])


def test_booleans_and_bit_arrays_become_integers(read_back):
    assert read_back(booleans_and_bits) == [{"yes": 1, "no": 0, "few": 5, "many": 2**63 + 1}]


REALS = [
    {"single": -1.5, "double": 0.1 + 0.2},
    {"single": float("inf"), "double": 5e-324},
    {"single": 2.0**-149, "double": -1.7976931348623157e308},
]


def reals(source):
    members = {
        "single": source.types.create_single_precision_real_field_class(),
        "double": source.types.create_double_precision_real_field_class(),
    }
    return one_stream(source, members, REALS)


def test_reals_keep_every_bit(read_back, tmp_path):
    assert read_back(reals, ctf_readers.events_2) == REALS
    # Babeltrace 1.5 prints six digits.
    assert ctf_readers.events_1(tmp_path / "first")[0].fields == {"single": -1.5, "double": 0.3}


STRINGS = [{"text": text} for text in ["word", "", "é 日本 🎉", "a\nb\t\\", "", "x" * 600_000, "z"]]


def strings(source):
    return one_stream(source, {"text": source.string()}, STRINGS)


def test_strings_may_be_empty_or_larger_than_a_packet(read_back):
    assert read_back(strings) == STRINGS


LABELS = {
    'say "hi" \\ \n\t\x01 é */': [(-(2**63), -2)],
    "struct": [(-1, -1), (5, 9)],
    "overlap": [(7, 2**63 - 1)],
}


def enumerations(source):
    signed = source.types.create_signed_enumeration_field_class(64)
    for label, bounds in LABELS.items():
        signed.add_mapping(label, bt2.SignedIntegerRangeSet(bounds))
    members = {
        "signed": signed,
        "unmapped": enumeration(source, {"one": ranges((1, 1))}),
        "empty": enumeration(source, {}),
    }
    return one_stream(source, members, [{"signed": n, "unmapped": 2, "empty": 3} for n in (-5, 8)])


def test_enumerations_keep_their_labels_and_ranges(read_back, tmp_path):
    assert read_back(enumerations) == [{"signed": n, "unmapped": 2, "empty": 3} for n in (-5, 8)]
    mappings = payload_class(tmp_path / "first")["signed"].field_class
    assert {
        label: sorted((bounds.lower, bounds.upper) for bounds in mapping.ranges)
        for label, mapping in mappings.items()
    } == LABELS


NAMES = {
    "a-b": "a_b_2",
    "a_b": "a_b",
    "a b": "a_b_3",
    "struct": "struct",
    "_x": "_x",
    "x": "x",
    "1st": "1st",
    "é": "__",
    "Bool": "Bool",
    "uint8_t": "uint8_t",
    "timestamp": "timestamp",
    "x; }; evil": "x_____evil",
}


def names(source):
    members = {name: source.unsigned(8) for name in NAMES}
    return one_stream(source, members, [{name: n for n, name in enumerate(NAMES)}])


def test_names_become_distinct_identifiers(read_back):
    assert read_back(names) == [{name: n for n, name in enumerate(NAMES.values())}]


ARRAYS = {
    "grid": [[1, 2, 3], [4, 5, 6]],
    "none": [],
    "size": 2,
    "sized": ["a", ""],
    "_free_length": 77,
    "free": [{"x": 1, "nothing": {}}, {"x": 2, "nothing": {}}],
    "ragged": [[1], [], [2, 3]],
}


def arrays(source):
    static = source.types.create_static_array_field_class
    size = source.unsigned(8)
    point = source.structure({"x": source.signed(16), "nothing": source.structure({})})
    members = {
        "grid": static(static(source.unsigned(8), 3), 2),
        "none": static(source.string(), 0),
        "size": size,
        "sized": sequence(source, source.string(), size),
        "_free_length": source.unsigned(8),
        "free": sequence(source, point),
        "ragged": sequence(source, sequence(source, source.unsigned(8))),
    }
    return one_stream(source, members, [ARRAYS])


def test_arrays_gain_a_length_field_only_if_they_have_none(read_back):
    ragged = [{"length": len(row), "value": row} for row in ARRAYS["ragged"]]
    added = {"_free_length_2": 2, "_ragged_length": 3, "ragged": ragged}
    assert read_back(arrays) == [ARRAYS | added]


DISTANT = {
    "head": {"width": 2},
    "height": 1,
    "matrix": [[7, 8]],
    "rows": [{"size": 1, "near": [5], "inner": {"far": [6]}}],
}


def distant_lengths(source):
    width, height, size = source.unsigned(8), source.unsigned(8), source.unsigned(8)
    inner = source.structure({"far": sequence(source, source.unsigned(8), size)})
    row = {"size": size, "near": sequence(source, source.unsigned(8), size), "inner": inner}
    members = {
        "head": source.structure({"width": width}),
        "height": height,
        "matrix": sequence(source, sequence(source, source.unsigned(8), width), height),
        "rows": sequence(source, source.structure(row), height),
    }
    return one_stream(source, members, [DISTANT])


def test_a_length_that_readers_cannot_reach_is_repeated(read_back):
    row = {"size": 1, "near": [5], "inner": {"_far_length": 1, "far": [6]}}
    assert read_back(distant_lengths) == [DISTANT | {"rows": [row]}]


def variants(source):
    def options():
        return {
            "number": (source.signed(8), ranges((0, 3), (9, 9))),
            "string": (source.string(), ranges((4, 4))),
        }

    def row(selector, index, value):
        def fill(payload):
            for name in ("matching", "other", "integer"):
                payload[name] = selector
            for name in ("a", "b", "c", "d"):
                payload[name].selected_option_index = index
                payload[name].value = value

        return fill

    matching = enumeration(source, {"_string": ranges((4, 4)), "number": ranges((9, 9), (0, 3))})
    other = enumeration(source, {"low": ranges((0, 4)), "high": ranges((5, 9))})
    integer = source.unsigned(8)
    members = {
        "matching": matching,
        "other": other,
        "integer": integer,
        "a": variant(source, matching, options()),
        "b": variant(source, other, options()),
        "c": variant(source, integer, options()),
        "d": variant(source, None, {"x-y": (source.signed(8),), "_z": (source.string(),)}),
    }
    return one_stream(source, members, [row(9, 0, -7), row(4, 1, "text")])


def test_variants_gain_a_tag_unless_their_selector_names_the_options(read_back):
    assert read_back(variants) == [
        dict.fromkeys(["matching", "other", "integer"], selector)
        | dict.fromkeys(["_b_tag", "_c_tag", "_d_tag"], index)
        | dict.fromkeys("abc", {option: value})
        | {"d": {renamed: value}}
        for selector, index, option, renamed, value in [
            (9, 0, "number", "x_y", -7),
            (4, 1, "string", "_z", "text"),
        ]
    ]


def options(source):
    def absent(payload):
        payload["present"] = False
        payload["free"].has_field = payload["chosen"].has_field = False

    def present(payload):
        payload["present"] = True
        payload["free"].value = "here"
        payload["chosen"].value = [1, 2]

    types = source.types
    flag = types.create_bool_field_class()
    members = {
        "present": flag,
        "free": types.create_option_without_selector_field_class(source.string()),
        "chosen": types.create_option_with_bool_selector_field_class(
            sequence(source, source.unsigned(8)), flag
        ),
    }
    return one_stream(source, members, [absent, present])


def test_options_become_variants(read_back):
    none, chosen = {"none": {}}, {"some": {"length": 2, "value": [1, 2]}}
    assert read_back(options) == [
        {"present": 0, "_free_tag": 0, "free": none, "_chosen_tag": 0, "chosen": none},
        {
            "present": 1,
            "_free_tag": 1,
            "free": {"some": "here"},
            "_chosen_tag": 1,
            "chosen": chosen,
        },
    ]


def contexts(source):
    in_packet, in_common, in_specific = (source.unsigned(8) for _ in range(3))
    packet_context = {"cpu_id": in_packet, "content_size": source.string()}
    stream_class = source.stream_class(
        supports_packets=True,
        packet_context_field_class=source.structure(packet_context),
        event_common_context_field_class=source.structure({"vtid": in_common}),
    )
    lengths = {"a": in_packet, "b": in_common, "c": in_specific}
    event_class = stream_class.create_event_class(
        name="all",
        specific_context_field_class=source.structure({"own": in_specific}),
        payload_field_class=source.structure(
            {name: sequence(source, source.signed(8), size) for name, size in lengths.items()}
        ),
    )
    bare_class = stream_class.create_event_class(name="bare")
    stream = source.types().create_stream(stream_class)
    yield source.begin(stream)
    for n in (1, 2):
        packet = stream.create_packet()
        packet.context_field["cpu_id"], packet.context_field["content_size"] = n, "x" * n
        yield source.begin_packet(packet)
        message = source.event(event_class, packet, n, a=[-1] * n, b=[-2] * 3, c=[])
        message.event.common_context_field["vtid"] = 3
        message.event.specific_context_field["own"] = 0
        yield message
        message = source.event(bare_class, packet, n)
        message.event.common_context_field["vtid"] = 4
        yield message
        yield source.end_packet(packet)
    yield source.end(stream)


def test_contexts_are_kept_and_may_hold_lengths(read_back):
    assert read_back(contexts) == [
        {"cpu_id": n, "content_size_2": "x" * n} | rest
        for n in (1, 2)
        for rest in (
            {"vtid": 3, "own": 0, "_a_length": n, "a": [-1] * n, "b": [-2] * 3, "c": []},
            {"vtid": 4},
        )
    ]
