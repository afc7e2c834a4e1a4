"""Calls of C's math library, as MLIR's own pass makes them."""

import subprocess

import pytest

from verifier.options import Options
from verifier.proving import Pair, check_function
from verifier.semantics import Dialects

UNARY = """absf acos acosh asin asinh atan atanh cbrt ceil cos cosh erf erfc exp exp2 expm1 floor log log10 log1p log2
    round roundeven sin sinh sqrt tan tanh trunc"""
OPS = [*[f"{name} %x" for name in UNARY.split()], "atan2 %x, %y", "powf %x, %y", "fma %x, %y, %x"]


def function(ops, type):
    types, names = ", ".join([type] * len(ops)), ", ".join(f"%{at}" for at in range(len(ops)))
    body = "".join(f"%{at} = math.{op} : {type}\n" for at, op in enumerate(ops))
    return f"func.func @f(%x: {type}, %y: {type}) -> ({types}) {{\n{body}return {names} : {types}\n}}"


def lowered(mlir_opt, text, *flags):
    command = [mlir_opt, "--convert-math-to-libm", *flags, "--mlir-print-op-generic"]
    return subprocess.check_output(command, input=text, text=True)


def check(*texts):
    return check_function(Pair(*(Dialects.load().parse(x, "f.mlir") for x in texts), "f", "f"), Options(timeout=600))


@pytest.mark.parametrize(("type", "flags"), [("f32", ()), ("f64", ("--convert-func-to-llvm",))])
def test_each_op_is_its_function(mlir_opt, type, flags):
    result = check(function(OPS, type), lowered(mlir_opt, function(OPS, type), *flags))
    assert result.verdict == "proved" and "math library" in " ".join(result.assumptions)


@pytest.mark.parametrize("fault", [("erff", "erfcf"), ("erff", "my_erff"), ("llvm.readnone", "")])
def test_no_other_declaration_is(mlir_opt, fault):
    source = function(["erf %x"], "f32")
    assert check(source, lowered(mlir_opt, source).replace(*fault)).verdict == "refuted"


@pytest.mark.parametrize("promise", ["arg_attrs = [{llvm.noundef}]", "res_attrs = [{llvm.noundef}]"])
def test_a_new_declaration_promises_nothing(mlir_opt, promise):
    source = function(["erf %x"], "f32")
    result = check(source, lowered(mlir_opt, source).replace('sym_name = "erff"', f'sym_name = "erff", {promise}'))
    assert result.verdict == "unsupported" and "llvm.noundef of @erff" in result.reason
