"""The folder of a refutation, run with the stock tools."""

import re
import shlex
from dataclasses import replace

import pytest
from support.command import as_json, mlir_verify, write

from verifier.comparison.comparing import Subject
from verifier.findings import Finding, Invocation, Key, Programs
from verifier.options import Options
from verifier.reproducer.reproducer import confirm, reproduce
from verifier.results import Kind

pytestmark = pytest.mark.usefixtures("toolchain")
PATIENT = 60  # seconds, for a run that ends


def refuted(signature, source, target, outside="", **settings):
    before, after = (f"{outside}\nfunc.func @f{signature} {{\n{body}\n}}\n" for body in (source, target))
    options = Options(timeout=PATIENT, **settings)
    finding = Subject(Finding.blank(Key("a")), Programs(before, after, "", "", "a", "b"), options).outcome("f")
    assert finding.result.verdict == "refuted", finding.result.reason
    return finding, options


def differences(output):
    return [line for line in output.partition("== difference")[2].splitlines() if line[0] in "<>"]


ZERO = "%c0 = arith.constant 0 : index\n"
GLOBAL = 'memref.global "private" @g : memref<2xi8> = dense<0>'
STORE_G = f"{ZERO}%g = memref.get_global @g : memref<2xi8>\nmemref.store %x, %g[%c0] : memref<2xi8>\n"
STRIDED = "memref<?x2xi7, strided<[?, 2], offset: ?>>"
LARGE = "tensor<300x300xi8>"
FRESH = f"{ZERO}%m = memref.alloc() : memref<1xi8>\ncall @keep(%m) : (memref<1xi8>) -> ()\n"
POKE = "call @poke() : () -> ()\n"
OPAQUE = "func.func private @keep(memref<1xi8>)\nfunc.func private @poke()"

# The signature, the source, the target, what stands outside, and the start of the first line that differs.
PAIRS = {
    "the sign of a zero": (
        "(%x: bf16) -> bf16",
        "%z = arith.constant 0.0 : bf16\n%r = arith.addf %x, %z : bf16\nreturn %r : bf16",
        "return %x : bf16",
        "",
        "result 0 = 0",
    ),
    "a float made from a small one": (
        "(%x: f8E5M2) -> f32",
        "%r = arith.extf %x : f8E5M2 to f32\nreturn %r : f32",
        "%r = arith.constant 77.0 : f32\nreturn %r : f32",
        "",
        "result 0 = ",
    ),
    "a small float beside f64": (
        "(%x: f8E5M2) -> f64",
        "%y = arith.extf %x : f8E5M2 to f32\n%r = arith.extf %y : f32 to f64\nreturn %r : f64",
        "%r = arith.constant 77.0 : f64\nreturn %r : f64",
        "",
        "result 0 = ",
    ),
    "a mask of one lane": (
        "(%x: vector<1xi32>, %y: i32, %on: vector<1xi1>) -> i32",
        "%r = vector.mask %on { vector.multi_reduction <add>, %x, %y [0] : vector<1xi32> to i32 }"
        " : vector<1xi1> -> i32\nreturn %r : i32",
        "%r = vector.reduction <add>, %x, %y : vector<1xi32> into i32\nreturn %r : i32",
        "",
        "result 0 = ",
    ),
    "the last bit of a double": (
        "() -> f64",
        "%r = arith.constant 1.0 : f64\nreturn %r : f64",
        "%r = arith.constant 0x3FF0000000000001 : f64\nreturn %r : f64",
        "",
        "result 0 = 1",
    ),
    "the top bit of a wide integer": (
        "(%x: i100) -> i100",
        "return %x : i100",
        f"%top = arith.constant {1 << 99} : i100\n%r = arith.ori %x, %top : i100\nreturn %r : i100",
        "",
        "result 0 = 0x",
    ),
    "a strided argument": (
        f"(%m: {STRIDED}, %i: index, %x: i7)",
        f"%c1 = arith.constant 1 : index\nmemref.store %x, %m[%i, %c1] : {STRIDED}\nreturn",
        "return",
        "",
        "finally, %m[",
    ),
    "an argument inside a global": (
        "(%m: memref<1xi8>, %x: i8) -> i8",
        f"{STORE_G}%r = memref.load %m[%c0] : memref<1xi8>\nreturn %r : i8",
        f"%i = arith.constant 0 : index\n%r = memref.load %m[%i] : memref<1xi8>\n{STORE_G}return %r : i8",
        GLOBAL,
        "result 0",
    ),
    "a global": ("(%x: i8)", f"{STORE_G}return", "return", GLOBAL, "finally, @g[0]"),
    "one element of a large tensor": (
        f"(%t: {LARGE}, %x: i8) -> {LARGE}",
        f"%i = arith.constant 217 : index\n%r = tensor.insert %x into %t[%i, %i] : {LARGE}\nreturn %r : {LARGE}",
        f"return %t : {LARGE}",
        "",
        "result 0[217, 217]",
    ),
    "the only defined element of a large tensor": (
        f"(%x: i8, %y: i8) -> {LARGE}",
        *(
            f"%i = arith.constant 217 : index\n%e = tensor.empty() : {LARGE}\n"
            f"%r = tensor.insert {name} into %e[%i, %i] : {LARGE}\nreturn %r : {LARGE}"
            for name in ("%x", "%y")
        ),
        "",
        "result 0[217, 217]",
    ),
    "which buffer is returned": (
        "(%m: memref<1xi8>) -> memref<1xi8>",
        "return %m : memref<1xi8>",
        "%r = memref.alloc() : memref<1xi8>\nmemref.copy %m, %r : memref<1xi8> to memref<1xi8>\n"
        "return %r : memref<1xi8>",
        "",
        "result 0 is in %m",
    ),
    "a freed argument": (
        "(%m: memref<1xi8>)",
        "return",
        "memref.dealloc %m : memref<1xi8>\nreturn",
        "",
        "finally, %m[0]",
    ),
    "what a later call writes to an escaped buffer": (
        "() -> i8",
        f"{FRESH}{POKE}%r = memref.load %m[%c0] : memref<1xi8>\nreturn %r : i8",
        f"{FRESH}%r = memref.load %m[%c0] : memref<1xi8>\n{POKE}return %r : i8",
        OPAQUE,
        "result 0",
    ),
    "a call before undefined behaviour": (
        "(%x: i8, %y: i8)",
        '"test.use"(%x) : (i8) -> ()\nub.unreachable',
        '"test.use"(%y) : (i8) -> ()\nub.unreachable',
        "",
        "call 0, operand 0",
    ),
    "a lost assertion": ("(%c: i1)", 'cf.assert %c, "checked"\nreturn', "return", "", ""),
    "a value within bounds": (
        "() -> i8",
        "%r = test.with_bounds {umin = 3 : i8, umax = 4 : i8, smin = 3 : i8, smax = 4 : i8} : i8\nreturn %r : i8",
        "%r = arith.constant 3 : i8\nreturn %r : i8",
        "",
        "result 0 = 4",
    ),
    "an index out of range": (
        "(%t: tensor<2xi8>, %i: index) -> index",
        "return %i : index",
        "%unused = tensor.extract %t[%i] : tensor<2xi8>\nreturn %i : index",
        "",
        "result 0",
    ),
}


