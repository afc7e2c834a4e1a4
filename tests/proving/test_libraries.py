"""Libraries differ in their last digits, and no op that magnifies those turns them into a counterexample."""

import pytest
from support.pairs import STEADY, pair_of

from verifier.options import Options
from verifier.proving.given_input import check_on_input
from verifier.results import Unknown, Verdict, Witness

EXP2 = "%e = math.exp2 %x : f32"
BY_EXP = "%ln2 = arith.constant {} : f32\n%m = arith.mulf %x, %ln2 : f32\n%e = math.exp %m : f32"
POWER = "%two = arith.constant 2.0 : f32\n%p = math.powf %two, %x : f32\n"
ENDINGS = [
    ("f32", f"{POWER}%r = arith.subf %e, %p : f32"),
    ("i1", f"{POWER}%r = arith.cmpf ole, %e, %p : f32"),
    ("i32", "%r = arith.fptosi %e : f32 to i32"),
    ("f32", "%r = math.sin %e : f32"),
]


def verdict(type, ending, ln2):
    text = "".join(
        f"func.func @{name}(%x: f32) -> {type} {{\n{start}\n{ending}\nreturn %r : {type}\n}}\n"
        for name, start in (("src", EXP2), ("tgt", BY_EXP.format(ln2)))
    )
    witness = Witness()
    witness.tables[Unknown("%x")] = {(): 26.0}
    return check_on_input(pair_of(text), Options(**STEADY), witness).verdict


@pytest.mark.parametrize(("type", "ending"), ENDINGS)
def test_magnified_last_digits_refute_nothing(type, ending):
    assert verdict(type, ending, "0.693147182") is Verdict.UNKNOWN


@pytest.mark.parametrize(("type", "ending"), ENDINGS[:3])
def test_a_wrong_constant_is_still_refuted(type, ending):
    assert verdict(type, ending, "0.7") is Verdict.REFUTED
