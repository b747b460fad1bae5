"""The provider as a user's project meets it: built alone, installed, found and compiled against."""

import os
import re
import shlex
import shutil
import time

import pytest
from harness import BUILD, ROOT, environment, events, named, real_austin
from provider import (
    ENTRY,
    EXAMPLES,
    EXIT,
    GCD_OUTPUT,
    PROGRAMS,
    STRICT,
    call,
    cmake_build,
    compiler,
    exits,
)

pytest_plugins = ["lttng", "provider"]


def test_the_library_exports_only_versioned_symbols_and_needs_only_lttng(installed):
    dynamic = call("readelf", "--dynamic", installed.library).stdout
    assert "soname: [libbabelcall-ust.so.0]" in dynamic
    assert "liblttng-ust.so" in dynamic
    assert not re.search(r"babeltrace|libstdc\+\+", dynamic)

    symbols = call("nm", "-D", "--defined-only", "-j", installed.library).stdout.split()
    header = (installed.prefix / "include" / "babelcall" / "detail" / "abi.h").read_text()
    versions = dict(symbol.split("@@") for symbol in symbols if symbol.startswith("babelcall_"))
    assert all("@@" in symbol or symbol.startswith("BABELCALL_") for symbol in symbols)
    assert set(versions) == set(re.findall(r"\bbabelcall_\w+", header))


@pytest.mark.parametrize(
    ("name", "source", "level"),
    [
        ("gcc", EXAMPLES / "c" / "gcd.c", "-O2"),
        ("clang", EXAMPLES / "c" / "gcd.c", "-O0"),
        ("g++", PROGRAMS / "instrumented.cpp", "-O0"),
        ("clang++", PROGRAMS / "instrumented.cpp", "-O1"),
    ],
    ids=["gcc", "clang", "g++", "clang++"],
)
def test_marks_add_no_callee_to_a_function_trace(
    installed, sessiond, tmp_path, name, source, level
):
    program = tmp_path / "program"
    standard = "-std=c++17" if "++" in name else "-std=c11"
    installed.compile(name, source, program, standard, level, "-finstrument-functions", "-no-pie")
    entry = "lttng_ust_cyg_profile:func_entry"
    with sessiond.recording(tmp_path / "trace", events=[f"{entry},{ENTRY}"]):
        sessiond.run(program, env={"LD_PRELOAD": "liblttng-ust-cyg-profile.so.1"})
    recorded = events(tmp_path / "trace")

    symbols = re.findall(r"^(\w+) [tTW] (.+)", call("nm", "-C", program).stdout, re.MULTILINE)
    names = {int(address, 16): symbol.split("(")[0] for address, symbol in symbols}
    called = [names.get(event["addr"]) for event in named(recorded, entry)]
    assert sorted(called) == sorted(event["function"] for event in named(recorded, ENTRY))
    assert "main" in called


def test_the_headers_expose_nothing_of_lttng(installed):
    both = "#include <babelcall/call.h>\n#include <babelcall/call.hpp>\n"
    flags = installed.flags("--cflags")
    macros = call("c++", "-std=c++17", "-xc++", "-E", "-dM", *flags, "-", input=both).stdout
    assert "BABELCALL_SCOPE" in macros
    assert "LTTNG" not in macros


@pytest.mark.parametrize("name", ["gcc", "clang"])
def test_the_c_example_builds_with_pkg_config(installed, sessiond, tmp_path, name):
    installed.compile(name, EXAMPLES / "c" / "gcd.c", tmp_path / "gcd", "-std=c11", "-O2")
    with sessiond.recording(tmp_path / "trace"):
        assert sessiond.run(tmp_path / "gcd") == GCD_OUTPUT
    voids = [(function, "(no value)") for function in ("print_reduced", "print_reduced", "main")]
    assert exits(tmp_path / "trace") == [("gcd", "12")] * 3 + voids


@pytest.mark.parametrize(
    ("example", "program", "expected"),
    [("c", "gcd", ("gcd", "12")), ("cpp", "stats", ("average", "std::domain_error: no values"))],
    ids=["c", "cpp"],
)
def test_an_example_builds_alone_with_find_package(installed, tmp_path, example, program, expected):
    source = shutil.copytree(EXAMPLES / example, tmp_path / "source")
    cmake_build(source, tmp_path / "build", f"-DCMAKE_PREFIX_PATH={installed.prefix}")
    call(installed.record, f"build/{program}", cwd=tmp_path)
    assert expected in exits(tmp_path / "trace")


