"""The operators and functions of expressions. Each works on terms too, where the solver can follow it."""

from __future__ import annotations

import itertools
import math
import operator
import re
from collections.abc import Callable, Sequence
from typing import Protocol

from verifier.ir import (
    Extent,
    FloatType,
    IndexType,
    IntegerType,
    ShapedType,
    TensorType,
    Type,
    equal_types,
    extent_term,
)
from verifier.rules.limits import MAX_BITS, MAX_ITEMS, MAX_RANK
from verifier.rules.values import UNNAMED, Datum, Members, Misuse, describe, is_fixed
from verifier.terms import BOOL, TRUE, Term, all_of, any_of, fits_signed, lift

Truth = bool | Term

VALUE_NAME = re.compile(r"%[\w$.#-]+")
ORDERS: dict[str, Callable[[Datum, Datum], Truth]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
ARITHMETIC: dict[str, Callable[[Datum, Datum], Datum]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.floordiv,
    "%": operator.mod,
}
ARITIES = {
    "range": (1, 2),
    "len": (1,),
    "width": (1,),
    "fits": (2,),
    "wrap": (2,),
    "rank": (1,),
    "dim": (2,),
    "dynamic_dims": (1,),
    "tensor": (2,),
}


class Arguments(Protocol):
    """The arguments of the function that a `requires` speaks of."""

    def has(self, name: str) -> bool: ...

    def integer(self, name: str) -> Term: ...

    def dim(self, name: str, position: int) -> Term: ...


def both(truths: Sequence[Truth]) -> Truth:
    return all_of(map(lift, truths)) if any(isinstance(each, Term) for each in truths) else all(truths)


def either(truths: Sequence[Truth]) -> Truth:
    return any_of(map(lift, truths)) if any(isinstance(each, Term) for each in truths) else any(truths)


def negated(truth: Truth) -> Truth:
    return ~truth if isinstance(truth, Term) else not truth


def whole(value: Datum) -> int:
    if type(value) is not int:
        raise Misuse(f"expected an integer that the parameters fix, found {describe(value)}")
    return value


def items(value: Datum) -> tuple[Datum, ...]:
    """Those of a list, or the keys of a table."""
    if not isinstance(value, tuple | dict):
        raise Misuse(f"expected a list or a table, found {describe(value)}")
    return tuple(value)


def key(value: Datum) -> Datum:
    if isinstance(value, tuple):
        return tuple(map(key, value))
    if isinstance(value, dict) or not is_fixed(value):
        raise Misuse(f"{describe(value)} cannot be a key")
    return value


def _names_a_value(value: Datum) -> bool:
    return isinstance(value, str) and VALUE_NAME.fullmatch(value) is not None


def _interval(start: Datum, stop: Datum) -> Members:
    if whole(stop) - whole(start) > MAX_ITEMS:
        raise Misuse(f"this range is over the limit of {MAX_ITEMS} items")
    return Members(range(start, stop))


class Operators:
    """With `arguments`, `%x` in arithmetic or a comparison is that argument's value; without, it is only text."""

    def __init__(self, index_width: int, as_type: Callable[[Datum], Type], arguments: Arguments | None) -> None:
        self._index_width, self._as_type, self._arguments = index_width, as_type, arguments

    def _is_argument(self, value: Datum) -> bool:
        return self._arguments is not None and _names_a_value(value) and self._arguments.has(value)

    def number(self, value: Datum) -> Datum:
        if type(value) in (int, float) or (isinstance(value, Term) and value.sort is not BOOL):
            return value
        if not _names_a_value(value):
            raise Misuse(f"expected a number, found {describe(value)}")
        if self._arguments is None:
            raise Misuse(f"only `requires` can speak of the value of {value}")
        if not self._arguments.has(value):
            raise Misuse(f"{value} is not an argument")
        return self._arguments.integer(value)

    def _numbers(self, left: Datum, right: Datum) -> tuple[Datum, Datum]:
        left, right = self.number(left), self.number(right)
        if not (isinstance(left, Term) or isinstance(right, Term)):
            return left, right
        if isinstance(left, float) or isinstance(right, float):
            raise Misuse("a symbolic integer cannot meet a float")
        return lift(left), lift(right)

    def truth(self, value: Datum) -> Truth:
        if _names_a_value(value):
            value = self.number(value)
        if isinstance(value, Term):
            return value if value.sort is BOOL else value != 0
        if isinstance(value, Type | str):
            raise Misuse(f"expected a condition, found {describe(value)}")
        return bool(value)

    def arithmetic(self, sign: str, left: Datum, right: Datum) -> Datum:
        if sign == "..":
            return _interval(left, whole(right) + 1)
        if isinstance(left, tuple):
            return self._on_list(sign, left, right)
        left, right = self._numbers(left, right)
        if sign == "**":
            if whole(right) < 0 or (abs(whole(left)) > 1 and (left.bit_length() - 1) * right >= MAX_BITS):
                raise Misuse(f"a power needs an exponent of 0 or more, and a result of at most {MAX_BITS} bits")
            result = left**right
        elif isinstance(left, Term):
            return ARITHMETIC[sign](left, right)
        elif sign in "/%" and right == 0:
            raise Misuse("division by zero")
        else:
            exact = isinstance(left, int) and isinstance(right, int)
            result = left / right if sign == "/" and not exact else ARITHMETIC[sign](left, right)
        if result.bit_length() > MAX_BITS if isinstance(result, int) else not math.isfinite(result):
            raise Misuse(f"this number is too large; an integer may have {MAX_BITS} bits")
        return result

    def _on_list(self, sign: str, left: tuple[Datum, ...], right: Datum) -> tuple[Datum, ...]:
        if sign == "+" and isinstance(right, tuple):
            return (*left, *right)
        if sign != "*":
            raise Misuse(f"`{sign}` does not take a list and {describe(right)}")
        if not 0 <= max(len(left), 1) * whole(right) <= MAX_ITEMS:
            raise Misuse(f"a list has between 0 and {MAX_ITEMS} items")
        return tuple(left * whole(right))

    def compare(self, sign: str, left: Datum, right: Datum) -> Truth:
        if sign in ORDERS:
            return ORDERS[sign](*self._numbers(left, right))
        if sign in ("==", "!="):
            holds = self._equal(left, right)
        elif isinstance(right, dict):
            holds = key(left) in right
        else:
            holds = either([self._equal(left, item) for item in items(right)])
        return holds if sign in ("==", "in") else negated(holds)

    def _equal(self, left: Datum, right: Datum) -> Truth:
        sides = (left, right)
        if isinstance(left, tuple) and isinstance(right, tuple):
            return len(left) == len(right) and both(list(map(self._equal, left, right)))
        if any(isinstance(side, Type) for side in sides):
            same = equal_types(self._as_type(left), self._as_type(right))
            return same is TRUE if same.is_constant else same
        if all(isinstance(side, bool) or (isinstance(side, Term) and side.sort is BOOL) for side in sides):
            return lift(left) == lift(right) if any(isinstance(side, Term) for side in sides) else left == right
        if any(isinstance(side, int | float | Term) or self._is_argument(side) for side in sides):
            left, right = self._numbers(left, right)
        elif not (isinstance(left, str) and isinstance(right, str)):
            raise Misuse(f"cannot compare {describe(left)} with {describe(right)}")
        equal: Truth = left == right
        return equal

    def index(self, holder: Datum, position: Datum) -> Datum:
        if isinstance(holder, dict):
            if key(position) not in holder:
                raise Misuse(f"{describe(position)} is no key of this table")
            return holder[key(position)]
        if not -len(items(holder)) <= whole(position) < len(holder):
            raise Misuse(f"{describe(holder)} has no item {position}")
        return holder[position]

    def call(self, name: str, values: Sequence[Datum]) -> Datum:
        if len(values) not in ARITIES[name]:
            raise Misuse(f"{name} takes {' or '.join(map(str, ARITIES[name]))} argument(s), not {len(values)}")
        return getattr(self, f"_{name}")(*values)

    def _range(self, *bounds: Datum) -> Members:
        return _interval(*(0, *bounds)[-2:])

    def _len(self, value: Datum) -> int:
        return len(items(value))

    def _width(self, value: Datum) -> int:
        type = self._as_type(value)
        if not isinstance(type, IndexType | IntegerType | FloatType):
            raise Misuse(f"{type} has no width")
        return self._index_width if isinstance(type, IndexType) else type.width

    def _bounded_width(self, type: Datum) -> int:
        if (width := self._width(type)) > MAX_BITS:
            raise Misuse(f"this type is wider than {MAX_BITS} bits")
        return width

    def _wrap(self, value: Datum, type: Datum) -> Datum:
        count = 1 << self._bounded_width(type)
        number = self.number(value)
        return ((number if isinstance(number, Term) else whole(number)) + count // 2) % count - count // 2

    def _fits(self, value: Datum, type: Datum) -> Truth:
        number, width = self.number(value), self._bounded_width(type)
        return (
            fits_signed(number, width) if isinstance(number, Term) else fits_signed(lift(whole(number)), width) is TRUE
        )

    def _shaped(self, value: Datum) -> ShapedType:
        type = self._as_type(value)
        if not isinstance(type, ShapedType):
            raise Misuse(f"{type} has no shape")
        return type

    def _rank(self, value: Datum) -> int:
        return self._shaped(value).rank

    def _dim(self, value: Datum, position: Datum) -> int | Term:
        if _names_a_value(value):
            if self._arguments is None or not self._arguments.has(value):
                self.number(value)  # raises the fitting error
            assert self._arguments is not None
            return self._arguments.dim(value, whole(position))
        dim = self.index(self._shaped(value).shape, position)
        if dim is None:
            raise Misuse(f"dimension {position} is dynamic")
        return extent_term(dim) if isinstance(dim, Extent) else whole(dim)

    def _dynamic_dims(self, value: Datum) -> tuple[int, ...]:
        return tuple(at for at, dim in enumerate(self._shaped(value).shape) if dim is None)

    def _tensor(self, element: Datum, ranks: Datum) -> Members:
        """An extent gets its name when a parameter takes the type."""
        elements = element if isinstance(element, tuple) else (element,)
        ranks = ranks if isinstance(ranks, tuple) else (ranks,)
        if not all(0 <= whole(rank) <= MAX_RANK for rank in ranks):
            raise Misuse(f"a rank is between 0 and {MAX_RANK}")
        if len(elements) * sum(2**rank for rank in ranks) > MAX_ITEMS:
            raise Misuse(f"this set is over the limit of {MAX_ITEMS} items")
        shapes = [shape for rank in ranks for shape in itertools.product((UNNAMED, None), repeat=rank)]
        return Members(TensorType(shape, self._as_type(each)) for each in elements for shape in shapes)
