"""The operators of terms, on enclosures. One that has no rule here is folded by the terms' own constructor."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

import numpy as np

from verifier.proving.counterexamples.arrays import enclosures as e
from verifier.proving.counterexamples.arrays.enclosures import Array, Discrete, Enclosure, Floats
from verifier.terms import BOOL, FloatFormat, Rounding, Sort, Term, clock, constant, format_of
from verifier.terms.substitution import rebuild

MACHINE = 1 << 62  # integers below this are held in 64 bits, and larger ones as Python's
PYTHON_CALL = 3e-7  # seconds of work
_MONOTONE = {
    *("exp", "exp2", "expm1", "log", "log2", "log10", "log1p", "cbrt", "erf", "erfc"),
    *("sinh", "tanh", "asin", "acos", "atan", "asinh", "acosh", "atanh"),
}
_TO_INTEGRAL: dict[Rounding, Callable[[Array], Array]] = {
    Rounding.NEAREST_EVEN: np.rint,
    Rounding.NEAREST_AWAY: lambda x: np.trunc(x) + np.where(np.abs(x - np.trunc(x)) >= 0.5, np.sign(x), 0),
    Rounding.DOWN: np.floor,
    Rounding.UP: np.ceil,
    Rounding.TOWARD_ZERO: np.trunc,
}


def of_sort(values: Any, sort: Sort) -> Enclosure:
    """Exact values, from Python's or from an array."""
    if isinstance(sort, FloatFormat):
        return Floats(np.asarray(values, np.float64))
    if sort is BOOL:
        return Discrete(np.asarray(values, bool))
    array = values if isinstance(values, np.ndarray) else np.asarray(values, object)
    return Discrete(array.astype(np.int64 if largest(array) < MACHINE else object, copy=False))


def largest(integers: Array) -> int:
    return max(-int(np.min(integers, initial=0)), int(np.max(integers, initial=0)))


def _doubt(args: Sequence[Enclosure]) -> Array:
    return reduce(np.logical_or, [arg.doubt for arg in args])


def _integers(args: Sequence[Discrete], bound: int, compute: Callable[..., Array], sort: Sort) -> Enclosure:
    """`compute`, none of whose values exceeds `bound`."""
    values = [arg.value for arg in args]
    if bound >= MACHINE or any(value.dtype == object for value in values):
        clock.charge(PYTHON_CALL * len(args) * math.prod(np.broadcast_shapes(*map(np.shape, values))))
        clock.check_time()
        # With an axis more, as NumPy turns a lone Python integer into one of its own.
        wide = compute(*[np.asarray(value).astype(object)[..., None] for value in values])[..., 0]
        return e.doubtful(of_sort(wide, sort), _doubt(args))
    return Discrete(compute(*values), _doubt(args))


def wrapped(a: Discrete, width: int, sort: Sort) -> Enclosure:
    half = 1 << (width - 1)
    return a if largest(a.value) < half else _integers([a], 4 * half, lambda x: (x + half) % (2 * half) - half, sort)


