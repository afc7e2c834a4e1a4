"""Reads types and attributes."""

import re
from collections.abc import Callable, Mapping
from hashlib import sha256
from typing import TypeVar

from verifier.ir.affine import AffineMap
from verifier.ir.attributes import (
    I64,
    ArrayAttr,
    Attribute,
    DenseArray,
    DenseElements,
    DialectAttr,
    DictAttr,
    ElidedElements,
    FloatAttr,
    IntegerAttr,
    StridedLayout,
    StringAttr,
    SymbolRef,
    TypeAttr,
    UnitAttr,
    VerbatimAttr,
)
from verifier.ir.parsing.affine import read_map_or_set
from verifier.ir.parsing.aliases import AliasCursor
from verifier.ir.parsing.elements import decode_resource, read_dense, read_hex, read_number, read_sparse
from verifier.ir.parsing.tokens import END, is_shape
from verifier.ir.types import (
    I1,
    INDEX,
    FloatType,
    FunctionType,
    IndexType,
    IntegerType,
    MemRefType,
    OpaqueType,
    ShapedType,
    TensorType,
    Type,
    UnrankedType,
    VectorType,
)

T = TypeVar("T")
K = TypeVar("K", bound=Type)

_MAX_INTEGER_WIDTH = 2**24 - 1
_INTEGER_TYPE = re.compile(r"([su]?)i([0-9]{1,8})")
_SMALL_FLOAT_TYPE = re.compile(r"f(4E2M1FN|6E2M3FN|6E3M2FN|8E5M2(FNUZ)?|8E4M3(FN|FNUZ|B11FNUZ)?|8E3M4|8E8M0FNU)")
_FLOAT_WIDTHS = {"f16": 16, "bf16": 16, "tf32": 19, "f32": 32, "f64": 64, "f80": 80, "f128": 128}
_NAMED_TYPES: dict[str, Type] = {
    "index": INDEX,
    "none": OpaqueType("none"),
    **{name: FloatType(name, width) for name, width in _FLOAT_WIDTHS.items()},
    **{f"i{width}": IntegerType(width) for width in (1, 8, 16, 32, 64)},
}


def _scalar_type(name: str) -> Type | None:
    if name in _NAMED_TYPES:
        return _NAMED_TYPES[name]
    if (match := _INTEGER_TYPE.fullmatch(name)) and int(match[2]) <= _MAX_INTEGER_WIDTH:
        return IntegerType(int(match[2]), match[1])
    return FloatType(name, int(name[1])) if _SMALL_FLOAT_TYPE.fullmatch(name) else None


def _may_hold(kind: str, element: Type) -> bool:
    """Whether a tensor, memref or vector may have elements of this type."""
    if isinstance(element, OpaqueType):
        return element.name[0] == "!" or (element.name == "complex" and kind != "vector")
    if isinstance(element, VectorType):
        return kind != "vector"
    if isinstance(element, MemRefType) or (isinstance(element, UnrankedType) and element.kind == "memref"):
        return kind == "memref"
    return isinstance(element, IntegerType | IndexType | FloatType)


