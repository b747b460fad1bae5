"""Functions that are built as --print-flags says, and their values."""

import platform
import re
import subprocess
from collections import Counter, defaultdict

import pytest
from harness import component, run
from provider import call
from random_programs import program as random_program
from random_signatures import program

pytest_plugins = ["provider", "recorder"]

needs_fentry = pytest.mark.skipif(platform.machine() != "x86_64", reason="it needs x86-64")

TAIL_CALLS = """
    #include <stdlib.h>
    #include <string.h>
    #include <unistd.h>
    #define OWN __attribute__((noipa))
    struct table { long unused; int (*last)(int); };
    int in_library(int);
    OWN int last(int x) { return x + 1; }
    OWN int direct(int x) { return last(x * 2); }
    OWN int by_pointer(int (*next)(int), int x) { return next(x); }
    OWN int by_table(struct table* t, int i) { return t[i].last(i); }
    OWN int by_plt(int x) { return in_library(x); }
    OWN size_t measure(const char* text) { return strlen(text); }
    OWN int compare(const void* a, const void* b) { return strcmp(a, b); }
    OWN void sort(char* words) { qsort(words, 2, 2, compare); }
    OWN int nap(void) { return usleep(1000); }
    OWN int odd(int n);
    OWN int even(int n) { return n ? odd(n - 1) : 1; }
    OWN int odd(int n) { return n ? even(n - 1) : 0; }
    int main(int count, char** arguments) {
        if (count > 1) return !even(3000000);
        for (volatile int i = 0; i < 3; ++i) {
            direct(4), by_pointer(direct, 1), by_table((struct table[]){{}, {0, last}}, 1);
            by_plt(1), sort((char[]){"b\\0a"}), nap();
        }
        for (volatile int i = 0; i < 3; ++i) measure("text");
        return 0;
    }
"""
VECTORS = """
    #include <immintrin.h>
    #include <stdarg.h>
    #include <stdio.h>
    #define OWN __attribute__((noipa))
    OWN __m256d wide(__m256d a, __m256d b) { return a + b; }
    OWN long double third(long double x) { return x / 3; }
    OWN double sum(int count, ...) {
        va_list list;
        va_start(list, count);
        double total = 0;
        while (count--) total += va_arg(list, double);
        return total;
    }
    OWN __attribute__((ms_abi)) int foreign(int a, int b) { return a - b; }
    int main(void) {
        __m256d all = {1, 2, 3, 4};
        long double rest = 0;
        for (int i = 0; i < 20000; ++i)
            all = wide(all, (__m256d){1, 1, 1, i}), rest += third(i) + sum(2, 0.5, 1.0 * i);
        printf("%f %f %Lf %d\\n", all[0], all[3], rest, foreign(7, 2));
    }
"""
CLASSES = """
    #include <string>
    #include <utility>
    #include <vector>
    #define OWN __attribute__((noipa))
    enum class Unit : char { Gram, Litre };
    struct Empty {};
    struct Owner { int id; ~Owner() {} };
    struct Plain { int id; Plain(int id) : id{id} {} Plain(const Plain&) = default; };
    struct Shelf { OWN int count(int row) { return row; } };
    OWN Owner make(int id, Owner, Empty, int last) { return {id + last}; }
    OWN Plain copy(Plain plain, Unit) { return plain; }
    OWN std::vector<int> list(int size) { return std::vector<int>(size); }
    template <class... All> OWN double total(All... all) { return (all + ...); }
    OWN int fail(int code) { throw code; }
    OWN int guard(int code) { try { return fail(code); } catch (int) { return -1; } }
    int main() {
        make(1, {2}, {}, 3), copy(4, Unit::Litre), list(5), total(1, 2.5);
        Shelf{}.count(6), guard(7);
    }
"""


def split(args):
    """At the commas outside all braces."""
    parts, depth = [""], 0
    for piece in re.findall(r", |.", args):
        depth += (piece in "{[") - (piece in "}]")
        if piece == ", " and depth == 0:
            parts.append("")
        else:
            parts[-1] += piece
    return parts if args else []


