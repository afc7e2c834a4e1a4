"""Run-time values as short text, and as grids."""

from __future__ import annotations

import json
import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from verifier.explaining.model import Grid
from verifier.ir import ShapedType, Type
from verifier.semantics.environment import Environment
from verifier.semantics.json_values import elements_in, to_json
from verifier.semantics.records import State
from verifier.semantics.small_floats import as_numbers
from verifier.semantics.values import Scalar, Tensor, known_values, positions
from verifier.semantics.views import MemRef, NeedsFlatMemory, Value
from verifier.terms import FALSE, TRUE, integer

INLINE_ELEMENTS = 8
GRID_SIDE = 8
SEARCHED_ELEMENTS = 1024

Cell = tuple[int, ...]


@dataclass(frozen=True)
class Seen:
    """A value at one moment of a replay."""

    env: Environment
    value: Value
    type: Type
    state: State

    @property
    def tensor(self) -> Tensor | None:
        """The elements, if it has any that can be read."""
        if isinstance(self.value, MemRef):
            readable = any(p.when is TRUE and ("contents", p.buffer.store) in self.state for p in self.value.places)
            if not readable or self.value.poison is not FALSE:
                return None
            try:  # a view that the run never read may be beyond its model of memory
                for place in self.value.places:
                    self.value.cell(place, (integer(0),) * self.value.rank)
            except NeedsFlatMemory:
                return None
            return elements_in(self.state, self.value)
        return self.value if isinstance(self.value, Tensor) else None

    @property
    def shape(self) -> Cell:
        return () if isinstance(self.value, Scalar) else known_values(self.value.shape) or ()

    def __str__(self) -> str:
        if isinstance(self.value, Scalar):
            return self._whole()
        if self.tensor is None:
            return "a memref" if isinstance(self.value, MemRef) and self.value.poison is FALSE else "poison"
        if 0 < math.prod(self.shape) <= INLINE_ELEMENTS:
            return self._whole()
        first = [self.cell(cell) for cell in islice(self.cells(), 3)]
        return f"{'x'.join(map(str, self.shape))} [{', '.join([*first, '...'] if first else [])}]"

    def _whole(self) -> str:
        value = as_numbers(to_json(self.env, self.value, self.type, self.state), str(self.type))
        return json.dumps(value).replace('"', "")

    def cells(self) -> Iterator[Cell]:
        """The first few indices, in row-major order."""
        capped = Tensor.splat([min(size, SEARCHED_ELEMENTS) for size in self.shape], Scalar(FALSE)).shape
        return (known_values(index) or () for index in islice(positions(capped), SEARCHED_ELEMENTS))

    def element(self, cell: Cell | None) -> Scalar | None:
        if isinstance(self.value, Scalar):
            return self.value
        tensor, shape = self.tensor, self.shape
        if tensor is None or cell is None or len(cell) != len(shape):
            return None
        return tensor.at(cell) if all(0 <= at < size for at, size in zip(cell, shape, strict=True)) else None

    def cell(self, cell: Cell) -> str:
        element, model = self.element(cell), self.env.model(self.type)
        return str(Seen(self.env, element, model.element, {})) if element and isinstance(model, ShapedType) else ""

    def holds_poison(self, hint: Cell | None = None) -> bool:
        if isinstance(self.value, Scalar | MemRef) and self.value.poison is TRUE:
            return True
        elements = map(self.element, [hint, *self.cells()] if self.tensor else [])
        return any(part.poison is TRUE for element in elements if element for part in element.parts)


def _is_wrong(source: str, target: str) -> bool:
    return source != target and not (source == "poison" and target)


def grid_of(title: str, source: Seen, target: Seen, focus: Cell | None = None) -> Grid | None:
    """The window that holds `focus`, or else the first wrong cell. None where no cell is seen to be wrong."""
    if source.tensor is None or target.tensor is None or not 0 < len(source.shape) == len(target.shape):
        return None
    cells = (cell for side in (source, target) for cell in side.cells())
    focus = focus or next((cell for cell in cells if _is_wrong(source.cell(cell), target.cell(cell))), None)
    shape = tuple(map(max, source.shape, target.shape))
    if focus is None or len(focus) != len(shape):
        return None

    def window(dimension: int) -> range:
        start = focus[dimension] - focus[dimension] % GRID_SIDE
        return range(start, min(start + GRID_SIDE, shape[dimension]))

    columns = window(-1)
    rows: list[Cell] = [(*focus[:-2], row) for row in window(-2)] if len(shape) > 1 else [()]
    ours, theirs = ([[side.cell((*row, at)) for at in columns] for row in rows] for side in (source, target))
    return Grid(
        title,
        [f"[{', '.join([*map(str, row), ':'])}]" for row in rows],
        list(map(str, columns)),
        ours,
        theirs,
        [list(map(_is_wrong, a, b)) for a, b in zip(ours, theirs, strict=True)],
        whole=len(rows) * len(columns) == math.prod(shape),
    )
