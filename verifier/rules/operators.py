"""The operators and functions of expressions. Each works on terms too, where the solver can follow it."""

from __future__ import annotations

import itertools
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial, reduce
from typing import Protocol

from verifier.ir import (
    Dim,
    Extent,
    FloatType,
    IndexType,
    IntegerType,
    ShapedType,
    TensorType,
    Type,
    VectorType,
    element_of,
    equal_types,
    extent_term,
)
from verifier.rules import arithmetic
from verifier.rules.arithmetic import FLOAT_TESTS, ORDERS, UNARY, Truth, integral, is_float
from verifier.rules.limits import MAX_BITS, MAX_ITEMS, MAX_RANK, MAX_SYMBOLIC_BITS
from verifier.rules.symbolic import as_extent
from verifier.rules.values import UNNAMED, AnyConstant, Datum, Members, Misuse, describe, is_fixed
from verifier.terms import (
    BOOL,
    FORMATS,
    INT,
    TRUE,
    Term,
    all_of,
    any_of,
    fits_signed,
    float_convert,
    float_from_integer,
    lift,
    signed,
)

VALUE_NAME = re.compile(r"%[\w$.#-]+")
DYNAMIC = "?"
ARITIES = {
    **dict.fromkeys(("len", "width", "rank", "shape", "element", "dynamic_dims", "is_poison", *UNARY), (1,)),
    **dict.fromkeys(("fits", "wrap", "unsigned", "literal", "dim", "with_shape", "with_element", "tensor"), (2,)),
    **dict.fromkeys(("range", "min", "max", "constant"), (1, 2)),
}


class Arguments(Protocol):
    """The arguments of the function that a `requires` speaks of."""

    is_typed: bool  # otherwise each is given as an integer, and may be read as a float too

    def has(self, name: str) -> bool: ...

    def number(self, name: str) -> Datum: ...

    def poison(self, name: str) -> Truth: ...

    def dim(self, name: str, position: int) -> Term | int: ...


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