def is_right_or_absent(shown, wanted):
    return re.fullmatch(re.escape(shown).replace(r"\?", ".+"), wanted)


def share_of_known_values(shop, wanted, has_results):
    """Fails if any value is wrong."""
    found = defaultdict(list)
    for each in shop.calls():
        found[each["function"].split(".")[0]].append(each)
    known = Counter()
    for name, calls in wanted.items():
        for each, (arguments, result) in zip(found[name], calls, strict=True):
            shown = split(each["args"]) if each["args"] != "?" else ["?"] * len(arguments)
            pairs = list(zip(shown, arguments, strict=True))
            for one, other in pairs + ([(each["value"], result)] if has_results else []):
                assert is_right_or_absent(one, other), (each, arguments, result)
                known[one == other] += 1
    return known[True] / known.total()


@needs_fentry
@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize(
    ("options", "share"),
    [
        ("-O0", 0.98),
        ("-O2", 0.7),
        ("-O2 -fPIC -fno-ipa-sra -fno-ipa-cp", 0.98),
        ("-O3 -gdwarf-4 -no-pie", 0.5),
    ],
)
def test_gcc_gives_arguments_and_results(shop, options, share, seed):
    source, wanted = program(seed)
    shop.record("--values", shop.build_as_advised(source, "-w", *options.split()))
    assert share_of_known_values(shop, wanted, has_results=True) >= share


@pytest.mark.parametrize(
    ("cc", "level", "share"),
    [("gcc", "-O0", 0.9), ("gcc", "-O2", 0.15), ("clang", "-O0", 0), ("clang", "-O2", 0.05)],
)
def test_instrumented_functions_give_arguments(shop, cc, level, share):
    source, wanted = program(2)
    errors = shop.record("--values", shop.build(source, "-w", level, cc=cc)).stderr
    assert "not recorded: the results of functions" in errors
    assert share_of_known_values(shop, wanted, has_results=False) >= share


@needs_fentry
@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_cpp_passes_classes_in_its_own_ways(shop, level):
    shop.record("--values", shop.build_as_advised(CLASSES, level, "-std=c++17", cc="g++"))
    shown = {
        re.sub(r"^double |[(<].*", "", each["function"]): (
            each["args"],
            each["outcome"],
            each["value"],
        )
        for each in shop.calls()
    }
    assert shown["make"] == ("1, ?, {}, 3", "returned", "?")
    assert shown["copy"] == ("{id=4}, Litre", "returned", "{id=4}")
    assert shown["list"] == ("5", "returned", "?")
    assert shown["total"] == ("1, 2.5", "returned", "3.5")
    assert re.fullmatch("0x[0-9a-f]+, 6", shown["Shelf::count"][0])
    assert (shown["fail"], shown["guard"]) == (("7", "raised", "int"), ("7", "returned", "-1"))


