"""The llvm dialect: each op against mlir-runner, the lowerings to it, and what its flags promise."""

import re
import subprocess
from itertools import accumulate, pairwise
from pathlib import Path

import pytest
from support.pairs import STEADY
from support.samples import cases_of, disagreements, samples_of

from verifier.ir import verify
from verifier.options import Options
from verifier.proving import Pair, check_function
from verifier.semantics import Dialects

FOLDER = Path(__file__).parent / "llvm"


@pytest.fixture(scope="module")
def generic(mlir_opt):
    def printed(text, *flags, form="--mlir-print-op-generic"):
        command = [mlir_opt, *([form] if form else []), *flags]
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


PASSES = [
    "--convert-scf-to-cf",
    *[f"--convert-{name}-to-llvm" for name in ("vector", "math", "arith")],
    "--finalize-memref-to-llvm",
    *[f"--convert-{name}-to-llvm" for name in ("func", "cf", "ub")],
    "--reconcile-unrealized-casts",
]
LOWERINGS = (FOLDER / "lowerings.mlir").read_text()
FAULTS = {
    name: [line.removeprefix("// fault: ").split(" => ") for line in faults.splitlines()]
    for faults, name in re.findall(r"((?:^// fault: .*\n)+)func.func @(\w+)", LOWERINGS, re.M)
}


def check(before, after, name="f", effort=0.2):
    source, target = (Dialects.load().parse(text, "test.mlir") for text in (before, after))
    return check_function(Pair(source, target, name, name), Options(**STEADY, effort=effort))


@pytest.fixture(scope="module")
def stages(generic):
    return list(accumulate(PASSES, generic, initial=generic(LOWERINGS)))


@pytest.mark.parametrize("name", FAULTS)
def test_each_step_of_a_lowering_is_proved(name, stages):
    results = {flag: check(*pair, name) for flag, pair in zip(PASSES, pairwise(stages), strict=True)}
    assert {flag: result.reason for flag, result in results.items() if result.verdict != "proved"} == {}


@pytest.mark.parametrize(("name", "old", "new"), [(name, *each) for name in FAULTS for each in FAULTS[name]])
def test_a_fault_in_a_lowering_is_refuted(name, old, new, stages, generic):
    text = generic(stages[-1], form=None)
    start = text.index(f"llvm.func @{name}(")
    *_, found = re.compile(old).finditer(text, start, text.index("\n  }\n", start))
    result = check(stages[0], generic(text[: found.start()] + found.expand(new) + text[found.end() :]), name)
    assert result.verdict == "refuted" and result.kind != "invalid-ir", result.reason


def test_a_descriptor_is_compared_where_both_sides_pass_its_address(stages, generic):
    text = generic(stages[-1], form=None)
    start = text.index("llvm.func @printed(")
    wrong = text[:start] + re.sub(r"%arg3(, %\w+\[3, 0\])", r"%arg2\1", text[start:], count=1)
    assert check(stages[-1], generic(wrong), "printed").verdict == "refuted"


STRIDED_LOAD = """func.func @f(%m: memref<8xi8>, %stride: index, %i: index) -> i8 {
  %view = memref.reinterpret_cast %m to offset: [0], sizes: [8], strides: [%stride]
    : memref<8xi8> to memref<8xi8, strided<[?]>>
  %r = memref.load %view[%i] : memref<8xi8, strided<[?]>>
  return %r : i8
}"""


def test_an_address_that_overflows_is_listed_and_excuses_no_other(generic):
    source = generic(STRIDED_LOAD)
    target = generic(source, "--finalize-memref-to-llvm")
    result = check(source, target)
    assert result.verdict == "proved" and any("an address overflows" in each for each in result.assumptions)
    assert check(source, target.replace('"llvm.mul"', '"llvm.add"')).verdict == "refuted"


STACK = "%n = llvm.mlir.constant(4 : i64) : i64\n%p = llvm.alloca %n x i32 : (i64) -> !llvm.ptr\n"
ROUND_TRIP = "llvm.store %a, %p : i32, !llvm.ptr\n%r = llvm.load %p : !llvm.ptr -> i32"


