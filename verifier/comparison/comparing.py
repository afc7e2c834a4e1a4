"""Checking the functions of one module against their namesakes in another."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from importlib import import_module
from typing import TYPE_CHECKING

from verifier.comparison import surroundings
from verifier.comparison.c_wrappers import only_forwards
from verifier.comparison.cache import Cache, description, digest
from verifier.comparison.known_ops import known_only_to_compiler, with_all_blockers
from verifier.comparison.lowered import Lowered
from verifier.errors import InputError, LocatedError, Location, Unsupported
from verifier.findings import WHOLE_CHUNK, CheckedByCallers, Finding, Programs, Run, Skipped
from verifier.ir import Function, Module, Program, Violation, verify
from verifier.loading import modules_of, pair_of
from verifier.options import CROSS_CHECK_SECONDS, Options
from verifier.outline import definitions, leaf
from verifier.proving import Pair, check_function
from verifier.proving.inference import DEALLOCATION_PASSES
from verifier.proving.kernel.callees import is_deep
from verifier.reproducer.lowering import passes_of
from verifier.results import Kind, Result, Verdict, Witness
from verifier.semantics import Dialects
from verifier.workers.executor import GRACE, OUT_OF_TIME, Outcome, Products, Task

if TYPE_CHECKING:
    from verifier.comparison.validation import Objection

_PARSED_PER_SECOND = 20_000  # characters; several times slower than the parser is
_MOST_TASKS = 64  # for one pair of modules, as each task carries both texts
_SLICE = 0.2  # seconds after which a task hands back the functions that it has not begun
_RENUMBERED = ('"memref.atomic_rmw"', '"affine.parallel"')


@dataclass(frozen=True)
class Subject:
    """Two modules to compare, as texts, and how. Each function's finding is a copy of `origin` with its result."""

    origin: Finding
    programs: Programs
    options: Options
    on_refuted: Callable[[Finding], Outcome | Task] | None = None
    lenient: bool = False  # bad input costs this pair, and not the whole run
    mlir_opt: str | None = None  # the compiler that the user named to verify the target
    objection: Objection | None = None  # that compiler's; applied after the cache, which therefore never holds it
    why_unread: str = ""  # why no compiler gave the generic form of what we cannot read
    witness: Witness | None = None  # the one input to try, in place of a check
    is_compiled: bool = False  # a compiler made and verified both sides, although `origin` names no invocation
    lowering: Lowered | None = None

    @property
    def is_users(self) -> bool:
        """Whether the user wrote the programs, so that no compiler has verified them."""
        return self.origin.invocation is None and not self.is_compiled

    @property
    def size(self) -> int:
        return len(self.programs.before) + len(self.programs.after or "")

    @property
    def texts(self) -> tuple[str, str]:
        return self.programs.before, self.programs.after or ""

    def modules(self) -> tuple[Module, Module]:
        return modules_of(self.programs, self.options)

    def unread(self) -> list[str]:
        """What kept the parser from reading parts of the programs. Transform scripts are no such part."""
        problems = []
        try:
            for module in self.modules():
                problems += [each.op.unread.problem for each in module.functions.values() if each.op.unread]
                problems += [each for each in module.skipped if not (each.subject or "").startswith("transform.")]
        except LocatedError as error:
            return [error.message]
        return [problem.message for problem in problems]

    def pair(self, name: str) -> Pair:
        return pair_of(self._with_passes, name, self.options)

    @cached_property
    def _with_passes(self) -> Programs:
        made = self.origin.invocation
        return replace(self.programs, passes=tuple(sorted(passes_of(made)))) if made else self.programs

    @property
    def cache(self) -> Cache:
        return Cache(self.options)

    @property
    def _circumstances(self) -> object:
        """What a result depends on, besides the programs and the options."""
        made, passes = self.origin.invocation, self._with_passes.passes
        frees = passes and not DEALLOCATION_PASSES.isdisjoint(passes)
        # A cross-check lowers with other passes than those under test.
        return (
            self.lenient,
            self.is_compiled and (True, bool(frees)),
            repr(self.lowering),
            made and (made.verifies, bool(frees), self.options.cross_check and made.stages),
        )

    @cached_property
    def key(self) -> str:
        """The cache key of the whole texts, so that a hit spares the parsing too."""
        return digest((self.programs, self._circumstances)) if self.options.cache else ""

    def check(self, name: str) -> Result:
        pair = self.pair(name)
        if not self.options.cache or pair.is_unchanged:
            return self._decide(pair)
        key = description(pair), self._circumstances
        cache = self.cache
        known: Result | None = cache.recall(key)
        result = known or self._decide(pair)
        if result.limit is None:  # else it tells of the machine, and not of the functions
            if not known:
                cache.keep(result, key)
            cache.keep(result, self.key, name)
        return result

    def _decide(self, pair: Pair) -> Result:
        if self.lowering and self.lowering.refusal and not pair.is_unchanged:
            location = pair.before.function.location
            return Result(pair.source_name, Verdict.UNSUPPORTED, self.lowering.refusal, location=location)
        result = with_all_blockers(self._verdict(pair), pair, self.options)
        if not self.options.cross_check:
            return result
        from verifier.reproducer.cross_check import cross_checked

        return cross_checked(pair, result, self.options, self.origin.invocation)

    def _verdict(self, pair: Pair) -> Result:
        name = pair.source_name
        if self.is_users:
            return check_function(pair, self.options)
        # The compiler's own verifier accepted both sides, so where ours objects, the model is what falls short.
        try:
            if self.witness:
                from verifier.proving.given_input import check_on_input

                result = check_on_input(pair, self.options, self.witness)
            else:
                result = check_function(pair, self.options)
        except InputError as error:
            if not self._is_about_the_ir(error):
                raise
            return _beyond_model(name, error)
        if result.kind is Kind.INVALID_IR and (self.origin.invocation is None or self.origin.invocation.verifies):
            return _beyond_model(name, LocatedError(result.reason, result.location))
        if result.counterexample and (known := known_only_to_compiler(pair, Dialects.load(self.options.encodings))):
            return _beyond_model(name, known)
        return result

    def result(self, name: str) -> Result | Skipped:
        try:
            return self.check(name)
        except InputError as error:
            if self._is_about_the_ir(error) and self._is_accepted(self.programs.before):
                return _beyond_model(name, error)
            return self.bad_input(error, name)

    def _is_about_the_ir(self, error: InputError) -> bool:
        """Not about a flag, or about the solvers, whose errors have no place."""
        return error.location is not None and not (self.options.assume or self.options.emit_smt)

    def _is_accepted(self, text: str) -> bool:
        """Whether the compiler in use takes a text that our rules reject. It is the one to decide what is valid."""
        from verifier.comparison.validation import Validation

        validation = Validation.of(self.programs, self.options, self.mlir_opt) if self.is_users else None
        return validation is not None and validation.accepts(text)

    @cached_property
    def _may_be_of_another_release(self) -> bool:
        return self.origin.invocation is None and any(op in text for op in _RENUMBERED for text in self.texts)

    def finding(self, result: Result) -> Finding:
        if result.kind is Kind.INVALID_IR and not self.objection and self._is_accepted(self.texts[1]):
            result = _beyond_model(result.name, LocatedError(result.reason, result.location))
        if self.lowering:
            result = self.lowering.applied_to(result)
        if self._may_be_of_another_release:
            from verifier.comparison.releases import with_caveat

            sides = zip(self.modules(), (result.name, self._target_name(result.name)), strict=True)
            result = with_caveat(result, list(sides), self.options.release)
        if self.why_unread and result.verdict is Verdict.UNSUPPORTED and result.reason in self.unread():
            result = replace(result, reason=f"{result.reason}; {self.why_unread}")
        finding = self.origin.about(self.objection.applied_to(result) if self.objection else result)
        function = self.modules()[0].functions.get(result.name) if self.options.assume else None
        if function and function.body:
            finding.arguments = frozenset(Program(self.modules()[0], function).argument_names)
        return finding

    def outcome(self, name: str) -> Outcome | Task:
        if isinstance(result := self.result(name), Skipped):
            return result
        if self._is_left_to_callers(result):
            location = self.modules()[0].functions[name].location
            return CheckedByCallers.of(name, location, "the signature of this private function changed")
        finding = replace(self.finding(result), is_paired=True)
        if finding.result.verdict is not Verdict.REFUTED:
            return finding
        finding.programs = replace(self._with_passes, source_name=name, target_name=self._target_name(name))
        if not self.is_users and finding.result.counterexample:
            finding.callers = self.entry_points(name)
        return self.on_refuted(finding) if self.on_refuted else finding

    @cached_property
    def _address_taken(self) -> set[str]:
        # Where only one side lets an address escape, the function that holds it shows the difference.
        return set.intersection(*map(surroundings.address_taken, self.modules()))

    def escapes(self, name: str) -> bool:
        """Whether a function may be reached otherwise than by a direct call."""
        return leaf(name) in self._address_taken

    def is_internal(self, name: str) -> bool:
        """Whether a function of both sides is private, and runs only through direct calls in its module."""
        return all(module.functions[name].private for module in self.modules()) and not self.escapes(name)

    def has_own_signature(self, name: str) -> bool:
        """Whether it is an internal function whose signature changed, which a pass may have fitted to its callers."""
        before, after = (module.functions.get(name) for module in self.modules())
        return bool(before and after and before.type != after.type and self.is_internal(name))

    def _is_left_to_callers(self, result: Result) -> bool:
        if result.verdict is Verdict.PROVED or not self.has_own_signature(result.name):
            return False
        return result.verdict is not Verdict.REFUTED or bool(result.counterexample and self._is_called(result.name))

    def _is_called(self, name: str) -> bool:
        source = self.modules()[0]
        return any(source.functions[name] in Program(source, each).callees() for each in source.functions.values())

    def entry_points(self, name: str) -> tuple[str, ...]:
        """The functions through which alone an internal one can be reached."""
        if not self.is_internal(name):
            return ()
        source = self.modules()[0]
        entries = [each for each in source.functions.values() if not each.private or self.escapes(each.name)]
        return tuple(each.name for each in entries if source.functions[name] in Program(source, each).functions())

    def bad_input(self, error: InputError, name: str | None = None) -> Skipped:
        if not self.lenient:
            raise error
        return Skipped("bad input", error.location or Location(self.origin.key.file), error.message, name, True)

    def _target_name(self, name: str) -> str:
        return self.programs.target_name or name


