"""Code that Ouroboros wrapped, built unchanged against the replacement runtimes."""

import re
import shutil

import pytest
from harness import DATA, events, named
from provider import ENTRY, EXIT, call, compiler

pytest_plugins = ["lttng", "provider"]

NO_VALUE = "(no value)"
# In the order of their entries: function, arguments, outcome. `!` marks an exception.
C_CALLS = [
    ("main", "", "0"),
    ("origin", "", NO_VALUE),
    ("add", "1, 2", "3"),
    ("pick", 'héllo "w", 3', 'llo "w"'),
    ("note", 'llo "w"', NO_VALUE),
    ("pick", "x, 9", "(null)"),
    ("note", "(null)", NO_VALUE),
    ("scale", "<...>, 1.500000, 65, ADDRESS", "4.500000"),
]
MINIMAL_CALLS = [(function, "", NO_VALUE) for function, _, _ in C_CALLS]
CPP_CALLS = [
    ("main", "", "0"),
    ("bank::Account::deposit", "25c, 0", "25"),
    ("bank::Account::raw", "", "25"),
    ("bank::Account::label", "ann, ADDRESS", NO_VALUE),
    ("bank::Account::deposit", "-1c, 0", "!std::invalid_argument: negative"),
    ("bank::mean", "<...>", "0.333333"),
    ("bank::mean", "<...>", "!unknown: (exception not derived from std::exception)"),
]


def calls(trace):
    recorded = events(trace)
    outcomes = {e["call_id"]: "!" * e["outcome"] + e["value"] for e in named(recorded, EXIT)}
    return [
        (e["function"], re.sub(r"0x[0-9a-f]+", "ADDRESS", e["args"]), outcomes[e["call_id"]])
        for e in named(recorded, ENTRY)
    ]


def runtimes(installed):
    return installed.prefix / "include" / "babelcall" / "ouroboros"


def build(installed, name, folder, *arguments):
    flags = [*installed.flags("--cflags", "--libs"), f"-Wl,-rpath,{installed.library.parent}"]
    warnings = ["-Wall", "-Wextra", "-Wno-misleading-indentation", "-Werror"]
    call(compiler(name), *warnings, *arguments, "-o", "program", *flags, cwd=folder)
    return folder / "program"


@pytest.mark.parametrize(
    ("name", "source", "expected"),
    [
        ("gcc", "small.c", C_CALLS),
        ("clang", "small.c", C_CALLS),
        ("gcc", "small.minimal.c", MINIMAL_CALLS),
        ("clang", "small.minimal.c", MINIMAL_CALLS),
        ("g++", "small.cpp", CPP_CALLS),
        ("clang++", "small.cpp", CPP_CALLS),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_wrapped_code_records_what_ouroboros_would(
    installed, sessiond, tmp_path, name, source, expected
):
    shutil.copytree(runtimes(installed), tmp_path, dirs_exist_ok=True)
    shutil.copy(DATA / "wrapped" / source, tmp_path)
    options = ["-std=c++17"] if "++" in name else ["-O2"]
    program = build(installed, name, tmp_path, *options, source)
    unrecorded = sessiond.run(program, cwd=tmp_path)
    with sessiond.recording(tmp_path / "trace"):
        assert sessiond.run(program, cwd=tmp_path) == unrecorded

    assert calls(tmp_path / "trace") == expected
    assert not (tmp_path / "debug.info").exists()


def test_the_c_runtime_can_be_forced_on_old_code_with_its_own_bool(installed, sessiond, tmp_path):
    (tmp_path / "ouroboros_runtime.h").write_text("#ifndef OUROBOROS_RUNTIME_H\n#error\n#endif\n")
    source = (DATA / "wrapped" / "small.c").read_text()
    (tmp_path / "old.c").write_text("typedef enum { false, true } bool;\n" + source)
    forced = ["-include", runtimes(installed) / "ouroboros_runtime.h"]
    program = build(installed, "gcc", tmp_path, "-std=gnu89", *forced, "old.c")
    with sessiond.recording(tmp_path / "trace"):
        sessiond.run(program)
    assert calls(tmp_path / "trace") == C_CALLS
