"""What `mlir-opt` makes of float reductions is proved, but not once it is damaged or lacks a flag that it needs."""

import re
import subprocess
from functools import cache

import pytest
from support.pairs import STEADY
from support.proofs import is_proved_by

from verifier.options import Options
from verifier.proving import Pair, check_function, provers
from verifier.semantics import Dialects

OP = "!transform.any_op"


def matmul(m, k, n, start="%c"):
    a, b, c = (f"tensor<{rows}x{columns}xf32>" for rows, columns in ((m, k), (k, n), (m, n)))
    return f"""func.func @f(%a: {a}, %b: {b}, %c: {c}) -> {c} {{
      %zero = arith.constant 0.0 : f32
      %zeros = linalg.fill ins(%zero : f32) outs(%c : {c}) -> {c}
      %r = linalg.matmul ins(%a, %b : {a}, {b}) outs({start} : {c}) -> {c}
      return %r : {c}
    }}"""


def rows(m, k, combiner="addf"):
    a, c = f"tensor<{m}x{k}xf32>", f"tensor<{m}xf32>"
    return f"""func.func @f(%a: {a}, %c: {c}) -> {c} {{
      %r = linalg.generic {{indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (i)>],
                           iterator_types = ["parallel", "reduction"]}} ins(%a : {a}) outs(%c : {c}) {{
      ^bb0(%x: f32, %acc: f32):
        %y = arith.{combiner} %x, %acc : f32
        linalg.yield %y : f32
      }} -> {c}
      return %r : {c}
    }}"""


def softmax(type):
    return f"""func.func @f(%a: {type}, %c: {type}) -> {type} {{
      %r = linalg.softmax dimension(1) ins(%a : {type}) outs(%c : {type}) -> {type}
      return %r : {type}
    }}"""


def step(name, results, arguments=""):
    types = ", ".join([OP] * results)
    return f"%new:{results} = transform.structured.{name} %op {arguments} : ({OP}) -> ({types})\n"


def tiled(*sizes, name="new"):
    tiling = step("tile_using_for", 1 + sum(map(bool, sizes)), f"tile_sizes {list(sizes)}")
    return tiling if name == "new" else tiling.replace("%new", f"%{name}").replace("%op", "%new#0")


SPLIT = step("split_reduction", 4, "{split_factor = 4, insert_split_dimension = 1}")
SPLIT_PRODUCT = SPLIT.replace("= 1}", "= 2}")
TILE = step("tile_reduction_using_for", 4, "by tile_sizes = [0, 5]")
FORALL = step("tile_reduction_using_forall", 4, "by num_threads = [0, 5] tile_sizes = []")
PAD = step(
    "pad",
    3,
    "pad_to_multiple_of [4, 4, 16] {padding_values = [0.0 : f32, 0.0 : f32, 0.0 : f32],"
    ' padding_dimensions = [0, 1, 2], copy_back_op = "none"}',
)
PACK = step("pack", 1, "packed_sizes = [0, 4]")
VECTORISE = f"""{tiled(4, 8, 4)}
    %f = transform.structured.match ops{{["func.func"]}} in %root : ({OP}) -> {OP}
    %v = transform.structured.vectorize_children_and_apply_patterns %f : ({OP}) -> {OP}"""
TO_FMA = f"""
    transform.apply_patterns to %v {{
      transform.apply_patterns.vector.lower_contraction lowering_strategy = "outerproduct"
      transform.apply_patterns.vector.lower_outerproduct
    }} : {OP}"""
COLLAPSE = "--test-linalg-elementwise-fusion-patterns=fuse-with-reshape-by-collapsing"
EXPANDED = """func.func @f(%a: tensor<?xf32>, %n: index, %c: tensor<f32>) -> tensor<f32> {
  %m = tensor.expand_shape %a [[0, 1]] output_shape [6, %n] : tensor<?xf32> into tensor<6x?xf32>
  %r = linalg.generic {indexing_maps = [affine_map<(j, k) -> (j, k)>, affine_map<(j, k) -> ()>],
                       iterator_types = ["reduction", "reduction"]} ins(%m : tensor<6x?xf32>) outs(%c : tensor<f32>) {
  ^bb0(%x: f32, %acc: f32):
    %y = arith.addf %x, %acc : f32
    linalg.yield %y : f32
  } -> tensor<f32>
  return %r : tensor<f32>
}"""
DECOMPOSE = step("decompose_interface", 1)

# The source, a transform script or a pass, and the flags that the result needs.
PASSES = {
    "split": (matmul(16, 256, 32), SPLIT_PRODUCT, "nsz"),
    "split from zero": (matmul(16, 256, 32, "%zeros"), SPLIT_PRODUCT, ""),
    "split maximum": (rows(32, 256, "maximumf"), SPLIT, ""),
    "partial sums": (rows("?", "?"), TILE, "nsz"),
    "partial sums in threads": (rows("?", "?"), FORALL, "nsz"),
    "merged": (EXPANDED, COLLAPSE, ""),
    "padded": (matmul(30, 100, 30), PAD, "nsz"),
    "padded from zero": (matmul(30, 100, 30, "%zeros"), PAD, ""),
    "packed": (rows("?", "?"), PACK, "nsz"),
    "packed in blocks": (matmul(64, 128, 96), "--linalg-block-pack-matmul=block-factors=16,16,16", ""),
    "vectorised": (matmul(64, 128, 64), VECTORISE, ""),
    "fused": (matmul(64, 128, 64), VECTORISE + TO_FMA, ""),
    "softmax": (softmax("tensor<16x128xf32>"), DECOMPOSE, ""),
    "softmax dynamic": (softmax("tensor<?x?xf32>"), DECOMPOSE, ""),
}


def compiled(mlir_opt, name):
    return transformed(mlir_opt, *PASSES[name][:2])


