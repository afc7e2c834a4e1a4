"""Symbolic constants and computed shapes: what is proved holds for every value, and one wrong value refutes."""

import subprocess
from pathlib import Path

import pytest
from support.command import as_json, write
from support.rules import PATIENT, prove, rule

EXAMPLES = Path(__file__).with_name("examples")


def giving(expression, type="i8"):
    return f"%r = arith.constant ${{{expression}}} : {type}  return %r : {type}"


def computing(op, type="i8"):
    constants = f"%a = arith.constant $A : {type}  %b = arith.constant $B : {type}"
    return f"{constants}  %r = {op} : {type}  return %r : {type}"


def variants(right, wrong):
    return f"variant a expect proved {{ let E = {right} }}  variant b expect wrong-value {{ let E = {wrong} }}"


def verdict(folder, *parts, **named):
    [result] = prove(folder, rule(*parts, **named)).results
    return result


@pytest.mark.parametrize(
    ("op", "right", "wrong", "when"),
    [
        ("arith.andi %a, %b", "A & B", "A | B", "True"),
        ("arith.ori %a, %b", "~(~A & ~B)", "A ^ B", "True"),
        ("arith.muli %a, %b", "A * B", "min(A * B, 16383)", "True"),
        ("arith.shli %a, %b", "A * 2 ** B", "A << min(B, 6)", "0 <= B < 8"),
        ("arith.shrui %a, %b", "unsigned(A, i8) >> B", "A >> B", "0 <= B < 8"),
        ("arith.minui %a, %b", "min(unsigned(A, i8), unsigned(B, i8))", "min(A, B)", "True"),
        ("arith.maxsi %a, %b", "A if A > B else B", "max([A, B, -127])", "True"),
        ("math.absi %a", "abs(A)", "abs(A) % 128", "True"),
        ("math.cttz %a", "log2(A)", "log2(A + 1)", "is_power_of_two(A)"),
        ("math.ctlz %a", "7 - log2(A)", "7 - log2(A - 1)", "A > 0"),
    ],
)
def test_an_integer_expression_means_what_the_op_does(tmp_path, op, right, wrong, when):
    clauses = f"any A, B in constant(i8)  when {when}"
    assert prove(tmp_path, rule(f"{clauses}  {variants(right, wrong)}", computing(op), giving("E"))).status == 0


@pytest.mark.parametrize(
    ("op", "right", "wrong"),
    [
        ("arith.subf %a, %b", "A + -B", "B - A"),
        ("arith.divf %a, %b", "A / B", "A * B"),
        ("math.absf %a", "-A if is_negative(A) else A", "-A if A < 0 else A"),
    ],
)
def test_a_float_expression_means_what_the_op_does(tmp_path, op, right, wrong):
    clauses = f"any A, B in constant(f16)  {variants(right, wrong)}"
    assert prove(tmp_path, rule(clauses, computing(op, "f16"), giving("E", "f16"), "() -> f16")).status == 0


def test_one_wrong_value_is_found_and_written_as_plain_mlir(tmp_path, mlir_opt):
    splat = "%r = arith.constant dense<${{{}}}> : vector<2xi32>  return %r : vector<2xi32>"
    bodies = splat.format("C"), splat.format("C + (2 ** 32 + 1 if C == 123456789 else 0)")
    result = verdict(tmp_path, "any C in constant(i32)", *bodies, "() -> vector<2xi32>")
    assert result["parameters"] == {"C": "123456789"}
    assert "dense<123456790>" in result["after"]
    assert subprocess.run([mlir_opt], input=result["after"], text=True, capture_output=True).returncode == 0


def test_a_range_has_both_its_ends_and_no_more(tmp_path):
    def clamped(low, high):
        return verdict(tmp_path, "any C in constant(3, 9)", giving("C"), giving(f"min(max(C, {low}), {high})"))

    assert [clamped(*each)["parameters"]["C"] for each in ((3, 9), (4, 9), (3, 8))] == ["any", "3", "9"]


