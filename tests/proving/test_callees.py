"""In a deep call graph, a callee that is proved or unchanged stands for itself."""

from dataclasses import replace

import pytest
from support.pairs import STEADY

from verifier.options import Options
from verifier.proving import Pair, check, check_function
from verifier.proving.kernel.callees import by_callees
from verifier.semantics import Dialects

TWICE = "%r = arith.addi %a, %a : i32"
DOUBLED = "%two = arith.constant 2 : i32\n%r = arith.muli %a, %two : i32"
LINK = "%r = func.call @NEXT(%a) : (i32) -> i32"
FORK = "%s = func.call @NEXT(%a) : (i32) -> i32\n%r = func.call @NEXT(%s) : (i32) -> i32"
ZERO = "%r = arith.constant 0 : i32"
POISON = "%p = ub.poison : i32\n%r = func.call @NEXT(%p) : (i32) -> i32"


def chain(last, link=LINK, first=None, calls=12):
    bodies = [first or link, *[link] * (calls - 1), last]
    functions = (
        f"func.func @f{at}(%a: i32) -> i32 {{\n{body.replace('NEXT', f'f{at + 1}')}\nreturn %r : i32\n}}\n"
        for at, body in enumerate(bodies)
    )
    return Dialects.load().parse("".join(functions), "chain.mlir")


def proof_of(source, target):
    return by_callees(Pair(source, target, "f0", "f0"), Options(**STEADY), check.prove_only)


def test_each_function_is_checked_once():
    source, target, checked = chain(TWICE, FORK, calls=60), chain(DOUBLED, FORK, calls=60), []

    def counting(pair, options):
        checked.append(pair.source_name)
        return check.prove_only(pair, options)

    results = [by_callees(Pair(source, target, name, name), Options(**STEADY), counting) for name in ("f0", "f9")]
    assert [(each.verdict, each.changed) for each in results] == [("proved", True)] * 2
    assert sorted(checked) == sorted(source.functions)


def test_an_unchanged_chain_is_unchanged():
    result = check_function(Pair(chain(TWICE), chain(TWICE), "f0", "f0"), Options(**STEADY))
    assert (result.verdict, result.changed) == ("proved", False)


def test_a_caller_may_change_too():
    caller = "{}\n%t = func.call @NEXT(%r) : (i32) -> i32\n%u = arith.xori %t, %a : i32"
    source, target = (
        chain(last, FORK, caller.format(last).replace("%r", "%d").replace("%u", "%r"), 60) for last in (TWICE, DOUBLED)
    )
    assert check_function(Pair(source, target, "f0", "f0"), Options(**STEADY)).verdict == "proved"


@pytest.mark.parametrize(
    ("source", "target"),
    [
        pytest.param((TWICE,), (ZERO,), id="a wrong leaf"),
        pytest.param((TWICE, LINK, FORK), (TWICE,), id="one call less"),
        pytest.param(
            (ZERO, LINK, POISON), ("%r = arith.xori %a, %a : i32", LINK, POISON), id="a leaf that is wrong on poison"
        ),
    ],
)
def test_a_wrong_chain_is_refuted(source, target):
    source, target = chain(*source), chain(*target)
    assert proof_of(source, target) is None
    assert check_function(Pair(source, target, "f0", "f0"), Options(**STEADY)).verdict == "refuted"


def test_a_callee_s_assumptions_are_not_lost():
    leaf = "%t = tensor.empty() : tensor<f32>\n{}"
    source, target = chain(leaf.format(TWICE)), chain(leaf.format(DOUBLED))
    result = check_function(Pair(source, target, "f0", "f0"), Options(**STEADY))
    assert "an uninitialised element is poison" in result.assumptions


def test_a_limit_that_stops_a_callee_s_check_is_named():
    def stopped(pair, options):
        return replace(check.prove_only(pair, options), limit="time")

    pair = Pair(chain(TWICE), chain(DOUBLED), "f0", "f0")
    result = by_callees(pair, Options(**STEADY), stopped)
    assert (result.verdict, result.limit) == ("unknown", "time")
    assert "@f12 by itself (--timeout 600)" in result.reason
    assert by_callees(pair, Options(**STEADY), check.prove_only).verdict == "proved"
