"""Terms for nondeterministic float results: of ops with fastmath flags, or with an unspecified order of reduction."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from verifier.terms.core import FALSE, TRUE, Bound, Symbol, Term, by_age, make, postorder
from verifier.terms.ieee import FloatFormat
from verifier.terms.logic import ite

ASSOCIATIVE = ("float_add", "float_mul")
COMMUTATIVE = (*ASSOCIATIVE, "float_fma")  # in their first two operands
ORDER = frozenset({"order"})
REDUCTION = "reduction"  # among the flags that an encoding names, marks a combining op
UNFUSED = "unfused"  # of an fma whose product may be rounded, as `contract` allows of a sum of a product
NSZ_IF_EMPTY = "nsz if empty"  # of a reduction as a whole: its result has no sign of zero even where it makes no step


class FreeOp(NamedTuple):
    """The data of a `fastmath` term, whose arguments are the op's operands and then its exact result."""

    name: str  # one of COMMUTATIVE, "float_div", or "" for an op that no rule looks into
    flags: frozenset[str]
    range: tuple[Bound, Bound] = (-math.inf, math.inf)  # integers of two widths may have the same exact result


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
    return make("fastmath", (*operands, exact), FreeOp(name, flags, (low, high)), exact.sort, low, high)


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


def may_be_reassociated(term: Term) -> bool:
    """Whether it is a sum or product in any order, or a symbol that may stand for one."""
    pending, seen = [term], set()
    bound: set[Symbol] = set()
    while pending and isinstance(term.sort, FloatFormat):
        each = pending.pop()
        if each.op == "fastmath" and reassociated_op(each):
            return True
        if each.op == "apply" and each.data not in bound and _may_stand_for_sum(each):
            return True
        if each not in seen and each.op in ("ite", "fold"):
            seen.add(each)
            bound.update(set(each.data) - term.locals if each.op == "fold" else ())
            pending += [arg for arg in each.args[1:] if arg.sort is term.sort]
    return False


def _may_stand_for_sum(term: Term) -> bool:
    """What a loop carries or reads from a log; a name for such a sum; or any value, as in the solver's inductions."""
    return bool(term.data.local or term.data.reassociated or not (term.args or term.data.unknown))


def fence(a: Term) -> Term:
    """`a`, as an operand that no reassociation may look into, like `llvm.arithmetic.fence`.

    To the solver it is an unknown function, so a target that lacks one of the source's is not equal to it.
    """
    if a.op != "ite" or not may_be_reassociated(a):
        return make("fence", (a,), None, a.sort) if may_be_reassociated(a) else a
    # Each arm has its own, so that a cell which no iteration has written yet is plainly what it was.
    done: dict[Term, Term] = {}
    for term in postorder([a], lambda term: term.args[1:] if term.op == "ite" else ()):
        done[term] = ite(term.args[0], done[term.args[1]], done[term.args[2]]) if term.op == "ite" else fence(term)
    return done[a]


def fenced_where(term: Term) -> tuple[Term, Term]:
    """The term without its fence, and the condition under which it has one."""
    if term.op == "fence":
        return term.args[0], TRUE
    if term.op == "ite":
        condition, a, b = term.args
        for where, fenced, bare in ((condition, a, b), (~condition, b, a)) if "fence" in (a.op, b.op) else ():
            if fenced.op == "fence" and fenced.args[0] is bare:
                return bare, where
    return term, FALSE
