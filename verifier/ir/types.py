"""MLIR's types as plain values. `str` gives their MLIR spelling."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from verifier.ir.attributes import Attribute


class Type:
    """The type of an SSA value."""

    __slots__ = ()


@dataclass(frozen=True, slots=True)
class IntegerType(Type):
    """A signless, signed or unsigned integer type: `i32`, `si32`, `ui32`."""

    width: int
    signedness: str = ""  # "", "s" or "u"

    def __str__(self) -> str:
        return f"{self.signedness}i{self.width}"


@dataclass(frozen=True, slots=True)
class IndexType(Type):
    """`index`, the integer type of sizes and subscripts."""

    def __str__(self) -> str:
        return "index"


@dataclass(frozen=True, slots=True)
class FloatType(Type):
    """A floating-point type, such as `f32` or `f8E4M3FN`."""

    name: str
    width: int

    def __str__(self) -> str:
        return self.name


@dataclass(frozen=True, slots=True)
class Extent:
    """A static size of a dimension that a rewrite rule leaves symbolic, or computes from such sizes."""

    name: str
    operator: str = ""  # of a computed one: sum, product, div, mod, min or max. It is never negative
    operands: tuple[int | Extent, ...] = ()
    bounds: tuple[int, int] | None = None  # where it is a symbolic constant of the rule, the range of that

    def __str__(self) -> str:
        return self.name


Dim = int | Extent | None  # None is `?`


@dataclass(frozen=True, slots=True)
class ShapedType(Type):
    """A ranked tensor, a ranked memref or a vector type."""

    shape: tuple[Dim, ...]
    element: Type

    @property
    def rank(self) -> int:
        return len(self.shape)

    def _spelling(self, *extras: object) -> str:
        dims = "".join(f"{'?' if dim is None else dim}x" for dim in self.shape)
        return ", ".join([f"{dims}{self.element}", *(str(extra) for extra in extras if extra is not None)])


@dataclass(frozen=True, slots=True)
class TensorType(ShapedType):
    """`tensor<2x?xf32>`, with an optional encoding."""

    encoding: Attribute | None = None

    def __str__(self) -> str:
        return f"tensor<{self._spelling(self.encoding)}>"


@dataclass(frozen=True, slots=True)
class MemRefType(ShapedType):
    """`memref<2x?xf32>`, with an optional layout and memory space."""

    layout: Attribute | None = None  # a StridedLayout or an AffineMap; None is the identity
    space: Attribute | None = None

    def __str__(self) -> str:
        return f"memref<{self._spelling(self.layout, self.space)}>"


@dataclass(frozen=True, slots=True)
class VectorType(ShapedType):
    """`vector<2x[4]xf32>`."""

    shape: tuple[int, ...]
    scalable: frozenset[int] = frozenset()  # the positions of the dimensions that `vscale` multiplies

    def __str__(self) -> str:
        dims = "".join(f"[{dim}]x" if at in self.scalable else f"{dim}x" for at, dim in enumerate(self.shape))
        return f"vector<{dims}{self.element}>"


@dataclass(frozen=True, slots=True)
class UnrankedType(Type):
    """`tensor<*xf32>` or `memref<*xf32>`."""

    kind: str  # "tensor" or "memref"
    element: Type
    space: Attribute | None = None

    def __str__(self) -> str:
        return f"{self.kind}<*x{self.element}{'' if self.space is None else f', {self.space}'}>"


@dataclass(frozen=True, slots=True)
class FunctionType(Type):
    """`(i32, i32) -> f32`."""

    inputs: tuple[Type, ...]
    results: tuple[Type, ...]

    def __str__(self) -> str:
        results = ", ".join(map(str, self.results))
        bare = len(self.results) == 1 and not isinstance(self.results[0], FunctionType)
        return f"({', '.join(map(str, self.inputs))}) -> {results if bare else f'({results})'}"


@dataclass(frozen=True, slots=True)
class OpaqueType(Type):
    """Any other type: `complex<f32>` is ("complex", "f32"), and `!gpu.async.token` has no body."""

    name: str
    body: str | None = None

    def __str__(self) -> str:
        return self.name if self.body is None else f"{self.name}<{self.body}>"


@dataclass(frozen=True, slots=True)
class StructType(Type):
    """A fixed sequence of scalars, vectors and structs. No IR spells it: it is the model of a type like `complex`."""

    fields: tuple[Type, ...]

    def __str__(self) -> str:
        return f"struct<{', '.join(map(str, self.fields))}>"


INDEX = IndexType()
I1 = IntegerType(1)


def element_of(type: Type) -> Type:
    """The element type of a shaped type; any other type is its own."""
    return type.element if isinstance(type, ShapedType | UnrankedType) else type


def holds_floats(type: Type) -> bool:
    """Whether it is a float or a complex number, or a shaped type of those."""
    element = element_of(element_of(type))
    return isinstance(element, FloatType) or (isinstance(element, OpaqueType) and element.name == "complex")