def there_and_back(distance, flags):
    return f"""{STACK}llvm.store %a, %p : i32, !llvm.ptr
        %q = llvm.getelementptr [[|{flags}]] %p[{distance}] : (!llvm.ptr) -> !llvm.ptr, i32
        %back = llvm.getelementptr %q[{-distance}] : (!llvm.ptr) -> !llvm.ptr, i32
        %r = llvm.load %back : !llvm.ptr -> i32"""


def on_floats(body):
    return f"%x = llvm.bitcast %a : i32 to f32\n{body}\n%r = llvm.fptosi %y : f32 to i32"


UNDEF_LANE = """%u = llvm.mlir.[[undef|poison]] : vector<2xi32>
    %zero = llvm.mlir.constant(0 : i32) : i32
    %v = llvm.insertelement %a, %u[%zero : i32] : vector<2xi32>
    %w = llvm.shufflevector %v, %u [{}] : vector<2xi32>
    %r = "llvm.intr.vector.reduce.add"(%w) : (vector<2xi32>) -> i32"""
# A body over %a and %b with `[[source|target]]`, its verdict, and that of the other direction.
PAIRS = {
    "nsw": ("%r = llvm.add %a, %b [[|overflow<nsw>]] : i32", "refuted", "proved"),
    "nuw in a sum": ("%r = llvm.add %a, %b overflow<nsw[[|, nuw]]> : i32", "refuted", "proved"),
    "nuw in a product": ("%r = llvm.mul %a, %b overflow<nsw[[|, nuw]]> : i32", "refuted", "proved"),
    "exact": ("%r = llvm.lshr [[|exact]] %a, %b : i32", "refuted", "proved"),
    "disjoint": ("%r = llvm.or [[|disjoint]] %a, %b : i32", "refuted", "proved"),
    "nneg": ("%w = llvm.zext [[|nneg]] %a : i32 to i64\n%r = llvm.trunc %w : i64 to i32", "refuted", "proved"),
    "zero is poison": (
        '%r = "llvm.intr.ctlz"(%a) <{is_zero_poison = [[false|true]]}> : (i32) -> i32',
        "refuted",
        "proved",
    ),
    "nnan": (
        """%x = llvm.bitcast %a : i32 to f32
        %c = llvm.fcmp "olt" %x, %x [[|{fastmathFlags = #llvm.fastmath<nnan>}]] : f32
        %r = llvm.zext %c : i1 to i32""",
        "refuted",
        "proved",
    ),
    "nnan on one lane": (
        on_floats(
            """%v = llvm.bitcast %a : i32 to vector<1xf32>
            %m = llvm.intr.vector.reduce.fmax(%v) [[|{fastmathFlags = #llvm.fastmath<nnan>}]] : (vector<1xf32>) -> f32
            %c = llvm.fcmp "uno" %m, %m : f32
            %y = llvm.uitofp %c : i1 to f32"""
        ),
        "refuted",
        "proved",
    ),
    "afn": (on_floats("%y = llvm.fmul %x, %x [[|{fastmathFlags = #llvm.fastmath<afn>}]] : f32"), "unknown", "proved"),
    "a true constant": ("%r = llvm.mlir.constant([[true|-1 : i8]]) : i32", "refuted", "refuted"),
    "undef": ("%r = llvm.mlir.[[undef|poison]] : i32", "unsupported", "unsupported"),
    "an unread lane of undef": (UNDEF_LANE.format("0, 0"), "proved", "proved"),
    "a lane of undef": (UNDEF_LANE.format("0, 1"), "unsupported", "unsupported"),
    "a lane of the second undef": (UNDEF_LANE.format("0, 2"), "unsupported", "unsupported"),
    "freeze": (
        "[[%s|%r]] = llvm.add %a, %b overflow<nsw> : i32\n[[%r = llvm.freeze %s : i32|]]",
        "unsupported",
        "unsupported",
    ),
    "inbounds at the end": (there_and_back(4, "inbounds"), "proved", "proved"),
    "inbounds past the end": (there_and_back(5, "inbounds"), "refuted", "vacuous"),
    "nusw past the end": (there_and_back(5, "nusw"), "unknown", "vacuous"),
    "nuw backwards": (
        f"""{STACK}llvm.store %a, %p : i32, !llvm.ptr
        %q = llvm.getelementptr %p[1] : (!llvm.ptr) -> !llvm.ptr, i32
        %back = llvm.getelementptr inbounds[[||nuw]] %q[-1] : (!llvm.ptr) -> !llvm.ptr, i32
        %r = llvm.load %back : !llvm.ptr -> i32""",
        "refuted",
        "vacuous",
    ),
    "the alignment of a vector": (
        f"""{STACK}%v = llvm.mlir.zero : vector<4xi32>
        llvm.store %v, %p [[{{alignment = 4}}|]] : vector<4xi32>, !llvm.ptr
        %r = llvm.load %p : !llvm.ptr -> i32""",
        "refuted",
        "proved",
    ),
    "a restored stack": (
        f"""%saved = llvm.intr.stacksave : !llvm.ptr
        {STACK}[[|llvm.intr.stackrestore %saved : !llvm.ptr]]
        {ROUND_TRIP}""",
        "refuted",
        "vacuous",
    ),
    "volatile": (STACK + ROUND_TRIP.replace("load", "load [[|volatile]]"), "unsupported", "unsupported"),
    "atomic": (
        STACK + ROUND_TRIP.replace("load %p", "load %p [[|atomic acquire {alignment = 4}]]"),
        "unsupported",
        "unsupported",
    ),
    "an assumption": (
        '%c = llvm.icmp "ne" %a, %b : i32\n[[|llvm.intr.assume %c : i1]]\n%r = llvm.xor %a, %b : i32',
        "refuted",
        "proved",
    ),
}


