"""Calling conventions as a user meets them: on real passes, on calls of declarations, and in reports."""

import re
import subprocess

import pytest
from support.command import as_json, mlir_verify, write

M = "memref<4xf32>"
USE = f"func.func private @use({M})\nfunc.func private @make() -> {M}\n"
ALLOC = f"%m = memref.alloc() : {M}\nmemref.copy %a, %m : {M} to {M}\n"
CALL = f"func.call @use(%m) : ({M}) -> ()\n"
FREE = f"memref.dealloc %m : {M}\n"
SCRATCH = f"%s = memref.alloc() : {M}\nmemref.dealloc %s : {M}\n"


def function(body, *returned, above=USE):
    types = ", ".join([M] * len(returned))
    end = f"return {', '.join(returned)} : {types}" if returned else "return"
    return f"{above}func.func @f(%a: {M}) -> ({types}) {{\n{body}{end}\n}}\n"


@pytest.fixture
def check(tmp_path):
    def run(before, after, *flags):
        files = write(tmp_path / "before.mlir", before), write(tmp_path / "after.mlir", after)
        [result] = as_json("check", *files, "--timeout", 600, *flags).results
        return result

    return run


@pytest.fixture
def opt(tmp_path, mlir_opt):
    return lambda text, *flags: as_json(
        "opt", write(tmp_path / "in.mlir", text), "--mlir-opt", mlir_opt, "--timeout", 600, "--", *flags
    )


def verdict(result):
    return result["kind"] or result["verdict"]


DEALLOCATED = {
    "returns its argument": function("", "%a"),
    "frees after a call": function(ALLOC + CALL),
    "frees what a call gave": function(f"%m = func.call @make() : () -> {M}\nmemref.copy %m, %a : {M} to {M}\n"),
    "returns one buffer twice": function(ALLOC + f"%s = memref.alloc() : {M}\n", "%m", "%m"),
}


@pytest.mark.parametrize("name", DEALLOCATED)
def test_the_deallocation_pipeline_is_proved(opt, name):
    [result] = opt(DEALLOCATED[name], "--buffer-deallocation-pipeline").results
    assert result["verdict"] == "proved", result["reason"]
    assert any("by ownership" in each for each in result["assumptions"])


COPY = f"%n = memref.alloc() : {M}\nmemref.copy %a, %n : {M} to {M}\n"
OWNERSHIP = {
    "a buffer is freed after a call": (function(ALLOC + CALL), function(ALLOC + CALL + FREE), "proved"),
    "an argument is still returned": (function("", "%a"), function(SCRATCH, "%a"), "proved"),
    "a double free": (function(ALLOC + CALL), function(ALLOC + CALL + FREE + FREE), "introduces-ub"),
    "a use after free": (function(ALLOC + CALL), function(ALLOC + FREE + CALL), "wrong-effects"),
    "a freed argument": (function(""), function(f"memref.dealloc %a : {M}\n"), "wrong-memory"),
    "a freed result": (function(ALLOC, "%m"), function(ALLOC + FREE, "%m"), "introduces-ub"),
    "the argument for its copy": (function(ALLOC, "%m"), function(SCRATCH, "%a"), "introduces-ub"),
    "one buffer for two": (function(ALLOC + COPY, "%m", "%n"), function(ALLOC + SCRATCH, "%m", "%m"), "introduces-ub"),
}


@pytest.mark.parametrize("name", OWNERSHIP)
def test_check_infers_ownership(check, name):
    before, after, expected = OWNERSHIP[name]
    assert verdict(check(before, after)) == expected


def test_ownership_that_is_inferred_excuses_only_frees(check):
    make, fill = f"%m = func.call @make() : () -> {M}\n", f"memref.copy %a, %m : {M} to {M}\n"
    call = f"func.call @use(%a) : ({M}) -> ()\n"
    before, lazy = function(make + fill + call), function(make + call + FREE)
    assert verdict(check(before, function(make + fill + call + FREE))) == "proved"
    assert verdict(check(before, lazy)) == "unknown"
    assert verdict(check(before, lazy, "--convention", "ownership")) == "proved"


