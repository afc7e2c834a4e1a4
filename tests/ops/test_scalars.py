"""What running on the real compiler cannot show of arith, math, index, ub, func and test."""

import subprocess

import pytest
from support.command import as_json, write

from verifier.ir import Program, verify
from verifier.options import Options
from verifier.semantics.concrete import execute
from verifier.semantics.dialects import Dialects


def function(signature, body, name="f"):
    """Ops are split by `;`. The result is `%r`, or else the first argument."""
    inputs, result = signature.split(" -> ")
    arguments = ", ".join(f"%{name}: {type}" for name, type in zip("abc", inputs.split(), strict=False))
    lines = "\n".join([*body.split("; "), f"return {'%r' if '%r' in body else '%a'} : {result}"])
    return f"func.func @{name}({arguments}) -> {result} {{\n{lines}\n}}\n"


RUNS = [
    ("i8 i8 -> i8", "arith.divsi %a, %b : i8", [1, 0], "undefined"),
    ("i8 i8 -> i8", "arith.remsi %a, %b : i8", [-128, -1], "undefined"),
    ("i8 i8 -> i8", "arith.divsi %a, %b : i8", ["poison", -1], "undefined"),
    ("i8 i8 -> i8", "arith.divsi %a, %b : i8", ["poison", 2], "poison"),
    ("i8 i8 -> i8", "arith.ceildivui %a, %b : i8", [1, "poison"], "undefined"),
    ("i8 i8 -> i8", "arith.divui %a, %b exact : i8", [-1, 2], "poison"),
    ("i8 i8 -> i8", "arith.divui %a, %b exact : i8", [-1, 3], 85),
    ("i8 i8 -> i8", "arith.addi %a, %b overflow<nsw> : i8", [127, 1], "poison"),
    ("i8 i8 -> i8", "arith.addi %a, %b overflow<nuw> : i8", [127, 1], -128),
    ("i8 i8 -> i8", "arith.subi %a, %b overflow<nuw> : i8", [0, 1], "poison"),
    ("i8 i8 -> i8", "arith.shli %a, %b overflow<nsw> : i8", [64, 1], "poison"),
    ("i8 i8 -> i8", "arith.shli %a, %b overflow<nsw> : i8", [-1, 7], -128),
    ("i8 i8 -> i8", "arith.shrui %a, %b : i8", [0, 8], "poison"),
    ("i8 i8 -> i8", "arith.shrsi %a, %b exact : i8", [3, 1], "poison"),
    ("i8 i8 -> i8", "arith.andi %a, %b : i8", [0, "poison"], "poison"),
    ("i8 i8 -> i8", "math.ipowi %a, %b : i8", [0, -1], "poison"),
    ("i16 -> i8", "arith.trunci %a overflow<nuw> : i16 to i8", [-1], "poison"),
    ("i16 -> i8", "arith.trunci %a overflow<nsw> : i16 to i8", [128], "poison"),
    ("i8 -> i16", "arith.extui %a nneg : i8 to i16", [-1], "poison"),
    ("f32 -> i8", "arith.fptosi %a : f32 to i8", [128.0], "poison"),
    ("f32 -> i8", "arith.fptoui %a : f32 to i8", [-1.0], "poison"),
    ("f16 -> i32", "arith.fptosi %a : f16 to i32", ["-inf"], "poison"),
    ("f32 f32 -> f32", "arith.divf %a, %b fastmath<nnan> : f32", [0.0, 0.0], "poison"),
    ("f32 f32 -> f32", "arith.divf %a, %b fastmath<ninf> : f32", [1.0, "inf"], "poison"),
    ("f32 -> f16", "arith.truncf %a fastmath<ninf> : f32 to f16", [1e9], "poison"),
    ("f32 -> i1", "math.isinf %a : f32", ["-inf"], True),
    ("f32 -> i1", "math.isnormal %a : f32", [1e-38], False),
    ("f32 -> i1", "math.isnormal %a : f32", [2e-38], True),
    ("i1 i8 i8 -> i8", "arith.select %a, %b, %c : i8", ["poison", 1, 1], "poison"),
    ("i1 i8 i8 -> i8", "arith.select %a, %b, %c : i8", [True, 1, "poison"], 1),
    ("i1 vector<1xi8> -> vector<1xi8>", "arith.select %a, %b, %b : vector<1xi8>", ["poison", [1]], ["poison"]),
    ("vector<2xi8> -> vector<2xi8>", "arith.remui %a, %a : vector<2xi8>", [[1, 0]], "undefined"),
    ("tensor<?xi8> tensor<?xi8> -> tensor<?xi8>", "arith.addi %a, %b : tensor<?xi8>", [[1], [1, 2]], "undefined"),
    ("index index -> index", "index.remu %a, %b", [1, 0], "undefined"),
    ("f4E2M1FN f8E8M0FNU -> f32", "arith.scaling_extf %a, %b : f4E2M1FN, f8E8M0FNU to f32", [3, 129], 6),
    ("f32 f8E8M0FNU -> f4E2M1FN", "arith.scaling_truncf %a, %b : f32, f8E8M0FNU to f4E2M1FN", [6.0, 129], 3),
]


