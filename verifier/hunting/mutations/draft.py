"""A copy of a function that one mutation is changing."""

from __future__ import annotations

import random
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TypeVar

from verifier.ir import (
    ArrayAttr,
    Attribute,
    Block,
    DictAttr,
    FunctionType,
    Module,
    Operation,
    Region,
    SSAValue,
    Type,
    TypeAttr,
    clone,
)
from verifier.semantics import Dialects

Item = TypeVar("Item")
Use = tuple[Operation, int]


class Inapplicable(Exception):
    """The function has nothing that this mutation could change."""


class Draft:
    """A function under mutation, with the edits that mutations share."""

    def __init__(self, module: Module, name: str, dialects: Dialects, dice: random.Random) -> None:
        self.dialects, self.dice = dialects, dice
        self.root = clone(module.op)
        self.function = Module(self.root).functions[name].op
        self.entry = self.function.regions[0].blocks[0]
        self.owner = {block: op for op in self.function.walk() for region in op.regions for block in region.blocks}
        self.home = {op: block for block in self.owner for op in block.operations}

    def pick(self, items: Iterable[Item]) -> Item:
        if not (listed := list(items)):
            raise Inapplicable
        return self.dice.choice(listed)

    def chance(self, probability: float = 0.5) -> bool:
        return self.dice.random() < probability

    def ops(self) -> list[Operation]:
        return list(self.function.walk())[1:]

    def movable(self) -> list[Operation]:
        return [op for op in self.ops() if not self._ends_block(op)]

    def _ends_block(self, op: Operation) -> bool:
        spec = self.dialects.spec(op.name)
        return spec.terminator if spec else op is self.home[op].operations[-1]

    def values(self) -> list[SSAValue]:
        arguments = [value for block in self.owner for value in block.arguments]
        return arguments + [value for op in self.ops() for value in op.results]

    def uses(self, value: SSAValue | None = None) -> list[Use]:
        """Of one value, or of all."""
        return [(op, at) for op in self.ops() for at, each in enumerate(op.operands) if value in (None, each)]

    def redirect(self, old: SSAValue, new: SSAValue, probability: float = 1, users: Sequence[Operation] = ()) -> None:
        """Moves each use with this probability; with `users`, only theirs."""
        for op, at in self.uses(old):
            if (not users or op in users) and self.chance(probability):
                op.operands[at] = new

    def visible(self, op: Operation, type: Type | None = None) -> list[SSAValue]:
        """Values that dominate the op. Of other blocks of a region, only the first is looked at."""
        found: list[SSAValue] = []
        while op in self.home:
            block = self.home[op]
            earlier = block.operations[: block.operations.index(op)]
            found += [*block.arguments, *(value for each in earlier for value in each.results)]
            op = self.owner[block]
            if op is self.function and block is not self.entry:
                found += [*self.entry.arguments, *(value for each in self.entry.operations for value in each.results)]
        return [value for value in found if type in (None, value.type)]

    def insert(self, anchor: Operation, op: Operation) -> None:
        block = self.home[op] = self.home[anchor]
        block.operations.insert(block.operations.index(anchor), op)

    def remove(self, op: Operation) -> None:
        self.home.pop(op).operations.remove(op)

    def make(
        self, name: str, operands: Sequence[SSAValue] = (), types: Sequence[Type] = (), **attributes: Attribute
    ) -> Operation:
        spec = self.dialects.spec(name)
        op = Operation(name, self.function.location, list(operands), [SSAValue("%new", type) for type in types])
        if spec:
            op.attributes, op.layout = dict(spec.default_attributes), spec.operand_groups
        op.attributes.update(attributes)
        return op

    def emit(self, anchor: Operation, name: str, operand: SSAValue, type: Type, **attributes: Attribute) -> SSAValue:
        """A new op of one operand and one result, before the anchor."""
        self.insert(anchor, op := self.make(name, [operand], [type], **attributes))
        return op.results[0]

    def constant(self, value: Attribute, type: Type) -> SSAValue:
        self.insert(self.entry.operations[0], op := self.make("arith.constant", (), [type], value=value))
        return op.results[0]

    def argument(self, type: Type) -> SSAValue:
        self.entry.arguments.append(value := SSAValue("%in", type))
        return value

    def returns(self) -> list[Operation]:
        blocks: list[Block] = self.function.regions[0].blocks
        return [op for block in blocks for op in block.operations[-1:] if op.name.endswith(".return")]

    def finish(self) -> Module:
        """Makes the signature fit the body."""
        attributes = self.function.attributes
        signature = self.function.attr("function_type", TypeAttr).value
        assert isinstance(signature, FunctionType)
        signature = replace(signature, inputs=types_of(self.entry.arguments))
        for op in self.returns()[:1]:
            signature = replace(signature, results=types_of(op.operands))
        attributes["function_type"] = TypeAttr(signature)
        for name, types in (("arg_attrs", signature.inputs), ("res_attrs", signature.results)):
            if isinstance(listed := attributes.get(name), ArrayAttr):
                attributes[name] = ArrayAttr((*listed.values, *[DictAttr(())] * len(types))[: len(types)])
        return Module(self.root)


def types_of(values: Iterable[SSAValue]) -> tuple[Type, ...]:
    return tuple(value.type for value in values)


def region_of(ops: Iterable[Operation], arguments: Iterable[SSAValue] = ()) -> Region:
    return Region([Block("^bb0", list(arguments), list(ops))])
