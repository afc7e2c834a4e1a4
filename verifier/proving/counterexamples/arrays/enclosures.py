"""Arrays of values with error bounds: midpoint-radius arithmetic (Higham, "Accuracy and Stability", chapters 3 and 4).

A float's enclosure holds every value that an order of a sum, a fused product or a library may give it, and also its
value over the real numbers, but that a cast without flags rounds an exact value. So two programs that agree over the
reals, and in their casts, have enclosures that overlap. The sign of a zero is never relied on.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from verifier.terms import FloatFormat
from verifier.terms.ieee import F32, F64

Array = Any  # of NumPy, or one of its scalars
ZERO = np.float64(0)
LIBRARY_ERROR, APPROXIMATION_ERROR = 2.0**-14, 0.01  # relative, without and with the flag `afn`
_SLACK = 1 + 2.0**-30  # for the rounding of the radii themselves


@dataclass(frozen=True)
class Discrete:
    """Integers or booleans. Where `doubt` is set, one may be anything."""

    value: Array
    doubt: Array = np.False_

    def map(self, change: Callable[[Array], Array]) -> Discrete:
        return Discrete(change(self.value), change(self.doubt))

    @property
    def uniform(self) -> bool | None:
        """The value of booleans that are surely all alike."""
        return None if np.any(self.doubt) or np.any(self.value) != np.all(self.value) else bool(np.all(self.value))


@dataclass(frozen=True)
class Floats:
    """Each lies within `radius` of `value`. With an infinite radius it may be anything, even NaN."""

    value: Array
    radius: Array = ZERO
    mass: Array = ZERO  # of a sum in any order, the sum of its terms' magnitudes, as a later one may regroup them
    terms: int = 1  # at most this many of those are not zero

    def map(self, change: Callable[[Array], Array]) -> Floats:
        return Floats(change(self.value), change(self.radius), change(self.mass), self.terms)

    @property
    def doubt(self) -> Array:
        return self.radius == np.inf

    @property
    def ends(self) -> tuple[Array, Array]:
        return self.value - self.radius, self.value + self.radius

    @property
    def magnitude(self) -> Array:
        """A bound on the sum of the magnitudes of its terms."""
        own = np.abs(self.value) + self.radius
        return own if self.mass is ZERO else np.maximum(own, self.mass)

    @property
    def is_whole(self) -> Array:
        return (self.radius == 0) & (self.value == np.rint(self.value))


Enclosure = Discrete | Floats


def nearest(value: Array, format: FloatFormat) -> Array:
    if format is F32 or format is F64:
        return np.asarray(value, np.float32 if format is F32 else np.float64).astype(np.float64)
    last_place = np.maximum(np.frexp(value)[1], 2 - format.bias) - format.precision
    return np.ldexp(np.rint(np.ldexp(value, -last_place)), last_place)


def _unit(format: FloatFormat) -> float:
    """The relative error of one rounding, with that of the doubles in which it is worked out."""
    return 2.0**-format.precision + 2.0**-52


def _bounded(value: Array, radius: Array, format: FloatFormat, special: Array = np.False_) -> Array:
    """The radius: infinite where the value may overflow, and zero where it is surely infinite or NaN."""
    fits = np.abs(value) + radius <= format.largest
    return radius if fits.all() else np.where(fits, radius, np.where(special, 0, np.inf))


def rounded(ideal: Array, radius: Array, format: FloatFormat, is_ideal: Array, special: Array = np.False_) -> Floats:
    """A result that is rounded in any direction, or not at all. Where `is_ideal`, a double holds it exactly."""
    value = nearest(ideal, format)
    error = (np.abs(ideal) + radius) * (3 * _unit(format)) + format.smallest
    radius = (radius + error * ~(is_ideal & (value == ideal) & (radius == 0))) * _SLACK
    return Floats(value, _bounded(value, radius, format, special))


def _are_short(format: FloatFormat, *values: Array) -> Array:
    """Whether they have so few digits that a double shows whether a product, quotient or root is exact."""
    short = np.True_
    for value in () if F32.holds(format) else values:
        short = short & (nearest(value, F32) == value)
    return short


def _has_special(a: Floats, b: Floats) -> Array:
    """Where a sum is surely infinite or NaN."""
    if np.isfinite(a.value).all() and np.isfinite(b.value).all():
        return np.False_
    return ~(np.isfinite(a.value) & np.isfinite(b.value)) & ~a.doubt & ~b.doubt


def add(a: Floats, b: Floats, format: FloatFormat) -> Floats:
    total = a.value + b.value
    is_ideal = (total - a.value == b.value) & (total - b.value == a.value)
    return rounded(total, a.radius + b.radius, format, is_ideal, _has_special(a, b))


def summed(total: Floats, format: FloatFormat, is_exact: Array, special: Array = np.False_) -> Floats:
    """From the real sum of some terms, their sum in any order. Each term may be a product that is rounded or not."""
    growth = math.expm1(min((total.terms + 2) * math.log1p(_unit(format)), 100))
    error = np.where(is_exact, 0, total.mass * growth + total.terms * format.smallest)
    radius = _bounded(total.mass, (total.radius + error) * _SLACK, format, special)
    return Floats(nearest(total.value, format), radius, total.mass, total.terms)


def add_in_any_order(a: Floats, b: Floats, format: FloatFormat) -> Floats:
    left, right = a.magnitude, b.magnitude
    total = Floats(a.value + b.value, a.radius + b.radius, left + right, a.terms + b.terms)
    is_exact = (left == 0) | (right == 0) | (a.is_whole & b.is_whole & (total.mass < 2.0**format.precision))
    return summed(total, format, is_exact, _has_special(a, b))


def multiply(a: Floats, b: Floats, format: FloatFormat) -> Floats:
    radius = np.abs(a.value) * b.radius + (np.abs(b.value) + b.radius) * a.radius
    return rounded(a.value * b.value, radius, format, _are_short(format, a.value, b.value))


def multiply_out(a: Floats, b: Floats, format: FloatFormat) -> Floats:
    """A product that may be distributed over the sums that made its factors."""
    product, mass = multiply(a, b, format), a.magnitude * b.magnitude
    is_exact = (mass == 0) | (a.is_whole & b.is_whole & (mass < 2.0**format.precision))
    return summed(Floats(product.value, product.radius, mass, min(a.terms * b.terms, 1 << 60)), format, is_exact)


def divide(a: Floats, b: Floats, format: FloatFormat) -> Floats:
    quotient, least = a.value / b.value, np.abs(b.value) - b.radius
    radius = (a.radius + np.abs(quotient) * b.radius) / np.where(least > 0, least, np.nan)
    return rounded(quotient, radius, format, _are_short(format, a.value, b.value, quotient))


def square_root(a: Floats, format: FloatFormat) -> Floats:
    root = np.sqrt(a.value)
    radius = np.where(a.radius == 0, 0, a.radius / (root + np.sqrt(a.value - a.radius)))
    return rounded(root, radius, format, _are_short(format, a.value, root))


def converted(a: Floats, format: FloatFormat) -> Floats:
    return rounded(a.value, a.radius, format, np.True_, ~np.isfinite(a.value) & ~a.doubt)


def spanning(value: Array, *others: Array) -> Floats:
    """The enclosure around `value` that holds the others too."""
    radius: Array = ZERO
    for other in others:
        radius = np.maximum(radius, np.where(other == value, 0, np.abs(other - value)))
    return Floats(value, np.where(np.isnan(radius), np.inf, radius * _SLACK))


def approximated(a: Floats, format: FloatFormat, relative: float) -> Floats:
    """As a library computes it, whose error near a zero of the function is not relative."""
    error = max(relative, 2.0 ** (3 - format.precision)) * (np.abs(a.value) + a.radius + 1 / 64)
    value = nearest(a.value, format)
    return Floats(value, _bounded(value, a.radius + error, format))


def less(a: Floats, b: Floats) -> Discrete:
    holds, reach = a.value < b.value, a.radius + b.radius
    return Discrete(holds, (reach == np.inf) | ((reach > 0) & (np.abs(a.value - b.value) <= reach * _SLACK)))


def doubtful(a: Enclosure, doubt: Array) -> Enclosure:
    if not np.any(doubt):
        return a
    if isinstance(a, Discrete):
        return Discrete(a.value, a.doubt | doubt)
    return Floats(a.value, np.where(doubt, np.inf, a.radius), a.mass, a.terms)


def select(condition: Discrete, a: Enclosure, b: Enclosure) -> Enclosure:
    """Where the condition is in doubt, the result holds both."""
    holds, is_open = condition.value, condition.doubt

    def either(x: Array, y: Array) -> Array:
        return x if x is y else np.where(holds, x, y)

    if (always := condition.uniform) is not None:
        return a if always else b
    if isinstance(a, Discrete):
        doubt = either(a.doubt, b.doubt)
        if np.any(is_open):
            doubt = doubt | (is_open & (a.doubt | b.doubt | (a.value != b.value)))
        return Discrete(either(a.value, b.value), doubt)
    assert isinstance(b, Floats)
    value, radius, mass = either(a.value, b.value), either(a.radius, b.radius), either(a.mass, b.mass)
    if np.any(is_open):
        radius = np.where(is_open, spanning(value, *a.ends, *b.ends).radius, radius)
        mass = mass if a.mass is b.mass else np.maximum(a.mass, b.mass)
    return Floats(value, radius, mass, max(a.terms, b.terms))
