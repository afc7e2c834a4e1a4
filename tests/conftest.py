import gc
import sys
import tempfile
from importlib import import_module
from pathlib import Path

import pytest
from support.environment import isolate
from support.needs import find_tool, need_module


def pytest_configure(config):
    """Runs before any test module is imported, as some read the environment then."""
    patch, scratch = pytest.MonkeyPatch(), tempfile.TemporaryDirectory()
    config.add_cleanup(scratch.cleanup)
    config.add_cleanup(patch.undo)
    isolate(patch, Path(scratch.name))
    patch.setattr(sys, "dont_write_bytecode", False)  # or each of hundreds of processes compiles the product anew


def pytest_collection_finish():
    """Loads once what each forked worker would load again, and spares it the collector, as the command does."""
    for module in ("z3", "verifier.proving.decide", "verifier.refutations"):
        import_module(module)
    gc.freeze()
    gc.set_threshold(100_000, 20, 20)


@pytest.fixture(scope="session")
def mlir_opt():
    return find_tool("mlir-opt-22")


@pytest.fixture(scope="session")
def mlir_opt_19():
    return find_tool("mlir-opt-19")


@pytest.fixture(scope="session")
def iree_opt():
    """The program itself: the script of that name starts Python first."""
    return str(Path(need_module("iree").__path__[0], "compiler", "_mlir_libs", "iree-opt"))


@pytest.fixture(scope="session")
def mlir_runner():
    return find_tool("mlir-runner-22")


@pytest.fixture(scope="session")
def toolchain(mlir_opt, mlir_runner):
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
