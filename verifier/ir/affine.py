"""Affine expressions, maps and sets, unsimplified: a constant operand goes last, and `a - b` is `a + b * -1`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from verifier.ir.attributes import Attribute


class AffineExpr:
    """An expression over the dimensions and symbols of an affine map or integer set."""

    __slots__ = ()

    def walk(self) -> Iterator[AffineExpr]:
        pending = [self]
        while pending:
            expr = pending.pop()
            yield expr
            if isinstance(expr, AffineBinary):
                pending += (expr.right, expr.left)


@dataclass(frozen=True, slots=True)
class AffineDim(AffineExpr):
    """A dimension identifier, `d0`."""

    position: int

    def __str__(self) -> str:
        return f"d{self.position}"


@dataclass(frozen=True, slots=True)
class AffineSymbol(AffineExpr):
    """A symbol identifier, `s0`."""

    position: int

    def __str__(self) -> str:
        return f"s{self.position}"


@dataclass(frozen=True, slots=True)
class AffineConstant(AffineExpr):
    """An integer literal."""

    value: int

    def __str__(self) -> str:
        return str(self.value)


@dataclass(frozen=True, slots=True)
class AffineBinary(AffineExpr):
    """A sum, product, quotient or remainder of two expressions."""

    operator: str  # "+", "*", "floordiv", "ceildiv" or "mod"
    left: AffineExpr
    right: AffineExpr

    def __str__(self) -> str:
        left, right, is_sum = self.left, self.right, self.operator == "+"
        group_left = isinstance(left, AffineBinary) and not is_sum
        group_right = isinstance(right, AffineBinary) and (not is_sum or right.operator == "+")
        return f"{f'({left})' if group_left else left} {self.operator} {f'({right})' if group_right else right}"


@dataclass(frozen=True, slots=True)
class AffineMap(Attribute):
    """`affine_map<(d0)[s0] -> (d0 + s0)>`. `dims` and `symbols` are counts."""

    dims: int
    symbols: int
    results: tuple[AffineExpr, ...]

    @classmethod
    def identity(cls, rank: int) -> AffineMap:
        return cls.projection(rank, range(rank))

    @classmethod
    def projection(cls, dims: int, positions: Iterable[int]) -> AffineMap:
        """The map whose results are these dimensions."""
        return cls(dims, 0, tuple(map(AffineDim, positions)))

    @property
    def is_identity(self) -> bool:
        return self == AffineMap.identity(self.dims)

    def __str__(self) -> str:
        return f"affine_map<{_inputs(self.dims, self.symbols)} -> ({', '.join(map(str, self.results))})>"


@dataclass(frozen=True, slots=True)
class AffineConstraint:
    """A constraint of an integer set: `expr == 0`, or else `expr >= 0`."""

    expr: AffineExpr
    is_equality: bool

    def __str__(self) -> str:
        return f"{self.expr} {'==' if self.is_equality else '>='} 0"


@dataclass(frozen=True, slots=True)
class IntegerSet(Attribute):
    """`affine_set<(d0) : (d0 >= 0)>`: the points that meet all constraints."""

    dims: int
    symbols: int
    constraints: tuple[AffineConstraint, ...]

    def __str__(self) -> str:
        return f"affine_set<{_inputs(self.dims, self.symbols)} : ({', '.join(map(str, self.constraints))})>"


def _inputs(dims: int, symbols: int) -> str:
    text = f"({', '.join(f'd{at}' for at in range(dims))})"
    return f"{text}[{', '.join(f's{at}' for at in range(symbols))}]" if symbols else text
