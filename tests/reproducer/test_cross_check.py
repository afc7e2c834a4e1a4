"""--cross-check must notice a false proof, and must not object to what the source leaves open."""

from dataclasses import replace

import pytest
from support.command import adds, as_json, mlir_verify, script, write
from support.pairs import pair_of

from verifier.options import Options
from verifier.reproducer.cross_check import cross_checked
from verifier.results import Result, Verdict
from verifier.rules import preconditions

pytestmark = pytest.mark.usefixtures("toolchain")


def after_a_proof(signature, source, target, *, above="", requires=(), **options):
    """The cross-check of a pair that is claimed to be proved, whether it is right or not."""
    text = f"{above}\nfunc.func @src{signature} {{\n{source}\n}}\nfunc.func @tgt{signature} {{\n{target}\n}}"
    pair = pair_of(text)
    pair = replace(pair, requires=preconditions(requires))
    return cross_checked(pair, Result("src", Verdict.PROVED), Options(**options))


def assert_agrees(result):
    assert (result.verdict, result.reason, result.not_cross_checked) == ("proved", "", "")
    assert result.cross_checked > 0


def assert_differs(result, words):
    assert result.verdict == "unknown"
    assert words in result.reason


I8 = "(%a: i8, %b: i8) -> i8"
F32 = "(%a: f32, %b: f32, %c: f32) -> f32"
CALLEE = "func.func private @g(i8) -> i8"
STORES = (
    "(%m: memref<2xi8>, %n: memref<2xi8>, %a: i8, %b: i8)",
    "affine.store %a, %m[1] : memref<2xi8>\n affine.store %b, %n[0] : memref<2xi8>\n return",
    "affine.store %b, %n[0] : memref<2xi8>\n affine.store %a, %m[1] : memref<2xi8>\n return",
)


def test_a_target_that_crashes_differs():
    asserting = '%t = arith.cmpi ne, %a, %b : i8\n cf.assert %t, "equal"\n return %a : i8'
    result = after_a_proof(I8, "return %a : i8", asserting)
    assert_differs(result, "the target crashes with SIGABRT")
    a, b = result.counterexample.inputs
    assert a.value == b.value


def test_a_target_that_hangs_differs():
    assert_differs(after_a_proof(I8, "return %a : i8", "cf.br ^l\n ^l: cf.br ^l"), "the target does not end")


def test_a_target_that_is_only_slow_on_huge_bounds_does_not_differ():
    nest = """%zero = arith.constant 0 : i64
    %one = arith.constant 1 : i64
    scf.for %i = %zero to {} step %one : i64 {{
      scf.for %j = %zero to {} step %one : i64 {{
      }}
    }}
    return"""
    assert_agrees(after_a_proof("(%n: i64, %m: i64)", nest.format("%n", "%m"), nest.format("%m", "%n")))


def test_inputs_on_which_the_source_is_undefined_are_left_out():
    quotient = "%q = arith.divsi %a, %b : i8\n return %q : i8"
    guard = '%z = arith.constant 0 : i8\n %t = arith.cmpi ne, %b, %z : i8\n cf.assert %t, "zero"\n'
    assert_agrees(after_a_proof(I8, quotient, guard + quotient))


def test_the_poison_of_the_source_is_not_compared():
    wide = "%x = arith.extsi %a : i8 to i16\n %y = arith.extsi %b : i8 to i16\n %r = arith.addi %x, %y : i16"
    narrow = "%s = arith.addi %a, %b {} : i8\n %r = arith.extsi %s : i8 to i16\n return %r : i16"
    signature, target = "(%a: i8, %b: i8) -> i16", f"{wide}\n return %r : i16"
    assert_agrees(after_a_proof(signature, narrow.format("overflow<nsw>"), target))
    assert_differs(after_a_proof(signature, narrow.format(""), target), "result 0 is")


def test_inputs_meet_the_assumptions():
    source = "%r = arith.maxsi %a, %b : i8\n return %r : i8"
    assert_agrees(after_a_proof(I8, source, "return %a : i8", requires=("%a > %b",)))
    assert_differs(after_a_proof(I8, source, "return %a : i8"), "result 0 is")


def test_roundings_are_compared_unless_a_freedom_leaves_them_open():
    def sum_of(x, y, z, flags="", last="addf"):
        return f"%s = arith.addf {x}, {y} {flags} : f32\n %r = arith.{last} %s, {z} {flags} : f32\n return %r : f32"

    free = sum_of("%a", "%b", "%c", "fastmath<reassoc>")
    assert_agrees(after_a_proof(F32, free, sum_of("%c", "%b", "%a")))
    assert_differs(after_a_proof(F32, free, sum_of("%c", "%b", "%a", last="subf")), "result 0 is")
    assert_differs(after_a_proof(F32, sum_of("%a", "%b", "%c"), sum_of("%c", "%b", "%a")), "result 0 is")