@pytest.mark.parametrize(("signature", "op", "arguments", "expected"), RUNS)
def test_poison_and_undefined_behaviour(signature, op, arguments, expected):
    module = Dialects.load().parse(function(signature, f"%r = {op}"), "test.mlir")
    finished = execute(Program(module, module.functions["f"]), arguments, Options())
    assert ("undefined" if finished.hazard else finished.results[0]) == expected


INVALID = [
    ("f32 -> f32", "%r = arith.addi %a, %a : f32"),
    ("si8 -> si8", "%r = arith.muli %a, %a : si8"),
    ("i8 i16 -> i8", '%r = "arith.addi"(%a, %b) : (i8, i16) -> i8'),
    ("i8 -> i8", "%r = math.exp %a : i8"),
    ("i8 -> i8", "%r = arith.extsi %a : i8 to i8"),
    ("f16 -> bf16", "%r = arith.truncf %a : f16 to bf16"),
    ("i8 -> i64", "%r = arith.index_cast %a : i8 to i64"),
    ("i8 -> f32", "%r = arith.bitcast %a : i8 to f32"),
    ("vector<2xi8> -> vector<3xi16>", "%r = arith.extui %a : vector<2xi8> to vector<3xi16>"),
    ("vector<2xi8> -> i1", '%r = "arith.cmpi"(%a, %a) <{predicate = 0}> : (vector<2xi8>, vector<2xi8>) -> i1'),
    ("i8 -> i1", '%r = "arith.cmpi"(%a, %a) <{predicate = 10}> : (i8, i8) -> i1'),
    ("vector<2xi1> vector<i8> -> vector<i8>", "%r = arith.select %a, %b, %b : vector<2xi1>, vector<i8>"),
    ("i8 -> i8", '%r = "arith.constant"() <{value = 1 : i16}> : () -> i8'),
    ("i8 -> i16", "%r = index.casts %a : i8 to i16"),
    ("i8 -> i8", "%r = func.call @missing(%a) : (i8) -> i8"),
    ("i8 -> i8", "%r = func.call @f(%a, %a) : (i8, i8) -> i8"),
    ("i8 -> i8", "%f = func.constant @f : () -> ()"),
]


@pytest.mark.parametrize(("signature", "body"), INVALID)
def test_invalid_ir(signature, body, mlir_opt):
    text, dialects = function(signature, body), Dialects.load()
    module = dialects.parse(text, "test.mlir")
    assert verify(module, module.functions["f"], dialects.spec)
    assert subprocess.run(mlir_opt, input=text, capture_output=True, text=True).returncode == 1


ZERO = "%zero = arith.constant 0.0 : f32; "
THERE_AND_BACK = "%x = arith.bitcast %a : i32 to f32; %r = arith.bitcast %x : f32 to i32"
SIGN_BY_BITS = (
    "%x = arith.bitcast %a : f32 to i32; %y = arith.bitcast %b : f32 to i32; %size = arith.constant 0x7FFFFFFF : i32; "
    "%sign = arith.constant 0x80000000 : i32; %p = arith.andi %x, %size : i32; %q = arith.andi %y, %sign : i32; "
    "%z = arith.ori %p, %q : i32; %r = arith.bitcast %z : i32 to f32"
)
BOUNDED = "%x = test.with_bounds {umin = 0 : i8, umax = 9 : i8, smin = 0 : i8, smax = 9 : i8} : i8; "
REFLECTED = (
    BOUNDED + "%r = test.reflect_bounds {umin = 0 : ui8, umax = 9 : ui8, smin = 0 : si8, smax = 9 : si8} %x : i8"
)
NARROWED = "%x = arith.truncf %a {} : f32 to f16; %r = arith.extf %x {} : f16 to f32"
FAST = "fastmath<fast> : f32"
CAST = "builtin.unrealized_conversion_cast"

