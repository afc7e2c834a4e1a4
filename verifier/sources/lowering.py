"""`--lower`: passes of the user's compiler give both sides a form that has encodings."""

from __future__ import annotations

import re
import shlex
from collections.abc import Sequence
from dataclasses import replace

from verifier.comparison.comparing import Subject
from verifier.comparison.lowered import Lowered
from verifier.compilers.compiler import Compiler, Ending, Reply
from verifier.compilers.flags import name_of, reading_flags
from verifier.compilers.logs import HEADER, pass_in
from verifier.errors import LocatedError, Location
from verifier.findings import Flags
from verifier.outline import Chunk
from verifier.sources.origins import relocate, relocate_messages, restore_names

RUNS = 4  # of the compiler, beside one for each stage under test
_LOGGING = ("--mlir-print-ir-after-all", "--mlir-disable-threading", "--mlir-elide-elementsattrs-if-larger=8")


class _Refusal(Exception):
    """Why the lowering tells nothing of a pair."""


def lowered(subject: Subject, compiler: Compiler, chunks: tuple[Chunk, Chunk], tested: Sequence[Flags] = ()) -> Subject:
    """The subject, whose programs are in generic form, with both lowered. `chunks` are the user's own texts."""
    programs, options = subject.programs, subject.options
    if not options.lower or (programs.before == programs.after and not programs.source_name):
        return subject
    reading = reading_flags(tested[0]) if tested else ("--allow-unregistered-dialect",)
    flags, command = (*reading, *options.lower), shlex.join(options.lower)

    def lower(side: str, text: str, file: str, chunk: Chunk) -> str:
        reply = compiler.compile(flags, text, options.timeout)
        if reply.ending is not Ending.SUCCESS:
            raise _Refusal(f"the lowering fails on the {side}: {relocate_messages(_why(reply), file, 0)}")
        return restore_names(relocate(reply.output, file, 0), chunk)

    try:
        changed = _changed(subject)
        before = lower("source", programs.before, programs.before_file, chunks[0])
        after = lower("target", programs.after or "", programs.after_file, chunks[1])
        if tested:
            own = {each for text in subject.texts for each in _passes_run(compiler, flags, text, options.timeout)}
            for stage in tested:
                for name in sorted(own & _passes_run(compiler, stage, programs.before, options.timeout)):
                    raise _Refusal(f"{name} is under test, and is part of the lowering, which would hide its faults")
    except (_Refusal, LocatedError) as refusal:
        return replace(subject, lowering=Lowered(command, (), str(refusal)))
    programs = replace(programs, before=before, after=after)
    return replace(subject, programs=programs, lowering=Lowered(command, changed), is_compiled=True)


def _changed(subject: Subject) -> tuple[tuple[str, bool, Location], ...]:
    (source, target), only = subject.modules(), subject.programs.source_name
    found = []
    for name, function in (target.functions | source.functions).items():
        prints = {
            side.fingerprint(side.functions[name]) if name in side.functions else None for side in (source, target)
        }
        if name == only or (function.body and len(prints) > 1):
            found.append((name, function.private, function.location))
    return tuple(found)


def _passes_run(compiler: Compiler, flags: Flags, text: str, seconds: float) -> set[str]:
    """Only a run shows them all, as a pass may start a pipeline of its own."""
    reply = compiler.run((*flags, *_LOGGING), text, seconds)
    if reply.ending in (Ending.OUT_OF_TIME, Ending.OUT_OF_MEMORY):
        raise _Refusal(f"the compiler did not tell which passes it runs: {_why(reply)}")
    named = {name_of(flag) for flag in flags if flag not in reading_flags(flags)} - {"pass-pipeline", "p"}
    return named | set(map(pass_in, HEADER.finditer(reply.messages)))


def _why(reply: Reply) -> str:
    error = re.search(r".*error.*|.+", reply.messages) if reply.ending is Ending.ERROR else None
    return error[0] if error else reply.ending.name.lower().replace("_", " ")
