"""Iterations that change a value only under a condition."""

from __future__ import annotations

from collections.abc import Sequence

from verifier.proving.loops.guessing import linear_in
from verifier.terms import Symbol, Term, integer, maximum, minimum


def guarded(term: Term, idle: Term) -> tuple[Term, Term] | None:
    """The condition and the value of a term that is `idle` otherwise."""
    if term.op == "ite" and term.args[2] is idle:
        return term.args[0], term.args[1]
    return (~term.args[0], term.args[2]) if term.op == "ite" and term.args[1] is idle else None


def index_range(conditions: Sequence[Term], index: Symbol, count: Term) -> tuple[Term, Term, list[Term]]:
    """The range of indices below `count` that the affine bounds let through, and the other conditions."""
    first, end, others = integer(0), count, []
    for condition in conditions:
        test, line = condition.args[0] if condition.op == "not" else condition, None
        if test.op == "non_negative":
            line = linear_in(test.args[0] if test is condition else -1 - test.args[0], index)
        elif condition.op == "is_zero":
            line = linear_in(condition.args[0], index)
        if line is None or (slope := line[1].known) is None:
            others.append(condition)
        elif condition.op == "is_zero":
            start = line[0] if slope > 0 else -line[0]
            first, end = maximum(first, -(start // abs(slope))), minimum(end, -start // abs(slope) + 1)
        elif slope > 0:
            first = maximum(first, -(line[0] // slope))
        else:
            end = minimum(end, line[0] // -slope + 1)
    return first, end, others