def test_a_when_that_no_constant_meets_is_vacuous(tmp_path):
    assert (
        verdict(tmp_path, "any C in constant(i8)  when C > 3, 2 * C < 8", giving("C"), giving("0"))["verdict"]
        == "vacuous"
    )
    assert verdict(tmp_path, "any C in constant(i8)  when C == 0", giving("C"), giving("0"))["verdict"] == "proved"


@pytest.mark.parametrize(
    ("condition", "expected"),
    [("%x != 0.0", "proved"), ("not is_negative(%x)", "proved"), ("%x >= 0", "refuted"), ("is_finite(%x)", "refuted")],
)
def test_requires_speaks_of_floats(tmp_path, condition, expected):
    source = "%z = arith.constant 0.0 : f16  %r = arith.addf %x, %z : f16  return %r : f16"
    assert (
        verdict(tmp_path, f"requires {condition}", source, "return %x : f16", "(%x: f16) -> f16")["verdict"] == expected
    )


def test_assume_speaks_of_floats_too(tmp_path):
    head = "func.func @f(%x: f16) -> f16 { "
    before = write(tmp_path / "a.mlir", head, "%r = math.absf %x : f16  return %r : f16 }")
    after = write(tmp_path / "b.mlir", head, "return %x : f16 }")
    assert [as_json("check", before, after, "--assume", each).status for each in ("%x > 0.0", "is_finite(%x)")] == [
        0,
        1,
    ]


@pytest.mark.parametrize(
    ("condition", "expected"),
    [("not is_poison(%y)", "proved"), ("%y > 0", "proved"), ("is_poison(%y) or %y > 0", "refuted")],
)
def test_a_condition_that_asks_about_poison_does_not_rule_it_out(tmp_path, condition, expected):
    target = "%z = arith.xori %y, %y : i8  %r = arith.ori %x, %z : i8  return %r : i8"
    found = verdict(tmp_path, f"requires {condition}", target=target, signature="(%x: i8, %y: i8) -> i8")
    assert found["verdict"] == expected


@pytest.mark.parametrize(
    ("body", "place", "words"),
    [
        ("%r = arith.constant 1$C : i8", "7:22", "only as the number"),
        ("%r = arith.constant dense<[$C, 1]> : vector<2xi8>", "7:28", "only as the number"),
        ('"a.b"() {s = "arith.constant $C : i8"} : () -> ()', "7:15", "only as the number"),
        ("%r = arith.constant $C : f32", "7:21", "error"),
    ],
)
def test_a_symbolic_value_is_never_taken_for_a_number(tmp_path, body, place, words):
    answer = prove(tmp_path, rule("any C in constant(i8)", target=f"{body}  return %x : i8"))
    assert answer.status == 2
    assert f"demo.rewrite:{place}" in answer.err and words in answer.err


def test_a_computed_type_is_checked_for_every_extent(tmp_path):
    def padded(size):
        clauses = f"any !T in tensor(i8, 1)[:1]  let N = dim(!T, 0)\n!P = ${{with_shape(!T, [{size}])}}"
        pad = "%p = tensor.pad %x low[2] high[0] { ^bb0(%i: index): tensor.yield %v : i8 } : !T to !P"
        return prove(tmp_path, rule(clauses, "return", f"{pad}  return", "(%x: !T, %v: i8)"))

    [wrong] = padded("max(N, 1) + 2").results
    assert (wrong["kind"], wrong["parameters"]) == ("invalid-ir", {"!T": "tensor<0xi8>"})
    assert "tensor<3xi8>" in wrong["after"]
    assert padded("N + 2").results[0]["kind"] != "invalid-ir"
    assert "may be negative" in padded("N - 1").err


@pytest.mark.parametrize("file", sorted(EXAMPLES.iterdir()), ids=lambda file: file.stem)
def test_an_example_meets_what_it_expects(file):
    assert as_json("prove", file, "--timeout", PATIENT.timeout).status == 0
