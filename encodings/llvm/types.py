"""Pointer, array, struct and function types: their parts, their values and their layout in memory."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cache

from verifier.errors import Unsupported
from verifier.ir import (
    FloatType,
    FunctionType,
    IntegerType,
    OpaqueType,
    StructType,
    Type,
    TypeCheck,
    VectorType,
    element_of,
    parse_type,
)
from verifier.semantics import POINTER, Execution, bytes_of, type_model

from .._vector_memory import row_bytes

PTR = OpaqueType("!llvm.ptr")
VOID = OpaqueType("!llvm.void")
LONGEST_ARRAY = 4096  # that may be a value. A longer one is only a token, or lies in memory
_SHORT_NAME = re.compile(r"(ptr|struct|array|void|func|vec|target|token|metadata|label|ppc_fp128|x86_amx)\b")


@dataclass(frozen=True)
class Array:
    count: int
    element: Type


@dataclass(frozen=True)
class Record:
    """The body of a struct."""

    fields: tuple[Type, ...]
    is_packed: bool


def _inner(text: str) -> Type:
    """A type inside another of the dialect, where it may lack its prefix."""
    text = text.strip()
    return parse_type(f"!llvm.{text}" if _SHORT_NAME.match(text) else text)


def _split(text: str, separator: str) -> list[str]:
    """At each separator outside all brackets and strings."""
    items, depth = [""], 0
    for token in re.findall(r'"(?:[^"\\]|\\.)*"|.', text, re.DOTALL):
        if token == separator and depth == 0:
            items.append("")
        else:
            items[-1] += token
        depth += (token in "<(") - (token in ">)")
    return [item.strip() for item in items if text.strip()]


@cache
def aggregate(type: Type) -> Array | Record | None:
    """None for any other type, and for a struct whose body is not given."""
    if not isinstance(type, OpaqueType) or type.body is None:
        return None
    if type.name == "!llvm.array" and (array := re.fullmatch(r"\s*(\d+)\s*x(.*)", type.body, re.DOTALL)):
        return Array(int(array[1]), _inner(array[2]))
    body = _split(type.body, ",")[-1:] if type.name == "!llvm.struct" else []
    if body and (record := re.fullmatch(r"(packed)?\s*\((.*)\)", body[0], re.DOTALL)):
        return Record(tuple(map(_inner, _split(record[2], ","))), bool(record[1]))
    return None


def field_type(type: Type, position: int) -> Type | None:
    match aggregate(type):
        case Array(count, element) if 0 <= position < count:
            return element
        case Record(fields) if 0 <= position < len(fields):
            return fields[position]
    return None


def dimensions(type: Type) -> tuple[tuple[int, ...], Type]:
    """The lengths of nested arrays, and what the innermost holds."""
    if not isinstance(array := aggregate(type), Array):
        return (), type
    inner, element = dimensions(array.element)
    return (array.count, *inner), element


@cache
def signature(type: Type) -> tuple[FunctionType, bool] | None:
    """What a `!llvm.func` takes and gives, and whether it takes more."""
    if not isinstance(type, OpaqueType) or type.name != "!llvm.func":
        return None
    result, *rest = _split(type.body or "(", "(")
    if len(rest) != 1 or not rest[0].endswith(")"):
        return None
    inputs = _split(rest[0][:-1], ",")
    is_variadic = inputs[-1:] == ["..."]
    results = () if _inner(result) == VOID else (_inner(result),)
    return FunctionType(tuple(map(_inner, inputs[: len(inputs) - is_variadic])), results), is_variadic


@type_model("!llvm.ptr")
def pointer_model(type: OpaqueType) -> Type:
    """A pointer into another address space is a token."""
    return POINTER if type.body in (None, "0") else type


@type_model("!llvm.array")
@type_model("!llvm.struct")
@cache
def aggregate_model(type: OpaqueType) -> Type:
    """Nested arrays of vectors are the vector of several dimensions that is lowered to them."""
    outer, row = dimensions(type)
    if isinstance(row, VectorType) and row.rank == 1 and all(outer):
        return VectorType((*outer, *row.shape), row.element, frozenset([len(outer)] if row.scalable else []))
    match aggregate(type):
        case Array(count, element) if 0 < count <= LONGEST_ARRAY:
            return StructType((element,) * count)
        case Record(fields) if fields:
            return StructType(fields)
    return type


def _spelt_out(type: Type) -> object:
    """Equal for any two spellings of one type."""
    match aggregate(type):
        case Array(count, element):
            return count, _spelt_out(element)
        case Record(fields, is_packed):
            return is_packed, list(map(_spelt_out, fields))
    return PTR if type == OpaqueType(PTR.name, "0") else type


def require_same(check: TypeCheck, a: Type, b: Type, what: str) -> None:
    if _spelt_out(a) != _spelt_out(b):
        check.same(a, b, what)


def is_pointer(type: Type) -> bool:
    return isinstance(type, OpaqueType) and type.name == PTR.name


def require_pointers(check: TypeCheck, *types: Type) -> None:
    for type in types:
        check.require(is_pointer(type), f"needs a pointer, not {type}")


def require_lanes(check: TypeCheck, *types: Type) -> None:
    """LLVM has neither tensors, `index`, nor vectors of several dimensions."""
    for type in types:
        is_flat = element_of(type) is type or (isinstance(type, VectorType) and type.rank == 1)
        check.require(is_flat and str(element_of(type)) != "index", f"cannot take or give {type}")


def require_memory(run: Execution, *types: Type) -> None:
    """Of pointers, or vectors of them, that are followed or computed with."""
    for type in map(element_of, types):
        if run.env.model(type) != POINTER:
            raise Unsupported(f"{run.op.name} on {type}, which is in another address space", subject="address space")


@dataclass(frozen=True)
class Layout:
    size: int  # with the padding at its end
    alignment: int
    offsets: tuple[int, ...] = ()  # of a struct's fields


def layout(run: Execution, type: Type) -> Layout:
    """A scalar or a vector takes a power of two bytes, and is aligned to as many."""
    parts = aggregate(type)
    if isinstance(parts, Array):
        inner = layout(run, parts.element)
        return Layout(inner.size * parts.count, inner.alignment)
    if not isinstance(type, IntegerType | FloatType) or type.width not in (1, 8, 16, 32, 64):
        _require_default_layout(run, type)
    if isinstance(parts, Record):
        end, alignment, offsets = 0, 1, []
        for field in (layout(run, each) for each in parts.fields):
            step = 1 if parts.is_packed else field.alignment
            offsets.append(end + -end % step)
            end, alignment = offsets[-1] + field.size, max(alignment, step)
        if alignment > 4 and end + -end % alignment != sum(layout(run, each).size for each in parts.fields):
            raise Unsupported(f"the padding of {type}, on which machines differ", subject="layout in memory")
        return Layout(end + -end % alignment, alignment, tuple(offsets))
    if isinstance(type, VectorType) and not type.scalable and isinstance(type.element, IntegerType | FloatType):
        size: int | None = row_bytes(run, type)
    else:
        size = run.memory.pointers.size_of(type) if type == PTR else bytes_of(run.env, type)
    if size is None or (isinstance(type, IntegerType | FloatType) and type.width > 64 and type.width != 128):
        raise Unsupported(f"the layout of {type} in memory", subject="layout in memory")
    return Layout(size, size)


def _require_default_layout(run: Execution, type: Type) -> None:
    for name, value in run.module.enclosing_attributes(run.calls[-1].op) if run.calls else ():
        if name in ("llvm.data_layout", "dlti.dl_spec") and str(value) != '""':
            raise Unsupported(f"the layout of {type} under {name}", subject=name)


def offset_of(run: Execution, type: Type, position: int) -> int:
    parts = aggregate(type)
    return (
        position * layout(run, parts.element).size if isinstance(parts, Array) else layout(run, type).offsets[position]
    )
