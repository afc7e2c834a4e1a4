"""Shrinks a refuted program and its passes, while the real compiler still shows the same kind of fault."""

from __future__ import annotations

import time
from collections.abc import Iterator
from dataclasses import replace

from verifier.comparison.comparing import Subject
from verifier.compilers.compiler import Compiler, Ending, Reply
from verifier.compilers.pipelines import passes_of
from verifier.errors import LocatedError
from verifier.explaining import with_names_of
from verifier.findings import WHOLE_CHUNK, Finding, Flags, Key, Programs
from verifier.ir import Module
from verifier.options import Options
from verifier.outline import Chunk
from verifier.reduce import reducing
from verifier.reproducer.reproducer import confirm, reproduce
from verifier.results import Kind, Verdict
from verifier.semantics import Dialects
from verifier.sources.failures import find_faults, refutation
from verifier.sources.jobs import Job
from verifier.sources.origins import restore_names

_BATCH = 12  # variants in one run of the compiler
_OF_COMPILER = (Kind.CRASH, Kind.INVALID_IR)  # faults that show without a check
_BEFORE, _AFTER = "before.mlir", "after.mlir"


def shrink(finding: Finding, compiler: Compiler, options: Options, seconds: float) -> Finding:
    """The smallest refutation found in time, whose lines are those of its own programs; at worst `finding` itself."""
    if finding.programs is None or finding.invocation is None:
        return finding
    deadline = time.monotonic() + seconds
    smallest = _Shrinker(finding, compiler, options, seconds).run()
    # Executing each step is dear, and mostly needless, so it is done only where the end result lost the difference.
    if finding.result.kind in _OF_COMPILER or smallest is finding or _shows(smallest, options):
        return smallest
    if not _shows(finding, options):
        return smallest
    return _Shrinker(finding, compiler, options, max(deadline - time.monotonic(), seconds / 2), executes=True).run()


def _shows(finding: Finding, options: Options) -> bool:
    """Whether `run.sh` would show the fault."""
    try:
        return bool(confirm(reproduce(finding, options)).confirmed)
    except LocatedError:
        return False


