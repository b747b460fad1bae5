"""Adds up the output of mojo2austin, to give figures that owe nothing to Babelcall."""

from collections import Counter

from views import mojo2austin_samples


def stacks(path):
    """([(file, function, line), ...], weight) per sample, in nanoseconds or in bytes allocated."""
    unit = 1 if "memory" in path.name else 1000
    for stack, weight in mojo2austin_samples(path):
        frames = [frame.rsplit(":", 2) for frame in stack.split(";")[2:]]
        yield [(file, name, int(line)) for file, name, line in frames], max(weight, 0) * unit


def totals(path, key):
    """{key(file, function, line): (total, own)}, in which a sample counts once."""
    total, own = Counter(), Counter()
    for frames, weight in stacks(path):
        keys = [key(*frame) for frame in frames]
        total.update(dict.fromkeys(keys, weight))
        own.update(dict.fromkeys(keys[-1:], weight))
    return {each: (weight, own[each]) for each, weight in total.items()}
