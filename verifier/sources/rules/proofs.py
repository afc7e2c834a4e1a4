"""The work of `prove`: all instances of some rules, and from their verdicts one finding a variant."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import asdict, dataclass, field, replace
from itertools import accumulate

from verifier.errors import InputError
from verifier.findings import Agreement, Finding, Key, Programs, Suggestion, VariantRecord
from verifier.ir import IntegerType
from verifier.options import Options
from verifier.results import Kind, Result, Verdict, Witness
from verifier.rules import expectations, require_a_use
from verifier.rules.expansion import Expander, choices, signature_of
from verifier.rules.instances import Choice, Instance, explained, shown
from verifier.rules.plain import at_witness, plain_texts, with_concrete_types
from verifier.rules.syntax import Rule, Variant
from verifier.rules.warnings import unknown_values
from verifier.sources.rules.instance_checks import ILL_TYPED, InstanceCheck, unsupported
from verifier.workers.batches import Steered, batches
from verifier.workers.executor import Executor, Progress, Task, drain

DEAR = 3.0  # seconds of work
SLOW = 1.0  # seconds of work; once a variant is decided, its slower instances may take DEAR in all
MANY_WIDTHS = 12  # for fewer, a proof for any width does not pay
PATIENCE = 6  # instances of a variant that may run out of time before the rest are left untried


@dataclass(eq=False)
class VariantProof:
    """The results so far of one variant's instances."""

    rule: Rule
    variant: Variant
    choices: list[Choice]
    options: Options
    numbers: dict[Instance, int] = field(default_factory=dict)  # of each matched instance's check
    results: dict[int, Result] = field(default_factory=dict)
    backwards: dict[int, Result] = field(default_factory=dict)
    polished: dict[Instance, Result] = field(default_factory=dict)
    timeouts: int = 0
    decided_at: float = math.inf  # the first check whose refutation settles whether the expectation is met
    slow: dict[int, float] = field(default_factory=dict)  # the work of each check that took much
    may_be_equivalent: bool = True
    confirmed: bool | None = None
    agreement: Agreement | None = None
    suggested: Suggestion | None = None

    def record(self, number: int, result: Result) -> None:
        self.results[number] = result
        self.may_be_equivalent &= result.verdict in (Verdict.PROVED, Verdict.VACUOUS)
        self.timeouts += result.verdict in expectations.UNDECIDED and result.work > min(self.options.timeout / 2, DEAR)
        if result.verdict is Verdict.REFUTED and self.variant.expected in (None, result.kind):
            self.decided_at = min(self.decided_at, number)
        if result.work > SLOW:
            self.slow[number] = result.work

    def last_wanted(self) -> float:
        """The number of the last check that counts. It does not depend on the order in which results come."""
        later = sorted(number for number in self.slow if number > self.decided_at)
        totals = accumulate(self.slow[number] for number in later)
        return next((number for number, total in zip(later, totals, strict=True) if total > DEAR), math.inf)

    def by_instance(self) -> dict[Instance, Result]:
        why = f"not tried, after {self.timeouts} instances ran out of time" if self.timeouts else "not tried"
        untried, last = Result("", Verdict.UNKNOWN, why), self.last_wanted()
        return {
            instance: self.results.get(number, untried) if number <= last else untried
            for instance, number in self.numbers.items()
        }

    def representative(self) -> tuple[Instance, Result] | None:
        """The instance to show, with its result."""
        results, expected = self.by_instance(), self.variant.expected
        candidates = [
            (each, self.polished.get(each, results[each])) for each in expectations.representatives(expected, results)
        ]
        return min(candidates, key=lambda each: expectations.readability(expected, *each), default=None)

    def finding(self) -> Finding:
        rule, variant, results = self.rule, self.variant, self.by_instance()
        name, location = rule.full_name(variant), rule.file.location(variant.start)
        unmatched = Result(name, Verdict.VACUOUS, "`when` matches no instance")
        instance, result = self.representative() or (None, unsupported(rule.problem) if rule.problem else unmatched)
        programs = None
        if instance and result.verdict is Verdict.REFUTED:
            witness = witness_of(result)
            function = rule.function_name
            sized = at_witness(instance, witness, self.options)
            programs = Programs(*plain_texts(sized, witness), function, function, "before.mlir", "after.mlir")
            result, instance = with_concrete_types(result, instance, sized), sized
        proved = [each for each in results.values() if each.verdict is Verdict.PROVED]
        summary = replace(result, name=name, location=result.location or location)
        summary.seconds = sum(each.seconds for each in (*self.results.values(), *self.backwards.values()))
        summary.unsupported = sorted({subject for each in (result, *results.values()) for subject in each.unsupported})
        if result.verdict is Verdict.PROVED:
            summary.location = location
            summary.assumptions = [text for each in proved for text in each.assumptions]
            summary.changed = any(each.changed for each in proved)
            summary.observable = any(each.observable for each in proved)
        elif result.other_inputs:
            remaining = {each: replace(x, verdict=x.other_inputs or x.verdict) for each, x in results.items()}
            summary.other_inputs = expectations.verdict_of(remaining)
        elif instance and result.verdict is not Verdict.REFUTED:
            summary.reason = explained(result.reason, instance.chosen)
        required = [rule.with_definitions(variant, each) for each in variant.requires]
        summary.assumptions = list(dict.fromkeys([*required, *summary.assumptions]))
        # A pattern's sets hold whatever its ops might allow, and it matches no IR that is ill-typed.
        matched = [each for each in results.values() if not (rule.file.origin and each.reason.startswith(ILL_TYPED))]
        counts = Counter(each.verdict for each in matched)
        record = VariantRecord(
            rule.name,
            variant.name,
            expected=variant.expected or Verdict.PROVED,
            meets=expectations.meets(variant.expected, results),
            text=rule.file.text,
            sets=rule.sets(),
            when=rule.spell_out(variant, variant.when),
            instances={str(verdict): counts[verdict] for verdict in Verdict}
            | {"unmatched": len(self.choices) - len(matched)},
            parameters=shown(instance.chosen) if instance else {},
            equivalent=self._equivalent() if result.verdict is Verdict.PROVED else None,
            confirmed=self.confirmed,
            agreement=self.agreement,
            warnings=self._warnings(results),
            covers=rule.covers,
            suggested=self.suggested,
        )
        extra = {key: value for key, value in asdict(record).items() if key != "text"}
        if programs:
            extra |= {"before": programs.before, "after": programs.after}
        return Finding(Key(rule.file.name, function=name), summary, programs, extra=extra, variant=record)

    def _warnings(self, results: dict[Instance, Result]) -> list[str]:
        if self.rule.file.origin:
            return []
        found = list(unknown_values(self.rule, self.variant, self.choices, self.options.index_width))
        ill_typed = [(instance, each) for instance, each in results.items() if each.reason.startswith(ILL_TYPED)]
        if 2 * len(ill_typed) > len(results):
            instance, first = ill_typed[0]
            counts = f"in {len(ill_typed)} of {len(results)} instances"
            found.append(f"{first.location}: {counts} {explained(first.reason, instance.chosen)}")
        return list(dict.fromkeys(found))

    def _equivalent(self) -> bool | None:
        # Where only the target type-checks, there is no behaviour to compare.
        if any(
            each.verdict is Verdict.REFUTED and each.kind is not Kind.INVALID_IR for each in self.backwards.values()
        ):
            return False
        needed = [number for number, each in self.results.items() if each.verdict is Verdict.PROVED and each.changed]
        found = [self.backwards.get(number) for number in needed]
        return True if all(each and each.verdict is Verdict.PROVED for each in found) else None


