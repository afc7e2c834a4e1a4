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


def live_after(function: Operation, op: Operation) -> list[SSAValue]:
    """The values from before the op that are used after it, in its block or in one around that."""
    uses = uses_in(function)
    around = [each for each in function.walk() if each is not function and op in each.walk()]
    later = dict.fromkeys(inner for each in around for inner in ops_after(function, each))
    blocks, unmade = {uses.block[each] for each in around}, {*later, *around}
    dominating = blocks | {function.regions[0].blocks[0]}
    used = (value for each in later for value in each.operands)
    return list(dict.fromkeys(x for x in used if uses.block[x] in dominating and uses.maker.get(x) not in unmade))
