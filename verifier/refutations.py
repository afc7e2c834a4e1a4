"""Explaining refutations, in workers. Whatever goes wrong there, the finding stays as it was."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from typing import TYPE_CHECKING

from verifier.comparison.comparing import Subject
from verifier.compilers.flags import reading_flags
from verifier.errors import LocatedError
from verifier.explaining import explain, with_names_of
from verifier.findings import WHOLE_CHUNK, Finding, Invocation, Key
from verifier.ir import Module, Operation, canonical_text
from verifier.options import Options
from verifier.outline import Excerpts
from verifier.semantics import Dialects
from verifier.workers.executor import GRACE, Executor, Products, Task, drain

if TYPE_CHECKING:
    from verifier.compilers.compiler import Compiler

_FEW_FUNCTIONS = 16


def add_explanations(findings: Sequence[Finding], options: Options, executor: Executor, *, reproduce: bool) -> None:
    """For refuted findings that have their programs. With `reproduce`, each gains its reproducer too."""
    # The arguments of a rule may be poison. Lookup tables have taken the place of its pure functions.
    of_rules = replace(options, poison_inputs=True)
    _cut_down(findings)
    tasks = [_Explain(at, each, of_rules if each.variant else options, reproduce) for at, each in enumerate(findings)]
    for made in drain(executor, tasks):
        assert isinstance(made, Finding)
        finding = findings[made.key.chunk]
        finding.explanation, finding.reproducer, finding.smallest = made.explanation, made.reproducer, made.smallest


def _cut_down(findings: Sequence[Finding]) -> None:
    """Otherwise each refutation of a long file would parse, print and report all of it."""
    excerpts = cache(Excerpts)

    def cut(text: str, name: str) -> str:
        return excerpts(text).of(name) if len(excerpts(text)) > _FEW_FUNCTIONS else text

    for finding in findings:
        if (programs := finding.programs) and finding.result.name != WHOLE_CHUNK:
            after = programs.after and cut(programs.after, programs.target_name)
            finding.programs = replace(programs, before=cut(programs.before, programs.source_name), after=after)


@dataclass(frozen=True)
class _FollowUp(Task):
    """A task about one refutation. Its finding has `number` as the key's chunk."""

    number: int
    finding: Finding
    options: Options

    @property
    def deadline(self) -> float:
        return max(self.options.timeout, Options.timeout) + GRACE

    def lost(self, why: str) -> Products:
        return [replace(self.finding, key=Key("", chunk=self.number))]


@dataclass(frozen=True)
class _Explain(_FollowUp):
    """Adds the explanation."""

    reproduce: bool

    def run(self) -> Products:
        return self._handed_on(_explained(self.finding, self.options))

    def lost(self, why: str) -> Products:
        return self._handed_on(self.finding)

    def _handed_on(self, finding: Finding) -> Products:
        following = (_Shrink if finding.invocation and not self.options.lower else _Reproduce)(
            self.number, finding, self.options
        )
        return [following] if self.reproduce else _FollowUp.lost(following, "")


def _explained(finding: Finding, options: Options) -> Finding:
    """The finding with its explanation, and with a compiler's programs in custom form."""
    programs = finding.programs
    assert programs is not None
    with suppress(LocatedError):  # what crashes a compiler, or is invalid, may be unreadable too
        if programs.after is None:
            source = Dialects.load(options.encodings).parse(programs.before, programs.before_file)
            before = _in_custom_form(source, finding.invocation, options)
            return replace(finding, programs=replace(programs, before=_text_of(source, before)))
        pair = Subject(finding, programs, options).pair(programs.source_name)
        before, after = (_in_custom_form(each, finding.invocation, options) for each in (pair.source, pair.target))
        readable = replace(programs, before=_text_of(pair.source, before), after=_text_of(pair.target, after))
        is_paired = pair.source_name in pair.source.functions and pair.target_name in pair.target.functions
        explanation = explain(pair, finding.result, options, (before, after)) if is_paired else None
        if explanation and finding.invocation:
            explanation.target.file = "the compiler's output, each op with its line in the input"
        return replace(finding, programs=readable, explanation=explanation)
    return finding


