"""The kinds of `memref.atomic_rmw`, which the reductions of `affine.parallel` have too."""

from __future__ import annotations

from verifier.ir import FloatType, IntegerType, Type, TypeCheck

from ._combiners import arith_name

KIND_WORDS = "addf addi andi assign maximumf maxnumf maxs maxu minimumf minnumf mins minu mulf muli ori xori"
KINDS = tuple(KIND_WORDS.split())


def check_kind(check: TypeCheck, kind: int, type: Type) -> None:
    check.require(0 <= kind < len(KINDS), f"has no kind {kind}")
    fits = isinstance(type, IntegerType | FloatType) and arith_name(KINDS[kind], type) is not None
    check.require(fits or KINDS[kind] == "assign", f"cannot combine values of type {type} by {KINDS[kind]}")
