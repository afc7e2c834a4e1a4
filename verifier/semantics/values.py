"""Run-time values: scalars, structs, and tensors as functions from indices to elements.

An element is a scalar, a struct or a vector. Each lists its scalar `parts` and can be `rebuilt` from others, so code
that selects, substitutes or compares works part by part, and needs no case for a type.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

from verifier.errors import Unsupported
from verifier.terms import FALSE, TRUE, Sort, Term, all_of, any_of, constant, integer, ite, lift, within
from verifier.terms.clock import ELEMENT, spend
from verifier.terms.core import by_age

Index = tuple[Term, ...]  # a position, or a shape
DEEPEST_NESTING = 600  # elements that wait for one another on the stack


@dataclass(eq=False, slots=True)
class Scalar:
    """An integer as its signed value (so a true `i1` is -1), a float, or a token of an opaque type.

    Where `poison` holds, `bits` means nothing.
    """

    bits: Term
    poison: Term = FALSE

    @property
    def truth(self) -> Term:
        """An `i1` as a boolean."""
        return self.bits != 0

    @staticmethod
    def of_truth(condition: Term, poison: Term = FALSE) -> Scalar:
        return Scalar(ite(condition, -1, 0), poison)

    @staticmethod
    def poisoned(sort: Sort) -> Scalar:
        return Scalar(constant(0, sort), TRUE)

    def poison_if(self, condition: Term) -> Scalar:
        return Scalar(self.bits, self.poison | condition)

    @property
    def parts(self) -> Sequence[Scalar]:
        return (self,)

    def rebuilt(self, parts: Iterator[Scalar]) -> Scalar:
        """A value of the same type, from as many of `parts` as it has."""
        return next(parts)

    def map(self, change: Callable[[Scalar], Scalar]) -> Scalar:
        """With each part changed."""
        return self.rebuilt(map(change, self.parts))


class Struct(Scalar):
    """Several values as one, each with its own poison. It may stand wherever a scalar does, but has no `bits`."""

    __slots__ = ("fields",)

    def __init__(self, fields: Iterable[Scalar | Tensor]) -> None:
        self.fields: tuple[Any, ...] = tuple(fields)

    def __repr__(self) -> str:
        return f"Struct({self.fields})"

    @property
    def bits(self) -> Term:  # type: ignore[override]
        raise Unsupported("a struct is used as a number", subject="struct as a number")

    @property
    def poison(self) -> Term:  # type: ignore[override]
        """Whether some part is poison."""
        return any_of(part.poison for part in self.parts)

    def poison_if(self, condition: Term) -> Scalar:
        return self.map(lambda part: part.poison_if(condition))

    @property
    def parts(self) -> Sequence[Scalar]:
        return [part for field in self.fields for part in field.parts]

    def rebuilt(self, parts: Iterator[Scalar]) -> Scalar:
        return Struct([field.rebuilt(parts) for field in self.fields])


def terms_of(*elements: Scalar) -> Index:
    """The bits and the poison of each part in turn."""
    return tuple([term for element in elements for part in element.parts for term in (part.bits, part.poison)])


def with_terms(element: Scalar, terms: Sequence[Term]) -> Scalar:
    """The inverse of `terms_of`, for an element of the same type."""
    return element.rebuilt(map(Scalar, terms[::2], terms[1::2]))


def is_identical(a: Scalar, b: Scalar) -> bool:
    """Whether two elements are made of the same terms."""
    return all(x is y for x, y in zip(terms_of(a), terms_of(b), strict=True))


def select_scalar(condition: Term, then: Scalar, otherwise: Scalar) -> Scalar:
    if condition.is_constant or then is otherwise:
        return then if condition is TRUE else otherwise
    if type(then) is not Scalar:
        return then.rebuilt(select_scalar(condition, *pair) for pair in zip(then.parts, otherwise.parts, strict=True))
    poison = ite(condition, then.poison, otherwise.poison)
    if then.poison is TRUE or otherwise.poison is TRUE:
        return Scalar(otherwise.bits if then.poison is TRUE else then.bits, poison)
    return Scalar(ite(condition, then.bits, otherwise.bits), poison)


def choose_lazily(condition: Term, then: Callable[[], Scalar], otherwise: Callable[[], Scalar]) -> Scalar:
    """Like `select`, but an arm that cannot be taken is never computed."""
    if condition.is_constant:
        return then() if condition is TRUE else otherwise()
    return select_scalar(condition, then(), otherwise())


class Tensor:
    """A tensor, a vector or the contents of a buffer.

    `element` is called lazily, perhaps after the op has ended, so it must not use the Execution. It may be called
    out of range, where it must give some scalar of the right sort and not raise.
    """

    __slots__ = ("_element", "_known", "shape")

    def __init__(self, shape: Sequence[Term | int], element: Callable[[Index], Scalar]) -> None:
        self.shape: Index = tuple(map(lift, shape))
        self._element = element
        self._known: dict[tuple[int, ...], Scalar] = {}

    def at(self, index: Sequence[Term | int]) -> Scalar:
        position = tuple([at if isinstance(at, Term) else lift(at) for at in index])
        key = tuple(map(by_age, position))
        found = self._known.get(key)
        if found is None:
            assert len(position) == len(self.shape), f"{len(position)} indices for rank {len(self.shape)}"
            spend(ELEMENT)
            found = self._known[key] = _nested(self, position) if _nesting.depth else _outermost(self, position)
        return found

    @property
    def rank(self) -> int:
        return len(self.shape)

    @property
    def parts(self) -> Sequence[Scalar]:
        """Of a tensor whose shape is constant, as a vector's is where it is an element or a field."""
        return [part for index in positions(self.shape) for part in self.at(index).parts]

    def rebuilt(self, parts: Iterator[Scalar]) -> Tensor:
        return Tensor.of(self.shape, [self.at(index).rebuilt(parts) for index in positions(self.shape)])

    def map(self, change: Callable[[Scalar], Scalar]) -> Tensor:
        return Tensor(self.shape, lambda index: self.at(index).map(change))

    def poison_if(self, condition: Term) -> Tensor:
        return self.map(lambda part: part.poison_if(condition))

    def written_cells(self) -> list[tuple[int, ...]]:
        """The constant positions of the latest updates: where to look first in a large tensor."""
        return []

    @staticmethod
    def splat(shape: Sequence[Term | int], value: Scalar) -> Tensor:
        return Tensor(shape, lambda _: value)

    @staticmethod
    def of(shape: Sequence[Term | int], elements: Sequence[Scalar]) -> Tensor:
        """From at least one element, in row-major order."""
        dims = tuple(map(lift, shape))
        return Tensor(dims, lambda index: pick(linearize(index, dims), len(elements), elements.__getitem__))

    def updated(self, index: Sequence[Term | int], value: Scalar, when: Term = TRUE) -> Tensor:
        """A copy with one element replaced. A run of updates at constant positions costs constant time each."""
        position = tuple(map(lift, index))
        cell = known_values(position)
        if when is FALSE:
            return self
        if cell is None:
            return Tensor(
                self.shape,
                lambda at: choose_lazily(when & same_index(at, position), lambda: value, lambda: self.at(at)),
            )
        return Patched.extend(self, cell, value if when is TRUE else select_scalar(when, value, self.at(position)))


