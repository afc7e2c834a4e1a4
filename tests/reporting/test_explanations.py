import json
import os

import pytest
from support.command import adds, as_json, mlir_verify, write

from verifier import refutations


@pytest.fixture
def explain(tmp_path):
    def explain(text, old, new):
        assert old in text
        files = write(tmp_path / "a.mlir", text), write(tmp_path / "b.mlir", text.replace(old, new))
        [result] = [each for each in as_json("check", *files).results if each["name"] == "f"]
        return result["explanation"]

    return explain


def marked(side, mark):
    return [line["number"] for line in side["lines"] if line[mark]]


def test_the_slice_leaves_out_what_does_not_lead_to_the_difference(explain):
    text = """func.func @f(%x: i32) -> (i32, i32) {
      %one = arith.constant 1 : i32
      %other = arith.muli %x, %x : i32
      %sum = arith.addi %x, %one : i32
      return %other, %sum : i32, i32
    }"""
    target = explain(text, "addi", "subi")["target"]
    assert (marked(target, "leads"), marked(target, "culprit")) == ([2, 4, 5], [5])
    assert 4 in marked(target, "changed") and 3 not in marked(target, "changed")
    assert target["lines"][3]["values"] == "%x = 0 -> %sum = -1"


def test_the_slice_follows_a_value_through_a_branch_a_callee_and_memory(explain):
    text = """func.func private @g(%x: i32) -> i32 {
      %y = arith.addi %x, %x : i32
      return %y : i32
    }
    func.func @f() -> i32 {
      %go = arith.constant true
      %three = arith.constant 3 : i32
      %dead = arith.constant 4 : i32
      %m = memref.alloca() : memref<i32>
      memref.store %dead, %m[] : memref<i32>
      %r = scf.if %go -> i32 {
        %v = func.call @g(%three) : (i32) -> i32
        scf.yield %v : i32
      } else {
        scf.yield %dead : i32
      }
      memref.store %r, %m[] : memref<i32>
      %l = memref.load %m[] : memref<i32>
      return %l : i32
    }"""
    assert sorted(marked(explain(text, "addi", "muli")["target"], "leads")) == [2, 3, 6, 7, 9, 11, 12, 13, 17, 18, 19]


@pytest.mark.parametrize(
    ("op", "what", "condition"),
    [
        ("arith.addi %x, %y overflow<nsw>", "poison", "`nsw` promises no signed overflow"),
        ("arith.shli %x, %y", "poison", "the shift amount must be less than the width of i8"),
        ("arith.divui %x, %y", "undefined behaviour", "zero"),
    ],
)
def test_a_fault_names_the_op_and_its_condition(explain, op, what, condition):
    text = """func.func @f(%x: i8, %y: i8) -> i8 {
      %r = arith.addi %x, %y : i8
      %zero = arith.subi %r, %r : i8
      return %zero : i8
    }"""
    fault = explain(text, "arith.addi %x, %y", op)["target"]["fault"]
    assert (fault["what"], fault["op"], fault["line"]) == (what, op.split()[0], 2)
    assert condition in fault["condition"]


def test_a_long_loop_gives_a_short_table_and_the_calls_near_the_difference(explain):
    text = """func.func private @sink(i32)
    func.func @f() {
      %zero = arith.constant 0 : i32
      %one = arith.constant 1 : i32
      %end = arith.constant 300 : i32
      %cap = arith.constant 500 : i32
      scf.for %i = %zero to %end step %one : i32 {
        %v = arith.minsi %i, %cap : i32
        func.call @sink(%v) : (i32) -> ()
      }
      return
    }"""
    explanation = explain(text, "500", "200")
    target = explanation["target"]
    [loop] = target["loops"]
    assert (loop["passes"], loop["columns"], loop["rows"][0]) == (300, ["pass", "%i", "%v"], ["0", "0", "0"])
    assert ["201", "201", "200"] in loop["rows"]
    assert [call for call in target["calls"] if call["differs"]] == [
        {"number": 201, "text": "@sink(200)", "differs": True}
    ]
    assert target["lines"][6]["values"] == "%i = 201 -> %v = 200"
    assert len(json.dumps(explanation)) < 8000


