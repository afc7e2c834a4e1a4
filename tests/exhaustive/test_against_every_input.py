"""No verdict, and no single approach to a proof, contradicts running both programs on every input."""

import itertools
import random
from collections import Counter
from dataclasses import replace

import pytest
from support.samples import SEED, SOAK
from support.snippets import parsed
from support.tiny_programs import CELLS, VARIABLES, Inputs, Run, Tiny, all_inputs, failing_inputs, refines
from support.tiny_rewrites import loop_program, plus, random_pair, straight_program

from verifier.options import Options
from verifier.proving import Pair, check_function, provers
from verifier.proving.heuristics import closed_forms
from verifier.proving.kernel.loops.solving import Equations
from verifier.results import Verdict
from verifier.semantics.execution import GiveUp
from verifier.smt import Solver
from verifier.terms import maximum, substitute_all
from verifier.terms.clock import OutOfTime, metered

OPTIONS, WORK = Options(timeout=600, effort=0.3), 2
APPROACHES = {prover.name: prover for prover in (*provers.WITH_SUMMARIES, provers.UNROLL_INNER)}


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


@pytest.mark.parametrize(("make", "count", "share"), [(straight_program, 60, 0.9), (loop_program, 10, 0.5)])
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
    pair = pair_of(source, target)
    solver, env = Solver(OPTIONS), pair.env(OPTIONS, flat=overlapping, aliased=overlapping)
    try:
        with metered(WORK):
            attempt = approach(pair, env, solver)
    except (GiveUp, OutOfTime):
        return False
    if given:
        a, b = attempt.source.arguments[:2]
        solver = AtOneInput(solver, [a.bits == given.a, b.bits == given.b])
    return attempt.discharge(solver, WORK, lambda model: False, quick=given is not None)


def near_miss(rng, source, target):
    """The pair as it is, where it is wrong on few inputs."""
    failing = list(failing_inputs(source, target))
    return (target, rng.choice(failing)) if 0 < len(failing) < len(list(all_inputs(source, True))) / 3 else None


def needle(rng, source, target):
    """The target, made wrong only where it starts and ends as one real run does. A summary must allow that run."""
    runs = (Run(source, given) for given in rng.sample(list(all_inputs(source, True)), 12))
    good = [(ours.trips, Run(target, ours.inputs)) for ours in runs if ours.ending == "returns"]
    good = [(trips, theirs) for trips, theirs in good if refines(Run(source, theirs.inputs), theirs)]
    if not good:
        return None
    run = rng.choices([theirs for _, theirs in good], [min(trips, 5) ** 2 + 1 for trips, _ in good])[0]

    def compared(memory, names):
        cells = [(("load", m, at), memory[run.starts[m] + at]) for m in target.memrefs for at in range(CELLS)]
        known = [*cells, *[(name, run.names[name]) for name in names]]
        return [
            ("set", "same", ("select", ("eq", seen, value), "same", 0)) for seen, value in known if value is not None
        ]

    spoil = [("set", name, plus(name, "same")) for name in VARIABLES]
    body = (
        ("set", "same", 1),
        *compared(run.inputs.memory, ()),
        *target.body,
        *compared(run.memory, VARIABLES),
        *spoil,
    )
    wrong = replace(target, body=body)
    return (wrong, run.inputs) if refines(Run(source, run.inputs), Run(wrong, run.inputs)) is False else None


def false_proofs(approach, spoil, drawn, count):
    rng = random.Random(SEED)
    spoilt = ((source, *found) for _, source, target in drawn if (found := spoil(rng, source, target)))
    for source, target, given in itertools.islice(spoilt, count):
        overlapping = len(given.starts) == 2 and given.starts != (0, CELLS)
        if proves(approach, source, target, overlapping, given):
            yield f"wrong on {given}:\n{source}\n{target}"


@pytest.mark.parametrize("spoil", [near_miss, needle])
@pytest.mark.parametrize("name", APPROACHES)
def test_an_approach_proves_no_wrong_loop(name, spoil):
    assert next(false_proofs(APPROACHES[name], spoil, pairs(loop_program, name), 3 * SOAK), None) is None


def test_a_wrong_closed_form_would_be_caught(monkeypatch):
    def one_trip_short(loop, group):
        for values in closed_forms.affine_induction(loop, group):
            yield substitute_all(values, {loop.iterations: maximum(loop.iterations() - 1, 0)})

    monkeypatch.setattr(Equations, "_is_inductive", lambda *_: True)
    counting = Tiny(4, (), (("for", "i", 0, "b", 1, False, (("set", "x", plus("x", "a")),)),))
    drawn = itertools.repeat(("same", counting, counting))
    assert any(
        false_proofs(
            provers.Prover("wrong", provers.with_summaries(provers.aligned, [one_trip_short], 0)), needle, drawn, 30
        )
    )


@pytest.mark.parametrize("name", APPROACHES)
def test_an_approach_proves_some_right_loop(name):
    drawn = pairs(loop_program, "right")
    right = (pair for _, *pair in drawn if next(failing_inputs(*pair), None) is None)
    assert any(proves(APPROACHES[name], *next(right), overlapping=False) for _ in range(30))
