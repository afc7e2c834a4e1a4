"""The binary operations that other dialects name by a kind, as reductions and atomics do."""

from __future__ import annotations

import math

from verifier.ir import FloatType, Type
from verifier.semantics import Execution, Scalar
from verifier.terms import integer

from . import _floats, _integers
from ._integers import NO_FLAGS, Flags

_SHORT_NAMES = {
    "and": "andi",
    "or": "ori",
    "xor": "xori",
    "mins": "minsi",
    "maxs": "maxsi",
    "minu": "minui",
    "maxu": "maxui",
}
_FLOAT_IDENTITIES = {
    "addf": -0.0,
    "mulf": 1.0,
    "minimumf": math.inf,
    "maximumf": -math.inf,
    "minnumf": math.nan,
    "maxnumf": math.nan,
}


def arith_name(kind: str, type: Type) -> str | None:
    """The op of arith that a kind ("add", "addf", "maxs", "maxsi", "and") means, if it fits the type."""
    is_float = isinstance(type, FloatType)
    name = kind + ("f" if is_float else "i") if kind in ("add", "sub", "mul") else _SHORT_NAMES.get(kind, kind)
    fits = name in _floats.ARITHMETIC or name in _floats.EXTREMES if is_float else name in _integers.BINARY
    return name if fits else None


def _fitting(run: Execution, kind: str, type: Type) -> str:
    if (name := arith_name(kind, type)) is None:
        raise run.op.malformed(f"cannot combine values of type {type} by {kind}")
    return name


def combine(run: Execution, kind: str, a: Scalar, b: Scalar, type: Type, flags: Flags = NO_FLAGS) -> Scalar:
    """`a` and `b` combined by `kind`: the name of any binary op of arith, or a short name as in `arith_name`."""
    name = _fitting(run, kind, type)
    if isinstance(type, FloatType):
        return _floats.binary(run, name, a, b, type, flags)
    return _integers.BINARY[name](run, a, b, run.width(type), flags)


def reduce_step(run: Execution, kind: str, total: Scalar, element: Scalar, type: Type) -> Scalar:
    """`combine`, as the combining op of a reduction whose order is free."""
    flags = _floats.COMBINING if isinstance(type, FloatType) else NO_FLAGS
    return combine(run, kind, total, run.fastmath.reduction_operand(element), type, flags)


def identity(run: Execution, kind: str, type: Type) -> Scalar:
    """The neutral element of `kind`. For a float sum it is -0, and for `minnumf` NaN."""
    name = _fitting(run, kind, type)
    if isinstance(type, FloatType):
        return _floats.number(_FLOAT_IDENTITIES[name], type)
    half = 1 << run.width(type) >> 1
    values = {"addi": 0, "ori": 0, "xori": 0, "maxui": 0, "muli": 1, "andi": -1, "minui": -1}
    return Scalar(run.wrap(integer({**values, "minsi": half - 1, "maxsi": -half}[name]), type))
