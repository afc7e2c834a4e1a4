"""A real compiler's verifier as a second check of the target, as ours knows fewer rules.

Its complaint counts only if it accepts the source. It refutes only if it cannot come from what that compiler lacks:
a dialect, a plug-in's op, or the syntax of another release.
"""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from verifier.compilers.compiler import Compiler, Ending, Reply, release_in
from verifier.errors import LocatedError, Location
from verifier.findings import WHOLE_CHUNK, Programs
from verifier.ir import Module, Program
from verifier.loading import modules_of
from verifier.options import Options
from verifier.outline import Chunk, definitions, isolate, leaf
from verifier.results import Kind, Result, Verdict
from verifier.semantics import Dialects

MODELLED_RELEASE = 22  # of MLIR: the one whose syntax and rules the encodings follow

_ANY_DIALECT = "--allow-unregistered-dialect"
_PARSE_ONLY = ("--mlir-very-unsafe-disable-verifier-on-parsing", "--verify-each=false", "--mlir-print-op-generic")
_ERROR = re.compile(r"^(?:<stdin>:(\d+):(\d+)|.*?): error: (.*)", re.MULTILINE)
_UNKNOWN_OP = re.compile(
    r"(?:unregistered operation|not found for custom op|custom op(?= '[^']+' is unknown)) '([^']+)'"
)
_COMPLAINING_OP = re.compile(r"'([^']+)' op ")


@dataclass(frozen=True)
class Objection:
    """What a compiler has against a target."""

    verdict: Verdict
    reason: str
    location: Location
    functions: frozenset[str] = frozenset()  # those that it is about
    # If not certain, it may be about something that is too new for the compiler. It then overrules only a proof,
    # which shows that the function runs nothing but what we model.
    is_certain: bool = False

    def applied_to(self, result: Result) -> Result:
        is_overruled = result.verdict is not Verdict.REFUTED if self.is_certain else result.verdict is Verdict.PROVED
        return self._result(result.name, self.verdict) if is_overruled and result.name in self.functions else result

    def on_its_own(self) -> Result:
        """The result, where it is about no function that is compared."""
        is_doubtful = self.verdict is Verdict.REFUTED and not self.is_certain
        return self._result(
            min(self.functions, default=WHOLE_CHUNK), Verdict.UNSUPPORTED if is_doubtful else self.verdict
        )

    def _result(self, name: str, verdict: Verdict) -> Result:
        kind = Kind.INVALID_IR if verdict is Verdict.REFUTED else None
        return Result(name, verdict, self.reason, kind, location=self.location)


