"""Passing over iterations must give just what interpreting them gives."""

import math
import random

import pytest
from support.long_loops import counted, late, until
from support.snippets import parsed

from verifier.ir import Program
from verifier.options import Options
from verifier.results import Role, Unknown, Witness
from verifier.semantics import Dialects, MemRef
from verifier.semantics.acceleration import Replayer, as_event, every_call, replayer
from verifier.semantics.concrete import first_hazard
from verifier.semantics.entry import run_program
from verifier.semantics.environment import Environment
from verifier.semantics.records import Ending
from verifier.semantics.unrolling import Unroller

TRIPS = 150
BUFFER = ", %A: memref<?xindex>"
FLOATS = "%z = arith.constant 0.1 : {0}\n%m = arith.constant -1.37 : {0}"


@pytest.fixture(autouse=True)
def eager(monkeypatch):
    for name, value in {"INTERPRETED_OPS": 0, "INTERPRETED_CALLS": 0, "CHUNK": 8, "WORTH_A_SOLVER": 20}.items():
        monkeypatch.setattr(replayer, name, value)


def ran(text, n, loops, budget=math.inf):
    module, violations = parsed(text)
    assert not violations
    witness = Witness({Unknown("%n"): {(): n}, Unknown("%A", Role.SIZE, 0): {(): TRIPS - 10}})
    env = Environment(Options(), Dialects.load()).fix(witness, lambda _, args, usual: usual or sum(args) * 7 % 11)
    return run_program(env, Program(module, module.functions["f"]), loops, budget=budget)


def spelt(scalar):
    return "poison" if scalar.poison.data else repr(scalar.bits.data)


def observed(outcome):
    run, hazard = outcome.run, first_hazard(outcome)
    calls = [as_event(call, at) for at, call in enumerate(every_call(run))]
    views = [run.memory.peek(view) for view in outcome.arguments if isinstance(view, MemRef)]
    return (
        hazard and (hazard.ending, hazard.reason, hazard.time.data),
        [spelt(value) for value in outcome.results or ()],
        [(call.callee, call.time.data, *map(spelt, call.operands)) for call in calls],
        [spelt(view.at([at])) for view in views for at in range(TRIPS - 10)],
    )


def assert_alike(text, n=TRIPS, passes_over=True):
    quick = ran(text, n, Replayer())
    assert observed(quick) == observed(ran(text, n, Unroller(64))), text
    assert passes_over is None or bool(quick.run.passed_over) == passes_over


def of_floats(type, op):
    body = f"""%w = arith.index_cast %i : index to i32
    %x = arith.sitofp %w : i32 to {type}
    %y = arith.mulf %s, %m : {type}
    %t = arith.{op} %x, %y : {type}"""
    return counted(body, "%z", type, before=FLOATS.format(type))


