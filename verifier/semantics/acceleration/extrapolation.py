"""Passing over iterations without running them, or showing that they never end.

Four states in a row suggest a polynomial for each variable, modulo its width. The solver then looks for the first
iteration that stops, or that leaves the polynomials. By induction, they hold up to there.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from verifier.semantics.acceleration.iteration_summary import IterationSummary
from verifier.semantics.environment import WIDEST_INTEGER, Environment
from verifier.terms import (
    FALSE,
    INT,
    TRUE,
    Replacement,
    Symbol,
    Term,
    any_of,
    integer,
    signed,
    substitute,
    substitute_all,
    unsigned,
)
from verifier.terms.bits import signed_width

State = tuple[Any, ...]
SAMPLES = 4
QUERIES = 8
QUERY_SECONDS = 0.3
_WIDTHS = (1, 8, 16, 32, 64, 128, WIDEST_INTEGER + 1)


@dataclass(frozen=True)
class _Polynomial:
    start: int
    step: int
    growth: int  # of the step
    width: int

    def at(self, j: Term, pairs: Term) -> Term:
        """After j more iterations, where `pairs` is j * (j - 1) / 2."""
        return signed(self.start + self.step * j + self.growth * pairs, self.width)


class Extrapolation:
    def __init__(self, summary: IterationSummary, env: Environment, first: int, states: Sequence[State]) -> None:
        """`states` are those before the iterations `first`, `first` + 1, and so on."""
        from verifier.smt import Solver

        self._summary, self._first, self._states = summary, first, states
        self._solver = Solver(env.options, "replay")
        self._widths = _widths(summary, states[0])
        fitted = ((at, _fitted([state[at] for state in states], width)) for at, width in self._widths.items())
        self._polynomials = {at: polynomial for at, polynomial in fitted if polynomial}

    def never_stops(self) -> bool:
        """For a loop that does not read the iteration's number. Residues alone count, so one period covers all."""
        period = 1 << max((each.width for each in self._polynomials.values()), default=1)
        j, pairs = (Symbol(name, INT, 0, period)() for name in ("j", "pairs"))
        return self._solver.impossible([self._broken(j, pairs)], QUERY_SECONDS)

    def furthest(self, most: int) -> tuple[int, State]:
        """How many iterations, up to `most`, are known not to stop, and the state after them."""
        writes = any(memory.writes for memory in self._summary.memory.values())
        if writes or len(self._polynomials) < len(self._summary.variables):
            return 0, self._states[0]
        count = self._unbroken(most)
        return count, tuple(
            each.at(integer(count), integer(math.comb(count, 2))).data for each in self._polynomials.values()
        )

    def _unbroken(self, most: int) -> int:
        from verifier.smt import Answer

        for _ in range(QUERIES):
            if most <= SAMPLES:
                break
            j, pairs = Symbol("j", INT, 0, most - 1), Symbol("pairs", INT, 0, math.comb(most, 2))
            broken = self._broken(j(), pairs())
            reply = self._solver.check([broken], QUERY_SECONDS, efforts=1)
            if reply.answer is Answer.UNSAT:
                return most
            if j not in reply.model:
                break
            # Most loops that stop at one iteration would stop at every later one too.
            low, most = 0, int(reply.model[j][0][1])
            while low < most:
                middle = (low + most) // 2
                stops = substitute(broken, {j: integer(middle), pairs: integer(math.comb(middle, 2))}) is TRUE
                low, most = (low, middle) if stops else (middle + 1, most)
        return 0

    def _broken(self, j: Term, pairs: Term) -> Term:
        """Whether iteration j, from a state of the guessed form, stops or gives one of another form."""
        summary = self._summary
        now: dict[Symbol, Replacement] = {summary.number.data: j + self._first}
        kept_bits = {}
        for at, width in self._widths.items():
            values, symbol = [state[at] for state in self._states], summary.variables[at].symbol.data
            if at in self._polynomials:
                now[symbol] = self._polynomials[at].at(j, pairs)
            else:  # anything, but for the low bits that have not changed
                changes = math.gcd(*(value - values[0] for value in values))
                kept = kept_bits[at] = (changes & -changes).bit_length() - 1
                free = Symbol(f"free{at}", INT, 0, 1 << width)()
                now[symbol] = signed(values[0] + free * (1 << kept), width)
        stop, *following = substitute_all([summary.stop, *(variable.next for variable in summary.variables)], now)
        strays = [following[at] != each.at(j + 1, pairs + j) for at, each in self._polynomials.items()]
        for at, kept in kept_bits.items():
            value, width = following[at], self._widths[at]
            strays += [unsigned(value - self._states[0][at], kept) != 0, signed(value, width) != value]
        return any_of([stop, *strays]) if stop is not FALSE or strays else FALSE


def _fitted(values: list[int], width: int) -> _Polynomial | None:
    steps = [b - a for a, b in pairwise(values)]
    growths = {signed(integer(b - a), width).data for a, b in pairwise(steps)}
    return (
        _Polynomial(values[0], signed(integer(steps[0]), width).data, growths.pop(), width)
        if len(growths) == 1
        else None
    )


def _widths(summary: IterationSummary, state: State) -> dict[int, int]:
    """A guess at the type of each integer variable: the narrowest that an iteration does not leave."""
    variables = {at: variable for at, variable in enumerate(summary.variables) if variable.symbol.sort is INT}
    widths = {at: signed_width(integer(state[at])) for at in variables}
    for _ in range(len(_WIDTHS) + len(variables)):
        rounded = {at: next((each for each in _WIDTHS if each >= width), width) for at, width in widths.items()}
        narrow: dict[Symbol, Replacement] = {
            variables[at].symbol.data: Symbol("narrow", INT, -(1 << width - 1), (1 << width - 1) - 1)()
            for at, width in rounded.items()
        }
        following = substitute_all([variable.next for variable in variables.values()], narrow)
        widths = {at: max(signed_width(term), widths[at]) for at, term in zip(variables, following, strict=True)}
        if all(widths[at] <= rounded[at] for at in widths):
            break
    return widths
