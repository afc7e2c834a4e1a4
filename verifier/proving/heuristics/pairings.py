"""Guesses at which store, read or operand of the source each of the target's stands for."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Sequence

from verifier.proving.heuristics.iterations import Read, images, input_reads, preimage, unwrapped_all
from verifier.proving.kernel.fastmath import FastmathRule
from verifier.proving.kernel.loops.accesses import Instance, Statement
from verifier.proving.kernel.loops.mappings import AccessMapping, Candidate, Pairings, Reads, as_the_source
from verifier.semantics import same_index, terms_of
from verifier.terms import TRUE, Term
from verifier.terms.clock import check_time

MOST_IMAGES = 24  # for one pair of statements
MOST_CANDIDATES = 4  # for one statement of the target


def statements(
    target: Statement, sources: Sequence[Statement], reads_in: Reads, earlier: Sequence[AccessMapping]
) -> Iterable[Candidate]:
    """First those whose values look alike, and among them those that are not yet taken."""
    own, cells = target.at(target.indices).value, _cells(target, reads_in)
    made, ranked = reads_in(*terms_of(own)), []
    for source in sources:
        taken = [each.source.indices for each in earlier if each.source.statement is source]
        touched = _cells(source, reads_in)
        is_unrelated = {array for array, _ in touched} != {array for array, _ in cells}
        for image in itertools.islice(images(source.scope, target.scope, touched, cells), MOST_IMAGES):
            check_time()
            instance = source.at(image)
            value = instance.value
            candidates = reads_in(*terms_of(value))
            if len(partners := reads(made, candidates)) < len(made):
                continue
            seen = as_the_source(
                terms_of(own)[::2], [AccessMapping(a, candidates[b]) for a, b in zip(made, partners, strict=True)]
            )
            pairs = zip(terms_of(value)[::2], seen, strict=True)
            differs = any(FastmathRule().permits(*unwrapped_all(pair)) is not TRUE for pair in pairs)
            repeats = any(same_index(image, other) is TRUE for other in taken if image)
            rank = differs, is_unrelated, _distance(instance.cell, target.cell), repeats, bool(taken)
            ranked.append((rank, source, image))
    ranked.sort(key=lambda each: each[0])
    unique = {(source, *[at.id for at in image]): (source, image) for _, source, image in ranked}
    return itertools.islice(unique.values(), MOST_CANDIDATES)


def reads(made: Sequence[Instance], candidates: Sequence[Instance]) -> list[int]:
    """The nearest read of the same buffer, until one has none. Of equal candidates, the first goes with the first."""
    queue, partners = list(range(len(candidates))), []
    for read in made:
        alike = [at for at in queue if candidates[at].statement.array == read.statement.array]
        if not alike:
            break
        partners.append(min(alike, key=lambda at: _distance(candidates[at].cell, read.cell)))
        queue.append(queue.pop(queue.index(partners[-1])))
    return partners


def _cells(statement: Statement, reads_in: Reads) -> list[Read]:
    """The cell that a store writes, and then those that its value depends on."""
    assert statement.value is not None
    touched = [statement.at(statement.indices), *reads_in(*terms_of(statement.value))]
    cells: list[Read] = [(each.statement.array, tuple(unwrapped_all(each.cell))) for each in touched]
    return cells + [read for part in statement.value.parts for read in input_reads(part.bits)]


def _distance(a: Sequence[Term], b: Sequence[Term]) -> int:
    return sum(2 if (x - y).known else x is not y for x, y in zip(unwrapped_all(a), unwrapped_all(b), strict=True))


PAIRINGS = Pairings(statements, reads, preimage)