def _quotient(x: Array, y: Array) -> Array:
    return np.where((x < 0) == (y < 0), 1, -1) * (abs(x) // abs(y))


_DIVISIONS: dict[str, Callable[[Array, Array], Array]] = {
    "div": lambda x, y: x // y,
    "mod": lambda x, y: x % y,
    "quot": _quotient,
    "rem": lambda x, y: x - y * _quotient(x, y),
}
_NARROW: dict[str, Callable[..., Array]] = {  # whose results are no wider than their operands
    "non_negative": lambda x: x >= 0,
    "is_zero": lambda x: x == 0,
    "min": np.minimum,
    "max": np.maximum,
    "bit_and": np.bitwise_and,
    "bit_or": np.bitwise_or,
    "bit_xor": np.bitwise_xor,
}


def _on_discrete(term: Term, args: Sequence[Discrete]) -> Enclosure | None:
    op, sort = term.op, term.sort
    match op:
        case "not":
            return Discrete(~args[0].value, args[0].doubt)
        case "and":
            doubt = _doubt(args)
            if np.any(doubt):
                doubt = doubt & reduce(np.logical_and, [arg.value | arg.doubt for arg in args])
            return Discrete(reduce(np.logical_and, [arg.value for arg in args]), doubt)
        case "same":
            return Discrete(args[0].value == args[1].value, _doubt(args))
        case "sum":
            offset, *factors = term.data
            bound = abs(offset) + sum(abs(k) * (largest(x.value) + 1) for k, x in zip(factors, args, strict=True))
            return _integers(args, bound, lambda *xs: sum(map(lambda k, x: x * k, factors, xs), offset), sort)
        case "product":
            return _integers(args, math.prod(largest(x.value) + 1 for x in args), lambda *xs: math.prod(xs), sort)
        case "wrap":
            return wrapped(args[0], term.data, sort)
        case "shift_left" | "shift_right":
            most = int(term.args[1].high)
            shift = np.left_shift if op == "shift_left" else np.right_shift
            bound = (largest(args[0].value) + 1) << most * (op == "shift_left")
            return _integers(args, bound, lambda x, y: shift(x, np.clip(y, 0, most)), sort)
        case "float_from_integer" if largest(args[0].value) < 1 << 53:
            return e.doubtful(e.converted(Floats(args[0].value.astype(np.float64)), format_of(term)), args[0].doubt)
    if op in _DIVISIONS:
        by_zero = np.asarray(args[1].value == 0, bool)
        divisor = Discrete(np.where(by_zero, 1, args[1].value), args[1].doubt | by_zero)
        return _integers([args[0], divisor], 0, _DIVISIONS[op], sort)
    return _integers(args, 0, _NARROW[op], sort) if op in _NARROW else None


def _monotone(a: Floats, function: Callable[[Array], Array]) -> Floats:
    ends = map(function, a.ends) if np.any(a.radius) else ()
    result = e.spanning(function(a.value), *ends)
    return Floats(result.value, np.where(a.doubt, np.inf, result.radius))


def _library(term: Term, args: Sequence[Floats]) -> Floats | None:
    """The function over the reals, where a bound on it is known."""
    name, a = term.data.name, args[0]

    def by_python(x: Array) -> Array:
        distinct, places = np.unique(x, return_inverse=True)
        clock.charge(PYTHON_CALL * (distinct.size + np.size(x) / 10))
        return np.array(list(map(term.data.compute, distinct.tolist())))[places].reshape(np.shape(x))

    if name in _MONOTONE:
        return _monotone(a, getattr(np, name, by_python))
    if name in ("sin", "cos"):
        return Floats(getattr(np, name)(a.value), a.radius)
    if name in ("powf", "fpowi") and term.args[1].is_constant:  # monotone on each side of zero
        powers = (np.power(x, float(term.args[1].data)) for x in (a.value, *a.ends, np.clip(0, *a.ends)))
        result = e.spanning(*powers)
        return Floats(result.value, np.where(a.doubt, np.inf, result.radius))
    return None


def _on_floats(term: Term, args: Sequence[Floats]) -> Enclosure | None:
    a, b = args[0], args[-1]
    match term.op:
        case "float_add":
            return e.add(a, b, format_of(term))
        case "float_mul":
            return e.multiply(a, b, format_of(term))
        case "float_fma":
            return e.add(e.multiply(a, args[1], format_of(term)), b, format_of(term))
        case "float_div":
            return e.divide(a, b, format_of(term))
        case "float_sqrt":
            return e.square_root(a, format_of(term))
        case "float_neg":
            return Floats(-a.value, a.radius, a.mass, a.terms)
        case "float_abs":
            return Floats(np.abs(a.value), a.radius)
        case "fence":
            return a
        case "float_convert":
            if format_of(term).holds(format_of(term.args[0])):
                return a
            narrow = e.converted(a, format_of(term))
            is_determined = (a.radius == 0) & ~narrow.doubt & (term.data is Rounding.NEAREST_EVEN)
            return Floats(narrow.value, np.where(is_determined, 0, narrow.radius))
        case "float_round":
            return _monotone(a, _TO_INTEGRAL[term.data])
        case "float_to_integer":
            whole = _monotone(a, np.trunc)
            fits = np.abs(whole.value) < min(1 << (term.data - 1), MACHINE)
            return Discrete(np.where(fits, whole.value, 0).astype(np.int64), ~fits | (whole.radius > 0))
        case "float_less":
            return e.less(a, b)
        case "float_equal":
            return Discrete(a.value == b.value, e.less(a, b).doubt)
        case "same":
            is_same = (a.value == b.value) | (np.isnan(a.value) & np.isnan(b.value))
            return Discrete(is_same, e.less(a, b).doubt | (is_same & (a.value == 0)))
        case "is_nan":
            return Discrete(np.isnan(a.value), a.doubt)
        case "is_negative":
            return Discrete(np.signbit(a.value) & ~np.isnan(a.value), a.doubt | (np.abs(a.value) <= a.radius))
        case "library":
            return _library(term, args)
    return None


def _with_fastmath(term: Term, args: Sequence[Any], regroups: bool) -> Enclosure:
    name, flags = term.data.name, term.data.flags
    if "order" in flags:
        return e.doubtful(args[-1], np.True_)
    format = format_of(term)
    add = e.add_in_any_order if regroups or "reassoc" in flags else e.add
    multiply = e.multiply_out if "reassoc" in flags else e.multiply
    match name:
        case "float_add":
            return add(args[0], args[1], format)
        case "float_mul":
            return multiply(args[0], args[1], format)
        case "float_fma":
            return add(multiply(args[0], args[1], format), args[2], format)
    result = e.divide(args[0], args[1], format) if name == "float_div" else args[-1]
    if term.args[-1].op in ("float_convert", "constant") and not name:  # a cast with flags need not round
        result = e.rounded(result.value, result.radius, format, np.False_)
    if flags.isdisjoint(("afn", "arcp", "reassoc")):
        return result
    return e.approximated(result, format, e.APPROXIMATION_ERROR if "afn" in flags else e.LIBRARY_ERROR)


def operands(term: Term) -> tuple[Term, ...]:
    """Those that `applied` needs. The last of a `fastmath` term is what one order gives, or was folded to."""
    return term.args[:-1] if term.op == "fastmath" and term.data.name else term.args


def _by_folding(term: Term, args: Sequence[Enclosure]) -> Enclosure:
    """Element by element, where the operands are exact and the signs of their zeros do not matter."""
    arrays = np.broadcast_arrays(*[arg.value for arg in args])
    clock.charge(PYTHON_CALL * 2 * arrays[0].size)
    rows = list(zip(*[array.ravel().tolist() for array in arrays], strict=True))

    def folded(row: tuple[Any, ...], zero: float) -> Any:
        return rebuild(term, [constant(x or zero, arg.sort) for x, arg in zip(row, term.args, strict=True)]).data

    known = {row: (folded(row, 0.0), folded(row, -0.0)) for row in dict.fromkeys(rows)}
    plus, minus = (np.array([known[row][at] for row in rows], object).reshape(arrays[0].shape) for at in (0, 1))
    inexact = reduce(np.logical_or, [arg.radius > 0 if isinstance(arg, Floats) else arg.doubt for arg in args])
    return e.doubtful(of_sort(plus, term.sort), inexact | np.asarray(plus != minus, bool))


def applied(term: Term, args: Sequence[Any], regroups: bool) -> Enclosure:
    """The operator of a term that is no symbol, constant or binder, on the enclosures of its `operands`."""
    if term.op == "ite":
        return e.select(*args)
    if term.op == "fastmath":
        return _with_fastmath(term, args, regroups)
    if regroups and term.op in ("float_add", "float_fma"):
        first = args[0] if term.op == "float_add" else e.multiply(args[0], args[1], format_of(term))
        return e.add_in_any_order(first, args[-1], format_of(term))
    result = (_on_floats if isinstance(args[0], Floats) else _on_discrete)(term, args) or _by_folding(term, args)
    if term.op == "library":
        assert isinstance(result, Floats)
        return e.approximated(result, format_of(term), e.LIBRARY_ERROR)
    return result
