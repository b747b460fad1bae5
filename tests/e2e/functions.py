"""Builds programs with -finstrument-functions, and records them with a real LTTng."""

import contextlib
import json
from pathlib import Path

from harness import component, run
from provider import call, compiler

PROGRAMS = Path(__file__).parent / "programs"
CALLS = "lttng_ust_cyg_profile*"
MAPS = "lttng_ust_statedump:*,lttng_ust_lib:*,lttng_ust_dl:*"


def build(name, source, program, *options):
    program.parent.mkdir(parents=True, exist_ok=True)
    call(compiler(name), "-finstrument-functions", PROGRAMS / source, "-o", program, *options)
    return program


def build_steps(program, *options):
    return build("cc", "function_steps.c", program, "-pthread", "-llttng-ust", *options)


def preloading(*libraries):
    libraries = libraries or ("cyg-profile", "dl", "fork")
    return {"LD_PRELOAD": ":".join(f"liblttng-ust-{name}.so.1" for name in libraries)}


@contextlib.contextmanager
def recording(
    sessiond, path, events=(CALLS, MAPS), contexts=("vpid", "vtid"), start=True, **options
):
    with sessiond.recording(path, events=[",".join(events)], start=False, **options) as session:
        for context in contexts:
            sessiond.lttng("add-context", "--userspace", "-s", session.name, "--type", context)
        if start:
            session.start()
        yield session


def record(sessiond, path, program, *arguments, preloads=(), **options):
    with recording(sessiond, path, **options):
        sessiond.run(program, *arguments, env=preloading(*preloads), cwd=program.parent)
    return path


class Report:
    """The JSON report of a pipeline, and its warnings."""

    def __init__(self, *pipeline, **values):
        result = run(*pipeline, *component("sink.calls.report", format="json", **values))
        self.json = json.loads(result.stdout)
        self.warnings = result.stderr
        self.functions = {each["function"]: each for each in self.json["functions"]}
        self.calls = {}
        for each in self.json["functions"]:
            if each["calls"]:
                self.calls[each["function"]] = self.calls.get(each["function"], 0) + each["calls"]