class Validation:
    """The compiler's reading of one target. A target that it accepts costs one run."""

    def __init__(self, compiler: Compiler, is_named: bool, programs: Programs, options: Options) -> None:
        self._compiler, self._is_named = compiler, is_named
        self._programs, self._options, self._dialects = programs, options, Dialects.load(options.encodings)

    @staticmethod
    def of(programs: Programs, options: Options, named: str | None) -> Validation | None:
        """The validation of these programs, or None where there is no compiler."""
        if (compiler := Compiler.locate(named, options.timeout)) is None:
            return None
        return Validation(compiler, bool(named or os.environ.get("MLIR_OPT")), programs, options)

    def objection(self, meanwhile: Callable[[], object] | None) -> Objection | None:
        """What the compiler has against the target, if anything. `meanwhile` is work to do while it starts."""
        source, target = self._programs.before, self._programs.after or ""
        reply = self._read(target, _ANY_DIALECT, meanwhile=meanwhile)
        if reply.ending is not Ending.SUCCESS and self._programs.source_name:  # one file holds both sides
            parts = {part.only: part.text for part in isolate(Chunk(source))}
            source, target = (
                parts.get(name, source) for name in (self._programs.source_name, self._programs.target_name)
            )
            reply = self._read(target, _ANY_DIALECT)
        if reply.ending is Ending.SUCCESS or self._read(source, _ANY_DIALECT).ending is not Ending.SUCCESS:
            return None
        if not self._is_named and (release_in(self._compiler.ask("--version").output) or 0) < MODELLED_RELEASE:
            return None
        try:
            return self._judged(reply, target, modules_of(self._programs, self._options)[1])
        except LocatedError:  # we cannot read it either, and say so ourselves
            return None

    def accepts(self, text: str) -> bool:
        """Whether it knows every op of the text, and verifies them."""
        return self._read(text).ending is Ending.SUCCESS

    def _judged(self, reply: Reply, text: str, target: Module) -> Objection | None:
        program, file = self._compiler.program, self._programs.after_file
        error = _ERROR.search(reply.messages) if reply.ending is Ending.ERROR else None
        if error is None:
            how = {Ending.CRASH: "crashed", Ending.OUT_OF_TIME: "ran out of time"}.get(reply.ending, "failed")
            reason = f"{program} accepts the source, but {how} while verifying the target"
            return Objection(
                Verdict.UNKNOWN, reason, Location(file), self._blamed(target) or frozenset(target.functions)
            )
        message = error[3].strip()
        unknown = _UNKNOWN_OP.search(message)
        if unknown and self._dialects.encoding(unknown[1]):
            return None  # we know that op, and have verified it
        if not self._is_named and "in property conversion" in message:
            return None  # generic form of a release that stores the attribute otherwise; the encodings read both
        line = int(error[1]) if error[1] else None
        location = Location(file, line, int(error[2])) if line else Location(file)
        reason = f"{program} accepts the source and rejects the target: {message}"
        blamed = self._blamed(target, line, unknown[1] if unknown else None)
        objection = Objection(Verdict.REFUTED, reason, location, blamed, self._is_named)
        if doubt := self._doubt(text, error[0]):
            return replace(objection, verdict=Verdict.UNSUPPORTED, reason=f"{reason}; {doubt}", is_certain=False)
        op = _COMPLAINING_OP.search(message)
        if op and self._dialects.encoding(op[1]) and line and not _holding(text, line):
            return replace(objection, is_certain=True)  # a global, say, of which no function's verdict tells more
        return objection

    def _doubt(self, text: str, error: str) -> str | None:
        """Why the target may be valid all the same."""
        strict = _ERROR.search(self._read(text).messages)
        if "not found for custom op" in error or not strict or strict[0] != error:
            return "it lacks a dialect that the target uses"
        if self._is_named or "failed to satisfy constraint" in error:  # the parser checks some rules of ops itself
            return None
        if self._read(text, *_PARSE_ONLY).ending is not Ending.SUCCESS:
            return "if that is the syntax of another release, name its compiler with --mlir-opt"
        return None

    def _blamed(self, target: Module, line: int | None = None, op: str | None = None) -> frozenset[str]:
        """The functions that hold this op, else the one that holds this line, else those that name the symbol there."""
        if self._programs.source_name:
            return frozenset([self._programs.source_name])
        functions = target.functions.items()
        if holders := [name for name, each in functions if any(inner.name == op for inner in each.op.walk())]:
            return frozenset(holders)
        if line is None:
            return frozenset()
        if holder := _holding(target.text, line):
            namesakes = [name for name in target.functions if leaf(name) == holder]
            return frozenset(namesakes if len(namesakes) == 1 else ())
        return frozenset(name for name, each in functions if line in _symbol_lines(Program(target, each)))

    def _read(self, text: str, *flags: str, meanwhile: Callable[[], object] | None = None) -> Reply:
        return self._compiler.run(("--mlir-disable-threading", *flags), text, self._compiler.patience, meanwhile)


def _holding(text: str, line: int) -> str | None:
    """The name of the function that this line is in."""
    for span in definitions(text):
        if span.line <= line <= span.line + text[span.start : span.end].rstrip().count("\n"):
            return span.name
    return None


def _symbol_lines(program: Program) -> set[int]:
    return {op.location.line for op in program.symbols() if op.location.file == program.module.file}