@dataclass(frozen=True)
class Comparison(Task):
    """Pairs the functions, settles those that are unchanged, and leaves each of the others to a task."""

    subject: Subject
    only: str | None = None  # the one function to check
    on_unparsed: Callable[[LocatedError], Task] | None = None
    with_rest: bool = True  # whether to check all that `outline.definitions` does not find, too
    on_unread: Callable[[Subject], Task] | None = None  # for programs that only a compiler could read in full
    is_retry: bool = False  # every function then gets a task, so that a fault costs only the one that causes it

    @property
    def deadline(self) -> float:
        """A long file gets more time to be parsed, but no more than the limits of its functions add up to."""
        subject, timeout = self.subject, self.subject.options.timeout
        functions = max(text.count(".func") for text in (subject.programs.before, subject.programs.after or ""))
        parsing = timeout + min(subject.size / _PARSED_PER_SECOND, timeout * max(functions - 1, 0))
        return parsing + GRACE + (2 * timeout + GRACE if self._needs_validation else 0)

    @property
    def _needs_validation(self) -> bool:
        """Whether there is a target of its own that no compiler has verified yet."""
        programs = self.subject.programs
        return self.subject.is_users and (programs.before != programs.after or bool(programs.source_name))

    def run(self) -> Products:
        subject, started = self.subject, time.monotonic()
        known = subject.cache.recall(subject.key, self.only, self.with_rest, "pairing")
        objection = self._objection(parse=not known)
        if self.on_unread and not known and subject.unread():
            return [self.on_unread(subject)]
        if known:
            return self._products(known[0], known[1], objection)
        try:
            source, target = subject.modules()
            if subject.programs.source_name:
                _require(source, subject.programs)
        except LocatedError as error:
            if self.on_unparsed:
                return [self.on_unparsed(error)]
            if isinstance(error, InputError) and subject.is_users:
                return [subject.bad_input(error)]
            return [subject.origin.about(_beyond_model(name, error)) for name in self._names()]
        parsing = time.monotonic() - started
        pairing = [subject.programs.source_name] if subject.programs.source_name else self._pairing(source, target)
        if not subject.why_unread and not any(isinstance(each, Result) and each.limit for each in pairing):
            subject.cache.keep((pairing, parsing), subject.key, self.only, self.with_rest, "pairing")
        return self._products(pairing, parsing, objection)

    def _objection(self, parse: bool) -> Objection | None:
        """Has a compiler verify the target, if there is one, and with `parse` reads both sides meanwhile."""
        if not self._needs_validation:
            return None
        from verifier.comparison.validation import Validation

        def read() -> None:
            with suppress(LocatedError):  # `run` reports it
                self.subject.modules()
            import_module("verifier.proving.decide")  # the compiler takes longer to start than a small file to parse

        validation = Validation.of(self.subject.programs, self.subject.options, self.subject.mlir_opt)
        return validation.objection(read if parse else None) if validation else None

    def _pairing(self, source: Module, target: Module) -> list[Result | Skipped | str]:
        """For each function, what is known without a solver, or else its name."""
        pairing: list[Result | Skipped | str] = []
        compared = []
        for name in source.functions | target.functions:
            before, after = source.functions.get(name), target.functions.get(name)
            is_rest = before is None or not before.op.name.endswith(".func")
            if self.only not in (None, leaf(name)) and not (is_rest and self.with_rest):
                continue
            is_compared = before and after and before.body and after.body and before.type == after.type
            if is_compared:
                compared.append(name)
            if not is_compared and (fault := self._fault(target, after)) and not self._fault(source, before):
                pairing.append(Result(name, Verdict.REFUTED, fault.message, Kind.INVALID_IR, location=fault.location))
            elif after and not before and only_forwards(after, source):
                pairing.append(Skipped("this C wrapper only passes its arguments on", after.location, function=name))
            elif not before or not after or (before.body is None) != (after.body is None):
                pairing.append(_one_sided(name, before, after, self.subject.escapes(name)))
            elif before.body is None:
                continue
            elif is_deep(source, name):  # its fingerprint would be long
                pairing.append(name)
            elif not self.is_retry and source.fingerprint(before) == target.fingerprint(after):
                pairing.append(self.subject.result(name))
            else:
                pairing.append(name)
        if self.with_rest and source.text != target.text:
            pairing += surroundings.changes(source, target, compared)
        if self.with_rest and self.subject.lowering:
            pairing += self.subject.lowering.lost(source.functions | target.functions)
        return pairing

    def _fault(self, module: Module, function: Function | None) -> Violation | None:
        """Why a function does not verify, where no compiler has said that it does."""
        if function is None or not self.subject.is_users:
            return None
        try:
            found = verify(module, function, Dialects.load(self.subject.options.encodings).spec)
        except Unsupported:
            return None
        return next((each for each in found if each.condition is None), None)

    def _products(
        self, pairing: Sequence[Result | Skipped | str], parsing: float, objection: Objection | None
    ) -> Products:
        subject = replace(self.subject, objection=objection)
        if objection and objection.functions.isdisjoint(map(_reported_name, pairing)):
            pairing = [*pairing, objection.on_its_own()]
        products: list[Outcome | Task] = []
        changed = []
        for each in pairing:
            known = subject.cache.recall(subject.key, each) if isinstance(each, str) else each
            if isinstance(known, Skipped):
                products.append(known)
            elif isinstance(each, str) and (known is None or objection or self._needs_task(known)):
                # A refutation needs its programs, which `outcome` adds.
                changed.append(str(each))
            else:
                products.append(replace(subject.finding(known), is_paired=isinstance(each, str)))
        size = len(changed) // _MOST_TASKS + 1
        products += [_Checks(subject, tuple(changed[at : at + size]), parsing) for at in range(0, len(changed), size)]
        return products or [Skipped("there is no function to check", self._location)]

    def _needs_task(self, known: Result) -> bool:
        is_open = known.verdict is not Verdict.PROVED
        return known.verdict is Verdict.REFUTED or (is_open and self.subject.has_own_signature(known.name))

    def lost(self, why: str) -> Products:
        if not self.is_retry and why != OUT_OF_TIME:
            return [replace(self, is_retry=True)]
        reason = f"{why} while parsing"
        results = [Result(name, Verdict.UNKNOWN, reason, location=self._location) for name in self._names()]
        return [self.subject.origin.about(result) for result in results]

    @property
    def _location(self) -> Location:
        return self.subject.origin.result.location or Location(self.subject.origin.key.file)

    def _names(self) -> list[str]:
        """The names of the functions, found without the parser."""
        programs = self.subject.programs
        if only := self.only or programs.source_name:
            return [only]
        return [span.name for span in definitions(programs.before)] or [WHOLE_CHUNK]