PASSED_OVER = {
    "sum": counted("%t = arith.addi %s, %i : index"),
    "one odd iteration": counted(late(77, "%c0", "%c3") + "%t = arith.addi %s, %u : index"),
    "undefined late": counted(
        late(99, "%c0", "%c1") + "%q = arith.divsi %s, %u : index\n%t = arith.addi %q, %c1 : index"
    ),
    "poison late": counted("%x = arith.addi %s, %s overflow<nsw> : index\n%t = arith.addi %x, %c1 : index"),
    "calls": counted(
        "%v = func.call @next() : () -> index\n%t = arith.addi %s, %v : index\nfunc.call @emit(%t) : (index) -> ()"
    ),
    "out of range late": counted(
        """%h = arith.divui %i, %c2 : index
        %v = memref.load %A[%h] : memref<?xindex>
        %t = arith.addi %s, %v : index
        memref.store %t, %A[%i] : memref<?xindex>""",
        arguments=BUFFER,
    ),
    "a constant cell": counted(
        """%v = memref.load %A[%c1] : memref<?xindex>
        %w = arith.addi %v, %i : index
        %p = arith.remui %i, %c3 : index
        memref.store %w, %A[%p] : memref<?xindex>
        %t = memref.load %A[%c1] : memref<?xindex>""",
        arguments=BUFFER,
    ),
    "a rare call that sees memory": counted(
        late(60, "%c1", "%c0")
        + """scf.if %late { func.call @emit(%s) : (index) -> () }
        %v = memref.load %A[%c2] : memref<?xindex>
        %t = arith.addi %s, %v : index
        memref.store %t, %A[%c2] : memref<?xindex>""",
        arguments=BUFFER,
    ),
    "scratch memory": counted(
        """%B = memref.alloca() : memref<2xindex>
        memref.store %i, %B[%c0] : memref<2xindex>"""
        + late(50, "%c1", "%c0")
        + "%v = memref.load %B[%u] : memref<2xindex>\n%t = arith.addi %s, %v : index"
    ),
    "an inner loop": counted(
        """%m = arith.remui %i, %c3 : index
        %t = scf.for %j = %c0 to %m step %c1 iter_args(%a = %s) -> index {
          %b = arith.muli %a, %c3 : index
          %d = arith.addi %b, %j : index
          scf.yield %d : index
        }"""
    ),
    "while": until("ne"),
    **{f"{op} {type}": of_floats(type, op) for type in ("f16", "f32", "f64") for op in ("addf", "divf")},
}


@pytest.mark.parametrize("name", PASSED_OVER)
def test_passing_over_changes_nothing(name):
    assert_alike(PASSED_OVER[name])


def test_calls_that_may_change_memory_are_interpreted():
    body = "func.call @emit(%s) : (index) -> ()\n%t = memref.load %A[%c0] : memref<?xindex>"
    assert_alike(counted(body, arguments=BUFFER), passes_over=False)


@pytest.mark.parametrize("seed", range(25))
def test_random_integer_bodies(seed):
    dice = random.Random(seed)
    type = dice.choice(["i8", "i13", "i64"])
    ops = "addi subi muli xori andi ori divsi divui remsi remui floordivsi ceildivsi shli shrsi shrui minsi maxui"
    names, lines = ["%s", "%x", "%k"], [f"%x = arith.index_cast %i : index to {type}"]
    for result in ("%p", "%q", "%u"):
        op = dice.choice(ops.split())
        right = dice.choice(["%k", "%three"] if "div" in op or "rem" in op else ["%three"] if "sh" in op else names)
        lines.append(f"{result} = arith.{op} {dice.choice(names)}, {right} : {type}")
        names.append(result)
    lines += [f"%v = arith.subi %u, %q : {type}", f"%t = arith.addi %v, %p : {type}"]
    before = f"%k = arith.constant {dice.choice([-77, -5, 7, 100])} : {type}\n%three = arith.constant 3 : {type}"
    assert_alike(counted("\n".join(lines), "%k", type, before=before))


def test_a_sum_of_a_trillion_terms():
    n = 10**12
    (result,) = ran(PASSED_OVER["sum"], n, Replayer()).results
    assert result.bits.data % 2**64 == n * (n - 1) // 2 % 2**64


def ending(text, n):
    hazard = first_hazard(ran(text, n, Replayer(), budget=50_000))
    return hazard and hazard.ending


def test_a_counter_that_steps_over_its_bound_never_ends():
    assert ending(until("ne"), 7) is Ending.SPINS
    assert ending(until("ne", "%x = arith.muli %j, %c3 : index\n%t = arith.addi %x, %c2 : index"), 7) is Ending.SPINS


def test_a_loop_that_ends_after_its_counter_wraps_is_not_endless():
    assert ending(until("ne"), -2) is None
    assert ending(until("ne", "%t = arith.addi %j, %c3 : index"), 1) is not Ending.SPINS


def test_a_loop_that_changes_its_step_late_is_not_endless():
    body = late(1 << 40, "%c1", "%c2").replace("%i", "%j") + "%t = arith.addi %j, %u : index"
    (result,) = ran(until("ne", body), (1 << 41) + 1, Replayer()).results
    assert result.bits.data == (1 << 41) + 1