@pytest.mark.parametrize(
    ("type", "write_it"),
    [
        ("tensor<900x900xi32>", "%r = tensor.insert %v into %a[%i, %j] : TYPE\n return %r : TYPE"),
        ("memref<900x900xi32>", "memref.store %v, %a[%i, %j] : TYPE\n return %a : TYPE"),
    ],
)
def test_a_grid_is_a_window_on_the_wrong_cell(explain, type, write_it):
    text = f"""func.func @f(%a: TYPE) -> TYPE {{
      %i = arith.constant 17 : index
      %j = arith.constant 803 : index
      %v = arith.constant 5 : i32
      {write_it}
    }}""".replace("TYPE", type)
    explanation = explain(text, "constant 5", "constant 6")
    [grid] = explanation["grids"]
    wrong = [(row, at) for row, cells in enumerate(grid["wrong"]) for at, bad in enumerate(cells) if bad]
    assert wrong == [(1, 3)]
    assert (grid["rows"][1], grid["columns"][3], grid["source"][1][3], grid["target"][1][3]) == (
        "[17, :]",
        "803",
        "5",
        "6",
    )
    assert {4, 5} <= set(marked(explanation["target"], "leads"))


def test_a_store_that_never_runs_is_named_with_its_condition(explain):
    text = """func.func @f(%m: memref<i32>, %x: i32) {
      %go = arith.constant true
      scf.if %go {
        memref.store %x, %m[] : memref<i32>
      }
      return
    }"""
    explanation = explain(text, "true", "false")
    assert (marked(explanation["source"], "culprit"), marked(explanation["target"], "leads")) == ([4], [2, 3, 4])
    assert explanation["target"]["lines"][3]["values"] == "never runs"


def test_invalid_ir_marks_the_op_and_what_makes_its_operands(explain):
    target = explain(adds("f", 1), "1 : i32", "1 : i64")["target"]
    assert (target["fault"]["what"], marked(target, "culprit"), marked(target, "leads")) == ("invalid IR", [3], [2, 3])


@pytest.mark.parametrize("failure", [lambda *_: 1 / 0, lambda *_: os._exit(1)])
def test_a_failure_to_explain_keeps_the_finding(tmp_path, monkeypatch, failure):
    monkeypatch.setattr(refutations, "explain", failure)
    files = write(tmp_path / "a.mlir", adds("f", 1)), write(tmp_path / "b.mlir", adds("f", 2))
    answer = as_json("check", *files, "--report-dir", tmp_path / "report")
    [result] = answer.results
    assert (answer.status, result["verdict"], "explanation" in result) == (1, "refuted", False)
    assert (tmp_path / "report/f/run.sh").exists()


def test_a_compilers_output_is_shown_in_custom_form_with_the_users_names(tmp_path, mlir_opt):
    text = """func.func @f(%limit: i8) -> i8 {
      %zero = arith.constant 0 : i8
      %one = arith.constant 1 : i8
      %last = scf.while (%i = %zero) : (i8) -> i8 {
        %go = arith.cmpi slt, %i, %limit : i8
        scf.condition(%go) %i : i8
      } do {
      ^bb0(%j: i8):
        %next = arith.addi %j, %one : i8
        scf.yield %next : i8
      }
      return %last : i8
    }"""
    file = write(tmp_path / "a.mlir", text)
    answer = mlir_verify("opt", "--mlir-opt", mlir_opt, file, "--", "--test-scf-uplift-while-to-for")
    assert "5       %go = arith.cmpi slt, %i, %limit : i8" in answer.out.replace(" - ", "   ")
    assert "loc(" not in answer.out


def test_long_runs_are_left_after_a_wrong_call(explain):
    text = """func.func @f() {
      affine.for %i = 0 to 30 { affine.for %j = 0 to 30 { affine.for %k = 0 to 30 {
        "visit"(%i, %k) : (index, index) -> ()
      } } }
      return
    }"""
    source = explain(text, "(%i, %k)", "(%k, %i)")["source"]
    assert source["abridged"] and source["call_count"] < 30**3
    assert [call["number"] for call in source["calls"] if call["differs"]] == [1]