def _reported_name(entry: Result | Skipped | str) -> str | None:
    """The function of which an entry of a pairing gives a result."""
    return entry if isinstance(entry, str) else entry.name if isinstance(entry, Result) else None


def _one_sided(name: str, before: Function | None, after: Function | None, escapes: bool) -> Result | Skipped:
    """The outcome of a function that only one side has, or that only one side gives a body."""
    is_gone = after is None or (before is not None and after.body is None)
    present = before if is_gone else after
    assert present
    side = "source" if is_gone else "target"
    if present.body is None and not escapes:
        return Skipped(f"only the {side} has this declaration", present.location, function=name)
    if present.private and not escapes and not (before and after):
        # Nobody outside can call it, and the functions that do are checked through it.
        reason = f"only the {side} has this private function"
        return CheckedByCallers.of(name, present.location, reason)
    reason = f"only the {side} defines this function"
    return Result(name, Verdict.UNSUPPORTED, reason, location=present.location)


@dataclass(frozen=True)
class _Checks(Task):
    """Checks some changed functions in turn, and hands back those that its slice of time leaves."""

    subject: Subject
    names: tuple[str, ...]
    parsing: float  # what the modules took; a worker that lacks them spends it again

    @property
    def deadline(self) -> float:
        options = self.subject.options
        return options.timeout + CROSS_CHECK_SECONDS * options.cross_check + GRACE + _SLICE + 2 * self.parsing

    def run(self) -> Products:
        self.subject.modules()
        products: list[Outcome | Task] = []
        started = time.monotonic()
        for index, name in enumerate(self.names):
            if time.monotonic() - started > _SLICE:
                return [*products, replace(self, names=self.names[index:])]
            products.append(self.subject.outcome(name))
        return products

    def lost(self, why: str) -> Products:
        if len(self.names) > 1:
            return [replace(self, names=(name,)) for name in self.names]
        subject, name = self.subject, self.names[0]
        result = Result(name, Verdict.UNKNOWN, f"{why} while checking", location=subject.origin.result.location)
        result.limit = "time" if why == OUT_OF_TIME else None
        return [replace(subject.origin.about(result), is_paired=True)]


