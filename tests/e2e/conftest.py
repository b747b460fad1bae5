from pathlib import Path

import pytest

pytest.register_assert_rewrite("harness")


def pytest_make_parametrize_id(val):
    return val.name if isinstance(val, Path) else None
