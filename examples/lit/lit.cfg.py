"""The least that lit needs to run tests which call mlir-verify."""

import os

import lit.formats

config = globals()["config"]  # lit provides it
config.name = "mlir-verify"
config.suffixes = [".mlir"]
config.test_format = lit.formats.ShTest()
config.test_exec_root = os.path.abspath("build")
# lit hides most of the environment from its tests. In your project, this is the path of your own build.
config.environment["MLIR_OPT"] = os.environ.get("MLIR_OPT", "")
