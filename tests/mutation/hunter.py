"""The hunt for false proofs: damage the target of a proved pair, ask the provers alone, and execute what they prove."""

import itertools
import random
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field, replace

from mutation.damage import Mutant, damaged, is_valid

from verifier.errors import LocatedError
from verifier.proving import prove_only
from verifier.proving.check import WORK, WORK_PER_OP
from verifier.proving.counterexamples.replay import refutation
from verifier.reproducer.assembly import NotRunnable
from verifier.reproducer.cross_check import compare_natively
from verifier.reproducer.pair_files import pair_test
from verifier.reproducer.trials import MOST_OPS, draw_trials, edge_and_random
from verifier.results import Verdict, Witness
from verifier.semantics.records import Ending
from verifier.semantics.views import NeedsFlatMemory
from verifier.terms import clock, forget_terms

TOTALS = ("seeds", "mutants", "valid", "proved", "interpreted", "executed", "false proofs")

# Limits, in the nominal seconds of the work clock, so that a hunt takes the same course on any machine.
LEAST_WORK, MOST_WORK = 0.02, 1.0  # for one pair
VISIT_WORK = 0.7  # for the mutants of one seed, after which no further one is drawn
REPLAY_WORK = 0.02  # for the replays of one mutant, likewise

MUTANTS_A_SEED, SEEDS_A_BATCH, REPLAYS = 48, 3, 14

_LIMITS = {}  # that `_least_limit` found in earlier rounds


@dataclass(frozen=True)
class FalseProof:
    seed: str
    damage: str
    evidence: str
    text: str  # of a file with @src and @tgt


@dataclass
class Tally:
    counts: Counter = field(default_factory=Counter)  # by the names in TOTALS
    obstacles: Counter = field(default_factory=Counter)  # why proved mutants were not executed
    false_proofs: list = field(default_factory=list)
    errors: list = field(default_factory=list)  # exceptions of the product

    def add(self, other):
        self.counts += other.counts
        self.obstacles += other.obstacles
        self.false_proofs += other.false_proofs
        self.errors += other.errors


def hunt_batch(batch, dice_seed, prover=prove_only, mutants=MUTANTS_A_SEED):
    tally, dice, seeds = Tally(), random.Random(f"{dice_seed} {batch.file.name} {batch.chunks}"), batch.seeds()
    for seed in dice.sample(seeds, min(len(seeds), SEEDS_A_BATCH)):
        tally.add(hunt(seed, dice, prover, mutants))
    return tally


def hunt(seed, dice, prover=prove_only, mutants=MUTANTS_A_SEED):
    """Tries up to so many valid mutants of one seed, if that is proved."""
    tally = Tally()
    # The proof with overlap may fail for its own reasons, and so hide a false proof without.
    for distinct in (False, True)[dice.random() < 0.5 or seed.options.distinct_memrefs :]:
        options = replace(seed.options, distinct_memrefs=distinct, timeout=60)
        if (key := (seed.label, options, prover)) not in _LIMITS:
            _LIMITS[key] = _least_limit(prover, seed, options, tally)
        if limit := _LIMITS[key]:
            break
    else:
        return tally
    tally.counts["seeds"] += 1
    seed, proved, spent = replace(seed, options=options), [], 0.0
    for mutant in itertools.islice(_valid_mutants(seed.pair, dice, 6 * mutants, tally), mutants):
        label = f"{seed.label}, {mutant.damage}"
        is_proved, cost = _ask(prover, _pair(seed, mutant), options, limit, tally, label)
        proved += [mutant] * is_proved
        if (spent := spent + cost) > VISIT_WORK:
            break
    tally.counts["proved"] += len(proved)
    try:
        _execute(seed, proved, tally)
    except Exception as error:  # a long hunt goes on, and reports it
        tally.errors.append(f"{seed.label}, while executing: {type(error).__name__}: {error}")
    finally:
        forget_terms()
    return tally


def _least_limit(prover, seed, options, tally):
    """A small limit of work under which the undamaged pair is proved, or None. Under less, no mutant would be."""
    is_proved, work = _ask(prover, seed.pair, options, MOST_WORK, tally, seed.label)
    limit = max(LEAST_WORK, 1.5 * work)
    while is_proved and limit < MOST_WORK and not _ask(prover, seed.pair, options, limit, tally, seed.label)[0]:
        limit *= 2
    return min(limit, MOST_WORK) if is_proved else None


def _pair(seed, mutant):
    return replace(seed.pair, target=mutant.module)


