"""The buffers that reach opaque code, or come from it. Later calls see and change them too."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from verifier.ir import I1, MemRefType, Type
from verifier.reproducer import inputs
from verifier.reproducer.assembly import Assembly, Body
from verifier.reproducer.inputs import Image, Layout, buffer_of, is_live, numbers
from verifier.reproducer.printing import parts_of
from verifier.results import Witness
from verifier.semantics.records import Event, State, contents_in
from verifier.semantics.values import delinearize
from verifier.semantics.views import Buffer, MemRef, Origin, Place
from verifier.terms import TRUE, integer

MOST_FOLLOWED = 32

Slot = tuple[int, Type]  # the number of the buffer in its run, and its element type


@dataclass(frozen=True)
class Escape:
    """A buffer, and the opaque call at which it first leaves or enters the program."""

    buffer: Buffer
    layout: Layout  # of its cells
    event: Event  # in which it escapes
    position: int  # among the call's operands and then its results

    def image(self, state: State, witness: Witness) -> Image:
        if not is_live(state, self.buffer):
            return Image()
        return inputs.image_of(contents_in(state, self.buffer.store), self.layout, witness)

    def cells(self) -> MemRef | None:
        """The buffer in one dimension, unless its layout has gaps."""
        shape = self.buffer.shape
        if self.layout != Layout.compact(numbers(shape)):
            return None
        place = Place(TRUE, self.buffer, lambda at: delinearize(at[0], shape), None)
        return MemRef((integer(math.prod(numbers(shape))),), (integer(1),), integer(0), (place,))


def escapes_of(events: Sequence[Event]) -> dict[Slot, Escape]:
    found: dict[Buffer, Escape] = {}
    for event in events:
        for position, view in enumerate((*event.operands, *event.results)):
            buffer = buffer_of(view) if isinstance(view, MemRef) else None
            if not isinstance(view, MemRef) or not buffer or buffer.origin in (Origin.ARGUMENT, Origin.GLOBAL):
                continue
            is_whole = buffer.origin is Origin.FOREIGN and not buffer.flat
            layout = Layout.of(view) if is_whole else Layout.compact(numbers(buffer.shape))
            if event.state and len(found) < MOST_FOLLOWED:
                found.setdefault(buffer, Escape(buffer, layout, event, position))
    return {(number, buffer.element): escape for number, (buffer, escape) in enumerate(found.items())}


class Escaped:
    """The harness's record of escaped buffers: a global for each slot, which holds the start of the buffer."""

    def __init__(self, assembly: Assembly, runs: Sequence[dict[Slot, Escape]]) -> None:
        slots = dict.fromkeys(slot for run in runs for slot in run)
        self._variables = {slot: assembly.variable("escaped", MemRefType((), slot[1])) for slot in slots}

    def remember(
        self, body: Body, value: str, type: Type, position: int, rows: Sequence[tuple[dict[Slot, Escape], Event] | None]
    ) -> None:
        """Keeps an operand or a result, in the rows where a buffer escapes through it."""
        for slot, variable in self._variables.items():
            escapes = [row and row[0].get(slot) for row in rows]
            now = [
                bool(row and escape and escape.event is row[1] and escape.position == position)
                for row, escape in zip(rows, escapes, strict=True)
            ]
            if any(now) and isinstance(type, MemRefType):
                with body.nested(f"scf.if {body.pick(now, I1, 'escapes')}"):
                    body.store(variable, MemRefType((), slot[1]), parts_of(body, value, type)[0])

    def reach(self, body: Body, rows: Sequence[dict[Slot, Escape]]) -> Iterator[tuple[Slot, str]]:
        """Each buffer's cells; none in a row that lacks it."""
        for slot, variable in self._variables.items():
            if any(slot in row for row in rows):
                start = MemRefType((), slot[1])
                size = body.pick([row[slot].layout.reach if slot in row else 0 for row in rows])
                yield slot, inputs.cells_of(body, body.load(variable, start), start, size)
