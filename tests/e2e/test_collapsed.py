import re
import subprocess
from collections import Counter

import profiles
import pytest
import traces
from harness import (
    MOJO_FILES,
    UPSTREAM_MOJO_FILES,
    component,
    events,
    expected,
    named,
    params,
    pypi_tool,
    run,
)
from views import (
    CONTROLS,
    HOSTILE,
    NATIVE,
    OVERFLOW,
    hostile_calls,
    hostile_profile,
    mojo2austin_output,
    mojo2austin_samples,
    profile,
    recursion,
    shop_calls,
    through_ctf,
    view,
    view_on_terminal,
)

COMPAT = component("sink.calls.collapsed", compat="mojo2austin")


def folded(*inputs, **values):
    pairs = [line.rsplit(" ", 1) for line in view("collapsed", *inputs, **values).splitlines()]
    stacks = {stack: int(weight) for stack, weight in pairs}
    assert len(stacks) == len(pairs)
    return stacks


@pytest.mark.parametrize("frames", ["inline", "ids"])
@pytest.mark.parametrize("path", MOJO_FILES + UPSTREAM_MOJO_FILES)
def test_compat_equals_mojo2austin_byte_for_byte(path, frames):
    assert run(path, *params(frames=frames), *COMPAT).stdout == mojo2austin_output(path)


@pytest.mark.parametrize("name", ["v1_wall_threads", "v3_memory", "v4_synth_edges"])
def test_compat_survives_ctf_and_trimming(tmp_path, name):
    trace, whole = through_ctf(tmp_path, profile(name)), mojo2austin_output(profile(name))
    assert run(trace, *COMPAT).stdout == whole
    trimmed = run(trace, "--begin=0.003", "--end=0.05", *COMPAT).stdout
    assert len(trimmed) < len(whole) and trimmed.startswith(b"P") and whole.count(trimmed) > 0


def test_compat_reads_thread_names_as_python_does(tmp_path):
    names = ["beef", "0xFF", "f" * 40, "-a", "+1", " 1f ", "a_b", "a__b", "_a", "0x", "-0", "g", ""]
    path = tmp_path / "names.mojo"
    path.write_bytes(profiles.header() + b"".join(profiles.sample(thread=name) for name in names))
    subprocess.run([pypi_tool("mojo2austin"), path, tmp_path / "out"], check=True)
    assert run(path, *COMPAT).stdout == (tmp_path / "out").read_bytes()


def test_compat_says_that_it_leaves_calls_out():
    result = run(NATIVE, *COMPAT)
    assert result.stdout == b"" and "Calls are left out" in result.stderr
    assert "cannot go with" in run(NATIVE, *COMPAT, *params(metric="time"), status=1).stderr


@pytest.mark.parametrize("name", ["v1_wall_threads", "v3_a4_rekey", "v3_a4_gc", "v3_memory"])
def test_stacks_are_the_sums_of_mojo2austins_lines(name):
    wanted = Counter()
    for stack, weight in mojo2austin_samples(profile(name)):
        stack = re.sub(r"(;T(?:\d+:)?)(\d+)", lambda match: f"{match[1]}{int(match[2]):x}", stack)
        wanted[stack] += max(weight, 0)
    found = Counter()
    for stack, weight in folded(profile(name)).items():
        found[stack.replace(";[lost frames]", "")] += weight
    assert found == +wanted


def test_kernel_frames_are_kept():
    path = profile("v3_a4_native_kernel")
    symbols = {
        frame["function"]
        for sample in named(events(path), "mojo:sample")
        for frame in sample["frames"]
        if not frame["filename"]
    }
    frames = {frame for stack in folded(path) for frame in stack.split(";")}
    assert symbols and {frame[:-4] for frame in frames if frame.endswith("_[k]")} == symbols


