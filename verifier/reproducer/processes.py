"""A @main that calls each of several functions in a process of its own, so that a crash or a hang ends only one."""

from __future__ import annotations

import os
import re
import signal
from collections.abc import Sequence
from dataclasses import dataclass

from verifier.ir import I32, I64
from verifier.reproducer.assembly import Assembly, Body
from verifier.reproducer.printing import flush, printf

CPU_SECONDS = 1  # for one function; a limit of wall-clock time would make a busy machine see hangs
HANGS = f"does not end within {CPU_SECONDS} s of CPU time"

_END = "==== wait status"
_C_FUNCTIONS = (
    "fork() -> i32",
    "waitpid(i32, !llvm.ptr, i32) -> i32",
    "setitimer(i32, !llvm.ptr, !llvm.ptr) -> i32",
    "_exit(i32)",
)


@dataclass(frozen=True)
class Ended:
    """What one function printed, and how it failed, if it did."""

    output: str
    failure: str  # "" if it returned, and else such as "crashes with SIGSEGV"


def define_main(assembly: Assembly, symbols: Sequence[str]) -> None:
    """The symbols name functions without arguments or results."""
    for function in _C_FUNCTIONS:
        assembly.declare(f"llvm.func @{function}")
    body = Body(assembly)
    zero, null = body.constant(0, I32), body.let("llvm.mlir.zero : !llvm.ptr")
    status = body.let(f"llvm.alloca {body.constant(1, I32)} x i32 : (i32) -> !llvm.ptr", "status")
    timer = body.let(f"llvm.alloca {body.constant(1, I32)} x vector<4xi64> : (i32) -> !llvm.ptr", "timer")
    itimerval = body.let(f"arith.constant dense<[0, 0, {CPU_SECONDS}, 0]> : vector<4x{I64}>")
    body.do(f"llvm.store {itimerval}, {timer} : vector<4xi64>, !llvm.ptr")
    for symbol in symbols:
        child = body.let("llvm.call @fork() : () -> i32", "child")
        with body.nested(f"scf.if {body.let(f'arith.cmpi eq, {child}, {zero} : i32')}"):
            kind = body.constant(signal.ITIMER_VIRTUAL, I32)
            body.let(f"llvm.call @setitimer({kind}, {timer}, {null}) : (i32, !llvm.ptr, !llvm.ptr) -> i32")
            body.do(f"func.call {symbol}() : () -> ()")
            body.do(f"llvm.call @_exit({zero}) : (i32) -> ()")
        waited = body.let(f"llvm.call @waitpid({child}, {status}, {zero}) : (i32, !llvm.ptr, i32) -> i32")
        # Where `fork` failed, this prints no line that `endings_in` reads.
        code = body.let(f"llvm.load {status} : !llvm.ptr -> i32")
        printf(body, body.string(f"\n{_END} of %d: %d\n"), (waited, I32), (code, I32))
        flush(body)
    assembly.parts.append(body.function("@main"))


def endings_in(output: str) -> list[Ended]:
    """From what @main printed."""
    parts = re.split(rf"\n{_END} of \d+: (\d+)\n", output)
    return [Ended(printed, _failure(int(status))) for printed, status in zip(parts[::2], parts[1::2], strict=False)]


def _failure(status: int) -> str:
    if not os.WIFSIGNALED(status):
        return f"exits with status {os.WEXITSTATUS(status)}" if status else ""
    if os.WTERMSIG(status) == signal.SIGVTALRM:
        return HANGS
    return f"crashes with {signal.Signals(os.WTERMSIG(status)).name}"