@pytest.mark.parametrize("name", DEALLOCATED)
def test_check_proves_the_deallocation_pipeline(check, mlir_opt, name):
    before = DEALLOCATED[name]
    after = subprocess.check_output([mlir_opt, "--buffer-deallocation-pipeline"], input=before, text=True)
    assert verdict(check(before, after)) == "proved"


def test_ownership_can_be_named_or_ruled_out(check):
    assert verdict(check(function("", "%a"), function(ALLOC, "%m"))) == "wrong-value"
    assert verdict(check(function("", "%a"), function(ALLOC, "%m"), "--convention", "ownership")) == "proved"
    assert verdict(check(function("", "%a"), function(SCRATCH, "%a"), "--convention", "ownership")) == "introduces-ub"
    assert check(function(ALLOC + CALL), function(ALLOC + CALL + FREE), "--convention", "identity")["kind"]


TENSORS = """
func.func private @see(tensor<4xf32> {access})
func.func @f(%t: tensor<4xf32>, %i: index) -> f32 {{
  func.call @see(%t) : (tensor<4xf32>) -> ()
  %r = tensor.extract %t[%i] : tensor<4xf32>
  return %r : f32
}}
"""
IN_PLACE = TENSORS.replace("tensor.extract", "memref.load").replace("tensor<", "memref<")
READS = '{bufferization.access = "read"}'


def test_a_declaration_may_write_the_buffer_of_a_tensor_unless_it_says_otherwise(check, opt):
    assert verdict(check(TENSORS.format(access=READS), IN_PLACE.format(access=READS))) == "proved"
    assert verdict(check(TENSORS.format(access=""), IN_PLACE.format(access=""))) == "more-poison"
    assert opt(TENSORS.format(access=""), "--one-shot-bufferize=bufferize-function-boundaries").status == 0


def test_a_declaration_gets_an_out_parameter(opt):
    body = f"%m = func.call @make() : () -> {M}\nmemref.copy %m, %a : {M} to {M}\n"
    passes = "--buffer-results-to-out-params=modify-public-functions"
    assert opt(function(body, "%m"), passes).verdicts == {"f": "proved"}


def test_a_private_function_is_left_to_its_callers_unless_it_is_proved(opt):
    text = """
    func.func private @g(%a: i32, %dead: i32) -> i32 {
      %r = arith.addi %a, %a : i32
      return %r : i32
    }
    func.func private @h(%a: i32) -> (i32, i32) {
      %r = arith.addi %a, %a : i32
      return %r, %a : i32, i32
    }
    func.func @f(%a: i32, %b: i32) -> (i32, i32) {
      %r = func.call @g(%a, %b) : (i32, i32) -> i32
      %s:2 = func.call @h(%a) : (i32) -> (i32, i32)
      return %r, %s#0 : i32, i32
    }
    """
    answer = opt(text, "--remove-dead-values")
    assert answer.verdicts == {"f": "proved", "g": "proved"}
    assert [each["function"] for each in answer.report["skipped"]] == ["h"]


def test_reports_explain_a_refutation_and_say_that_it_cannot_be_run(tmp_path):
    source = """func.func @f(%t: tensor<2xi32>, %u: tensor<2xi32>) -> (tensor<2xi32>, tensor<2xi32>) {
      return %t, %u : tensor<2xi32>, tensor<2xi32>
    }"""
    target = """func.func @f(%t: memref<2xi32>, %u: memref<2xi32>, %a: memref<2xi32>, %b: memref<2xi32>) {
      memref.copy %t, %a : memref<2xi32> to memref<2xi32>
      memref.copy %t, %b : memref<2xi32> to memref<2xi32>
      return
    }"""
    files = write(tmp_path / "before.mlir", source), write(tmp_path / "after.mlir", target)
    answer = mlir_verify("check", *files, "--jobs", 1, "--timeout", 600, "--report-dir", tmp_path / "report")
    assert answer.status == 1
    assert "of result 1 is" in answer.out
    [script] = (tmp_path / "report").rglob("run.sh")
    assert "cannot be executed" in script.read_text()


