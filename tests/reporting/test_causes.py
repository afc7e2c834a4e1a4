"""Refutations with one cause are one entry, and places and names are those that a format's readers need."""

import json
from dataclasses import replace
from xml.etree import ElementTree

import pytest
from support.command import as_json, mlir_verify, write
from support.findings import refutation

from verifier.findings import Invocation, PassResult, Run
from verifier.outline import Excerpts, without_locations
from verifier.reporting import render
from verifier.reporting.causes import cause_of, caveat_of
from verifier.results import Need

ADDS = """func.func @{name}(%x: i{width}) -> i{width} {{
  %a = arith.constant {big} : i{width}
  %s = arith.addi %x, %a overflow<nsw> : i{width} loc("model.py":12:2)
  %d = arith.addi %s, %a overflow<nsw> : i{width}
  return %d : i{width}
}} loc("model.py":10:2)
"""
SHIFT = """func.func @shift(%x: i16) -> i8 {
  %c = arith.constant 8 : i16
  %s = arith.shrsi %x, %c : i16
  %r = arith.trunci %s overflow<nsw> : i16 to i8
  return %r : i8
}
"""


def test_one_fault_is_one_entry_whatever_else_is_in_the_run(tmp_path, mlir_opt):
    wide, narrow = ADDS.format(name="wide", width=16, big=30000), ADDS.format(name="narrow", width=8, big=100)
    flags = ("--mlir-opt", mlir_opt, "--jobs", 1, "--timeout", 60, "--", "--canonicalize")
    results = as_json("opt", write(tmp_path / "a.mlir", wide, narrow, SHIFT), *flags).results
    causes = {each["name"]: each["cause"] for each in results}
    assert causes["wide"] == causes["narrow"] != causes["shift"]
    assert {each["location"]["file"] for each in results} == {str(tmp_path / "a.mlir")}
    [alone] = as_json("opt", write(tmp_path / "b.mlir", "\n\n", narrow.replace("narrow", "f")), *flags).results
    assert (alone["cause"], alone["location"]["line"]) == (causes["wide"], 3)


def alike(*names, flag="--cse"):
    made = [replace(refutation("f"), invocation=Invocation("opt", "", ((flag,),))) for _ in names]
    return [replace(each, result=replace(each.result, name=name)) for each, name in zip(made, names, strict=True)]


@pytest.mark.parametrize("format", ["text", "markdown", "html"])
def test_people_read_a_cause_once_with_all_its_names(format):
    report = render(Run("lit", findings=alike("first", "second", "third")), format)
    assert report.count("target gives") == 1
    assert "3 refuted (1 cause)" in report and "second" in report and "third" in report


def test_what_fails_the_run_is_not_hidden_behind_what_is_excused():
    excused, failing = alike("excused", "failing")
    excused.failing = False
    assert render(Run("lit", findings=[excused, failing]), "text").count("target gives") == 2


def test_pairs_that_no_compiler_made_stay_apart():
    findings = [replace(each, invocation=None) for each in alike("first", "second")]
    assert render(Run("check", findings=findings), "text").count("target gives") == 2


def test_a_pass_that_leaves_legality_to_its_caller_is_marked():
    assert "caller" in caveat_of(*alike("f", flag="--test-loop-permutation=permutation-map=1,0"))
    assert caveat_of(*alike("f")) == ""


@pytest.mark.parametrize(
    ("flags", "same"),
    [
        (("--tile=guard=true", "--tile"), True),
        (("--tile=sizes=4,2", "--pass-pipeline=builtin.module(func.func(tile{sizes=8},canonicalize,cse))"), True),
        (("--test-patterns=unroll", "--test-patterns=flatten"), False),
        (("--canonicalize", "--tile --canonicalize"), False),
    ],
)
def test_a_cause_has_the_code_that_ran_and_not_its_settings(flags, same):
    first, second = (replace(*alike("f"), invocation=Invocation("opt", "", (tuple(x.split()),))) for x in flags)
    assert (cause_of(first) == cause_of(second)) is same


def test_a_pass_has_one_cause_alone_and_as_the_first_wrong_one_of_a_pipeline():
    [alone] = alike("f", flag="--expand-realloc=emit-deallocs=false")
    stages = (("--sccp", *alone.invocation.stages[0]),)
    rows = (PassResult("sccp", None), PassResult("expand-realloc", alone.result))
    piped = replace(alone, invocation=Invocation("opt", "", stages), passes=rows)
    assert (cause_of(piped), caveat_of(piped)) == (cause_of(alone), caveat_of(alone)) and caveat_of(alone)


