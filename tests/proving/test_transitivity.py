"""The kernel's rule for pipelines checks its premises."""

import pytest

from verifier.options import Options
from verifier.proving import Pair, check_function
from verifier.proving.kernel.verdict import Link, by_transitivity
from verifier.results import Result, Verdict
from verifier.semantics import Dialects


def proved(*assumptions, **fields):
    return Result("f", Verdict.PROVED, assumptions=list(assumptions), **fields)


def chained(*results):
    links = [Link(str(at), str(at + 1), result) for at, result in enumerate(results)]
    return by_transitivity("f", "0", str(len(results)), links)


def test_proved_links_that_chain_are_a_proof():
    links = [Link("a", "b", proved()), Link("b", "b", None), Link("b", "c", proved())]
    assert by_transitivity("f", "a", "c", links).verdict is Verdict.PROVED


@pytest.mark.parametrize("texts", ["", "ab", "bc", "ab xc", "xb bc", "ab bx", "bc ab"])
def test_links_must_lead_from_the_source_to_the_target(texts):
    assert by_transitivity("f", "a", "c", [Link(*pair, proved()) for pair in texts.split()]) is None


@pytest.mark.parametrize(
    "result", [None, Result("g", Verdict.PROVED), *[Result("f", each) for each in Verdict if each != "proved"]]
)
def test_each_link_must_prove_the_function(result):
    assert chained(proved(), result, proved()) is None


def test_an_assumption_is_listed_with_the_programs_that_it_is_about():
    result = chained(proved(changed=False), proved("a", "b"), proved("b", "c"), proved("b"), proved(), proved("b"))
    assert result.assumptions == ["a", "b (passes 2-4, 6)", "c (pass 3)"]


def test_only_the_step_just_before_can_establish_an_assumption():
    steps = proved(established=["a"]), proved(changed=False), proved("a", "b"), proved("a")
    assert chained(*steps).assumptions == ["b (pass 3)", "a (pass 4)"]


def test_a_proof_establishes_what_its_target_must_keep_to_and_no_restriction():
    text = """func.func @f(%i: index, %n: index) -> (index, tensor<?xf32>) {{
      %one = arith.constant 1 : index
      %m = arith.muli {}, {} : index
      %t = tensor.empty(%m) : tensor<?xf32>
      %r:2 = affine.delinearize_index %i into (4, 8) : index, index
      return %r#1, %t : index, tensor<?xf32>
    }}"""
    before, after = (Dialects.load().parse(text.format(*each), "a") for each in (("%n", "%one"), ("%one", "%n")))
    result = check_function(Pair(before, after, "f", "f"), Options(timeout=60))
    established = {each for each in result.assumptions if each in result.established}
    assert any("a size is negative" in each for each in established)
    assert any("fewer than 2^48" in each for each in set(result.assumptions) - established)


def test_a_proof_about_one_thread_does_not_continue_one_about_a_warp():
    assert chained(proved(threads=32), proved(threads=32)).verdict is Verdict.PROVED
    assert chained(proved(threads=32), proved()) is None