def excuse_specialised(run: Run) -> None:
    """Drops the refutation of each private function whose callers are all proved, as a pass may fit it to them."""
    proved = {finding.key for finding in run.findings if finding.result.verdict is Verdict.PROVED}
    kept = []
    for finding in run.findings:
        if finding.callers and all(replace(finding.key, function=name) in proved for name in finding.callers):
            reason = "this private function differs only where its callers cannot tell"
            location = finding.result.location or Location(finding.key.file)
            run.skipped.append(CheckedByCallers.of(finding.result.name, location, reason))
        else:
            kept.append(finding)
    run.findings = kept


def _require(module: Module, programs: Programs) -> None:
    for name in (programs.source_name, programs.target_name):
        if name not in module.functions:
            message = f"there is no @{name}; one file must hold @src and @tgt, or else name a second file"
            raise InputError(message, Location(programs.before_file))


def _beyond_model(name: str, error: LocatedError) -> Result:
    """`unsupported`, for IR that we cannot read or verify although it may be valid."""
    if isinstance(error, Unsupported):
        subjects = [error.subject] if error.subject else []
        return Result(name, Verdict.UNSUPPORTED, error.message, location=error.location, unsupported=subjects)
    reason = f"the compiler accepts IR that the model does not: {error.message}"
    return Result(name, Verdict.UNSUPPORTED, reason, location=error.location)
