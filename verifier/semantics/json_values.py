"""Constant values as JSON, and back.

An `i1` is a boolean, a float that is not finite is "nan", "inf" or "-inf", poison is "poison", and a shaped value is
nested lists. A struct is the list of its fields.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace

from verifier.errors import InputError
from verifier.ir import I1, IntegerType, MemRefType, ShapedType, StructType, TensorType, Type, UnrankedType, VectorType
from verifier.results import Json, Role, Unknown, Witness
from verifier.semantics.environment import VSCALE, Environment
from verifier.semantics.layouts import strided_layout
from verifier.semantics.records import State, contents_in
from verifier.semantics.unranked import LARGEST_WRITTEN_OUT, Unranked
from verifier.semantics.values import Index, Scalar, Struct, Tensor, known_values, linearize
from verifier.semantics.views import MemRef, Value
from verifier.terms import FALSE, TRUE, FloatFormat, Term, integer, signed

LARGEST_SHOWN = 4096


def elements_in(state: State, view: MemRef) -> Tensor:
    """What a constant view shows."""
    place = next(place for place in view.places if place.when is TRUE)
    return Tensor(view.shape, lambda index: contents_in(state, place.buffer.store).at(view.cell(place, index)))


def to_json(env: Environment, value: Value | Unranked, type: Type, state: State, largest: int = LARGEST_SHOWN) -> Json:
    """A shaped value of more than `largest` elements is given by its shape and its first elements."""
    if isinstance(value, Unranked) and isinstance(type, UnrankedType):
        return _unranked_json(env, value, type, largest)
    model = env.model(type)
    if isinstance(value, Struct):
        assert isinstance(model, StructType)
        fields = [to_json(env, *field, state) for field in zip(value.fields, model.fields, strict=True)]
        return "poison" if fields and all(field == "poison" for field in fields) else fields
    if isinstance(value, Scalar):
        return _scalar_json(value, model)
    if isinstance(value, MemRef) and value.poison is not FALSE:
        return "poison"
    assert isinstance(model, ShapedType) and not isinstance(value, Unranked)
    tensor = elements_in(state, value) if isinstance(value, MemRef) else value
    shape = known_values(tensor.shape)
    assert shape is not None

    def nested(index: Index) -> Json:
        if len(index) == len(shape):
            return to_json(env, tensor.at(index), model.element, state)
        return [nested((*index, integer(at))) for at in range(shape[len(index)])]

    if math.prod(max(dim, 1) for dim in shape) <= largest:
        return nested(())
    zeros = [0] * (len(shape) - 1)
    first = [nested(tuple(map(integer, (*zeros, at)))) for at in range(0 if 0 in shape else min(shape[-1], 8))]
    return {"shape": list(shape), "first": first}


def _unranked_json(env: Environment, value: Unranked, type: UnrankedType, largest: int) -> Json:
    """A memref's elements are never read, so only its shape is shown."""
    shape, element = [value.size(integer(at)) for at in range(min(value.rank.data, LARGEST_WRITTEN_OUT))], value.element
    if element is None or len(shape) < value.rank.data:
        return {"shape": [size.data for size in shape], "first": []}
    tensor = Tensor(shape, lambda index: element(linearize(index, shape)))
    return to_json(env, tensor, TensorType((None,) * len(shape), type.element), {}, largest)


def _scalar_json(value: Scalar, type: Type) -> Json:
    if value.poison is TRUE:
        return "poison"
    if not (value.bits.is_constant and value.poison is FALSE):
        return "?"
    number = value.bits.data
    if isinstance(value.bits.sort, FloatFormat):
        return _shortest(number, value.bits.sort) if math.isfinite(number) else repr(number)
    if type == I1:
        return bool(number)
    return number % (1 << type.width) if isinstance(type, IntegerType) and type.signedness == "u" else number


def _shortest(number: float, format: FloatFormat) -> float:
    """The shortest decimal that rounds to the number in its own format. Small integers stay exact."""
    if number.is_integer() and abs(number) < 1e9:
        return number
    return next(short for digits in range(17) if format.round(short := float(f"{number:.{digits}e}")) == number)


