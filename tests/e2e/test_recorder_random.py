"""Views of a recording agree with the stacks that a random program says it had."""

import json
from collections import Counter

import pytest
from harness import component
from random_programs import program
from views import view

pytest_plugins = ["provider", "recorder"]

BUILDS = [(cc, level) for cc in ("g++", "clang++") for level in ("-O0", "-O2")]


def logged(lines, kind):
    return Counter(line.split()[1] for line in lines if line.startswith(kind))


def innermost(stacks):
    return Counter(stack.rsplit(";", 1)[-1] for stack in stacks.elements())


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("cc", "level"), BUILDS)
def test_views_agree_with_the_programs_own_log(shop, cc, level, seed):
    shop.build(program(seed), level, cc=cc, marks=True)
    lines = shop.record("./app").stdout.splitlines()
    stacks = logged(lines, "call")
    assert shop.paths() == stacks

    report = shop.report()
    assert (report.calls, report.json["in_flight"]) == (innermost(stacks), [])
    raised = {name: row["raised"] for name, row in report.functions.items() if row["raised"]}
    assert raised == logged(lines, "raised")
    folded = view("collapsed", shop.trace).splitlines()
    assert {line.rsplit(" ", 1)[0].split(";", 2)[2] for line in folded} <= set(stacks)
    listed = map(json.loads, view("list", shop.trace, format="jsonl").splitlines())
    depths = Counter(stack.count(";") for stack in stacks.elements())
    assert Counter(each["depth"] for each in listed) == depths

    shallow = {stack: count for stack, count in stacks.items() if stack.count(";") < 2}
    assert shop.paths(*component("filter.calls.select", max_depth=2)) == shallow
    assert shop.report(*component("filter.calls.select", outcome="raised")).calls == raised

    # A view applies the conditions itself, unless another filter stands between them.
    hidden = innermost(stacks).most_common(1)[0][0]
    for values in ({"hide": hidden}, {"outcome": "returned"}, {"min_duration": "2us"}):
        select = component("filter.calls.select", **values)
        assert shop.paths(*select) == shop.paths(*select, *component("filter.calls.expand"))
    kept = Counter(
        ";".join(name for name in stack.split(";") if name != hidden)
        for stack in stacks.elements()
        if stack.rsplit(";", 1)[-1] != hidden
    )
    exactly = component("filter.calls.select", hide=rf"^{hidden}\b", regex=True)
    assert shop.paths(*exactly) == kept
