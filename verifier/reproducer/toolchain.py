"""Finding stock `mlir-runner` and the `mlir-opt` beside it, and executing a module with them."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from verifier.compilers.children import run_child
from verifier.compilers.compiler import programs_on_path
from verifier.errors import InputError
from verifier.reproducer.assembly import NotRunnable

RUNNER_FLAGS = ("-e", "main", "--entry-point-result=void")
LIBRARIES = ("libmlir_c_runner_utils", "libmlir_apfloat_wrappers")

_ENVIRONMENT = {
    "LLVM_DISABLE_SYMBOLIZATION": "1",
    # glibc then fills fresh and freed memory with a pattern, so that reading it shows.
    "MALLOC_PERTURB_": "165",
    "GLIBC_TUNABLES": "glibc.malloc.tcache_count=0",
}


def runner_name() -> str:
    """The plain name, or else that of the newest version on PATH."""
    names = programs_on_path("mlir-runner-[0-9][0-9]")
    return "mlir-runner" if shutil.which("mlir-runner") else max(names, default="mlir-runner")


@dataclass(frozen=True)
class Toolchain:
    """The tools of one installation. The compiler under test is not among them."""

    opt: Path
    runner: Path

    @staticmethod
    def find() -> Toolchain:
        """From $MLIR_RUNNER or PATH."""
        name = os.environ.get("MLIR_RUNNER") or runner_name()
        advice = "install it (Debian: mlir-22-tools), or name it with $MLIR_RUNNER"
        if not (found := shutil.which(name)):
            raise InputError(f"executing programs needs mlir-runner, and cannot run `{name}`: {advice}")
        runner = Path(found).resolve()
        if not shutil.which(opt := runner.with_name("mlir-opt")):
            raise InputError(f"lowering needs the mlir-opt beside mlir-runner, and cannot run `{opt}`: {advice}")
        return Toolchain(opt, runner)

    @property
    def identity(self) -> str:
        """A text that changes when a tool is replaced."""
        return str([(str(tool), tool.stat().st_size, tool.stat().st_mtime_ns) for tool in (self.opt, self.runner)])

    def execute(self, text: str, flags: Sequence[str], seconds: float) -> str:
        """Lowers a module with these passes, and gives what its @main prints. `seconds` limits each of three steps."""
        lowered = _run(self.opt, [*flags, "--mlir-disable-threading"], text, seconds)
        if lowered.returncode:
            raise NotRunnable(f"mlir-opt cannot lower it: {_complaint(lowered)}")
        folder = self.runner.parents[1] / "lib"
        libraries = [f"--shared-libs={path}" for name in LIBRARIES for path in sorted(folder.glob(f"{name}.*"))[:1]]
        for level in ("-O0", "-O1"):  # without optimisation, LLVM's code generator fails on some vectors of i1
            ran = _run(self.runner, [level, *RUNNER_FLAGS, *libraries], lowered.stdout, seconds)
            if ran.returncode >= 0 and "LLVM ERROR" not in ran.stderr:
                break
        if left := re.search(r"not found for custom op '(.*)'", ran.stderr):
            raise NotRunnable(f"mlir-opt cannot lower this {left[1]}")
        if ran.returncode:
            raise NotRunnable(f"mlir-runner fails: {_complaint(ran)}")
        return ran.stdout


def _run(tool: Path, flags: Sequence[str], text: str, seconds: float) -> subprocess.CompletedProcess[str]:
    try:
        return run_child([str(tool), *flags], text, seconds, None, os.environ | _ENVIRONMENT)
    except subprocess.TimeoutExpired:
        raise NotRunnable(f"{tool.name} took more than {seconds:g} seconds") from None
    except OSError as error:
        raise InputError(f"cannot run `{tool}`: {error.strerror}") from error


def _complaint(done: subprocess.CompletedProcess[str]) -> str:
    """The first error, without its place in a text that the user has not seen."""
    errors = (line.partition("error: ")[2] or line for line in done.stderr.splitlines() if "error:" in line.lower())
    return next(errors, "it crashes" if done.returncode < 0 else f"exit status {done.returncode}")[:200]
