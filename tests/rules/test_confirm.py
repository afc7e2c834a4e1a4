"""`prove --confirm` on rules that the compiler does not bear out. The catalogue's test has those that it does."""

from support.rules import prove, rule

ADD = "%k = arith.constant {} : i8  %r = arith.addi %x, %k : i8  return %r : i8"


def outcome(result):
    return result["agreement"]["agrees"], result["agreement"]["differs"], result["confirmed"]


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


def test_a_pass_that_does_nothing_does_not_agree(tmp_path, mlir_opt):
    def agreement(flag):
        text = rule(f'reproduce "{flag}"', ADD.format(0))
        found = prove(tmp_path, text, "--confirm", "--mlir-opt", mlir_opt).results[0]["agreement"]
        return found["agrees"], found["idle"]

    assert (agreement("--symbol-dce"), agreement("--canonicalize")) == ((0, 1), (1, 0))
