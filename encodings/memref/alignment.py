"""Buffers have no addresses here, so a claim of alignment is taken on trust, and listed."""

from __future__ import annotations

from verifier.ir import Operation, TypeCheck
from verifier.semantics import Execution


def check_alignment(check: TypeCheck, op: Operation) -> None:
    if op.has("alignment"):
        alignment = op.int("alignment")
        check.require(alignment > 0 and alignment.bit_count() == 1, "needs an alignment that is a power of two")


def trust_alignment(run: Execution, op: Operation) -> None:
    if op.has("alignment") and op.int("alignment") > 1:
        run.note(f"the address of {op.name} is aligned to {op.int('alignment')} bytes, as it claims")
