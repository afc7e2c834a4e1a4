import pytest
from support.needs import find_tool, need_module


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
    from pathlib import Path

    from verifier.reproducer.toolchain import Toolchain

    return Toolchain(Path(mlir_opt), Path(mlir_runner).resolve())


@pytest.fixture(scope="session")
def chromium():
    return find_tool("chromium")


@pytest.fixture(scope="session")
def chromedriver():
    return find_tool("chromedriver")


@pytest.fixture(scope="session")
def actionlint():
    return find_tool("actionlint")


@pytest.fixture(autouse=True)
def _second_solver(request):
    """A test whose `solver` parameter is not z3 needs the `cvc5` extra."""
    parameters = request.node.callspec.params if hasattr(request.node, "callspec") else {}
    if parameters.get("solver") in ("cvc5", "both"):
        need_module("cvc5")
