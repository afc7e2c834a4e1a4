"""Where two programs first part: the earliest pieces without a match on which an open obligation depends."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from verifier.ir import Operation
from verifier.proving.kernel.definitions import Cut
from verifier.proving.kernel.loops.equations import Loop
from verifier.proving.kernel.simulation import Simulation
from verifier.terms import Symbol, Term, postorder


def first_unmatched(simulation: Simulation, broken: Term) -> tuple[Operation, Operation] | None:
    """An op of the source and one of the target, if each side has one."""
    matched = {symbol for term in simulation.matches for symbol in _symbols([term])}
    source = _earliest(simulation.source_pieces, broken, matched)
    target = _earliest(simulation.target_pieces, broken, simulation.known)
    return (source, target) if source and target else None


def has_unmatched_loop(simulation: Simulation) -> bool:
    nests = [piece for piece in simulation.target_pieces if not isinstance(piece, Cut)]
    return any(each.recurrence not in simulation.known for nest in nests for each in nest[-1].recurring)


def _symbols(terms: Sequence[Term]) -> set[Symbol]:
    return {term.data for term in postorder(terms) if term.op == "apply"}


def _earliest(pieces: Sequence[Cut | list[Loop]], broken: Term, matched: Collection[Symbol]) -> Operation | None:
    needed, found = _symbols([broken]), None
    for piece in reversed(pieces):
        if isinstance(piece, Cut):
            op, made = piece.op, [(each.symbol, [each.body]) for each in piece.definitions]
        else:
            op, terms = piece[-1].op, [term for loop in piece for term in loop.terms()]
            made = [(each.recurrence, terms) for each in piece[-1].variables if each.recurrence]
        for symbol, terms in made:
            if symbol in needed and symbol not in matched:
                needed |= _symbols(terms)
                found = op
    return found
