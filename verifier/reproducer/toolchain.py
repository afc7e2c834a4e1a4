"""How to call stock `mlir-runner`, with the libraries that lowered code needs."""

import os
import shutil
from pathlib import Path

RUNNER_FLAGS = ("-e", "main", "--entry-point-result=void")
LIBRARIES = ("libmlir_c_runner_utils", "libmlir_apfloat_wrappers")


def runner_name() -> str:
    """The plain name, or else that of the newest version on PATH."""
    names = [path.name for folder in os.get_exec_path() for path in Path(folder).glob("mlir-runner-[0-9][0-9]")]
    return "mlir-runner" if shutil.which("mlir-runner") else max(names, default="mlir-runner")
