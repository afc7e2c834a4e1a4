"""No verdict, and no single approach to a proof, contradicts running both programs on every input."""

import random
import time
from collections import Counter

import pytest
from support.samples import SEED, SOAK
from support.snippets import parsed
from support.tiny_programs import CELLS, Inputs, Run, all_inputs, failing_inputs, refines
from support.tiny_rewrites import loop_program, random_pair, straight_program

from verifier.options import Options
from verifier.proving import Pair, check_function, proof
from verifier.results import Verdict
from verifier.semantics.execution import GiveUp
from verifier.semantics.world import OutOfTime
from verifier.smt import Solver

OPTIONS = Options(timeout=30, solver_steps=100_000)
APPROACHES = {
    name: value for name, value in vars(proof).items() if isinstance(value, proof.Approach) and value.strategies
}


def pair_of(source, target):
    (before, wrong), (after, also_wrong) = parsed(str(source)), parsed(str(target))
    assert not wrong and not also_wrong
    return Pair(before, after, "f", "f")


def pairs(make, purpose):
    rng = random.Random(f"{SEED} {purpose}")
    while True:
        how, source, target = random_pair(rng, make)
        if source != target:
            yield f"{how}\n{source}\n{target}", source, target


def inputs_of(counterexample, program):
    given = {each.name: each.value for each in counterexample.inputs}
    addresses = [given.get(f"address of %{name}", at * CELLS) for at, name in enumerate(program.memrefs)]
    starts = [min(address - min(addresses), CELLS) for address in addresses]
    memory = [0] * (CELLS * len(starts))
    for name, start in zip(program.memrefs, starts, strict=True):
        memory[start : start + CELLS] = given[f"%{name}"]
    return Inputs(*(program.wrap(int(given[name])) for name in ("%a", "%b")), tuple(memory), tuple(starts))


def checked_verdict(story, source, target):
    result = check_function(pair_of(source, target), OPTIONS, polish=False)
    assert result.verdict is not Verdict.UNSUPPORTED, f"{result.reason}: {story}"
    failing = next(failing_inputs(source, target), None)
    if result.verdict in (Verdict.PROVED, Verdict.VACUOUS):
        assert failing is None, f"{result.verdict}, but wrong on {failing}: {story}"
    if result.verdict is Verdict.VACUOUS:
        assert all(Run(source, given).ending != "returns" for given in all_inputs(source, True)), story
    # The interpreter has its own idea of what @ask returns.
    if result.verdict is Verdict.REFUTED and not source.asks and not target.asks:
        given = inputs_of(result.counterexample, source)
        assert not refines(Run(source, given), Run(target, given)), f"refuted, but right on {given}: {story}"
    return result.verdict


@pytest.mark.parametrize(("make", "count", "share"), [(straight_program, 60, 0.95), (loop_program, 12, 0.6)])
def test_verdicts(make, count, share):
    drawn = pairs(make, "verdicts")
    verdicts = Counter(checked_verdict(*next(drawn)) for _ in range(count * SOAK))
    assert verdicts[Verdict.PROVED] and verdicts[Verdict.REFUTED]
    assert verdicts[Verdict.BOUNDED] + verdicts[Verdict.UNKNOWN] <= (1 - share) * verdicts.total(), verdicts


class AtOneInput:
    """A solver that is told the arguments. That is quick, and exposes a wrong step that did not make a whole proof."""

    def __init__(self, solver, facts):
        self.solver, self.facts = solver, facts

    def check(self, assertions, *limits, **more):
        return self.solver.check([*assertions, *self.facts], *limits, **more)


def proves(approach, source, target, overlapping, given=None):
    pair, deadline = pair_of(source, target), time.monotonic() + OPTIONS.timeout
    solver, world = Solver(OPTIONS, deadline), pair.world(OPTIONS, deadline, flat=overlapping, aliased=overlapping)
    try:
        attempt = proof.prepare(pair, world, solver, approach)
    except (GiveUp, OutOfTime):
        return False
    if given:
        a, b = attempt.source.arguments[:2]
        solver = AtOneInput(solver, [a.bits == given.a, b.bits == given.b])
    return attempt.discharge(solver, OPTIONS.timeout, lambda model: False)


@pytest.mark.parametrize("name", APPROACHES)
def test_an_approach_proves_no_wrong_loop(name):
    drawn, tried = pairs(loop_program, name), 0
    while tried < 8 * SOAK:
        story, source, target = next(drawn)
        failing = list(failing_inputs(source, target))
        # Near misses are the hard ones.
        if 0 < len(failing) < len(list(all_inputs(source, True))) / 3:
            tried += 1
            given = random.Random(story).choice(failing)
            overlapping = len(given.starts) == 2 and given.starts != (0, CELLS)
            assert not proves(APPROACHES[name], source, target, overlapping, given), f"wrong on {given}: {story}"


@pytest.mark.parametrize("name", APPROACHES)
def test_an_approach_proves_some_right_loop(name):
    drawn = pairs(loop_program, "right")
    right = (pair for _, *pair in drawn if next(failing_inputs(*pair), None) is None)
    assert any(proves(APPROACHES[name], *next(right), overlapping=False) for _ in range(30))
