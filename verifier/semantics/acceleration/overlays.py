"""Tensors and buffers that a long loop writes: plain numbers in a dict, over the contents from before."""

from __future__ import annotations

from collections.abc import Sequence

from verifier.semantics.environment import WIDEST_INTEGER
from verifier.semantics.execution import GiveUp
from verifier.semantics.values import Index, Patched, Scalar, Tensor, choose_lazily, same_index
from verifier.terms import BOOL, INT, TRUE, Constant, Sort, Symbol, Term, lift
from verifier.terms.python_code import Lookup

Cells = dict[tuple[Constant, ...], Constant | None]  # None is poison
LATEST_CELLS = 64


def any_value(name: str, sort: Sort) -> Symbol:
    """Stands for a value of any type of this sort."""
    limit = 1 << WIDEST_INTEGER
    return Symbol(name, sort, -limit, limit - 1) if sort is INT else Symbol(name, sort)


def sort_of(tensor: Tensor) -> Sort:
    if type(element := tensor.at([0] * tensor.rank)) is not Scalar:
        raise GiveUp("an element has several parts")
    return element.bits.sort


class Overlay(Tensor):
    """With `changing`, its elements stay symbolic, and compiled code reads the cells through `lookups`."""

    __slots__ = ("base", "cells", "lookups", "sort", "written")

    def __init__(self, base: Tensor, cells: Cells, *, changing: bool = False) -> None:
        self.base, self.cells = base, cells
        self.sort: Sort = base.sort if isinstance(base, Overlay) else sort_of(base)
        written, bits, poison = Symbol("written", BOOL), any_value("cell", self.sort), Symbol("poison", BOOL)
        zero, get = 0 if self.sort is INT else 0.0, cells.get
        self.written = written
        self.lookups: dict[Symbol, Lookup] = {
            written: cells.__contains__,
            bits: lambda cell: zero if (value := get(cell)) is None else value,
            poison: lambda cell: get(cell, zero) is None,
        }
        for symbol, lookup in () if changing else self.lookups.items():
            symbol.meaning = lookup
        super().__init__(
            base.shape,
            lambda at: choose_lazily(written(*at), lambda: Scalar(bits(*at), poison(*at)), lambda: base.at(at)),
        )

    def written_cells(self) -> list[tuple[int, ...]]:
        latest = zip(reversed(self.cells), range(LATEST_CELLS), strict=False)
        return [tuple(map(int, cell)) for cell, _ in latest]


def overlaid(base: Tensor, cells: Cells) -> Tensor:
    """Layers of like size are merged, so that few remain and each cell is copied seldom."""
    while isinstance(base, Overlay) and len(base.cells) <= 2 * len(cells):
        cells, base = base.cells | cells, base.base
    return Overlay(base, cells) if cells else base


def compacted(tensor: Tensor) -> Tensor:
    """The same contents, where a read at a symbolic index does not list every earlier write."""
    if not isinstance(tensor, Patched):
        return tensor
    sort_of(tensor)
    cells: Cells = {}
    for cell, value in tensor.writes():
        if not (value.poison.is_constant and value.bits.is_constant):
            raise GiveUp("a cell is not constant")
        cells[cell] = None if value.poison is TRUE else value.bits.data
    return overlaid(compacted(tensor.base), cells)


def cells_to_compare(source: Tensor, target: Tensor) -> list[tuple[int, ...]]:
    """The written cells of two large tensors, but for those where long loops left the same number in both."""
    ours, theirs = _passed_cells(source), _passed_cells(target)
    if ours == theirs:
        unlike = []
    else:
        unlike = [cell for cell, value in ours.items() if theirs.get(cell, "unwritten") != value]
        unlike += [cell for cell in theirs if cell not in ours]
    return [*source.written_cells(), *target.written_cells(), *unlike]  # type: ignore[list-item]


def _passed_cells(tensor: Tensor) -> Cells:
    layers = []
    while isinstance(tensor, Overlay | Patched):
        layers += [tensor.cells] if isinstance(tensor, Overlay) else []
        tensor = tensor.base
    merged: Cells = {}
    for cells in reversed(layers):
        merged.update(cells)
    return merged


class Recording(Tensor):
    """Contents during one symbolic iteration, with the writes since its start."""

    __slots__ = ("start", "writes")

    def __init__(
        self, start: Overlay, earlier: Recording | None = None, write: tuple[Term, Index, Scalar] | None = None
    ) -> None:
        self.start = start
        self.writes: tuple[tuple[Term, Index, Scalar], ...] = (*earlier.writes, write) if earlier and write else ()

        def element(at: Index) -> Scalar:
            if earlier is None or write is None:
                return start.at(at)
            when, cell, value = write
            return choose_lazily(when & same_index(at, cell), lambda: value, lambda: earlier.at(at))

        super().__init__(start.shape, element)

    def updated(self, index: Sequence[Term | int], value: Scalar, when: Term = TRUE) -> Tensor:
        return Recording(self.start, self, (when, tuple(map(lift, index)), value))
