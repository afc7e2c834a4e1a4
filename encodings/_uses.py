"""Where the values of a function are made and used."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import lru_cache

from verifier.ir import Block, Operation, SSAValue


@dataclass
class Uses:
    maker: dict[SSAValue, Operation] = field(default_factory=dict)  # a block's argument has none
    users: dict[SSAValue, list[Operation]] = field(default_factory=dict)
    block: dict[Operation | SSAValue, Block] = field(default_factory=dict)


@lru_cache(maxsize=8)
def uses_in(function: Operation) -> Uses:
    uses = Uses()
    for block in (block for op in function.walk() for region in op.regions for block in region.blocks):
        uses.block.update(dict.fromkeys(block.arguments, block))
        for op in block.operations:
            uses.block.update(dict.fromkeys((op, *op.results), block))
            uses.maker.update(dict.fromkeys(op.results, op))
            for operand in op.operands:
                uses.users.setdefault(operand, []).append(op)
    return uses


def ops_after(function: Operation, op: Operation) -> list[Operation]:
    """Those that follow in its block, with all inside them."""
    ops = uses_in(function).block[op].operations
    return [inner for later in ops[ops.index(op) + 1 :] for inner in later.walk()]


def is_used_after(function: Operation, value: SSAValue, op: Operation) -> bool:
    return any(value in later.operands for later in ops_after(function, op))
