"""The helpers with which an op's type rule, its verifier in MLIR's terms, states its requirements.

    def insert_types(check: TypeCheck, op: Operation) -> None:
        dest = check.expect(op.operand("dest").type, TensorType)
        check.same(op.operand("scalar").type, dest.element, "the scalar and the element")
        check.same(op.type, dest, "the result and the destination")
        check.require(len(op.group("indices")) == dest.rank, "needs one index for each dimension")

A rule runs once the op's counts of operands, results, regions and successors fit its spec, and stops at the first
requirement that certainly fails. Compare types and dimensions through `check`, never with `==`: a dimension may be a
symbolic `Extent`, and then the requirement becomes a condition for the solver.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import NoReturn, TypeVar

from verifier.errors import Location
from verifier.ir.attributes import SymbolRef
from verifier.ir.module import Function, Module
from verifier.ir.operations import Block, Operation, SSAValue
from verifier.ir.types import Dim, FunctionType, ShapedType, Type
from verifier.terms import FALSE, TRUE, Term, all_of, integer, maximum, minimum, variable

K = TypeVar("K")
Typed = Type | SSAValue

MAX_EXTENT = 2**48 - 1
_EXTENT_OPERATORS: dict[str, Callable[[Term, Term], Term]] = {
    "sum": Term.__add__,
    "product": Term.__mul__,
    "div": Term.__floordiv__,
    "mod": Term.__mod__,
    "min": minimum,
    "max": maximum,
}


@dataclass(frozen=True, eq=False)
class Violation:
    """An error of the IR verifier."""

    message: str
    location: Location
    condition: Term | None = None  # the extents for which the IR is invalid; None means always

    def __str__(self) -> str:
        return f"{self.location}: {self.message}"


def extent_term(dim: Dim, unknown: Callable[[str, int, int], Term] = variable) -> Term:
    """A static dimension as an integer term. `unknown` makes the term for a name and a range."""
    if dim is None:
        raise ValueError("a dynamic dimension has no static extent")
    if isinstance(dim, int):
        return integer(dim)
    if dim.operator:
        return reduce(_EXTENT_OPERATORS[dim.operator], [extent_term(each, unknown) for each in dim.operands])
    return unknown(dim.name, *(dim.bounds or (0, MAX_EXTENT)))


def equal_dims(a: Dim, b: Dim) -> Term:
    """The condition under which two dimensions are equal. `?` equals only `?`."""
    if a == b:
        return TRUE
    if a is None or b is None or (isinstance(a, int) and isinstance(b, int)):
        return FALSE
    return extent_term(a) == extent_term(b)


def equal_types(a: Type, b: Type) -> Term:
    """The condition on symbolic extents under which two types are equal."""
    if a is b or a == b:
        return TRUE
    if isinstance(a, ShapedType) and isinstance(b, ShapedType):
        if a.rank == b.rank and replace(a, shape=b.shape, element=b.element) == b:
            return all_of([equal_types(a.element, b.element), *map(equal_dims, a.shape, b.shape)])
    elif isinstance(a, FunctionType) and isinstance(b, FunctionType):
        same_counts = len(a.inputs) == len(b.inputs) and len(a.results) == len(b.results)
        return all_of(list(map(equal_types, a.inputs + a.results, b.inputs + b.results))) if same_counts else FALSE
    return FALSE


class TypeCheck:
    """The context in which one op is verified, and the violations that its type rule has found."""

    def __init__(self, module: Module, function: Function, op: Operation, ancestors: Sequence[Operation]) -> None:
        self.module = module
        self.function = function
        self.op = op
        self.ancestors = ancestors  # the ops around this one, from the inside out
        self.violations: list[Violation] = []

    @property
    def parent(self) -> Operation:
        return self.ancestors[0]

    def lookup(self, symbol: SymbolRef | str) -> Operation | None:
        """The op that defines a symbol. If its syntax is unknown, the rule ends as unsupported."""
        found = self.module.lookup(symbol, self.function)
        if found and found.unread and not found.has("function_type"):
            raise found.unread.problem
        return found

    def fail(self, message: str) -> NoReturn:
        """Ends the rule with a violation. `message` follows the op's name."""
        raise self.op.malformed(message)

    def require(self, condition: bool | Term, message: str) -> None:
        """Reports a violation where the condition fails. `message` follows the op's name: "needs one index"."""
        if not isinstance(condition, Term):
            condition = TRUE if condition else FALSE
        if condition is FALSE:
            self.fail(message)
        if condition is not TRUE:
            self.violations.append(Violation(f"'{self.op.name}' {message}", self.op.location, ~condition))

    def expect(self, found: object, kind: type[K], what: str = "") -> K:
        """Narrows a type (or a value's type, or an attribute) to a class, or fails the op."""
        found = found.type if isinstance(found, SSAValue) else found
        if not isinstance(found, kind):
            self.fail(f"needs {getattr(kind, '__name__', 'another type')}{what and f' for {what}'}, not {found}")
        return found

    def same(self, a: Typed | Sequence[Typed], b: Typed | Sequence[Typed], what: str = "its types") -> None:
        """Requires equal types, or equal lists of types. A value stands for its type."""
        left, right = _types(a), _types(b)
        if left != right:
            equal = len(left) == len(right) and all_of(list(map(equal_types, left, right)))
            self.require(equal, f"needs {what} to match, but has {_spell(left)} and {_spell(right)}")

    def same_dim(self, a: Dim, b: Dim, what: str = "its dimensions") -> None:
        self.require(equal_dims(a, b), f"needs {what} to match, but has {_spell([a])} and {_spell([b])}")

    def same_shape(self, a: Sequence[Dim], b: Sequence[Dim], what: str = "its shapes") -> None:
        equal = len(a) == len(b) and all_of(list(map(equal_dims, a, b)))
        self.require(equal, f"needs {what} to match, but has {_spell(a)} and {_spell(b)}")

    def compatible(self, a: Dim | Sequence[Dim], b: Dim | Sequence[Dim], what: str = "its dimensions") -> None:
        """Requires two dimensions, or two shapes, to be equal except where one has `?`."""
        left, right = (dims if isinstance(dims, Sequence) else [dims] for dims in (a, b))
        static = [equal_dims(x, y) for x, y in zip(left, right, strict=False) if x is not None and y is not None]
        message = f"needs {what} to be compatible, but has {_spell(left)} and {_spell(right)}"
        self.require(len(left) == len(right) and all_of(static), message)

    def extent(self, dim: Dim) -> Term:
        return extent_term(dim)

    def branch(self, block: Block, values: Sequence[SSAValue]) -> None:
        """Requires `values` to fit the arguments of a successor."""
        self.same(values, block.arguments, f"its operands and the arguments of {block.label}")

    def block(self, region: int = 0, op: Operation | None = None) -> Block:
        """The one block of a region of this op (or of `op`), or fails the op."""
        blocks = (op or self.op).regions[region].blocks
        self.require(len(blocks) == 1, f"needs exactly one block in region {region}")
        return blocks[0]

    def terminator(self, block: Block, name: str) -> Operation:
        """The last op of a block, which must have this name."""
        self.require(bool(block.operations) and block.operations[-1].name == name, f"needs '{name}' to end its region")
        return block.operations[-1]


def _types(items: Typed | Sequence[Typed]) -> list[Type]:
    listed = [items] if isinstance(items, Type | SSAValue) else items
    return [item.type if isinstance(item, SSAValue) else item for item in listed]


def _spell(items: Sequence[object]) -> str:
    text = ", ".join("?" if item is None else str(item) for item in items)
    return text if len(items) == 1 else f"({text})"