class _TooDeep(Exception):
    """Raised where lazy elements nest too deeply, so that one of them is computed first, from an empty stack."""


_nesting = SimpleNamespace(depth=0)


def _nested(tensor: Tensor, position: Index) -> Scalar:
    if _nesting.depth > DEEPEST_NESTING:
        raise _TooDeep(tensor, position)
    _nesting.depth += 1
    try:
        return tensor._element(position)
    finally:
        _nesting.depth -= 1


def _outermost(tensor: Tensor, position: Index) -> Scalar:
    """An element is computed through all the ops that made it. A long chain is done in parts, from its start."""
    waiting = [(tensor, position)]
    while True:
        tensor, position = waiting[-1]
        try:
            found = _nested(tensor, position)
        except _TooDeep as request:
            waiting.append(request.args)
            continue
        waiting.pop()
        if not waiting:
            return found
        tensor._known[tuple(map(by_age, position))] = found


class Patched(Tensor):
    """A tensor as a base and the first `length` entries of a log of writes, which later versions share."""

    __slots__ = ("base", "history", "length", "log")

    def __init__(
        self, base: Tensor, log: list[tuple[int, ...]], history: dict[tuple[int, ...], list[tuple[int, Scalar]]]
    ) -> None:
        super().__init__(base.shape, self._read)
        self.base, self.log, self.history, self.length = base, log, history, len(log)

    @staticmethod
    def extend(old: Tensor, cell: tuple[int, ...], value: Scalar) -> Tensor:
        newest = isinstance(old, Patched) and old.length == len(old.log)
        base, log, history = (old.base, old.log, old.history) if isinstance(old, Patched) and newest else (old, [], {})
        history.setdefault(cell, []).append((len(log), value))
        log.append(cell)
        return Patched(base, log, history)

    def written_cells(self) -> list[tuple[int, ...]]:
        return list(self.history)

    def writes(self) -> Iterator[tuple[tuple[int, ...], Scalar]]:
        """Each written cell, with what it holds."""
        return ((cell, value) for cell in self.history if (value := self._written(cell)) is not None)

    def _written(self, cell: tuple[int, ...]) -> Scalar | None:
        return next((value for at, value in reversed(self.history.get(cell, ())) if at < self.length), None)

    def _read(self, index: Index) -> Scalar:
        if (cell := known_values(index)) is not None:
            return self._written(cell) or self.base.at(index)
        result = self.base.at(index)
        for cell in self.history:
            if (value := self._written(cell)) is not None:
                result = select_scalar(same_index(index, tuple(map(integer, cell))), value, result)
        return result


