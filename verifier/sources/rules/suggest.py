"""`prove --suggest`: a `when` or a `requires` under which a refuted variant is proved."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace

from verifier.errors import LocatedError
from verifier.findings import Finding, Key, Suggestion
from verifier.options import Options
from verifier.results import Kind, Result, Verdict
from verifier.rules.candidates import Candidate, Candidates
from verifier.rules.expansion import Expander
from verifier.rules.expectations import is_odd
from verifier.rules.instances import Instance, shown
from verifier.rules.plain import at_witness, with_concrete_types
from verifier.semantics import Scalar, Value
from verifier.semantics.entry import Precondition
from verifier.semantics.environment import Environment
from verifier.sources.rules.instance_checks import check_unless_ill_typed
from verifier.sources.rules.proofs import Proofs, witness_of
from verifier.terms import Term, all_of
from verifier.workers.executor import GRACE, Executor, Products, Progress, Task, drain

MOST_CANDIDATES, FIRST_COUNTEREXAMPLES, MOST_EXAMPLES = 40, 16, 6
WORK = 20.0  # seconds, after which no further candidate is begun
_UNDEFINED = " %suggest.zero = arith.constant 0 : i8  %suggest.never = arith.divui %suggest.zero, %suggest.zero : i8 "


def _has_elements(env: Environment, arguments: Mapping[str, Value]) -> Term:
    sizes = [size for value in arguments.values() if not isinstance(value, Scalar) for size in value.shape]
    return all_of(size > 0 for size in sizes)


_NOT_EMPTY = Precondition("", _has_elements)


class _Search:
    """Tries candidates for one variant, and learns from each counterexample."""

    def __init__(self, results: Sequence[tuple[Instance, Result]], options: Options) -> None:
        # Under an --assume, a proof that leaves only loops without trips is vacuous. So it is for a suggestion.
        self._options = replace(options, assume=(*options.assume, "True"), show_formula=False, emit_smt=None)
        self._proved = [instance for instance, result in results if result.verdict is Verdict.PROVED]
        # One that is proved or vacuous stays so under a further condition.
        failed = [each for each in results if each[1].verdict not in (Verdict.PROVED, Verdict.VACUOUS)]
        failed.sort(key=lambda each: is_odd(each[0]))
        self._open = [instance for instance, _ in failed]
        self._candidates, self._work = Candidates(self._proved, self._open), 0.0
        for instance, result in failed[:: len(failed) // FIRST_COUNTEREXAMPLES + 1]:
            self._learn(instance, result)

    def _learn(self, instance: Instance, result: Result) -> None:
        if result.verdict is Verdict.REFUTED:
            self._candidates.exclude(instance, witness_of(result), by_when=result.kind is Kind.INVALID_IR)

    def _check(self, instance: Instance, options: Options, polish: bool = False) -> Result:
        result = check_unless_ill_typed(instance.pair(self._options), options, polish=polish)
        self._work += result.work
        return result

    def run(self) -> Suggestion | None:
        for _ in range(MOST_CANDIDATES):
            if self._work > WORK * self._options.effort or not (candidate := self._candidates.next()):
                break
            try:
                if found := self._try(candidate):
                    return found
            except LocatedError:  # the condition does not suit every instance
                continue
        return None

    def _try(self, candidate: Candidate) -> Suggestion | None:
        expander = Expander(self._candidates.rule, self._candidates.variant_with(candidate), self._options.index_width)
        left = []
        for at, original in enumerate(self._open):
            if instance := expander.instance(original.chosen):
                result = self._check(instance, instance.options(self._options))
                if result.verdict not in (Verdict.PROVED, Verdict.VACUOUS):
                    self._learn(original, result)
                    self._open.insert(0, self._open.pop(at))  # the next candidate will most likely fail here too
                    return None
                left += [instance] * (result.verdict is Verdict.PROVED)
        left += filter(None, (expander.instance(each.chosen) for each in self._proved))
        for instance in sorted(left, key=is_odd)[:MOST_EXAMPLES]:
            if found := self._with_example(candidate, instance):
                return found
        return None

    def _with_example(self, candidate: Candidate, instance: Instance) -> Suggestion | None:
        """An admitted input on which the source is defined is a counterexample to a target that never is."""
        options = instance.options(self._options)
        proof = self._check(instance, options)
        if proof.verdict is not Verdict.PROVED or not proof.changed:
            return None
        pair = instance.pair(self._options)
        result = check_unless_ill_typed(
            replace(pair, target=instance.with_prologue(_UNDEFINED, options), requires=(*pair.requires, _NOT_EMPTY)),
            replace(options, poison_inputs=False),
            polish=True,
        )
        self._work += result.work
        if (
            result.kind is not Kind.INTRODUCES_UB
            or not result.counterexample
            or "poison" in result.counterexample.source
        ):
            return None
        sized = at_witness(instance, witness_of(result), options)
        example = with_concrete_types(result, instance, sized).counterexample
        assert example
        when, requires = ([each.text for each in candidate if each.keyword == word] for word in ("when", "requires"))
        return Suggestion(when, requires, shown(sized.chosen), [asdict(each) for each in example.inputs])


@dataclass(frozen=True)
class _Suggest(Task):
    number: int
    results: tuple[tuple[Instance, Result], ...]
    options: Options

    @property
    def deadline(self) -> float:
        return 20 * self.options.timeout + GRACE

    def run(self) -> Products:
        found = _Search(self.results, self.options).run()
        return [Finding(Key("", chunk=self.number), Result("", Verdict.UNKNOWN), extra={"suggested": found})]

    def lost(self, why: str) -> Products:
        return []


def add_suggestions(proofs: Proofs, executor: Executor, progress: Progress) -> None:
    tasks = [
        _Suggest(at, tuple(results.items()), proofs.options)
        for at, proof in enumerate(proofs.variants)
        for results in [proof.by_instance()]
        if any(result.verdict is Verdict.REFUTED for result in results.values())
    ]
    for finding in drain(executor, tasks, progress):
        assert isinstance(finding, Finding)
        proofs.variants[finding.key.chunk].suggested = finding.extra["suggested"]
