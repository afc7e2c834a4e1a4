"""The first difference between two runs on arrays that no order, fusion or library explains."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from verifier.errors import Unsupported
from verifier.proving.counterexamples.arrays.enclosures import Array, Discrete, Enclosure, Floats
from verifier.proving.counterexamples.arrays.evaluation import evaluate
from verifier.proving.counterexamples.arrays.reductions import padded
from verifier.proving.counterexamples.arrays.runs import ArrayRuns, Probe
from verifier.proving.counterexamples.differences import Comparison, Difference, Replay
from verifier.results import Kind, Witness
from verifier.semantics import Scalar, Tensor, terms_of, with_terms
from verifier.semantics.execution import GiveUp
from verifier.semantics.records import Ending
from verifier.terms import FALSE, TRUE, Constant, FloatFormat, Symbol, Term, constant, postorder
from verifier.terms.substitution import rebuild

MARGIN = 2  # times the error bounds, by which two floats must lie apart
LIBRARY_MARGIN = 0.01  # and by this share of their size, where a library function is used


def compare(runs: ArrayRuns, witness: Witness, keeps_all: bool = False) -> Replay:
    """The replay on the witness's elements. With `keeps_all`, showing any of its tensors costs nothing more."""
    found = _compared(runs, witness, keeps_all)
    excused = found.approximation(found.difference) if found.difference else ""
    return replace(found, difference=None, excused=excused) if excused else found


def _compared(runs: ArrayRuns, witness: Witness, keeps_all: bool) -> Replay:
    found, values = Replay(runs.source, runs.target, None, None), _Values(runs, witness, keeps_all)
    found.reveal = values.reveal
    of_source, of_target = runs.hazards
    probed = [table for probe in runs.probes for table in (probe.when, *probe.source, *probe.target)]
    known = values.of([*[reached for _, reached in (*of_source, *of_target)], *probed])
    if any(known[reached].value or known[reached].doubt for _, reached in of_source):
        return found
    words = Comparison(found, runs.env)
    if stops := [(hazard, known[at]) for hazard, at in of_target if known[at].value or known[at].doubt]:
        # Closed forms are exact until a run ends, so one of these happens, and it need not be the first.
        if all(hazard.ending in (Ending.UNDEFINED, Ending.RACE) and not each.doubt for hazard, each in stops):
            found.target_hazard = stops[0][0]
            found.difference = words.ending(stops[0][0])
        return found
    for probe in runs.probes:
        if known[probe.when].value and not known[probe.when].doubt:
            with np.errstate(all="ignore"):
                difference = _difference(probe, known, words, LIBRARY_MARGIN * runs.uses_library)
            if difference and difference.kind is not Kind.MORE_POISON:
                return replace(found, difference=difference)
            found.difference = found.difference or difference
    return found


def _apart(a: Enclosure, b: Enclosure, share: float) -> Array:
    """Above zero where they surely differ, and the higher, the more plainly."""
    if isinstance(a, Discrete) or isinstance(b, Discrete):
        return (np.asarray(a.value != b.value, bool) & ~a.doubt & ~b.doubt) * 1.0
    gap, reach = np.abs(a.value - b.value), a.radius + b.radius
    size = np.maximum(np.abs(a.value), np.abs(b.value))
    is_special = np.isfinite(a.value) != np.isfinite(b.value)
    differs = (reach < np.inf) & (is_special | (gap > MARGIN * reach + share * size * (reach > 0)))
    return np.where(differs, np.where(is_special | (reach == 0), np.inf, gap / reach), 0)


def _difference(probe: Probe, known: dict[Symbol, Any], words: Comparison, share: float) -> Difference | None:
    (a, a_poison), (b, b_poison) = ([known[each] for each in side] for side in (probe.source, probe.target))
    counts, is_sure = ~a_poison.value & ~a_poison.doubt, ~b_poison.doubt
    wrong = Kind.WRONG_MEMORY if probe.seen.buffer else Kind.WRONG_VALUE
    for kind, scores in (
        (wrong, np.where(counts & is_sure & ~b_poison.value, _apart(a, b, share), 0)),
        (Kind.MORE_POISON, counts & is_sure & b_poison.value),
    ):
        if np.any(scores):
            scores = padded(scores, len(probe.shape))
            cell = tuple(map(int, np.unravel_index(np.argmax(scores), scores.shape)))
            ours = Scalar(constant(_at(a.value, cell), probe.source[0].sort))
            theirs = Scalar(constant(_at(b.value, cell), probe.target[0].sort), FALSE if kind is wrong else TRUE)
            seen = probe.seen if probe.is_whole else replace(probe.seen, type=None)
            found = words.described(kind, seen, cell if isinstance(seen.source, Tensor) else None, ours, theirs)
            error = _at(np.maximum(a.radius, b.radius), cell) if isinstance(a, Floats) and kind is wrong else 0
            return replace(found, words=f"{found.words}, give or take {error:.1g} for rounding") if error else found
    return None


def _at(array: Array, cell: tuple[Any, ...]) -> Any:
    array = padded(array, len(cell))
    return array[tuple(min(max(at, 0), size - 1) for at, size in zip(cell, array.shape, strict=True))]


class _Values:
    """The tables' enclosures on one input, and their nominal values, which are for showing."""

    def __init__(self, runs: ArrayRuns, witness: Witness, keeps_all: bool) -> None:
        self._runs, self._witness, self._keeps_all = runs, witness, keeps_all
        self._kept: dict[Symbol, Array] = {}

    def of(self, tables: Iterable[Symbol]) -> dict[Symbol, Any]:
        wanted = dict.fromkeys(tables)
        shown = {read for each in wanted for read in (each, *self._runs.tables.of[each].reads)}
        found = {}
        for symbol, each in evaluate(self._runs.tables, list(wanted), self._witness):
            if symbol in wanted:
                found[symbol] = each
            if self._keeps_all or symbol in shown:
                is_narrow = isinstance(symbol.sort, FloatFormat) and symbol.sort.width <= 32
                with np.errstate(all="ignore"):
                    self._kept[symbol] = np.asarray(each.value, np.float32) if is_narrow else each.value
        return found

    def _element(self, table: Symbol, index: tuple[Constant, ...]) -> Constant:
        if table not in self._kept:
            try:
                self.of([table])
            except GiveUp as error:
                raise Unsupported(f"a tensor that is too dear to show: {error}") from error
        value: Constant = _at(self._kept[table], index)
        return value

    def reveal(self) -> None:
        """Give each table and input a meaning, so that an element at a constant index is a constant."""
        runs = self._runs
        runs.env.read_elements(self._witness)
        for table in runs.tables.of:
            table.meaning = partial(self._element, table)
        for outcome in (runs.source, runs.target):
            outcome.results = outcome.results and list(map(_changed(_nominal), outcome.results))


def _changed(change: Callable[[Term], Term]) -> Callable[[Any], Any]:
    def part(value: Scalar) -> Scalar:
        return with_terms(value, list(map(change, terms_of(value))))

    return lambda value: value.map(part) if isinstance(value, Scalar | Tensor) else value


def _nominal(root: Term) -> Term:
    """A term that was made before its tables had meanings, worked out in the order in which it is written."""
    done: dict[Term, Term] = {}
    for term in postorder([root]):
        args = [done[arg] for arg in term.args]
        done[term] = (
            term.data(*args) if term.op == "apply" else args[-1] if term.op == "fastmath" else rebuild(term, args)
        )
    return done[root]
