import signal
from pathlib import Path

import pytest

pytest.register_assert_rewrite("harness", "html_page")

from html_page import browser, page  # noqa: E402, F401

# A shell's background job ignores SIGINT, and the programs under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


# Sanitizers find faults where bytes are decoded or written, and in one case of each sink, which the
# manual's examples give. The other files would only go over the same code again, slowly.
SANITIZED_FILES = """
    awaits ctf_2 ctf_sink_fields docs echion follow format_sinks function_calls function_names
    input limits mojo_source mojo_text ouroboros_source ouroboros_variants pairing provider
    recorder_calls recorder_processes recording_source released select
""".split()


def pytest_configure(config):
    config.addinivalue_line("markers", "sanitized: CI also runs it under the sanitizers")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.stem.removeprefix("test_") in SANITIZED_FILES:
            item.add_marker("sanitized")


def pytest_make_parametrize_id(val):
    return val.name if isinstance(val, Path) else None
