"""babelcall-record --python. BABELCALL_PYTHONS may name more interpreters, with colons between."""

import json
import os
import re
import signal
import textwrap
from collections import Counter

import pytest
from harness import component
from provider import call
from views import view

pytest_plugins = ["provider", "recorder"]

PYTHONS = ["/usr/bin/python3", *filter(None, os.environ.get("BABELCALL_PYTHONS", "").split(":"))]

EXTENSION = """
    #include <stdlib.h>
    void slow(int n) {}
    int compute(int n) { slow(n); return n + 1; }
    void sort(int* numbers, int (*compare)(const void*, const void*)) {
        qsort(numbers, 2, sizeof(int), compare);
    }
"""
REAL_PROGRAM = """
    import ast, difflib, cProfile, json, pstats, sys
    def work():
        source = open(difflib.__file__).read()
        lines = ast.unparse(ast.parse(source)).splitlines()
        list(difflib.unified_diff(source.splitlines()[:400], lines[:400]))
    if sys.argv[1:]:
        profile = cProfile.Profile()
        profile.runcall(work)
        print(json.dumps([[*key, row[1]] for key, row in pstats.Stats(profile).stats.items()]))
    else:
        work()
"""


class Interpreter:
    def __init__(self, shop, path):
        self.shop, self.path = shop, path
        self.minor = int(call(path, "-c", "import sys; print(sys.version_info[1])").stdout)

    def record(self, script, *options, flags=(), **rest):
        """Only the script's own functions, and what is native, unless an option says otherwise."""
        (self.shop.folder / "app.py").write_text(textwrap.dedent(script))
        words = ["--overwrite", "--python", *options, self.path, *flags, "app.py"]
        return call(self.shop.installed.record, *words, cwd=self.shop.folder, **rest)

    def paths(self):
        return self.shop.paths(*component("filter.calls.select", show=["app.py", "lib.so"]))

    def values(self, name):
        return [
            (each["args"], each["kwargs"], each["value"])
            for each in self.shop.calls()
            if each["function"] == name
        ]


@pytest.fixture(params=PYTHONS)
def python(shop, request):
    return Interpreter(shop, request.param)


def test_python_and_c_nest_on_one_stack(shop, python):
    shop.build(EXTENSION, "-shared", "-fPIC", name="lib.so")
    script = """
        import ctypes
        native = ctypes.CDLL("./lib.so")
        class Shop:
            def price(self):
                def inner():
                    return native.compute(41)
                return inner()
        def compare(a, b):
            return 0
        Shop().price()
        callback = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p)(compare)
        native.sort((ctypes.c_int * 2)(), callback)
    """
    python.record(script, "--functions", "--values")
    inner = "<module>;Shop.price;Shop.price.<locals>.inner"
    assert {f"{inner};compute;slow", "<module>;sort;compare"} <= set(python.paths())
    assert python.values("Shop.price") == [("<Shop>", "", "42")]
    row = shop.report(by="line").functions["Shop.price"]
    assert row["file"].endswith("app.py") and row["line"] == 5
    assert len(shop.report().json["threads"]) == 1
    (compute,) = json.loads(view("graph", shop.trace, function="compute", format="json"))[
        "functions"
    ]
    assert [each["function"] for each in compute["callers"]] == ["Shop.price.<locals>.inner"]


def test_counts_equal_those_of_cprofile(shop, python):
    python.record(REAL_PROGRAM, "--show-from=^work$", "--regex")
    profiled = json.loads(call(python.path, "app.py", "profile", cwd=shop.folder).stdout)
    wanted, found = Counter(), Counter()
    for file, _, name, count in profiled:
        wanted[file, name] += count if file.endswith(("ast.py", "difflib.py", "unparse.py")) else 0
    for row in shop.report().json["functions"]:
        found[row["file"], row["function"].split(".")[-1]] += row["calls"]
    assert {key: found[key] for key in +wanted} == +wanted and wanted.total() > 10_000


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_threads_and_children_are_recorded(shop, python, method):
    script = f"""
        import multiprocessing, threading
        def leaf(): pass
        def in_thread(): leaf()
        def in_child():
            leaf()
            run(threading.Thread, in_thread)
        def run(kind, target):
            workers = [kind(target=target) for _ in range(3)]
            for each in workers: each.start()
            for each in workers: each.join()
        if __name__ == "__main__":
            run(threading.Thread, in_thread)
            run(multiprocessing.get_context("{method}").Process, in_child)
    """
    python.record(script)
    assert python.paths()["in_thread;leaf"] == 12 and shop.report().calls["leaf"] == 15


