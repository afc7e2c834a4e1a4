"""Making a counterexample small and plain, one unknown at a time."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import replace

from verifier.proving.kernel.refinement import CELL
from verifier.results import Witness
from verifier.terms import Constant, clock

MOST_ENTRIES = 60  # of one table


def copy_of(witness: Witness) -> Witness:
    return replace(witness, tables={name: dict(table) for name, table in witness.tables.items()})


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


def shrink(witness: Witness, still_fails: Callable[[Witness], bool], deadline: float) -> Witness:
    """`still_fails` may complete the witness that it is given."""

    def accept(candidate: Witness) -> bool:
        nonlocal witness
        if clock.now() < deadline and still_fails(candidate):
            witness = candidate
            return True
        return False

    def simplify(name: str, key: tuple[int | str, ...]) -> bool:
        improved = False
        for _ in range(8):
            for value in (
                _smaller(witness.tables[name][key], ".dim" in name) if key in witness.tables.get(name, ()) else ()
            ):
                candidate = copy_of(witness)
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
                candidate = copy_of(witness)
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
    functions = [name for name, table in witness.tables.items() if () not in table and not name.startswith(CELL)]
    if not accept(
        replace(witness, tables={name: dict(t) for name, t in witness.tables.items() if name not in functions})
    ):
        for name in functions:
            if not accept(
                replace(witness, tables={other: dict(t) for other, t in witness.tables.items() if other != name})
            ):
                for key, value in list(witness.tables.get(name, {}).items())[:MOST_ENTRIES]:
                    if value is True or size(value) > 9:
                        simplify(name, key)
    shrink_scalars()
    return witness
