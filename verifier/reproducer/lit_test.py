"""`test.mlir` for a wrong output of a compiler: a test for LLVM's own tree, which fails while the fault is there."""

from __future__ import annotations

import re
from contextlib import suppress

from verifier.compilers.compiler import Compiler, Ending
from verifier.compilers.flags import reading_flags
from verifier.errors import InputError
from verifier.findings import Flags, Invocation
from verifier.reproducer.assembly import NotRunnable
from verifier.reproducer.lowering import lowering_for, passes_of
from verifier.reproducer.pair_files import run_words
from verifier.reproducer.script import RUN_SECONDS
from verifier.reproducer.toolchain import RUNNER_FLAGS, Toolchain

MOST_PRINTED = 200  # lines


def executed_test(harness: str, compiler: Compiler, invocation: Invocation) -> str | None:
    """Compiles a program that has a @main, runs it, and expects what it prints without the passes.

    None unless that test was seen to fail: the passes may treat the program otherwise once it has a caller.
    """
    compiled, avoided = harness, passes_of(invocation)
    for flags in invocation.stages:
        reply = compiler.run((*flags, "--mlir-print-op-generic"), compiled, RUN_SECONDS)
        if reply.ending is not Ending.SUCCESS:
            return None
        compiled = reply.output
    # One lowering serves the wrong output and the unchanged input, so it is likely to serve a repaired output too.
    lowering = lowering_for(harness + compiled, avoided)
    if lowering.unavoidable or lowering.text != harness + compiled:
        return None
    with suppress(InputError, NotRunnable):
        expected, actual = (Toolchain.find().execute(text, lowering.flags, RUN_SECONDS) for text in (harness, compiled))
        if expected != actual and len(lines := expected.splitlines()) <= MOST_PRINTED:
            libraries = [
                "%mlir_c_runner_utils",
                *["%mlir_apfloat_wrappers"] * any("apfloat" in x for x in lowering.flags),
            ]
            runner = f"mlir-runner {run_words(RUNNER_FLAGS)}--shared-libs={','.join(libraries)}"
            return _test([*_compiling((*invocation.stages, lowering.flags)), runner], lines, harness)
    return None


def negative_test(before: str, compiler: Compiler, invocation: Invocation) -> str | None:
    """Expects the passes to leave the program as it is. For a fault that no run shows, such as poison."""
    reply = compiler.run((*reading_flags(invocation.stages[0]), "--mlir-print-local-scope"), before, RUN_SECONDS)
    if reply.ending is not Ending.SUCCESS:
        return None
    *stages, last = invocation.stages
    about = "// This expects the input unchanged. A fix that still rewrites it needs other lines.\n"
    commands = _compiling((*stages, (*last, "--mlir-print-local-scope")))
    return _test(commands, reply.output.splitlines(), about + before)


def _compiling(stages: tuple[Flags, ...]) -> list[str]:
    return [f"mlir-opt {'' if at else '%s '}{run_words(flags)}".rstrip() for at, flags in enumerate(stages)]


def _test(commands: list[str], expected: list[str], program: str) -> str:
    pipe = " \\\n// RUN:   | ".join([*commands, "FileCheck %s --match-full-lines"])
    # lit would take such words in a line of the program for its own.
    lines = [line if line.strip() and not re.search(r"[A-Z]{3}[:.]", line) else "" for line in expected]
    pairs = zip(["", *lines], lines, strict=False)
    checks = [f"// CHECK{'-NEXT' * bool(above)}{{LITERAL}}: {line}\n" for above, line in pairs if line]
    return f"// RUN: {pipe}\n\n{''.join(checks)}\n{program}"