class LiteralReader(AliasCursor):
    """The parser of types and attributes."""

    def at_type(self) -> bool:
        text = self.peek()
        return text[0] in "!(" or is_shape(text) or text in ("complex", "tuple") or _scalar_type(text) is not None

    def type(self) -> Type:
        text = self.peek()
        if scalar := _scalar_type(text):
            self.position += 1
            return scalar
        with self.nested():
            if is_shape(text):
                return self._shaped_type()
            if text == "(":
                return self.function_type()
            if text in ("complex", "tuple"):
                return OpaqueType(self.take(), ", ".join(map(str, self.delimited("<", self.type))))
        if text[0] != "!":
            raise self.expected("a type")
        alias = self._take_alias()
        return alias if isinstance(alias, Type) else OpaqueType(*self._dialect_symbol(text))

    def type_of(self, kind: "Callable[..., K]") -> K:
        """A type that must be of this class."""
        start, found = self.position, self.type()
        if not isinstance(found, kind):  # type: ignore[arg-type]
            raise self.error(f"expected a {kind.__name__}, found {found}", start)
        return found  # type: ignore[return-value]

    def types(self) -> list[Type]:
        """`a, b, c`: at least one."""
        return self.separated(self.type)

    def result_types(self) -> list[Type]:
        """`a` or `(a, b)`, as after an arrow."""
        return self.delimited("(", self.type) if self.at("(") else [self.type()]

    def arrow_types(self) -> list[Type]:
        """`-> a`, `-> (a, b)` or nothing."""
        return self.result_types() if self.accept("->") else []

    def function_type(self) -> FunctionType:
        if not self.at("("):
            return self.type_of(FunctionType)
        inputs = self.delimited("(", self.type)
        self.expect("->")
        return FunctionType(tuple(inputs), tuple(self.result_types()))

    def _take_alias(self) -> Type | Attribute | None:
        """Takes a `#name` or `!name`. None means that it is a dialect's."""
        name = self.take()
        if "." in name or self.at("<"):
            return None
        value = self._alias(name)
        if value is None:
            raise self.error(f"the alias {name} is not defined", self.position - 1)
        return value

    def _shaped_type(self) -> Type:
        start = self.position
        kind, _, spelled = "".join(self.take().split()).partition("<")
        dims = spelled.split("x")[:-1]
        element = self.type()
        extras = self.separated(self.attribute) if self.accept(",") else []
        self.expect(">")
        layout = None
        if kind == "memref" and extras and (len(extras) > 1 or isinstance(extras[0], AffineMap | StridedLayout)):
            layout = extras.pop(0)
        extra = extras[0] if extras else None
        if not _may_hold(kind, element):
            raise self.error(f"a {kind} cannot have elements of type {element}", start)
        if layout and (isinstance(extra, AffineMap | StridedLayout) or isinstance(layout, IntegerAttr | StringAttr)):
            raise self.error("a memref has at most one layout, and then one memory space", start)
        if kind == "memref" and isinstance(extra, IntegerAttr) and extra.value == 0:
            extra = None
        if dims == ["*"] and kind != "vector" and layout is None:
            return UnrankedType(kind, element, extra)
        sizes = [dim.strip("[]") if kind == "vector" else dim for dim in dims]
        numbers = [int(size) for size in sizes if size.isdigit() and len(size) < 20 and int(size) < 2**63]
        if len(numbers) + (kind != "vector") * dims.count("?") < len(dims) or len(extras) > (kind != "vector"):
            raise self.error(f"this is not a valid {kind} type", start)
        if kind == "vector":
            if 0 in numbers:
                raise self.error("a vector's dimensions must be positive", start)
            return VectorType(tuple(numbers), element, frozenset(at for at, dim in enumerate(dims) if dim[0] == "["))
        shape = tuple(None if size == "?" else int(size) for size in sizes)
        if kind == "tensor":
            return TensorType(shape, element, extra)
        if (isinstance(layout, AffineMap) and layout.dims != len(shape)) or (
            isinstance(layout, StridedLayout) and len(layout.strides) != len(shape)
        ):
            raise self.error(f"the layout {layout} does not have the memref's rank", start)
        is_identity = isinstance(layout, AffineMap) and layout.results == AffineMap.identity(len(shape)).results
        return MemRefType(shape, element, None if is_identity else layout, extra)

    def attribute(self) -> Attribute:
        """Any attribute, with its `: type` if one follows."""
        text = self.peek()
        if self.at_integer():
            return self._number()
        if text[0] == '"':
            return StringAttr(self.string(), self._optional_type())
        if text[0] == "@":
            return self.symbol_ref()
        if text[0] == "#":
            alias = self._take_alias()
            if isinstance(alias, Attribute):
                return alias
            name, body = self._dialect_symbol(text)
            return DialectAttr(name[1:], body, self._optional_type())
        match text:
            case "true" | "false":
                return IntegerAttr(self.take() == "true", I1)
            case "unit":
                self.take()
                return UnitAttr()
            case "[":
                return ArrayAttr(tuple(self.delimited("[", self.attribute)))
            case "{":
                return DictAttr.of(self.dictionary())
            case "array":
                return self._dense_array()
            case "affine_map" | "affine_set":
                return read_map_or_set(self)
            case "strided":
                return self._strided_layout()
            case "dense" | "sparse" | "dense_resource":
                return self.elements()
            case "loc" if self.peek(1) == "(":
                group = self.position + 1
                self.trailing_location()
                return self._location_attribute(group)
            case "distinct":
                self.expect("distinct", "[")
                number = self.integer()
                self.expect("]")
                return VerbatimAttr(f"distinct[{number}]<{self.angled()}>")
        if not self.at_type():
            raise self.expected("an attribute")
        return TypeAttr(self.type())

    def symbol_ref(self) -> SymbolRef:
        path = [self.symbol()]
        while self.accept("::"):
            path.append(self.symbol())
        return SymbolRef(tuple(path))

    def dictionary(self) -> dict[str, Attribute]:
        """`{name = value, flag}`."""
        entries: dict[str, Attribute] = {}

        def read_entry() -> None:
            if self.at('""'):
                raise self.expected("a name")
            name = self.keyword()
            if name in entries:
                raise self.error(f"the attribute '{name}' is given twice", self.position - 1)
            entries[name] = self.attribute() if self.accept("=") else UnitAttr()

        self.delimited("{", read_entry)
        return entries

    def _optional_type(self) -> Type | None:
        return self.type() if self.accept(":") else None

    def _number(self) -> Attribute:
        start = self.position
        self.accept("-")
        default = _NAMED_TYPES["f64"] if "." in self.take() else I64
        type = self._optional_type() or default
        return self._reread(start, lambda: read_number(self, type))

    def _reread(self, start: int, read: Callable[[], T]) -> T:
        """Goes back to a literal, now that the type after it is known."""
        end, self.position = self.position, start
        value = read()
        self.position = end
        return value

    def _dense_array(self) -> DenseArray:
        self.expect("array", "<")
        element = self.type()
        numbers = self.separated(lambda: read_number(self, element)) if self.accept(":") else []
        self.expect(">")
        return DenseArray(tuple(each.bits if isinstance(each, FloatAttr) else each.value for each in numbers), element)

    def _strided_layout(self) -> StridedLayout:
        def read_entry() -> int | None:
            start, value = self.position, None if self.accept("?") else self.integer()
            if value and abs(value) >= 2**63:
                raise self.error("this stride or offset is out of range for i64", start)
            return value

        self.expect("strided", "<")
        strides = self.delimited("[", read_entry)
        offset: int | None = 0
        if self.accept(","):
            self.expect("offset", ":")
            offset = read_entry()
        self.expect(">")
        return StridedLayout(tuple(strides), offset)

    def elements(self, type: ShapedType | None = None) -> Attribute:
        """`dense<...>`, `sparse<...>` or `dense_resource<...>`; `: type` must follow unless `type` is given."""
        start = self.position
        kind = self.keyword("dense", "sparse", "dense_resource")
        self.expect("<")
        while not self.accept(">"):
            if self.at(END, ")", "]", "}"):
                raise self.error("this '<' is never closed", start + 1)
            self.skip()
        if type is None:
            self.expect(":")
        shaped = type or self.type()
        if not isinstance(shaped, ShapedType):
            return VerbatimAttr(self._raw_text(start))
        element = shaped.element
        is_complex = isinstance(element, OpaqueType) and element.name == "complex"
        part = _scalar_type(str(element)[len("complex<") : -1]) if is_complex else None

        def read_contents() -> Attribute:
            contents: Attribute
            if kind == "dense":
                contents = DenseElements(read_dense(self, shaped, part), shaped)
            elif kind == "sparse":
                contents = read_sparse(self, shaped, part)
            else:
                contents = self._resource(shaped, part)
            self.expect(">")
            return contents

        return self._reread(start + 2, read_contents)

    def _resource(self, type: ShapedType, part: Type | None) -> Attribute:
        text, name = self._resource_at(self.position), self.keyword()
        if text is None:
            return ElidedElements(name, type)
        data = read_hex(self, text)[4:]
        values = decode_resource(data, type, part)
        # MLIR accepts a resource that does not fit its type. It means nothing, but other data is another constant.
        return (
            ElidedElements(f"{name}.{sha256(data).hexdigest()}", type)
            if values is None
            else DenseElements(values, type)
        )


def parse_type(text: str, aliases: Mapping[str, Type] | None = None) -> Type:
    """The type that a text spells."""
    return _whole(LiteralReader(text, "<type>", aliases=aliases), LiteralReader.type)


def parse_attribute(text: str, aliases: Mapping[str, Type] | None = None) -> Attribute:
    """The attribute that a text spells."""
    return _whole(LiteralReader(text, "<attribute>", aliases=aliases), LiteralReader.attribute)


def _whole(reader: LiteralReader, read: Callable[[LiteralReader], T]) -> T:
    value = read(reader)
    if not reader.at(END):
        raise reader.expected(END)
    return value
