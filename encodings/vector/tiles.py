"""A vector with a part replaced."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from verifier.semantics import Index, Scalar, Tensor, choose_lazily, in_range, known_values
from verifier.terms import Term, all_of, lift


def with_part(dest: Tensor, offsets: Sequence[Term | int], part: Tensor) -> Tensor:
    """`part` lies along the last dimensions. A chain of equal parts on a grid is read in constant time."""
    start, sizes = known_values([lift(offset) for offset in offsets]), known_values(part.shape)
    if start is not None and sizes is not None:
        tile = (1,) * (dest.rank - part.rank) + sizes
        if all(offset % size == 0 for offset, size in zip(start, tile, strict=True)):
            if isinstance(dest, _Tiled) and dest.tile == tile:
                return _Tiled(dest.base, tile, {**dest.tiles, start: part})
            return _Tiled(dest, tile, {start: part})
    return Tensor(dest.shape, lambda at: _read_over(partial(dest.at, at), offsets, part, at))


def _read_over(beneath: Callable[[], Scalar], offsets: Sequence[Term | int], part: Tensor, at: Index) -> Scalar:
    moved = [lane - offset for lane, offset in zip(at, offsets, strict=True)]
    depth = len(at) - part.rank
    inside = all_of(lane == 0 for lane in moved[:depth]) & in_range(moved[depth:], part.shape)
    return choose_lazily(inside, lambda: part.at(moved[depth:]), beneath)


class _Tiled(Tensor):
    __slots__ = ("base", "tile", "tiles")

    def __init__(self, base: Tensor, tile: tuple[int, ...], tiles: dict[tuple[int, ...], Tensor]) -> None:
        super().__init__(base.shape, self._read)
        self.base, self.tile, self.tiles = base, tile, tiles

    def _read(self, at: Index) -> Scalar:
        if (cell := known_values(at)) is not None:
            start = tuple([lane - lane % size for lane, size in zip(cell, self.tile, strict=True)])
            beneath = partial(self.base.at, at)
            return _read_over(beneath, start, self.tiles[start], at) if start in self.tiles else beneath()
        found = self.base.at(at)
        for start, part in self.tiles.items():
            found = _read_over(lambda: found, start, part, at)  # noqa: B023
        return found