def _text_of(generic: Module, custom: Module | None) -> str:
    """Custom form does not tell a discardable attribute without a dot from an inherent one that has no encoding."""
    is_whole = custom and _op_names([custom.op]) == _op_names([generic.op])
    return custom.text if custom and is_whole and not any(op.undeclared for op in custom.op.walk()) else generic.text


def _in_custom_form(module: Module, invocation: Invocation | None, options: Options) -> Module | None:
    """A compiler's module as people read it. None unless that is certain to be the same module."""
    if invocation is None or not (text := _printed(invocation, module.text)):
        return None
    parse = Dialects.load(options.encodings).parse
    with suppress(LocatedError):
        printed = parse(text, module.file)
        named = parse(with_names_of(module, printed), module.file)
        # Only the functions are shown, so it does not matter that a transform script is now beyond our parser.
        given, read, renamed = ([each.op for each in x.functions.values()] for x in (module, printed, named))
        if _op_names(renamed) == _op_names(given):
            return named if [*map(canonical_text, renamed)] == [*map(canonical_text, read)] else None
    return None


def _op_names(ops: Iterable[Operation]) -> list[str]:
    return [inner.name for op in ops for inner in op.walk()]


def _printed(invocation: Invocation, generic: str) -> str:
    from verifier.compilers.compiler import Compiler

    compiler = Compiler(invocation.program, shutil.which(invocation.program) or invocation.program)
    return compiler.run(reading_flags(invocation.stages[0]), generic, GRACE).output.rstrip()


def _compiler_of(invocation: Invocation) -> Compiler:
    from verifier.compilers.compiler import Compiler

    path = os.path.abspath(shutil.which(invocation.program) or invocation.program)
    return replace(Compiler(invocation.program, path, invocation.version), test_folder=invocation.test_folder)


def _pattern_of(finding: Finding, options: Options) -> str | None:
    """The rewrite pattern to blame, for the text of an issue. In a shrunk program the search takes few steps."""
    from verifier.sources.bisect import FindPattern
    from verifier.sources.jobs import Job

    invocation = finding.invocation
    if invocation is None or len(invocation.stages) > 1:
        return None
    job = Job(finding.key, _compiler_of(invocation), invocation.stages, replace(options, tolerate=(), emit_smt=None))
    step = FindPattern(job)(finding)
    with suppress(LocatedError):
        while isinstance(step, Task):
            [step] = step.run()
    return step.pattern if isinstance(step, Finding) else None


class _Shrink(_FollowUp):
    """Adds a smaller program with the same fault."""

    @property
    def deadline(self) -> float:
        return 3 * super().deadline

    def run(self) -> Products:
        from verifier.reduce.shrinking import shrink

        finding, invocation, options = self.finding, self.finding.invocation, self.options
        assert invocation is not None
        smallest = shrink(finding, _compiler_of(invocation), options, options.timeout)
        if smallest is finding or smallest.programs is None:
            return self.lost("")
        smallest = replace(_explained(smallest, options), pattern=smallest.pattern or _pattern_of(smallest, options))
        return [_Reproduce(self.number, replace(finding, smallest=smallest), options)]

    def lost(self, why: str) -> Products:
        return [_Reproduce(self.number, self.finding, self.options)]


class _Reproduce(_FollowUp):
    """Adds the reproducer."""

    @property
    def deadline(self) -> float:
        return 3 * super().deadline

    def run(self) -> Products:
        from verifier.reproducer.reproducer import reproduce, with_lit_test

        with suppress(LocatedError):
            shown = self.finding.smallest or self.finding
            made = reproduce(shown, self.options)
            if shown.invocation:
                made = with_lit_test(made, shown, _compiler_of(shown.invocation))
            self.finding.reproducer = shown.reproducer = made
        return self.lost("")
