import os
import shutil

import pytest


def find_tool(name):
    """The path of a tool of MLIR's. Without it a test is skipped, except in CI."""
    path = shutil.which(name)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {name} on PATH")
    return path


@pytest.fixture(scope="session")
def mlir_opt():
    return find_tool("mlir-opt-22")


@pytest.fixture(scope="session")
def mlir_opt_19():
    return find_tool("mlir-opt-19")


@pytest.fixture(scope="session")
def mlir_runner():
    return find_tool("mlir-runner-22")


@pytest.fixture(scope="session")
def toolchain(mlir_opt, mlir_runner):
    from verifier.drivers.native.toolchain import Toolchain

    return Toolchain(mlir_opt, mlir_runner)


@pytest.fixture(scope="session")
def chromium():
    return find_tool("chromium")


@pytest.fixture(scope="session")
def chromedriver():
    return find_tool("chromedriver")