@pytest.mark.parametrize("name", PAIRS)
def test_execution_shows(name):
    *pair, first = PAIRS[name]
    shown = confirm(reproduce(*refuted(*pair)), PATIENT)
    assert shown.confirmed, shown.output
    assert differences(shown.output)[0].startswith(f"< {first}"), shown.output


def test_execution_shows_a_difference_that_needs_a_large_input_of_ones():
    """The source divides by each element, and the target has lost the last term of each sum."""
    square = "tensor<100x100xi32>"

    def product(depth):
        part = f"tensor<100x{depth}xi32>"
        return f"""%q = arith.divui %x, %x : {square}
        %a = tensor.extract_slice %q[0, 0] [100, {depth}] [1, 1] : {square} to {part}
        %b = tensor.extract_slice %x[0, 0] [100, {depth}] [1, 1] : {square} to {part}
        %r = linalg.matmul indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (j, k)>,
          affine_map<(i, j, k) -> (i, j)>] ins(%a, %b : {part}, {part})
          outs(%x : {square}) -> {square}
        return %r : {square}"""

    finding, options = refuted(f"(%x: {square}) -> {square}", product(100), product(99))
    assert finding.result.counterexample.inputs[0].value["elsewhere"] == 1
    shown = confirm(reproduce(finding, options), PATIENT)
    assert shown.confirmed, shown.output


def test_the_script_shows_nothing_once_the_target_is_right():
    reproducer = reproduce(*refuted(*PAIRS["what a later call writes to an escaped buffer"][:-1]))
    reproducer.files["run-after.mlir"] = reproducer.files["run-before.mlir"]
    assert confirm(reproducer, PATIENT).confirmed is False


def test_a_crash_that_the_replay_did_not_foresee_confirms_nothing():
    reproducer = reproduce(*refuted(*PAIRS["a global"][:-1]))
    reproducer.files["run-after.mlir"] = "func.func @main() {\nllvm.intr.trap\nreturn\n}"
    assert confirm(reproducer, PATIENT).confirmed is None


def test_what_the_source_leaves_undefined_is_no_difference():
    empty = f"{ZERO}%e = tensor.empty() : tensor<2xi8>\n"
    source = f"{empty}%r = tensor.insert %x into %e[%c0] : tensor<2xi8>\nreturn %r : tensor<2xi8>"
    target = "%r = tensor.from_elements %y, %y : tensor<2xi8>\nreturn %r : tensor<2xi8>"
    output = confirm(reproduce(*refuted("(%x: i8, %y: i8) -> tensor<2xi8>", source, target)), PATIENT).output
    assert [line.split(" = ")[0] for line in differences(output)] == ["< result 0[0]", "> result 0[0]"]