def test_a_running_task_continues_its_threads_stack():
    path = profile("v4_synth_tasks")
    in_tasks = [
        weight for stack, weight in folded(path).items() if re.search("_run:.*:worker:", stack)
    ]
    assert sum(in_tasks) == sum(task["running_time"] for task in expected(path)["tasks"])


def test_each_metric_of_a_full_profile():
    path = profile("v3_full")
    samples = named(events(path), "mojo:sample")
    for metric, weights in {
        "time": [row["time"] for row in expected(path)["threads"]],
        "cpu": [sample["time_us"] for sample in samples if not sample["idle"]],
        "memory": [max(sample["memory_bytes"], 0) for sample in samples],
    }.items():
        assert sum(folded(path, metric=metric).values()) == sum(weights)


@pytest.mark.parametrize(
    "path, metric, words",
    [
        (profile("v3_gc"), "memory", "no memory figures"),
        (profile("v1_wall_threads"), "cpu", "no CPU times"),
        (profile("v3_memory"), "time", "is a memory profile"),
        (NATIVE, "cpu", "no CPU times"),
    ],
)
def test_a_metric_that_the_input_lacks_is_an_error(path, metric, words):
    assert words in run(path, *component("sink.calls.collapsed", metric=metric), status=1).stderr


def test_bytes_never_mix_with_times(tmp_path):
    calls = shop_calls(tmp_path)
    result = run(profile("v3_memory"), calls, *component("sink.calls.collapsed"))
    assert result.stdout.decode() == view("collapsed", calls)
    assert "`v3_memory.mojo` is left out" in result.stderr


def test_calls_weigh_their_own_time(tmp_path):
    path = shop_calls(tmp_path)
    assert folded(path) == {
        "P1;T1.1;main": 20_000,
        "P1;T1.1;main;load": 20_000,
        "P1;T1.1;main;load;parse": 40_000,
        "P1;T1.1;main;parse": 20_000,
        "P1;T1.2;parse": 100_000,
    }
    assert folded(path, "--begin=12:00:00.015") == {"P1;T1.1;parse": 60_000}


def test_the_shortest_call_has_its_line(tmp_path):
    assert folded(traces.write(tmp_path, traces.call(1, d=0))) == {"P1;T1.1;f": 1}


def test_mixed_inputs_give_the_stacks_of_each(tmp_path):
    inputs = [profile("v4_synth_tasks"), shop_calls(tmp_path), NATIVE]
    wanted = folded(inputs[0]) | folded(inputs[1]) | folded(inputs[2])
    assert folded(*inputs) == folded(through_ctf(tmp_path, *inputs)) == wanted


def test_lost_exits_do_not_pile_calls_up():
    result = run(OVERFLOW, *component("sink.calls.collapsed"))
    assert b";add " in result.stdout and b"add;" not in result.stdout
    assert "discarded events" in result.stderr


def test_a_deep_recursion_is_cut_and_keeps_its_weight(tmp_path):
    stacks = folded(recursion(tmp_path, 3000))
    assert stacks["P1;T1.1" + ";f" * 1024 + ";[deeper calls]"] == 3000 - 1024
    assert (len(stacks), sum(stacks.values())) == (1025, 3000)


def test_hostile_text_stays_within_its_frame(tmp_path):
    stacks = folded(hostile_profile(tmp_path))
    assert [stack.count(";") for stack in stacks] == [2] * len(HOSTILE)
    stacks |= folded(hostile_calls(tmp_path))
    assert 'Ta\\x3bb,"c";a\\x3bb,"c"' in stacks
    assert not set("".join(stacks)) & set(CONTROLS)
    # flamegraph.pl would take such a line for one with two weights.
    assert not any(re.search(r"\s\d+\.?\d*$", stack) for stack in stacks)


def test_compat_escapes_only_on_a_terminal(tmp_path):
    path = hostile_profile(tmp_path)
    assert HOSTILE[6].encode() in run(path, *COMPAT).stdout
    assert not set(view_on_terminal("collapsed", path, compat="mojo2austin")) & set(CONTROLS)
