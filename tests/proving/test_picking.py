"""A source that may pick any bound of a value."""

import pytest
from support.pairs import check_text

from verifier.results import Verdict


def in_a_loop(name, body):
    return f"""func.func @{name}(%low: index, %high: index) {{
      %c1 = arith.constant 1 : index
      scf.for %i = %low to %high step %c1 {{
        {body}
        "test.use"(%bound, %again) : (index, index) -> ()
      }}
      return
    }}"""


def reified(kind):
    return f'%bound = "test.reify_bound"(%i) {{type = "{kind}"}} : (index) -> index\n{AGAIN}'


def given(bound):
    return f"%bound = affine.apply affine_map<(i)[low, high] -> ({bound})>(%i)[%low, %high]\n{AGAIN}"


AGAIN = "%again = arith.addi %bound, %c1 : index"


@pytest.mark.parametrize(
    ("source", "right", "wrong"),
    [
        (reified("UB"), given("high"), given("high - 1")),
        (reified("LB"), given("low - 3"), given("low + 1")),
        (reified("UB"), given("high"), given("high").replace("%bound, %c1", "%high, %high")),  # one pick for all uses
        (reified("UB"), "%unused = arith.constant 0 : i8\n" + reified("UB"), reified("LB")),
    ],
)
def test_only_a_true_bound_is_proved(source, right, wrong):
    assert check_text(in_a_loop("src", source) + in_a_loop("tgt", right)).verdict is Verdict.PROVED
    assert check_text(in_a_loop("src", source) + in_a_loop("tgt", wrong), effort=0.1).verdict is Verdict.UNKNOWN


def test_the_target_may_pick_anything():
    assert (
        check_text(in_a_loop("src", given("high")) + in_a_loop("tgt", reified("UB")), effort=0.1).verdict == "unknown"
    )


def test_two_ops_of_the_target_pick_apart():
    zero = "%bound = arith.constant 0 : index\n" + AGAIN
    two = """%a = "test.reify_bound"(%i) {type = "LB"} : (index) -> index
    %b = "test.reify_bound"(%i) {type = "LB", constant} : (index) -> index
    %bound = arith.subi %a, %b : index\n"""
    assert check_text(in_a_loop("src", zero) + in_a_loop("tgt", two + AGAIN), effort=0.1).verdict == "unknown"