def test_fetch_content_takes_the_provider_from_a_git_url(sessiond, tmp_path):
    # A repository of the working tree, which may have no history of its own.
    remote = tmp_path / "remote"
    for folder in ("common", "plugins"):
        shutil.copytree(ROOT / folder, remote / folder)
    shutil.copy(ROOT / "CMakeLists.txt", remote)
    env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    git = ["git", "-C", remote, "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for arguments in (["init", "-b", "main"], ["add", "."], ["commit", "-m", "Snapshot"]):
        call(*git, *arguments, env=env | {"GIT_CONFIG_GLOBAL": os.devnull})

    (tmp_path / "CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 3.25)
        project(user LANGUAGES C)
        include(FetchContent)
        FetchContent_Declare(babelcall GIT_REPOSITORY "{remote.as_uri()}" GIT_TAG main)
        FetchContent_MakeAvailable(babelcall)
        add_executable(gcd "{EXAMPLES}/c/gcd.c")
        target_link_libraries(gcd PRIVATE babelcall::ust)
    """)
    cmake_build(tmp_path, tmp_path / "build")

    assert not list((tmp_path / "build").rglob("babeltrace-plugin-*"))
    with sessiond.recording(tmp_path / "trace"):
        assert sessiond.run(tmp_path / "build" / "gcd") == GCD_OUTPUT
    assert ("gcd", "12") in exits(tmp_path / "trace")


@pytest.mark.parametrize("name", ["g++", "clang++"])
@pytest.mark.parametrize("options", ["-std=c++17 -O2", "-std=c++2b -fno-exceptions -fno-rtti"])
def test_each_compiler_gives_qualified_names(installed, sessiond, tmp_path, name, options):
    installed.compile(name, PROGRAMS / "names.cpp", tmp_path / "names", *options.split())
    with sessiond.recording(tmp_path / "trace"):
        sessiond.run(tmp_path / "names")
    entries = named(events(tmp_path / "trace"), ENTRY)

    assert len(entries) == (PROGRAMS / "names.cpp").read_text().count("BABELCALL_SCOPE(") + 1
    for entry in entries:
        assert re.fullmatch(entry["args"].strip('"'), entry["function"])
    (last,) = [entry for entry in entries if entry["function"] == "last"]
    assert last["kwargs"] == 'prices={"tea": 2.5}, widget=<outer::inner::Widget>'


@pytest.mark.parametrize(
    ("name", "source", "output"),
    [
        ("gcc", "c/gcd.c", GCD_OUTPUT),
        ("clang", "c/gcd.c", GCD_OUTPUT),
        ("g++", "cpp/stats.cpp", "get: 20 ms\nput: no values\n"),
    ],
    ids=["gcc", "clang", "g++"],
)
def test_one_macro_compiles_it_all_out(installed, tmp_path, name, source, output):
    options = [*STRICT, *installed.flags("--cflags"), "-DBABELCALL_DISABLE"]
    # There is no library to link with, and no optimiser to hide a use of it.
    call(compiler(name), *options, "-O0", EXAMPLES / source, "-o", tmp_path / "program")
    assert call(tmp_path / "program").stdout == output


@pytest.mark.parametrize("options", [[], ["-DBABELCALL_DISABLE"]], ids=["in", "out"])
@pytest.mark.parametrize(
    "mistake",
    [
        'BABELCALL_ENTER("%s", 1);',
        'BABELCALL_ENTER(); BABELCALL_RESULT("%s", 1);',
        'BABELCALL_ENTER(); BABELCALL_FAIL("%s", 1);',
    ],
    ids=["enter", "result", "fail"],
)
def test_formats_are_checked(installed, tmp_path, mistake, options):
    source = tmp_path / "wrong.c"
    source.write_text(f"#include <babelcall/call.h>\nint main(void) {{ {mistake} }}\n")
    result = installed.compile("gcc", source, tmp_path / "wrong", *options, status=1)
    assert "-Werror=format" in result.stderr


def test_one_timeline_joins_python_c_and_a_profile(installed, tmp_path):
    tools = tmp_path / "bin"
    tools.mkdir()
    (tools / "babelcall-record").symlink_to(installed.record)
    # Only babelcall may get this build's environment, which can preload a sanitizer.
    settings = [f"{k}={v}" for k, v in environment().items() if os.environ.get(k) != v]
    for name, words in [
        ("babelcall", ["env", *settings, str(BUILD / "bin" / "babelcall")]),
        ("austin", real_austin()),
    ]:
        (tools / name).write_text(f'#!/bin/sh\nexec {shlex.join(words)} "$@"\n')
        (tools / name).chmod(0o755)
    (tools / "python3").symlink_to("/usr/bin/python3")
    env = installed.env | {"PATH": f"{tools}{os.pathsep}{os.environ['PATH']}", "TZ": "UTC"}

    started = time.time_ns()
    tree = call(EXAMPLES / "one-timeline" / "run", cwd=tmp_path, env=env).stdout
    assert re.search(r"s {8}show_progress\(1000000\) = None", tree)
    merged = events(tmp_path / "timeline" / "merged")

    values = {exit["function"]: exit["value"] for exit in named(merged, EXIT)}
    assert (values["count_in_python"], values["count_in_c"]) == ("9592", "148933")
    assert values["count_primes"] == "148933"
    samples = named(merged, "mojo:sample")
    # Austin can give a function the name of freed code, so no single name is certain.
    sampled = {frame["function"] for sample in samples for frame in sample["frames"]}
    assert sampled & {"count_in_python", "count_in_c"}
    written = (tmp_path / "timeline" / "profile.mojo").stat().st_mtime_ns
    assert started <= samples[0]["@time"] <= samples[-1]["@time"] <= written
