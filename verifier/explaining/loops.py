"""The loops of a trace, as tables of their iterations."""

from __future__ import annotations

from verifier.explaining.model import LoopTable
from verifier.explaining.slicing import Slice
from verifier.explaining.structure import arguments_of
from verifier.explaining.values import Seen
from verifier.ir import Operation, SSAValue

MOST_LOOPS = 3
MOST_COLUMNS = 6
FIRST_ROWS, LAST_ROWS = 4, 2


def loop_tables(slice: Slice) -> list[LoopTable]:
    """One execution of each loop that takes part in the difference."""
    trace, structure = slice.trace, slice.trace.structure
    ends: dict[Operation, int] = {}
    for op, at in slice.shown.items():
        for loop in (op, *structure.around(op)) if at is not None else ():
            if loop.regions and at is not None:
                end = trace.next(loop, at)
                ends.setdefault(loop, len(trace.steps) if end is None else end)
    tables = [table for loop, end in ends.items() if (table := _table(slice, loop, end))]
    return sorted(tables[:MOST_LOOPS], key=lambda table: table.line)


def _table(slice: Slice, loop: Operation, end: int) -> LoopTable | None:
    trace, structure = slice.trace, slice.trace.structure
    depth = len(trace.steps[end].iterations) if end < len(trace.steps) else 0
    own = [op for region in loop.regions for block in region.blocks for op in block.operations]
    start = trace.last(loop, end)
    moments = sorted(at for op in own for at in trace.moments.get(op, []) if start < at < end)
    passes: dict[tuple[int, ...], list[int]] = {}
    previous = start
    for at in moments:
        if number := trace.steps[at].iterations[depth:]:
            passes.setdefault(number, []).extend(range(previous + 1, at + 1))
        previous = at
    if len(passes) < 2:  # the listing shows all of one pass
        return None

    def row(number: tuple[int, ...]) -> dict[SSAValue, Seen]:
        values = ((at, *pair) for at in passes[number] for pair in (*trace.operands(at), *trace.results(at)))
        return {ssa: trace.seen(at, ssa, value) for at, ssa, value in values}

    numbers = list(passes)
    nearest = next((at for at in slice.shown.values() if at is not None and start < at < end), None)
    focus = [place for place, number in enumerate(numbers) if nearest in passes[number]]
    wanted = {
        *range(FIRST_ROWS),
        *focus,
        *(place - 1 for place in focus),
        *range(len(numbers) - LAST_ROWS, len(numbers)),
    }
    rows = {place: row(number) for place, number in enumerate(numbers) if place in wanted}
    candidates = [*arguments_of(loop), *(result for op in own for result in op.results)]
    present = [ssa for ssa in candidates if any(ssa in values for values in rows.values())]
    steady = [ssa for ssa in present if len({str(values.get(ssa)) for values in rows.values()}) == 1]
    present = [ssa for ssa in present if ssa in structure.owner or ssa not in steady]
    telling = sorted(present, key=lambda ssa: slice.distance.get(ssa, len(slice.distance)))
    columns = [ssa for ssa in present if ssa in telling[:MOST_COLUMNS]]
    if not columns:
        return None
    # A replay passes over most of a long loop, and leaves those passes out of the trace.
    count = numbers[-1][0] + 1 if len(numbers[-1]) == 1 else len(numbers)
    texts = []
    for place, values in rows.items():
        if place and (place - 1 not in rows or numbers[place][0] > numbers[place - 1][0] + 1):
            texts.append(["..."] + [""] * len(columns))
        texts.append([", ".join(map(str, numbers[place])), *(str(values.get(ssa, "")) for ssa in columns)])
    return LoopTable(loop.name, loop.location.line, count, ["pass", *(ssa.name for ssa in columns)], texts)
