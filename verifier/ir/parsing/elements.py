"""Reads numbers, and the contents of `dense` and `sparse` attributes, once their type is known."""

import math

from verifier.ir.attributes import I64, ComplexElement, Element, FloatAttr, IntegerAttr, SparseElements, StringAttr
from verifier.ir.parsing.tokens import Cursor
from verifier.ir.types import I1, FloatType, IndexType, IntegerType, ShapedType, Type


def read_number(cursor: Cursor, type: Type) -> IntegerAttr | FloatAttr:
    start = cursor.position
    if isinstance(type, FloatType):
        sign = "-" if cursor.accept("-") else ""
        text = cursor.peek()
        if text[0].isdigit() and "." in text:
            return FloatAttr(sign + cursor.take(), type)
        if sign or not text.startswith("0x"):
            raise cursor.expected(f"a literal of type {type}, with a point or as a hexadecimal bit pattern")
        bits = cursor.integer()
        if bits >> type.width:
            raise cursor.error(f"this bit pattern is too wide for {type}", start)
        return FloatAttr(bits, type)
    if not isinstance(type, IntegerType | IndexType):
        raise cursor.error(f"a number cannot have the type {type}")
    limits = type if isinstance(type, IntegerType) else I64
    value = int(cursor.take() == "true") if limits.width == 1 and cursor.at("true", "false") else cursor.integer()
    half = (1 << limits.width) >> 1
    low, high = 0 if limits.signedness == "u" else -half, half if limits.signedness == "s" else 2 * half
    if value and not low <= value < high:
        raise cursor.error(f"this constant is out of range for {type}", start)
    return IntegerAttr(value, type)


def read_dense(cursor: Cursor, type: ShapedType, part: Type | None) -> tuple[Element, ...]:
    """`part` is the type of each half of a complex element."""
    start = cursor.position
    if None in type.shape:
        raise cursor.error(f"a constant needs a static shape, not {type}")
    if cursor.at(">") and 0 in type.shape:
        return ()
    if cursor.peek().startswith('"0x') and _width(part or type.element):
        return decode_elements(cursor, read_hex(cursor, cursor.string()), type, part)
    if not cursor.at("["):
        return (_element(cursor, type.element, part),)
    values: list[Element] = []

    def read_row(depth: int) -> None:
        if depth == type.rank:
            values.append(_element(cursor, type.element, part))
        elif not cursor.at("[") or len(cursor.delimited("[", lambda: read_row(depth + 1))) != type.shape[depth]:
            raise cursor.error(f"these elements do not have the shape of {type}", start)

    read_row(0)
    return tuple(values)


def read_sparse(cursor: Cursor, type: ShapedType, part: Type | None) -> SparseElements:
    start = cursor.position
    if cursor.at(">"):
        return SparseElements((), (), type)

    def read_index() -> tuple[int, ...]:
        return tuple(cursor.delimited("[", cursor.integer)) if cursor.at("[") else (cursor.integer(),)

    indices = cursor.delimited("[", read_index) if cursor.at("[") else [(cursor.integer(),) * type.rank]
    for index in indices:
        inside = (isinstance(dim, int) and 0 <= at < dim for at, dim in zip(index, type.shape, strict=True))
        if len(index) != type.rank or not all(inside):
            raise cursor.error(f"the index {list(index)} is outside {type}", start)
    cursor.expect(",")
    values = read_dense(cursor, ShapedType((len(indices),), type.element), part)
    return SparseElements(tuple(indices), values * len(indices) if len(values) == 1 else values, type)


def read_hex(cursor: Cursor, text: str) -> bytes:
    try:
        return bytes.fromhex(text.removeprefix("0x"))
    except ValueError:
        raise cursor.error("expected a string of hexadecimal bytes", cursor.position - 1) from None


def decode_elements(cursor: Cursor, data: bytes, type: ShapedType, part: Type | None) -> tuple[Element, ...]:
    """Little-endian data: one element for a splat, or all of them. Booleans may be packed, eight to a byte."""
    scalar = part or type.element
    count = math.prod(dim if isinstance(dim, int) else 0 for dim in type.shape)
    if type.element == I1 and len(data) != count:
        if len(data) == (count + 7) // 8:
            return tuple(IntegerAttr(data[at // 8] >> at % 8, I1) for at in range(count))
        if data not in (b"\x00", b"\xff"):
            raise cursor.error(f"{len(data)} bytes of data do not fit {type}", cursor.position - 1)
    size = (_width(scalar) + 7) // 8
    stride = size * (2 if part else 1)
    if not size or len(data) not in (stride, stride * count):
        raise cursor.error(f"{len(data)} bytes of data do not fit {type}", cursor.position - 1)
    numbers = (int.from_bytes(data[at : at + size], "little") for at in range(0, len(data), size))
    values = [
        FloatAttr(bits % 2**scalar.width, scalar) if isinstance(scalar, FloatType) else IntegerAttr(bits, scalar)
        for bits in numbers
    ]
    return tuple(map(ComplexElement, values[::2], values[1::2])) if part else tuple(values)


def _width(type: Type) -> int:
    if isinstance(type, IntegerType | FloatType):
        return type.width
    return 64 if isinstance(type, IndexType) else 0


def _element(cursor: Cursor, type: Type, part: Type | None) -> Element:
    if part is None:
        return (
            StringAttr(cursor.string()) if cursor.peek()[0] == '"' and not _width(type) else read_number(cursor, type)
        )
    cursor.expect("(")
    real = read_number(cursor, part)
    cursor.expect(",")
    imaginary = read_number(cursor, part)
    cursor.expect(")")
    return ComplexElement(real, imaginary)
