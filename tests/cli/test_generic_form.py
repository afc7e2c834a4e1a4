"""`check` has a compiler read the custom forms that the parser does not know."""

import pytest
from support.command import as_json, write

# The parser knows no op of `shape`. This one is never run, so the verdict depends only on reading it.
PROGRAM = """// A comment, so that lines differ from the compiler's.

func.func @f(%count: i32) -> i32 {{
  %never = arith.constant false
  scf.if %never {{
    %size = shape.const_size 3
  }}
  %sum = {} %count, %count : i32
  return %sum : i32
}}
"""
NEWER = """func.func @g(%x: i32) -> i32 {{
  %r = "arith.addi"(%x, %x) {} : (i32, i32) -> i32
  return %r : i32
}}
"""


@pytest.fixture
def check(tmp_path):
    return lambda before, after: as_json("check", write(tmp_path / "a.mlir", before), write(tmp_path / "b.mlir", after))


@pytest.fixture
def compiler(mlir_opt, monkeypatch):
    monkeypatch.setenv("MLIR_OPT", mlir_opt)


def test_findings_keep_the_users_lines_and_names(check, compiler, tmp_path):
    [result] = check(PROGRAM.format("arith.addi"), PROGRAM.format("arith.subi")).results
    assert result["verdict"] == "refuted"
    assert (result["location"]["file"], result["location"]["line"]) == (str(tmp_path / "a.mlir"), 3)
    assert [each["name"] for each in result["counterexample"]["inputs"]] == ["%count"]


def test_a_right_rewrite_is_proved(check, compiler):
    assert check(PROGRAM.format("arith.andi"), PROGRAM.format("arith.ori")).verdicts == {"f": "proved"}


def test_without_a_compiler_the_reason_says_so(check, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    [result] = check(PROGRAM.format("arith.andi"), PROGRAM.format("arith.ori")).results
    assert result["verdict"] == "unsupported"
    assert "shape.const_size" in result["reason"] and "there is none (--mlir-opt" in result["reason"]


def test_the_compilers_refusal_is_quoted(check, compiler):
    program = PROGRAM.replace("shape.const_size", "mine.size")
    [result] = check(program.format("arith.andi"), program.format("arith.ori")).results
    assert result["verdict"] == "unsupported"
    assert "cannot read the file either" in result["reason"] and "a.mlir:6" in result["reason"]


def test_a_property_that_the_compiler_would_drop_is_not_lost(check, compiler):
    program = PROGRAM.format("arith.addi")
    answer = check(program + NEWER.format(""), program + NEWER.format("<{saturates}>"))
    assert answer.verdicts["g"] == "unsupported"
