"""Operations, blocks and regions. Custom and generic syntax give the same objects."""

from __future__ import annotations

import builtins
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import NamedTuple, TypeVar

from verifier.errors import Location, Unsupported
from verifier.ir.attributes import (
    ArrayAttr,
    Attribute,
    DenseArray,
    DenseElements,
    DialectAttr,
    DictAttr,
    IntegerAttr,
    StringAttr,
    TypeAttr,
)
from verifier.ir.parsing.tokens import STRING, unquote
from verifier.ir.types import FunctionType, Type

A = TypeVar("A", bound=Attribute)

SEGMENT_SIZES = "operandSegmentSizes"


class MalformedOp(Unsupported):
    """An op that does not fit its spec. Raised in a type rule it is a verification error; elsewhere, `unsupported`."""


class Group(NamedTuple):
    """One of an op's named operands, results, regions or successors, which may be optional or variadic as in ODS."""

    name: str
    arity: str  # "" for exactly one, "?" or "*"


@dataclass(frozen=True, slots=True)
class Unread:
    """The text of an op that could not be parsed, because it holds custom syntax without a spec."""

    problem: Unsupported
    text: str  # its tokens, with aliases expanded and without locations


@dataclass(eq=False, slots=True)
class SSAValue:
    """The result of an op, or the argument of a block."""

    name: str  # as the user wrote it: "%x", "%r#1"
    type: Type


@dataclass(eq=False, slots=True)
class Block:
    """A list of operations, with arguments."""

    label: str = "^bb0"
    arguments: list[SSAValue] = field(default_factory=list)
    operations: list[Operation] = field(default_factory=list)


@dataclass(eq=False, slots=True)
class Region:
    """A list of blocks, of which the first is the entry."""

    blocks: list[Block] = field(default_factory=list)


@dataclass(eq=False, slots=True)
class Operation:
    """An MLIR operation. The methods that read an attribute raise `MalformedOp` if it is missing or of another kind."""

    name: str
    location: Location
    operands: list[SSAValue] = field(default_factory=list)
    results: list[SSAValue] = field(default_factory=list)
    attributes: dict[str, Attribute] = field(default_factory=dict)  # the inherent ones, as generic form spells them
    discardable: dict[str, Attribute] = field(default_factory=dict)
    regions: list[Region] = field(default_factory=list)
    successors: list[Block] = field(default_factory=list)
    layout: tuple[Group, ...] = ()  # the spec's operand groups
    mistyped: tuple[tuple[SSAValue, Type], ...] = ()  # operands that the text gives a type other than their own
    undeclared: tuple[str, ...] = ()  # those of `attributes` that custom form gave and the spec does not know
    unread: Unread | None = None
    respelling: Callable[[Operation], dict[str, Attribute]] | None = None  # the spec's `interface`

    @property
    def type(self) -> Type:
        """The type of the first result."""
        return self.results[0].type

    @property
    def is_module(self) -> bool:
        return self.name.endswith(".module")

    @property
    def all_attributes(self) -> dict[str, Attribute]:
        """The inherent and the discardable ones. Without a spec, an op's text does not tell them apart."""
        return self.discardable | self.attributes

    @property
    def interface(self) -> dict[str, Attribute]:
        """All attributes of a symbol, as `func.func` or `memref.global` would have them."""
        return self.respelling(self) if self.respelling else self.all_attributes

    @property
    def symbol(self) -> str | None:
        """The name of the symbol that the op defines."""
        name = self.attributes.get("sym_name") or self.discardable.get("sym_name")
        return name.value if isinstance(name, StringAttr) else None

    @property
    def visibility(self) -> str:
        """The visibility of that symbol: "public", "private" or "nested", if the op is valid."""
        given = self.interface.get("sym_visibility", StringAttr("public"))
        return given.value if isinstance(given, StringAttr) else str(given)

    @property
    def argument_attribute_names(self) -> list[str]:
        """The names of the attributes that a function or a call gives to its arguments and results."""
        lists = [self.array(name, DictAttr) for name in ("arg_attrs", "res_attrs") if self.has(name)]
        return [name for entries in lists for entry in entries for name, _ in entry.entries]

    def walk(self) -> Iterator[Operation]:
        """This op and all inside it, in the order of the text."""
        pending = [self]
        while pending:
            op = pending.pop()
            yield op
            for region in reversed(op.regions):
                for block in reversed(region.blocks):
                    pending.extend(reversed(block.operations))

    def malformed(self, message: str) -> MalformedOp:
        """The error to raise for this op. `message` follows its name."""
        return MalformedOp(f"'{self.name}' {message}", self.location, self.name)

    def group(self, name: str) -> list[SSAValue]:
        """The operands of a group of any arity."""
        return self.split_operands(self.layout)[name]

    def operand(self, name: str) -> SSAValue:
        return self.group(name)[0]

    def optional(self, name: str) -> SSAValue | None:
        return next(iter(self.group(name)), None)

    def split_operands(self, layout: Sequence[Group]) -> dict[str, list[SSAValue]]:
        """The operands of each group, by `operandSegmentSizes` where more than one group varies."""
        segmented = SEGMENT_SIZES in self.attributes or sum(bool(group.arity) for group in layout) > 1
        sizes = self.ints(SEGMENT_SIZES) if segmented else group_sizes(layout, len(self.operands))
        if not sizes_fit(layout, sizes, len(self.operands)):
            wanted = ", ".join(group.name + group.arity for group in layout)
            raise self.malformed(f"has {len(self.operands)} operands, which do not fit ({wanted})")
        groups, start = {}, 0
        for group, size in zip(layout, sizes, strict=True):
            groups[group.name] = self.operands[start : start + size]
            start += size
        return groups

    def attr(self, name: str, kind: builtins.type[A]) -> A:
        """An inherent attribute, which must be of this class."""
        attribute = self.attributes.get(name)
        if attribute is None:
            raise self.malformed(f"needs the attribute '{name}'")
        return self._narrow(name, attribute, kind)

    def optional_attr(self, name: str, kind: builtins.type[A]) -> A | None:
        return self.attr(name, kind) if name in self.attributes else None

    def array(self, name: str, kind: builtins.type[A]) -> tuple[A, ...]:
        """The items of an array attribute, such as the `AffineMap`s of `indexing_maps`."""
        return tuple(self._narrow(name, item, kind) for item in self.attr(name, ArrayAttr).values)

    def has(self, name: str) -> bool:
        """Whether the op has this inherent attribute."""
        return name in self.attributes

    def int(self, name: str) -> builtins.int:
        return self.attr(name, IntegerAttr).value

    def ints(self, name: str) -> tuple[builtins.int, ...]:
        """The integers (or booleans) of `array<i64: 1, 2>`, `[1, 2]` or `dense<[1, 2]>`."""
        return self._integers(name, self.attr(name, Attribute))

    def int_lists(self, name: str) -> tuple[tuple[builtins.int, ...], ...]:
        """The rows of `[[0, 1], [2]]`."""
        return tuple(self._integers(name, row) for row in self.array(name, Attribute))

    def string(self, name: str) -> str:
        return self.attr(name, StringAttr).value

    def keyword(self, name: str) -> str:
        """The `add` of `#vector.kind<add>`, or the `x` of `#gpu<dim x>`."""
        return _enum_text(self.attr(name, DialectAttr).body).rpartition(" ")[2]

    def flags(self, name: str) -> frozenset[str]:
        """The words of `#arith.overflow<nsw, nuw>`; none for `<none>` or an absent attribute."""
        return _words(self.attr(name, DialectAttr).body if name in self.attributes else None)

    def _narrow(self, name: str, attribute: Attribute, kind: builtins.type[A]) -> A:
        if not isinstance(attribute, kind):
            raise self.malformed(f"needs {kind.__name__} in the attribute '{name}', not {attribute}")
        return attribute

    def _integers(self, name: str, attribute: Attribute) -> tuple[builtins.int, ...]:
        if isinstance(attribute, DenseArray):
            return attribute.values
        items: Sequence[Attribute]
        if isinstance(attribute, DenseElements):
            items = attribute.expanded()
        else:
            items = self._narrow(name, attribute, ArrayAttr).values
        return tuple(self._narrow(name, item, IntegerAttr).value for item in items)