def test_the_sign_of_a_zero_is_compared_unless_it_is_open():
    source = "%z = arith.constant 0.0 : f32\n %r = arith.addf %a, %z {} : f32\n return %r : f32"
    assert_agrees(after_a_proof(F32, source.format("fastmath<nsz>"), "return %a : f32"))
    assert_differs(after_a_proof(F32, source.format(""), "return %a : f32"), "is 0 in the source and -0 in the target")


def test_only_the_last_digits_of_a_library_function_are_open():
    source = "%x = arith.constant 1.0 : f32\n %r = math.exp %x : f32\n return %r : f32"
    target = "%r = arith.constant {} : f32\n return %r : f32"
    assert_agrees(after_a_proof("() -> f32", source, target.format(2.718283)))
    assert_differs(after_a_proof("() -> f32", source, target.format(2.73)), "result 0 is")


def test_memrefs_overlap_unless_the_proof_assumes_otherwise():
    assert_differs(after_a_proof(*STORES), "address of %n = 1")
    assert_agrees(after_a_proof(*STORES, distinct_memrefs=True))


def test_opaque_calls_are_compared():
    call = "%r = func.call @g({}) : (i8) -> i8\n"
    once = call.format("%a") + "return %r : i8"
    assert_agrees(after_a_proof(I8, once, once, above=CALLEE))
    other = call.format("%b") + "return %r : i8"
    assert_differs(after_a_proof(I8, once, other, above=CALLEE), "call 0, operand 0 is")
    twice = call.format("%a") + "%s = func.call @g(%a) : (i8) -> i8\n return %r : i8"
    assert_differs(after_a_proof(I8, once, twice, above=CALLEE), "call 1 is not made in the source")


def test_every_element_of_a_large_value_is_compared():
    type = "tensor<100x100xi8>"
    target = f"%c = arith.constant 77 : index\n %r = tensor.insert %a into %t[%c, %c] : {type}\n return %r : {type}"
    assert_differs(after_a_proof(f"(%t: {type}, %a: i8) -> {type}", f"return %t : {type}", target), "result 0[77, 77]")


WRONG_ENCODING = """
from verifier.semantics import Scalar, op

@op("arith.maxui", operands="lhs, rhs", syntax="$lhs, $rhs attr-dict : type($lhs, $rhs, $result)")
def maxui(run, op, lhs, rhs):
    return Scalar(lhs.bits, lhs.poison | rhs.poison)
"""


def test_a_false_proof_by_a_wrong_encoding_becomes_unknown(tmp_path):
    before = write(tmp_path / "a.mlir", f"func.func @f{I8} {{\n %r = arith.maxui %a, %b : i8\n return %r : i8\n}}")
    after = write(tmp_path / "b.mlir", f"func.func @f{I8} {{\n return %a : i8\n}}")
    words = "check", before, after, "--encoding", write(tmp_path / "wrong.py", WRONG_ENCODING)
    words += "--cache", tmp_path / "cache"
    assert as_json(*words).verdicts == {"f": "proved"}
    answer = as_json(*words, "--cross-check")
    [result] = answer.results
    assert (answer.status, result["verdict"]) == (3, "unknown")
    assert "either mlir-verify or MLIR's lowering is wrong" in result["reason"]
    a, b = (each["value"] for each in result["counterexample"]["inputs"])
    assert a % 256 < b % 256
    assert f"%a = {a}, %b = {b}" in result["reason"]


def test_the_report_tells_what_was_run_and_what_was_not(tmp_path):
    scalable = "func.func @s(%v: vector<[2]xi8>) -> vector<[2]xi8> {\n %c = arith.constant 1 : i8\n"
    file = write(tmp_path / "a.mlir", adds("f", 0), adds("same", 1), scalable, "return %v : vector<[2]xi8>\n}")
    words = "opt", "--cross-check", file, "--", "--canonicalize"
    counts = {each["name"]: each["cross_checked"] for each in as_json(*words).results}
    assert counts["f"] > 5
    assert counts["s"] == counts["same"] == 0
    text = " ".join(mlir_verify(*words).out.split())
    assert f"cross-checked on {counts['f']} inputs" in text
    assert "not cross-checked: vector<[2]xi8> needs" in text
    assert "1 of 2 proofs cross-checked" in text


@pytest.mark.parametrize("missing", ["mlir-runner", "mlir-opt"])
def test_a_missing_tool_is_an_error_before_any_work(missing, tmp_path, monkeypatch):
    if missing == "mlir-opt":
        script(tmp_path / "mlir-runner", "exit 0")
    monkeypatch.setenv("MLIR_RUNNER", str(tmp_path / "mlir-runner"))
    file = write(tmp_path / "a.mlir", adds("f", 0))
    answer = mlir_verify("check", "--cross-check", file, file)
    assert (answer.status, answer.out) == (2, "")
    assert f"cannot run `{tmp_path / missing}`" in answer.err


def test_calls_in_a_parallel_loop_have_no_order_to_compare():
    body = "scf.forall (%i) in (2) { func.call @see(%i) : (index) -> () }\nreturn"
    result = after_a_proof("()", body, body, above="func.func private @see(index)")
    assert (result.verdict, result.cross_checked) == ("proved", 0)
    assert "order" in result.not_cross_checked
