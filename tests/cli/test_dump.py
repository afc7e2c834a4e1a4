"""`mlir-verify dump`, on logs that real compilers print."""

import subprocess
from textwrap import indent

import pytest
from support.command import as_json, mlir_verify, write

SOURCE = """func.func @f(%x: i32,
    %y: i32) -> i32 {
  %z = arith.constant 0 : i32
  %a = arith.addi %x, %y : i32
  %b = arith.addi %x, %y : i32
  %c = arith.muli %a, %b : i32
  %d = arith.addi %c, %z : i32
  return %d : i32
}
func.func @g(%x: i32) -> i32 {
  %r = arith.subi %x, %x : i32
  return %r : i32
}
"""
PIPELINE = "--pass-pipeline=builtin.module(func.func(cse,canonicalize),symbol-dce)"
BEFORE, AFTER = "--mlir-print-ir-before-all", "--mlir-print-ir-after-all"


def log_of(compiler, *flags):
    return subprocess.run([compiler, PIPELINE, *flags], input=SOURCE, text=True, capture_output=True, check=True).stderr


@pytest.fixture(scope="module")
def after_all(mlir_opt):
    return log_of(mlir_opt, AFTER, "--mlir-disable-threading")


def dump(tmp_path, log, *flags):
    return as_json("dump", write(tmp_path / "log", log), *flags)


def rows(answer):
    return [(each.get("pass"), each["name"], each["verdict"]) for each in answer.results if each["changed"]]


ALL_PROVED = [
    ("cse", "f", "proved"),
    ("canonicalize", "f", "proved"),
    ("canonicalize", "g", "proved"),
    (None, "f", "proved"),
]


@pytest.mark.parametrize(
    ("compiler", "flags"),
    [
        ("mlir_opt", ()),
        ("iree_opt", ("--mlir-print-op-generic",)),
        ("iree_opt", ("--mlir-print-ir-module-scope", "--mlir-disable-threading")),
    ],
)
def test_each_pass_is_proved_and_then_all_together(tmp_path, request, compiler, flags):
    answer = dump(tmp_path, log_of(request.getfixturevalue(compiler), BEFORE, AFTER, *flags))
    assert (answer.status, sorted(rows(answer), key=str)) == (0, sorted(ALL_PROVED, key=str))


def test_a_tree_of_files_is_read_in_order(tmp_path, mlir_opt):
    log_of(mlir_opt, BEFORE, AFTER, f"--mlir-print-ir-tree-dir={tmp_path / 'tree'}")
    assert rows(as_json("dump", tmp_path / "tree")) == ALL_PROVED


def test_the_first_pass_is_unchecked_without_its_input(tmp_path, after_all):
    answer = dump(tmp_path, after_all)
    assert (answer.status, rows(answer)[0]) == (3, ("cse", "(module)", "unsupported"))
    assert rows(dump(tmp_path, after_all, "--input", write(tmp_path / "a.mlir", SOURCE))) == ALL_PROVED


def test_the_last_pass_is_unchecked_without_its_output(tmp_path, mlir_opt):
    answer = dump(tmp_path, log_of(mlir_opt, BEFORE))
    assert (answer.status, rows(answer)) == (3, [*ALL_PROVED[:3], ("symbol-dce", "(module)", "unsupported")])


def test_the_wrong_pass_is_named_among_other_output(tmp_path, after_all):
    noisy = after_all.replace("constant 0 : i32\n  return %c0", "constant 1 : i32\n  return %c0").replace(
        "\n\n", "\n\nnote: {\n"
    )
    answer = dump(tmp_path, noisy)
    assert answer.status == 1
    assert next(row for row in rows(answer) if row[2] == "refuted") == ("canonicalize", "g", "refuted")
    assert "first wrong: pass 2, canonicalize" in mlir_verify("dump", "-j1", tmp_path / "log").out


def test_functions_alone_do_not_show_what_a_pass_did_to_the_globals(tmp_path):
    def function(value):
        return f"func.func @f() -> i8 {{\n  %r = arith.constant {value} : i8\n  return %r : i8\n}}\n"

    def module(value):
        return "module {\n" + indent(f"util.global private @g = {value} : i8\n{function(value)}", "  ") + "}\n"

    dumps = {"a": module(1), "b": function(2), "c": module(2)}
    answer = dump(
        tmp_path, "".join(f"// -----// IR Dump Before X ({name}) //----- //\n{ir}\n" for name, ir in dumps.items())
    )
    assert rows(answer)[0] == ("a", "f", "unknown")
    assert "a or b" in [each["pass"] for each in answer.results]


def test_a_change_between_two_dumps_blames_no_pass(tmp_path, mlir_opt):
    log = log_of(mlir_opt, BEFORE, AFTER)
    head, last = log.split("IR Dump Before SymbolDCE")
    answer = dump(tmp_path, f"{head}IR Dump Before SymbolDCE{last.replace('constant 0', 'constant 1')}")
    assert (answer.status, rows(answer)[3]) == (3, ("(between two dumps)", "g", "unknown"))


@pytest.mark.parametrize("place", ["arith.muli", "func.func @f", "SymbolDCE", "}\n}"])
def test_a_log_that_is_cut_off_says_so(tmp_path, after_all, place):
    source = write(tmp_path / "a.mlir", SOURCE)
    answer = dump(tmp_path, after_all[: after_all.rindex(place) + 1], "--input", source)
    assert answer.status == 3
    assert "cut off" in answer.results[-1]["reason"]


@pytest.mark.parametrize("ending", [" \n", "\r\n"])
def test_the_ends_of_lines_hide_no_change(tmp_path, after_all, ending):
    source = write(tmp_path / "a.mlir", SOURCE)
    assert rows(dump(tmp_path, after_all.replace("\n", ending), "--input", source)) == ALL_PROVED


@pytest.mark.parametrize(("old", "new"), [("  return", "loading kernel 2\n  return"), ("{\n", "{loading kernel 2\n")])
def test_an_interleaved_log_names_the_cure(tmp_path, after_all, old, new):
    answer = dump(tmp_path, after_all.replace(old, new, 1))
    assert (answer.status, "--mlir-disable-threading" in answer.err) == (2, True)


def test_a_file_without_dumps_is_bad_input(tmp_path):
    answer = dump(tmp_path, SOURCE)
    assert (answer.status, AFTER in answer.err) == (2, True)
