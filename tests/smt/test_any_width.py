"""A query that is decided for any width gets the answer that its own width has."""

import itertools
import random

import pytest

from verifier.options import Options
from verifier.smt import Answer, AnyWidthSolver, Solver, any_width
from verifier.terms import TRUE, clock, integer, postorder, signed, substitute_all, unsigned, variable


def integers(width, names):
    return [variable(name, -(1 << width - 1), (1 << width - 1) - 1) for name in names]


def answer(query, width):
    return AnyWidthSolver(Options(), "query", width).check(query(width), 5).answer


@pytest.fixture(autouse=True)
def nothing_remembered(monkeypatch):
    monkeypatch.setattr(any_width, "_decisions", {})


def overflows_upwards(width):
    x, y = integers(width, "xy")
    return [x + y >= 1 << width - 1, signed(x + y, width) >= 0]


def has_room(width):
    x, y, z = integers(width, "xyz")
    return [x + y >= y + 3, y >= x + 3, z >= y + 3]


def wraps_twice(width):
    x, y, z = integers(width, "xyz")
    total = 3 * x + y + z
    return [signed(total, width) != total + turn for turn in (0, 1 << width, -1 << width)]


def test_one_query_serves_every_width(monkeypatch):
    assert answer(overflows_upwards, 9) is Answer.UNSAT
    monkeypatch.setattr(Solver, "check", lambda *_, **__: pytest.fail("a solver was asked again"))
    assert {answer(overflows_upwards, width) for width in range(4, 65)} == {Answer.UNSAT}


@pytest.mark.parametrize("widths", [(4, 5), (5, 4)])
def test_an_answer_that_depends_on_the_width_is_not_shared(widths):
    assert any_width.scheme_of(has_room(4), 8)[0] == any_width.scheme_of(has_room(5), 16)[0]
    assert {width: answer(has_room, width) for width in widths} == {4: Answer.UNSAT, 5: Answer.SAT}


def test_a_value_may_wrap_twice():
    assert answer(wraps_twice, 8) is Answer.SAT


def test_a_remembered_answer_is_charged_like_a_new_one():
    def work():
        with clock.metered() as meter:
            AnyWidthSolver(Options(), "query", 9).check(query, 5)
        return meter.work

    query = overflows_upwards(9)
    assert work() == pytest.approx(work(), abs=1e-4)


@pytest.mark.parametrize("seed", range(12))
def test_a_scheme_has_every_model_of_its_query(seed):
    dice, half = random.Random(seed), 16
    x, y = pool = integers(5, "xy")
    makers = [
        lambda a, b: signed(a + b + dice.choice((0, 1, half)), 5),
        lambda a, b: unsigned(a - 2 * b, 5),
        lambda a, b: signed(a * b, 5),
        lambda a, b: a // b + a % b,
    ]
    for _ in range(3):
        pool = [*pool, dice.choice(makers)(*dice.sample(pool, 2))]
    query = [pool[-1] + pool[-2] >= dice.choice((0, half - 1))]
    scheme, symbols = any_width.scheme_of(query, half)
    formula, numbered = any_width.formula_of(scheme, integer(half))
    rows = list(postorder(query))
    wrapped = {
        each.data: rows[int(each.data.name[3:])]
        for each in postorder(formula)
        if str(each).startswith("far") and each.op == "apply"
    }
    for values in itertools.product(range(-half, half, 5), repeat=2):
        point = {x.data: integer(values[0]), y.data: integer(values[1])}
        holds, *far = substitute_all([*query, *wrapped.values()], point)
        model = {each: point[symbols[at]] for at, each in numbered.items()} | dict(zip(wrapped, far, strict=True))
        assert all(each is TRUE for each in substitute_all(formula, model)) == (holds is TRUE)
