"""Right rewrites of real passes that rest on what the model cannot know, beside wrong ones that look alike."""

import pytest
from support.command import as_json, script, write
from support.pairs import check_text

CALLS = """func.func @f(%x: f32) -> f32 {
  "first"(%x) : (f32) -> ()
  "second"(%x) : (f32) -> ()
  return %x : f32
}
"""


def result_of(tmp_path, compiler, text, *flags):
    test = write(tmp_path / "test.mlir", text)
    (result,) = as_json("opt", "--mlir-opt", compiler, test, "--", "--allow-unregistered-dialect", *flags).results
    return result


def editing(tmp_path, mlir_opt, edit):
    """A compiler whose --cse has `sed` edit the output file, which is the last argument."""
    return script(
        tmp_path / "editing-opt",
        f"""{mlir_opt} "$@" || exit
case "$*" in *-cse*" -o "*) for output; do :; done; text=$(sed '{edit}' "$output"); echo "$text" >"$output";; esac""",
    )


def test_a_replaced_marker_op_is_unsupported(tmp_path, mlir_opt):
    text = """func.func @f(%x: i8) -> vector<3xi8> {
      %r = "test_create_broadcast"(%x) {broadcast_dims = array<i64: 0>} : (i8) -> vector<3xi8>
      return %r : vector<3xi8>
    }"""
    result = result_of(tmp_path, mlir_opt, text, "--test-create-vector-broadcast")
    assert (result["verdict"], "replaced it" in result["reason"]) == ("unsupported", True)


def test_a_new_library_call_is_unsupported(tmp_path, mlir_opt):
    text = "func.func @f(%x: f32) -> f32 {\n %r = math.rsqrt %x : f32\n return %r : f32\n}"
    result = result_of(tmp_path, mlir_opt, text, "--convert-math-to-libm")
    assert (result["verdict"], "@rsqrtf" in result["reason"]) == ("unsupported", True)


@pytest.mark.parametrize(
    ("edit", "verdict"),
    [
        ('s/"first"/"lowered"/', "unsupported"),
        ('/"first"/s/) :/) {stage = 1} :/', "unsupported"),
        ('/"first"/d', "refuted"),
        ('/"first"/p', "refuted"),
        ('/"first"/{h;d};/"second"/G', "refuted"),
    ],
    ids=["renamed", "annotated", "deleted", "repeated", "reordered"],
)
def test_what_a_compiler_does_to_an_opaque_op(tmp_path, mlir_opt, edit, verdict):
    assert result_of(tmp_path, editing(tmp_path, mlir_opt, edit), CALLS, "--cse")["verdict"] == verdict


def test_a_division_made_from_an_inner_loop_is_speculated(tmp_path, mlir_opt):
    text = """func.func @f(%m: memref<index>, %n: index, %step: index) {
      %zero = arith.constant 0 : index
      %one = arith.constant 1 : index
      %rows = arith.maxsi %n, %zero : index
      scf.for %i = %zero to %rows step %one {
        scf.for %j = %zero to %one step %step {
          memref.store %j, %m[] : memref<index>
        }
      }
      return
    }"""
    result = result_of(tmp_path, mlir_opt, text, "--affine-loop-coalescing")
    assert (result["kind"], result["needs"]) == ("introduces-ub", ["speculated-pure-op", "undocumented-ub"])


@pytest.mark.parametrize(
    ("first", "needs"), [('"mark"() : () -> ()', []), ('"fill"(%m) : (memref<i8>) -> ()', ["opaque-op"])]
)
def test_only_an_opaque_op_that_takes_part_is_a_need(first, needs):
    result = check_text(
        "".join(
            f"""func.func @{name}(%x: i8) -> i8 {{
              %m = memref.alloc() : memref<i8>
              {first}
              %r = arith.{op} %x, %x : i8
              return %r : i8
            }}\n"""
            for name, op in (("src", "addi"), ("tgt", "muli"))
        )
    )
    assert (result.kind, result.needs) == ("wrong-value", needs)


