"""The documentation's commands work, and its manual pages match the components."""

import gzip
import os
import re
import shlex
import shutil
import subprocess

import lttng
import pytest
from functions import Report
from harness import BUILD, DATA, ROOT, TIMEOUT, environment, run
from provider import call

pytest_plugins = ["provider"]

PAGES = ROOT / "doc" / "man"
GUIDES = [ROOT / "README.md", ROOT / "doc" / "recipes.md", ROOT / "doc" / "trace-compass.md"]
CLASSES = sorted(
    page.name[len("babeltrace2-") : -len(".7.md")] for page in PAGES.glob("babeltrace2-*")
)

# The inputs that the documentation speaks of, and some functions that each has.
FUNCTIONS = {
    "profile.mojo": ["spin", "knead", "heat_oven"],
    "debug.info": ["main", "hang", "echo", "fail", "stock"],
    "console.log": ["pmap_enter"],
    "full.mojo": ["nap", "tangle", "grab"],
    "profile.austin": ["Runner.run"],
    "tasks.mojo": ["fetch"],
    "before.mojo": ["load", "rank"],
    "lttng-trace": ["fibonacci", "shop::"],
    "function-trace": ["add"],
    " trace": ["request", "slow", "leaf"],
}


def shell_blocks(page):
    return re.findall(r"^```sh\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


def is_remote(block):
    return "collector" in block or "relayed" in block


@pytest.fixture
def folder(tmp_path):
    """The inputs that the documentation speaks of. A native recording stands in for a kernel's."""
    shutil.copy(DATA / "mojo" / "v3_timeline_wall.mojo", tmp_path / "profile.mojo")
    shutil.copy(DATA / "ouroboros" / "py_values_two_runs.debug.info", tmp_path / "debug.info")
    shutil.copy(DATA / "ouroboros" / "kernel_ring.debug.info", tmp_path / "console.log")
    shutil.copy(DATA / "mojo" / "v3_full.mojo", tmp_path / "full.mojo")
    shutil.copy(DATA / "austin_text" / "wall.austin", tmp_path / "profile.austin")
    shutil.copy(DATA / "echion" / "fetch.mojo", tmp_path / "tasks.mojo")
    for name in ("before.mojo", "after.mojo"):
        shutil.copy(DATA / "cases" / name, tmp_path)
    for name in ("lttng-trace", "kernel-trace"):
        shutil.copytree(DATA / "lttng" / "calls", tmp_path / name)
    shutil.copytree(DATA / "functions-32" / "trace", tmp_path / "function-trace")
    shutil.copytree(DATA / "recording" / "trace", tmp_path / "trace")
    shutil.copy(DATA / "functions-32" / "add.nm", tmp_path / "app.nm")
    (tmp_path / "target-root").mkdir()
    return tmp_path


def shell(script, folder, env=None):
    # Only these two can take a sanitizer's preload.
    env = environment() | (env or {})
    preload = f'LD_PRELOAD="{env.pop("LD_PRELOAD", "")}"'
    wrapper = f"""
        babeltrace2() {{ {preload} command babeltrace2 "$@"; }}
        babelcall() {{ {preload} {BUILD}/bin/babelcall "$@"; }}
    """
    result = subprocess.run(
        ["bash", "-ec", f"{wrapper}\n{script}"],
        cwd=folder,
        env=env,
        capture_output=True,
        timeout=TIMEOUT,
    )
    assert result.returncode == 0, result.stderr.decode()
    assert b"ERROR" not in result.stderr
    return result.stdout.decode()


def assert_shows_the_inputs(script, folder):
    """Whatever a command prints or writes must name a function of the input that it was given."""
    before = set(folder.iterdir())
    output = shell(script, folder).encode()
    for made in set(folder.iterdir()) - before:
        for file in [made, *made.rglob("*")]:
            content = file.read_bytes() if file.is_file() else b""
            output += gzip.decompress(content) if content.startswith(b"\x1f\x8b") else content
    names = [name for path in FUNCTIONS if path in script for name in FUNCTIONS[path]]
    assert any(name.encode() in output for name in names), output[:2000]


@pytest.mark.parametrize(
    "block",
    [
        pytest.param(block, id=f"{page.stem}-{number}")
        for page in GUIDES
        for number, block in enumerate(shell_blocks(page))
        if not is_remote(block)
    ],
)
def test_the_commands_of_the_guides_work(block, folder):
    assert_shows_the_inputs(block, folder)


def test_the_remote_recipe_works(folder, installed):
    on_target, on_collector = filter(is_remote, shell_blocks(ROOT / "doc" / "recipes.md"))
    loop = ROOT / "tests" / "benchmark" / "provider" / "loop.c"
    call("cc", "-finstrument-functions", loop, loop.with_name("plain.c"), "-o", folder / "app")
    private_lttng = shlex.join([*lttng.NOT_ROOT, shutil.which("lttng"), "-n", lttng.NO_GROUP])
    with lttng.session_daemon() as target, lttng.relay_daemon(folder / "relayed") as relay:
        script = on_target.replace("collector", f"127.0.0.1:{relay.control_port}:{relay.data_port}")
        script = script.replace("./app", "./app 40")
        env = target.environment(PATH=f"{installed.record.parent}:{os.environ['PATH']}")
        shell(f'lttng() {{ {private_lttng} "$@"; }}\n{script}', folder, env)
    (folder / "app").unlink()
    assert Report(folder / "relayed").calls["add"] == 50
    assert " add (app)" in shell(on_collector, folder)


def section(page, title):
    return re.search(rf"^# {title}\n(.*?)(?=^# |\Z)", page.read_text(), re.DOTALL | re.MULTILINE)[1]


@pytest.mark.parametrize("page", [*sorted(PAGES.glob("*.7.md")), PAGES / "babelcall.1.md"])
def test_the_examples_of_the_manual_pages_work(page, folder):
    text = "".join(re.findall(r"^    (.*\n)", section(page, "EXAMPLES"), re.MULTILINE))
    commands = text.replace("\\\n", "").splitlines()
    # Leave out what never ends, and other projects' programs.
    runnable = [
        line for line in commands if not re.search("follow=yes|lttng-live|flamegraph.pl", line)
    ]
    assert runnable
    for line in runnable:
        copy = shutil.copytree(folder, folder.with_name(f"{folder.name}-{runnable.index(line)}"))
        assert_shows_the_inputs(line, copy)


def test_every_component_class_has_a_page_and_is_in_the_overview():
    listing = run("list-plugins").stdout.decode()
    found = re.findall(r"'((?:source|filter|sink)\.(?:mojo|ouroboros|calls)\.[\w-]+)'", listing)
    assert sorted(found) == CLASSES
    overview = (PAGES / "babelcall.7.md").read_text()
    assert sorted(re.findall(r"^\| `(\S+)` \|", overview, re.MULTILINE)) == CLASSES


@pytest.mark.parametrize("name", CLASSES)
def test_a_page_and_its_component_agree_on_the_parameters(name):
    help_text = run("help", name).stdout.decode()
    accepted = dict(re.findall(r"^  ([\w-]+)=(\S+)", help_text, re.MULTILINE))
    text = section(PAGES / f"babeltrace2-{name}.7.md", "PARAMETERS")
    described = dict(re.findall(r"^- `([\w-]+)`=(.*?)(?=^- |\Z)", text, re.DOTALL | re.MULTILINE))
    assert sorted(described) == sorted(accepted) != []
    for parameter, form in accepted.items():
        for choice in re.findall(r'"([a-z]\w*)"', form):
            assert choice in described[parameter]
        assert (form == "yes|no") == described[parameter].startswith("*boolean*")
    assert f"babeltrace2-{name}(7)" in help_text


@pytest.mark.parametrize("page", [ROOT / "README.md", *sorted((ROOT / "doc").rglob("*.md"))])
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\(([^)#:]+)[^):]*\)", page.read_text()):
        assert (page.parent / target).exists()
