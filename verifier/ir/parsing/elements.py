"""Reads numbers, and the contents of `dense` and `sparse` attributes, once their type is known."""

import math
import re
from collections.abc import Sequence

from verifier.ir.attributes import (
    ComplexElement,
    Element,
    FloatAttr,
    IntegerAttr,
    PackedElements,
    SparseElements,
    StringAttr,
)
from verifier.ir.parsing.tokens import Cursor
from verifier.ir.types import FloatType, IndexType, IntegerType, ShapedType, Type

_HEX = re.compile(r"0x[0-9A-Fa-f]*")
_BITS = [bytes(byte >> at & 1 for at in range(8)) for byte in range(256)]


def read_number(cursor: Cursor, type: Type) -> IntegerAttr | FloatAttr:
    """Reads an integer or float literal of this type."""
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
    limits = type if isinstance(type, IntegerType) else IntegerType(64, "s")
    value = int(cursor.take() == "true") if limits.width == 1 and cursor.at("true", "false") else cursor.integer()
    half = (1 << limits.width) >> 1
    low, high = 0 if limits.signedness == "u" else -half, half if limits.signedness == "s" else 2 * half
    if not (low <= value < high if value else cursor.texts[start] != "-"):
        raise cursor.error(f"this constant is out of range for {type}", start)
    return IntegerAttr(value, type)


def read_dense(cursor: Cursor, type: ShapedType, part: Type | None) -> Sequence[Element]:
    """Reads the inside of `dense<...>`. `part` is the type of each half of a complex element."""
    start = cursor.position
    if None in type.shape:
        raise cursor.error(f"a constant needs a static shape, not {type}")
    if cursor.at(">") and 0 in type.shape:
        return ()
    if cursor.peek().startswith('"0x') and _width(part or type.element):
        return _decode_dense(cursor, read_hex(cursor, cursor.take()[1:-1]), type, part)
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
    """Reads the inside of `sparse<...>`: the indices, and then the values."""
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
    return SparseElements(tuple(indices), tuple(values) * (len(indices) if len(values) == 1 else 1), type)


def read_hex(cursor: Cursor, text: str) -> bytes:
    """The bytes of a string such as `0x01FF`, which the cursor has just passed."""
    if len(text) % 2 or not _HEX.fullmatch(text):
        raise cursor.error("expected a string of hexadecimal bytes", cursor.position - 1)
    return bytes.fromhex(text[2:])


def _decode_dense(cursor: Cursor, data: bytes, type: ShapedType, part: Type | None) -> Sequence[Element]:
    """The data of `dense<"0x...">`: one element for a splat, or all of them.

    MLIR 22 packs booleans eight to a byte, and later releases give each a byte.
    """
    element, count = type.element, _count(type)
    if _width(element) != 1:
        values = _decode(data, element, part, 1) or _decode(data, element, part, count)
    elif len(data) == 1 and (count == 1 or data in b"\x00\xff"):
        values = (IntegerAttr(data != b"\x00", element),)
    elif len(data) == (count + 7) // 8:
        values = PackedElements(b"".join(map(_BITS.__getitem__, data))[:count], element)
    else:
        values = decode_resource(data, type, part)
    if values is None:
        raise cursor.error(f"{len(data)} bytes of data do not fit {type}", cursor.position - 1)
    return values


def decode_resource(data: bytes, type: ShapedType, part: Type | None) -> Sequence[Element] | None:
    """The elements in a `dense_resource` blob, which is never a splat and never packed. None if it does not fit."""
    if _width(type.element) == 1 and max(data, default=0) > 1:
        return None
    return _decode(data, type.element, part, _count(type))


def _decode(data: bytes, element: Type, part: Type | None, count: int) -> Sequence[Element] | None:
    """`count` little-endian elements, each in whole bytes, if that is what the data holds."""
    scalar = part or element
    size = (_width(scalar) + 7) // 8
    if not size or len(data) != count * size * (2 if part else 1):
        return None
    if used := _width(scalar) % 8:  # bits of each element's last byte
        cleared = bytearray(data)
        cleared[size - 1 :: size] = data[size - 1 :: size].translate(bytes(x % 2**used for x in range(256)))
        data = bytes(cleared)
    values = PackedElements(data, scalar)
    return tuple(map(ComplexElement, values[::2], values[1::2])) if part else values


def _count(type: ShapedType) -> int:
    return math.prod(dim if isinstance(dim, int) else 0 for dim in type.shape)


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
