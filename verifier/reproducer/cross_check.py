"""A second opinion on a proof: both programs run natively on the same inputs, and what they print is compared."""

from __future__ import annotations

import json
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from verifier.findings import Invocation
from verifier.ir import Program, VectorType
from verifier.options import CROSS_CHECK_SECONDS, Options
from verifier.proving import Pair
from verifier.reproducer.assembly import Assembly, NotRunnable
from verifier.reproducer.harness import NEXT_INPUT, Harness
from verifier.reproducer.lowering import lowering_for, passes_of
from verifier.reproducer.observations import SEPARATOR
from verifier.reproducer.printing import lanes_of
from verifier.reproducer.processes import HANGS, Ended, define_main, endings_in
from verifier.reproducer.toolchain import Toolchain
from verifier.reproducer.trials import Trial, draw_trials
from verifier.results import Counterexample, Result, Verdict
from verifier.terms import forget_terms

MOST_LANES = 1024

_DOUBT = "either mlir-verify or MLIR's lowering is wrong"
_CALL = re.compile(r"^call (\d+)")
_LONGEST_INPUT = 600  # characters in a reason; the JSON has all


@dataclass
class Comparison:
    """How the native runs of one target compare with the source's."""

    count: int = 0  # the inputs that ran on both sides
    difference: str = ""  # the first
    trial: Trial | None = None  # on which it shows
    obstacle: str = ""  # why some input did not run

    def described(self, names: list[str]) -> str:
        """The difference, and its input. `names` are those of the arguments."""
        assert self.trial is not None
        given = ", ".join(f"{each.name} = {json.dumps(each.value)}" for each in self.trial.inputs(names)) or "none"
        return f"{self.difference}; the input: {given[:_LONGEST_INPUT]}{' ...' * (len(given) > _LONGEST_INPUT)}"


def cross_checked(pair: Pair, result: Result, options: Options, invocation: Invocation | None = None) -> Result:
    """The result after its cross-check. Only the proof of a changed function has one.

    The passes of `invocation` are under test, and are kept out of the lowering where there is another way.
    """
    if result.verdict is not Verdict.PROVED or not result.changed:
        return result
    if pair.convention(options).listed:
        return replace(result, not_cross_checked="the native harness does not follow calling conventions")
    try:
        [found] = compare_natively(pair.before, [pair.after], draw_trials(pair, options), passes_of(invocation))
        if found.trial is None:
            return replace(result, cross_checked=found.count, not_cross_checked="" if found.count else found.obstacle)
        names = pair.before.argument_names
        example = Counterexample(found.trial.inputs(names), [], [], found.trial.witness)
        reason = f"{_DOUBT}: it is proved, but on mlir-runner {found.described(names)}"
    except NotRunnable as error:
        return replace(result, not_cross_checked=str(error))
    finally:
        forget_terms()
    return replace(result, verdict=Verdict.UNKNOWN, reason=reason, cross_checked=found.count, counterexample=example)


def compare_natively(
    source: Program, targets: Sequence[Program], trials: Sequence[Trial], avoid: Collection[str] = ()
) -> list[Comparison]:
    """Runs the source and all the targets on all the trials, with one start of each tool.

    Every harness is made from the source's runs, so a target gets the inputs and the answers of opaque code that the
    source got. `avoid` holds names of passes.
    """
    for program in (source, *targets):
        _require_plain_vectors(program)
    batches: dict[object, list[Trial]] = {}
    for trial in sorted(trials, key=lambda trial: trial.may_take_long):
        batches.setdefault(trial.placing, []).append(trial)
    assembly, symbols = Assembly(), []
    for program in (source, *targets):
        for batch in batches.values():
            symbols.append(assembly.fresh("run"))
            harness = Harness(assembly, symbols[-1], program, [trial.outcome for trial in batch])
            if harness.replays_pure_calls:
                raise NotRunnable("it calls code that is declared pure, which has no native form")
    define_main(assembly, symbols)
    lowering = lowering_for(assembly.text(), avoid)
    endings = endings_in(Toolchain.find().execute(lowering.text, lowering.flags, CROSS_CHECK_SECONDS / 4))
    if len(endings) != len(symbols):
        raise NotRunnable("mlir-runner did not report on every run")
    comparisons = [Comparison() for _ in targets]
    for number, comparison in enumerate(comparisons, 1):
        for at, batch in enumerate(batches.values()):
            if comparison.trial is None:
                _compare(comparison, batch, endings[at], endings[number * len(batches) + at])
    return comparisons


def _require_plain_vectors(program: Program) -> None:
    made = (value.type for op in program.operations() for value in op.results)
    for type in (*program.function.type.inputs, *made):
        if isinstance(type, VectorType) and lanes_of(type).shape[0] > MOST_LANES:
            raise NotRunnable(f"LLVM is too slow on vectors of more than {MOST_LANES} elements")


def _compare(comparison: Comparison, batch: Sequence[Trial], source: Ended, target: Ended) -> None:
    expected, actual = _by_input(source), _by_input(target)
    calls = 0
    for at, trial in enumerate(batch):
        if at >= len(expected) - bool(source.failure):
            comparison.obstacle = f"on mlir-runner the source {source.failure or 'makes other calls than expected'}"
            return
        has_failed = at >= len(actual) - bool(target.failure)
        if has_failed and target.failure == HANGS and trial.may_take_long:
            comparison.obstacle = "the target's loops take too long"
            return
        comparison.count += 1
        if has_failed:
            difference = f"the source returns and the target {target.failure or 'ends early'}"
        elif expected[at] == actual[at]:
            difference = ""
        else:
            difference = _first_difference(trial, _by_label(expected[at], calls), _by_label(actual[at], calls))
        if difference:
            comparison.difference, comparison.trial = difference, trial
            return
        calls += len(trial.outcome.run.events)


def _by_input(run: Ended) -> list[str]:
    return run.output.removeprefix(NEXT_INPUT + "\n").split(NEXT_INPUT + "\n")


def _by_label(output: str, earlier_calls: int) -> dict[str, str]:
    """A harness numbers the calls of all its inputs in one series, and a trial its own from 0."""
    lines = (line.partition(SEPARATOR) for line in output.splitlines())
    return {_CALL.sub(lambda call: f"call {int(call[1]) - earlier_calls}", label): text for label, _, text in lines}


def _first_difference(trial: Trial, source: dict[str, str], target: dict[str, str]) -> str:
    for label in source | target:
        a, b = source.get(label), target.get(label)
        if _CALL.fullmatch(label) and a != b:
            return f"{label} is {a or 'not made'} in the source and {b or 'not made'} in the target"
        # An element that one side lacks follows a shape that differs, which has been compared.
        if a is not None and b is not None and a != b and trial.differs(label, a, b):
            place = label.removeprefix("finally, ").replace(" has shape", "'s shape").replace(" has ", "'s ")
            line = trial.lines.get(label)
            is_foreseen = line is None or line.value is None or repr(line.read(a)) == repr(line.value.bits.data)
            ours = "" if is_foreseen else " (mlir-verify expects another value of the source)"
            return f"{place} is {a} in the source and {b} in the target{ours}"
    return ""
