"""Float arithmetic on scalars, with its fastmath flags."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence

from verifier.errors import Unsupported
from verifier.ir import FloatAttr, IntegerAttr, Operation, Type
from verifier.semantics import SMALL_FORMATS, Execution, Scalar, SmallFormat
from verifier.terms import (
    FALSE,
    FORMATS,
    REDUCTION,
    TRUE,
    FloatFormat,
    Rounding,
    Term,
    any_of,
    float_abs,
    float_add,
    float_constant,
    float_convert,
    float_div,
    float_equal,
    float_extreme,
    float_less,
    float_mul,
    float_neg,
    float_rem,
    float_sqrt,
    float_sub,
    format_of,
    integer,
    is_infinite,
    is_nan,
    ite,
    unsigned,
)

from ._integers import NO_FLAGS, Flags

FASTMATH = "(fastmath angled($fastmath, #arith.fastmath))?"
NO_FASTMATH = {"fastmath": "#arith.fastmath<none>"}
ALL_FLAGS = frozenset({"reassoc", "nnan", "ninf", "nsz", "arcp", "contract", "afn"})
# Of a reduction's combining op, and of a product that feeds only that op.
COMBINING, FUSABLE = frozenset({"reassoc", "contract", REDUCTION}), frozenset({"contract"})
ORDERED = ("false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord")
PREDICATES = (*ORDERED, "ueq", "ugt", "uge", "ult", "ule", "une", "uno", "true")


def fastmath(op: Operation) -> Flags:
    flags = op.flags("fastmath")
    if unknown := flags - ALL_FLAGS - {"fast"}:
        raise Unsupported(f"the fastmath flag {min(unknown)}", op.location, min(unknown))
    return ALL_FLAGS if "fast" in flags else flags


def flags_of(run: Execution, op: Operation) -> Flags:
    """Those that the op is written with, and those of `--fastmath`."""
    return fastmath(op) | run.fastmath.given


def _small_format(type: Type) -> SmallFormat:
    if str(type) not in SMALL_FORMATS:
        raise Unsupported(f"arithmetic on {type}", subject=str(type))
    return SMALL_FORMATS[str(type)]


def value_of(a: Scalar, type: Type) -> Term:
    """The value as a float term, even for a type that is held as its bit pattern."""
    return a.bits if str(type) in FORMATS else _small_format(type).decode(a.bits)


_ROUNDED_ONCE: dict[str, Callable[..., Term]] = {
    "float_add": float_add,
    "float_mul": float_mul,
    "float_div": float_div,
    "float_sqrt": float_sqrt,
}
_SIGNS = {"float_neg": float_neg, "float_abs": float_abs}


def _is_held(value: Term, format: FloatFormat) -> bool:
    if value.op in _SIGNS:
        return _is_held(value.args[0], format)
    if value.is_constant:
        return bool(format.round(value.data) == value.data)
    return value.op == "float_convert" and format.holds(format_of(value.args[0]))


def _nearest(value: Term, format: FloatFormat) -> Term:
    """`value` rounded to the nearest in `format`.

    A basic operation on widened values, rounded back, is the narrow operation if the wide format has more than
    twice the digits (Figueroa, "When is double rounding innocuous?"). The solver could not show that in time."""
    wide = format_of(value)
    # The theorem leaves out underflow: a product that lies among the narrow subnormals must keep all its digits.
    keeps_digits = wide.smallest * 4**format.precision <= format.smallest
    if wide.holds(format) and wide.precision >= 2 * format.precision + 2 and keeps_digits:
        if value.op in _SIGNS:
            return _SIGNS[value.op](_nearest(value.args[0], format))
        if value.op in _ROUNDED_ONCE and all(_is_held(each, format) for each in value.args):
            return _ROUNDED_ONCE[value.op](*[_nearest(each, format) for each in value.args])
    return float_convert(value, format)


def rounded_to(value: Term, type: Type, mode: Rounding = Rounding.NEAREST_EVEN) -> Scalar:
    if format := FORMATS.get(str(type)):
        is_default = mode is Rounding.NEAREST_EVEN
        return Scalar(_nearest(value, format) if is_default else float_convert(value, format, mode))
    return _small_format(type).encode(value, mode)


def number(value: float, type: Type) -> Scalar:
    return rounded_to(float_constant(value, FORMATS["f64"]), type)


def literal(run: Execution, attribute: IntegerAttr | FloatAttr) -> Scalar:
    """The value of a constant, as by `run.constant`, but for every float type that has casts."""
    if isinstance(attribute, IntegerAttr) or attribute.type.name not in SMALL_FORMATS:
        return run.constant(attribute)
    if isinstance(attribute.literal, str):
        return number(float(attribute.literal), attribute.type)
    return Scalar(SMALL_FORMATS[attribute.type.name].canonical(run.constant(attribute).bits))


def is_zero(a: Term) -> Term:
    return float_equal(a, float_constant(0.0, format_of(a)))


def broken_promise(values: Sequence[Term], flags: Flags) -> Term:
    tests = [test for flag, test in (("nnan", is_nan), ("ninf", is_infinite)) if flag in flags]
    return any_of(test(value) for test in tests for value in values)


def either_zero(
    run: Execution, value: Term, flags: Flags, name: str, operands: Sequence[Term], folded: Term | None = None
) -> Term:
    """An operand or result of an op, whose sign is a choice where it is zero and the op has `nsz`.

    `name` and `operands` are as in `finish`. `folded` is the zero that a folder would give, which proofs then try.
    """
    if "nsz" not in flags or (zero := is_zero(value)) is FALSE:
        return value
    if folded is None and run.fastmath.has_nsz_in_term(flags):
        return value
    keeps = run.fastmath.keeps_sign(value, name, operands)
    other = float_neg(value) if folded is None else ite(run.choose("nsz in a fold", value), float_neg(folded), folded)
    return ite(zero & ~keeps, other, value)


def finish(
    run: Execution,
    result: Term,
    operands: Sequence[Term],
    type: Type,
    flags: Flags,
    *,
    rounds: bool = True,
    name: str = "",
    folded: Term | None = None,
) -> Scalar:
    """The result of an op on `operands`, as its flags leave it. `name` is that of the term, for a sum, product,
    quotient or fma."""
    flags |= run.fastmath.given_to_steps
    poison = broken_promise([*operands, result], flags)
    if folded is None and run.fastmath.has_nsz_in_term(flags):
        result = run.fastmath.result(name, result, operands, flags - {"nnan", "ninf"})
    elif rounds:
        result = run.fastmath.result(name, result, operands, flags - {"nnan", "ninf", "nsz"})
    if rounds and str(type) not in FORMATS and run.fastmath.flags_used:
        run.fastmath.exactness_margin = 0  # it was reckoned for the wider format that computes this one
    return rounded_to(either_zero(run, result, flags, name, operands, folded), type).poison_if(poison)


def _folded_zero(name: str, a: Term, b: Term) -> Term | None:
    """What `x + 0`, `x - 0` and `x * 0` become once zeros have no sign."""
    for x, y in ((a, b), (b, a)):
        if y.is_constant and y.data == 0 and name in ("addf", "subf", "mulf"):
            return y if name == "mulf" else x if name == "addf" or x is a else float_neg(x)
    return None


def _extreme(*, largest: bool, ignores_nan: bool) -> Callable[[Execution, Term, Term], Term]:
    def extreme(run: Execution, a: Term, b: Term) -> Term:
        if a is b:
            return a
        if not ignores_nan:
            return float_extreme(a, b, largest=largest)
        beats = float_less(b, a) if largest else float_less(a, b)
        zeros = is_zero(a) & is_zero(b) & (a != b)
        if zeros is not FALSE:
            beats |= zeros & run.choose("maxnumf" if largest else "minnumf", a, b)
        return ite(is_nan(b) | beats, a, b)

    return extreme


ARITHMETIC = {
    "addf": float_add,
    "subf": float_sub,
    "mulf": float_mul,
    "divf": float_div,
    "remf": float_rem,
}
_TERM_NAMES = {"addf": "float_add", "subf": "float_add", "mulf": "float_mul", "divf": "float_div"}
EXTREMES = {
    "maximumf": _extreme(largest=True, ignores_nan=False),
    "minimumf": _extreme(largest=False, ignores_nan=False),
    "maxnumf": _extreme(largest=True, ignores_nan=True),
    "minnumf": _extreme(largest=False, ignores_nan=True),
}


def binary(run: Execution, name: str, a: Scalar, b: Scalar, type: Type, flags: Flags = NO_FLAGS) -> Scalar:
    """The op of this name in arith. Small formats compute in f32, which is wide enough that rounding twice is safe."""
    x, y = value_of(a, type), value_of(b, type)
    folded, flags = _folded_zero(name, x, y), flags | run.fastmath.given_to_steps
    if name in EXTREMES:
        result = EXTREMES[name](run, x, y)
    else:
        y = either_zero(run, y, flags, "float_div", [x, y]) if name == "divf" else y
        result = ARITHMETIC[name](x, y)
    operands, term = [x, float_neg(y) if name == "subf" else y], _TERM_NAMES.get(name, "")
    finished = finish(run, result, operands, type, flags, rounds=name in ARITHMETIC, name=term, folded=folded)
    return finished.poison_if(a.poison | b.poison)


def compare(predicate: str, a: Scalar, b: Scalar, type: Type, flags: Flags = NO_FLAGS) -> Scalar:
    x, y = value_of(a, type), value_of(b, type)
    less, equal, greater = float_less(x, y), float_equal(x, y), float_less(y, x)
    ordered = (FALSE, equal, greater, greater | equal, less, less | equal, less | greater, ~is_nan(x) & ~is_nan(y))
    opposites = ("true", "une", "ule", "ult", "uge", "ugt", "ueq", "uno")
    holds = ordered[ORDERED.index(predicate)] if predicate in ORDERED else ~ordered[opposites.index(predicate)]
    return Scalar.of_truth(holds, a.poison | b.poison | broken_promise([x, y], flags))


def nan_bits(run: Execution, a: Term) -> Term:
    """The unsigned pattern of `a` where it is NaN. All NaNs are alike, so it may be that of any."""
    format = format_of(a)
    sign, infinity = 1 << (format.width - 1), format.to_bits(math.inf)
    quiet = format.to_bits(math.nan)
    if is_nan(a) is FALSE:
        return integer(quiet)
    # A replay knows no payloads: neither those that the source may give, nor those that the target would keep.
    run.approximate_if(TRUE, "a NaN is read as bits, and a replay knows no payloads")
    run.note(f"all NaNs of type {format.name} that are read as bits have one pattern")
    size = run.env.unknown(f"NaN.{format.name}.bits", low=infinity + 1, high=sign - 1, usual=quiet)()
    arbitrary = size + sign * run.env.unknown(f"NaN.{format.name}.sign", low=0, high=1, usual=0)()

    def kept(x: Term) -> Term:
        if x.op == "float_neg":
            return unsigned(kept(x.args[0]) + sign, format.width)
        if x.op == "float_abs":
            return kept(x.args[0]) % sign
        if x.op == "float_from_bits":
            return unsigned(x.args[0], format.width)
        return integer(quiet) if x.is_constant else arbitrary

    return arbitrary if kept(a) is arbitrary else ite(run.choose("reading a NaN as bits", a), kept(a), arbitrary)
