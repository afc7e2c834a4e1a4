"""The checks before two programs are run: both are valid IR, and they can be compared.

Where types have symbolic extents, the solver decides whether the target verifies.
"""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from verifier.errors import InputError, Unsupported
from verifier.ir import Program, Violation, verify
from verifier.options import Options
from verifier.proving.kernel.unread import require_same_meaning
from verifier.proving.pair import Pair
from verifier.results import Counterexample, Input, Kind, Result, Verdict, Witness
from verifier.semantics.entry import Precondition
from verifier.semantics.environment import Environment
from verifier.terms import TRUE, Term, all_of, any_of, integer, postorder, substitute

if TYPE_CHECKING:
    from verifier.smt import Solver


def violations(program: Program, env: Environment) -> list[Violation]:
    """The IR verifier's errors in the function and all that it calls."""
    return [found for function in program.functions() for found in verify(program.module, function, env.dialects.spec)]


def require_comparable(pair: Pair, options: Options) -> None:
    """Raises `Unsupported` unless both sides were read in full, and can be called and call out alike."""
    before, after = pair.before.function, pair.after.function
    for function in (*pair.before.functions(), *pair.after.functions()):
        if function.problem:
            raise function.problem
    if before.body is None or after.body is None:
        raise Unsupported("one side only declares the function", after.location, "declaration")
    theirs = {function.name: function for function in pair.after.functions()[1:] if function.body is None}
    mine = {function.name: function for function in pair.before.functions()[1:] if function.body is None}
    for declared, other in ((mine, pair.after), (theirs, pair.before)):
        for function in other.functions()[1:]:
            if function.body is not None and function.name in declared:
                raise Unsupported(f"one side only declares @{function.name}", function.location, "declaration")
    require_same_meaning(pair, options)
    pair.block_types(options)  # now, so that no one technique pays for it


def _any(found: list[Violation]) -> Term:
    return any_of(TRUE if each.condition is None else each.condition for each in found)


def with_valid_source(pair: Pair, found: list[Violation]) -> Pair:
    """The pair, restricted to the extents for which the source verifies. Raises `InputError` if it never does."""
    for violation in found:
        if violation.condition is None:
            raise InputError(violation.message, violation.location)
    if not found:
        return pair
    valid = ~_any(found)
    return replace(
        pair, requires=(Precondition("", lambda _env, _arguments: valid, excuses_invalid_ir=True), *pair.requires)
    )


def invalid_target(
    pair: Pair, found: list[Violation], env: Environment, solver: Solver, seconds: float
) -> Result | None:
    """The verdict on a target with violations, or None if it verifies wherever the source does."""
    from verifier.smt import Answer

    name = pair.source_name
    matched = all_of(each.holds(env, {}) for each in pair.requires if each.excuses_invalid_ir)
    query = matched & _any(found)
    extents = list(dict.fromkeys(term for term in postorder([query]) if term.op == "apply"))
    for limit in (6, None):
        small = all_of((extent >= 1) & (extent <= limit) for extent in extents) if limit else TRUE
        reply = solver.check([query, small], seconds / 2)
        values = {extent.data: integer(int(reply.model.get(extent.data, [((), 1)])[0][1])) for extent in extents}
        # The replay: the type rules again, on constants.
        if reply.answer is not Answer.UNSAT and substitute(query, values) is TRUE:
            first = next(each for each in found if each.condition is None or substitute(each.condition, values) is TRUE)
            witness = Witness({symbol.unknown: {(): value.data} for symbol, value in values.items()})
            inputs = [Input(symbol.name, "extent", value.data) for symbol, value in values.items()]
            shown = Counterexample(inputs, [], [], witness) if inputs else None
            return Result(
                name, Verdict.REFUTED, first.message, Kind.INVALID_IR, location=first.location, counterexample=shown
            )
    if reply.answer is not Answer.UNSAT:
        return Result(name, Verdict.UNKNOWN, "the solver could not tell whether the target is well-typed")
    if any(each.condition is None for each in found):
        return Result(name, Verdict.VACUOUS, "the source is ill-typed for all extents")
    return None
