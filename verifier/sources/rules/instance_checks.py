"""Checking one instance of a rule, in a worker."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path

from verifier.errors import InputError, Unsupported
from verifier.findings import Finding, Key
from verifier.ir import verify
from verifier.options import Options
from verifier.proving import Pair, check_function
from verifier.results import Kind, Result, Verdict
from verifier.rules.instances import Instance
from verifier.semantics import Dialects
from verifier.workers.executor import GRACE, Products, Task

ILL_TYPED = "the source does not type-check"


@dataclass(frozen=True)
class InstanceCheck(Task):
    """Checks one instance. Its finding has `number` as the key's chunk, and `backwards` as its step."""

    number: int
    instance: Instance
    options: Options
    prefer: Kind | None = None
    polish: bool = False
    backwards: bool = False  # whether the source refines the target
    then_backwards: bool = False
    varying_width: int | None = None  # see Pair

    @property
    def deadline(self) -> float:
        return self.options.timeout + GRACE

    def run(self) -> Products:
        try:
            result = self._result()
        except Unsupported as error:
            result = unsupported(error)
        if self.then_backwards and result.verdict is Verdict.PROVED and result.changed:
            return [self._finding(result), replace(self, backwards=True, then_backwards=False, prefer=None)]
        return [self._finding(result)]

    def lost(self, why: str) -> Products:
        return [self._finding(Result("", Verdict.UNKNOWN, f"{why} while checking", seconds=self.options.timeout))]

    def _finding(self, result: Result) -> Finding:
        return Finding(Key("", chunk=self.number, step=self.backwards), result)

    def _result(self) -> Result:
        instance = self.instance
        options = instance.options(self.options)
        pair = replace(instance.pair(self.options), varying_width=self.varying_width)
        if instance.rule.file.origin:
            _require_encodings(pair, options)
        if self.backwards:
            pair = replace(pair, source=pair.target, target=pair.source)
        if options.emit_smt:
            name = f"{self.number}-backwards" if self.backwards else str(self.number)
            folder = Path(options.emit_smt, instance.rule.name, instance.variant.name, name)
            folder.mkdir(parents=True, exist_ok=True)
            options = replace(options, emit_smt=str(folder))
        result = check_unless_ill_typed(pair, options, self.prefer, self.polish)
        # Another variant may share this result, and word the same conditions differently.
        own = {condition.text for condition in pair.requires} - set(options.assume)
        result.assumptions = [text for text in result.assumptions if text not in own]
        return result


def _require_encodings(pair: Pair, options: Options) -> None:
    """Without an op's own verifier, a pattern would be checked on types that it can never match."""
    for op in (*pair.before.operations(), *pair.after.operations()):
        if Dialects.load(options.encodings).spec(op.name) is None:
            raise Unsupported(f"{op.name} has no encoding", op.location, op.name)


def check_unless_ill_typed(pair: Pair, options: Options, prefer: Kind | None = None, polish: bool = False) -> Result:
    """A rule claims nothing of an instance whose source is invalid."""
    try:
        return check_function(pair, options, prefer=prefer, polish=polish)
    except InputError:
        function, specs = pair.source.functions[pair.source_name], Dialects.load(options.encodings).spec
        for violation in verify(pair.source, function, specs):
            return Result("", Verdict.VACUOUS, f"{ILL_TYPED}: {violation.message}", location=violation.location)
        raise


def unsupported(error: Unsupported) -> Result:
    subjects = [error.subject] if error.subject else []
    return Result("", Verdict.UNSUPPORTED, error.message, location=error.location, unsupported=subjects)
