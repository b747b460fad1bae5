"""Short names, patterns, the lines of calls, and folding, on real programs."""

import json
import re

import pytest
from harness import component, run
from provider import call

pytest_plugins = ["provider", "recorder"]

EXPAND = ("-c", "filter.calls.expand", "-c", "filter.utils.muxer")
OVERLOADS = """
    namespace shop {
    template <class K, class V> struct Ledger { void update(K, V) {} int size() { return 0; } };
    void check(int) {}
    void check(const char*) {}
    }
    int main() {
        shop::Ledger<int, long>{}.update(1, 2);
        shop::Ledger<int, char>{}.update(1, 2);
        shop::check(1);
        shop::check("");
        return shop::Ledger<int, long>{}.size();
    }
"""
CONDITIONAL = """
    #include <type_traits>
    namespace shop {
    template <class T> struct is_money { static const bool value = true; };
    template <class T> typename std::enable_if<is_money<T>::value, T>::type half(T x) { return x; }
    template <class T> std::enable_if_t<std::is_same<T, int>::value, T> twice(T x) { return x; }
    }
    int main() { return shop::half(0) + shop::twice(0); }
"""
REPEATS = """
    void leaf(void) {}
    void pair(void) { for (int i = 0; i < 2; ++i) leaf(); }
    int down(int n) { return n ? down(n - 1) : 0; }
    int main(void) {
        for (int i = 0; i < 1000; ++i) pair();
        return down(20);
    }
"""


def view(shop, name, *before, **values):
    return run(shop.trace, *before, *component(f"sink.calls.{name}", **values)).stdout.decode()


def labels(report):
    return {row["label"]: row["function"] for row in report.json["functions"]}


@pytest.mark.parametrize("cc", ["g++", "clang++"])
def test_a_name_has_only_what_tells_it_from_others(shop, cc):
    program = shop.build(OVERLOADS, cc=cc)
    shop.record(program)
    found = labels(shop.report())
    assert sorted(found) == [
        "main",
        "shop::Ledger::size",
        "shop::Ledger<…, char>::update",
        "shop::Ledger<…, long>::update",
        "shop::check(char const*)",
        "shop::check(int)",
    ]
    listed = {line.split(" ", 2)[2] for line in call("nm", "-C", program).stdout.splitlines()}
    assert set(found.values()) <= listed
    assert labels(shop.report(*EXPAND)) == found


def test_every_view_shows_short_names(shop):
    shop.record(shop.build("shop.cpp"))
    for name in ("report", "graph", "tree", "list", "collapsed", "speedscope"):
        text = view(shop, name, **({"limit": 0} if name in ("report", "graph") else {}))
        assert "shop::save" in text and "std::map::operator[]" in text, name
        assert "shop::save(shop" not in text and "__cxx11" not in text, name
    flames = shop.folder / "flames"
    view(shop, "tracecompass", path=flames)
    assert " 1 shop::save\n" in (flames / "tracecompass" / "symbols.map").read_text()
    whole = set(labels(shop.report()).values())
    shop.trace = flames
    assert set(labels(shop.report()).values()) == whole


@pytest.mark.parametrize("cc", ["g++", "clang++"])
def test_templates_with_conditions_are_demangled(shop, cc):
    shop.record(shop.build(CONDITIONAL, cc=cc))
    assert sorted(labels(shop.report())) == ["main", "shop::half", "shop::twice"]


def test_rust_and_newer_forms_of_cpp_are_demangled(shop):
    shop.record(shop.build("mangled.c"))
    found = labels(shop.report())
    assert {"shop::cart::total", "shop::cart::price", "clamp", "pick", "Cart::size"} <= set(found)
    assert not [name for name in found.values() if re.search("^_[ZR]|h[0-9a-f]{16}", name)]


def test_a_name_that_would_take_megabytes_is_cut(shop):
    shop.record(shop.build("long-names.cpp", "-DDEPTH=22", "-gline-tables-only", cc="clang++"))
    assert 10 < len(labels(shop.report())["f"]) < 70_000


def test_patterns_match_the_name_and_not_its_parameters(shop):
    shop.record(shop.build("hide-std.cpp", "-O2"))

    def kept(**conditions):
        return set(labels(shop.report(*component("filter.calls.select", **conditions))))

    assert kept(hide=["std::", "operator new", "__gnu_cxx"]) == {"main", "count"}
    assert kept(function="count(std::") == {"count"}
    assert kept(function=["^main$", "^count$"], regex=True) == {"main", "count"}


@pytest.mark.parametrize("options", [["-O0"], ["-O2"], ["-O2", "-fno-inline"]], ids=" ".join)
@pytest.mark.parametrize("cc", ["gcc", "clang"])
def test_a_call_has_its_line(shop, cc, options):
    shop.record(shop.build("call-sites.c", *options, cc=cc))
    for before in [(), EXPAND, component("filter.calls.select", outcome="returned")]:
        lines = re.findall(r"price\(\) at call-sites.c:(\d)", view(shop, "tree", *before))
        assert lines == ["3", "4"]
    assert "call-sites.c:3, 4" in view(shop, "graph", function="price")
    (price,) = json.loads(view(shop, "graph", function="price", format="json"))["functions"]
    assert [each["line"] for each in price["callers"][0]["called_at"]] == [3, 4]


def test_the_tree_folds_runs_and_the_graph_recursion(shop):
    shop.record(shop.build(REPEATS))
    lines = [re.sub(r" at \S+", "", line[10:]) for line in view(shop, "tree").splitlines()[1:]]
    assert lines[:4] == ["main() {", "  1,000 × pair() {", "    2,000 × leaf()", "  } pair"]
    assert re.findall(r"(\d+) +down", view(shop, "graph")) == ["21"]


def test_from_and_to_keep_what_ran_between_them(tmp_path):
    trace = tmp_path / "debug.info"
    records = []
    for name, second, length in [("main", 0, 0), ("a", 1, 0.5), ("b", 2, 1.5), ("c", 4, 0.5)]:
        time = f"2026-01-01T10:00:0{second}.000"
        records.append({"p": "in", "t": time, "id": name, "th": "1.1", "fn": name, "a": ""})
        records += [{"p": "out", "id": name, "fn": name, "r": "", "d": length}] if length else []
    trace.write_text("".join(json.dumps(record) + "\n" for record in records))
    window = component("filter.calls.select", **{"from": "3s", "to": 3.9})
    for after in [(), ("-c", "filter.utils.muxer")]:
        listed = run(trace, *window, *after, *component("sink.calls.list", format="jsonl")).stdout
        assert [json.loads(line)["function"] for line in listed.splitlines()] == ["b", "main"]