@needs_fentry
@pytest.mark.parametrize(
    "options", ["", "-fcf-protection -Wl,-z,now", "-fno-plt", "-no-pie -fno-pie"]
)
def test_a_tail_call_keeps_its_caller(shop, options):
    library = shop.build_as_advised(
        "int in_library(int x) { return x + 10; }\n", "-O2", "-shared", "-fPIC", name="lib.so"
    )
    shop.build_as_advised(TAIL_CALLS, "-O2", library, *options.split())
    stacks = """direct direct;last by_pointer by_pointer;direct by_pointer;direct;last by_table
        by_table;last by_plt by_plt;in_library sort sort;compare nap nap;usleep measure"""
    for more in (["--max-depth=9"], ["--values"]):
        shop.record("--overwrite", "--waits", *more, "./app")
        assert shop.paths() == {"main": 1} | {f"main;{each}": 3 for each in stacks.split()}
    assert {("direct", "4", "9"), ("by_plt", "1", "11")} <= {
        (each["function"], each["args"], each["value"]) for each in shop.calls()
    }
    assert shop.report().functions["nap"]["min_ns"] >= 1e6

    whole = shop.trace.rename(shop.folder / "whole")
    for name, value in [
        ("hide", "direct"),
        ("ignore", "by_"),
        ("ignore", "measure"),
        ("max-depth", 2),
    ]:
        shop.trace = whole
        selected = shop.paths(*component("filter.calls.select", **{name: value}))
        shop.trace = shop.folder / "trace"
        shop.record("--overwrite", "--waits", f"--{name}={value}", "./app")
        assert shop.paths() == selected
    shop.record("--overwrite", "--waits", "--min-duration=900us", "./app")
    assert shop.paths()["main;nap;usleep"] == 3

    shop.record("--overwrite", "./app", "for ever")
    report = shop.report()
    assert (report.calls["even"], report.calls["odd"], report.json["in_flight"]) == (
        1500001,
        1500000,
        [],
    )


@needs_fentry
@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize("seed", range(3))
def test_callers_are_true_after_exceptions_jumps_and_fibers(shop, level, seed):
    # The hooks do not see what is inlined.
    shop.build_as_advised(
        random_program(seed).replace("inline __attribute__((always_inline))", ""),
        level,
        "-fno-inline",
        "-fno-ipa-sra",
        "-fno-ipa-cp",
        "-fno-partial-inlining",
        cc="g++",
        marks=True,
    )
    lines = shop.record("--values", "./app").stdout.splitlines()
    assert shop.paths() == Counter(line.split()[1] for line in lines if line.startswith("call"))
    raised = {name: row["raised"] for name, row in shop.report().functions.items() if row["raised"]}
    assert raised == Counter(line.split()[1] for line in lines if line.startswith("raised"))


@needs_fentry
@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_the_program_is_unchanged_and_leaves_no_profile(shop, level):
    wanted = call(shop.build(VECTORS, level, "-mavx", functions=False)).stdout
    shop.build_as_advised(VECTORS, level, "-mavx")
    assert (
        call("./app", cwd=shop.folder).stdout == shop.record("--values", "./app").stdout == wanted
    )
    assert not (shop.folder / "gmon.out").exists()
    shown = {each["function"]: each["args"] for each in shop.calls()}
    assert shown["sum"] == "2, ..." and is_right_or_absent(
        shown["wide"], "[20000, 20001, 20002, 199970005], [1, 1, 1, 19999]"
    )
    assert is_right_or_absent(shown["foreign"], "7, 2")


@needs_fentry
def test_values_reach_filters_and_debug_info_and_nothing_else_is_kept(shop):
    source = """
        enum unit { GRAM, LITRE };
        __attribute__((noipa))
        int mix(int n, double x, enum unit u, _Bool b, const char* p) { return n; }
        int main(void) {
            __asm__ volatile("movabs $0x5445524345535a5a, %%r9" : : : "r9");
            return mix(-3, 1.5, LITRE, 0, (char*)8) + 3;
        }
    """
    shop.record("--values", shop.build_as_advised(source, "-O2"))
    assert shop.report(*component("filter.calls.select", contains="LITRE")).calls == {"mix": 1}
    written = run(shop.trace, "-c", "sink.ouroboros.file").stdout
    assert b'"a":"-3, 1.5, LITRE, false, 0x8"' in written and b'"r":"-3"' in written
    assert not any(
        b"SECRET" in path.read_bytes() for path in shop.trace.rglob("*") if path.is_file()
    )

    subprocess.run(["strip", "-g", shop.folder / "app"], check=True)
    shop.record("--overwrite", "--values", "./app")
    assert {(each["function"], each["args"]) for each in shop.calls()} == {
        ("main", "?"),
        ("mix", "?"),
    }
    shop.record("--overwrite", "./app")
    assert {each["args"] for each in shop.calls()} == {""}
