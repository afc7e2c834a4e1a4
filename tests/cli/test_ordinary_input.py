"""Chunks, bytecode, reproducers and other dialects' functions are read, and nothing in a folder is passed over."""

import os
import subprocess
from pathlib import Path

import pytest
from support.command import adds, as_json, script, write
from support.rules import rule

MARKER = "// -----\n"
CALLS = "func.func @g(%x: i32) -> i32 {\n  %r = call @f(%x) : (i32) -> i32\n  return %r : i32\n}\n"
REPRODUCER = """func.func @f(%x: index) -> (index, index) {
  %c = arith.constant -2 : index
  %r:2 = affine.delinearize_index %x into (4, %c) : index, index
  return %r#0, %r#1 : index, index
}
{-# external_resources: {
  mlir_reproducer: {pipeline: "builtin.module(canonicalize)", disable_threading: false, verify_each: SETTING}
} #-}
"""


@pytest.fixture(autouse=True)
def workplace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def check(before, after):
    return as_json("check", write(Path("a.mlir"), *before), write(Path("b.mlir"), *after))


def test_chunks_are_paired_by_place_and_keep_their_lines():
    answer = check([adds("f", 1), MARKER, adds("f", 2)], [adds("f", 1), MARKER, adds("f", 3)])
    found = [(each["verdict"], each.get("chunk", 0), each["location"]["line"]) for each in answer.results]
    assert (answer.status, found) == (1, [("proved", 0, 1), ("refuted", 1, 7)])


def test_what_the_compiler_makes_of_chunks_is_read(mlir_opt):
    source = MARKER.join(["// a heading\n", adds("f", 0), adds("f", 1), ""])
    flags = ["--split-input-file", "--canonicalize"]
    target = subprocess.run([mlir_opt, *flags], input=source, capture_output=True, text=True, check=True).stdout
    answer = check([source], [target])
    assert (answer.status, [each["changed"] for each in answer.results]) == (0, [True, False])


def test_a_chunk_that_the_target_lacks_is_no_success():
    source = [adds("f", 1), MARKER, adds("f", 1, "private")]
    assert check(source, [adds("f", 1), MARKER]).status == 3
    answer = check([*source, MARKER, adds("f", 1)], source)
    assert (answer.status, "makes 2 chunks of this file, but 3" in answer.err) == (2, True)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ([adds("f", 1), MARKER, CALLS], [adds("f", 1), MARKER, CALLS]),
        (["module {\n", adds("f", 1), MARKER, adds("g", 1), "}"],) * 2,
        (["!t = i32\n", adds("f", 1), MARKER, adds("g", 1).replace("i32", "!t")],) * 2,
        ([adds("f", 1), "// ------------\n", adds("g", 1)],) * 2,
        ([adds("f", 1), MARKER, adds("g", 1)], [adds("g", 1), MARKER, adds("f", 1)]),
        ([adds("f", 1), MARKER, adds("g", 1)], [adds("f", 1), adds("g", 1)]),
    ],
)
def test_a_marker_may_be_a_mere_comment(before, after):
    assert check(before, after).verdicts == {"f": "proved", "g": "proved"}


def test_each_chunk_of_one_file_has_its_own_pair():
    file = write(Path("a.mlir"), adds("src", 1), adds("tgt", 1), MARKER, adds("src", 1), adds("tgt", 2))
    assert [each["verdict"] for each in as_json("check", file).results] == ["proved", "refuted"]
    assert as_json("check", write(file, adds("src", 1), MARKER, adds("tgt", 2))).status == 1


@pytest.fixture
def bytecode(mlir_opt):
    for folder, constant in (("A", 0), ("B", 13)):
        write(Path(folder, "same.mlir"), adds("g", 1))
        command = [mlir_opt, "--emit-bytecode", "-o", f"{folder}/f.mlirbc"]
        subprocess.run(command, input=adds("f", constant), text=True, check=True)
    return "--mlir-opt", mlir_opt


