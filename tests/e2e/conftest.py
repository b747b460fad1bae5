import signal
from pathlib import Path

import pytest

pytest.register_assert_rewrite("harness", "html_page")

from html_page import browser, page  # noqa: E402, F401

# A shell's background job ignores SIGINT, and the programs under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_make_parametrize_id(val):
    return val.name if isinstance(val, Path) else None
