"""Nests whose equations are the same but for names have the same solutions. That needs no solver."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from verifier.proving.loops.model import Loop, Track
from verifier.terms import Replacement, Symbol, Term, substitute_all


def _nest(top: Loop, loops: Sequence[Loop]) -> list[Loop]:
    nest = [top]
    for loop in nest:
        nest += [other for other in loops if other.parent is loop and is_open(other, loops)]
    return nest


def is_open(loop: Loop, loops: Sequence[Loop]) -> bool:
    """Whether it, or a loop inside it, has an unknown that stands for a solution or a trip count."""
    inside = any(is_open(other, loops) for other in loops if other.parent is loop)
    return inside or loop.again is not None or any(track.recurrence for track in loop.tracks)


def _recurring(loop: Loop) -> list[Track]:
    return [track for track in loop.tracks if track.recurrence]


def _kind(track: Track) -> tuple[object, ...]:
    assert track.recurrence is not None
    return track.head.sort, track.recurrence.low, track.recurrence.high, len(track.cells), track.is_clock


def _equations(loop: Loop) -> list[Term]:
    of_tracks = [term for track in _recurring(loop) for term in (track.initial, track.next)]
    return [loop.trips, *([] if loop.again is None else [loop.again]), *of_tracks]


def _variables(loop: Loop) -> Iterator[Symbol]:
    yield from (*loop.outer_indices, loop.index)
    yield from (cell for track in _recurring(loop) for cell in track.cells)


def _renaming(theirs: list[Loop], ours: list[Loop], known: dict[Symbol, Replacement]) -> dict[Symbol, Symbol] | None:
    if len(theirs) != len(ours):
        return None
    unknowns: dict[Symbol, Symbol] = {}
    for a, b in zip(theirs, ours, strict=True):
        shapes = [(len(each.outer), each.again is None, [*map(_kind, _recurring(each))]) for each in (a, b)]
        if shapes[0] != shapes[1]:
            return None
        pairs = ((x.recurrence, y.recurrence) for x, y in zip(_recurring(a), _recurring(b), strict=True))
        unknowns |= {x: y for x, y in pairs if x and y}
        if a.again is not None:
            unknowns[a.trips.data] = b.trips.data
    for a, b in zip(theirs, ours, strict=True):
        variables = dict(zip(_variables(a), _variables(b), strict=True))
        if any((x.low, x.high) != (y.low, y.high) for x, y in variables.items()):
            return None
        renamed = substitute_all(_equations(a), {**known, **unknowns, **{x: y() for x, y in variables.items()}})
        if any(x is not y for x, y in zip(renamed, _equations(b), strict=True)):
            return None
    return unknowns


def in_lockstep(
    top: Loop, target: Sequence[Loop], source: Sequence[Loop], known: dict[Symbol, Replacement]
) -> tuple[Loop, dict[Symbol, Symbol]] | None:
    """The source's nest that is the target's, and its unknowns. `known` replaces those of earlier nests."""
    theirs = _nest(top, target)
    for other in source:
        if other.parent is None and (renaming := _renaming(theirs, _nest(other, source), known)) is not None:
            return other, renaming
    return None
