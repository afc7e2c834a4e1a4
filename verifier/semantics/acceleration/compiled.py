"""The summary of an iteration as a Python function that runs many iterations."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from verifier.semantics.acceleration.calls import PassedCall, Site
from verifier.semantics.acceleration.iteration_summary import IterationSummary
from verifier.semantics.environment import CHOICES, Environment
from verifier.semantics.execution import GiveUp
from verifier.semantics.values import Scalar
from verifier.terms import FALSE, INT, TRUE, Replacement, Symbol, Term, constant, postorder, substitute_all
from verifier.terms.python_code import Lookup, PythonCode, tuple_of

MOST_TERMS = 20_000

# (first iteration, end, a state to stop at, the variables) -> (the iteration that it stopped before, the variables)
Advance = Callable[[int, int, Any, tuple[Any, ...]], tuple[int, tuple[Any, ...]]]


def compile_summary(summary: IterationSummary, env: Environment, calls: list[PassedCall]) -> Advance:
    """The function writes to the summary's overlays and adds to `calls`, but only in iterations that do not stop."""
    writes = [(memory.start.cells, *write) for memory in summary.memory.values() for write in memory.writes]
    made = [(event, [x for x in event.operands if isinstance(x, Scalar)]) for event in summary.events]
    roots = [summary.stop, *(variable.next for variable in summary.variables)]
    roots += [term for _, when, cell, value in writes for term in (when, *cell, value.bits, value.poison)]
    roots += [term for event, operands in made for x in operands for term in (x.bits, x.poison)]
    roots += [event.when for event in summary.events]
    unwritten: dict[Symbol, Replacement] = {
        memory.start.written: lambda *_: FALSE for memory in summary.memory.values() if not memory.writes
    }
    simpler = dict(zip(roots, substitute_all(roots, unwritten), strict=True))
    _require_compilable(list(simpler.values()))
    lookups = {symbol: each for memory in summary.memory.values() for symbol, each in memory.start.lookups.items()}

    def lookup(term: Term) -> Lookup:
        if term.data in lookups:
            return lookups[term.data]
        symbol: Symbol = term.data
        if symbol.unknown and env.unknowns.get(symbol.unknown) is symbol and all(arg.sort is INT for arg in term.args):
            return env.quick_reader(symbol.unknown)
        return lambda args: constant(term.data.meaning(args), term.sort).data

    names = [f"x{at}" for at in range(len(summary.variables))]
    variables = {variable.symbol: name for variable, name in zip(summary.variables, names, strict=True)}
    code = PythonCode({summary.number: "k", **variables}, lookup)

    def of(term: Term) -> str:
        return code[simpler[term]]

    def number(value: Scalar) -> str:
        return of(value.bits) if simpler[value.poison] is FALSE else f"None if {of(value.poison)} else {of(value.bits)}"

    def guarded(when: Term, statement: str) -> str:
        return statement if when is TRUE else f"if {of(when)}: {statement}"

    state = tuple_of(names)
    body = [*code.statements([simpler[summary.stop]]), f"if {of(summary.stop)}: return k, {state}"]
    body += code.statements(list(simpler.values()))
    for cells, when, cell, value in writes:
        body.append(guarded(when, f"{code.name(cells)}[{tuple_of([*map(of, cell)])}] = {number(value)}"))
    for event, operands in made:
        call = tuple_of([code.name(Site.of(event)), *map(number, operands)])
        body.append(guarded(event.when, f"{code.name(calls.append)}({call})"))
    body.append(f"{state} = {tuple_of([of(variable.next) for variable in summary.variables])}")
    body.append(f"if landmark and {state} == landmark: return k + 1, {state}")
    loop = [f"{state} = state", "for k in range(first, end):", *(f" {line}" for line in body), f"return end, {state}"]
    return code.function(["first", "end", "landmark", "state"], loop)


def _require_compilable(roots: list[Term]) -> None:
    for count, term in enumerate(postorder(roots)):
        # Compiled code would make choices in branches that are not taken too, and each has to be tried.
        is_choice = term.op == "apply" and term.data.role in CHOICES
        if count > MOST_TERMS or term.depth or term.locals or is_choice:
            raise GiveUp("the iteration cannot be compiled")
