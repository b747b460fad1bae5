"""Installs the provider and the recorder, and compiles programs against it. A test file gets the
fixtures with `pytest_plugins = ["provider"]`.

PYTEST_DONT_REWRITE, since a test file imports this one before pytest can.
"""

import os
import shlex
import shutil
import subprocess

import pytest
from harness import BUILD, ROOT, SANITIZED, events, named
from lttng import TIMEOUT

EXAMPLES = ROOT / "examples"
PROGRAMS = ROOT / "tests" / "provider" / "programs"
ENTRY, EXIT = "ouroboros:call_entry", "ouroboros:call_exit"
STRICT = "-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wformat=2 -Werror".split()
ONLY_C = ["-DBABELCALL_BUILD_PLUGINS=OFF", "-DBABELCALL_BUILD_RECORDER=OFF"]
PRELOAD_NAME = "libbabelcall-preload.so"
GCD_OUTPUT = "7/3\nundefined\n"


def call(*command, status=0, **options):
    words = [str(word) for word in command]
    result = subprocess.run(words, capture_output=True, text=True, timeout=5 * TIMEOUT, **options)
    assert result.returncode == status, result.stdout + result.stderr
    return result


def cmake_build(source, build, *options):
    call("cmake", "-S", source, "-B", build, *options)
    call("cmake", "--build", build)


def compiler(name):
    return shutil.which(name) or pytest.skip(f"{name} is not installed")


def exits(trace):
    return [(exit["function"], exit["value"]) for exit in named(events(trace), EXIT)]


class Installation:
    def __init__(self, prefix):
        self.prefix = prefix
        self.library = prefix / "lib" / "libbabelcall-ust.so.0"
        self.record = prefix / "bin" / "babelcall-record"
        self.env = dict(os.environ, PKG_CONFIG_PATH=str(prefix / "lib" / "pkgconfig"))

    def flags(self, *queries):
        return shlex.split(call("pkg-config", *queries, "babelcall-ust", env=self.env).stdout)

    def compile(self, name, source, program, *options, status=0):
        flags = [*self.flags("--cflags", "--libs"), f"-Wl,-rpath,{self.library.parent}"]
        return call(compiler(name), *STRICT, *options, source, "-o", program, *flags, status=status)


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    """The recorder is this build's. The libraries go into any program, so have no sanitizer."""
    prefix = tmp_path_factory.mktemp("provider") / "prefix"
    plain = ROOT / "build" if SANITIZED else BUILD
    for build, part in [(BUILD, "record"), (plain, "ust"), (plain, "ust-dev")]:
        call("cmake", "--install", build, f"--component={part}", "--prefix", prefix)
    for preload in (plain / "lib" / "babelcall").glob("libbabelcall-preload*"):
        shutil.copy(preload, prefix / "lib" / "babelcall")
    shutil.rmtree(prefix / "share", ignore_errors=True)
    return Installation(prefix)


@pytest.fixture(scope="session")
def stepper(installed, tmp_path_factory):
    program = tmp_path_factory.mktemp("stepper") / "stepper"
    installed.compile("cc", PROGRAMS / "stepper.c", program, "-O2", "-pthread")
    return program
