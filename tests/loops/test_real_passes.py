"""What `mlir-opt` makes of loop nests and of linalg ops is proved for every size."""

import subprocess
from pathlib import Path

import pytest

from verifier.options import Options
from verifier.proving import Pair, check_function
from verifier.semantics import Dialects

KERNELS = Path(__file__).parents[2] / "benchmarks" / "polybench"
UNROLL = "--pass-pipeline=builtin.module(func.func(affine-loop-unroll))"
HANDLE = "!transform.any_op"


def matmul(kind):
    type = f"{kind}<?x?xf32>"
    result, arrow, returned = ("%r =", f"-> {type}", f"%r : {type}") if kind == "tensor" else ("", "", "")
    return f"""func.func @f(%A: {type}, %B: {type}, %C: {type}) {arrow} {{
        {result} linalg.matmul ins(%A, %B : {type}, {type}) outs(%C : {type}) {arrow}
        return {returned}
    }}"""


def schedule(steps):
    return f"""module attributes {{transform.with_named_sequence}} {{
      transform.named_sequence @__transform_main(%root: {HANDLE} {{transform.readonly}}) {{
        %op = transform.structured.match ops{{["linalg.matmul"]}} in %root : ({HANDLE}) -> {HANDLE}
        {steps}
        transform.yield
    }} }}"""


def check(mlir_opt, text, flags, script="", distinct=False):
    after = subprocess.run([mlir_opt, *flags], input=text + script, capture_output=True, text=True, check=True).stdout
    source, target = (Dialects.load().parse(each, "kernel.mlir") for each in (text, after))
    (name,) = source.functions
    result = check_function(Pair(source, target, name, name), Options(timeout=120, distinct_memrefs=distinct))
    assert result.changed
    return result


@pytest.mark.parametrize(
    ("kernel", "flags", "distinct"),
    [
        ("gemm", "--lower-affine", False),
        ("jacobi_1d", "--lower-affine --convert-scf-to-cf", False),
        ("lu", "--lower-affine --scf-for-to-while", False),
        ("trisolv", UNROLL, False),
        ("mvt", "--affine-loop-tile=tile-size=32", True),
        ("syrk", "--affine-parallelize", True),
        ("gesummv", "--affine-scalrep", True),
    ],
)
def test_an_affine_pass(mlir_opt, kernel, flags, distinct):
    result = check(mlir_opt, (KERNELS / f"{kernel}.mlir").read_text(), flags.split(), distinct=distinct)
    assert result.verdict == "proved", result.reason


def test_unrolling_forgets_that_a_bound_may_be_negative(mlir_opt):
    result = check(mlir_opt, (KERNELS / "gemm.mlir").read_text(), [UNROLL], distinct=True)
    assert (result.verdict, result.kind) == ("refuted", "introduces-ub")


@pytest.mark.parametrize(
    "flag", ["--linalg-generalize-named-ops", "--convert-linalg-to-loops", "--convert-linalg-to-parallel-loops"]
)
def test_lowering_a_product_of_memrefs_that_may_overlap(mlir_opt, flag):
    result = check(mlir_opt, matmul("memref"), [flag])
    assert result.verdict == "proved", result.reason


@pytest.mark.parametrize("kind", ["memref", "tensor"])
@pytest.mark.parametrize(
    "steps",
    [
        f"""%t:4 = transform.structured.tile_using_for %op tile_sizes [4, 8, 16]
        : ({HANDLE}) -> ({HANDLE}, {HANDLE}, {HANDLE}, {HANDLE})""",
        f"""%g = transform.structured.generalize %op : ({HANDLE}) -> {HANDLE}
        %i = transform.structured.interchange %g iterator_interchange = [2, 1, 0] : ({HANDLE}) -> {HANDLE}""",
    ],
    ids=["tiling", "interchange"],
)
def test_scheduling_a_product(mlir_opt, kind, steps):
    flags = ["--transform-interpreter", "--test-transform-dialect-erase-schedule"]
    result = check(mlir_opt, matmul(kind), flags, schedule(steps), distinct=True)
    assert result.verdict == "proved", result.reason


def test_unrolling_inside_tiles(mlir_opt):
    flags = ["--convert-linalg-to-affine-loops", "--affine-loop-tile=tile-size=16"]
    a, b, c = "memref<?x64xf32>", "memref<64x48xf32>", "memref<?x48xf32>"
    product = f"""func.func @f(%A: {a}, %B: {b}, %C: {c}) {{
        linalg.matmul ins(%A, %B : {a}, {b}) outs(%C : {c})
        return
    }}"""
    tiled = subprocess.check_output([mlir_opt, *flags], input=product, text=True)
    unroll = UNROLL.replace("unroll", "unroll{unroll-factor=2}")
    assert check(mlir_opt, tiled, [unroll], distinct=True).verdict == "proved"
