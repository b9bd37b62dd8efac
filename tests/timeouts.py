"""A pytest plug-in that gives slow tests more time than the `timeout` in pyproject.toml."""

import pytest

SLOW_SECONDS = 900


def pytest_collection_modifyitems(items):
    for item in items:
        if item.get_closest_marker("slow") and not item.get_closest_marker("timeout"):
            item.add_marker(pytest.mark.timeout(SLOW_SECONDS))