def test_a_cross_check_says_that_it_did_not_run(check, mlir_runner):
    result = check(TENSORS.format(access=READS), IN_PLACE.format(access=READS), "--cross-check")
    assert (result["verdict"], result["cross_checked"]) == ("proved", 0)
    assert "calling convention" in result["not_cross_checked"]


T = "tensor<4xf32>"


def calling(type, operands, prologue=""):
    """@f, which passes these two operands to a declaration that may write both."""
    call = f"func.call @g({operands}) : ({type}, {type}) -> ()"
    return f"func.func private @g({type}, {type})\nfunc.func @f(%a: {type}) {{\n{prologue}{call}\nreturn\n}}\n"


@pytest.mark.parametrize(("operands", "is_proved"), [("%a, %m", True), ("%a, %a", False)])
def test_a_tensor_that_is_passed_twice_needs_two_buffers(check, operands, is_proved):
    result = check(calling(T, "%a, %a"), calling(M, operands, ALLOC))
    assert (result["verdict"] == "proved") is is_proved


@pytest.mark.parametrize(("exposed", "is_proved"), [("%other", True), ("%out", False)])
def test_an_out_parameter_must_not_have_escaped(check, exposed, is_proved):
    def program(declaration, call):
        body = f"%other = memref.alloc() : {M}\n%out = memref.alloc() : {M}\n{call}%x = affine.load %m[0] : {M}"
        body += "\n" + FREE.replace("%m", "%other") + FREE.replace("%m", "%out")
        above = f"func.func private @use({M})\nfunc.func private @make{declaration}\n"
        return f"{above}func.func @f() -> f32 {{\n{body}\nreturn %x : f32\n}}"

    source = program(f"() -> {M}", CALL.replace("%m", "%other") + f"%m = func.call @make() : () -> {M}\n")
    passing = f"func.call @make(%out) : ({M}) -> ()\n%m = memref.cast %out : {M} to {M}\n"
    result = check(source, program(f"({M})", CALL.replace("%m", exposed) + passing))
    assert (result["verdict"] == "proved") is is_proved


@pytest.mark.parametrize(("buffer", "is_proved"), [("memref.alloc()", True), ("memref.get_global @scratch", False)])
def test_a_tensor_is_not_returned_in_a_mutable_global(check, buffer, is_proved):
    source = f"func.func @f(%a: {T}) -> {T} {{\nreturn %a : {T}\n}}"
    above = f'memref.global "private" @scratch : {M} = uninitialized\n'
    result = check(source, function(ALLOC.replace("memref.alloc()", buffer), "%m", above=above))
    assert (result["verdict"] == "proved") is is_proved


def returning(type, result):
    body = f"%m = memref.alloc() : {type}\nmemref.copy %a, %m : {type} to {type}\nreturn {result} : {type}"
    return f"func.func @f(%a: {type}) -> {type} {{\n{body}\n}}\n"


@pytest.mark.parametrize(("before", "after"), [("%a", "%a"), ("%a", "%m"), ("%m", "%a"), ("%m", "%m")])
def test_a_result_with_other_elements_is_still_the_same_buffer(check, before, after):
    result = check(returning("memref<2xi64>", before), returning("memref<2xvector<2xi32>>", after), "--effort", 0.2)
    assert (result["verdict"] == "proved") == (before == after)


def test_the_memory_between_the_elements_of_a_tensor_is_not_the_target_s(check):
    strided = "memref<4xf32, strided<[2]>>"
    target = f"""func.func @f(%t: {strided}, %x: f32) {{
      %c1 = arith.constant 1 : index
      %m = memref.reinterpret_cast %t to offset: [0], sizes: [4], strides: [1] : {strided} to {M}
      memref.store %x, %m[%c1] : {M}
      return
    }}"""
    assert check(f"func.func @f(%t: {T}, %x: f32) {{\nreturn\n}}", target)["verdict"] == "unknown"


