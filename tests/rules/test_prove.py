import json

import pytest
from support.command import as_json, mlir_verify, write
from support.rules import PATIENT, prove, rule

from verifier.options import Options
from verifier.results import Kind, Result, Verdict
from verifier.rules.catalogue import select
from verifier.sources.rules import instance_checks, proofs
from verifier.sources.rules.proofs import Proofs

ADD = "%k = arith.constant $K : i8  %r = arith.addi %x, %k : i8  return %r : i8"
ABS = "%z = arith.constant 0 : i8  %r = arith.maxsi %x, %z : i8  return %r : i8"


def counts(result):
    return {name: count for name, count in result["instances"].items() if count}


def test_a_result_counts_instances_and_names_the_parameters(tmp_path):
    answer = prove(tmp_path, rule("any K in 0..3  when K != 1  requires K != 3", target=ADD))
    [result] = answer.results
    assert counts(result) == {"proved": 1, "unmatched": 1, "refuted": 1, "vacuous": 1}
    assert (result["parameters"], result["sets"], result["expected"]) == ({"K": "2"}, ["K in 0..3"], "proved")
    assert answer.status == 1


@pytest.mark.parametrize(
    ("variant", "verdict", "status"),
    [
        ("proved { when K == 0 }", "proved", 0),
        ("proved { requires K == 0 }", "proved", 0),
        ("wrong-value {}", "refuted", 0),
        ("wrong-value { when K == 0 }", "proved", 1),
        ("introduces-ub {}", "refuted", 1),
        ("proved { when K > 1 }", "vacuous", 3),
        ("proved { requires %x > 0, %x < 0 }", "vacuous", 3),
        ("proved { target { %r = no.such_op %x : i8  return %r : i8 } }", "unsupported", 3),
    ],
)
def test_the_status_follows_the_expectation(tmp_path, variant, verdict, status):
    answer = prove(tmp_path, rule(f"any K in 0..1  variant v expect {variant}", target=ADD))
    assert (answer.verdicts, answer.status) == ({"demo/v": verdict}, status)


def test_arguments_may_be_poison_unless_a_requires_names_them(tmp_path):
    bodies = {
        "signature": "(%x: i8, %y: i8) -> i8",
        "target": "%z = arith.xori %y, %y : i8  %r = arith.ori %x, %z : i8",
    }
    bodies["target"] += "  return %r : i8"
    assert prove(tmp_path, rule(**bodies)).results[0]["kind"] == "more-poison"
    assert prove(tmp_path, rule("requires %x == %x", **bodies)).results[0]["kind"] == "more-poison"
    assert prove(tmp_path, rule("requires %y == %y", **bodies)).status == 0


def test_variants_with_one_text_and_other_assumptions_do_not_share_a_verdict(tmp_path):
    variants = "variant a expect proved { requires %x >= 0 }  variant b expect proved { requires %x >= -1 }"
    answer = prove(tmp_path, rule(f"{variants}  variant c expect proved {{ requires 0 <= %x }}", target=ABS))
    assert answer.verdicts == {"demo/a": "proved", "demo/b": "refuted", "demo/c": "proved"}
    assert [each["assumptions"] for each in answer.results] == [["%x >= 0"], ["%x >= -1"], ["0 <= %x"]]


def test_a_when_excuses_invalid_ir_and_a_requires_does_not(tmp_path):
    same = "dim(!A, 0) <= dim(!B, 0), dim(!A, 0) >= dim(!B, 0)"
    clauses = f"""any !A, !B in tensor(i8, 1)[:1]
        variant checks expect proved {{ when {same} }}
        variant assumes expect invalid-ir {{ requires {same} }}
        variant half expect invalid-ir {{ when dim(!A, 0) <= dim(!B, 0) }}"""
    target = "%r = tensor.cast %a : !A to !B  return %b : !B"
    answer = prove(tmp_path, rule(clauses, "return %b : !B", target, "(%a: !A, %b: !B) -> !B"))
    assert [each["meets"] for each in answer.results] == [True, True, True]


