"""Showing that a query has a model without a solver, by folding it on guessed values."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from verifier.terms import BOOL, INT, TRUE, Constant, Symbol, Term, constant, postorder, substitute_all


def satisfies(values: Mapping[Symbol, Constant], assertions: Sequence[Term]) -> bool:
    """Whether the assertions fold to true. A function has its one value everywhere."""
    if any(symbol.axiom or not symbol.low <= value <= symbol.high for symbol, value in values.items()):
        return False
    folded = substitute_all(assertions, {symbol: constant(value, symbol.sort) for symbol, value in values.items()})
    return all(each is TRUE for each in folded)


def holds_for_small_values(assertions: Sequence[Term]) -> bool:
    """With each boolean false, and the numbers all 1, or rising, or falling."""
    applied = (term.data for term in postorder(assertions) if term.op == "apply")
    symbols = [each for each in dict.fromkeys(applied) if not each.level]
    numbers = [each for each in symbols if each.sort is INT]
    rest: dict[Symbol, Constant] = {each: each.sort is not BOOL for each in symbols}
    rising = tuple(range(1, len(numbers) + 1))
    return any(
        satisfies(
            rest | {each: int(min(max(n, each.low), each.high)) for each, n in zip(numbers, guess, strict=True)},
            assertions,
        )
        for guess in dict.fromkeys([(1,) * len(numbers), rising, rising[::-1]])
    )