def _dimension(size: Datum) -> Dim:
    if isinstance(size, str) and size == DYNAMIC:
        return None
    term = size if isinstance(size, Term) and size.sort is INT else lift(whole(size))
    if term.low < 0:
        raise Misuse("this size may be negative; write max(..., 0)")
    if term.low >= 2**63:
        raise Misuse("this size is too large")
    return as_extent(term)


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
            hint = "; `any C in constant(!T)` is a number of any value" * isinstance(value, Type)
            raise Misuse(f"expected a number, found {describe(value)}{hint}")
        return self._owner(value).number(value)

    def _owner(self, name: Datum) -> Arguments:
        if not _names_a_value(name):
            raise Misuse(f"expected an argument, found {describe(name)}")
        if self._arguments is None:
            raise Misuse(f"only `requires` can speak of the value of {name}")
        if not self._arguments.has(name):
            raise Misuse(f"{name} is not an argument")
        return self._arguments

    def _numbers(self, *values: Datum, floats: bool = False) -> list[Datum]:
        numbers = list(map(self.number, values))
        if self._arguments is None or self._arguments.is_typed or not (floats or any(map(is_float, numbers))):
            return numbers
        as_float = partial(float_from_integer, format=FORMATS["f64"])
        return [as_float(each) if isinstance(each, Term) and each.sort is INT else each for each in numbers]

    def truth(self, value: Datum) -> Truth:
        if _names_a_value(value):
            value = self.number(value)
        if isinstance(value, Term):
            return value if value.sort is BOOL else negated(arithmetic.compare("==", value, 0))
        if isinstance(value, Type | str):
            raise Misuse(f"expected a condition, found {describe(value)}")
        return bool(value)

    def arithmetic(self, sign: str, left: Datum, right: Datum) -> Datum:
        if sign == "..":
            return _interval(left, whole(right) + 1)
        if isinstance(left, tuple):
            return self._on_list(sign, left, right)
        if DYNAMIC in (each for each in (left, right) if isinstance(each, str)):
            return left if isinstance(left, str) else right
        return arithmetic.binary(sign, *self._numbers(left, right))

    def _on_list(self, sign: str, left: tuple[Datum, ...], right: Datum) -> tuple[Datum, ...]:
        if sign == "+" and isinstance(right, tuple):
            return (*left, *right)
        if sign in ("&", "|") and isinstance(right, tuple):
            ours, theirs = set(key(left)), set(key(right))
            if sign == "&":
                return tuple(each for each in left if key(each) in theirs)
            return (*left, *(each for each in right if key(each) not in ours))
        if sign != "*":
            raise Misuse(f"`{sign}` does not take a list and {describe(right)}")
        if not 0 <= max(len(left), 1) * whole(right) <= MAX_ITEMS:
            raise Misuse(f"a list has between 0 and {MAX_ITEMS} items")
        return tuple(left * whole(right))

    def compare(self, sign: str, left: Datum, right: Datum) -> Truth:
        if sign in ORDERS:
            return arithmetic.compare(sign, *self._numbers(left, right))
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
            if any(isinstance(side, str) and side == DYNAMIC for side in sides):
                return False
            return arithmetic.compare("==", *self._numbers(left, right))
        if not (isinstance(left, str) and isinstance(right, str)):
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
        if name in UNARY:
            return UNARY[name](*self._numbers(*values, floats=name in FLOAT_TESTS))
        return getattr(self, f"_{name}")(*values)

    def _min(self, *values: Datum) -> Datum:
        return self._extreme("<", values)

    def _max(self, *values: Datum) -> Datum:
        return self._extreme(">", values)

    def _extreme(self, sign: str, values: Sequence[Datum]) -> Datum:
        if not (values := items(values[0]) if len(values) == 1 else values):
            raise Misuse("this list is empty")
        if dynamic := [each for each in values if isinstance(each, str) and each == DYNAMIC]:
            return dynamic[0]
        return reduce(partial(arithmetic.extreme, sign), self._numbers(*values))

    def _is_poison(self, value: Datum) -> Truth:
        return self._owner(value).poison(value)

    def _constant(self, *given: Datum) -> Members:
        if len(given) == 2:
            low, high = map(whole, given)
            if max(abs(low), abs(high)).bit_length() > MAX_SYMBOLIC_BITS:
                raise Misuse(f"a symbolic constant has at most {MAX_SYMBOLIC_BITS} bits")
            return Members([AnyConstant(None, low, high)] * (low <= high))
        type = self._as_type(given[0])
        if not isinstance(type, FloatType):
            half = 1 << self._bounded_width(type) >> 1
            return self._constant(-half, max(half - 1, 0))
        if type.name not in FORMATS:
            raise Misuse(f"a constant of {type} cannot be symbolic; one of {', '.join(FORMATS)} can")
        return Members([AnyConstant(type)])

    def _range(self, *bounds: Datum) -> Members:
        return _interval(*(0, *bounds)[-2:])

    def _len(self, value: Datum) -> int:
        return len(items(value))

    def _width(self, value: Datum) -> int:
        type = self._element(value)
        if not isinstance(type, IndexType | IntegerType | FloatType):
            raise Misuse(f"{type} has no width")
        return self._index_width if isinstance(type, IndexType) else type.width

    def _bounded_width(self, type: Datum) -> int:
        if (width := self._width(type)) > MAX_BITS:
            raise Misuse(f"this type is wider than {MAX_BITS} bits")
        return width

    def _wrap(self, value: Datum, type: Datum) -> Datum:
        number, element = self.number(value), self._element(type)
        if is_float(number) and isinstance(element, FloatType) and (format := FORMATS.get(element.name)):
            return float_convert(number, format) if isinstance(number, Term) else format.round(number)
        number, width = integral(number), self._bounded_width(type)
        return signed(number, width) if isinstance(number, Term) else signed(lift(number), width).data

    def _unsigned(self, value: Datum, type: Datum) -> Datum:
        return integral(self.number(value)) % (1 << self._bounded_width(type))

    def _fits(self, value: Datum, type: Datum) -> Truth:
        number, width = integral(self.number(value)), self._bounded_width(type)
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
            return self._owner(value).dim(value, whole(position))
        dim = self.index(self._shaped(value).shape, position)
        if dim is None:
            raise Misuse(f"dimension {position} is dynamic; `shape` gives `?` for it")
        return extent_term(dim) if isinstance(dim, Extent) else whole(dim)

    def _shape(self, value: Datum) -> tuple[Datum, ...]:
        type = self._shaped(value)
        if UNNAMED in type.shape:
            raise Misuse("this type has no shape until a parameter takes it")
        return tuple(DYNAMIC if dim is None else self._dim(type, at) for at, dim in enumerate(type.shape))

    def _element(self, value: Datum) -> Type:
        return element_of(self._as_type(value))

    def _with_element(self, value: Datum, element: Datum) -> Type:
        type = self._as_type(value)
        return replace(type, element=self._as_type(element)) if isinstance(type, ShapedType) else self._as_type(element)

    def _with_shape(self, value: Datum, sizes: Datum) -> ShapedType:
        type, shape = self._shaped(value), tuple(map(_dimension, items(sizes)))
        if len(shape) > MAX_RANK:
            raise Misuse(f"a rank is between 0 and {MAX_RANK}")
        if isinstance(type, VectorType) and not all(isinstance(dim, int) and dim > 0 for dim in shape):
            raise Misuse("a vector's dimensions are positive numbers that the parameters fix")
        if len(shape) != type.rank and (getattr(type, "layout", None) or getattr(type, "scalable", None)):
            raise Misuse(f"{type} has no like of another rank")
        return replace(type, shape=shape)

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
