"""`opt` and `lit` check a pipeline by its steps."""

import json
from pathlib import Path

import jsonschema
import pytest
from support.command import adds, as_json, mlir_verify, script, write

from verifier.comparison.comparing import Subject
from verifier.results import Result, Verdict

# cse merges the two sums, and canonicalize then folds their difference.
PROGRAM = """func.func @f(%x: i32, %y: i32) -> (i32, i32) {
  %a = arith.addi %x, %y : i32
  %b = arith.addi %x, %y : i32
  %zero = arith.subi %a, %b : i32
  %product = arith.muli %x, %y : i32
  return %zero, %product : i32, i32
}
"""
PASSES = ("--cse", "--symbol-dce", "--canonicalize")


@pytest.fixture
def hard_ends(monkeypatch):
    """Leaves the two ends of each pipeline undecided, but for a replay of a given input."""
    decide = Subject._decide

    def by_steps_only(subject, pair):
        flags = [flag for stage in subject.origin.invocation.stages for flag in stage]
        if subject.witness is None and (len(flags) > 1 or "," in flags[0]):
            return Result(pair.source_name, Verdict.UNKNOWN, "too hard")
        return decide(subject, pair)

    monkeypatch.setattr(Subject, "_decide", by_steps_only)


@pytest.fixture
def opt(tmp_path, mlir_opt):
    """Runs `opt` with a compiler whose input first goes through the shell's `cases` on its flags."""

    def run(*flags, cases="", program=PROGRAM, ours=()):
        body = f'case "$*" in *dump-pass*) cat;; {cases} *) cat;; esac | {mlir_opt} "$@"'
        compiler = script(tmp_path / "my-opt", body) if cases else mlir_opt
        file = write(tmp_path / "a.mlir", program)
        return as_json("opt", "--timeout", 60, "--mlir-opt", compiler, *ours, file, "--", *flags)

    return run


def rows(result):
    return [(row["pass"], row["verdict"] if row["changed"] else "unchanged") for row in result["passes"]]


def test_proved_steps_prove_the_pipeline_in_every_format(opt, hard_ends, tmp_path):
    nested = "--pass-pipeline=builtin.module(func.func(cse),symbol-dce,func.func(canonicalize{top-down=true}))"
    answer = opt(nested, ours=("--report-dir", tmp_path / "report"))
    [result] = answer.results
    assert (answer.status, result["verdict"], result["reason"]) == (0, "proved", "through 3 passes")
    assert rows(result) == [("cse", "proved"), ("symbol-dce", "unchanged"), ("canonicalize", "proved")]
    schema = json.loads((Path(__file__).parents[2] / "docs/results.schema.json").read_text())
    jsonschema.validate(answer.report, schema)
    pages = [file.read_text() for kind in ("md", "html") for file in (tmp_path / "report").glob(f"*.{kind}")]
    assert len(pages) == 2 and all("symbol-dce" in page and "through 3 passes" in page for page in pages)


def test_lit_splits_the_stages_of_a_pipe(tmp_path, mlir_opt, hard_ends):
    file = write(tmp_path / "a.mlir", "// RUN: mlir-opt %s --cse | mlir-opt --canonicalize | FileCheck %s\n", PROGRAM)
    answer = mlir_verify("lit", "--jobs", 2, "--timeout", 60, "--mlir-opt", mlir_opt, file)
    assert answer.status == 0
    assert "through 2 passes" in answer.out and "2   canonicalize  proved" in answer.out


@pytest.mark.parametrize("are_ends_hard", [False, True])
def test_a_refuted_step_names_its_pass(opt, request, are_ends_hard):
    if are_ends_hard:
        request.getfixturevalue("hard_ends")
    answer = opt(*PASSES, cases="*symbol-dce*) sed s/muli/shli/;;")
    [result] = answer.results
    assert (answer.status, result["verdict"], result["pass"]) == (1, "refuted", "symbol-dce")
    assert rows(result) == [("cse", "proved"), ("symbol-dce", "refuted"), ("canonicalize", "proved")]
    assert result["command"].endswith(" ".join(PASSES))