@pytest.mark.parametrize(("size", "verdict"), [(3, "refuted"), (4, "proved"), (5, "proved")])
def test_a_returned_buffer_may_only_grow(size, verdict):
    text = "".join(
        f"""func.func @{name}() -> memref<2xi8, strided<[1]>> {{
          %all = memref.alloc() : memref<{cells}xi8>
          %r = memref.subview %all[0] [2] [1] : memref<{cells}xi8> to memref<2xi8, strided<[1]>>
          return %r : memref<2xi8, strided<[1]>>
        }}\n"""
        for name, cells in (("src", 4), ("tgt", size))
    )
    assert check_text(text).verdict == verdict


@pytest.mark.parametrize(("width", "refuted"), [("%n", False), ("%nine", True)])
def test_an_empty_slice_that_overhangs_refutes_nothing(width, refuted):
    head = """(%t: tensor<?x2xi8>, %row: tensor<2xi8>, %n: index) {
      %nine = arith.constant 9 : index
      %empty = tensor.extract_slice %t[0, 0] [0, %n] [1, 1] : tensor<?x2xi8> to tensor<0x?xi8>"""
    more = f"%part = tensor.extract_slice %row[0] [{width}] [1] : tensor<2xi8> to tensor<?xi8>"
    result = check_text(f"func.func @src{head}\n return }}\n func.func @tgt{head}\n {more}\n return }}")
    assert result.verdict == ("refuted" if refuted else "unknown")


@pytest.mark.parametrize(("size", "verdict"), [("%needed", "unknown"), ("%sum", "refuted")])
def test_a_convolution_without_iterations_may_be_taken_to_fit(size, verdict):
    head = """(%in: memref<?xi8>, %filter: memref<0xi8>, %out: memref<3xi8>) {
      %needed = arith.constant 2 : index
      %sum = arith.constant 3 : index
      linalg.conv_1d ins(%in, %filter : memref<?xi8>, memref<0xi8>) outs(%out : memref<3xi8>)"""
    more = f"%part = memref.subview %in[0] [{size}] [1] : memref<?xi8> to memref<?xi8, strided<[1]>>"
    result = check_text(f"func.func @src{head}\n return }}\n func.func @tgt{head}\n {more}\n return }}")
    assert result.verdict == verdict


@pytest.mark.parametrize(("factor", "verdict"), [(4, "proved"), (5, "refuted")])
def test_the_strides_of_an_empty_allocation_are_bounded_against_affine_overflow(factor, verdict):
    head = "(%a: index, %b: index, %c: index) -> index {\n%m = memref.alloc(%a, %b, %c) : memref<?x4x?x?xi8>"
    source = f"%r:10 = memref.extract_strided_metadata %m : memref<?x4x?x?xi8> -> memref<i8>{', index' * 9}"
    target = f"%r = affine.apply affine_map<()[b, c] -> (b * c * {factor})>()[%b, %c]"
    text = (
        f"func.func @src{head}\n{source}\nreturn %r#6 : index }}\nfunc.func @tgt{head}\n{target}\nreturn %r : index }}"
    )
    assert check_text(text).verdict == verdict


def test_a_masked_transfer_that_starts_below_zero_and_past_the_end_is_left_out(tmp_path, mlir_opt):
    text = """func.func @f(%m: memref<?x2xi8>, %i: index, %j: index, %v: vector<2x3xi8>) {
      %all = arith.constant dense<true> : vector<2x3xi1>
      vector.transfer_write %v, %m[%i, %j], %all : vector<2x3xi8>, memref<?x2xi8>
      return
    }"""
    result = result_of(tmp_path, mlir_opt, text, "--convert-vector-to-scf")
    assert result["verdict"] == "proved" and any("below zero" in each for each in result["assumptions"])
