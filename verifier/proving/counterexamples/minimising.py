"""Making a counterexample small and plain, one unknown at a time."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from contextlib import suppress

from verifier.proving.counterexamples.bounded_check import unroll
from verifier.proving.counterexamples.needs import is_disputable, largest_number
from verifier.proving.counterexamples.sampling import Sampler, Style
from verifier.proving.counterexamples.search import READABLE, Search
from verifier.results import Role, Unknown, Witness
from verifier.terms import Constant, clock
from verifier.terms.clock import OutOfTime

MOST_ENTRIES = 60  # of one table


def minimise(search: Search) -> None:
    """Replace the search's counterexample with a smaller one of the same kind."""
    assert search.best is not None
    if search.best.witness.on_arrays:
        return  # its search has thinned it out
    if largest_number(search.best.witness) > READABLE:
        # Shrinking moves one unknown at a time, and may be stuck where a fresh start is not.
        search.wants_small = True
        with clock.within(clock.left() / 6):
            search.sample((Style.SMALL, Style.PLAIN) * 8, 1000)
        with suppress(OutOfTime), clock.within(clock.left() / 3):
            if not search.is_settled:
                unroll(search, 2)
    best = search.best

    def still_fails(witness: Witness) -> bool:
        found = search.replay(witness, Sampler(0, Style.PLAIN, after=_largest_element(witness)), best.ops)
        if not found or found.difference.kind is not best.difference.kind or is_disputable(found) > is_disputable(best):
            return False
        if found.source_gives_poison > best.source_gives_poison:
            return False
        search.best = found
        return True

    shrink(best.witness, still_fails)


def _largest_element(witness: Witness) -> int:
    """Among the plain ones, so that those which are made up anew differ from them."""
    elements = (x for unknown, table in witness.tables.items() if () not in table for x in table.values())
    return int(max((x for x in elements if 0 < x <= 9), default=0))


def size(value: Constant) -> float:
    if isinstance(value, float):
        return abs(value) + (not value.is_integer()) * 10 if math.isfinite(value) else math.inf
    return abs(value) + (value < 0) / 2


def _smaller(value: Constant, is_size: bool) -> Iterator[Constant]:
    if isinstance(value, bool):
        candidates: list[Constant] = [False]
    elif isinstance(value, float):
        candidates = [1.0, 2.0, -1.0, 0.0, *([float(round(value))] if abs(value) < 256 else [])]
    else:
        sign, bits = (-1 if value < 0 else 1), abs(value).bit_length()
        powers = [sign << n for n in (7, 8, 15, 16, 31, 32, bits - 1) if 2 < n < bits]
        candidates = [*((1, 2, 3) if is_size else (0, 1, -1, 2, 3)), *powers, int(value / 2), value - sign]
    return (each for each in dict.fromkeys(candidates) if size(each) < size(value) and not (is_size and each == 0))


def shrink(witness: Witness, still_fails: Callable[[Witness], bool]) -> Witness:
    """`still_fails` may complete the witness that it is given."""

    def accept(candidate: Witness) -> bool:
        nonlocal witness
        if clock.left() and still_fails(candidate):
            witness = candidate
            return True
        return False

    def simplify(name: Unknown, key: tuple[int | str, ...]) -> bool:
        improved = False
        for _ in range(8):
            for value in (
                _smaller(witness.tables[name][key], name.role is Role.SIZE)
                if key in witness.tables.get(name, ())
                else ()
            ):
                candidate = witness.copy()
                candidate.tables[name][key] = value
                if accept(candidate):
                    improved = True
                    break
            else:
                break
        return improved

    def shrink_scalars() -> None:
        # Sizes that must stay equal can only shrink together.
        for value in {
            table[()] for table in witness.tables.values() if () in table and type(table[()]) is int and table[()] > 1
        }:
            for smaller in (1, 2)[: int(value) - 1]:
                candidate = witness.copy()
                alike = [
                    table for table in candidate.tables.values() if type(table.get(())) is int and table[()] == value
                ]
                for table in alike:
                    table[()] = smaller
                if len(alike) < 2 or accept(candidate):
                    break
        for _ in range(3):
            if not [name for name in list(witness.tables) if () in witness.tables[name] and simplify(name, ())]:
                break

    shrink_scalars()
    # What is dropped is made up again: distinct small elements, and nothing that the run no longer reads.
    functions = [name for name, table in witness.tables.items() if () not in table]
    if not accept(witness.copy(without=functions)):
        for name in functions:
            if not accept(witness.copy(without=[name])):
                for key, value in list(witness.tables.get(name, {}).items())[:MOST_ENTRIES]:
                    if value is True or size(value) > 9:
                        simplify(name, key)
    shrink_scalars()
    return witness
