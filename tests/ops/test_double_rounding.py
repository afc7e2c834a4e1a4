"""Narrowing drops a double rounding without asking the solver, so that is tried on every pair of small floats."""

import itertools

import pytest
from support.pairs import pair_of

from verifier.options import Options
from verifier.semantics.unrolling import Unroller
from verifier.terms import FORMATS, constant, float_add, float_convert, float_div, float_mul

OPERATIONS = {"addf": float_add, "mulf": float_mul, "divf": float_div}


def is_narrowed(name, narrow, wide):
    pair = pair_of(f"""
        func.func @src(%a: {narrow}, %b: {narrow}) -> {narrow} {{
          %x = arith.extf %a : {narrow} to {wide}
          %y = arith.extf %b : {narrow} to {wide}
          %z = arith.{name} %x, %y : {wide}
          %c = arith.truncf %z : {wide} to {narrow}
          return %c : {narrow}
        }}
        func.func @tgt(%a: {narrow}, %b: {narrow}) -> {narrow} {{ return %a : {narrow} }}""")
    env = pair.env(Options(), flat=False, aliased=False)
    return pair.run("source", env, Unroller(None), 100).results[0].bits.op != "float_convert"


@pytest.mark.parametrize("name", OPERATIONS)
def test_rounding_twice_is_harmless_even_where_the_wide_format_has_no_more_range(name):
    narrow, wide, operation = FORMATS["f8E5M2"], FORMATS["f16"], OPERATIONS[name]
    assert is_narrowed(name, narrow.name, wide.name)
    values = [constant(narrow.from_bits(bits), narrow) for bits in range(256)]
    for a, b in itertools.product(values[:128], values):
        assert float_convert(operation(float_convert(a, wide), float_convert(b, wide)), narrow) is operation(a, b)


def test_a_format_with_too_few_digits_rounds_twice():
    assert not is_narrowed("addf", "f8E3M4", "f16")