def test_generators_coroutines_and_exceptions(shop, python):
    script = """
        import asyncio
        def numbers(n):
            captured = lambda: n
            while n:
                yield n
                n -= 1
        async def task(name):
            await asyncio.sleep(0)
            leaf()
        async def both(): await asyncio.gather(task("a"), task("b"))
        def leaf(): pass
        def fail(): raise ValueError("bad")
        def guard():
            try: fail()
            except ValueError: return 1
        list(numbers(2)), asyncio.run(both()), guard()
    """
    python.record(script, "--values")
    assert python.values("numbers") == [("2", "", "2"), ("", "", "1"), ("", "", "None")]
    assert python.paths()["<module>;task;leaf"] == 2 and python.values("guard") == [("", "", "1")]
    assert python.values("fail") == [
        ("", "", "ValueError: bad" if python.minor >= 12 else "unknown")
    ]
    assert shop.report().functions["fail"]["raised"] == 1 and shop.report().json["in_flight"] == []


def test_values_read_as_reprlib_writes_them(python):
    script = """
        import json, reprlib, sys
        def echo(value): return value
        def every(a, /, b, *rest, key, **more): return lambda: (a, key)
        values = [None, True, -7, 2**63, -10**60, 1.5, 1e100, float("nan"), 2j, "é'\\n\\udc80",
                  "ab" * 300, "\\n" * 150, b"\\0x", b"ab" * 300,
                  (), (1,), ((((((((1,),),),),),),),), frozenset({1})]
        if getattr(sys, "_is_gil_enabled", lambda: True)():
            values += [[], list(range(50)), {"a": [1, {2}]}, set(), dict.fromkeys(range(20))]
        cut = reprlib.Repr()
        cut.maxstring = cut.maxother = 200
        cut.maxlist = cut.maxtuple = cut.maxdict = cut.maxset = 10
        print(json.dumps([cut.repr(echo(each)) for each in values]))
        every(1, 2, 3, 4, key=5, other=6)
    """
    wanted = json.loads(python.record(script, "--values").stdout)
    assert python.values("echo") == [(each, "", each) for each in wanted]
    assert python.values("every") == [("1, 2, 3, 4", "key=5, other=6", "<function>")]


@pytest.mark.parametrize("flags", [(), ("-X", "dev"), ("-I", "-S")], ids=str)
def test_no_user_code_runs_and_no_object_lives_longer(python, flags):
    script = """
        import sys
        log = []
        class Meta(type):
            def __getattribute__(cls, name): log.append(name); return super().__getattribute__(name)
        class Spy(int, metaclass=Meta):
            def __repr__(self): log.append("repr")
            def __getattribute__(self, name): log.append(name)
            def __del__(self): log.append("freed")
        class Loud(Exception):
            def __str__(self): log.append("str")
        def take(spy):
            del spy
            log.append("after")
        def fail(): raise Loud(Spy())
        take((Spy(),))
        try: fail()
        except Loud: pass
        print(log, sys.getprofile(), sys.gettrace(), sorted(sys.modules))
    """
    result = python.record(script, "--values", flags=flags)
    assert result.stdout == call(python.path, *flags, python.shop.folder / "app.py").stdout
    assert python.values("take") == [("(<Spy>,)", "", "None")]


@pytest.mark.parametrize("limit", ["hide", "ignore", "show-from"])
def test_limits_equal_selecting_afterwards(shop, python, limit):
    script = """
        import time
        def leaf(): pass
        def noise(n): leaf(), n and noise(n - 1)
        def step(): noise(1), leaf()
        for _ in range(3):
            for _ in range(100): step()
            time.sleep(0.2)
    """
    python.record(script)
    selected = shop.paths(*component("filter.calls.select", **{limit: "noise"}))
    python.record(script, f"--{limit}=noise")
    assert shop.paths() == selected != {}


def test_a_dump_has_the_open_python_calls(shop, python):
    script = """
        import os
        def leaf(i): pass
        def serve(port):
            for i in range(100000): leaf(i)
            os.abort()
        serve(80)
    """
    python.record(script, "--values", "--last=100K", status=128 + signal.SIGABRT)
    report = shop.report()
    assert [(each["function"], each["args"]) for each in report.json["in_flight"]] == [
        ("<module>", ""),
        ("serve", "80"),
    ]
    assert 1000 < report.calls["leaf"] < 20_000


def test_a_script_may_profile_itself(shop, python):
    script = """
        import cProfile
        def leaf(): pass
        cProfile.run("leaf()")
    """
    result = python.record(script)
    assert (
        re.search(r"1 .*app.py:3\(leaf\)", result.stdout) and shop.report().json["in_flight"] == []
    )
    assert (
        ("a profiler of its own" in result.stderr)
        == (python.minor < 12)
        != ("leaf" in shop.report().calls)
    )


def test_python_is_off_unless_asked_for(shop):
    assert (
        "add --python"
        in call(shop.installed.record, PYTHONS[0], "-c", "pass", cwd=shop.folder).stderr
    )


def test_another_version_runs_unrecorded(shop):
    stand_in = 'const char* Py_GetVersion(void) { return "3.8.2"; }\nint main(void) { return 7; }\n'
    errors = shop.record(
        "--python", shop.build(stand_in, "-rdynamic", functions=False), status=7
    ).stderr
    assert "only CPython 3.9 to 3.14 is supported: 3.8.2" in errors