def witness_of(refutation: Result) -> Witness:
    return refutation.counterexample.witness if refutation.counterexample else Witness()


class Proofs:
    """All the checks of one `prove`. The rules are expanded first, so most faults in them raise before any work."""

    def __init__(self, rules: Sequence[Rule], options: Options) -> None:
        self.options = options
        self.variants: list[VariantProof] = []
        self._checks: list[InstanceCheck] = []
        self._users: list[list[VariantProof]] = []  # of each check
        for rule in rules:
            self._expand(rule)
        if options.assume:
            require_a_use(options.assume, {signature_of(check.instance) for check in self._checks})

    def _expand(self, rule: Rule) -> None:
        width = self.options.index_width
        chosen = [] if rule.problem else choices(rule, width)
        expanders = {
            VariantProof(rule, each, chosen, self.options): Expander(rule, each, width) for each in rule.variants
        }
        self.variants += expanders
        alike: dict[Hashable, list[int]] = defaultdict(list)
        varying = _varying_type(chosen)
        # The variants of one choice stay together, so that a worker parses their source once.
        for choice in chosen:
            for proof, expander in expanders.items():
                if instance := expander.instance(choice):
                    proof.numbers[instance] = self._enlist(proof, instance, alike[instance.claim], varying)

    def _enlist(self, proof: VariantProof, instance: Instance, alike: list[int], varying: str) -> int:
        """The number of the check for an instance: that of one with the same claim, if it wants no other kind."""
        prefer = proof.variant.expected
        number = next((each for each in alike if not prefer or self._checks[each].prefer in (None, prefer)), None)
        if number is None:
            alike.append(number := len(self._checks))
            options, type = replace(self.options, show_formula=False), instance.chosen.get(varying)
            width = type.width if isinstance(type, IntegerType) else None
            self._checks.append(InstanceCheck(number, instance, options, prefer, varying_width=width))
            self._users.append([])
        elif prefer:
            self._checks[number] = replace(self._checks[number], prefer=prefer)
        if proof not in self._users[number]:
            self._users[number].append(proof)
        return number

    def carry_out(self, executor: Executor, progress: Progress, on_result: Callable[[Finding], None]) -> None:
        for finding in drain(Steered(executor, self._revise), batches(self._checks), progress):
            assert isinstance(finding, Finding)
            self._record(finding)
            on_result(finding)
        for proof in self.variants:
            _require_a_valid_source(proof)
        self._polish(executor, progress)

    def _record(self, finding: Finding) -> None:
        number, result = finding.key.chunk, finding.result
        for proof in self._users[number]:
            if finding.key.step:
                proof.backwards[number] = result
                proof.may_be_equivalent &= result.verdict is Verdict.PROVED
            else:
                proof.record(number, result)

    def _revise(self, check: Task) -> Task | None:
        assert isinstance(check, InstanceCheck)
        users = [
            proof
            for proof in self._users[check.number]
            if proof.timeouts < PATIENCE and check.number <= proof.last_wanted()
        ]
        both_ways = any(proof.may_be_equivalent and proof.variant.expected is None for proof in users)
        if check.backwards:
            return check if both_ways else None
        return replace(check, then_backwards=both_ways) if users else None

    def _polish(self, executor: Executor, progress: Progress) -> None:
        """Checks the instances that will be shown once more, for small inputs and for the formula."""
        options = replace(self.options, emit_smt=None)
        again = [
            (proof, instance)
            for proof in self.variants
            for results in [proof.by_instance()]
            for instance in expectations.representatives(proof.variant.expected, results)
            if results[instance].verdict is Verdict.REFUTED
            or (options.show_formula and results[instance].verdict is Verdict.PROVED)
        ]
        checks = [
            InstanceCheck(at, instance, options, proof.results[proof.numbers[instance]].kind, polish=True)
            for at, (proof, instance) in enumerate(again)
        ]
        for finding in drain(executor, checks, progress):
            assert isinstance(finding, Finding)
            proof, instance = again[finding.key.chunk]
            first = proof.results[proof.numbers[instance]]
            if (finding.result.verdict, finding.result.kind) == (first.verdict, first.kind):
                proof.polished[instance] = finding.result

    def findings(self) -> list[Finding]:
        return [proof.finding() for proof in self.variants]


def _varying_type(chosen: list[Choice]) -> str:
    """The name of the one parameter that takes many integer types, or none."""
    taken = Counter(
        name for name, _ in {each for choice in chosen for each in choice.items() if isinstance(each[1], IntegerType)}
    )
    names = [name for name, count in taken.items() if count >= MANY_WIDTHS]
    return names[0] if len(names) == 1 else ""


def _require_a_valid_source(proof: VariantProof) -> None:
    """A source that is ill-typed for some parameters is left out for those. For all, it is a fault in the rule."""
    results = proof.by_instance()
    if (
        results
        and not proof.rule.file.origin
        and all(result.reason.startswith(ILL_TYPED) for result in results.values())
    ):
        instance, result = next(iter(results.items()))
        raise InputError(explained(result.reason, instance.chosen), result.location)