@lru_cache(maxsize=256)
def _words(body: str | None) -> frozenset[str]:
    return frozenset(_enum_text(body).replace(",", " ").split()) - {"none"}


def _enum_text(body: str | None) -> str:
    """The body of an enum attribute without comments or quotes: MLIR reads `<"nsw">` as `<nsw>`."""
    return re.sub(rf"({STRING})|//[^\r\n]*", lambda match: unquote(match[1] or '""'), body or "").strip()


def group_sizes(layout: Sequence[Group], count: int) -> list[int]:
    """How `count` items fall into groups, of which at most one varies."""
    return [count - len(layout) + 1 if group.arity else 1 for group in layout]


def sizes_fit(layout: Sequence[Group], sizes: Sequence[int], count: int) -> bool:
    """Whether `count` items can fall into the groups with these sizes."""
    return (
        len(sizes) == len(layout)
        and sum(sizes) == count
        and all(
            size == 1 or (size == 0 and group.arity) or (size > 1 and group.arity == "*")
            for group, size in zip(layout, sizes, strict=True)
        )
    )


def clone(op: Operation, replace_type: Callable[[Type], Type] | None = None) -> Operation:
    """A deep copy of an op; values and blocks from outside it are shared.

    `replace_type` sees the type of every value, and the types in attributes (a function type part by part).
    """
    values: dict[SSAValue, SSAValue] = {}
    blocks: dict[Block, Block] = {}

    def new_type(type: Type) -> Type:
        if isinstance(type, FunctionType):
            return FunctionType(tuple(map(new_type, type.inputs)), tuple(map(new_type, type.results)))
        return replace_type(type) if replace_type else type

    def new_attribute(attribute: Attribute) -> Attribute:
        match attribute:
            case TypeAttr(type):
                return TypeAttr(new_type(type))
            case ArrayAttr(items):
                return ArrayAttr(tuple(map(new_attribute, items)))
            case DictAttr(entries):
                return DictAttr(tuple((name, new_attribute(value)) for name, value in entries))
        own = getattr(attribute, "type", None)
        if own is None or new_type(own) == own:
            return attribute
        return replace(attribute, type=new_type(own))  # type: ignore[type-var]

    def define(originals: list[SSAValue]) -> list[SSAValue]:
        values.update((value, SSAValue(value.name, new_type(value.type))) for value in originals)
        return [values[value] for value in originals]

    def copy_block(block: Block) -> Block:
        blocks[block] = Block(block.label, define(block.arguments), [copy(inner) for inner in block.operations])
        return blocks[block]

    def copy(original: Operation) -> Operation:
        return replace(
            original,
            results=define(original.results),
            attributes={name: new_attribute(value) for name, value in original.attributes.items()},
            discardable={name: new_attribute(value) for name, value in original.discardable.items()},
            regions=[Region([copy_block(block) for block in region.blocks]) for region in original.regions],
        )

    root = copy(op)
    for inner in root.walk():
        inner.operands = [values.get(value, value) for value in inner.operands]
        inner.successors = [blocks.get(block, block) for block in inner.successors]
        inner.mistyped = tuple((values.get(value, value), new_type(type)) for value, type in inner.mistyped)
    return root
