"""What a test needs beyond `make test`'s own environment. Without it the test is skipped, except in CI."""

import os
import shutil
from importlib import import_module
from importlib.util import find_spec

import pytest


def find_tool(name):
    return shutil.which(name) or _lacking(f"needs {name} on PATH")


def need_module(name):
    return import_module(name) if find_spec(name) else _lacking(f"needs the Python package {name}")


def _lacking(reason):
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason, allow_module_level=True)