def give_argument(env: Environment, witness: Witness, name: str, type: Type, given: Json) -> None:
    """Put an argument into the witness. A memref whose layout is dynamic gets the most compact one."""
    model = env.model(type)
    if not isinstance(model, ShapedType):
        _give_element(env, witness, name, model, (), given)
        return
    shape, inner = [], given
    for dim in model.shape:
        shape.append(len(inner) if isinstance(inner, list) else dim if isinstance(dim, int) else 0)
        inner = inner[0] if isinstance(inner, list) and inner else None
    scalable = getattr(model, "scalable", ())
    for at, (dim, size) in enumerate(zip(model.shape, shape, strict=True)):
        if dim is None:
            witness.tables[Unknown(name, Role.SIZE, at)] = {(): size}
        elif isinstance(dim, int) and at in scalable:
            vscale = witness.tables.setdefault(VSCALE, {}).setdefault((), max(size // dim, 1))
            shape[at] = dim * int(vscale)
        elif isinstance(dim, int):
            shape[at] = dim
    flat = env.flat and isinstance(model, MemRefType)
    strides, offset = _compact_layout(model, shape) if flat and isinstance(model, MemRefType) else ([], 0)
    for index, element in _leaves(name, type, given, shape, ()):
        cell = (offset + sum(map(math.prod, zip(index, strides, strict=True))),) if flat else index
        _give_element(env, witness, name, model.element, cell, element)


def _compact_layout(type: MemRefType, shape: list[int]) -> tuple[list[int], int]:
    layout = strided_layout(type)
    strides, usual = [], 1
    for at in reversed(range(len(shape))):
        given = layout.strides[at] if layout else None
        strides.append((max(usual, 1) if layout else usual) if given is None else given)
        usual = strides[-1] * shape[at]
    return strides[::-1], (layout.offset or 0) if layout else 0


def _leaves(
    name: str, type: Type, given: Json, shape: list[int], index: tuple[int, ...]
) -> Iterator[tuple[tuple[int, ...], Json]]:
    if len(index) == len(shape):
        yield index, given
    elif not isinstance(given, list) or len(given) != shape[len(index)]:
        raise InputError(f"the argument {name} must be nested lists in the shape of {type}")
    else:
        for at, inner in enumerate(given):
            yield from _leaves(name, type, inner, shape, (*index, at))


def _give_element(
    env: Environment, witness: Witness, name: str, type: Type, cell: tuple[int, ...], given: Json
) -> None:
    parts = _parts(env, name, type, given)

    def give(type: Type, at: int | None) -> Scalar:
        part = next(parts)
        witness.tables.setdefault(Unknown(name, Role.POISON, at), {})[cell] = part == "poison"
        if part != "poison":
            witness.tables.setdefault(Unknown(name, Role.VALUE, at), {})[cell] = _number(env, name, type, part)
        return Scalar(FALSE)

    env.build(type, give)


def _parts(env: Environment, name: str, type: Type, given: Json) -> Iterator[Json]:
    model = env.model(type)
    if isinstance(model, VectorType) and model.shape:
        model = StructType((replace(model, shape=model.shape[1:]),) * model.shape[0])
    if not isinstance(model, StructType):
        yield from _parts(env, name, model.element, given) if isinstance(model, VectorType) else [given]
        return
    fields = [given] * len(model.fields) if given == "poison" else given
    if not isinstance(fields, list) or len(fields) != len(model.fields):
        raise InputError(f"the argument {name} cannot hold {given!r}: a {type} is a list of {len(model.fields)}")
    for field, inner in zip(model.fields, fields, strict=True):
        yield from _parts(env, name, field, inner)


def _number(env: Environment, name: str, type: Type, given: Json) -> int | float:
    sort = env.sort(type)
    if isinstance(sort, FloatFormat):
        if given in ("nan", "inf", "-inf") or isinstance(given, float):
            return sort.round(float(given))
        if isinstance(given, int) and not isinstance(given, bool) and abs(given) < 1 << 1000:
            return sort.round(float(given))
    elif isinstance(given, int) and (type == I1 or not isinstance(given, bool)):
        width = env.width(type)
        if -(1 << width >> 1) <= given < 1 << width:
            wrapped: Term = signed(integer(int(given)), width)
            return int(wrapped.data)
    raise InputError(f"the argument {name} cannot hold {given!r}: that is no {type}")
