"""The kinds of `memref.atomic_rmw`, which the reductions of `affine.parallel` have too."""

from __future__ import annotations

from verifier.errors import Unsupported
from verifier.ir import FloatType, IntegerType, Type, TypeCheck
from verifier.semantics import Execution

from ._combiners import arith_name

KIND_WORDS = "addf addi andi assign maximumf maxnumf maxs maxu minimumf minnumf mins minu mulf muli ori xori"
KINDS = tuple(KIND_WORDS.split())


def kind_of(run: Execution, number: int) -> str:
    release = run.env.options.release
    if release is not None and release < 22 and number > KINDS.index("addi"):
        raise Unsupported(f"MLIR {release} numbers the kinds of {run.op.name} differently", subject=run.op.name)
    return KINDS[number]


def check_kind(check: TypeCheck, kind: int, type: Type) -> None:
    check.require(0 <= kind < len(KINDS), f"has no kind {kind}")
    fits = isinstance(type, IntegerType | FloatType) and arith_name(KINDS[kind], type) is not None
    check.require(fits or KINDS[kind] == "assign", f"cannot combine values of type {type} by {KINDS[kind]}")