def test_a_refuted_step_does_not_refute_ends_that_agree(opt, hard_ends):
    cases = "*cse*canonicalize*) cat;; *symbol-dce*) sed s/muli/shli/;; *canonicalize*) sed s/shli/muli/;;"
    answer = opt(*PASSES, cases=cases)
    [result] = answer.results
    assert (answer.status, result["verdict"], result["kind"], result["pass"]) == (3, "unknown", None, "symbol-dce")
    assert result["counterexample"] and result["counterexample"] == result["passes"][1]["counterexample"]


def test_steps_that_give_another_program_do_not_speak_for_the_pipeline(opt, hard_ends):
    [result] = opt(*PASSES, cases="*cse*canonicalize*) sed s/muli/shli/;;").results
    assert result["verdict"] == "unknown"
    assert [verdict for _, verdict in rows(result)] == ["proved", "unchanged", "proved", "unknown"]


def test_a_pass_that_fails_alone_leaves_the_verdict_to_the_ends(opt, hard_ends):
    [result] = opt(*PASSES, cases="*cse*) cat;; *symbol-dce*) echo nonsense;;").results
    assert result["verdict"] == "unknown" and "symbol-dce fails when it is run alone" in result["reason"]


CALLER = """func.func @caller(%x: i32) -> i32 {
  %r = call @helper(%x) : (i32) -> i32
  %s = call @helper(%x) : (i32) -> i32
  %t = arith.addi %r, %r : i32
  %u = arith.addi %r, %r : i32
  %v = arith.xori %t, %u : i32
  %w = arith.ori %v, %s : i32
  return %w : i32
}
"""


def test_a_helper_that_a_step_removes_is_not_held_against_the_pipeline(opt, hard_ends):
    answer = opt("--cse", "--inline", "--symbol-dce", program=adds("helper", 5, "private") + CALLER)
    assert (answer.status, answer.verdicts) == (0, {"caller": "proved"})
    assert [each["function"] for each in answer.report["skipped"]] == ["helper"]


def test_a_helper_that_lives_only_between_the_ends_is_checked_through_its_caller(opt, hard_ends):
    renamed, broken = "sed 's/helper/other/'", "sed 's/5 : i32/6 : i32/'"
    cases = f"*cse*inline*) {broken};; *cse*) {renamed};; *sccp*) {broken};;"
    [result] = opt("--cse", "--sccp", "--inline", cases=cases, program=adds("helper", 5, "private") + CALLER).results
    assert (result["name"], result["verdict"], result["pass"]) == ("caller", "refuted", "sccp")


def test_a_private_function_may_be_fitted_to_its_callers_by_a_step(opt, hard_ends):
    program = adds("helper", 5, "private") + CALLER.replace(
        "(%x: i32) -> i32 {", "() -> i32 {\n%x = arith.constant 2 : i32"
    )
    answer = opt("--cse", "--sccp", program=program)
    assert (answer.status, answer.verdicts) == (0, {"caller": "proved"})


def test_a_named_pipeline_is_split_where_it_is_not_proved(opt):
    program = """func.func @f(%x: tensor<2xi32>) -> tensor<2xi32> {
      %r = tosa.add %x, %x : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
      return %r : tensor<2xi32>
    }"""
    cases = "*linalg-pipeline*|*broadcastable*) sed s/tosa.add/tosa.sub/;;"
    [result] = opt("--cse", "--tosa-to-linalg-pipeline", cases=cases, program=program).results
    assert (result["verdict"], result["pass"]) == ("refuted", "tosa-make-broadcastable")


def test_steps_compose_where_the_ends_overflow_beyond_the_listed_bound(opt):
    program = """func.func @f(%a: index, %b: index) -> index {
      %d = affine.apply affine_map<()[a, b] -> (a - b)>()[%a, %b]
      %e = affine.apply affine_map<()[d] -> (d * 65536)>()[%d]
      return %e : index
    }"""
    [result] = opt("--canonicalize", "--lower-affine", program=program).results
    assert result["verdict"] == "proved" and "±2^31" in " ".join(result["assumptions"])


