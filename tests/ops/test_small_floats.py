"""The float formats that LLVM cannot execute, against MLIR's constant folder."""

import math
import re
import subprocess
from itertools import pairwise

import pytest

from verifier.ir import Program
from verifier.options import Options
from verifier.semantics.concrete import execute
from verifier.semantics.dialects import Dialects

WIDTHS = {"f4E2M1FN": 4, "f6E2M3FN": 6, "f6E3M2FN": 6, "f8E4M3FN": 8, "f8E4M3FNUZ": 8}
WIDTHS |= {"f8E4M3B11FNUZ": 8, "f8E5M2FNUZ": 8, "f8E8M0FNU": 8}


def run(text, *arguments):
    module = Dialects.load().parse(text, "test.mlir")
    return execute(Program(module, module.functions["f"]), arguments, Options()).results[0]


def cast(op, values, source, target, mode=""):
    a, b = (f"vector<{len(values)}x{element}>" for element in (source, target))
    return run(f"func.func @f(%a: {a}) -> {b} {{\n%r = arith.{op} %a {mode} : {a} to {b}\nreturn %r : {b}\n}}", values)


def folded(mlir_opt, literals, source, op, target):
    a, b = (f"vector<{len(literals)}x{element}>" for element in (source, target))
    body = f"%a = arith.constant dense<[{', '.join(literals)}]> : {a}\n%r = arith.{op} %a : {a} to {b}"
    text = f"func.func @f() -> {b} {{\n{body}\nreturn %r : {b}\n}}"
    command = [mlir_opt, "--canonicalize", "--mlir-print-elementsattrs-with-hex-if-larger=-1"]
    printed = subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout
    assert not re.search(f"arith.{op}", printed)
    return run(printed)


@pytest.mark.parametrize("type", WIDTHS)
def test_every_pattern_and_every_tie(type, mlir_opt):
    patterns = list(range(1 << WIDTHS[type]))
    values = cast("extf", patterns, type, "f64")
    numbers = [(pattern, value) for pattern, value in zip(patterns, values, strict=True) if value != "nan"]
    literals = [f"{value:.17e}" for _, value in numbers]
    assert [bits % len(patterns) for bits in folded(mlir_opt, literals, type, "bitcast", f"i{WIDTHS[type]}")] == [
        pattern for pattern, _ in numbers
    ]

    sizes = sorted({abs(value) for _, value in numbers})
    ties = [(a + b) / 2 for a, b in pairwise([*sizes, 2 * sizes[-1] - sizes[-2]])]
    near = [math.nextafter(tie, towards) for tie in ties for towards in (0, tie, math.inf)] + [1e300, 1e-300]
    if type == "f8E8M0FNU":
        near = near[3:-5]  # the folder takes the least scale for a subnormal, and wraps at the largest
    else:
        near += [-value for value in near[:3]]
    theirs = folded(mlir_opt, [f"{value:.17e}" for value in near], type, "bitcast", f"i{WIDTHS[type]}")
    assert cast("truncf", near, "f64", type, "to_nearest_even") == theirs


def test_a_scale_is_an_exponent():
    values = [0.0, 2.0**-127, 2.0**-126, 1.9, 3e38, "inf", "nan"]
    for source in ("f32", "f64"):
        assert cast("truncf", values, source, "f8E8M0FNU", "toward_zero") == [0, 0, 1, 127, -2, -1, -1]


@pytest.mark.parametrize("type", ["f4E2M1FN", "f8E5M2"])
@pytest.mark.parametrize(
    ("mode", "expected"),
    [
        ("to_nearest_even", [2, -2, 3]),
        ("to_nearest_away", [3, -3, 3]),
        ("downward", [2, -3, 3]),
        ("upward", [3, -2, 3]),
        ("toward_zero", [2, -2, 3]),
    ],
)
def test_rounding_modes(type, mode, expected):
    step = 1 if type == "f4E2M1FN" else 0.5  # between 2 and the next number
    rounded = cast("truncf", [2 + step / 2, -2 - step / 2, 2 + step], "f32", type, mode)
    assert cast("extf", rounded, type, "f32") == [math.copysign(2 + step * (abs(x) - 2), x) for x in expected]