PAIRS = {
    "x + 0 is not x": ("f32 -> f32", ZERO + "%r = arith.addf %a, %zero : f32", "", "refuted"),
    "x + 0 under nsz": ("f32 -> f32", ZERO + "%r = arith.addf %a, %zero fastmath<nsz> : f32", "", "proved"),
    "x * 0 under nnan and nsz": (
        "f32 -> f32",
        ZERO + "%r = arith.mulf %a, %zero fastmath<nnan, nsz> : f32",
        "%r = arith.constant 0.0 : f32",
        "proved",
    ),
    "nsz gained": ("f32 -> f32", "%r = arith.negf %a : f32", "%r = arith.negf %a fastmath<nsz> : f32", "refuted"),
    "flags dropped": ("f32 f32 -> f32", f"%r = arith.divf %a, %b {FAST}", "%r = arith.divf %a, %b : f32", "proved"),
    "maxnumf commutes": (
        "f32 f32 -> f32",
        "%r = arith.maxnumf %a, %b : f32",
        "%r = arith.maxnumf %b, %a : f32",
        "right",
    ),
    "maxnumf by comparing": (
        "f32 f32 -> f32",
        "%r = arith.maxnumf %a, %b : f32",
        "%p = arith.cmpf ugt, %a, %b : f32; %x = arith.select %p, %a, %b : f32; "
        "%q = arith.cmpf uno, %a, %a : f32; %y = arith.select %q, %b, %x : f32; "
        "%s = arith.cmpf uno, %b, %b : f32; %r = arith.select %s, %a, %y : f32",
        "proved",
    ),
    "maximumf orders zeros": (
        "f32 f32 -> f32",
        "%r = arith.maximumf %a, %b fastmath<nnan> : f32",
        "%r = arith.maxnumf %a, %b : f32",
        "refuted",
    ),
    "bitcasts cancel": ("i32 -> i32", THERE_AND_BACK, "", "proved"),
    "a NaN's bits are open": ("i32 -> i32", "", THERE_AND_BACK, "unproved"),
    "copysign by bits": ("f32 f32 -> f32", "%r = math.copysign %a, %b : f32", SIGN_BY_BITS, "proved"),
    "both NaNs of a small format are alike": (
        "f8E4M3FN -> f8E4M3FN",
        "%x = arith.extf %a : f8E4M3FN to f32; %r = arith.truncf %x : f32 to f8E4M3FN",
        "",
        "proved",
    ),
    "casts contract": ("f32 -> f32", NARROWED.format(*["fastmath<contract>"] * 2), "", "proved"),
    "casts contract only if both may": ("f32 -> f32", NARROWED.format("", "fastmath<contract>"), "", "unproved"),
    "a square": (
        "f32 -> f32",
        "%two = arith.constant 2.0 : f32; %r = math.powf %a, %two : f32",
        "%r = arith.mulf %a, %a : f32",
        "proved",
    ),
    "sin is not cos": ("f32 -> f32", "%r = math.sin %a : f32", "%r = math.cos %a : f32", "refuted"),
    "true bounds": ("i8 -> i8", BOUNDED + "%r = test.reflect_bounds %x : i8", REFLECTED, "proved"),
    "false bounds": (
        "i8 -> i8",
        BOUNDED + "%r = test.reflect_bounds %x : i8",
        REFLECTED.replace("9 : ui8", "8 : ui8"),
        "refuted",
    ),
    "an exact bound": ("index -> index", '%r = "test.reify_bound"(%a) : (index) -> index', "", "proved"),
    "a lower bound": ("index -> index", '%r = "test.reify_bound"(%a) {type = "LB"} : (index) -> index', "", "proved"),
    "a false comparison": ("index index -> index", '"test.compare"(%a, %b) : (index, index) -> ()', "", "refuted"),
    "a true comparison": ("index -> index", '"test.compare"(%a, %a) : (index, index) -> ()', "", "proved"),
    "a cast back": ("i8 -> i8", f"%x = {CAST} %a : i8 to si8; %r = {CAST} %x : si8 to i8", "", "proved"),
    "a lone cast": ("i8 -> i16", f"%r = {CAST} %a : i8 to i16", "%r = arith.extsi %a : i8 to i16", "unsupported"),
}


@pytest.mark.parametrize("name", PAIRS)
def test_verdicts(name, tmp_path):
    either = {"right": ["proved", "unknown", "unsupported"], "unproved": ["refuted", "unknown"]}
    signature, source, target, expected = PAIRS[name]
    file = write(tmp_path / "pair.mlir", function(signature, source, "src"), function(signature, target, "tgt"))
    (result,) = as_json("check", file, *(["--timeout", "1"] if expected in either else [])).results
    assert result["verdict"] in either.get(expected, [expected])
