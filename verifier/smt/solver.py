"""Satisfiability checking. A query is tried in several encodings, the most abstract and quickest first."""

from __future__ import annotations

import itertools
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum
from functools import partial
from pathlib import Path

from verifier.errors import InputError
from verifier.options import Options
from verifier.smt.backends import LARGEST_LIMIT, Backend, backend
from verifier.smt.bit_encoder import BitScript
from verifier.smt.case_split import by_cases
from verifier.smt.instantiation import EFFORTS, Instantiation, is_quantified
from verifier.smt.integer_encoder import IntegerScript
from verifier.smt.lemmas import is_nonlinear
from verifier.smt.models import Model, read_model
from verifier.smt.propagation import propagated
from verifier.smt.script import ROUNDING, Floats, Script
from verifier.terms import FALSE, INT, FloatFormat, Term, all_of, clock, outside_binders, postorder
from verifier.terms.clock import OutOfTime

LAST_MOMENT = 0.5  # seconds past its end in which a query may still fold, or its model be replayed
FIRST_SLICE = 0.25  # seconds for each encoder, before any gets more
FEW_ROUNDINGS, MOST_ROUNDINGS = 2, 32  # float ops that IEEE theory can take in one query
QUERY, LINE = 1e-3, 3e-5  # seconds of work to start a solver, and to write and read a line of a script
OVERRUN, LEAST_WALL_SHARE = 1.5, 0.3
NARROW = 1 << 17  # products of smaller values are quick on bit-vectors


class Answer(Enum):
    """Whether a query is satisfiable."""

    UNSAT = "unsat"
    SAT = "sat"
    MAYBE = "maybe"  # an abstraction of the query has a model
    UNKNOWN = "unknown"


@dataclass
class Reply:
    """The answer to a query, with a model if one was found."""

    answer: Answer
    model: Model = field(default_factory=dict)
    is_doubted: bool = False  # some encoding of the query has a model, which may give no symbol a value


Encoder = Callable[[Sequence[Term]], Script]


class Manner(Enum):
    """Which encodings are tried for a query, and in what order."""

    QUICK = "quick"  # only the encoders that answer at once or never
    THOROUGH = "thorough"
    HOPEFUL = "hopeful"  # a model is expected, so the exact encoders come sooner


def encoders(assertions: Sequence[Term], manner: Manner = Manner.THOROUGH) -> list[Encoder]:
    terms = list(postorder(assertions, outside_binders))
    has_floats = any(isinstance(term.sort, FloatFormat) for term in terms)
    bitwise = any(term.op.startswith(("bit_", "shift_", "float_to_", "float_from_")) for term in terms)
    nonlinear = [term for term in terms if is_nonlinear(term)]
    narrow = all(term.low > -NARROW and term.high < NARROW for term in terms if term.op == "apply" and term.sort is INT)
    coarse, whole = (partial(IntegerScript, floats=Floats.OPAQUE, coarse=coarse) for coarse in (True, False))
    bits = partial(BitScript, floats=Floats.OPAQUE)
    only_shifts = all(
        term.op == "product" and any(arg.op == "shift_left" and arg.args[0].is_constant for arg in term.args)
        for term in nonlinear
    )
    found: list[Encoder] = [bits, coarse, whole] if bitwise and (narrow or only_shifts) else [coarse, whole, bits]
    if manner is Manner.QUICK:
        return found if bitwise else [coarse, whole]
    if narrow and nonlinear and not bitwise and manner is Manner.HOPEFUL:
        found = [coarse, bits, whole]
    # Where a reduction is unknown to the solver, a finer reading of the arithmetic around it only takes time.
    has_folds = any(term.op == "fold" for term in terms)
    if nonlinear and not has_folds:
        found.append(partial(IntegerScript, floats=Floats.OPAQUE, nonlinear=True))
    roundings = sum(term.op in ROUNDING for term in terms)
    is_free = has_folds or any(term.op == "fastmath" for term in terms)
    if has_floats and (roundings <= FEW_ROUNDINGS or not is_free):
        found.append(partial(BitScript, floats=Floats.COMPARED))
    if 0 < roundings <= (FEW_ROUNDINGS if is_free else MOST_ROUNDINGS):
        found.append(partial(BitScript, floats=Floats.IEEE))
    return found


