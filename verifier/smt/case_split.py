"""Splitting a query into cases, where a divisor depends on a term that has few values, as a power of two has.

In each case the divisor is a constant, so the division is linear, and often folds away.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from verifier.smt.lemmas import DIVISIONS, is_nonlinear
from verifier.terms import Term, all_of, any_of, integer, linear_parts, postorder
from verifier.terms.core import BINDERS
from verifier.terms.substitution import rebuild

MOST_CASES, MOST_TERMS = 128, 40_000


def by_cases(assertions: Sequence[Term]) -> Sequence[Term]:
    """Assertions with the same models."""
    terms = list(postorder(assertions))
    divisors = [term.args[1] for term in terms if term.op in DIVISIONS and is_nonlinear(term)]
    if not divisors or any(term.op in BINDERS for term in terms):
        return assertions
    for subject, values in _few_values(assertions, list(postorder(divisors))):
        if len(values) * len(terms) <= MOST_TERMS:
            return [any_of((subject == value) & _case(assertions, terms, subject, value) for value in values)]
    return assertions


def _few_values(assertions: Sequence[Term], candidates: list[Term]) -> Iterator[tuple[Term, Sequence[int]]]:
    """A term, with all the values that it can have: those that an assertion lists, or the range of a shift's amount."""
    for fact in assertions:
        denials = fact.args[0].args if fact.op == "not" and fact.args[0].op == "and" else ()
        if denials and all(each.op == "not" and each.args[0].op == "is_zero" for each in denials):
            sums = [linear_parts(each.args[0].args[0]) for each in denials]
            subject = next(iter(sums[0][1]))
            is_list = all(len(parts) == 1 and parts.get(subject) == 1 for _, parts in sums)
            if is_list and any(subject is each for each in candidates):
                yield subject, [-offset for offset, _ in sums]
    for term in candidates:
        if term.op == "shift_left" and term.args[0].is_constant and (amount := term.args[1]).high < MOST_CASES:
            yield amount, range(int(amount.low), int(amount.high) + 1)


def _case(assertions: Sequence[Term], terms: list[Term], subject: Term, value: int) -> Term:
    done: dict[Term, Term] = {}
    for term in terms:
        done[term] = integer(value) if term is subject else rebuild(term, [done[arg] for arg in term.args])
    return all_of(done[each] for each in assertions)
