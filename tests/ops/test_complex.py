"""What is proved and refuted of complex numbers, and what is neither because MLIR's lowerings differ."""

import subprocess

import pytest
from support.pairs import check_text, pair_of
from support.proofs import provers_that_prove

C = "complex<f32>"


def pair(result, source, target, arguments=f"%z: {C}, %w: {C}"):
    """Each side is lines that define %r. `C` stands for the complex type."""

    def function(name, lines):
        body = "\n".join(lines).replace(": C", f": {C}")
        return f"func.func @{name}({arguments}) -> {result} {{\n{body}\nreturn %r : {result}\n}}\n"

    return function("src", source) + function("tgt", target)


def same(value):
    return [f"%t = arith.constant true\n%r = arith.select %t, {value}, {value} : C"]


def lowered(mlir_opt, text, *flags):
    done = subprocess.run([mlir_opt, *flags], input=text, capture_output=True, text=True, check=True)
    return text + done.stdout.strip().removeprefix("module {").removesuffix("}").replace("@src", "@tgt")


def one_op(op, result=C):
    return f"func.func @src(%z: {C}, %w: {C}) -> {result} {{\n%r = complex.{op} : {C}\nreturn %r : {result}\n}}\n"


@pytest.mark.parametrize(
    ("op", "result"), [("mul %z, %w", C), ("sub %z, %w", C), ("conj %z", C), ("neq %z, %w", "i1"), ("angle %z", "f32")]
)
def test_the_lowering_of_an_exact_op_is_proved(op, result, mlir_opt):
    assert check_text(lowered(mlir_opt, one_op(op, result), "--convert-complex-to-standard")).verdict == "proved"


@pytest.mark.parametrize(
    ("op", "result", "option"), [("div %z, %w", C, "=complex-range=basic"), ("abs %z", "f32", ""), ("log %z", C, "")]
)
def test_the_lowering_of_a_function_is_left_open(op, result, option, mlir_opt):
    text = lowered(mlir_opt, one_op(op, result), f"--convert-complex-to-standard{option}")
    assert check_text(text, effort=0.02).verdict == "unknown"


@pytest.mark.parametrize(
    ("source", "target", "verdict"),
    [
        (["%e = complex.exp %z : C", "%r = complex.log %e : C"], same("%z"), "refuted"),
        (["%d = complex.sub %z, %w : C", "%r = complex.add %d, %w : C"], same("%z"), "refuted"),
        (["%r = complex.div %z, %w : C"], ["%r = complex.div %w, %z : C"], "refuted"),
        (["%r = complex.mul %z, %w : C"], ["%r = complex.mul %w, %z : C"], "proved"),
        (["%n = complex.conj %z : C", "%r = complex.conj %n : C"], same("%z"), "proved"),
        (
            ["%s = complex.add %z, %w : C", "%r = complex.exp %s : C"],
            ["%s = complex.add %w, %z : C", "%r = complex.exp %s : C"],
            "proved",
        ),
        (["%i = complex.bitcast %z : C to i64", f"%r = complex.bitcast %i : i64 to {C}"], same("%z"), "proved"),
    ],
)
def test_identities(source, target, verdict):
    assert check_text(pair(C, source, target)).verdict == verdict


def test_no_proof_rests_on_our_value_at_a_pole():
    source = ["%o = complex.constant [0.0 : f32, 0.0 : f32] : C", "%r = complex.log %o : C"]
    target = ["%r = complex.constant [0x7FC00000 : f32, 0x7FC00000 : f32] : C"]
    assert provers_that_prove(pair_of(pair(C, source, target))) == []


def test_the_side_of_a_branch_cut_refutes_nothing():
    def root(zero):
        return [f"%c = complex.constant [-4.0 : f32, {zero} : f32] : C", "%r = complex.sqrt %c : C"]

    assert check_text(pair(C, root("0.0"), root("-0.0"))).verdict == "unknown"
    assert check_text(pair(C, root("1.0"), root("-1.0"))).verdict == "refuted"


def test_a_matmul_is_its_loops(mlir_opt):
    m = f"memref<?x?x{C}>"
    source = f"""func.func @src(%a: {m}, %b: {m}, %c: {m}) {{
      linalg.matmul ins(%a, %b : {m}, {m}) outs(%c : {m})
      return
    }}"""
    text = lowered(mlir_opt, source, "--convert-linalg-to-loops")
    assert check_text(text, distinct_memrefs=True).verdict == "proved"
    assert check_text(text.replace("complex.add", "complex.sub"), distinct_memrefs=True).kind == "wrong-memory"
