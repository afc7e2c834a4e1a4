"""The kernel checks every guess: with heuristics that guess wrongly, no near miss is proved."""

from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import pytest

from verifier.options import Options
from verifier.proving import Pair
from verifier.proving.heuristics import closed_forms, invariants, pairings
from verifier.proving.heuristics.iterations import tile_size
from verifier.proving.kernel.loops.induction import Alignment, Induction, Invariant, Placement, by_induction
from verifier.proving.kernel.loops.permutation import by_permutation
from verifier.proving.kernel.loops.reductions import by_reductions
from verifier.proving.kernel.loops.solving import AsFlag, AsFolds
from verifier.proving.kernel.loops.summaries import Heuristics, summarised
from verifier.semantics import Dialects
from verifier.semantics.execution import GiveUp
from verifier.smt import Solver
from verifier.terms import INT, integer, ite, maximum, substitute, substitute_all
from verifier.terms.clock import metered

SECONDS = 30  # of work; running out raises, and fails the test
HONEST = Heuristics(closed_forms.ALL, closed_forms.trip_counts, unrolled=1)


@cache
def module(name):
    return Dialects.load().parse((Path(__file__).with_name("pairs") / f"{name}.mlir").read_text(), name)


def near_misses(*files):
    for name in files:
        text = (Path(__file__).with_name("pairs") / f"{name}.mlir").read_text()
        for variant in text.split("// wrong")[1:]:
            yield name, variant.split("@")[1].split("(")[0]


def proved(rule, files):
    found = []
    for name, variant in near_misses(*files):
        pair, solver = Pair(module(name), module(name), "source", variant), Solver(Options())
        with metered(SECONDS):
            try:
                proof = rule(pair, pair.env(Options(), flat=False, aliased=False), solver)
            except GiveUp:
                continue
            found += [f"{name}/{variant}"] * proof.discharge(solver, SECONDS, lambda _: True, quick=True)
    return found


def with_count(change):
    def changed(loop, group):
        for strategy in closed_forms.ALL:
            for guess in strategy(loop, group):
                if isinstance(guess, list):
                    yield substitute_all(guess, {loop.iterations: change(loop)})

    return changed


def never_changes(loop, group):
    yield [x.initial for x in group]


def always_zero(loop, group):
    yield [integer(0) if x.phi.sort is INT else x.initial for x in group]


def swapped(loop, group):
    for other in reversed(loop.variables):
        if other.solution is not None:
            yield [other.solution for _ in group]


def only_in_this_iteration(loop, group):
    """It starts right, and the iteration that is checked takes it to its next value."""
    once = substitute_all([x.next for x in group], {x.phi: x.replacement(x.initial) for x in group})
    yield [ite(loop.iterations() == loop.index() + 1, new, x.initial) for x, new in zip(group, once, strict=True)]


def every_rule(loop, group):
    yield from (AsFlag(), *[AsFolds(integer(size)) for size in (1, 2, 3, 4, 8)], AsFolds())


@pytest.mark.parametrize(
    "strategy",
    [
        pytest.param(with_count(lambda loop: maximum(loop.iterations() - 1, 0)), id="one short"),
        pytest.param(with_count(lambda loop: loop.trips), id="always the end"),
        never_changes,
        always_zero,
        swapped,
        every_rule,
    ],
)
def test_wrong_closed_forms(strategy):
    rule = partial(by_induction, heuristics=replace(HONEST, closed_forms=[strategy]), align=lambda _: [])
    files = "counter", "last_value", "tensor_shift", "prefix_sum", "tiles_with_gaps", "uneven_cycle", "counted_calls"
    assert proved(rule, files) == []


def one_call_in_each_iteration(loop, group):
    """Right until the run is undefined."""
    yield [x.initial + loop.iterations() for x in group]


def tiles_that_may_be_negative(loop, group):
    """Right wherever the loop is reached."""
    (x,), n = group, loop.iterations()
    step = x.next - x.current
    yield [x.initial + ite(n > 0, (n - 1) * tile_size(loop.index, step) + substitute(step, {loop.index: n - 1}), 0)]