def test_a_tensor_is_in_no_buffer_of_other_elements(check):
    halves = "memref<2xvector<2xi32>>"
    target = f"func.func @f(%t: {halves}) {{\nmemref.dealloc %t : {halves}\nreturn\n}}"
    assert check("func.func @f(%t: tensor<2xi64>) {\nreturn\n}", target)["verdict"] == "unsupported"


def test_a_packed_memref_has_no_cells_beyond_it(opt):
    program = """func.func @f(%in: memref<?xi4>) -> i4 {
      %v = memref.reinterpret_cast %in to offset: [0], sizes: [], strides: [] : memref<?xi4> to memref<i4>
      %x = memref.load %v[] : memref<i4>
      return %x : i4
    }"""
    [result] = opt(program, "--test-emulate-narrow-int=arith-compute-bitwidth=1 memref-load-bitwidth=8").results
    assert result["verdict"] == "proved" and "all of its buffer" in " ".join(result["assumptions"])


WRAPPED = """func.func @f(%a: memref<?x?xf32>, %n: i32) -> memref<?x?xf32> attributes {llvm.emit_c_interface} {
  return %a : memref<?x?xf32>
}"""


LONGER = r"((?:llvm.load|extractvalue).*?array<)2", r"\g<1>3"
BY_VALUE = (
    r"(?s)\(%arg0: !llvm.ptr, (.*?\))(.*)llvm.store (%\d+), %arg0 : (.*?>\)>), .*?llvm.return",
    r"(\1 -> \4\2llvm.return \3 : \4",
)


@pytest.mark.parametrize(
    "fault", [None, (r"\[3, 1\]", "[3, 0]"), (r"llvm.store (%\d+)", "llvm.store %0"), LONGER, BY_VALUE]
)
def test_a_c_wrapper_must_only_forward(tmp_path, mlir_opt, fault):
    lowered = subprocess.check_output([mlir_opt, "--convert-func-to-llvm"], input=WRAPPED, text=True)
    function, name, wrapper = lowered.partition("@_mlir_ciface_f")
    after = function + name + (re.sub(*fault, wrapper) if fault else wrapper)
    files = write(tmp_path / "before.mlir", WRAPPED), write(tmp_path / "after.mlir", after)
    verdicts = as_json("check", *files, "--mlir-opt", mlir_opt, "--timeout", 600).verdicts
    assert verdicts == {"f": "proved"} | ({"_mlir_ciface_f": "unsupported"} if fault else {})


PRINTED = ("i1", "i8", "i64", "ui8", "index", "f32", "f64")


@pytest.mark.parametrize(("fault", "wanted"), [(("", ""), "proved"), (("extsi", "extui"), "wrong-effects")])
def test_a_print_is_the_calls_that_it_is_lowered_to(check, mlir_opt, fault, wanted):
    arguments = ", ".join(f"%{type}: {type}" for type in PRINTED)
    body = "".join(f"vector.print %{type} : {type}\n" for type in PRINTED)
    source = f"func.func @f({arguments}) {{\n{body}vector.print punctuation <comma>\nreturn\n}}"
    lowered = subprocess.check_output([mlir_opt, "--convert-vector-to-llvm"], input=source, text=True)
    assert verdict(check(source, lowered.replace(*fault), "--mlir-opt", mlir_opt)) == wanted


def test_a_print_is_no_call_that_is_said_to_have_no_effects(check, mlir_opt):
    source = "func.func @f() {\nvector.print punctuation <newline>\nreturn\n}"
    lowered = subprocess.check_output([mlir_opt, "--convert-vector-to-llvm"], input=source, text=True)
    promising = lowered.replace("llvm.func @printNewline()", "llvm.func @printNewline() attributes {llvm.readnone}")
    assert verdict(check(source, promising, "--mlir-opt", mlir_opt)) == "unsupported"
