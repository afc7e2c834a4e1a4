"""Constants, poison and `undef`, and the fields of structs and arrays."""

from __future__ import annotations

from collections.abc import Sequence

from verifier.errors import Unsupported
from verifier.ir import (
    ArrayAttr,
    Attribute,
    DenseElements,
    FloatAttr,
    IndexType,
    IntegerAttr,
    IntegerType,
    Operation,
    ShapedType,
    StructType,
    Type,
    TypeCheck,
    VectorType,
)
from verifier.semantics import Execution, Index, Scalar, Struct, Tensor, Value, choose_lazily, op, same_index
from verifier.terms import FALSE, integer, unsigned

from .._casts import bitcast
from .._constants import constant_value
from .._vector_memory import inner as part_of
from .arithmetic import unsupported_attribute
from .types import Record, aggregate, dimensions, field_type, require_same
from .undef import require_unread


def _as_element(run: Execution, value: Scalar, given: Type, wanted: Type) -> Scalar:
    """An integer is extended or cut, and a boolean is 0 or 1. A float may be given for the integer with its bits."""
    if given == wanted:
        return value
    if isinstance(wanted, IntegerType) and isinstance(given, IntegerType | IndexType):
        is_unsigned = isinstance(given, IntegerType) and (given.width == 1 or given.signedness == "u")
        return Scalar(run.wrap(unsigned(value.bits, run.width(given)) if is_unsigned else value.bits, wanted))
    if isinstance(wanted, IntegerType) and run.width(given) == wanted.width:
        return bitcast(run, value, given, wanted)
    raise Unsupported(f"a constant of {given} for a value of {wanted}", subject="constant of another type")


def elements_of(run: Execution, attribute: Attribute, shape: Sequence[int], element: Type) -> Tensor:
    """The contents that an attribute gives to nested arrays or vectors of this shape."""
    given = getattr(attribute, "type", None)
    if isinstance(attribute, IntegerAttr | FloatAttr) and not shape:
        return Tensor.splat((), scalar_of(run, attribute, element))
    if not isinstance(given, ShapedType) or _without_ones(given.shape) != _without_ones(shape):
        raise Unsupported(f"a constant that does not have the shape {list(shape)}", subject="constant of another type")
    contents = constant_value(run, attribute)
    assert isinstance(contents, Tensor)
    if given.element != element:
        if not isinstance(attribute, DenseElements):
            raise Unsupported(f"a constant of {given} for elements of {element}", subject="constant of another type")
        _as_element(run, run.zero(given.element), given.element, element)  # fails now, and not lazily
        contents = contents.map(lambda part: _as_element(run, part, given.element, element))

    def at(index: Index) -> Scalar:
        moving = iter([each for each, dim in zip(index, shape, strict=True) if dim != 1])
        return contents.at([0 if dim == 1 else next(moving) for dim in given.shape])

    return contents if given.shape == tuple(shape) else Tensor(shape, at)


def _without_ones(shape: Sequence[object]) -> list[object]:
    return [dim for dim in shape if dim != 1]


def scalar_of(run: Execution, attribute: Attribute, type: Type) -> Scalar:
    if not isinstance(attribute, IntegerAttr | FloatAttr):
        raise Unsupported(f"the constant {attribute}", subject="constant that is no integer or float")
    if isinstance(attribute.type, IndexType) and isinstance(attribute, IntegerAttr) and isinstance(type, IntegerType):
        return Scalar(run.wrap(integer(attribute.value), type))  # the attribute has 64 bits, whatever `index` has
    value = constant_value(run, attribute)
    assert isinstance(value, Scalar)
    return _as_element(run, value, attribute.type, type)


@op("llvm.mlir.constant", attributes="value")
def constant(run: Execution, op: Operation) -> Value:
    value, (outer, inner) = op.attr("value", Attribute), dimensions(op.type)
    if isinstance(record := aggregate(op.type), Record):
        if not isinstance(value, ArrayAttr) or len(value.values) != len(record.fields):
            raise unsupported_attribute(op, "value")
        return Struct(scalar_of(run, *pair) for pair in zip(value.values, record.fields, strict=True))
    if not outer and not isinstance(inner, VectorType):
        return scalar_of(run, value, inner)
    if not isinstance(model := run.env.model(op.type), VectorType):
        _require_fields(run, op.type)
        return run.zero(op.type).rebuilt(iter(elements_of(run, value, outer, inner).parts))
    if isinstance(value, DenseElements) and value.splat is not None and value.type.shape == model.shape:
        return Tensor.splat(run.shape(model), scalar_of(run, value.splat, model.element))
    if model.scalable:
        raise unsupported_attribute(op, "value")
    return elements_of(run, value, model.shape, model.element)