class _Shrinker:
    """A greedy search that keeps each smaller program or pipeline which still shows the fault."""

    def __init__(
        self, finding: Finding, compiler: Compiler, options: Options, seconds: float, executes: bool = False
    ) -> None:
        self._executes = executes
        assert finding.programs and finding.invocation
        self._best, self._text = finding, finding.programs.before
        self._name = None if finding.result.name == WHOLE_CHUNK else finding.programs.source_name
        self._deadline = time.monotonic() + seconds
        # A variant that takes much longer than the original did is no gain.
        patience = min(options.timeout, seconds / 4, 1 + 4 * finding.result.seconds)
        options = replace(options, timeout=patience, emit_smt=None, show_formula=False, tolerate=())
        self._job = Job(Key(_BEFORE), compiler, finding.invocation.stages, options, pass_name=finding.pass_name)
        self._tried: set[str] = set()

    @property
    def _has_time(self) -> bool:
        return time.monotonic() < self._deadline

    def run(self) -> Finding:
        self._shrink_program(limit=1)
        self._shrink_passes()
        while self._shrink_program():
            pass
        self._make_readable()
        return self._best

    def _shrink_passes(self) -> None:
        if self._job.pass_name is None and self._has_time:
            stages = [[each.flags for each in passes_of(self._job.compiler, flags)] for flags in self._job.stages]
            passes = [
                flags for stage, whole in zip(stages, self._job.stages, strict=True) for flags in stage or [whole]
            ]
            for at in reversed(range(len(passes))):
                fewer = passes[:at] + passes[at + 1 :]
                if fewer and self._has_time and self._adopt_first([self._text], _joined(fewer)) is not None:
                    passes = fewer

    def _shrink_program(self, limit: int | None = None) -> bool:
        """One sweep over the first `limit` edits, which goes on from the same place after a gain."""
        start, gained = 0, False
        while self._has_time and (module := self._parsed()) is not None:
            pending = self._variants(module, start, limit)
            while self._has_time and (batch := [each for _, each in zip(range(_BATCH), pending, strict=False)]):
                found = self._adopt_first([text for _, text in batch], self._job.stages)
                self._tried.update(text for _, text in batch[:found])
                if found is not None:
                    start, gained = batch[found][0], True
                    break
            else:
                break
        return gained

    def _parsed(self) -> Module | None:
        try:
            module = Dialects.load(self._job.options.encodings).parse(self._text, _BEFORE)
        except LocatedError:
            return None
        return module if self._name is None or self._name in module.functions else None

    def _variants(self, module: Module, start: int, limit: int | None) -> Iterator[tuple[int, str]]:
        for at, edit in enumerate(reducing.edits(module, self._name)[start:limit], start):
            if self._has_time and (text := reducing.variant(module, edit)) and text not in self._tried:
                yield at, text

    def _adopt_first(self, texts: list[str], stages: tuple[Flags, ...]) -> int | None:
        """The position of the first text that shows the fault, which is the best from then on."""
        job, chunks = replace(self._job, stages=stages), [Chunk(text) for text in texts]
        for at, (chunk, reply) in enumerate(zip(chunks, job.transform(chunks), strict=True)):
            if not self._has_time:
                return None
            if reply.is_shared:
                [reply] = job.transform([chunk])
            found = None
            if reply.ending is Ending.SUCCESS and self._best.result.kind not in _OF_COMPILER:
                found = self._checked(job, chunk.text, reply.output)
            elif reply.ending is not Ending.SUCCESS and self._best.result.kind in _OF_COMPILER:
                found = self._failed(job, chunk, reply)
            if found and self._keep(found):
                self._job, self._text = job, chunk.text
                return at
        return None

    def _keep(self, found: Finding) -> bool:
        """Adopts a finding if it has the same fault, and rests on nothing more that could be disputed."""
        old, new = self._best.result, found.result
        if new.verdict is not Verdict.REFUTED or new.kind is not old.kind or not set(new.needs) <= set(old.needs):
            return False
        if new.fault != old.fault or (self._executes and not _shows(found, self._job.options)):
            return False
        self._best = replace(found, key=replace(self._best.key, file=_BEFORE), pattern=self._best.pattern)
        return True

    def _failed(self, job: Job, chunk: Chunk, reply: Reply) -> Finding | None:
        if job.compile(job.reading, [chunk])[0].ending is not Ending.SUCCESS:
            return None
        [fault] = find_faults(job, [chunk], [reply])
        if fault is None:
            return None
        found = refutation(job, chunk, chunk.text, fault)
        name = found.result.name
        return replace(found, programs=Programs(chunk.text, fault.output, name, name, _BEFORE, _AFTER))

    def _checked(self, job: Job, before: str, after: str) -> Finding | None:
        name, origin = self._name or "", job.finding(Chunk(before))
        after = restore_names(after, Chunk(before)) if "loc(" in after else after
        subject = Subject(origin, Programs(before, after, name, name, _BEFORE, _AFTER), job.options)
        try:
            source, target = subject.modules()
            if name not in target.functions or target.functions[name].body is None:
                return None
            if source.fingerprint(source.functions[name]) == target.fingerprint(target.functions[name]):
                return None
            return replace(origin.about(subject.check(name)), programs=subject.programs)
        except LocatedError:
            return None

    def _make_readable(self) -> None:
        """Turns the best program into custom form, without locations, even when the time is up."""
        job, programs = self._job, self._best.programs
        assert programs
        texts = [text for text in (self._text, programs.after) if text]
        before, *after = map(self._custom_form, texts)
        found = None
        if before and self._best.result.kind in _OF_COMPILER:
            found = self._failed(job, Chunk(before), job.transform([Chunk(before)])[0])
        elif before and after and after[0]:
            found = self._checked(job, before, after[0])
        if found:
            self._keep(found)

    def _custom_form(self, text: str) -> str | None:
        job, parse = self._job, Dialects.load(self._job.options.encodings).parse
        reply = job.compiler.run(job.reading, text, job.options.timeout)
        try:
            return with_names_of(parse(text, ""), parse(reply.output, "")) if reply.ending is Ending.SUCCESS else None
        except LocatedError:
            return reply.output


def _joined(passes: list[Flags]) -> tuple[Flags, ...]:
    """One run of the compiler where that can be, which is unless a pass is given as a pipeline."""
    if any(flag.lstrip("-").startswith(("pass-pipeline", "p=")) for flags in passes for flag in flags):
        return tuple(passes)
    common = dict.fromkeys(flag for flags in passes for flag in flags[:-1])
    return ((*common, *(flags[-1] for flags in passes if flags)),)
