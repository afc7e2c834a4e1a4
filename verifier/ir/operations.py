"""Operations, blocks and regions. Custom and generic syntax give the same objects."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

from verifier.errors import Location
from verifier.ir.attributes import Attribute
from verifier.ir.types import Type


@dataclass(eq=False, slots=True)
class SSAValue:
    name: str  # as the user wrote it: "%x", "%r#1"
    type: Type


@dataclass(eq=False, slots=True)
class Block:
    label: str = "^bb0"
    arguments: list[SSAValue] = field(default_factory=list)
    operations: list[Operation] = field(default_factory=list)


@dataclass(eq=False, slots=True)
class Region:
    blocks: list[Block] = field(default_factory=list)


@dataclass(eq=False, slots=True)
class Operation:
    name: str
    location: Location
    operands: list[SSAValue] = field(default_factory=list)
    results: list[SSAValue] = field(default_factory=list)
    attributes: dict[str, Attribute] = field(default_factory=dict)  # the inherent ones, as generic form spells them
    discardable: dict[str, Attribute] = field(default_factory=dict)
    regions: list[Region] = field(default_factory=list)
    successors: list[Block] = field(default_factory=list)

    @property
    def type(self) -> Type:
        """The type of the first result."""
        return self.results[0].type

    def walk(self) -> Iterator[Operation]:
        """This op and all inside it, in the order of the text."""
        pending = [self]
        while pending:
            op = pending.pop()
            yield op
            for region in reversed(op.regions):
                for block in reversed(region.blocks):
                    pending.extend(reversed(block.operations))