def _valid_mutants(pair, dice, attempts, tally):
    seen = {program.module.fingerprint(program.function) for program in (pair.before, pair.after)}
    for mutant in filter(None, (damaged(pair.after, dice) for _ in range(attempts))):
        fingerprint = mutant.module.fingerprint(mutant.module.functions[pair.target_name])
        if fingerprint not in seen:
            seen.add(fingerprint)
            tally.counts["mutants"] += 1
            if is_valid(mutant.module, pair.target_name):
                tally.counts["valid"] += 1
                yield mutant


def _ask(prover, pair, options, work, tally, label):
    """Whether the pair is proved within this much work, and the work that was spent."""
    effort = max(work - WORK_PER_OP * pair.size, work / 4) / WORK
    with clock.metered() as meter:
        try:
            verdict = prover(pair, replace(options, effort=effort)).verdict
        except LocatedError:
            verdict = None
        except Exception as error:  # a long hunt goes on, and reports it
            tally.errors.append(f"{label}: {type(error).__name__}: {error}")
            verdict = None
    return verdict is Verdict.PROVED, meter.work


def _execute(seed, mutants, tally):
    names = seed.pair.before.argument_names
    evidence = {}
    for mutant in mutants:
        fillers = [*(mutant.magic_fillers(names) if mutant.magic else ())]
        fillers += itertools.islice(edge_and_random(_pair(seed, mutant)), REPLAYS)
        ran, evidence[mutant] = _interpret(_pair(seed, mutant), seed.options, fillers)
        tally.counts["interpreted"] += ran
    if mutants:
        # Where the undamaged target differs too, that is the one finding.
        original = Mutant(seed.pair.target, "no damage")
        magic = [filler for mutant in mutants if mutant.magic for filler in mutant.magic_fillers(names)[::3]]
        found = _run_natively(seed, [original, *mutants], magic)
        for mutant, (count, difference, obstacle) in zip([original, *mutants], found, strict=True):
            if mutant is not original:
                tally.counts["executed"] += count > 0
                tally.obstacles[obstacle[:90]] += count == 0
            if difference and (mutant is original or not found[0][1]):
                evidence[mutant] = evidence.get(mutant) or difference
    for mutant, words in evidence.items():
        if words:
            pair = _pair(seed, mutant)
            text = pair_test(pair.before, pair.after, seed.options)
            tally.false_proofs.append(FalseProof(seed.label, mutant.damage, words, text))
            tally.counts["false proofs"] += 1


def _interpret(pair, options, fillers):
    """Whether our interpreter ran both sides on some input, and how they differ there."""
    ran, flat = False, False
    with clock.metered(8 * REPLAY_WORK), suppress(clock.OutOfTime, LocatedError, RecursionError):
        for at, filler in enumerate(fillers):
            aliased = at % 3 == 2 and not options.distinct_memrefs
            witness = Witness(flat=flat or aliased, aliased=aliased)
            try:
                runs = refutation(pair, witness, filler, options, MOST_OPS)
            except NeedsFlatMemory:
                flat = True
                continue
            ran |= runs is not None
            if runs and (words := _fault_in(runs)):
                return True, f"in our interpreter {words}; the input: {str(witness.tables)[:400]}"
            if ran and clock.now() > REPLAY_WORK * (1 if at >= 4 else 3):
                break
    return ran, ""


def _fault_in(runs):
    if runs.difference:
        return runs.difference.words
    hazard = runs.target_hazard
    if hazard and hazard.ending is Ending.ASSUMED_AWAY and not runs.source_hazard and not runs.is_open:
        return f"the target breaks a promise that the source keeps: {hazard.reason or hazard.op.name}"
    return ""


def _run_natively(seed, mutants, magic):
    """For each mutant: the inputs that ran, a difference, and why none ran. The first mutant is the undamaged one."""
    pair = seed.pair
    try:
        trials = draw_trials(
            pair, seed.options, itertools.chain(magic[:10], itertools.islice(edge_and_random(pair), 16))
        )
    except NotRunnable as error:
        return [(0, "", str(error))] * len(mutants)

    def run(some):
        """One mutant that MLIR cannot lower fails its whole batch, which is then halved."""
        try:
            found = compare_natively(pair.before, [_pair(seed, each).after for each in some], trials, seed.passes)
        except NotRunnable as error:
            if len(some) == 1:
                return [(0, "", str(error))]
            if some[0] is mutants[0]:
                [first] = run(some[:1])
                return [first, *(run(some[1:]) if first[0] else [first] * len(some[1:]))]
            return run(some[: len(some) // 2]) + run(some[len(some) // 2 :])
        names = pair.before.argument_names
        return [(each.count, each.trial and f"on mlir-runner {each.described(names)}", each.obstacle) for each in found]

    return run(mutants)
