"""Work that cannot lead anywhere is given up early, and limits hold wherever work is done."""

import math

import pytest
from support.pairs import pair_of

from verifier.options import Options
from verifier.semantics import Scalar, Tensor
from verifier.semantics.execution import TooLong
from verifier.semantics.unrolling import Unroller
from verifier.terms import integer, variable
from verifier.terms.clock import TERM, OutOfTime, metered

NEST = """
func.func @src(%m: memref<i32>, %x: i32) {
  affine.for %i = 0 to 30 {
    affine.for %j = 0 to 30 {
      affine.store %x, %m[] : memref<i32>
    }
  }
  return
}
"""


class Counting(Unroller):
    loops = 0

    def counted(self, *arguments):
        self.loops += 1
        return super().counted(*arguments)


def run(loops, budget):
    pair = pair_of(NEST + NEST.replace("@src", "@tgt"))
    return pair.run("source", pair.env(Options(), flat=False, aliased=False), loops, budget).run


def test_a_nest_that_will_not_fit_its_budget_is_left_after_its_first_iterations():
    whole = run(Unroller(None), math.inf).executed
    assert run(Unroller(None), whole).executed == whole
    loops = Counting(None)
    with pytest.raises(TooLong):
        run(loops, whole // 3)
    assert loops.loops == 3


def test_work_is_limited_without_a_clock():
    with metered(10_000 * TERM) as meter:
        assert len({variable("x") + n for n in range(1000)}) == 1000
    with pytest.raises(OutOfTime), metered(100 * TERM):
        for n in range(1000):
            variable("x") + n
    assert not meter.struck


def test_the_backstop_holds_where_only_constants_are_read():
    zero, index = Scalar(integer(0)), [integer(0)]
    with pytest.raises(OutOfTime), metered(timeout=-1) as meter:
        for _ in range(1000):
            Tensor(index, lambda _: zero).at(index)
    assert meter.struck