@cache
def transformed(mlir_opt, text, steps):
    script = f"""module attributes {{transform.with_named_sequence}} {{
      transform.named_sequence @__transform_main(%root: {OP} {{transform.readonly}}) {{
        %op = transform.structured.match ops{{["linalg.matmul", "linalg.generic", "linalg.softmax"]}} in %root
          : ({OP}) -> {OP}
        {steps}
        transform.yield
    }} }}"""
    flag, text = (steps, text) if steps.startswith("--") else ("--transform-interpreter", text + script)
    return subprocess.run([mlir_opt, flag], input=text, capture_output=True, text=True, check=True).stdout


def pair(name, after, before=None):
    source, target = (Dialects.load().parse(each, "kernel.mlir") for each in (before or PASSES[name][0], after))
    return Pair(source, target, "f", "f")


@pytest.mark.parametrize("name", ["split", "padded from zero", "fused", "softmax", "softmax dynamic"])
def test_the_result_of_a_pass_is_proved(mlir_opt, name):
    options = Options(**STEADY, fastmath=tuple(PASSES[name][2].split()))
    result = check_function(pair(name, compiled(mlir_opt, name)), options)
    assert result.verdict == "proved", result.reason
    assert any("--fastmath" in text for text in result.assumptions) == bool(options.fastmath)


def is_regrouped(pair, flags):
    return is_proved_by(provers.REGROUPING, pair, fastmath=tuple(flags.split()), solver_steps=2_000_000)


@pytest.mark.parametrize("name", [name for name in PASSES if "softmax" not in name])
def test_the_operands_of_its_reduction_are_paired(mlir_opt, name):
    assert is_regrouped(pair(name, compiled(mlir_opt, name)), PASSES[name][2])


@pytest.mark.parametrize("name", ["split", "partial sums", "padded", "packed"])
def test_a_zero_that_may_show_needs_nsz(mlir_opt, name):
    assert not is_regrouped(pair(name, compiled(mlir_opt, name)), "")


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("split", r"constant 0.0+e\+00", "constant 1.0"),
        ("split from zero", r"(%cst_\d+ = arith.constant) 0.0+e\+00", r"\1 1.0"),
        ("split maximum", "0xFF800000", "-3.0e38"),
        ("split maximum", r"(?s)(.*)maximumf", r"\1minimumf"),
        ("padded", r"constant 0.0+e\+00", "constant 0x7F800000"),
        ("padded", r"(?s)(tensor.pad.*?tensor.yield) %\w+(.*)", r"\1 %any\2"),
        ("fused", r"(?s)(.*)vector.extract (%\w+)\[3, 3\]", r"\1vector.extract \2[2, 3]"),
        ("merged", r"arith.addf (%\w+), (%\w+)", r"arith.subf \2, \1"),
        ("softmax", "arith.subf", "arith.addf"),
    ],
)
def test_a_damaged_result_is_not_proved(mlir_opt, name, old, new):
    after, count = re.subn(old, new, compiled(mlir_opt, name))
    if "%any" in after:
        lines = "%c0_ = arith.constant 0 : index %any = tensor.extract %arg2[%c0_, %c0_] : tensor<30x30xf32>"
        after = re.sub(r"(func.func.*\{)", rf"\1 {lines}", after)
    assert count
    assert not is_regrouped(pair(name, after), PASSES[name][2])


def test_a_product_that_is_used_twice_is_not_fused(mlir_opt):
    command = [mlir_opt, "--linalg-generalize-named-ops"]
    text = subprocess.run(command, input=PASSES["fused"][0], capture_output=True, text=True, check=True).stdout
    source = re.sub(r"(%\w+) = arith.mulf.*", r"\g<0>\n %also = arith.negf \1 : f32", text)
    assert not is_regrouped(pair("fused", compiled(mlir_opt, "fused"), source), "")


def test_a_check_stops_once_it_knows_the_flag_that_is_missing(mlir_opt):
    result = check_function(pair("split", compiled(mlir_opt, "split")), Options(**STEADY))
    assert (result.verdict, "--fastmath nsz" in result.reason) == ("unknown", True)
    assert result.work < 2


@pytest.mark.parametrize(
    ("sizes", "first", "second", "is_right"),
    [
        (("?", "?", "?"), tiled(0, 0, 16), tiled(0, 0, 16) + tiled(0, 0, 4, name="finer"), True),
        ((64, 128, 64), tiled(8, 0, 0), tiled(8, 0, 0) + tiled(0, 0, 4, name="finer"), True),
        ((64, 128, 64), tiled(4, 8, 4), VECTORISE + TO_FMA, True),
        ((64, 128, 64), tiled(0, 0, 4), tiled(0, 0, 16), False),
    ],
    ids=["tiled again", "rows, then the sum", "vectorised", "tiles merged"],
)
def test_each_tile_of_a_source_is_a_reduction_of_its_own(mlir_opt, sizes, first, second, is_right):
    before, after = (transformed(mlir_opt, matmul(*sizes), steps) for steps in (first, second))
    assert is_regrouped(pair("", after, before), "") == is_right


def test_a_dead_reduction_before_one_on_buffers_that_may_overlap(mlir_opt):
    t, m = "tensor<?x?xf32>", "memref<?x?xf32>"
    before = f"""func.func @f(%t: {t}, %a: {m}, %b: {m}) {{
      %dead = linalg.matmul ins(%t, %t : {t}, {t}) outs(%t : {t}) -> {t}
      linalg.matmul ins(%a, %a : {m}, {m}) outs(%b : {m})
      return
    }}"""
    after = transformed(mlir_opt, before, "--canonicalize")
    assert is_proved_by(provers.LOCKSTEP, pair("", after, before), aliased=True)
