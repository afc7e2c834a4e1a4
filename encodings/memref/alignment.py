"""Alignment: what an allocation asks for, and what an access claims."""

from __future__ import annotations

from verifier.errors import Unsupported
from verifier.ir import Operation, TypeCheck
from verifier.semantics import Execution, Index, MemRef
from verifier.terms import TRUE, Term

from .._vector_memory import Recast


def check_alignment(check: TypeCheck, op: Operation) -> None:
    if op.has("alignment"):
        alignment = op.int("alignment")
        check.require(alignment > 0 and alignment.bit_count() == 1, "needs an alignment that is a power of two")


def alignment_of(op: Operation) -> int:
    return op.int("alignment") if op.has("alignment") else 1


def require_aligned(run: Execution, op: Operation, memref: MemRef, index: Index, when: Term = TRUE) -> None:
    if op.has("alignment") and isinstance(memref, Recast):
        raise Unsupported("an alignment on the result of vector.type_cast", subject="vector.type_cast")
    misaligned = run.memory.misaligned(memref, index, alignment_of(op))
    run.undefined_if(when & misaligned, f"the address is not aligned to {alignment_of(op)} bytes")
