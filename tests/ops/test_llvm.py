"""The llvm dialect: each op against mlir-runner."""

import subprocess
from pathlib import Path

import pytest
from support.samples import cases_of, disagreements, samples_of

from verifier.ir import verify
from verifier.semantics import Dialects

FOLDER = Path(__file__).parent / "llvm"


@pytest.fixture(scope="module")
def generic(mlir_opt):
    def printed(text, *flags):
        command = [mlir_opt, "--mlir-print-op-generic", *flags]
        reply = subprocess.run(command, input=text, capture_output=True, text=True)
        assert reply.returncode == 0, reply.stderr
        return reply.stdout

    return printed


def one_op_samples():
    """(name, properties, operand types, result types). Several results are the fields of a struct."""
    i8, f32, ints, floats = "i8", "f32", "vector<4xi8>", "vector<4xf32>"
    plain = "add sub mul shl sdiv udiv srem urem ashr lshr and or xor intr.smin intr.smax intr.umin intr.umax"
    yield from ((name, "", [i8, i8], [i8]) for name in plain.split())
    for name in ("add", "sub", "mul", "shl"):
        yield from ((name, f"overflowFlags = {bits} : i32", [i8, i8], [i8]) for bits in (1, 2, 3))
    yield from ((name, "isExact", [i8, i8], [i8]) for name in ("sdiv", "udiv", "ashr", "lshr"))
    yield "or", "isDisjoint", [ints, ints], [ints]
    yield from (("icmp", f"predicate = {at}", [i8, i8], ["i1"]) for at in range(10))
    yield from (("fcmp", f"predicate = {at}", [f32, f32], ["i1"]) for at in range(16))
    yield from (("select", "", [condition, ints, ints], [ints]) for condition in ("i1", "vector<4xi1>"))
    casts = "sext i8 i16, zext i8 i16, trunc i16 i8, sitofp i32 f32, uitofp i32 f32, fptosi f32 i8, fptoui f32 i8"
    casts += ", fpext f32 f64, fptrunc f64 f32, bitcast i32 f32, bitcast vector<4xi8> i32, bitcast i8 vector<8xi1>"
    yield from ((name, "", [old], [new]) for name, old, new in map(str.split, casts.split(", ")))
    yield from (("zext", "nonNeg", [i8], ["i16"]), ("trunc", "overflowFlags = 3 : i32", ["i16"], [i8]))
    for name, flag in (("abs", "is_int_min_poison"), ("ctlz", "is_zero_poison"), ("cttz", "is_zero_poison")):
        yield from ((f"intr.{name}", f"{flag} = {value}", [i8], [i8]) for value in ("false", "true"))
    yield "intr.ctpop", "", [i8], [i8]
    for name in ("sadd", "ssub", "smul", "uadd", "usub", "umul"):
        yield f"intr.{name}.with.overflow", "", [i8, i8], [i8, "i1"]
    unary = (
        "fabs sqrt ceil floor trunc round roundeven exp exp2 log log2 log10 sin cos tan asin acos atan sinh cosh tanh"
    )
    yield from ((name, "", [f32], [f32]) for name in ["fneg", *[f"intr.{each}" for each in unary.split()]])
    yield from ((name, "", [f32, f32], [f32]) for name in ("fadd", "fsub", "fmul", "fdiv", "frem"))
    for name in ("minimum", "maximum", "minnum", "maxnum", "pow", "atan2", "copysign"):
        yield f"intr.{name}", "", [f32, f32], [f32]
    yield from ((f"intr.{name}", "", [f32] * 3, [f32]) for name in ("fma", "fmuladd"))
    yield "intr.sincos", "", [f32], [f32, f32]
    for mask in (3, 504, 516, 0b0001010100, 0b1110101000):
        yield "intr.is.fpclass", f"bit = {mask} : i32", [floats], ["vector<4xi1>"]
    for name in ("add", "mul", "and", "or", "xor", "smin", "smax", "umin", "umax"):
        yield f"intr.vector.reduce.{name}", "", [ints], [i8]
    yield from (
        (f"intr.vector.reduce.{name}", "", [floats], [f32]) for name in ("fmin", "fmax", "fminimum", "fmaximum")
    )
    yield from ((f"intr.vector.reduce.{name}", "", [f32, floats], [f32]) for name in ("fadd", "fmul"))


def function_of(number, name, properties, inputs, results):
    names = [f"%a{at}" for at in range(len(inputs))]
    whole = results[0] if len(results) == 1 else f"!llvm.struct<({', '.join(results)})>"
    lines = [f'%r = "llvm.{name}"({", ".join(names)}) <{{{properties}}}> : ({", ".join(inputs)}) -> {whole}']
    fields = [f"%r{at}" for at in range(len(results))] if len(results) > 1 else []
    lines += [f"{field} = llvm.extractvalue %r[{at}] : {whole}" for at, field in enumerate(fields)]
    lines.append(f"return {', '.join(fields) or '%r'} : {', '.join(results)}")
    arguments = ", ".join(map(": ".join, zip(names, inputs, strict=True)))
    head = f"func.func @{name.replace('.', '_')}_{number}({arguments}) -> ({', '.join(results)})"
    return f"{head} {{\n{chr(10).join(lines).replace('<{}>', '')}\n}}\n"


@pytest.fixture(scope="module")
def samples(generic, tmp_path_factory):
    made = "".join(function_of(at, *each) for at, each in enumerate(one_op_samples()))
    file = tmp_path_factory.mktemp("llvm") / "samples.mlir"
    file.write_text(generic((FOLDER / "samples.mlir").read_text() + made))
    return samples_of(file)


def test_samples_are_valid(samples):
    programs = [sample.program for sample in samples]
    spec = Dialects.load().spec
    assert [
        str(x) for each in programs for function in each.functions() for x in verify(each.module, function, spec)
    ] == []


def test_runs_agree_with_mlir_runner(samples, toolchain):
    batch = []
    for sample in samples:
        # Whether mlir-runner fuses `fmuladd` depends on the machine.
        cases = [x for x in cases_of(sample) if not any("fused" in why for why in x.outcome.run.approximations)]
        assert cases, f"no input of {sample} was defined"
        batch.append((sample, cases[:12]))
    assert not (found := disagreements(toolchain, batch)), "\n".join(found)


def test_every_op_has_a_sample(samples):
    sampled = {op.name for sample in samples for op in sample.program.operations()}
    sampled.add("llvm.intr.vscale")  # no machine that runs the tests need have scalable vectors
    names = [each.spec.name for each in Dialects.load() if each.spec.name.startswith("llvm.")]
    assert [name for name in names if name not in sampled] == []
