"""What TOSA's ops share: their registration, the kinds of element, zero points, broadcasting, and extremes.

A run that fails one of the specification's REQUIRE or ERROR_IF conditions is undefined.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any

from verifier.errors import Unsupported
from verifier.ir import FloatType, IntegerType, Operation, TensorType, Type, element_of
from verifier.semantics import Execution, Index, Scalar, Tensor, op, select_scalar
from verifier.terms import FALSE, FORMATS, Term, all_of, fits_signed, integer, is_nan, ite, maximum, minimum, signed

from .._floats import binary, is_zero
from .._slices import typed_shape

Meaning = Callable[..., Tensor]
NAN_MODE = {"nan_mode": "#tosa.nan_mode<PROPAGATE>"}
BOOLEAN, INTEGER, FLOAT = "boolean", "integer", "float"
NUMBER = (INTEGER, FLOAT)


def tosa(name: str, operands: str, **spec: Any) -> Callable[[Meaning], Meaning]:
    """Registers an op on tensors with one result. The meaning gives the shape that the operands imply."""

    def register(meaning: Meaning) -> Meaning:
        @op(f"tosa.{name}", operands=operands, speculatable=True, **spec)
        @wraps(meaning)
        def checked(run: Execution, op: Operation, *groups: Any) -> Tensor:
            for operand in op.operands:
                if not isinstance(value := run.value(operand), Tensor):
                    raise unsupported(op, f"on {operand.type}")
                if isinstance(operand.type, TensorType):
                    require(run, all_of(size > 0 for size in value.shape), "an operand is empty")
            result = meaning(run, op, *groups)
            if not isinstance(op.type, TensorType) or op.type.rank != result.rank:
                raise unsupported(op, f"to {op.type}")
            return Tensor(typed_shape(run, op.type, result.shape), result.at)

        return meaning

    return register


def unsupported(op: Operation, how: str) -> Unsupported:
    return Unsupported(f"{op.name} {how} has no encoding", op.location, f"{op.name} {how}")


def require(run: Execution, condition: Term, otherwise: str, *values: Scalar) -> None:
    """One of the specification's conditions. It says nothing where one of `values` is poison, as the result then is."""
    for value in values:
        condition |= value.poison
    run.undefined_if(~condition, otherwise)


def kind_of(type: Type) -> str | None:
    if isinstance(type, IntegerType) and str(type).startswith("i"):
        return BOOLEAN if type.width == 1 else INTEGER
    return FLOAT if str(type) in FORMATS else None


def element(op: Operation, names: str, kinds: Sequence[str] | None = None) -> Type:
    """The one element type of these operands, among which "result" is the result. It must be of one of the kinds."""
    values = [value for name in names.split() for value in (op.results if name == "result" else op.group(name))]
    types = list(dict.fromkeys(element_of(value.type) for value in values))
    if len(types) != 1 or (kinds is not None and kind_of(types[0]) not in kinds):
        raise unsupported(op, f"on {' and '.join(map(str, types))}")
    return types[0]


def require_rank(op: Operation, rank: int, *tensors: Tensor) -> None:
    for tensor in tensors:
        if tensor.rank != rank:
            raise unsupported(op, f"on rank {tensor.rank}")


def axis_of(op: Operation, tensor: Tensor) -> int:
    if not 0 <= op.int("axis") < tensor.rank:
        raise unsupported(op, "with an axis beyond the rank")
    return op.int("axis")


def choice(op: Operation, name: str, *known: str) -> str:
    """The value of an enum attribute."""
    if op.keyword(name) not in known:
        raise unsupported(op, f"with {op.keyword(name)}")
    return op.keyword(name)


def only(run: Execution, tensor: Tensor) -> Scalar:
    """The element of an operand that stands for a scalar."""
    require(run, all_of(size == 1 for size in tensor.shape), "a scalar operand has several elements")
    return tensor.at([0] * tensor.rank)


def zero_point(run: Execution, tensor: Tensor, type: Type) -> Term:
    """As an integer. Only that of `i8` may be other than zero."""
    value = run.defined(only(run, tensor), "a zero point")
    if str(type) == "i8":
        return value
    require(run, is_zero(value) if isinstance(type, FloatType) else value == 0, "a zero point is not zero")
    return integer(0)


def exact(run: Execution, value: Term, width: int, *operands: Scalar) -> Scalar:
    """An integer result, which must not overflow."""
    require(run, fits_signed(value, width), "an integer overflows", *operands)
    result = Scalar(signed(value, width))
    for operand in operands:
        result = result.poison_if(operand.poison)
    return result


def saturated(value: Term, width: int) -> Term:
    half = 1 << width >> 1
    return minimum(maximum(value, integer(-half)), integer(half - 1))


def ignores_nan(op: Operation) -> bool:
    return choice(op, "nan_mode", "PROPAGATE", "IGNORE") == "IGNORE"


def extreme(run: Execution, op: Operation, a: Scalar, b: Scalar, type: Type, *, largest: bool) -> Scalar:
    """The maximum or minimum, by the op's `nan_mode`."""
    if not isinstance(type, FloatType):
        return Scalar((maximum if largest else minimum)(a.bits, b.bits), a.poison | b.poison)
    if is_zero(a.bits) & is_zero(b.bits) is not FALSE:
        run.note("TOSA's maxima and minima take -0 to be less than +0")
        run.fastmath.excuse("nsz")
    result = binary(run, "maximumf" if largest else "minimumf", a, b, type)
    if ignores_nan(op):
        result = select_scalar(is_nan(b.bits), a, select_scalar(is_nan(a.bits), b, result))
    return result.poison_if(a.poison | b.poison)


def broadcast(run: Execution, op: Operation, tensors: Sequence[Tensor], compute: Callable[..., Scalar]) -> Tensor:
    """`compute` of the elements at each position, where a dimension of size 1 stretches to any other."""
    require_rank(op, tensors[0].rank, *tensors)
    shape = []
    for sizes in zip(*[tensor.shape for tensor in tensors], strict=True):
        size, *others = sorted(sizes, key=lambda each: each.known in (None, 1))
        for other in others:
            size = size if other is size else ite(size == 1, other, size)
        require(run, all_of((each == size) | (each == 1) for each in sizes), "the shapes do not broadcast")
        shape.append(size)

    def read(tensor: Tensor, index: Index) -> Scalar:
        places = zip(index, tensor.shape, shape, strict=True)
        return tensor.at([at if own is size else ite(own == 1, 0, at) for at, own, size in places])

    return run.tabulate(shape, lambda index: compute(*[read(tensor, index) for tensor in tensors]))