def test_bytecode_is_checked(bytecode):
    assert as_json("check", "A", "B", *bytecode).verdicts == {"f": "refuted", "g": "proved"}
    [result] = as_json("opt", "A/f.mlirbc", *bytecode, "--", "--canonicalize").results
    assert (result["verdict"], result["changed"]) == ("proved", True)


def test_bytecode_that_cannot_be_read_is_an_error(bytecode, monkeypatch):
    Path("cut.mlirbc").write_bytes(Path("A/f.mlirbc").read_bytes()[:40])
    answer = as_json("check", "cut.mlirbc", "A/f.mlirbc", *bytecode)
    assert (answer.status, answer.err.startswith("cut.mlirbc:1:1: error:")) == (2, True)
    monkeypatch.setenv("PATH", "")
    answer = as_json("check", "A", "B")
    assert (answer.status, "takes a compiler" in answer.report["skipped"][0]["detail"]) == (2, True)


@pytest.mark.parametrize(
    ("form", "status"),
    [
        ("llvm.func @e(i64) -> i64\n", 0),
        ("llvm.func @e(i64 {llvm.noundef}) attributes {no_unwind}\n", 0),
        ("llvm.func @e(%x: i64) -> i64 attributes {no_unwind} {\n llvm.return %x : i64\n}\n", 3),
    ],
)
@pytest.mark.parametrize("with_path", [False, True])
def test_a_function_of_the_llvm_dialect(monkeypatch, with_path, form, status):
    monkeypatch.setenv("PATH", os.environ["PATH"] if with_path else "")
    assert check([form, adds("f", 1)], [form, adds("f", 1)]).status == status
    answer = check([form, adds("f", 1)], [form.replace("i64", "i32"), adds("f", 1)])
    assert (answer.verdicts.get("e", "unsupported"), answer.verdicts["f"]) == ("unsupported", "proved")
    assert "e" in answer.verdicts or "@e differs" in answer.report["skipped"][0]["detail"]


@pytest.mark.parametrize("setting", ["true", "false"])
def test_a_crash_reproducer_whose_pass_gives_invalid_ir(mlir_opt, setting):
    file = write(Path("crash.mlir"), REPRODUCER.replace("SETTING", setting))
    [result] = as_json("opt", file, "--mlir-opt", mlir_opt, "--", "--run-reproducer").results
    assert (result["verdict"], result["kind"]) == ("refuted", "invalid-ir")


def test_lit_leaves_out_its_own_reproducers_unless_they_are_named(mlir_opt):
    body = f"""case "$*" in *--cse*) sed s/arith.addi/arith.subi/;; *) cat;; esac | {mlir_opt} "$@" """
    flags = "--mlir-opt", script(Path("mlir-opt").absolute(), body)
    write(Path("tests/t.mlir"), "// RUN: mlir-opt %s --cse\n", adds("f", 1))
    assert as_json("lit", "tests", *flags, "--report-dir", "tests/R").status == 1
    again = as_json("lit", "tests", *flags)
    assert ([each["file"] for each in again.results], again.report["skipped"]) == (["tests/t.mlir"], [])
    assert "tests/R/f/test.mlir" in as_json("lit", "tests/R", *flags).out


def test_rules_in_a_linked_folder_are_proved():
    write(Path("elsewhere/a.rewrite"), rule())
    os.mkdir("rules")
    os.symlink("../elsewhere", "rules/linked")
    assert as_json("prove", "rules").verdicts == {"demo": "proved"}


def test_a_path_entry_that_cannot_be_searched_does_no_harm(monkeypatch, mlir_opt):
    monkeypatch.setenv("PATH", os.pathsep.join(["/" + "x" * 300, os.path.dirname(mlir_opt)]))
    assert as_json("opt", write(Path("a.mlir"), adds("f", 0)), "--", "--canonicalize").status == 0
