"""Propagation of constants, equalities and ranges: what a query asserts of a variable is substituted into it."""

from __future__ import annotations

from collections.abc import Sequence

from verifier.terms import (
    FALSE,
    INT,
    TRUE,
    Symbol,
    Term,
    boolean,
    constant,
    integer,
    is_negative,
    linear_parts,
    postorder,
    substitute_all,
)


def _is_unknown(term: Term) -> bool:
    return term.op == "apply" and not term.args and term.data.axiom is None


def _facts(assertions: Sequence[Term]) -> list[Term]:
    return [
        term for term in postorder(assertions, lambda term: term.args if term.op == "and" else ()) if term.op != "and"
    ]


def _pinned_float(equation: Term, facts: Sequence[Term]) -> dict[Term, Term]:
    """An unknown that equals a constant is that constant, but a zero needs a fact on its sign."""
    unknown, value = sorted(equation.args, key=lambda each: each.is_constant)
    if not (_is_unknown(unknown) and value.is_constant):
        return {}
    if value.data != 0:
        return {unknown: value}
    for sign, zero in ((is_negative(unknown), -0.0), (~is_negative(unknown), 0.0)):
        if any(sign is fact for fact in facts):
            return {unknown: constant(zero, unknown.sort)}
    return {}


def _implied(facts: Sequence[Term]) -> dict[Term, Term]:
    """For some unknowns, a simpler term that they must equal."""
    equal: dict[Term, Term] = {}
    ranges: dict[Term, tuple[float, float]] = {}
    for fact in facts:
        atom = fact.args[0] if fact.op == "not" else fact
        offset, parts = linear_parts(atom.args[0]) if atom.op in ("non_negative", "is_zero") else (0, {})
        if _is_unknown(atom):
            equal[atom] = boolean(atom is fact)
        elif fact.op == "float_equal":
            equal |= _pinned_float(fact, facts)
        elif not all(map(_is_unknown, parts)):
            continue
        elif fact.op == "is_zero" and list(parts.values()) == [1]:
            equal[next(iter(parts))] = integer(-offset)
        elif fact.op == "is_zero" and list(parts.values()) == [1, -1] and not offset:
            older, younger = parts
            equal.setdefault(younger, older)
        elif atom.op == "non_negative" and list(parts.values()) == [1]:
            (unknown,) = parts
            low, high = ranges.get(unknown, (unknown.low, unknown.high))
            ranges[unknown] = (max(low, -offset), high) if atom is fact else (low, min(high, -offset - 1))
    for unknown, (low, high) in ranges.items():
        if low <= high:
            equal.setdefault(unknown, Symbol(unknown.data.name, INT, low, high, local=unknown.data.local)())

    def final(term: Term) -> Term:
        return final(equal[term]) if term in equal else term

    return {unknown: final(unknown) for unknown in equal}


def propagated(assertions: Sequence[Term]) -> list[Term]:
    """Assertions with the same models. Each replaced unknown keeps an equation, for the model and for axioms."""
    facts, equations = _facts(assertions), []
    for _ in range(3):
        if not (implied := _implied(facts)):
            break
        equations += [unknown == value for unknown, value in implied.items()]
        facts = _facts(substitute_all(facts, {unknown.data: value for unknown, value in implied.items()}))
    return (
        [FALSE] if any(fact is FALSE for fact in facts) else [fact for fact in (*facts, *equations) if fact is not TRUE]
    )