def test_trips_that_an_empty_loop_gains_are_one_cause_whatever_its_body_does(tmp_path, mlir_opt):
    loop = """func.func @{}(%a: i8, %b: i8, %m: memref<i8>) {{
      %lb = arith.index_cast %a : i8 to index
      %ub = arith.index_cast %b : i8 to index
      %step = arith.constant 2 : index
      scf.for %i = %lb to %ub step %step {{
        {}
      }}
      return
    }}\n"""
    bodies = {"stores": "memref.store %a, %m[] : memref<i8>", "prints": "vector.print %i : index"}
    test = write(tmp_path / "a.mlir", *(loop.format(*each) for each in bodies.items()))
    flags = ("--mlir-opt", mlir_opt, "--jobs", 1, "--timeout", 60, "--", "--scf-for-loop-peeling")
    first, second = as_json("opt", test, *flags).results
    assert first["kind"] != second["kind"] and first["cause"] == second["cause"]


def test_the_code_is_in_custom_form_beside_a_transform_script_and_with_several_results(tmp_path, mlir_opt):
    body = ADDS.format(name="f", width=8, big=100).replace(
        "return %d", "%lo, %hi = arith.mulsi_extended %d, %x : i8\nreturn %hi"
    )
    script = """module attributes {transform.with_named_sequence} {
      transform.named_sequence @__transform_main(%root: !transform.any_op) {
        %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
        transform.apply_patterns to %f { transform.apply_patterns.canonicalization } : !transform.any_op
        transform.yield
      }
    }"""
    flags = ("--mlir-opt", mlir_opt, "--jobs", 1, "--timeout", 60, "--", "--transform-interpreter")
    [result] = as_json("opt", write(tmp_path / "a.mlir", body, script), *flags).results
    for side in ("source", "target"):
        assert any("= arith.mulsi_extended" in line["text"] for line in result["explanation"][side]["lines"])


@pytest.mark.parametrize("format", ["markdown", "html"])
def test_what_nobody_disputes_comes_first(format):
    [unchecked], [odd], [plain] = alike("c_unchecked", flag="--test-scf-pipelining"), alike("b_odd"), alike("a_plain")
    odd.result.needs, plain.result.needs = [Need.ALIASING], []
    report = render(Run("lit", findings=[unchecked, odd, plain]), format)
    assert report.index("a_plain") < report.index("b_odd") < report.index("c_unchecked")


def test_junit_names_are_unique():
    root = ElementTree.fromstring(render(Run("opt", findings=alike("f", "f", "f (2)")), "junit"))
    assert len({case.get("name") for case in root.iter("testcase")}) == 3


def test_sarif_doubles_braces_and_tells_run_lines_apart():
    def results(line):
        findings = [*alike("{0}", "{0}"), *alike("{0}", flag="--sccp")]
        for each in findings:
            each.result.location = replace(each.result.location, line=line)
        [run] = json.loads(render(Run("lit", findings=findings), "sarif"))["runs"]
        assert run["columnKind"] and all(x["fullDescription"] and x["help"] for x in run["tool"]["driver"]["rules"])
        return run["results"]

    here, moved = ([each["partialFingerprints"]["mlirVerify/v1"] for each in results(line)] for line in (3, 30))
    assert len(set(here)) == 3 and here == moved
    assert results(3)[0]["message"]["text"].startswith("{{0}}")


def test_only_the_locations_of_ops_and_arguments_are_blanked():
    text = '#loc = loc("a":1:1)\n%r = "op"(%loc) {at = loc("b)"), s = "loc(x)"} loc(fused["c)", callsite(#loc)])'
    blanked = without_locations(text)
    assert (blanked.rstrip(), len(blanked)) == (text.partition(" loc(fused")[0], len(text))


def test_a_refutation_in_a_long_file_carries_only_what_it_needs(tmp_path):
    def module(constant):
        head = "func.func @f{}() -> i8 {{\n%r = {}\nreturn %r : i8\n}}\n"
        same = [head.format(at, "arith.constant 0 : i8") for at in range(2, 20)]
        return "".join(
            [*same, head.format(0, "call @f1() : () -> i8"), head.format(1, f"arith.constant {constant} : i8")]
        )

    assert Excerpts(module(1)).of("f0").count("func.func") == 2
    files = [write(tmp_path / f"{constant}.mlir", module(constant)) for constant in (1, 2)]
    assert mlir_verify("check", *files, "--jobs", 1, "--report-dir", tmp_path / "report").status == 1
    results = json.loads((tmp_path / "report/results.json").read_text())["results"]
    [wrong] = [each for each in results if each["name"] == "f1"]
    assert wrong["explanation"]["source"]["lines"][0]["number"] == wrong["location"]["line"] == 77
