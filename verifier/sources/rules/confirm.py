"""`prove --confirm`: whether the real pass does what a variant's target says.

The two agree on an instance if each refines the other, with no `requires`; or if the target is invalid and the compiler
fails. Where a variant does not match, it says that the source stays. A pass that leaves
the source as it is, where the variant changes it to something equivalent, is idle: it shows nothing of the variant.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from pathlib import Path

from verifier.compilers.compiler import Compiler, Ending
from verifier.errors import LocatedError
from verifier.findings import Agreement, Finding, Key
from verifier.ir import Module, verify
from verifier.options import Options
from verifier.outline import Chunk
from verifier.proving import Pair, check_function
from verifier.proving.counterexamples.replay import replays_alike
from verifier.results import Result, Verdict, Witness
from verifier.rules.evaluation import Scope
from verifier.rules.expansion import Expander
from verifier.rules.instances import Instance
from verifier.rules.plain import alias_lines, at_witness, with_stand_ins
from verifier.rules.syntax import Rule
from verifier.rules.values import extents_of
from verifier.semantics import Dialects
from verifier.sources.jobs import Job
from verifier.sources.rules.proofs import Proofs, VariantProof, witness_of
from verifier.workers.batches import batches
from verifier.workers.executor import GRACE, Executor, Outcome, Products, Progress, Task, drain

_INPUTS_PER_RUN = 100
_VERDICTS = {True: Verdict.PROVED, False: Verdict.REFUTED, None: Verdict.UNKNOWN}


@dataclass(frozen=True)
class _Comparison(Task):
    """Compares a target with what the compiler made of its source: on all inputs, or on one counterexample."""

    number: int
    instance: Instance
    options: Options
    witness: Witness | None = None
    output: str | None = None  # None where the compiler failed

    @property
    def deadline(self) -> float:
        return 2 * self.options.timeout + GRACE

    def run(self) -> Products:
        try:
            agrees = self._agrees()
            return [self.answer(agrees, is_idle=bool(agrees) and self._is_idle())]
        except LocatedError:  # one side is beyond the model
            return [self.answer(None)]

    def lost(self, why: str) -> Products:
        return [self.answer(None)]

    def answer(self, agrees: bool | None, is_idle: bool = False) -> Finding:
        return Finding(Key("", chunk=self.number), Result("", _VERDICTS[agrees], changed=not is_idle))

    def _is_idle(self) -> bool:
        if self.output is None:
            return False
        instance, name = self.instance, self.instance.rule.function_name
        source, model = (instance.module(text, self.options) for text in (instance.source, instance.target))
        real = Dialects.load(self.options.encodings).parse(self.output, "<the compiler's output>")
        return Pair(source, real, name, name).is_unchanged and not Pair(source, model, name, name).is_unchanged

    def _agrees(self) -> bool | None:
        instance, name = self.instance, self.instance.rule.function_name
        options, dialects = instance.options(self.options), Dialects.load(self.options.encodings)
        model = instance.module(instance.target, options)
        is_invalid = bool(verify(model, model.functions[name], dialects.spec))
        if is_invalid or self.output is None:
            return is_invalid and self.output is None
        real = dialects.parse(self.output, "<the compiler's output>")
        if name not in real.functions:
            return False
        pairs = [Pair(model, real, name, name), Pair(real, model, name, name)]
        if self.witness is None:
            return _refine(pairs, options)
        _copy_argument_names(model, real, name)
        witness, source = deepcopy(self.witness), instance.module(instance.source, options)
        is_wrong = not replays_alike(Pair(source, real, name, name), witness, options)
        return is_wrong and all(replays_alike(pair, witness, options) for pair in pairs)


def _refine(pairs: Sequence[Pair], options: Options) -> bool | None:
    verdicts = set()
    for pair in pairs:
        verdicts.add(check_function(pair, options, polish=False).verdict)
        if Verdict.REFUTED in verdicts:
            return False
    return True if verdicts <= {Verdict.PROVED, Verdict.VACUOUS} else None


def _copy_argument_names(model: Module, real: Module, name: str) -> None:
    """Gives both functions the same names of arguments, as a witness knows them by name."""
    named, unnamed = model.functions[name].body, real.functions[name].body
    if named and unnamed:
        for original, argument in zip(named.blocks[0].arguments, unnamed.blocks[0].arguments, strict=False):
            argument.name = original.name


@dataclass(frozen=True)
class _Compilation(Task):
    """Runs a rule's pass on the sources of some instances."""

    job: Job
    inputs: tuple[tuple[str, Sequence[_Comparison]], ...]

    @property
    def deadline(self) -> float:
        return 2 * self.job.options.timeout + 2 * GRACE

    def run(self) -> Products:
        chunks = [Chunk(text) for text, _ in self.inputs]
        products: list[Outcome | Task] = []
        ready: list[Task] = []
        for chunk, (text, comparisons), reply in zip(chunks, self.inputs, self.job.transform(chunks), strict=True):
            if reply.ending is Ending.SUCCESS:
                ready += [replace(each, output=reply.output) for each in comparisons]
            elif len(chunks) > 1:
                products.append(_Compilation(self.job, ((text, comparisons),)))
            elif reply.ending in (Ending.ERROR, Ending.CRASH) and self._is_readable(chunk):
                ready += comparisons
            else:
                return self.lost("")
        return [*products, *batches(ready)]

    def _is_readable(self, chunk: Chunk) -> bool:
        return self.job.compile(self.job.reading, [chunk])[0].ending is Ending.SUCCESS

    def lost(self, why: str) -> Products:
        return [each.answer(None) for _, comparisons in self.inputs for each in comparisons]


