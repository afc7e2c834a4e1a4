"""Each operator on arrays, against the terms' own folding of constants."""

import itertools
import math
import random
from fractions import Fraction

import numpy as np
import pytest

from verifier import terms as t
from verifier.proving.counterexamples.arrays import enclosures, operators
from verifier.proving.counterexamples.arrays.enclosures import Floats
from verifier.terms.substitution import rebuild

EXP = t.LibraryFunction("exp", lambda x: math.inf if x > 700 else math.exp(x))
ON_FLOATS = {
    **{f.__name__: f for f in (t.float_add, t.float_mul, t.float_div, t.float_rem, t.float_less, t.float_equal)},
    "fma": lambda a, b: t.float_fma(a, b, a),
    "same": lambda a, b: a == b,
    **{
        f.__name__: lambda a, _, f=f: f(a)
        for f in (t.float_sqrt, t.float_neg, t.float_abs, t.is_nan, t.is_negative, t.float_to_bits)
    },
    "exp": lambda a, _: EXP(a),
    "narrow": lambda a, _: t.float_convert(a, t.FORMATS["f8E5M2"], t.Rounding.UP),
    "to integer": lambda a, _: t.float_to_integer(a, 8),
    **{f"round {mode}": lambda a, _, mode=mode: t.float_round(a, mode) for mode in t.Rounding},
}
ON_INTEGERS = {
    "sum": lambda a, b: 3 * a - b + 7,
    "product": lambda a, b: a * b,
    "div": lambda a, b: a // b,
    "mod": lambda a, b: a % b,
    "wrap": lambda a, _: t.signed(a, 32),
    "wrap64": lambda a, _: t.signed(a, 64),
    "at least": lambda a, _: a >= 0,
    "to float": lambda a, _: t.float_from_integer(a, t.FORMATS["f32"]),
    "from bits": lambda a, _: t.float_from_bits(a, t.FORMATS["f16"]),
    **{f.__name__: f for f in (t.trunc_div, t.trunc_rem, t.minimum, t.maximum, t.bit_and, t.bit_or, t.bit_xor)},
}


def holds(enclosure, at, value):
    found = np.broadcast_to(enclosure.value, at[1])[at[0]]
    if np.broadcast_to(enclosure.doubt, at[1])[at[0]] or found == value or (found != found and value != value):
        return True
    return isinstance(enclosure, Floats) and abs(found - value) <= np.broadcast_to(enclosure.radius, at[1])[at[0]]


def compare(build, sort, rows, enclosed):
    a, b = t.symbol("a", sort)(), t.symbol("b", sort)()
    term, place = build(a, b), {a: 0, b: 1}
    with np.errstate(all="ignore"):
        found = operators.applied(term, [enclosed[place[arg]] for arg in term.args], False)
    for at, row in enumerate(rows):
        expected = rebuild(term, [t.constant(row[place[arg]], sort) for arg in term.args]).data
        assert holds(found, (at, len(rows)), expected), row
    assert not np.all(found.doubt)


@pytest.mark.parametrize("name", ON_FLOATS)
@pytest.mark.parametrize("format", [t.FORMATS[name] for name in ("f16", "f32", "f64")], ids=lambda x: x.name)
@pytest.mark.parametrize("blurred", [False, True])
def test_a_float_operator_encloses_its_value(name, format, blurred):
    edges = (0.0, -0.0, 1.0, -2.5, 3.0, 0.1, 100.7, math.inf, -math.inf, math.nan, format.largest, format.smallest)
    rows = list(itertools.product(map(format.round, edges), repeat=2))
    columns = np.array(rows).T
    with np.errstate(all="ignore"):
        moved = enclosures.nearest(columns * 0.99, format)
        blurs = [enclosures.spanning(near, x) for near, x in zip(moved, columns, strict=True)]
    if blurred and name in ("float_rem", "float_to_bits"):
        rows, blurs = (
            [(3.0, 2.0), (3.0, 2.0)],
            [Floats(np.array([2.5, 3]), np.array([1.0, 0])), Floats(np.array([2.0]))],
        )
    compare(ON_FLOATS[name], format, rows, blurs if blurred else list(map(Floats, columns)))


@pytest.mark.parametrize("name", ON_INTEGERS)
@pytest.mark.parametrize("largest", [1 << 20, 1 << 61, 1 << 70])
def test_an_integer_operator_is_exact_at_any_width(name, largest):
    rows = list(itertools.product((0, 1, -1, 7, -13, largest, -largest - 5), repeat=2))
    compare(ON_INTEGERS[name], t.INT, rows, [operators.of_sort(list(x), t.INT) for x in zip(*rows, strict=True)])


@pytest.mark.parametrize("format", [t.FORMATS["f16"], t.FORMATS["f32"]], ids=lambda x: x.name)
def test_a_sum_in_any_order_encloses_every_order_and_the_real_sum(format):
    dice, large = random.Random(0), 2.0**format.precision
    for _ in range(60):
        values = [format.round(dice.choice((large, -large, 1.0, 3.0, 0.0, dice.uniform(-4, 4)))) for _ in range(4)]
        total = Floats(np.float64(values[0]))
        for value in values[1:]:
            total = enclosures.add_in_any_order(total, Floats(np.float64(value)), format)
        assert abs(sum(map(Fraction, values)) - Fraction(float(total.value))) <= float(total.radius) < large / 8
        for order in itertools.permutations(values):
            partial = 0.0
            for value in order:
                partial = format.round(partial + value)
            assert abs(partial - total.value) <= total.radius
