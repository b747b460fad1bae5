"""Runs the real babeltrace2 with the plugins of one build."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("BABELCALL_BUILD_DIR", ROOT / "build")).resolve()
DATA = ROOT / "tests" / "data"
# Recordings that are too large for the repository, or under another licence.
EXTERNAL_CORPUS = Path(os.environ.get("BABELCALL_CORPUS", ROOT.parent / "shared" / "corpus"))
PRELOAD = (BUILD / "tests" / "preload.txt").read_text().strip()
SANITIZED = bool(PRELOAD)
TIMEOUT = 300
# Undefined behaviour traps, and AddressSanitizer then says where.
ASAN_OPTIONS = "exitcode=99:handle_sigill=1:handle_sigtrap=1"

MOJO_FILES = sorted((DATA / "mojo").glob("*.mojo"))
OUROBOROS_FILES = sorted((DATA / "ouroboros").glob("*.debug.info"))
UPSTREAM_MOJO_FILES = sorted((EXTERNAL_CORPUS / "mojo-upstream").glob("*.mojo")) or [
    pytest.param(None, marks=pytest.mark.skip(reason="austin-python's test files are absent"))
]


def environment(**extra):
    """The environment in which babeltrace2 finds the plugins."""
    plugins = [BUILD / "lib" / "babeltrace2" / "plugins", BUILD / "tests" / "plugin"]
    env = dict(os.environ, TZ="UTC", BABELTRACE_PLUGIN_PATH=os.pathsep.join(map(str, plugins)))
    env["LIBBABELTRACE2_DISABLE_PYTHON_PLUGINS"] = "1"
    if SANITIZED:
        env["LD_PRELOAD"] = PRELOAD
        env["LIBBABELTRACE2_NO_DLCLOSE"] = "1"
        # The sanitizer misjudges the thread-local storage of plugins now and then, and crashes.
        env["ASAN_OPTIONS"] = f"{ASAN_OPTIONS}:intercept_tls_get_addr=0"
        env["TSAN_OPTIONS"] = "exitcode=99:halt_on_error=1"
    return env | extra


def command(*args):
    return ["babeltrace2", *map(str, args)]


def params(**values):
    """The -p option for these values; an underscore in a name stands for a hyphen."""
    pairs = [
        f"{name.replace('_', '-')}={json.dumps(value, default=str, ensure_ascii=False)}"
        for name, value in values.items()
    ]
    return ["-p", ",".join(pairs)] if pairs else []


def component(name, **values):
    """The options that add a component, as in component("sink.calls.ctf", path=out)."""
    return ["-c", name, *params(**values)]


def run(*args, status=0, env=None, **options):
    """Runs babeltrace2 and checks its exit status. Standard output is bytes, errors are text."""
    options.setdefault("stdout", subprocess.PIPE)
    result = subprocess.run(
        command(*args),
        env=environment(**(env or {})),
        stderr=subprocess.PIPE,
        timeout=TIMEOUT,
        **options,
    )
    # babeltrace2 folds error messages at any space.
    result.stderr = " ".join(result.stderr.decode(errors="replace").split())
    assert result.returncode == status, result.stderr
    return result


def start(*args, env=None, **options):
    """Starts babeltrace2 and leaves it running."""
    return subprocess.Popen(command(*args), env=environment(**(env or {})), **options)


JSON_SINK = ("-c", "sink.test.json")


def parse_events(output):
    """The output of sink.test.json: payload fields, with the keys `@name` and `@time`."""
    return [json.loads(line) for line in output.split(b"\n") if line]


def events(*args, **options):
    """Every event of a pipeline, as dictionaries."""
    return parse_events(run(*args, *JSON_SINK, **options).stdout)


def named(all_events, name):
    return [event for event in all_events if event["@name"] == name]


def companion(recording, suffix):
    """The file beside a recording that has the same stem, such as NAME.expected.json."""
    stem = recording.name.removesuffix(".mojo").removesuffix(".debug.info")
    return recording.with_name(stem + suffix)


def expected(recording):
    return json.loads(companion(recording, ".expected.json").read_text())


def pypi_tool(name):
    """A program from tests/requirements.txt. Offline package builds have none."""
    path = Path(sys.executable).with_name(name)
    if not path.exists():
        pytest.skip(f"{name} is not installed; tests/run installs it")
    return path


def real_austin():
    """The words that start it."""
    return [str(Path(__file__).with_name("programs") / "retry-austin"), str(pypi_tool("austin"))]
