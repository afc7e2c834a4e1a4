"""Deciding a query once for all the widths at which a rule asks it.

A query on `w`-bit integers becomes a *scheme* when each number `a * 2**(w - 1) + b` in it, for small `a` and `b`, is
written `a * H + b`, and each wrap to `w` bits becomes one to [-H, H). With `H = 2**(w - 1)`, every model of the query
is one of the scheme. So if the scheme has no model for any `H`, the query has none. A model of the scheme is only a
guess, and counts once the query itself folds to true on it.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from verifier.options import Options
from verifier.smt.guessing import satisfies
from verifier.smt.instantiation import EFFORTS, Instantiation, is_quantified
from verifier.smt.models import Model
from verifier.smt.propagation import propagated
from verifier.smt.solver import Answer, Manner, Reply, Solver
from verifier.terms import BOOL, INT, TRUE, Constant, Symbol, Term, clock, constant, ite, postorder
from verifier.terms.clock import OutOfTime
from verifier.terms.core import BINDERS, Bound, outside_binders, separate_terms
from verifier.terms.substitution import FROM_ARGUMENTS

LEAST_HALF = 8  # below it, small numbers cannot be told from those near the ends of the range
SAMPLE_HALF, PARTS = 1 << 24, 8  # a guess comes from a model with this H, in eighths of it
SECONDS = 0.25
MOST_REMEMBERED = 4096
_PLAIN = {"not", "and", "ite", "same", "non_negative", "is_zero", "product", "min", "max", "div", "mod", "quot", "rem"}

Number = tuple[int, int]  # a * H + b
Row = tuple[str, Any, tuple[int, ...]]  # an op, its data, and the positions of its arguments


class Scheme(NamedTuple):
    """A query without its width: its terms, each after its arguments, and the positions of the assertions."""

    rows: tuple[Row, ...]
    roots: tuple[int, ...]


class Decision(NamedTuple):
    """What is known of a scheme, and the work that it took to learn."""

    is_impossible: bool
    guess: dict[int, Constant]  # by the symbols' numbers, for SAMPLE_HALF
    work: float


class _TiedToWidth(Exception):
    """The query has no scheme, or one that no other width would share."""


# A decision depends on nothing but its key, and is charged at each use. So no check can tell what ran before it.
_decisions: dict[tuple[Scheme, str, int | None], Decision] = {}


class AnyWidthSolver(Solver):
    """For a check that is one of many, which differ only in the width of their integers."""

    def __init__(self, options: Options, label: str, width: int) -> None:
        super().__init__(options, label)
        self._half = 1 << width >> 1

    def check(
        self,
        assertions: Sequence[Term],
        seconds: float,
        accept: Callable[[Model], bool] | None = None,
        efforts: int = len(EFFORTS),
        models: bool = True,
        manner: Manner = Manner.THOROUGH,
    ) -> Reply:
        if self._half >= LEAST_HALF and min(seconds, clock.left()) > 0:
            with suppress(_TiedToWidth, OutOfTime):
                assertions = propagated(assertions)
                quantified = is_quantified(assertions)
                ground = Instantiation(assertions, EFFORTS[0]).assertions if quantified else assertions
                scheme, symbols = scheme_of(ground, self._half)
                decision = self._decision(scheme)
                if decision.is_impossible:
                    return Reply(Answer.UNSAT)
                guess = {} if quantified else {symbols[at]: _scaled(x, self._half) for at, x in decision.guess.items()}
                model: Model = {symbol: [((), value)] for symbol, value in guess.items()}
                if guess and satisfies(guess, assertions) and (accept is None or accept(model)):
                    return Reply(Answer.SAT, model, True)
        return super().check(assertions, seconds, accept, efforts, models, manner)

    def _decision(self, scheme: Scheme) -> Decision:
        key = scheme, self._options.solver, self._options.solver_steps
        if decision := _decisions.get(key):
            clock.charge(decision.work)
            return decision
        with separate_terms(), clock.metered(timeout=clock.wall_left()) as meter:
            decision = Decision(*_decide(scheme, Solver(self._options, self._label)), meter.work)
        if not meter.struck and len(_decisions) < MOST_REMEMBERED:
            _decisions[key] = decision
        return decision


def scheme_of(assertions: Sequence[Term], half: int) -> tuple[Scheme, list[Symbol]]:
    """With the query's symbols, in the order of their numbers."""

    def split(value: int) -> Number | None:
        a, b = divmod(value + half // 2, half)
        b -= half // 2
        return (a, b) if abs(a) <= 4 and (abs(b) <= 3 or not a) else None

    def number(value: int) -> Number:
        if (found := split(value)) is None:
            raise _TiedToWidth
        return found

    def bound(value: Bound) -> Number | None:
        return None if isinstance(value, float) else split(value)

    rows: list[Row] = []
    positions: dict[Term, int] = {}
    symbols: dict[Symbol, int] = {}
    for term in postorder(assertions, outside_binders):
        op, data, args = term.op, term.data, term.args
        if term.sort is not INT and term.sort is not BOOL:
            raise _TiedToWidth
        if op in BINDERS:  # as for the encoders, only its instances say something of it
            op, data, args = "apply", Symbol(op, term.sort, term.low, term.high), ()
        if op == "constant":
            op, data = ("number", number(data)) if term.sort is INT else ("truth", data)
        elif op == "apply":
            data = symbols.setdefault(data, len(symbols)), term.sort, bound(data.low), bound(data.high)
        elif op == "sum" and all(abs(factor) < half // 2 for factor in data[1:]):
            data = number(data[0]), data[1:]
        elif op == "wrap" and 1 << data == 2 * half:
            op, data = "window", -1
        elif op == "mod" and args[1].known == 2 * half:
            op, data = "window", 0
        elif op not in _PLAIN:
            raise _TiedToWidth
        positions[term] = len(rows)
        rows.append((op, data, tuple([positions[arg] for arg in args])))
    return Scheme(tuple(rows), tuple([positions[each] for each in assertions])), list(symbols)


def formula_of(scheme: Scheme, half: Term) -> tuple[list[Term], dict[int, Symbol]]:
    """The assertions for this `H`, and their symbols by number."""
    terms: list[Term] = []
    ranges: list[Term] = []
    symbols: dict[int, Symbol] = {}

    def value(number: Number) -> Term:
        return number[0] * half + number[1]

    def ranged(known: Symbol, args: Sequence[Term], low: Number | None, high: Number | None) -> Term:
        term = known(*args)
        ranges.extend([term >= value(low) if low else TRUE, term <= value(high) if high else TRUE])
        return term

    for op, data, positions in scheme.rows:
        args = [terms[at] for at in positions]
        if op == "number":
            term = value(data)
        elif op == "truth":
            term = constant(data, BOOL)
        elif op == "apply":
            number, sort, low, high = data
            least, most = value(low).low if low else -math.inf, value(high).high if high else math.inf
            term = ranged(symbols.setdefault(number, Symbol(f"x{number}", sort, least, most)), args, low, high)
        elif op == "sum":
            term = sum((factor * arg for factor, arg in zip(data[1], args, strict=True)), value(data[0]))
        elif op == "window":
            # Of a value that wraps more than once, only the range is kept.
            x, start, turn = args[0], data * half, 2 * half
            far = ranged(Symbol(f"far{len(terms)}"), (), (data, 0), (data + 2, -1))
            near = ite(x < start, x + turn, ite(x < start + turn, x, x - turn))
            term = ite((x >= start - turn) & (x < start + 2 * turn), near, far)
        else:
            term = FROM_ARGUMENTS[op](*args)
        terms.append(term)
    return [*(terms[at] for at in scheme.roots), *ranges], symbols


def _decide(scheme: Scheme, solver: Solver) -> tuple[bool, dict[int, Constant]]:
    if solver.impossible(formula_of(scheme, Symbol("H", INT, LEAST_HALF)())[0], SECONDS):
        return True, {}
    if any(op == "apply" and positions for op, _, positions in scheme.rows):
        return False, {}
    assertions, symbols = formula_of(scheme, constant(SAMPLE_HALF, INT))

    def values(model: Model) -> dict[Symbol, Constant]:
        return {each: model[each][0][1] if each in model else 0 for each in symbols.values()}

    reply = solver.check(assertions, SECONDS, lambda model: satisfies(values(model), assertions), manner=Manner.QUICK)
    found = values(reply.model)
    return False, {number: found[each] for number, each in symbols.items()}


def _scaled(value: Constant, half: int) -> Constant:
    if isinstance(value, bool):
        return value
    parts = round(value * PARTS / SAMPLE_HALF)
    return parts * half // PARTS + value - parts * SAMPLE_HALF // PARTS