def test_a_pure_function_gives_the_values_of_the_counterexample():
    source, target = (f"%r = call @h({name}) : (i8) -> i8\nreturn %r : i8" for name in ("%x", "%y"))
    found = refuted("(%x: i8, %y: i8) -> i8", source, target, "func.func private @h(i8) -> i8", pure=("h",))
    output = confirm(reproduce(*found), PATIENT).output
    assert differences(output) and "call" not in output


def test_poison_is_said_to_be_out_of_reach():
    source, target = (f"%r = arith.addi %x, %x {flag} : i8\nreturn %r : i8" for flag in ("", "overflow<nsw>"))
    reproducer = reproduce(*refuted("(%x: i8) -> i8", source, target))
    assert "Poison" in reproducer.shows and confirm(reproducer, PATIENT).confirmed is False


def test_an_affine_access_out_of_range_fails_a_check():
    source, target = (f"%r = affine.load %m[{at}] : memref<2xi8>\nreturn %x : i8" for at in (1, 2))
    assert confirm(reproduce(*refuted("(%m: memref<2xi8>, %x: i8) -> i8", source, target)), PATIENT).confirmed


def test_invalid_ir_is_shown_by_mlir_opt():
    shown = confirm(reproduce(*refuted("(%x: i8, %y: i16) -> i8", "return %x : i8", "return %y : i16")), PATIENT)
    assert shown.confirmed and "rejects after.mlir" in shown.output


def test_what_cannot_be_executed_is_named():
    found = refuted(
        "(%x: vector<[2]xi8>, %y: vector<[2]xi8>) -> vector<[2]xi8>",
        *(f"return {name} : vector<[2]xi8>" for name in ("%x", "%y")),
    )
    reproducer = reproduce(*found)
    assert "scalable" in reproducer.shows and "run-before.mlir" not in reproducer.files
    assert confirm(reproducer, PATIENT).confirmed is None


@pytest.mark.parametrize(
    ("flag", "runs"),
    [
        ("--convert-complex-to-llvm", True),
        ("--convert-to-llvm", False),
        ("--finalize-memref-to-llvm", False),
        ("--pass-pipeline=builtin.module(convert-scf-to-cf)", False),
    ],
)
def test_the_pass_under_test_never_lowers(flag, runs):
    finding, options = refuted(*PAIRS["a global"][:-1])
    reproducer = reproduce(replace(finding, invocation=Invocation("mlir-opt", "", ((flag,),))), options)
    assert ("run-before.mlir" in reproducer.files, "under test" in reproducer.shows) == (runs, not runs)
    assert confirm(reproducer, PATIENT).confirmed is (runs or None)


def test_the_users_text_stays_text(tmp_path):
    trap = tmp_path / "ran"
    name = f"%s%n $(touch {trap}) `touch {trap}` '\\0AEND\\0A = "
    source, target = (f'call @"{name}"({value}) : (i8) -> ()\nreturn' for value in ("%x", "%y"))
    finding, options = refuted("(%x: i8, %y: i8)", source, target, f'func.func private @"{name}"(i8)')
    assert confirm(reproduce(finding, options), PATIENT).confirmed
    hostile = f"'; touch {trap}; $(touch {trap})\ntouch {trap}"
    crash = replace(finding, result=replace(finding.result, kind=Kind.CRASH))
    for program, flag in ((hostile, "--cse"), ("mlir-opt-22", f"--cse={hostile}")):
        reproducer = reproduce(replace(crash, invocation=Invocation(program, "", ((flag,),))), options)
        confirm(reproducer, PATIENT)
        assert all(line.startswith("// RUN:") for line in reproducer.files["test.mlir"].split("\n\n")[0].splitlines())
    assert not trap.exists()


def test_the_files_of_a_pair_refute_again(tmp_path):
    helper = "func.func private @helper(%x: i8) -> i8 {{\n%r = arith.{} %x, %x : i8\nreturn %r : i8\n}}\n"
    caller = "func.func @f(%x: i8) -> i8 {\n%r = call @helper(%x) : (i8) -> i8\nreturn %r : i8\n}\n"
    files = [write(tmp_path / f"{op}.mlir", "// RUN: false\n", helper.format(op), caller) for op in ("addi", "muli")]
    mlir_verify("check", *files, "--distinct-memrefs", "--jobs", "1", "--report-dir", tmp_path / "report")
    folder = tmp_path / "report/f"
    assert as_json("check", folder / "before.mlir", folder / "after.mlir").verdicts["f"] == "refuted"
    [line] = re.findall(r"RUN: mlir-verify (.*)", (folder / "test.mlir").read_text())
    assert "--distinct-memrefs" in line
    assert mlir_verify(*shlex.split(line.replace("%s", str(folder / "test.mlir"))), "--jobs", "1").status == 1