@pytest.mark.parametrize(
    ("strategy", "file"),
    [(one_call_in_each_iteration, "calls_before_undefined"), (tiles_that_may_be_negative, "guarded_tiles")],
)
def test_wrong_clocks(strategy, file):
    heuristics = replace(HONEST, closed_forms=[closed_forms.affine_induction, strategy])
    assert proved(partial(by_induction, heuristics=heuristics, align=invariants.alignment), [file]) == []


def test_a_closed_form_may_not_depend_on_the_iteration():
    pair = Pair(module("ring_buffer"), module("ring_buffer"), "counter", "counter")
    env, heuristics = pair.env(Options(), flat=False, aliased=False), Heuristics([only_in_this_iteration], None, 1)
    with metered(SECONDS):
        (_, summaries), _ = summarised(pair, env, Solver(Options()), heuristics)
    assert summaries.loops[0].recurring == summaries.loops[0].variables


@pytest.mark.parametrize("error", [-1, 1, None])
def test_wrong_trip_counts(error):
    def trip_counts(again, index):
        return [integer(0) if error is None else each + error for each in closed_forms.trip_counts(again, index)]

    rule = partial(by_induction, heuristics=replace(HONEST, trip_counts=trip_counts), align=lambda _: [])
    assert proved(rule, ["miscounted_while"]) == []


class Credulous(Induction):
    def holds(self, *_, **__):
        return True

    def without_solver(self):
        return self


def first_that_comes(search):
    return lambda rule: search(Credulous(rule.source, rule.target, None, None))


def the_final_value(rule):
    """Each variable is all along what one of the source ends as."""
    source, target = rule.source[-1], rule.target[-1]
    at = Placement(source, (), source.trips)
    pairs = zip(target.recurring, source.recurring, strict=False)
    return [
        Alignment(
            target, [Invariant(a, at, source.after(b, source.trips)) for a, b in pairs if a.phi.sort is b.phi.sort]
        )
    ]


@pytest.mark.parametrize(
    "align", [first_that_comes(invariants.lockstep), first_that_comes(invariants.alignment), the_final_value]
)
def test_wrong_invariants(align):
    rule = partial(by_induction, heuristics=replace(HONEST, closed_forms=closed_forms.PLAIN), align=align)
    assert proved(rule, ["while_hash", "horner"]) == []


def with_image(change):
    def statements(target, *more):
        return [(source, change(image, source)) for source, image in pairings.statements(target, *more)]

    return replace(pairings.PAIRINGS, statements=statements)


WRONG_PAIRINGS = {
    "off by one": with_image(lambda image, _: tuple(at + 1 for at in image)),
    "swapped": with_image(lambda image, _: image[::-1]),
    "constant": with_image(lambda image, _: (integer(0),) * len(image)),
    "whichever is asked about": with_image(lambda _, source: source.indices),
    "the first read": replace(pairings.PAIRINGS, reads=lambda made, given: [0] * len(made) if given else []),
    "the first iteration": replace(pairings.PAIRINGS, preimage=lambda target, *_: (integer(0),) * len(target)),
}


@pytest.mark.parametrize("guesses", WRONG_PAIRINGS)
def test_wrong_pairings_of_stores(guesses):
    rule = partial(by_permutation, heuristics=HONEST, pairings=WRONG_PAIRINGS[guesses])
    assert proved(rule, ["map", "interchange", "overwrite", "fission", "repeated_update"]) == []


@pytest.mark.parametrize("guesses", [each for each in WRONG_PAIRINGS if each != "the first read"])
def test_wrong_pairings_of_operands(guesses):
    state = partial(by_reductions, pairings=WRONG_PAIRINGS[guesses])
    rule = partial(by_induction, heuristics=HONEST, align=lambda _: [], state=state)
    assert proved(rule, ["sum", "maximum", "repeated_operand"]) == []