def test_a_source_that_is_ill_typed_is_left_out_unless_it_always_is(tmp_path):
    body = "%r = arith.trunci %x : i8 to !I  return %r : !I"
    [result] = prove(tmp_path, rule("any !I in i4, i16", body, body, "(%x: i8) -> !I")).results
    assert (result["verdict"], counts(result)) == ("proved", {"proved": 1, "vacuous": 1})
    answer = prove(tmp_path, rule("any !I in i16, i32", body, body, "(%x: i8) -> !I"))
    assert answer.status == 2
    assert "demo.rewrite:4:6: error: the source does not type-check" in answer.err


def test_a_body_that_does_not_parse_is_an_error_and_no_refutation(tmp_path):
    answer = prove(tmp_path, rule("any K in 1..2  variant v expect invalid-ir {}", target="return %x :"))
    assert (answer.status, answer.out) == (2, "")
    assert "demo.rewrite:8:1: error: expected a type" in answer.err


def test_equivalence_is_refinement_both_ways(tmp_path):
    add = "%r = arith.addi %x, %x {} : i8  return %r : i8"
    double = "%k = arith.constant 2 : i8  %r = arith.muli %x, %k : i8  return %r : i8"
    found = [prove(tmp_path, rule("", add.format(flags), double)).results[0] for flags in ("", "overflow<nsw>")]
    assert [(each["verdict"], each["equivalent"]) for each in found] == [("proved", True), ("proved", False)]


@pytest.mark.parametrize("type", ["i1", "index", "f32"])
def test_a_function_parameter_becomes_a_table_that_shows_the_fault(tmp_path, type):
    call = f"%r = func.call @f({{}}) : ({type}, {type}) -> {type}  return %r : {type}"
    signature = f"(%x: {type}, %y: {type}) -> {type}"
    clauses = f"any @f in function({type}, {type}) -> {type}"
    [result] = prove(tmp_path, rule(clauses, call.format("%x, %y"), call.format("%y, %x"), signature)).results
    arguments = json.dumps([each["value"] for each in result["counterexample"]["inputs"]])
    runs = [
        mlir_verify("run", write(tmp_path / "f.mlir", result[side]), "--function", "demo", "--args", arguments)
        for side in ("before", "after")
    ]
    assert [each.status for each in runs] == [0, 0]
    assert runs[0].out != runs[1].out


def test_instances_with_one_text_are_checked_once(tmp_path):
    smt = tmp_path / "smt"
    [result] = prove(tmp_path, rule("any Unused in 1..9  requires %x >= 0", target=ABS), "--emit-smt", smt).results
    assert counts(result) == {"proved": 9}
    assert {path.name for path in (smt / "demo").iterdir()} == {"0", "0-backwards"}


def test_a_variant_that_keeps_running_out_of_time_is_given_up_as_unknown(tmp_path, monkeypatch):
    def out_of_time(*arguments, **keywords):
        return Result("", Verdict.UNKNOWN, "out of time", work=PATIENT.timeout)

    monkeypatch.setattr(instance_checks, "check_function", out_of_time)
    smt = tmp_path / "smt"
    many = rule("any K, J in range(15)", target=f"%j = arith.constant $J : i8  {ADD}")
    answer = prove(tmp_path, many, "--emit-smt", smt, "--jobs", 1)
    assert (answer.status, counts(answer.results[0])) == (3, {"unknown": 225})
    assert proofs.PATIENCE <= len(list((smt / "demo").iterdir())) < 225


def test_names_select_variants_and_a_misspelt_one_gets_a_suggestion():
    listed = as_json("prove", "--list", "while-to-for/fixed", "mma-yield").report["rules"]
    assert {each["name"] for each in listed} == {"while-to-for/fixed", "mma-yield/buggy", "mma-yield/fixed"}
    answer = mlir_verify("prove", "while-to-for/bugy")
    assert answer.status == 2
    assert "did you mean while-to-for/buggy?" in answer.err
    assert "cannot read the file" in mlir_verify("prove", "missing.rewrite").err


def two_functions(folder):
    """@x has the argument %x, and @y has %y."""

    def module(body):
        return "".join(f"func.func @{n}(%{n}: i8) -> i8 {{ {body.replace('%x', '%' + n)} }}\n" for n in "xy")

    return write(folder / "a.mlir", module("return %x : i8")), write(folder / "b.mlir", module(ABS))


