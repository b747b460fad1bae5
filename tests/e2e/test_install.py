"""What `cmake --install` puts where, and whether Babeltrace and man find it there."""

import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
from harness import BUILD, DATA, ROOT, TIMEOUT, run
from provider import ONLY_C

PLUGINS = {f"babeltrace-plugin-{name}.so" for name in ("calls", "mojo", "ouroboros")}
PROFILE = DATA / "mojo" / "v3_gc.mojo"
HINT = "BABELTRACE_PLUGIN_PATH"
PAGES = sorted((ROOT / "doc" / "man").glob("*.md"))

needs_lowdown = pytest.mark.skipif(not shutil.which("lowdown"), reason="lowdown is not installed")


def call(*command, cwd=None, **variables):
    """Runs a program, and returns its output and errors together."""
    result = subprocess.run(
        [str(word) for word in command],
        cwd=cwd,
        env=os.environ | {name: str(value) for name, value in variables.items()},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=TIMEOUT,
    )
    assert result.returncode == 0, result.stdout
    return result.stdout


def install_plugins(prefix, **options):
    return call("cmake", "--install", BUILD, "--component=plugins", "--prefix", prefix, **options)


def configure(build, *options, **variables):
    return call("cmake", "-S", ROOT, "-B", build, *options, **variables)


def files(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if not path.is_dir()}


def plugin_directory(folder):
    """The one directory that holds the plugins."""
    found = list(folder.rglob("babeltrace-plugin-*"))
    assert {path.name for path in found} == PLUGINS
    (directory,) = {path.parent for path in found}
    return directory


def loaded_from(plugin, **env):
    """The directory from which babeltrace2 loads a plugin."""
    description = run("help", plugin, env=env).stdout.decode()
    return Path(re.search(r"Path: (.*)", description)[1]).parent


@pytest.mark.parametrize("ending", ["", "/"])
def test_babeltraces_prefix_gets_them_beside_the_stock_plugins(tmp_path, ending):
    prefix = call("pkg-config", "--variable=prefix", "babeltrace2").strip()
    output = install_plugins(prefix + ending, DESTDIR=tmp_path)
    assert plugin_directory(tmp_path) == tmp_path / loaded_from("ctf").relative_to("/")
    assert HINT not in output


@pytest.mark.parametrize("prefix", ["{home}/.local", "{home}/.local/", ".local"])
def test_the_users_prefix_needs_no_variable(tmp_path, prefix):
    output = install_plugins(prefix.format(home=tmp_path), cwd=tmp_path, HOME=tmp_path)
    assert HINT not in output

    env = {"HOME": str(tmp_path), HINT: ""}
    assert loaded_from("mojo", **env) == plugin_directory(tmp_path)
    assert run(PROFILE, env=env).stdout == run(PROFILE).stdout


@pytest.mark.parametrize("name", ["opt", "Ada's tools"])
def test_another_prefix_says_what_to_set(tmp_path, name):
    output = install_plugins(tmp_path / name, HOME=tmp_path)
    (setting,) = shlex.split(re.search(r"export (.*)", output)[1])
    variable, value = setting.split("=", 1)

    env = {"HOME": str(tmp_path), HINT: ""} | {variable: value}
    assert loaded_from("mojo", **env) == plugin_directory(tmp_path / name)


def test_the_advice_leaves_out_destdir(tmp_path):
    output = install_plugins("/opt/babelcall", DESTDIR=tmp_path)
    assert f"{HINT}='/opt/babelcall/lib/babeltrace2/plugins'" in output
    assert plugin_directory(tmp_path) == tmp_path / "opt/babelcall/lib/babeltrace2/plugins"


def test_the_plugins_come_with_their_data_and_nothing_of_the_provider(tmp_path):
    install_plugins(tmp_path)
    expected = {f"lib/babeltrace2/plugins/{name}" for name in PLUGINS}
    expected |= {
        "share/babelcall/babelcall.xml",
        "bin/babelcall",
        "share/bash-completion/completions/babelcall",
    }
    if shutil.which("lowdown"):
        expected.add("share/man/man1/babelcall.1")
        expected |= {f"share/man/man7/{page.stem}" for page in PAGES if page.stem.endswith(".7")}
    assert files(tmp_path) == expected


def test_the_plugins_alone_need_no_lttng(tmp_path):
    configure(tmp_path, "-DBABELCALL_BUILD_PROVIDER=OFF")
    assert "LTTNG_UST" not in (tmp_path / "CMakeCache.txt").read_text()
    targets = call("cmake", "--build", tmp_path, "--target", "help")
    assert "babeltrace-plugin-calls" in targets
    assert "babelcall-ust" not in targets


def test_the_recorder_needs_no_babeltrace(tmp_path):
    configure(tmp_path, "-DBABELCALL_BUILD_PLUGINS=OFF")
    assert "babeltrace2" not in (tmp_path / "CMakeCache.txt").read_text()
    assert "babelcall-record" in call("cmake", "--build", tmp_path, "--target", "help")
    assert "babeltrace" not in call("readelf", "--dynamic", BUILD / "bin" / "babelcall-record")


@needs_lowdown
def test_the_provider_alone_needs_no_babeltrace_and_brings_its_page(tmp_path):
    build, stage = tmp_path / "build", tmp_path / "stage"
    configure(build, *ONLY_C, "-DCMAKE_INSTALL_PREFIX=/usr")
    call("cmake", "--build", build, SOURCE_DATE_EPOCH=86400)
    output = call("cmake", "--install", build, DESTDIR=stage)

    assert "babeltrace2" not in (build / "CMakeCache.txt").read_text() + output
    assert list(stage.rglob("libbabelcall-ust.so.0"))
    manual = stage / "usr" / "share" / "man"
    assert files(manual) == {"man3/babelcall-ust.3"}
    assert '"1970-01-02"' in (manual / "man3" / "babelcall-ust.3").read_text()


def test_without_lowdown_only_the_pages_are_missing(tmp_path):
    build, prefix = tmp_path / "build", tmp_path / "prefix"
    output = configure(build, *ONLY_C, "-DBABELCALL_LOWDOWN=OFF")
    assert "the manual pages will not be built" in output
    call("cmake", "--build", build)
    call("cmake", "--install", build, "--prefix", prefix)
    assert list(prefix.rglob("libbabelcall-ust.so.0"))
    assert not (prefix / "share" / "man").exists()


@needs_lowdown
@pytest.mark.skipif(not shutil.which("lexgrog"), reason="man-db is not installed")
@pytest.mark.parametrize("source", PAGES, ids=lambda source: source.stem)
def test_a_page_has_a_summary_and_formats_without_warnings(source):
    page = BUILD / "doc" / source.stem
    if page.suffix != ".7" and not (BUILD / "plugins" / "lttng-ust").exists():
        pytest.skip("this build has no provider")
    assert f'"{page.stem} - ' in call("lexgrog", page)

    text = call("groff", "-k", "-t", "-man", "-wall", "-Tutf8", "-P-cbou", page)
    assert not re.search(r"^\S*(roff|tbl|grotty):", text, re.MULTILINE)
    assert text.split()[0] == f"{page.stem}({page.suffix[1:]})"
    headings = re.findall(r"^# ([A-Z ]+)$", source.read_text(), re.MULTILINE)
    assert re.findall(r"^[A-Z][A-Z ]+$", text, re.MULTILINE) == headings