@pytest.mark.parametrize("name", PAIRS)
def test_promises_are_obligations(name, generic):
    body, *verdicts = PAIRS[name]
    text = f"llvm.func @f(%a: i32, %b: i32) -> i32 {{\n{body}\nllvm.return %r : i32\n}}"
    sides = [generic(re.sub(r"\[\[(.*?)\|(.*?)\]\]", side, text)) for side in (r"\1", r"\2")]
    assert [check(*sides).verdict, check(*reversed(sides)).verdict] == verdicts


@pytest.mark.parametrize("attribute", ["no_nans_fp_math = true", "will_return", 'passthrough = ["readnone"]'])
def test_an_attribute_of_a_function_is_unsupported(attribute, generic):
    before = "func.func @f(%x: f32) -> f32 { return %x : f32 }"
    after = f"llvm.func @f(%x: f32) -> f32 attributes {{{attribute}}} {{ llvm.return %x : f32 }}"
    result = check(before, generic(after))
    assert result.verdict == "unsupported" and attribute.split()[0] in result.reason


def test_rounding_down_moves_a_misaligned_pointer(generic):
    def function(pointer):
        return generic(f"""llvm.func @f(%p: !llvm.ptr) -> i32 {{
          %address = llvm.ptrtoint %p : !llvm.ptr to i64
          %mask = llvm.mlir.constant(-4 : i64) : i64
          %rounded = llvm.and %address, %mask : i64
          %q = llvm.inttoptr %rounded : i64 to !llvm.ptr
          %r = llvm.load {pointer} {{alignment = 1}} : !llvm.ptr -> i32
          llvm.return %r : i32
        }}""")

    assert check(function("%p"), function("%q")).verdict != "proved"


