"""Boolean terms: connectives, equality and if-then-else."""

from __future__ import annotations

from collections.abc import Iterable

from verifier.terms import integers
from verifier.terms.core import FALSE, TRUE, Term, boolean, by_age, lift, make
from verifier.terms.sorts import BOOL, INT

FLATTEN_LIMIT = 24  # longer conjunctions nest, so that growing one stays linear


def negate(a: Term) -> Term:
    if a.op == "constant":
        return FALSE if a.data else TRUE
    assert a.sort is BOOL, "~ takes a boolean; see bit_not"
    return a.args[0] if a.op == "not" else make("not", (a,), None, BOOL)


def all_of(conditions: Iterable[Term | bool]) -> Term:
    parts: set[Term] = set()
    for condition in conditions:
        if condition is TRUE or condition is True:
            continue
        if condition is FALSE or condition is False:
            return FALSE
        assert isinstance(condition, Term) and condition.sort is BOOL, "& and | take booleans; see bit_and and bit_or"
        if condition.op == "and" and len(condition.args) <= FLATTEN_LIMIT:
            parts.update(condition.args)
        else:
            parts.add(condition)
    if len(parts) < 2:
        return parts.pop() if parts else TRUE
    for part in parts:
        if part.op == "not":
            denied = part.args[0]
            if denied in parts or (denied.op == "and" and parts.issuperset(denied.args)):
                return FALSE
    return make("and", tuple(sorted(parts, key=by_age)), None, BOOL)


def any_of(conditions: Iterable[Term | bool]) -> Term:
    denials = [negate(lift(condition)) for condition in conditions if condition is not FALSE]
    return negate(all_of(denials)) if denials else FALSE


def both(a: Term, b: Term) -> Term:
    if (a is TRUE and b.sort is BOOL) or (b is TRUE and a.sort is BOOL):
        return b if a is TRUE else a
    return FALSE if a is FALSE or b is FALSE else all_of((a, b))


def either(a: Term, b: Term) -> Term:
    if (a is FALSE and b.sort is BOOL) or (b is FALSE and a.sort is BOOL):
        return b if a is FALSE else a
    return negate(all_of((negate(a), negate(b))))


def implies(a: Term, b: Term) -> Term:
    return ~(a & ~b)


def conjuncts(condition: Term) -> tuple[Term, ...]:
    return condition.args if condition.op == "and" else () if condition is TRUE else (condition,)


def ite(condition: Term, then: Term | int, otherwise: Term | int) -> Term:
    a, b = lift(then), lift(otherwise)
    assert condition.sort is BOOL and a.sort is b.sort
    if condition.op == "constant":
        return a if condition.data else b
    if condition.op == "not":
        condition, a, b = condition.args[0], b, a
    if a.op == "ite" and a.args[0] is condition:
        a = a.args[1]
    if b.op == "ite" and b.args[0] is condition:
        b = b.args[2]
    if a is b:
        return a
    if a.sort is BOOL:
        if a.op == "constant":
            return condition | b if a.data else ~condition & b
        if b.op == "constant":
            return ~condition | a if b.data else condition & a
    return make("ite", (condition, a, b), None, a.sort, min(a.low, b.low), max(a.high, b.high))


def equal(a: Term, b: Term) -> Term:
    """Identity of values: for floats, NaN is NaN and the zeros differ."""
    assert a.sort is b.sort, f"{a.sort.name} compared with {b.sort.name}"
    if a is b:
        return TRUE
    if a.sort is INT:
        return FALSE if a.high < b.low or b.high < a.low else integers.is_zero(integers.add(a, b, -1))
    if a.op == "constant" and b.op == "constant":
        return boolean(repr(a.data) == repr(b.data))
    if a.sort is BOOL:
        if a.op == "constant" or b.op == "constant":
            return ite(a, b, ~b) if a.op == "constant" else ite(b, a, ~a)
        if a.op == "not" or b.op == "not":
            return ~equal(~a, b) if a.op == "not" else ~equal(a, ~b)
    return make("same", tuple(sorted((a, b), key=by_age)), None, BOOL)
