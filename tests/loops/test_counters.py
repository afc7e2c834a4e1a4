"""A `while` loop with a counter is run as a counted loop, and only where it is one."""

from dataclasses import replace
from functools import partial

import pytest
from support.pairs import pair_of
from support.proofs import is_proved_by

from verifier.proving import provers
from verifier.proving.heuristics import closed_forms
from verifier.proving.kernel.loops.summaries import Heuristics
from verifier.rules import preconditions
from verifier.terms import TRUE, integer, maximum

HEAD = """(%a: memref<?xf32>, %x: f32, %n: i8) {
  %c0 = arith.constant 0 : i8
  %step = arith.constant STEP : i8
"""
STORE = "%at = arith.index_cast %i : i8 to index\nmemref.store %x, %a[%at] : memref<?xf32>\n"
FOR = "scf.for %i = %c0 to %n step %step : i8 {\nBODY}\nreturn\n}\n"
BRANCHES = """cf.br ^test(%c0 : i8)
^test(%i: i8):
  %more = arith.cmpi slt, %i, %n : i8
  cf.cond_br %more, ^body, ^end
^body:
  BODY
  %next = arith.addi %i, %step : i8
  cf.br ^test(%next : i8)
^end:
  return
}
"""
WIDE = """%zero = arith.constant 0 : i64
  %end = arith.extsi %n : i8 to i64
  %by = arith.extsi %step : i8 to i64
  scf.for %k = %zero to %end step %by : i64 {
    %i = arith.trunci %k : i64 to i8
    BODY
  }
  return
}
"""
CALL = "func.call @use(%i) : (i8) -> ()\n"
EARLY_EXIT = "%nan = arith.cmpf uno, %x, %x : f32\ncf.cond_br %nan, ^end, ^rest\n^rest:\n"


def pair(source, target, step=1, body=STORE):
    text = f"func.func private @use(i8)\nfunc.func @src{HEAD}{source}func.func @tgt{HEAD}{target}"
    return pair_of(text.replace("STEP", str(step)).replace("BODY", body))


def guessing(change):
    def guess(*arguments):
        return change(closed_forms.counter(*arguments))

    heuristics = Heuristics(closed_forms.PLAIN, lambda *_: (), unrolled=1, counter=guess)
    return provers.Prover("lockstep", partial(provers.in_lockstep, heuristics=heuristics))


@pytest.mark.parametrize("step", [1, 8])
def test_branches_are_the_loop_that_they_were_made_of(step):
    assert is_proved_by(guessing(lambda counter: counter), pair(FOR, BRANCHES, step))


def test_a_counter_that_overflows_in_the_target_is_not_proved():
    """The source counts in 64 bits, so it is defined where the target wraps round."""
    assert is_proved_by(provers.LOCKSTEP, pair(WIDE, BRANCHES, 1, CALL))
    assert not is_proved_by(provers.LOCKSTEP, pair(WIDE, BRANCHES, 8, CALL))


@pytest.mark.parametrize(("limit", "is_right"), [(128, True), (129, False)])
def test_the_precondition_bounds_the_trips_of_the_target(limit, is_right):
    head = "(%n: i8, %step: i8) {\n%c0 = arith.constant 0 : i8\n"
    text = f"func.func private @use(i8)\nfunc.func @src{head}{WIDE}\nfunc.func @tgt{head}{BRANCHES}"
    requires = preconditions(["%step > 0", f"%n + %step <= {limit}"])
    assert is_proved_by(provers.LOCKSTEP, replace(pair_of(text.replace("BODY", CALL)), requires=requires)) is is_right


def test_a_counter_that_overflows_in_the_source_goes_on():
    guarded = """%last = arith.constant 120 : i8
      %m = arith.minsi %n, %last : i8
      """ + FOR.replace("%n", "%m")
    assert not is_proved_by(provers.LOCKSTEP, pair(BRANCHES, guarded, 8, CALL))


def like_the_source(counter):
    """As if the target's test were `i < n`."""
    return counter and replace(counter, trips=maximum(counter.trips - 1, 0))


@pytest.mark.parametrize(
    ("target", "change"),
    [
        (BRANCHES.replace("slt", "sle"), like_the_source),
        (BRANCHES.replace("slt", "sle"), lambda c: replace(like_the_source(c), test=c.phi() < c.trips - 1)),
        (BRANCHES.replace("addi %i, %step", "subi %i, %step"), lambda c: c and replace(c, step=integer(1))),
        (BRANCHES.replace("BODY", EARLY_EXIT + "BODY"), lambda counter: counter),
        (BRANCHES.replace("slt", "ne"), lambda c: c and replace(c, test=TRUE)),
    ],
    ids=["one trip less", "another test", "another step", "a second exit", "no test"],
)
def test_no_guess_makes_another_loop_the_same(target, change):
    assert not is_proved_by(guessing(change), pair(FOR, target))
