"""Hash-consed terms. Equal structure is the same object, so `is` compares terms and `==` builds an equation."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

from verifier.results import Role, Unknown
from verifier.terms.clock import TERM, VISIT, charge, spend
from verifier.terms.sorts import BOOL, INT, Sort

Bound = int | float  # a float only where it is infinite
Constant = int | float | bool
NO_LOCALS: frozenset[Symbol] = frozenset()

_terms: dict[tuple[Any, ...], Term] = {}
_integers: dict[int, Term] = {}
_symbols: dict[tuple[Any, ...], Symbol] = {}
_ids = itertools.count()


@dataclass(eq=False, slots=True)
class Symbol:
    """A free variable, or an uninterpreted function where it is applied to arguments."""

    name: str
    sort: Sort = INT
    low: Bound = -math.inf
    high: Bound = math.inf
    local: bool = False  # stands for an index or a carried value, and is meant to be substituted
    level: int = 0  # above 0 for the variable of a binder
    axiom: Callable[[Term], Term] | None = None  # what is true of an application, for any arguments
    meaning: Callable[[tuple[Constant, ...]], Constant] | None = None  # its value on constants, in a replay
    unknown: Unknown | None = None  # the input that it stands for; `name` is only for people
    reassociated: str | None = None  # where it names a sum or product in any order, the op of that

    @property
    def role(self) -> Role | None:
        return self.unknown.role if self.unknown else None

    def __call__(self, *args: Term) -> Term:
        if self.low == self.high:
            return integer(int(self.low))
        if self.meaning is not None and len(known := [arg.data for arg in args if arg.op == "constant"]) == len(args):
            return constant(self.meaning(tuple(known)), self.sort)
        return make("apply", args, self, self.sort, self.low, self.high)


class Term:
    """A node of an expression DAG: a boolean, an exact integer within [low, high], or a float."""

    __slots__ = ("args", "data", "depth", "high", "id", "locals", "low", "op", "sort")
    op: str
    args: tuple[Term, ...]
    data: Any
    sort: Sort
    low: Bound
    high: Bound
    id: int
    locals: frozenset[Symbol]  # the free local symbols
    depth: int  # the highest level of a binder inside

    __hash__ = object.__hash__

    @property
    def is_constant(self) -> bool:
        return self.op == "constant"

    @property
    def known(self) -> int | None:
        """The value of a constant integer."""
        return self.data if self.op == "constant" and self.sort is INT else None

    def __bool__(self) -> bool:
        raise TypeError("a term is no Python condition: compare it with `is TRUE`, or use `ite`")

    def __repr__(self) -> str:
        from verifier.terms.notation import show

        return show(self)

    def __eq__(self, other: Term | int) -> Term:  # type: ignore[override]
        return logic.equal(self, lift(other))

    def __ne__(self, other: Term | int) -> Term:  # type: ignore[override]
        return logic.negate(logic.equal(self, lift(other)))

    def __invert__(self) -> Term:
        return logic.negate(self)

    def __and__(self, other: Term | bool) -> Term:
        return logic.both(self, lift(other))

    def __or__(self, other: Term | bool) -> Term:
        return logic.either(self, lift(other))

    def __xor__(self, other: Term | bool) -> Term:
        return self != other

    def __add__(self, other: Term | int) -> Term:
        return integers.add(self, lift(other), 1)

    def __sub__(self, other: Term | int) -> Term:
        return integers.add(self, lift(other), -1)

    def __rsub__(self, other: int) -> Term:
        return integers.add(lift(other), self, -1)

    def __neg__(self) -> Term:
        return 0 - self

    def __mul__(self, other: Term | int) -> Term:
        return integers.multiply(self, lift(other))

    def __floordiv__(self, other: Term | int) -> Term:
        return division.floor_div(self, lift(other))

    def __mod__(self, other: Term | int) -> Term:
        return division.floor_mod(self, lift(other))

    def __ge__(self, other: Term | int) -> Term:
        return integers.at_least(self, lift(other))

    def __gt__(self, other: Term | int) -> Term:
        return logic.negate(integers.at_least(lift(other), self))

    def __le__(self, other: Term | int) -> Term:
        return integers.at_least(lift(other), self)

    def __lt__(self, other: Term | int) -> Term:
        return logic.negate(integers.at_least(self, lift(other)))

    __radd__ = __add__
    __rmul__ = __mul__
    __rand__ = __and__
    __ror__ = __or__


by_age: Callable[[Term], int] = attrgetter("id")


def make(
    op: str, args: tuple[Term, ...], data: Any, sort: Sort, low: Bound = -math.inf, high: Bound = math.inf
) -> Term:
    """The one term of this structure. Folding is the caller's job."""
    if low == high and op != "constant":
        return integer(int(low))
    spend(TERM)
    # A float's spelling tells the zeros apart, and makes all NaNs one.
    key = (op, data.hex() if type(data) is float else data, sort, *map(by_age, args))
    term = _terms.get(key)
    if term is None:
        term = _terms[key] = Term()
        term.op, term.args, term.data, term.sort, term.low, term.high = op, args, data, sort, low, high
        term.id = next(_ids)
        free, depth = NO_LOCALS, 0
        for arg in args:
            if arg.locals:
                free = free | arg.locals if free else arg.locals
            if arg.depth > depth:
                depth = arg.depth
        if op == "apply" and data.local:
            free = free | {data}
        elif op in BINDERS:
            outer = len(data)
            inside = NO_LOCALS.union(*[arg.locals for arg in args[outer:]]) - set(data)
            free = inside.union(*[arg.locals for arg in args[:outer]])
            depth = max(depth, data[0].level)
        term.locals, term.depth = free, depth
    return term


