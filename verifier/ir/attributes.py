"""MLIR's attributes as hashable values. `str` gives their MLIR spelling."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Any, overload

from verifier.errors import Unsupported
from verifier.ir import floats
from verifier.ir.types import I1, FloatType, IntegerType, ShapedType, Type

DYNAMIC = -(2**63)  # stands in a static index list for an entry that an operand gives
I32 = IntegerType(32)
I64 = IntegerType(64)

_MAX_EXPANDED = 2**20
_MAX_UNPACKED, _MAX_LISTED = 128, 1024  # elements of a constant
_BARE_NAME = re.compile(r"[A-Za-z_][\w$.]*", re.ASCII)
_PLAIN_BYTES = frozenset(range(32, 127)) - set(b'"\\')


def quoted(text: str) -> str:
    """A string literal for the text, escaped as MLIR prints it."""
    data = text.encode("utf-8", "surrogateescape")
    return '"' + "".join(chr(byte) if byte in _PLAIN_BYTES else f"\\{byte:02X}" for byte in data) + '"'


def spell_name(name: str) -> str:
    """The name of a symbol or an attribute, quoted unless it is a bare identifier."""
    return name if _BARE_NAME.fullmatch(name) else quoted(name)


class Attribute:
    """Constant data on an op or in a type."""

    __slots__ = ()


@dataclass(frozen=True, slots=True)
class UnitAttr(Attribute):
    """`unit`: an attribute that means something only by being present."""

    def __str__(self) -> str:
        return "unit"


@dataclass(frozen=True, slots=True)
class IntegerAttr(Attribute):
    """An integer or boolean, `1 : i32`. `value` is wrapped to the type: signed, but for `i1` and unsigned types."""

    value: int
    type: Type = I64

    def __post_init__(self) -> None:
        type = self.type if isinstance(self.type, IntegerType) else I64
        value = int(self.value) % (1 << type.width)
        if type != I1 and type.signedness != "u" and type.width and value >> (type.width - 1):
            value -= 1 << type.width
        object.__setattr__(self, "value", value)

    @property
    def spelling(self) -> str:
        if self.type == I1:
            return "true" if self.value else "false"
        return str(self.value) if self.value.bit_length() <= 1024 else hex(self.value)

    def __str__(self) -> str:
        return self.spelling if self.type == I1 else f"{self.spelling} : {self.type}"


@dataclass(frozen=True, slots=True)
class SymbolicAttr(Attribute):
    """A number, or a splat of one, that a rewrite rule leaves symbolic. No IR spells it."""

    name: str  # the same only for the same value
    type: Type
    term: Callable[[Any], Any] = field(compare=False)  # its value in the environment of a run

    def __str__(self) -> str:
        return f"{self.name} : {self.type}"


@dataclass(frozen=True, slots=True)
class FloatAttr(Attribute):
    """A float, `1.0 : f32`.

    `literal` is a bit pattern, or decimal text. Formats in `floats.IEEE_FORMATS` always hold the bit pattern.
    As in MLIR, a decimal is read as a double and then rounded to the type.
    """

    literal: int | str
    type: FloatType

    def __post_init__(self) -> None:
        if isinstance(self.literal, str):
            value, format = float(self.literal), self.type.name
            literal = floats.encode(value, format) if format in floats.IEEE_FORMATS else floats.decimal(value)
            object.__setattr__(self, "literal", literal)

    @property
    def bits(self) -> int:
        if isinstance(self.literal, str):
            raise Unsupported(f"a decimal constant of type {self.type}", subject=self.type.name)
        return self.literal

    @property
    def value(self) -> float:
        """The exact value."""
        if self.type.name not in floats.IEEE_FORMATS:
            raise Unsupported(f"a constant of type {self.type}", subject=self.type.name)
        return floats.decode(self.bits, self.type.name)

    @property
    def spelling(self) -> str:
        if isinstance(self.literal, str):
            return self.literal
        if self.type.name in floats.IEEE_FORMATS and math.isfinite(self.value):
            short = floats.decimal(float(f"{self.value:.6e}"))
            return short if FloatAttr(short, self.type) == self else floats.decimal(self.value)
        return f"0x{self.literal:X}"

    def __str__(self) -> str:
        return f"{self.spelling} : {self.type}"


@dataclass(frozen=True, slots=True)
class StringAttr(Attribute):
    """A string, with an optional type. Bytes that are not UTF-8 are held as surrogate escapes."""

    value: str
    type: Type | None = None

    @property
    def spelling(self) -> str:
        return quoted(self.value)

    def __str__(self) -> str:
        return self.spelling + _suffix(self.type)


@dataclass(frozen=True, slots=True)
class TypeAttr(Attribute):
    """A type that is used as an attribute."""

    value: Type

    def __str__(self) -> str:
        return str(self.value)


@dataclass(frozen=True, slots=True)
class SymbolRef(Attribute):
    """A reference to a symbol. `@a::@b` has the path ("a", "b")."""

    path: tuple[str, ...]

    @property
    def name(self) -> str:
        return "::".join(self.path)

    def __str__(self) -> str:
        return "::".join(f"@{spell_name(part)}" for part in self.path)


@dataclass(frozen=True, slots=True)
class ArrayAttr(Attribute):
    """A list of any attributes, `[a, b]`."""

    values: tuple[Attribute, ...]

    def __str__(self) -> str:
        return f"[{', '.join(map(str, self.values))}]"


@dataclass(frozen=True, slots=True)
class DenseArray(Attribute):
    """`array<i64: 1, 2>`. An array of floats holds bit patterns."""

    values: tuple[int, ...]
    element: Type = I64

    def __str__(self) -> str:
        element = self.element
        items = [
            (FloatAttr(value, element) if isinstance(element, FloatType) else IntegerAttr(value, element)).spelling
            for value in self.values
        ]
        return f"array<{element}: {', '.join(items)}>" if items else f"array<{element}>"


@dataclass(frozen=True, slots=True)
class DictAttr(Attribute):
    """A dictionary of named attributes, `{a = 1, b}`."""

    entries: tuple[tuple[str, Attribute], ...]  # sorted by name

    @classmethod
    def of(cls, entries: Mapping[str, Attribute]) -> DictAttr:
        return cls(tuple(sorted(entries.items())))

    def get(self, name: str) -> Attribute | None:
        return dict(self.entries).get(name)

    def __str__(self) -> str:
        items = (spell_name(name) + ("" if value == UnitAttr() else f" = {value}") for name, value in self.entries)
        return "{" + ", ".join(items) + "}"


@dataclass(frozen=True, slots=True)
class ComplexElement(Attribute):
    """One element of a constant with complex elements, `(1.0, 2.0)`."""

    real: Element
    imaginary: Element

    @property
    def spelling(self) -> str:
        return f"({self.real.spelling}, {self.imaginary.spelling})"

    def __str__(self) -> str:
        return self.spelling


Element = IntegerAttr | FloatAttr | StringAttr | ComplexElement


@dataclass(frozen=True)
class PackedElements(Sequence[IntegerAttr | FloatAttr]):
    """Numbers as their bytes, which are decoded only when one is read. Equal ones have equal digests."""

    data: bytes = field(compare=False, repr=False)  # little-endian, each in whole bytes whose spare bits are clear
    type: Type
    digest: str = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "digest", sha256(self.data).hexdigest())

    @staticmethod
    def of(values: Sequence[Element]) -> PackedElements | None:
        """None unless they are integers, or floats whose bits are known."""
        numbers = [x.value if isinstance(x, IntegerAttr) else getattr(x, "literal", None) for x in values]
        if not isinstance(first := values[0], IntegerAttr | FloatAttr) or not (width := _width(first.type)):
            return None
        patterns = [(x % (1 << width)).to_bytes((width + 7) // 8, "little") for x in numbers if isinstance(x, int)]
        return PackedElements(b"".join(patterns), first.type) if len(patterns) == len(values) else None

    @property
    def size(self) -> int:
        """Of one element, in bytes."""
        return (_width(self.type) + 7) // 8

    def __len__(self) -> int:
        return len(self.data) // self.size

    @overload
    def __getitem__(self, at: int) -> IntegerAttr | FloatAttr: ...
    @overload
    def __getitem__(self, at: slice) -> tuple[IntegerAttr | FloatAttr, ...]: ...
    def __getitem__(self, at: int | slice) -> IntegerAttr | FloatAttr | tuple[IntegerAttr | FloatAttr, ...]:
        if isinstance(at, slice):
            return tuple(self[each] for each in range(len(self))[at])
        start = range(0, len(self.data), self.size)[at]
        bits = int.from_bytes(self.data[start : start + self.size], "little")
        return FloatAttr(bits, self.type) if isinstance(self.type, FloatType) else IntegerAttr(bits, self.type)


def _width(type: Type) -> int:
    return type.width if isinstance(type, IntegerType | FloatType) else I64.width


@dataclass(frozen=True, slots=True)
class DenseElements(Attribute):
    """`dense<...>`: a constant of a shaped type. `values` is in row-major order, and holds just one for a splat.

    Many numbers are `PackedElements`, however they were written, and anything else is a tuple.
    """

    values: Sequence[Element]
    type: ShapedType

    def __post_init__(self) -> None:
        values = self.values
        if 0 in self.type.shape:
            values = ()
        elif isinstance(values, PackedElements):
            is_splat = values.data.startswith(memoryview(values.data)[values.size :])
            values = values[:1] if is_splat else values if len(values) > _MAX_UNPACKED else values[:]
        elif all(value == values[0] for value in values):
            values = values[:1]
        elif len(values) > _MAX_UNPACKED:
            values = PackedElements.of(values) or values
        object.__setattr__(self, "values", values)

    @property
    def splat(self) -> Element | None:
        return self.values[0] if len(self.values) == 1 else None

    def expanded(self) -> Sequence[Element]:
        """Every element, even of a splat. Only for attributes that are known to be small."""
        if self.splat is None:
            return self.values
        count = math.prod(dim if isinstance(dim, int) else _MAX_EXPANDED + 1 for dim in self.type.shape)
        if count > _MAX_EXPANDED:
            raise Unsupported(f"a list as long as {self.type}", subject=str(self.type))
        return (self.splat,) * count

    def __str__(self) -> str:
        # Releases of MLIR disagree on booleans in hexadecimal.
        if isinstance(self.values, PackedElements) and len(self.values) > _MAX_LISTED and _width(self.values.type) > 1:
            return f'dense<"0x{self.values.data.hex().upper()}"> : {self.type}'
        items = [value.spelling for value in self.values]
        if len(items) > 1:
            for dim in reversed(self.type.shape):
                assert isinstance(dim, int)
                items = [_listed(items[at : at + dim]) for at in range(0, len(items), dim)]
        return f"dense<{''.join(items)}> : {self.type}"


@dataclass(frozen=True, slots=True)
class SparseElements(Attribute):
    """`sparse<...>`: a constant with `values[k]` at `indices[k]`, and zero everywhere else."""

    indices: tuple[tuple[int, ...], ...]
    values: tuple[Element, ...]
    type: ShapedType

    def __str__(self) -> str:
        indices, values = _listed(map(_listed, self.indices)), _listed(value.spelling for value in self.values)
        return f"sparse<{f'{indices}, {values}' if self.values else ''}> : {self.type}"


@dataclass(frozen=True, slots=True)
class ElidedElements(Attribute):
    """A `dense_resource` whose data the file lacks. With its data, it is read as `DenseElements`."""

    name: str
    type: ShapedType

    def __str__(self) -> str:
        return f"dense_resource<{spell_name(self.name)}> : {self.type}"


@dataclass(frozen=True, slots=True)
class StridedLayout(Attribute):
    """The layout of a memref, `strided<[4, 1], offset: ?>`."""

    strides: tuple[int | None, ...]  # None is `?`
    offset: int | None = 0

    def __str__(self) -> str:
        offset = "" if self.offset == 0 else f", offset: {'?' if self.offset is None else self.offset}"
        return f"strided<{_listed('?' if stride is None else stride for stride in self.strides)}{offset}>"


@dataclass(frozen=True, slots=True)
class DialectAttr(Attribute):
    """An attribute of a dialect, kept as text: `#arith.overflow<nsw, nuw>` is ("arith.overflow", "nsw, nuw")."""

    name: str
    body: str | None = None
    type: Type | None = None

    def __str__(self) -> str:
        return f"#{self.name}{'' if self.body is None else f'<{self.body}>'}{_suffix(self.type)}"


@dataclass(frozen=True, slots=True)
class VerbatimAttr(Attribute):
    """A builtin attribute that means nothing to a program: `loc(...)` or `distinct[0]<...>`."""

    text: str

    def __str__(self) -> str:
        return self.text


def _listed(items: Iterable[object]) -> str:
    return f"[{', '.join(map(str, items))}]"


def _suffix(type: Type | None) -> str:
    return "" if type is None else f" : {type}"