def pick(position: Term, count: int, element: Callable[[int], Scalar]) -> Scalar:
    """`element(position)`, for a position that may be symbolic. Out of [0, count) it is the nearest."""

    def among(low: int, high: int) -> Scalar:
        if high - low == 1:
            return element(low)
        middle = (low + high) // 2
        return choose_lazily(position < middle, lambda: among(low, middle), lambda: among(middle, high))

    return among(0, count) if position.known is None else element(min(max(position.known, 0), count - 1))


def known_values(terms: Sequence[Term]) -> tuple[int, ...] | None:
    """The integers, if all are constants."""
    values = [term.data for term in terms if term.op == "constant"]
    return tuple(values) if len(values) == len(terms) else None


def known_count(shape: Sequence[Term]) -> int | None:
    dims = known_values(shape)
    return None if dims is None else math.prod(max(dim, 0) for dim in dims)


def positions(shape: Sequence[Term]) -> Iterator[Index]:
    """Every index of a constant shape, in row-major order."""
    if known_count(shape) == 0:
        return iter(())
    return itertools.product(*[[integer(at) for at in range(dim.data)] for dim in shape])


def same_index(a: Sequence[Term], b: Sequence[Term]) -> Term:
    return all_of(x == y for x, y in zip(a, b, strict=True))


def in_range(index: Sequence[Term], shape: Sequence[Term]) -> Term:
    return all_of(within(at, dim) for at, dim in zip(index, shape, strict=True))


def linearize(index: Sequence[Term], shape: Sequence[Term]) -> Term:
    """The row-major position."""
    position = integer(0)
    for at, dim in zip(index, shape, strict=True):
        position = position * dim + at
    return position


def delinearize(position: Term, shape: Sequence[Term]) -> Index:
    """The inverse of `linearize`. The first index takes whatever is left."""
    index = []
    for dim in reversed(shape[1:]):
        index.append(position % dim)
        position = position // dim
    return (position, *reversed(index)) if shape else ()


def row_major_strides(shape: Sequence[Term]) -> Index:
    strides = [integer(1)]
    for dim in reversed(shape[1:]):
        strides.append(strides[-1] * dim)
    return tuple(reversed(strides)) if shape else ()