@pytest.mark.parametrize("fault", ["s/i40/i36/", "s/nuw/nsw/"], ids=["no overflow", "no affine value"])
def test_a_false_proof_of_a_step_does_not_hide_behind_its_bound(opt, monkeypatch, fault):
    """Each counterexample is huge, but the bound rules out neither."""
    decide = Subject._decide

    def proving_each_step(subject, pair):
        is_step = len(subject.origin.invocation.stages[0]) == 1
        return Result(pair.source_name, Verdict.PROVED, value_bound=1 << 31) if is_step else decide(subject, pair)

    monkeypatch.setattr(Subject, "_decide", proving_each_step)
    program = """func.func @f(%a: index, %x: i64) -> (index, i64) {
      %half = affine.apply affine_map<()[a] -> (a floordiv 2)>()[%a]
      %narrow = arith.index_cast %half : index to i40
      %wide = arith.index_cast %narrow : i40 to index
      %y = arith.muli %x, %x overflow<nuw> : i64
      return %wide, %y : index, i64
    }"""
    [result] = opt("--symbol-dce", "--cse", cases=f"*symbol-dce*) sed {fault};;", program=program).results
    assert (result["verdict"], result["needs"]) == ("refuted", ["huge-value"])
    assert rows(result) == [("symbol-dce", "proved"), ("cse", "unchanged")]


@pytest.mark.parametrize(
    ("body", "verdict"),
    [
        ("vector.contract #dot %a, %b, %c : vector<1x2xf32>, vector<1xf32> into vector<2xf32>", "proved"),
        ("vector.fma %c, %c, %c : vector<2xf32>", "unknown"),
    ],
    ids=["the model leaves fusion open", "the model asks for it"],
)
def test_an_fma_between_the_ends_need_not_stay_fused(opt, hard_ends, body, verdict):
    program = f"""#dot = {{iterator_types = ["parallel", "reduction"], indexing_maps = [
      affine_map<(i, k) -> (k, i)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>]}}
    func.func @f(%a: vector<1x2xf32>, %b: vector<1xf32>, %c: vector<2xf32>) -> vector<2xf32> {{
      %r = {body}
      return %r : vector<2xf32>
    }}
    module attributes {{transform.with_named_sequence}} {{
      transform.named_sequence @__transform_main(%root: !transform.any_op {{transform.readonly}}) {{
        %f = transform.structured.match ops{{["func.func"]}} in %root : (!transform.any_op) -> !transform.any_op
        transform.apply_patterns to %f {{
          transform.apply_patterns.vector.lower_contraction lowering_strategy = "outerproduct"
        }} : !transform.any_op
        transform.yield
      }}
    }}"""
    passes = "--transform-interpreter", "--test-transform-dialect-erase-schedule", "--convert-vector-to-llvm"
    [result] = opt(*passes, program=program, ours=("--effort", 0.1)).results
    assert result["verdict"] == verdict
    assert any("fused or not" in each for each in result["assumptions"]) == (verdict == "proved")


@pytest.mark.parametrize(("kind", "verdict"), [("tensor", "proved"), ("memref", "refuted")])
def test_steps_take_only_the_buffers_of_tensors_to_be_apart(opt, hard_ends, kind, verdict):
    type = f"{kind}<3x3xi8>"
    result = f"-> {type}" * (kind == "tensor")
    program = f"""func.func @f(%a: {type}, %c: {type}) {result} {{
      {"%r = " * bool(result)}linalg.matmul ins(%a, %a : {type}, {type}) outs(%c : {type}) {result}
      return {f"%r : {type}" * bool(result)}
    }}"""
    bufferize = (
        "one-shot-bufferize{bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map}"
    )
    passes = f"{bufferize},func.func(convert-linalg-to-affine-loops,affine-loop-tile{{tile-size=2}})"
    [result] = opt(f"--pass-pipeline=builtin.module({passes})", program=program).results
    assert result["passes"][-1]["verdict"] == verdict


def test_steps_do_not_take_pointers_to_be_apart(opt, hard_ends):
    program = """"func.func"() <{sym_name = "f", function_type = (!llvm.ptr, !llvm.ptr, i8) -> i8}> ({
    ^bb0(%p: !llvm.ptr, %q: !llvm.ptr, %v: i8):
      %old = "llvm.load"(%q) : (!llvm.ptr) -> i8
      "llvm.store"(%v, %p) : (i8, !llvm.ptr) -> ()
      %new = "llvm.load"(%q) : (!llvm.ptr) -> i8
      "func.return"(%new) : (i8) -> ()
    }) : () -> ()"""
    [result] = opt("--symbol-dce", "--cse", cases="*symbol-dce*) sed 's/(%new)/(%old)/';;", program=program).results
    assert (result["verdict"], result["needs"]) == ("refuted", ["aliasing"])
