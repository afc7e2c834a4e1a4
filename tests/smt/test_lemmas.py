"""Every lemma is true at every small point, and the same check catches a damaged one."""

import itertools

import pytest
from hypothesis import given
from support.expressions import as_term, evaluate, examples, on_constants, samples

from verifier import terms
from verifier.smt import instantiation, lemmas
from verifier.smt.backends import backend
from verifier.smt.integer_encoder import IntegerScript
from verifier.smt.propagation import propagated
from verifier.smt.script import Floats
from verifier.terms import INT, Accumulator, Symbol, all_of, integer, substitute, substitute_all

A, B, C = (Symbol(name, INT, -4, 4) for name in "abc")


def unknowns(term):
    return list({each.data: None for each in terms.postorder([term]) if each.op == "apply" and not each.data.level})


def holds_at_some_choice(term, chosen):
    ranges = [range(each.low, each.high + 1) for each in chosen]
    points = (dict(zip(chosen, map(integer, values), strict=True)) for values in itertools.product(*ranges))
    return any(on_constants(substitute(term, point)) for point in points)


def is_valid(lemma, universal=None):
    """For all of `universal`, there are values of the other unknowns that make it true."""
    universal = universal or unknowns(lemma)
    for values in itertools.product(*(range(each.low, each.high + 1) for each in universal)):
        rest = substitute(lemma, dict(zip(universal, map(integer, values), strict=True)))
        if not holds_at_some_choice(rest, unknowns(rest)):
            return False
    return True


def damaged(lemma):
    """Each comparison in turn, off by one."""
    for comparison in [term for term in terms.postorder([lemma]) if term.op == "non_negative"]:
        for by in (0, 2):
            moved = comparison.args[0] + by > 0
            yield terms.transform([lemma], lambda term, old=comparison, new=moved: new if term is old else term)[0]


ARITHMETIC = {
    "floor": lambda: lemmas.division_lemma(A(), B(), floor=True),
    "truncating": lambda: lemmas.division_lemma(A(), B(), floor=False),
    "cancelling": lambda: lemmas.cancelling_lemma(2 * A() * B() + C(), B()),
    "rounding": lambda: lemmas.rounding_lemma(A(), B()),
    "nesting": lambda: lemmas.nesting_lemma(3 * A() + 1, B(), C()),
    "carrying": lambda: lemmas.carrying_lemma(A() % B() + C(), B(), A()),
    "remainder": lambda: lemmas.remainder_lemma(C(), A(), B()),
    "truncated remainder": lambda: lemmas.remainder_lemma(C(), A(), integer(3), floor=False),
    "small quotient": lambda: lemmas.small_quotient_lemma(A(), B()),
    "scaling": lambda: lemmas.scaling_lemma(A(), B(), C()),
    "coarse scaling": lambda: lemmas.scaling_lemma(A(), B(), C(), coarse=True),
    "signed wrapping": lambda: lemmas.wrapping_lemma(C(), terms.signed(A() + B(), 2)),
    "unsigned wrapping": lambda: lemmas.wrapping_lemma(C(), terms.unsigned(A() - B(), 2)),
}


@pytest.mark.parametrize("name", ARITHMETIC)
def test_an_arithmetic_lemma_is_valid(name):
    lemma = ARITHMETIC[name]()
    assert not lemma.is_constant and is_valid(lemma)


@pytest.mark.parametrize("name", ["floor", "truncating", "rounding", "small quotient", "scaling", "coarse scaling"])
def test_a_damaged_lemma_is_caught(name):
    assert not all(map(is_valid, damaged(ARITHMETIC[name]())))


@examples(60)
@given(samples("integers"))
def test_the_lemmas_chosen_for_a_query_are_true(sample):
    chosen = all_of(
        lemmas.nonlinear_lemmas(
            [sample.term == sample.term * sample.symbols["a"]()] if sample.term.sort is INT else [sample.term], False
        )
    )
    assert all(substitute(chosen, sample.at(point)) is terms.TRUE for point in sample.points)


def summed(count, start, step, low=-2, high=1):
    index, total = terms.index_below(count), Symbol("total", INT, low, high, local=True)
    accumulator = Accumulator(total, start, step(total(), index()))
    return terms.fold(index, count, [accumulator], accumulator)


def two_folds():
    n, m, s, t = Symbol("n", INT, -1, 3), Symbol("m", INT, -1, 2), Symbol("s", INT, -1, 0), Symbol("t", INT, 0, 1)
    ours = summed(n(), s(), lambda total, k: terms.signed(total + k + 1, 2))
    theirs = summed(m(), -t(), lambda total, k: terms.signed(total + k * t() + 1, 2))
    return ours, theirs, [n, m, s, t]


def test_fold_congruence_is_valid_and_needs_each_premise():
    ours, theirs, universal = two_folds()
    lemma = instantiation.fold_congruence(ours, theirs, terms.index_below(ours.args[0])())
    assert is_valid(lemma, universal)
    # It reads: not (premises, and the folds differ).
    parts = terms.conjuncts(~lemma)
    assert len(parts) == 4
    assert not any(is_valid(~all_of(kept), universal) for kept in itertools.combinations(parts, 3))


@pytest.mark.parametrize("effort", instantiation.EFFORTS)
def test_the_instances_chosen_for_a_query_are_true(effort):
    @examples(20)
    @given(samples("binders"))
    def check(sample):
        point = sample.points[0]
        right = sample.term == as_term(evaluate(sample.tree, point))
        found = substitute_all(instantiation.Instantiation([right], effort).assertions, sample.at(point))
        for lemma in found:
            if len(chosen := unknowns(lemma)) <= 2:
                assert holds_at_some_choice(lemma, chosen), lemma

    check()


def test_an_instance_at_an_impossible_index_constrains_nothing():
    index, anything = Symbol("k", INT, 0, 1, local=True), terms.variable("anything", -9, 9)
    fold = summed(terms.variable("n", 0, 2), integer(0), lambda total, _: terms.maximum(total, index()), 0, 1)
    instance = substitute(fold, {index: anything})
    query = [instance >= 1, anything == 5, terms.variable("n", 0, 2) == 2]
    script = IntegerScript(instantiation.Instantiation(query, instantiation.EFFORTS[0]).assertions, Floats.OPAQUE)
    assert backend("z3").check("\n".join(script.lines), script.logic, 10**8, 600)[0] == "sat"


def test_propagation_keeps_the_models():
    x, y, z = Symbol("x", INT, -2, 1), Symbol("y", INT, 0, 3), Symbol("z", INT, -1, 2)
    facts = [x() == y(), y() == z(), x() == 1, z() == 2, y() >= 1, y() < 2, z() < 1, x() * y() != z()]
    for chosen in itertools.combinations(facts, 3):
        assert is_valid(all_of(chosen) | ~all_of(propagated(chosen)))
        assert is_valid(terms.implies(all_of(chosen), all_of(propagated(chosen))), [x, y, z])


def test_a_float_is_replaced_only_by_the_one_value_that_equals_it():
    format = terms.FORMATS["f32"]
    x = terms.symbol("x", format)()
    zero, two = (terms.float_constant(each, format) for each in (0.0, 2.0))
    assert propagated([terms.float_equal(x, two), terms.float_less(x, two)])[0] is terms.FALSE
    for sign in (terms.is_negative(x), ~terms.is_negative(x)):
        assert propagated([terms.float_equal(x, zero), sign])[0] is not terms.FALSE
    assert len(propagated([terms.float_equal(x, zero), terms.float_less(terms.float_div(two, x), zero)])) == 2
