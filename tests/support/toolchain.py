"""Lowering a module with stock `mlir-opt`, and running it with `mlir-runner`."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from verifier.compilers.compiler import Compiler, Ending, Reply
from verifier.reproducer.assembly import NotRunnable
from verifier.reproducer.toolchain import LIBRARIES, RUNNER_FLAGS


@dataclass(frozen=True)
class Toolchain:
    opt: str
    runner: str

    def execute(self, text: str, flags: Sequence[str], seconds: float) -> Reply:
        """Lowers a module with these passes, and runs its @main."""
        lowered = Compiler("mlir-opt", self.opt).run([*flags, "--mlir-disable-threading"], text, seconds)
        if lowered.ending is not Ending.SUCCESS:
            raise NotRunnable(f"mlir-opt cannot lower it: {_complaint(lowered)}")
        folder = Path(self.runner).resolve().parents[1] / "lib"
        libraries = [f"--shared-libs={path}" for name in LIBRARIES for path in sorted(folder.glob(f"{name}.*"))[:1]]
        reply = Compiler("mlir-runner", self.runner).run(["-O0", *RUNNER_FLAGS, *libraries], lowered.output, seconds)
        if reply.ending is Ending.ERROR:
            raise NotRunnable(f"mlir-runner cannot compile it: {_complaint(reply)}")
        return reply


def _complaint(reply: Reply) -> str:
    lines = reply.messages.splitlines()
    return next((line for line in lines if "error" in line.lower()), lines[0] if lines else reply.ending.name.lower())