def test_fmuladd_may_be_fused_or_not(generic):
    def function(body):
        return generic(f"func.func @f(%a: f16, %b: f16, %c: f16) -> f16 {{\n{body}\nreturn %r : f16\n}}")

    either = function("%r = llvm.intr.fmuladd(%a, %b, %c) : (f16, f16, f16) -> f16")
    fused = function("%r = math.fma %a, %b, %c : f16")
    assert check(fused, either).verdict == "unknown"
    apart = function("%p = arith.mulf %a, %b : f16\n%r = arith.addf %p, %c : f16")
    assert [check(either, each).verdict for each in (fused, apart)] == ["proved", "proved"]
    assert check(apart, either).verdict != "proved"
    free = "%p = arith.mulf %a, %b fastmath<contract> : f16\n%r = arith.addf %p, %c fastmath<contract> : f16"
    assert check(function(free), either).verdict == "proved"
    assert check(either, function(free)).verdict == "unknown"  # its sum could be fused with a product that makes %c


@pytest.mark.parametrize(
    ("body", "verdict"),
    [
        ("%u = memref.cast [[%a : memref<2xi8>|%b : memref<1x2xi8>]] to memref<*xi8>", "refuted"),
        (
            """%u = memref.cast %a : memref<2xi8> to memref<*xi8>
            [[|%back = memref.cast %u : memref<*xi8> to memref<1x2xi8>]]""",
            "refuted",
        ),
        (
            """%x = memref.cast %a : memref<2xi8> to memref<*xi8>
            %y = memref.cast %b : memref<1x2xi8> to memref<*xi8>
            %u = arith.select %c, [[%x, %y|%y, %x]] : memref<*xi8>""",
            "unsupported",
        ),
    ],
)
def test_an_unranked_memref_keeps_its_rank(body, verdict):
    text = f"""func.func private @show(memref<*xi8>)
        func.func @f(%a: memref<2xi8>, %c: i1) {{
          %b = memref.expand_shape %a [ [0, 1] ] output_shape [1, 2] : memref<2xi8> into memref<1x2xi8>
          {body}
          func.call @show(%u) : (memref<*xi8>) -> ()
          return
        }}"""
    assert check(*[re.sub(r"\[\[(.*?)\|(.*?)\]\]", side, text) for side in (r"\1", r"\2")]).verdict == verdict


def test_a_choice_that_another_leads_to_is_tried_before_refuting(generic):
    """On [-0, 0, 0] and 0 the source may give -0 too, but only by taking it at each step."""
    text = """func.func @f(%a: vector<3xf32>, %b: f32) -> f32 {
        %r = vector.reduction <maxnumf>, %a, %b : vector<3xf32> into f32
        return %r : f32
    }"""
    assert check(text, generic(text, "--convert-vector-to-llvm")).verdict != "refuted"


def test_an_unranked_tensor_is_followed_to_its_buffer(generic):
    text = """func.func private @show(tensor<*xi8>)
        func.func @f() {
          %row = arith.constant dense<[1, 2]> : tensor<2xi8>
          %any = tensor.cast %row : tensor<2xi8> to tensor<*xi8>
          func.call @show(%any) : (tensor<*xi8>) -> ()
          return
        }"""
    flag = "--one-shot-bufferize=bufferize-function-boundaries"
    others = text, text.replace("[1, 2]", "[1, 3]"), text.replace("[1, 2]", "[[1, 2]]").replace("<2x", "<1x2x")
    results = [check(text, generic(each, flag)) for each in others]
    assert [each.verdict for each in results] == ["proved", "refuted", "unsupported"]


def test_a_fault_at_real_sizes_is_refuted_in_flat_memory(generic):
    text = """func.func @f(%a: memref<128x768xf32>, %b: memref<768x768xf32>) -> memref<128x768xf32> {
        %zero = arith.constant 0.0 : f32
        %c = memref.alloc() : memref<128x768xf32>
        linalg.fill ins(%zero : f32) outs(%c : memref<128x768xf32>)
        linalg.matmul ins(%a, %b : memref<128x768xf32>, memref<768x768xf32>) outs(%c : memref<128x768xf32>)
        return %c : memref<128x768xf32>
    }"""
    lowered = generic(text, "--convert-linalg-to-loops", *PASSES)
    assert check(lowered, lowered.replace("llvm.fadd", "llvm.fsub"), effort=1).verdict == "refuted"