class Solver:
    """Decides the queries of one check, and charges their work to the clock."""

    def __init__(self, options: Options, label: str = "query") -> None:
        self.side_conditions: dict[tuple[object, ...], bool] = {}  # of loops, by their shape: whether impossible
        self._options, self._label = options, label
        # What a solver has seen changes the steps that a query takes, so no check inherits another's.
        self._backends: dict[str, Backend] = {}
        self._unsat: set[str] = set()  # the scripts that have no model
        self._spent: dict[str, float] = {}  # the most seconds in which a script was not decided

    def close(self) -> None:
        """Frees the backends now. Python cannot see their size, and is slow to collect the cycles of a check."""
        self._backends.clear()

    def impossible(self, assertions: Sequence[Term], seconds: float, efforts: int = 1) -> bool:
        """For side conditions: true only where the assertions cannot all hold."""
        return (
            self.check(assertions, seconds, efforts=efforts, models=False, manner=Manner.QUICK).answer is Answer.UNSAT
        )

    def check(
        self,
        assertions: Sequence[Term],
        seconds: float,
        accept: Callable[[Model], bool] | None = None,
        efforts: int = len(EFFORTS),
        models: bool = True,
        manner: Manner = Manner.THOROUGH,
    ) -> Reply:
        """`accept` is shown the models of abstractions, and ends the search if one is good enough."""
        end = clock.now() + min(seconds, clock.left())
        try:
            with clock.within(seconds + LAST_MOMENT):
                return self._check(assertions, end, accept, efforts, models, manner)
        except OutOfTime:
            return Reply(Answer.UNKNOWN)

    def _check(
        self,
        assertions: Sequence[Term],
        end: float,
        accept: Callable[[Model], bool] | None,
        efforts: int,
        models: bool,
        manner: Manner,
    ) -> Reply:
        assertions = by_cases(propagated(assertions))
        everything = all_of(assertions)
        if everything.is_constant:
            return Reply(Answer.UNSAT if everything is FALSE else Answer.SAT)
        quantified = is_quantified(assertions)
        stages = (
            (Instantiation(assertions, effort).assertions for effort in EFFORTS[:efforts])
            if quantified
            else iter([assertions])
        )
        reply = Reply(Answer.UNKNOWN)
        unfinished: list[Script] = []
        for script in self._attempts(stages, unfinished, manner):
            left = min(end - clock.now(), clock.left())
            if left <= 0:
                return replace(reply, answer=Answer.UNKNOWN)
            retry = script in unfinished
            share = (
                left / (len(unfinished) - unfinished.index(script))
                if retry
                else min(left, FIRST_SLICE + len(script.lines) / 8000)
            )
            answer, model = self._run(script, share, models)
            script.answer = answer
            if answer == "unsat":
                return Reply(Answer.UNSAT)
            if answer == "sat":
                reply = Reply(Answer.SAT if script.exact and not quantified else Answer.MAYBE, model, True)
                if reply.answer is Answer.SAT or (accept is not None and accept(model)):
                    return reply
        return (
            replace(reply, answer=Answer.UNKNOWN) if any(script.answer == "unknown" for script in unfinished) else reply
        )

    def _attempts(self, stages: Iterator[Sequence[Term]], unfinished: list[Script], manner: Manner) -> Iterator[Script]:
        """Each encoder of each stage briefly, then again those that ran out of time."""
        waiting: list[Script] = []
        size = 0
        for assertions in stages:
            if len(assertions) == size:
                continue
            size = len(assertions)
            tried: list[Script] = []
            for encoder in encoders(assertions, manner):
                script = encoder(assertions)
                if not any(_settles(earlier, script) or earlier.lines == script.lines for earlier in tried):
                    yield script
                    tried.append(script)
            waiting += [s for s in tried if s.answer == "unknown" and not any(_settles(other, s) for other in tried)]
        unfinished[:] = waiting
        yield from waiting

    def _run(self, script: Script, seconds: float, models: bool) -> tuple[str, Model]:
        text, options = "\n".join(script.lines), self._options
        # Provers often state the same obligations. Asking again is worth it only with much more work.
        if text in self._unsat or seconds < 1.5 * self._spent.get(text, 0):
            return "unsat" if text in self._unsat else "unknown", {}
        names = ("z3", "cvc5") if options.solver == "both" else (options.solver,)
        answers = {name: self._ask(name, script, text, seconds) for name in names}
        decided = {answer: name for name, answer in answers.items() if answer in ("sat", "unsat")}
        if options.emit_smt:
            self._emit(
                Path(options.emit_smt), text, next(iter(decided)) if len(decided) == 1 else "unknown", script.exact
            )
        if len(decided) > 1:
            raise InputError(
                f"the solvers disagree on {self._label}: z3 says {answers['z3']}, cvc5 says {answers['cvc5']}"
            )
        if "sat" in decided:
            return "sat", read_model(self._backends[decided["sat"]], script) if models else {}
        if decided:
            self._unsat.add(text)
        else:
            self._spent[text] = seconds
        return next(iter(decided), "unknown"), {}

    def _ask(self, name: str, script: Script, text: str, seconds: float) -> str:
        if name not in self._backends:
            self._backends[name] = backend(name)
        solver = self._backends[name]
        price = solver.price(script.logic)
        steps = max(int(min(seconds / price, self._options.solver_steps or LARGEST_LIMIT, LARGEST_LIMIT)), 1)
        # A solver may work for long without counting a step. That must not cost the other techniques their turns.
        timeout = clock.wall_left() * max(
            OVERRUN * (seconds / clock.left() if seconds < clock.left() else 1), LEAST_WALL_SHARE
        )
        clock.charge(QUERY + LINE * len(script.lines))
        answer, taken = solver.check(text, script.logic, steps, min(timeout, clock.wall_left()))
        if answer == "timeout":
            clock.strike()
        clock.charge(price * (steps if answer == "timeout" else min(taken, steps)))
        return "unknown" if answer == "timeout" else answer

    def _emit(self, folder: Path, text: str, answer: str, exact: bool) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        stem = re.sub(r"[^\w-]+", "_", self._label, flags=re.ASCII)[:100]
        note = "" if exact else "; This is an abstraction: only unsat says something of the programs.\n"
        for number in itertools.count(1):
            try:
                with (folder / f"{stem}.{number}.smt2").open("x", encoding="utf-8") as file:
                    file.write(f"{note}(set-info :status {answer})\n(set-logic ALL)\n{text}\n(check-sat)\n")
                return
            except FileExistsError:
                continue


def _settles(earlier: Script, later: Script) -> bool:
    """Whether the model of one script shows that another has one too, as it abstracts no less."""
    return earlier.answer == "sat" and earlier.abstracted <= later.abstracted
