"""Having a compiler print in generic form what our parser cannot read, such as the custom forms of tosa and llvm."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import dataclass, replace

from verifier.comparison.comparing import Comparison, Subject
from verifier.compilers.compiler import Compiler, Ending, release_in
from verifier.errors import LocatedError
from verifier.outline import Chunk, without_comments
from verifier.sources.failures import first_error
from verifier.sources.lowering import RUNS, lowered
from verifier.sources.origins import relocate, relocate_messages, restore_names
from verifier.workers.executor import GRACE, Products, Task

_NO_COMPILER = "a compiler could read it, but there is none (--mlir-opt, $MLIR_OPT or PATH)"
_PROPERTIES = re.compile(r"<\{(.*?)\}>", re.DOTALL)
_KEY = re.compile(r"(?:^|,)\s*\"?([A-Za-z_][\w.]*)\"?\s*(?=[=,]|$)")


def comparison_of(subject: Subject) -> Task:
    """The comparison of two of the user's texts."""
    return _Lowering(subject) if subject.options.lower else Comparison(subject, on_unread=_Rereading)


@dataclass(frozen=True)
class _Lowering(Task):
    """Compares the two sides under `--lower`. What the compiler cannot read is compared as it is."""

    subject: Subject

    @property
    def deadline(self) -> float:
        return (2 + RUNS) * (self.subject.options.timeout + 2 * GRACE)

    def run(self) -> Products:
        subject, programs = self.subject, self.subject.programs
        compiler = Compiler.locate(subject.mlir_opt, subject.options.timeout)
        assert compiler, "the command has found it"
        before, refusal = _generic_form(compiler, programs.before, programs.before_file)
        after, other = _generic_form(compiler, programs.after or "", programs.after_file)
        if refusal or other:
            return [Comparison(replace(subject, why_unread=refusal or other))]
        generic = replace(subject, programs=replace(programs, before=before, after=after))
        return [Comparison(lowered(generic, compiler, (Chunk(subject.texts[0]), Chunk(subject.texts[1]))))]

    def lost(self, why: str) -> Products:
        return Comparison(self.subject, is_retry=True).lost(f"{why} while lowering or")


@dataclass(frozen=True)
class _Rereading(Task):
    """Compares the two sides as the compiler prints them. One that it refuses stays as it is."""

    subject: Subject

    @property
    def deadline(self) -> float:
        return 3 * (self.subject.options.timeout + 2 * GRACE) + Comparison(self.subject).deadline

    def run(self) -> Products:
        subject, programs = self.subject, self.subject.programs
        if (compiler := Compiler.locate(subject.mlir_opt, subject.options.timeout)) is None:
            return self._as_written(_NO_COMPILER)
        sides = (programs.before, programs.before_file), (programs.after or "", programs.after_file)
        printed = {side: _generic_form(compiler, *side) for side in dict.fromkeys(sides)}
        (before, _), (after, _) = (printed[side] for side in sides)
        refusal = next((refusal for _, refusal in printed.values() if refusal), "")
        if (before, after) != (programs.before, programs.after):
            release = subject.options.release or release_in(compiler.ask("--version").output)
            options, programs = replace(subject.options, release=release), replace(programs, before=before, after=after)
            reread = replace(subject, programs=programs, options=options, why_unread=refusal)
            with suppress(LocatedError):  # the user's own text gives the better message
                reread.modules()
                return [Comparison(reread)]
        return self._as_written(refusal)

    def lost(self, why: str) -> Products:
        return self._as_written(f"{why} while a compiler read it")

    def _as_written(self, why: str) -> Products:
        return [Comparison(replace(self.subject, why_unread=why))]


def _generic_form(compiler: Compiler, text: str, file: str) -> tuple[str, str]:
    """The text in generic form, with the user's lines and names. Or else the text itself, and why."""
    reply = compiler.compile(("--allow-unregistered-dialect",), text, compiler.patience)
    if reply.ending is Ending.SUCCESS:
        # MLIR drops a property that it does not know, such as a flag of a later release, without a word.
        for name in sorted(_property_names(text) - _property_names(reply.output)):
            return text, f"{compiler.program} would read the file without the property {name}"
        return restore_names(relocate(reply.output, file, 0), Chunk(text)), ""
    said = first_error(reply) if reply.ending is Ending.ERROR else reply.ending.name.lower().replace("_", " ")
    return text, f"{compiler.program} cannot read the file either: {relocate_messages(said, file, 0)}"


def _property_names(text: str) -> set[str]:
    return {name for entries in _PROPERTIES.findall(without_comments(text)) for name in _KEY.findall(entries)}
