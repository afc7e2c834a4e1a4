"""The functions whose last digits IEEE-754 leaves to a library. The solver knows only the identities here."""

from __future__ import annotations

import math
from collections.abc import Callable

from verifier.terms import LibraryFunction, Term, float_constant, float_div, float_mul, format_of


def _total(function: Callable[[float], float], poles: dict[float, float] | None = None) -> Callable[[float], float]:
    """The function, with C's results where Python raises."""

    def compute(x: float) -> float:
        try:
            return function(x)
        except OverflowError:
            return math.copysign(math.inf, function(math.copysign(1, x)))
        except ValueError:
            return (poles or {}).get(x, math.nan)

    return compute


def _power(base: float, exponent: float) -> float:
    try:
        return math.pow(base, exponent)
    except (OverflowError, ValueError):
        if base < 0 and exponent % 1:
            return math.nan
        return math.copysign(math.inf, base) if exponent % 2 == 1 else math.inf


def _integer_power(base: float, exponent: int) -> float:
    size = _power(abs(base), exponent)
    return math.copysign(size, base) if exponent % 2 else size


_POLES = {
    "log": {0.0: -math.inf},
    "log2": {0.0: -math.inf},
    "log10": {0.0: -math.inf},
    "log1p": {-1.0: -math.inf},
    "atanh": {-1.0: -math.inf, 1.0: math.inf},
}
_TRIGONOMETRIC = [
    prefix + name + suffix for name in ("sin", "cos", "tan") for prefix in ("", "a") for suffix in ("", "h")
]
UNARY = {
    name: LibraryFunction(name, _total(getattr(math, name), _POLES.get(name)))
    for name in (*_TRIGONOMETRIC, "cbrt", "erf", "erfc", "exp", "exp2", "expm1", "log", "log2", "log10", "log1p")
}
atan2 = LibraryFunction("atan2", math.atan2)
_POWF = LibraryFunction("powf", _power)
_FPOWI = LibraryFunction("fpowi", _integer_power)


def power(base: Term, exponent: Term) -> Term:
    """A power with a float or integer exponent. Where one rounded operation gives it, it is that operation."""
    one = float_constant(1.0, format_of(base))
    match exponent.data if exponent.is_constant else None:
        case 0:
            return one
        case 1:
            return base
        case 2:
            return float_mul(base, base)
        case -1:
            return float_div(one, base)
    if exponent.sort is not base.sort:
        return _FPOWI(base, exponent)
    return UNARY["exp2"](exponent) if base.is_constant and base.data == 2 else _POWF(base, exponent)
