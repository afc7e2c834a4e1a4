"""Terms for the results of ops that have a freedom: fastmath flags, or an open order."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from verifier.terms.core import Bound, Term, by_age, make

ASSOCIATIVE = ("float_add", "float_mul")
COMMUTATIVE = (*ASSOCIATIVE, "float_fma")  # in their first two operands
ORDER = frozenset({"order"})


class FreeOp(NamedTuple):
    """The data of a `fastmath` term, whose arguments are the op's operands and then its exact result."""

    name: str  # one of COMMUTATIVE, "float_div", or "" for an op that no rule looks into
    flags: frozenset[str]


def with_fastmath(
    name: str,
    flags: frozenset[str],
    operands: Sequence[Term],
    exact: Term,
    low: Bound = -math.inf,
    high: Bound = math.inf,
) -> Term:
    """One of the values that `flags` allow the op to give, and to the solver an unknown function.

    It never folds, so the freedom is neither lost on constants nor lent to an operand.
    """
    if name in COMMUTATIVE:
        operands = (*sorted(operands[:2], key=by_age), *operands[2:])
    return make("fastmath", (*operands, exact), FreeOp(name, flags), exact.sort, low, high)


def reassociated_op(term: Term) -> str | None:
    """The op of the sum or product in any order that `term` is, in some arm or as a fold."""
    pending, seen = [term], set()
    while pending:
        term = pending.pop()
        if term.op == "fastmath" and term.data.name in COMMUTATIVE and "reassoc" in term.data.flags:
            return "float_mul" if term.data.name == "float_mul" else "float_add"
        if term.op == "apply" and term.data.reassociated:
            return str(term.data.reassociated)
        if term not in seen and (term.op == "ite" or (term.op == "fold" and len(term.data) == 2)):
            seen.add(term)
            pending += term.args[1:]
    return None


def fence(a: Term) -> Term:
    """`a`, as an operand that no reassociation may look into, like `llvm.arithmetic.fence`.

    To the solver it is an unknown function, so a target that lacks one of the source's is not equal to it.
    """
    return make("fence", (a,), None, a.sort) if reassociated_op(a) else a