# A binder's data are its variables. As many leading arguments lie outside their scope.
BINDERS = ("exists", "fold")
TRUE = make("constant", (), True, BOOL)
FALSE = make("constant", (), False, BOOL)


def integer(value: int) -> Term:
    term = _integers.get(value)
    if term is None:
        term = _integers[value] = make("constant", (), value, INT, value, value)
    return term


def boolean(value: bool) -> Term:
    return TRUE if value else FALSE


def constant(value: Constant, sort: Sort) -> Term:
    if sort is INT:
        return integer(int(value))
    return boolean(bool(value)) if sort is BOOL else make("constant", (), float(value), sort)


def lift(value: Term | int) -> Term:
    if isinstance(value, Term):
        return value
    return TRUE if value is True else FALSE if value is False else integer(value)


def symbol(
    name: Unknown | str, sort: Sort = INT, low: Bound = -math.inf, high: Bound = math.inf, level: int = 0
) -> Symbol:
    """The one symbol of this name, sort and range."""
    key = (name, sort, low, high, level)
    if key not in _symbols:
        _symbols[key] = Symbol(
            str(name), sort, low, high, level > 0, level, unknown=None if isinstance(name, str) else name
        )
    return _symbols[key]


def variable(name: str, low: Bound = -math.inf, high: Bound = math.inf) -> Term:
    return symbol(Unknown(name), INT, low, high)()


def forget_terms() -> None:
    """Free the tables between checks. Terms that are still held stay valid, and merely stop being shared."""
    _terms.clear()
    _integers.clear()
    _symbols.clear()


@contextmanager
def separate_terms() -> Iterator[None]:
    """Terms made inside are shared with none outside, so that neither side's order of terms depends on the other."""
    global _terms, _integers, _symbols
    outer, (_terms, _integers, _symbols) = (_terms, _integers, _symbols), ({}, {}, {})
    try:
        yield
    finally:
        _terms, _integers, _symbols = outer


def postorder(roots: Iterable[Term], children: Callable[[Term], Iterable[Term]] | None = None) -> Iterator[Term]:
    """Each distinct subterm once, after its children."""
    seen: set[Term] = set()
    parents: list[Term] = []
    stack = [iter(list(roots))]
    while stack:
        for term in stack[-1]:
            if term not in seen:
                seen.add(term)
                if below := term.args if children is None else tuple(children(term)):
                    parents.append(term)
                    stack.append(iter(below))
                    break
                yield term
        else:
            stack.pop()
            if parents:
                yield parents.pop()
    charge(len(seen) * VISIT)


def outside_binders(term: Term) -> tuple[Term, ...]:
    """The arguments that no variable of the term's own can reach."""
    return term.args[: len(term.data)] if term.op in BINDERS else term.args


# The operators of Term need these, and these need Term.
from verifier.terms import division, integers, logic  # noqa: E402
