"""Concrete execution: running one function on constant arguments."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from verifier.errors import InputError
from verifier.ir import Program
from verifier.options import Options
from verifier.results import Json, Witness
from verifier.semantics.acceleration import Replayer
from verifier.semantics.block_types import guess_block_types, has_pointers
from verifier.semantics.dialects import Dialects
from verifier.semantics.entry import Outcome, run_program
from verifier.semantics.environment import Environment, Filler
from verifier.semantics.execution import GiveUp
from verifier.semantics.json_values import give_argument, to_json
from verifier.semantics.records import Hazard, somewhere
from verifier.semantics.views import MemRef, NeedsFlatMemory
from verifier.terms import FALSE, TRUE, Constant, Symbol, Term, any_of, integer, outside_binders, postorder
from verifier.terms.clock import TERM, spend
from verifier.terms.substitution import instantiate, rebuild

MOST_ENUMERATED = 4096


def decide(condition: Term, env: Environment) -> bool:
    """The truth of a condition about all the elements of a large constant tensor."""
    if not condition.is_constant:
        condition = _enumerated(condition, env, MOST_ENUMERATED)
    if condition.is_constant:
        return condition is TRUE
    from verifier.smt import Answer, Solver

    answer = Solver(env.options).check([condition], seconds=2).answer
    # The solver does not see the tables, so only "never" is certain where the condition reads one.
    reads_table = any(term.op == "apply" and term.data.meaning for term in postorder([condition]))
    if answer is Answer.UNSAT or (answer is Answer.SAT and not reads_table):
        return answer is Answer.SAT
    condition = _enumerated(condition, env, math.inf)
    if not condition.is_constant:
        raise GiveUp("a replay could not tell whether a run is defined")
    return condition is TRUE


def _enumerated(condition: Term, env: Environment, limit: float) -> Term:
    done: dict[Term, Term] = {}
    for term in postorder([condition], outside_binders):
        if term.op != "exists":
            done[term] = rebuild(term, [done.get(arg, arg) for arg in term.args])
            continue
        count, done[term] = done[term.args[0]].known, term
        if count is not None and count <= limit:
            cases = []
            for at in range(count):
                spend(TERM)
                cases.append(_enumerated(instantiate(term, [integer(at)])[0], env, limit / count))
                if cases[-1] is not FALSE and (cases[-1] is TRUE or limit < math.inf):
                    break
            done[term] = any_of(cases) if all(case.is_constant for case in cases) else term
    return done[condition]


def first_hazard(outcome: Outcome) -> Hazard | None:
    """What ended a run on constants, if it did not return."""
    env = outcome.run.env
    return next(
        (hazard for hazard in outcome.run.hazards if decide(somewhere(hazard.scope, hazard.condition), env)), None
    )


def zeros(_unknown: Symbol, _args: tuple[Constant, ...], usual: int | None) -> Constant:
    return usual or 0


@dataclass
class Finished:
    """How a concrete run ended: with results and final memory, or at a hazard."""

    outcome: Outcome
    hazard: Hazard | None
    results: list[Json]  # empty after a hazard
    memory: dict[str, Json]  # the final elements of each memref argument


def execute(
    program: Program,
    arguments: Sequence[Json],
    options: Options,
    *,
    trace: bool = False,
    budget: float = math.inf,
    filler: Filler = zeros,
) -> Finished:
    """Run a verified function on arguments given as JSON. All else that comes from outside comes from `filler`."""
    names, signature = program.argument_names, program.function.type
    if len(arguments) != len(names):
        raise InputError(
            f"@{program.function.name} takes {len(names)} arguments, not {len(arguments)}", program.function.location
        )

    def attempt(flat: bool) -> Finished:
        env = Environment(replace(options, poison_inputs=True), Dialects.load(options.encodings), flat=flat)
        if has_pointers(program, env):
            env.block_types = guess_block_types(env, [lambda w, loops, m: run_program(w, program, loops, memory=m)])
        witness = Witness(flat=flat)
        for name, type, given in zip(names, signature.inputs, arguments, strict=True):
            give_argument(env, witness, name, type, given)
        outcome = run_program(env.fix(witness, filler), program, Replayer(every_call=True), budget=budget, trace=trace)
        hazard, state = first_hazard(outcome), outcome.run.state
        if hazard is not None or outcome.results is None:
            return Finished(outcome, hazard, [], {})
        results = [
            to_json(env, value, type, state) for value, type in zip(outcome.results, signature.results, strict=True)
        ]
        given_values = zip(names, outcome.arguments, signature.inputs, strict=True)
        memory = {
            name: to_json(env, value, type, state) for name, value, type in given_values if isinstance(value, MemRef)
        }
        return Finished(outcome, None, results, memory)

    try:
        return attempt(flat=False)
    except NeedsFlatMemory:
        return attempt(flat=True)
