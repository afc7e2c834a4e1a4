"""Building, folding and substituting change no value, and every term stays within its interval."""

import itertools
import math
import operator
import struct
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.expressions import (
    EXACT,
    FAMILIES,
    UNKNOWNS,
    as_term,
    build,
    evaluate,
    examples,
    on_constants,
    random_tree,
    samples,
)

from verifier import terms
from verifier.terms import FORMATS, INT, TRUE, Rounding, Symbol, integer, substitute, substitute_all, variable
from verifier.terms.fastmath import ORDER, with_fastmath
from verifier.terms.floats import status


@pytest.mark.parametrize("family", FAMILIES)
def test_a_term_has_the_value_of_its_tree(family):
    @examples(150)
    @given(samples(family))
    def check(sample):
        parts = [part for part in terms.postorder([sample.term], terms.outside_binders) if part.sort is INT]
        for point in sample.points:
            expected = repr(evaluate(sample.tree, point))
            assert repr(on_constants(build(sample.tree, {name: as_term(point[name]) for name in point}))) == expected
            whole, *values = map(on_constants, substitute_all([sample.term, *parts], sample.at(point)))
            assert repr(whole) == expected
            assert all(part.low <= value <= part.high for part, value in zip(parts, values, strict=True))

    check()


@pytest.mark.parametrize("family", ["integers", "binders"])
@pytest.mark.parametrize("as_function", [False, True])
def test_substituting_a_term_is_substituting_its_value(family, as_function):
    @examples(60)
    @given(samples(family))
    def check(sample):
        name, tree = sample.rng.choice(UNKNOWNS), random_tree(sample.rng, sample.ops, "i", 3)
        new, (low, high) = build(tree, {name: sample.symbols[name]() for name in UNKNOWNS}), sample.ranges[name]
        replaced = substitute(sample.term, {sample.symbols[name]: (lambda: new) if as_function else new})
        for point in sample.points:
            if low <= (value := evaluate(tree, point)) <= high:
                expected = evaluate(sample.tree, {**point, name: value})
                assert on_constants(substitute(replaced, sample.at(point))) == expected

    check()


@pytest.mark.parametrize("name", [name for name in EXACT if EXACT[name][0].startswith("ii:")])
def test_each_op_on_every_pair_of_small_intervals(name):
    _, plain, symbolic = EXACT[name]
    intervals = [(-4, -2), (-3, 0), (-1, 0), (0, 1), (-2, 3), (0, 4), (2, 5), (-1, -1), (0, 0), (3, 3), (4, 4)]
    for ranges in itertools.product(intervals, repeat=2):
        symbols = [Symbol("x", INT, *each) for each in ranges]
        term = symbolic(*(each() for each in symbols))
        for values in itertools.product(*(range(low, high + 1) for low, high in ranges)):
            assert term.low <= plain(*values) <= term.high
            assert substitute(term, dict(zip(symbols, map(integer, values), strict=True))).data == plain(*values)


def test_long_sums_products_and_conjunctions_keep_their_value():
    symbols = [Symbol("x", INT, -9, 9) for _ in range(120)]
    point = {each: at % 7 - 3 or 4 for at, each in enumerate(symbols)}

    def compute(xs, all_of):
        total = sum(at * x for at, x in enumerate(xs))
        return [(5 - total) * sum(xs[:20]) % 64, math.prod(xs[:20]) - total, all_of([x != 0 for x in xs]) & (total > 0)]

    built = compute([each() for each in symbols], terms.all_of)
    found = substitute_all(built, {each: integer(value) for each, value in point.items()})
    assert [each.data for each in found] == compute(list(point.values()), all)


def test_a_replacement_with_a_binder_captures_nothing():
    n, function = variable("n", 0, 9), Symbol("f", INT, 0, 1)

    def has_root(value):
        root = terms.index_below(n)
        return terms.ite(terms.exists(root, n, root() * root() == value), 1, 0)

    k = terms.index_below(n)
    some_square = substitute(terms.exists(k, n, function(k() + 5) == 1), {function: has_root})
    assert [on_constants(substitute(some_square, {n.data: integer(size)})) for size in (4, 5)] == [False, True]


