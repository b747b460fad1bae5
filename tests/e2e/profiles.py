"""Synthesizes MOJO files from the format's description."""


def varint(number):
    magnitude = abs(number)
    groups = [magnitude & 0x3F | (0x40 if number < 0 else 0)]
    magnitude >>= 6
    while magnitude:
        groups.append(magnitude & 0x7F)
        magnitude >>= 7
    return bytes([group | 0x80 for group in groups[:-1]] + groups[-1:])


def event(event_id, *fields):
    encoded = (field.encode() if isinstance(field, str) else field for field in fields)
    return bytes([event_id]) + b"".join(
        field + b"\0" if isinstance(field, bytes) else varint(field) for field in encoded
    )


def header(version=3, mode="wall"):
    return b"MOJ" + varint(version) + event(1, "interval", "1000") + event(1, "mode", mode)


def stack(thread="main", pid=1):
    return event(2, pid, 0, thread)


def frame(key, function, filename="a.py"):
    """Defines a frame, with its strings."""
    return (
        event(11, 2 * key + 2, filename)
        + event(11, 2 * key + 3, function)
        + event(3, key, 2 * key + 2, 2 * key + 3, 1, 1, 0, 0)
    )


def references(*keys):
    return b"".join(event(5, key) for key in keys)


def sample(*keys, thread="main", pid=1, time=1000, definitions=b""):
    return stack(thread, pid) + definitions + references(*keys) + event(9, time)