class Confirmation:
    """All the comparisons of one `prove --confirm`. A flag that the compiler refuses raises before any starts."""

    def __init__(self, proofs: Proofs, compiler: Compiler) -> None:
        self._options = replace(proofs.options, show_formula=False, emit_smt=None, assume=())
        self._variants: dict[Rule, list[VariantProof]] = defaultdict(list)
        self._jobs: dict[Rule, Job] = {}
        self._askers: list[list[VariantProof]] = []  # of each comparison
        self._of_counterexample: set[int] = set()
        for proof in proofs.variants:
            self._variants[proof.rule].append(proof)
        for rule in self._variants:
            if rule.reproduction:
                # A rule file is data, so its flags get the same confinement as those of a lit test.
                confined = replace(compiler, test_folder=str(Path(rule.file.name).resolve().parent))
                if refusal := confined.refusal(rule.reproduction.flags):
                    raise rule.file.error(f"{compiler.program} refuses these flags: {refusal}", rule.reproduction.start)
                self._jobs[rule] = Job(Key(rule.file.name), confined, (rule.reproduction.flags,), self._options)

    def carry_out(self, executor: Executor, progress: Progress) -> None:
        work = [task for rule, job in self._jobs.items() for task in self._compilations(rule, job)]
        for finding in drain(executor, work, progress):
            assert isinstance(finding, Finding)
            verdict = finding.result.verdict
            for proof in self._askers[finding.key.chunk]:
                if finding.key.chunk in self._of_counterexample:
                    proof.confirmed = None if verdict is Verdict.UNKNOWN else verdict is Verdict.PROVED
                elif proof.agreement and verdict is not Verdict.UNKNOWN:
                    proof.agreement.undecided -= 1
                    proof.agreement.agrees += verdict is Verdict.PROVED and finding.result.changed
                    proof.agreement.idle += not finding.result.changed
                    proof.agreement.differs += verdict is Verdict.REFUTED

    def _compilations(self, rule: Rule, job: Job) -> list[_Compilation]:
        inputs: dict[str, list[_Comparison]] = defaultdict(list)

        def enlist(instance: Instance, witness: Witness | None = None) -> int:
            inputs[_input(instance)].append(_Comparison(len(self._askers), instance, self._options, witness))
            self._askers.append([])
            return len(self._askers) - 1

        numbers: dict[tuple[str, str], int] = {}
        for proof in self._variants[rule]:
            proof.agreement = Agreement(undecided=len(proof.choices))
            expander = Expander(rule, proof.variant, self._options.index_width)
            rank = max(
                (each.rank for choice in proof.choices for each in choice.values() if extents_of(each)), default=0
            )
            for choice in proof.choices:
                chosen = with_stand_ins(choice, rank)
                instance = expander.instance(chosen) or expander.source(chosen)
                if (texts := (_input(instance), instance.target)) not in numbers:
                    numbers[texts] = enlist(instance)
                self._askers[numbers[texts]].append(proof)
            if (shown := proof.representative()) and shown[1].verdict is Verdict.REFUTED:
                witness = witness_of(shown[1])
                number = enlist(at_witness(shown[0], witness, self._options), witness)
                self._askers[number].append(proof)
                self._of_counterexample.add(number)
        listed = tuple(inputs.items())
        return [_Compilation(job, listed[at : at + _INPUTS_PER_RUN]) for at in range(0, len(listed), _INPUTS_PER_RUN)]


def _input(instance: Instance) -> str:
    appendix = instance.rule.reproduction and instance.rule.reproduction.appendix
    appended = Scope(instance.definitions, instance.chosen).text(appendix) if appendix else ""
    return f"{alias_lines(instance)}{instance.source}\n{appended}"