def test_assume_speaks_of_the_functions_that_have_the_argument(tmp_path):
    answer = as_json("check", *two_functions(tmp_path), "--assume", "%x >= 0")
    assert answer.verdicts == {"x": "proved", "y": "refuted"}


@pytest.mark.parametrize(
    ("condition", "lacking"),
    [
        ("%xx >= 0", "an argument %xx; did you mean %x?"),
        ("dim(%t, 0) > 0", "an argument %t"),
        ("%x < %y", "all of %x, %y"),
    ],
)
def test_an_assume_that_speaks_of_no_function_is_an_error(tmp_path, condition, lacking):
    flags = "--assume", "%x >= 0", "--assume", condition
    for answer in (
        as_json("check", *two_functions(tmp_path), *flags),
        prove(tmp_path, rule() + rule("", *["return %y : i8"] * 2, "(%y: i8) -> i8").replace("demo", "other"), *flags),
    ):
        assert (answer.status, answer.out) == (2, "")
        assert f"--assume '{condition}': no checked function has {lacking}" in answer.err


def test_assume_knows_the_arguments_by_their_names_before_the_compiler_ran(tmp_path, mlir_opt):
    _, file = two_functions(tmp_path)
    answers = [as_json("opt", file, "--mlir-opt", mlir_opt, "--assume", f"%{n} > 0", "--", "--cse") for n in "xz"]
    assert [each.status for each in answers] == [0, 2]


def test_wrap_gives_the_signed_value_of_the_low_bits(tmp_path):
    constants = "when [wrap(n, i8) for n in [127, 128, -129, 511]] == [127, -128, 127, -1]"
    variants = "".join(f"variant v{n} expect proved {{ requires wrap(%x + 128, i8) < {n} }}" for n in (0, 1))
    answer = prove(tmp_path, rule(f"{constants}  {variants}", target=ABS))
    assert answer.verdicts == {"demo/v0": "proved", "demo/v1": "refuted"}


def test_a_proof_shows_its_counts_and_warns_if_most_instances_are_ill_typed(tmp_path):
    body = "%one = arith.constant 1 : i32  %r = arith.addi %x, %one : !I  return %r : !I"

    def text(types):
        file = write(tmp_path / "demo.rewrite", rule(f"any !I in {types}", body, body, "(%x: !I) -> !I"))
        return " ".join(mlir_verify("prove", file, "--jobs", 1).out.split())

    assert "instances: 1 proved, 2 vacuous" in text("i8, i16, i32")
    assert "in 2 of 3 instances the source does not type-check: 'arith.addi'" in text("i8, i16, i32")
    assert "warning" not in text("i8, i32")


@pytest.mark.parametrize(
    ("when", "warning"),
    [
        ("when F in [`none`, `nws`]", "3:11: F is never `nws`; did you mean nsw?"),
        ("let Odd = i7 == !I  when not Odd", "3:11: !I is never `i7`"),
        ("when F != `nsw`, !I == i8, F != G", None),
    ],
)
def test_a_when_that_names_a_value_of_no_set_gets_a_warning(tmp_path, when, warning):
    [result] = prove(tmp_path, rule(f"any F, G in `none`, `nsw`  any !I in i8\n{when}")).results
    assert [each.partition("demo.rewrite:")[2] for each in result["warnings"]] == [warning] * bool(warning)


@pytest.mark.parametrize(("variant", "unknown"), [("proved", 2), ("more-poison", 0)])
@pytest.mark.parametrize("order", [list, reversed])
def test_slow_instances_are_left_out_only_once_the_variant_is_decided(tmp_path, variant, unknown, order):
    text = f"""rewrite r {{ any N in 0..5  source() -> i8 {{ %c = arith.constant $N : i8  return %c : i8 }}
        target {{ %c = arith.constant 0 : i8  return %c : i8 }}  variant v expect {variant} {{}} }}"""
    [proof] = Proofs(select([str(write(tmp_path / "r.rewrite", text))]), Options()).variants
    results = [Result("", Verdict.PROVED, work=2.0) for _ in range(6)]
    results[1] = Result("", Verdict.REFUTED, kind=Kind.WRONG_VALUE)
    for number in order(range(6)):
        proof.record(number, results[number])
    assert [each.verdict for each in proof.by_instance().values()].count(Verdict.UNKNOWN) == unknown
