"""Where each op and value of a program stands, and which ops the other program lacks."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterator
from difflib import SequenceMatcher

from verifier.explaining.model import EMPTY
from verifier.ir import Block, Operation, Program, SSAValue

_SMALL_FLOAT = re.compile(r"f[468]E\w+")
_LOOPS = ("affine.for", "affine.parallel", "scf.for", "scf.forall", "scf.parallel", "scf.while")
MOST_ALIGNED = 2000  # ops; aligning is quadratic


class Structure:
    def __init__(self, program: Program) -> None:
        self.functions = [function.op for function in program.functions() if function.body]
        self.ops = [op for function in self.functions for op in function.walk()]
        self.parent: dict[Operation, Operation] = {}
        self.block: dict[Operation, Block] = {}
        self.maker: dict[SSAValue, Operation] = {}  # of a result
        self.owner: dict[SSAValue, Operation] = {}  # of a block argument
        self.terminators: set[Operation] = set()
        for op in self.ops:
            self.maker.update(dict.fromkeys(op.results, op))
            self.owner.update(dict.fromkeys(arguments_of(op), op))
            for block in (block for region in op.regions for block in region.blocks):
                self.parent.update(dict.fromkeys(block.operations, op))
                self.block.update(dict.fromkeys(block.operations, block))
                self.terminators.update(block.operations[-1:])

    def around(self, op: Operation) -> Iterator[Operation]:
        """From the inside out, up to the function."""
        while op in self.parent:
            op = self.parent[op]
            yield op

    def function_of(self, op: Operation) -> Operation:
        return [op, *self.around(op)][-1]


def arguments_of(op: Operation) -> list[SSAValue]:
    return [argument for region in op.regions for block in region.blocks for argument in block.arguments]


def changed_ops(source: Structure, target: Structure) -> set[Operation]:
    """The ops of both sides that have no counterpart with the same operands. Names of values do not matter."""

    def keys(side: Structure) -> list[tuple[str, str]]:
        def key(op: Operation) -> str:
            return "" if op in side.functions else ", ".join(sorted(f"{k}={v}" for k, v in op.attributes.items()))

        return [(op.name, key(op)) for op in side.ops]

    hurried = len(source.ops) + len(target.ops) > MOST_ALIGNED
    blocks = SequenceMatcher(None, keys(source), keys(target), autojunk=hurried).get_matching_blocks()
    pairs = [(source.ops[a + at], target.ops[b + at]) for a, b, size in blocks for at in range(size)]
    counterpart: dict[SSAValue, SSAValue] = {}
    for old, new in pairs:
        counterpart.update(zip(old.results, new.results, strict=False))
        for ours, theirs in zip(old.regions, new.regions, strict=False):
            for a, b in zip(ours.blocks, theirs.blocks, strict=False):
                counterpart.update(zip(a.arguments, b.arguments, strict=False))
    changed, matched = {*source.ops, *target.ops}, set(counterpart.values())

    def alike(a: SSAValue, b: SSAValue) -> bool:
        """Where both come from ops that are marked already, their user is no news."""
        return counterpart[a] is b if a in counterpart else b not in matched and a.type == b.type

    for old, new in pairs:
        same_types = [value.type for value in old.results] == [value.type for value in new.results]
        if same_types and len(old.operands) == len(new.operands) and all(map(alike, old.operands, new.operands)):
            changed -= {old, new}
    return changed


def rewritten_names(
    source: Structure,
    target: Structure,
    changed: set[Operation],
    leading: set[Operation],
    executed: Collection[Operation],
) -> list[str]:
    """What tells one faulty rewrite from another: the changed ops that lead to the difference, and of those the fewest.

    First come loops, whose bodies are only moved or copied along with them, then ops of which the target has fewer.
    """
    lost = Counter(op.name for op in source.ops) - Counter(op.name for op in target.ops)
    suspects = [
        op
        for op in source.ops
        if op in changed and op in source.parent and op not in source.terminators and not op.name.endswith(".constant")
    ]
    around = {outer for op in leading for outer in source.around(op)}
    near = [
        op for op in suspects if op in leading or op in around or not leading.isdisjoint(source.around(op))
    ] or suspects
    loops = [op for op in near if op.name in _LOOPS]
    if not loops:
        # A loop may seem unchanged although another was fused or copied into it.
        holders = [outer for op in near for outer in source.around(op) if outer.name in _LOOPS]
        before, after = (Counter((op.name, op.location) for op in side.ops) for side in (source, target))
        is_copied = not lost and any(after[place] > count for place, count in before.items())
        loops = [op for op in holders if is_copied or op.name in lost]
    # A rewrite that goes wrong on a loop without trips has a fault of its own kind.
    nested = (inner for op in loops for inner in op.walk() if inner.name in _LOOPS and inner in executed)
    if empty := [op for op in nested if not any(each in executed for each in op.walk() if each is not op)]:
        return sorted({EMPTY + op.name for op in empty})
    chosen = loops or [op for op in near if op.name in lost] or [op for op in near if op.regions] or near

    def name(op: Operation) -> str:
        """Scalable vectors, unsigned loops and each small float format take paths of their own through a pass."""
        if any(getattr(each.type, "scalable", ()) for each in (*op.operands, *op.results)):
            return f"scalable {op.name}"
        if op.has("unsignedCmp"):
            return f"unsigned {op.name}"
        formats = _SMALL_FLOAT.findall(" ".join(str(each.type) for each in (*op.operands[:1], *op.results)))
        return f"{op.name} of {formats[0]}" if formats else op.name

    return sorted(set(map(name, chosen)))
