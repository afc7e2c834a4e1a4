"""`prove --suggest`. The catalogue's test counts its repairs."""

import pytest
from support.rules import prove, rule

from verifier.rules.candidates import Candidates

ADD = "%k = arith.constant $K : i8  %r = arith.addi %x, %k : i8  return %r : i8"
TWO = "(%x: i8, %y: i8) -> i8"


def binary(op):
    return f"%r = arith.{op} : i8  return %r : i8"


def suggested(folder, text):
    answer = prove(folder, text, "--suggest")
    assert (answer.status, answer.results[0]["verdict"]) == (1, "refuted")
    return answer.results[0]["suggested"]


@pytest.mark.parametrize(
    ("parts", "clause"),
    [
        (("any K in 0..2", "return %x : i8", ADD), "when K == 0"),
        (("any K in constant(i8)", ADD, ADD.replace("$K", "${abs(K)}")), "when K >= 0"),
        (("", binary("addi %x, %y"), binary("addi %x, %y overflow<nsw>"), TWO), "requires fits(%x + %y, i8)"),
        (("", binary("divsi %x, %y"), binary("floordivsi %x, %y"), TWO), "requires %x >= 0, %y >= 0"),
    ],
)
def test_the_weakest_simple_condition_is_given_and_proves_the_rule(tmp_path, parts, clause):
    found = suggested(tmp_path, rule(*parts))
    keyword, _, conditions = clause.partition(" ")
    assert ", ".join(found[keyword]) == conditions
    assert prove(tmp_path, rule(f"{parts[0]}  {clause}", *parts[1:])).status == 0


def test_the_input_that_is_shown_meets_the_condition(tmp_path):
    found = suggested(tmp_path, rule("", binary("maxsi %x, %y"), "return %y : i8", TWO))
    x, y = (each["value"] for each in found["inputs"])
    assert found["requires"] == ["%x <= %y"] and x <= y


def test_a_condition_that_leaves_no_defined_input_is_not_given(tmp_path):
    """The rule holds where %y is 0, as the source is undefined there."""
    target = "%q = arith.divui %x, %y : i8  %k = arith.constant 1 : i8  " + binary("xori %q, %k")
    assert suggested(tmp_path, rule("", binary("divui %x, %y"), target, TWO)) is None


def test_a_condition_that_leaves_only_loops_without_trips_is_not_given(tmp_path):
    loop = "%one = arith.constant 1 : index  scf.for %i = %lb to %ub step %one { func.call @f() : () -> () }  return"
    text = rule("func.func private @f()", loop, "return", "(%lb: index, %ub: index)")
    assert suggested(tmp_path, text) is None


def test_a_guess_that_does_not_prove_the_rule_is_not_given(tmp_path, monkeypatch):
    monkeypatch.setattr(
        Candidates, "next", lambda self: next((each,) for each in self._conditions if each.text == "%x != 0")
    )
    assert suggested(tmp_path, rule("let K = 1", target=ADD)) is None
