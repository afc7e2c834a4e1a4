"""Guesses at which iteration of one nest does the work of an iteration of another."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from verifier.proving.kernel.loops.equations import linear_in
from verifier.proving.kernel.loops.induction import LONGEST_STRIDE
from verifier.semantics import Index, delinearize, linearize
from verifier.semantics.records import Scope
from verifier.terms import (
    INT,
    Symbol,
    Term,
    integer,
    linear_parts,
    postorder,
    product_of,
    substitute,
    substitute_all,
    sum_of,
    transform,
)
from verifier.terms.integers import factors_of

Read = tuple[object, Index]  # an array and a cell
Solution = dict[Symbol, Term]
TYPICAL_SIZE = 1007


def unwrapped_all(terms: Sequence[Term], over: Symbol | None = None) -> list[Term]:
    """As if no machine integer wrapped, or none that depends on `over`."""

    def bare(term: Term) -> Term:
        wraps = term.op == "wrap" or (term.op == "mod" and (term.args[1].known or 0) >= 1 << 32)
        return term.args[0] if wraps and (over is None or over in term.locals) else term

    return transform(terms, bare)


def unwrapped(term: Term, over: Symbol | None = None) -> Term:
    return unwrapped_all([term], over)[0]


def input_reads(value: Term) -> list[Read]:
    """The elements of arguments that a value depends on, outside any reduction."""
    inputs = (term for term in postorder([value]) if term.op == "apply" and term.args and not term.data.local)
    return [(term.data, tuple(unwrapped_all(term.args))) for term in inputs if not any(s.level for s in term.locals)]


def quotient(a: Term, b: Term) -> Term:
    """`a // b`, with the plain multiples of a symbolic `b` divided out."""
    offset, parts = linear_parts(b)
    if offset or len(parts) != 1:
        return a // b
    ((atom, scale),) = parts.items()
    whole = []
    for term, factor in linear_parts(a)[1].items():
        factors = factors_of(term)
        at = next((at for at, each in enumerate(factors) if each is atom), None)
        if at is not None and factor % scale == 0:
            whole.append(product_of([factor // scale, *factors[:at], *factors[at + 1 :]]))
    return sum_of(whole) + (a - sum_of(whole) * b) // b


def _settled(zeros: Sequence[Term], unknowns: Sequence[Symbol], known: Solution) -> Solution:
    """Solve each equation that has one unknown left."""
    known = dict(known)
    while True:
        for zero in substitute_all(zeros, known):
            left = [each for each in unknowns if each in zero.locals]
            if len(left) == 1 and (line := linear_in(zero, left[0])):
                known[left[0]] = quotient(-line[0], line[1])
                break
        else:
            return known


def _by_tiles(zeros: Sequence[Term], unknowns: Sequence[Symbol], known: Solution) -> Solution:
    """Where an equation has several unknowns, the one with the longest stride counts tiles."""
    while True:
        known, lines = _settled(zeros, unknowns, known), []
        for zero in substitute_all(zeros, known):
            left = [each for each in unknowns if each in zero.locals]
            for each in left:
                alone = substitute(_arms_with(zero, each), {other: integer(0) for other in left if other is not each})
                if line := linear_in(alone, each):
                    lines.append((each, *line))
        if not lines:
            return known
        each, start, step = max(lines, key=lambda line: (max(line[2].high, -line[2].low), -unknowns.index(line[0])))
        known[each] = quotient(-start, step)


def _arms_with(term: Term, unknown: Symbol) -> Term:
    def arm(each: Term) -> Term:
        arms = [arg for arg in each.args if unknown in arg.locals] if each.op in ("min", "max") else []
        return arms[0] if len(arms) == 1 else each

    return transform([term], arm)[0]


def tile_size(outer: Symbol, count: Term) -> Term:
    """Of a loop of `count` trips, inside the loop over tiles."""
    sums = (term for term in postorder([unwrapped(count)]) if term.sort is INT and outer in term.locals)
    steps = [line[1] for term in sums if (line := linear_in(term, outer)) and term is not outer()]
    return next((-step if step.high <= 0 or -step is count else step for step in steps), count)


def _unrolled(count: Term, index: Symbol, fewer: Term) -> Iterator[Term]:
    """The iterations out of `count` that a loop of `fewer` trips may do: a few at a time, or the last."""
    unknowns = {term.data for term in postorder([count, fewer]) if term.op == "apply"}
    many, few = substitute_all([count, fewer], dict.fromkeys(unknowns, integer(TYPICAL_SIZE)))
    if not (many.known and few.known) or (factor := many.known // few.known) > LONGEST_STRIDE:
        yield count - fewer + index()
    elif factor > 1:
        yield from (factor * index() + copy for copy in range(factor))


def _leftovers(source: Scope, target: Scope, known: Solution) -> Iterator[Solution]:
    """For indices that no subscript shows, as a time step is."""
    left = [(index, count) for index, count in source if index not in known]
    spare = [(index, count) for index, count in target if not any(index in term.locals for term in known.values())]
    values = [index() for index, _ in spare]
    if len(left) == len(spare) == 1 and left[0][1] is not spare[0][1]:
        yield from (known | {left[0][0]: at} for at in _unrolled(substitute(left[0][1], known), *spare[0]))
    if len(left) == 1 and not spare:  # it may have been coalesced with one that shows
        remainders = (term for term in postorder(known.values()) if term.op in ("mod", "rem"))
        yield from (known | {left[0][0]: term.args[0] // term.args[1]} for term in remainders)
    if not left:
        yield known
    elif len(spare) == len(left):
        yield known | {index: value for (index, _), value in zip(left, values, strict=True)}
    elif len(spare) == 2 * len(left):
        tiles = zip(left, spare, spare[len(left) :], strict=False)
        yield known | {x: tile() * tile_size(tile, count) + at() for (x, _), (tile, _), (at, count) in tiles}
    if len(left) == 1 and len(spare) <= 1:
        ((index, count),) = left
        yield known | {index: substitute(count, known) - (spare[0][1] - values[0] if spare else 1)}
        yield known | {index: sum_of(values)}


def images(source: Scope, target: Scope, source_reads: Sequence[Read], target_reads: Sequence[Read]) -> Iterator[Index]:
    """The source's indices, over the target's, at which both touch the same cells. The first reads are paired."""
    unknowns = [index for index, _ in source]

    def differences(a: Read, b: Read) -> list[Term]:
        return [x - y for x, y in zip(a[1], b[1], strict=True)]

    def search(zeros: list[Term], pending: Sequence[Read]) -> Iterator[Solution]:
        known = _settled(zeros, unknowns, {})
        if any(zero.known for zero in substitute_all(zeros, known)):
            return
        left = set(unknowns) - known.keys()
        pending = [read for read in pending if any(left & term.locals for term in read[1])]
        if not pending:
            if len(left) > 1 and len(target) == 1:
                yield dict(zip(unknowns, delinearize(target[0][0](), [count for _, count in source]), strict=True))
            if len(source) == len(target) and any(left & zero.locals for zero in zeros):
                same = {x: y() for (x, _), (y, _) in zip(source, target, strict=True)}
                yield same | known
                # A loop that has other trips may have been unrolled, while those around it stayed.
                kept = [x for (x, a), (_, b) in zip(source, target, strict=True) if substitute(a, same) is b]
                if 0 < len(left.difference(kept)) < len(left):
                    yield same | _settled(zeros, unknowns, {x: same[x] for x in kept} | known)
            yield from _leftovers(source, target, _by_tiles(zeros, unknowns, known))
            return
        partners = [read for read in target_reads if read[0] == pending[0][0]]
        for partner in partners:
            yield from search([*zeros, *differences(pending[0], partner)], pending[1:])
        if not partners:
            yield from search(zeros, pending[1:])

    for solution in search(differences(source_reads[0], target_reads[0]), source_reads[1:]):
        yield tuple([solution[index] for index in unknowns])


def _unclamped(count: Term) -> Term:
    """A trip count, as subscripts have it."""
    return next(arg for arg in count.args if arg.known != 0) if count.op == "max" else count


def preimage(target: Scope, image: Index, source: Scope) -> Index:
    """The target's indices, over the source's, at which `image` gives the source's."""
    unknowns = [index for index, _ in target]
    known = _by_tiles([unwrapped(at) - index() for at, (index, _) in zip(image, source, strict=True)], unknowns, {})
    for index in unknowns:
        if index not in known:  # it may run through several of the source's loops, which were coalesced
            joined = [each for at, each in zip(image, source, strict=True) if index in at.locals]
            known[index] = linearize([each() for each, _ in joined], [_unclamped(count) for _, count in joined])
    return tuple([known[index] for index in unknowns])
