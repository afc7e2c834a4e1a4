"""MLIR's lowerings of tosa against the specification."""

import subprocess

import pytest
from support.tosa import SAMPLES, Sample

from verifier.options import Options
from verifier.outline import SPLIT_MARKER
from verifier.proving import Pair, check_function, prove_only
from verifier.semantics import Dialects

TO_LINALG = "tosa-to-linalg-named,tosa-to-linalg"
LOWERING = f"{TO_LINALG},tosa-to-arith{{include-apply-rescale=true}},tosa-to-tensor"
OPTIONS = Options(timeout=120)
ZEROS = "0.0:1xf32 0.0:1xf32"
DYNAMIC = [
    Sample("add", "?x?xf32 ?x1xf32", "?x?xf32"),
    Sample("matmul", f"?x8x16xf32 ?x16x4xf32 {ZEROS}", "?x8x4xf32"),
    Sample("reshape", "?x6xf32 [-1,2,3]", "?x2x3xf32"),
]
KEPT = ("add", "mul", "clamp", "sigmoid", "cast", "pad", "concat", "reduce_sum", "matmul", "avg_pool2d", "conv2d")
KEPT += ("gather",)


def pairs(mlir_opt, samples, passes=LOWERING):
    command = [mlir_opt, "--split-input-file", "--mlir-print-op-generic"]
    command.append(f"--pass-pipeline=builtin.module(func.func({passes}))")
    text = f"{SPLIT_MARKER}\n".join(sample.text() for sample in samples)
    printed = subprocess.run(command, input=text, text=True, capture_output=True, check=True).stdout
    return [pair(sample.text(), after) for sample, after in zip(samples, printed.split(SPLIT_MARKER), strict=True)]


def pair(before, after):
    return Pair(Dialects.load().parse(before, "before"), Dialects.load().parse(after, "after"), "main", "main")


def unproved(mlir_opt, samples, passes=LOWERING):
    results = [prove_only(each, OPTIONS) for each in pairs(mlir_opt, samples, passes)]
    return {str(sample): x.reason for sample, x in zip(samples, results, strict=True) if x.verdict != "proved"}


def test_right_lowerings_are_proved(mlir_opt):
    assert unproved(mlir_opt, [sample for sample in SAMPLES if sample.op in KEPT] + DYNAMIC) == {}


@pytest.mark.parametrize("passes", [TO_LINALG, LOWERING])
def test_apply_scale_is_what_rescale_does_and_what_it_is_lowered_to(mlir_opt, passes):
    assert unproved(mlir_opt, [sample for sample in SAMPLES if sample.op == "rescale"], passes) == {}


def test_a_maximum_that_starts_from_the_lowest_finite_number_is_refuted(mlir_opt):
    [lowered] = pairs(mlir_opt, [Sample("reduce_max", "2xf32", "1xf32", "axis = 0 : i32")])
    assert check_function(lowered, OPTIONS).counterexample.source == [["-inf"]]


def test_the_order_of_zeros_refutes_nothing():
    maximum = Sample("maximum", "1xf32 1xf32", "1xf32").text()
    head = maximum.partition("\n")[0]
    first_of_equals = f"""{head}
      %less = arith.cmpf olt, %v0, %v1 : tensor<1xf32>
      %nan = arith.cmpf uno, %v1, %v1 : tensor<1xf32>
      %second = arith.ori %less, %nan : tensor<1xi1>
      %r = arith.select %second, %v1, %v0 : tensor<1xi1>, tensor<1xf32>
      return %r : tensor<1xf32>
    }}"""
    assert check_function(pair(maximum, first_of_equals), OPTIONS).verdict in ("unknown", "bounded")


def test_a_target_may_not_overflow():
    add = Sample("add", "2xi32 2xi32", "2xi32").text()
    wrapping = add.replace("tosa.add", "arith.addi")
    assert check_function(pair(wrapping, add), OPTIONS).kind == "introduces-ub"


@pytest.mark.parametrize(
    ("sample", "named"),
    [
        (Sample("scatter", "1x2x2xi32 1x2xi32 1x2x2xi32", "1x2x2xi32"), "tosa.scatter"),
        (Sample("abs", "2xi32", "2xi32", "saturate = true"), "saturate"),
        (Sample("maximum", "2xf32 2xf32", "2xf32", "nan_mode = #tosa.nan_mode<QUIET>"), "QUIET"),
        (Sample("abs", "2xui8", "2xui8"), "ui8"),
    ],
    ids=str,
)
def test_what_has_no_encoding_is_named(sample, named):
    head = sample.text().partition("\n")[0]
    plain = f"{head}\n return %v0 : tensor<{sample.result}>\n}}"
    result = check_function(pair(sample.text(), plain), OPTIONS)
    assert result.verdict == "unsupported" and named in result.reason
