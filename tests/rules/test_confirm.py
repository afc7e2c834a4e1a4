"""No model may drift from the real pass."""

import pytest
from support.command import as_json
from support.rules import prove, rule

# For mlir-opt 22: on how many instances each variant agrees and differs, and whether its counterexample is confirmed.
REAL_PASS = {
    "while-to-for/buggy": (65, 0, True),
    "forall-cast-fold/buggy": (8, 0, True),  # four matched instances, and four that the pass leaves alone
    "forall-cast-fold/fixed": (5, 3, None),
    "while-if-down/buggy": (27, 0, True),
    "while-if-down/fixed": (13, 14, None),
    "empty-tensor-reuse/buggy": (14, 182, False),
    "empty-tensor-reuse/fixed": (196, 0, None),
    "empty-tensor-reuse/fixed-any-size": (196, 0, True),
    "mma-yield/buggy": (4, 0, True),
    "mma-yield/fixed": (1, 3, None),
}
ADD = "%k = arith.constant {} : i8  %r = arith.addi %x, %k : i8  return %r : i8"


def outcome(result):
    return result["agreement"]["agrees"], result["agreement"]["differs"], result["confirmed"]


@pytest.mark.parametrize("name", dict.fromkeys(name.partition("/")[0] for name in REAL_PASS))
def test_the_catalogue_against_the_real_pass(name, mlir_opt):
    expected = {variant: row for variant, row in REAL_PASS.items() if variant.startswith(name)}
    answer = as_json("prove", "--confirm", "--mlir-opt", mlir_opt, *expected)
    assert {result["name"]: outcome(result) for result in answer.results} == expected


def test_a_fault_that_the_compiler_lacks_is_not_confirmed(tmp_path, mlir_opt):
    text = rule('reproduce "--canonicalize"  any K in 0..1', ADD.format(0), ADD.format("$K"))
    [result] = prove(tmp_path, text, "--confirm", "--mlir-opt", mlir_opt).results
    assert outcome(result) == (1, 1, False)


def test_without_reproduce_nothing_is_said(tmp_path, mlir_opt):
    [result] = prove(tmp_path, rule(target=ADD.format(1)), "--confirm", "--mlir-opt", mlir_opt).results
    assert (result["verdict"], result["confirmed"], result["agreement"]) == ("refuted", None, None)


def test_a_flag_that_the_compiler_refuses_is_an_error_in_the_rule(tmp_path, mlir_opt):
    answer = prove(tmp_path, rule('reproduce "--no-such-pass"'), "--confirm", "--mlir-opt", mlir_opt)
    assert answer.status == 2
    assert "demo.rewrite:2:11" in answer.err
    assert "no-such-pass" in answer.err
