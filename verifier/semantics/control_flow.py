"""Unstructured control flow: running a region of several blocks. Each natural loop becomes a `while` loop."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from verifier.errors import Unsupported
from verifier.ir import Block, Region, SSAValue
from verifier.semantics.records import NeverReturns
from verifier.semantics.values import Scalar
from verifier.semantics.views import Value, select
from verifier.terms import FALSE, TRUE, Term, any_of, integer

if TYPE_CHECKING:
    from verifier.semantics.execution import Execution


@dataclass(frozen=True, eq=False)
class Jump:
    """An edge to a successor block: its condition, and the block's arguments."""

    when: Term
    block: Block | None  # None leaves the region
    values: Sequence[Value]


@dataclass(frozen=True, eq=False)
class Jumps:
    """What a branching terminator returns. Just one of them is taken; with none, the block never ends."""

    ways: Sequence[Jump]


def run_blocks(run: Execution, region: Region, arguments: list[Value]) -> list[Value]:
    entry = region.blocks[0]
    if len(region.blocks) == 1:
        leaving = _run_block(run, entry, arguments)
    else:
        graph = _Graph(entry)
        leaving = _run_acyclic(run, graph, graph.order, [Jump(TRUE, entry, arguments)], None)
    if not leaving:
        raise NeverReturns
    return _merge(leaving)[1] if len(leaving) > 1 else list(leaving[0].values)


def _run_block(run: Execution, block: Block, arguments: Sequence[Value]) -> Sequence[Jump]:
    terminator = run.body(block, arguments)
    if run.env.dialects.encoding(terminator.name) is None:
        return run.outside.unknown_terminator(terminator).ways
    ending = run.step(terminator)
    return ending.ways if isinstance(ending, Jumps) else [Jump(TRUE, None, ending)]


def _merge(jumps: Sequence[Jump]) -> tuple[Term, list[Value]]:
    values = list(jumps[-1].values)
    for jump in jumps[:-1]:
        values = [select(jump.when, new, old) for new, old in zip(jump.values, values, strict=True)]
    return any_of(jump.when for jump in jumps), values


def _successors(block: Block) -> list[Block]:
    return block.operations[-1].successors


class _Graph:
    """The control-flow graph of a region, with its blocks in reverse postorder."""

    def __init__(self, entry: Block) -> None:
        finished: list[Block] = []
        seen, path = {entry}, [(entry, iter(_successors(entry)))]
        while path:
            block = next((each for each in path[-1][1] if each not in seen), None)
            if block is None:
                finished.append(path.pop()[0])
            else:
                seen.add(block)
                path.append((block, iter(_successors(block))))
        self.order = finished[::-1]
        position = {block: at for at, block in enumerate(self.order)}
        predecessors: dict[Block, list[Block]] = {block: [] for block in self.order}
        for block in self.order:
            for successor in _successors(block):
                predecessors[successor].append(block)
        self.loops: dict[Block, list[Block]] = {}
        for header in self.order:
            members, pending = {header}, [b for b in predecessors[header] if position[b] >= position[header]]
            if not pending:
                continue
            while pending:
                if (block := pending.pop()) not in members:
                    members.add(block)
                    pending.extend(predecessors[block])
            if entry in members:
                raise Unsupported(
                    "a loop can be entered at two blocks", header.operations[0].location, "irreducible control flow"
                )
            self.loops[header] = sorted(members, key=position.__getitem__)

    @cached_property
    def _users(self) -> dict[SSAValue, set[Block]]:
        users: dict[SSAValue, set[Block]] = {}
        for block in self.order:
            for operand in (operand for top in block.operations for op in top.walk() for operand in op.operands):
                users.setdefault(operand, set()).add(block)
        return users

    def used_after(self, loop: list[Block]) -> list[SSAValue]:
        defined = (x for block in loop for x in (*block.arguments, *(r for op in block.operations for r in op.results)))
        inside = set(loop)
        return [value for value in defined if not inside.issuperset(self._users.get(value, ()))]


def _run_acyclic(
    run: Execution, graph: _Graph, blocks: list[Block], pending: list[Jump], header: Block | None
) -> list[Jump]:
    """Run each block once, and give the jumps that leave them or go back to `header`."""
    for block in blocks:
        arriving = [jump for jump in pending if jump.block is block]
        if not arriving:
            continue
        pending = [jump for jump in pending if jump.block is not block]
        when, arguments = _merge(arriving)
        with run.under(when):
            if run.guard is FALSE:
                continue
            try:
                is_inner_loop = block in graph.loops and block is not header
                ways = _run_loop(run, graph, block, arguments) if is_inner_loop else _run_block(run, block, arguments)
            except NeverReturns:
                continue
        pending += [Jump(when & way.when, way.block, way.values) for way in ways if when & way.when is not FALSE]
    return pending


def _run_loop(run: Execution, graph: _Graph, header: Block, arguments: list[Value]) -> Sequence[Jump]:
    from verifier.semantics.execution import Iteration

    loop = graph.loops[header]
    exits = list(
        dict.fromkeys(successor for block in loop for successor in _successors(block) if successor not in loop)
    )
    live = graph.used_after(loop)

    def iteration(carried: list[Value]) -> Iteration:
        jumps = _run_acyclic(run, graph, loop, [Jump(TRUE, header, carried)], header)
        back = [jump for jump in jumps if jump.block is header]
        again, following = _merge(back) if back else (FALSE, carried)
        leaving = [jump for jump in jumps if jump.block is not header]
        if not leaving and again is FALSE:
            raise NeverReturns
        if not leaving:
            return Iteration(again, following, None)
        # Every exit gives the same list: which exit it is, each exit's arguments, and the values used later.
        results: list[Value] = _merge(
            [Jump(j.when, None, [Scalar(integer(exits.index(j.block)))]) for j in leaving if j.block]
        )[1]
        for block in exits:
            taken = [jump for jump in leaving if jump.block is block]
            results += _merge(taken)[1] if taken else [run.poison(argument.type) for argument in block.arguments]
        return Iteration(again, following, results + [run.value_or_poison(value) for value in live])

    outer, run.op = run.op, header.operations[-1]  # the op that stands for the loop
    try:
        which, *results = run.repeat(arguments, iteration)
    finally:
        run.op = outer
    assert isinstance(which, Scalar)
    ways = []
    for at, block in enumerate(exits):
        ways.append(Jump(which.bits == at, block, results[: len(block.arguments)]))
        results = results[len(block.arguments) :]
    run.bind(live, results)
    return ways
