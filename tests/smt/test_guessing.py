"""Guessed values show a model only where there is one."""

from verifier.smt import holds_for_small_values
from verifier.smt.guessing import satisfies
from verifier.terms import Symbol, variable


def test_small_values_are_tried_in_both_orders():
    x, y = variable("x"), variable("y")
    assert holds_for_small_values([x < y])
    assert holds_for_small_values([x > y])
    assert not holds_for_small_values([x < y, y < x + 1])


def test_a_guess_keeps_to_ranges_and_axioms():
    x = variable("x", 0, 5)
    assert not satisfies({x.data: 6}, [x * x > 24, x != 5])
    assert not holds_for_small_values([Symbol("f", axiom=lambda result: result < 0)(x) > 0])