def _require_fields(run: Execution, type: Type) -> None:
    """Of a struct or an array: neither it nor one inside it is only a token."""
    if aggregate(type) is None:
        return
    if (model := run.env.model(type)) == type:
        raise Unsupported(f"a value of {type}", subject="empty or long aggregate")
    for field in dict.fromkeys(model.fields) if isinstance(model, StructType) else ():
        _require_fields(run, field)


@op("llvm.mlir.zero")
def zero(run: Execution, op: Operation) -> Value:
    if isinstance(model := run.env.model(op.type), VectorType):
        return Tensor.splat(run.shape(model), run.zero(model.element))
    _require_fields(run, op.type)
    return run.zero(op.type)


@op("llvm.mlir.poison")
def poison(run: Execution, op: Operation) -> Value:
    return run.poison(op.type)


@op("llvm.mlir.undef")
def undef(run: Execution, op: Operation) -> Value:
    """Not poison, but a value that each use may choose anew. Where no use sees it, any stand-in will do."""
    require_unread(run.calls[-1].op, op)
    return run.poison(op.type)


@op(
    "llvm.freeze",
    operands="val",
    types=lambda check, op: require_same(check, op.operands[0].type, op.type, "its types"),
)
def freeze(run: Execution, op: Operation, value: Scalar | Tensor) -> Value:
    def check(part: Scalar) -> None:
        if part.poison is not FALSE:
            raise Unsupported("llvm.freeze of a value that may be poison", subject=op.name)

    if isinstance(value, Tensor):
        run.for_all(value.shape, lambda lane: check(value.at(lane)))
    else:
        check(value)
    return value


def _field_at(check: TypeCheck, op: Operation) -> Type:
    type = op.operands[0].type
    for at in op.ints("position"):
        if aggregate(type) is None and str(type).startswith("!llvm.struct"):
            raise Unsupported(f"the fields of {type}", subject="opaque struct")
        if (field := field_type(type, at)) is None:
            check.fail(f"has a position that {op.operands[0].type} lacks")
        type = field
    return type


def _fields(op: Operation, whole: Value) -> tuple[Scalar | Tensor, ...]:
    if not isinstance(whole, Struct):
        raise Unsupported(f"a value of {op.operands[0].type}", subject="empty or long aggregate")
    return whole.fields


@op(
    "llvm.extractvalue",
    operands="container",
    attributes="position",
    types=lambda check, op: require_same(check, _field_at(check, op), op.type, "the field and its result"),
)
def extractvalue(run: Execution, op: Operation, whole: Value) -> Value:
    position = op.ints("position")
    while position and not isinstance(whole, Tensor):
        whole, position = _fields(op, whole)[position[0]], position[1:]
    return part_of(whole, tuple(map(integer, position)))


def _with_rows(whole: Tensor, start: Index, rows: Scalar | Tensor) -> Tensor:
    def lane(at: Index) -> Scalar:
        is_new = same_index(at[: len(start)], start)
        return choose_lazily(is_new, lambda: part_of(rows, at[len(start) :]), lambda: whole.at(at))

    return Tensor(whole.shape, lane)


def insertvalue_types(check: TypeCheck, op: Operation) -> None:
    require_same(check, _field_at(check, op), op.operands[1].type, "the field and its value")
    require_same(check, op.operands[0].type, op.type, "its container and its result")


@op("llvm.insertvalue", operands="container, value", attributes="position", types=insertvalue_types)
def insertvalue(run: Execution, op: Operation, whole: Scalar, value: Scalar | Tensor) -> Value:
    def into(outer: Scalar | Tensor, position: Sequence[int]) -> Scalar | Tensor:
        if not position:
            return value
        if isinstance(outer, Tensor):
            return _with_rows(outer, tuple(map(integer, position)), value)
        fields = list(_fields(op, outer))
        fields[position[0]] = into(fields[position[0]], position[1:])
        return Struct(fields)

    return into(whole, op.ints("position"))