def test_an_impossible_index_still_gives_a_term():
    k = Symbol("k", INT, 0, 7, local=True)
    body = terms.bit_xor(terms.shift_left(variable("x", 0, 9), k()), k())
    anything = variable("anything")
    far = substitute(body, {k: anything})
    assert substitute(far, {anything.data: integer(2), variable("x", 0, 9).data: integer(3)}).data == 3 << 2 ^ 2


def test_very_wide_wraps_keep_their_range():
    wrapped = terms.signed(variable("x"), 2000)
    assert (wrapped.low, wrapped.high) == (-(2**1999), 2**1999 - 1)


@pytest.mark.parametrize(("name", "code"), [("f16", "e"), ("f32", "f"), ("f64", "d")])
def test_bit_patterns_are_those_of_the_machine(name, code):
    format = FORMATS[name]
    exponents = (0, 1, 2, format.bias, 2 * format.bias, 2 * format.bias + 1)
    fractions = (0, 1, 5, 2 ** (format.precision - 1) - 1)
    for sign, exponent, fraction in itertools.product((0, 1), exponents, fractions):
        bits = sign << (format.width - 1) | exponent << (format.precision - 1) | fraction
        (value,) = struct.unpack(f">{code}", bits.to_bytes(format.width // 8))
        assert repr(format.from_bits(bits)) == repr(value)
        assert math.isnan(value) or format.to_bits(value) == bits


@pytest.mark.parametrize("name", ["f8E5M2", "f8E4M3", "f8E3M4"])
def test_rounding_between_every_two_neighbours(name):
    format = FORMATS[name]
    values = [format.from_bits(bits) for bits in range(format.to_bits(math.inf) + 1)]
    for at, (below, above) in enumerate(itertools.pairwise(values)):
        gap = Fraction(above - below if above < math.inf else below - values[at - 1])
        for quarter, sign in itertools.product((1, 2, 3), (1, -1)):
            outwards = {
                Rounding.NEAREST_EVEN: quarter + at % 2 > 2,
                Rounding.NEAREST_AWAY: quarter >= 2,
                Rounding.UP: sign > 0,
                Rounding.DOWN: sign < 0,
                Rounding.TOWARD_ZERO: False,
            }
            for mode, away in outwards.items():
                rounded = format.round(sign * (Fraction(below) + gap * quarter / 4), mode)
                assert repr(rounded) == repr(sign * (above if away else below))


@pytest.mark.parametrize("name", FORMATS)
def test_arithmetic_in_doubles_is_that_in_fractions(name):
    format = FORMATS[name]
    values = st.integers(0, (1 << format.width) - 1).map(format.from_bits) | st.integers(-99, 99).map(format.round)

    @examples(300)
    @given(values.filter(math.isfinite), values.filter(math.isfinite), st.floats(allow_nan=False, allow_infinity=False))
    def check(x, y, double):
        assert format.round(double) == format.round(Fraction(double))
        for operation, exact in ((terms.float_add, operator.add), (terms.float_mul, operator.mul)):
            status.clear()
            result = operation(terms.constant(x, format), terms.constant(y, format)).data
            assert result == format.round(exact(Fraction(x), Fraction(y)))
            assert status.inexact == (result != exact(Fraction(x), Fraction(y)))

    check()


def test_a_remainder_by_a_factor_of_the_last_modulus():
    x, a, b = (variable(name, -9, 9) for name in "xab")
    folded = x % (a * b) % b
    assert folded is x % b and x % (a + b) % b is not x % b
    for values in itertools.product(range(-7, 8, 3), range(-2, 3), range(-3, 4)):
        p, q, r = map(integer, values)
        assert substitute(folded, {x.data: p, a.data: q, b.data: r}) is p % (q * r) % r


def test_results_in_an_open_order_keep_the_range_of_their_own_type():
    exact = variable("x", -8, 7)
    narrow, wide = (with_fastmath("", ORDER, (), exact, -half, half - 1) for half in (128, 1 << 31))
    assert (narrow < 128) is TRUE and (wide < 128) is not TRUE
