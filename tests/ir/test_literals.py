import pickle
import struct
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.ir_specs import read

from verifier.errors import InputError
from verifier.ir import ElidedElements, FloatAttr, parse_attribute, parse_type, print_op

ATTRIBUTES = [
    "unit",
    "255 : i8",
    "255 : ui8",
    "-0x10 : index",
    "0.1 : bf16",
    "1.0e-45 : f32",
    "1.0e40 : f32",
    "0.3 : f8E4M3FN",
    "0.1 : f128",
    "0xFFC00001 : f32",
    r'"a\"\n\FFé//"',
    '@a::@"b c"',
    '[1, [2.0], {z, "a b" = i32}]',
    "array<i1: true, false>",
    "array<f32: 1.5>",
    "array<i64>",
    "dense<> : tensor<0xf32>",
    "dense<7> : tensor<1000000x1000000xi32>",
    "dense<[[1, 2, 3], [4, 5, -6]]> : vector<2x3xi8>",
    'dense<"0x0100FFFF"> : tensor<2xi16>',
    'dense<"0x0501"> : tensor<9xi1>',
    "dense<[(1.0, 2.0), (3.0, 4.0)]> : tensor<2xcomplex<f32>>",
    "sparse<[[0, 1], [1, 0]], [1.5, 2.5]> : tensor<2x2xf32>",
    "sparse<[[0], [2]], 4> : tensor<3xi32>",
    "affine_map<(i, j)[n] -> (-i floordiv 2 - (j - n) * 3, i mod (n + 1), 4 ceildiv n)>",
    "affine_set<(i)[n] : (i <= n, i - 2 >= 0, i mod 2 == 1)>",
    "memref<4 x ? x f32, strided<[?, -1], offset: 3>, #gpu.address_space<workgroup>>",
    "memref<*xf32, 2>",
    "vector<2x[4]xindex>",
    "tensor<0x4xf32>",
    "(i32) -> ((i1) -> ())",
    "!llvm.array<2 x vector<7xi64>>",
    '!gpu.mma_matrix<16x16xf16, "AOp">',
    "#gpu<dim x>",
]


def test_attributes_mean_the_same_to_the_compiler_once_printed(mlir_opt):
    text = "".join(f"module attributes {{my.value = {attribute}}} {{}}\n" for attribute in ATTRIBUTES)
    original, printed = (
        subprocess.run([mlir_opt], input=each, capture_output=True, text=True, check=True).stdout
        for each in (text, print_op(read(text).op))
    )
    assert printed == original


@pytest.mark.parametrize("text", ATTRIBUTES)
def test_attributes_are_values(text):
    attribute = parse_attribute(text)
    assert len({attribute, parse_attribute(str(attribute)), pickle.loads(pickle.dumps(attribute))}) == 1


@pytest.mark.parametrize(
    ("a", "b", "equal"),
    [
        ("1.0 : f32", "0x3F800000 : f32", True),
        ("1.0 : bf16", "1.000000e+00 : bf16", True),
        ("0.0 : f32", "-0.0 : f32", False),
        ("0.0 : f80", "-0.0 : f80", False),
        ("255 : i8", "-1 : i8", True),
        ("true", "-1 : i1", True),
        ("dense<[1, 1]> : tensor<2xi8>", "dense<1> : tensor<2xi8>", True),
        ("memref<4xf32, affine_map<(i) -> (i)>, 0>", "memref<4xf32>", True),
        ("memref<4xf32, strided<[1]>>", "memref<4xf32>", False),
        ("#a.b< x,y >", "#a.b<x, y>", True),
        ("#a.b<x y>", "#a.b<xy>", False),
    ],
)
def test_equality(a, b, equal):
    assert (parse_attribute(a) == parse_attribute(b)) == equal


@given(st.floats(-65504, 65504), st.sampled_from([("f16", "e"), ("f32", "f"), ("f64", "d")]))
def test_decimals_round_as_the_hardware_does(value, format):
    attribute, data = FloatAttr(repr(value), parse_type(format[0])), struct.pack(f"<{format[1]}", value)
    assert attribute.bits == int.from_bytes(data, "little")
    assert attribute.value == struct.unpack(f"<{format[1]}", data)[0]


@pytest.mark.parametrize(
    "text",
    [
        "1 : f32",
        "1.5 : i32",
        "dense<[1, 2]> : tensor<3xi8>",
        "dense<1> : tensor<?xi8>",
        'dense<"0x010203"> : tensor<2xi8>',
        "sparse<[[5]], [1]> : tensor<2xi8>",
        "vector<?xf32>",
        "memref<4xf32, strided<[1, 1]>>",
        "affine_map<(i) -> (j)>",
        "{a, a}",
        "#a.b<",
    ],
)
def test_malformed_literals_are_refused(text):
    with pytest.raises(InputError):
        parse_attribute(text)


def test_a_resource_that_does_not_fit_is_elided_but_still_compared():
    text = "module attributes {a.b = dense_resource<r> : tensor<i8>} {}"
    text += '{-# dialect_resources: { builtin: { r: "0x01000000%s" } } #-}'
    one, other = (read(text % data).op.discardable["a.b"] for data in ("0102", "0103"))
    assert isinstance(one, ElidedElements)
    assert one != other


def test_resources_are_resolved_or_kept_as_elided():
    module = read(
        "module attributes {a.here = dense_resource<blob> : tensor<2xi8>, a.gone = dense_resource<x> : tensor<2xi8>} {}"
        '{-# dialect_resources: { builtin: { blob: "0x0100000007FF" } } #-}'
    )
    assert module.op.discardable["a.here"] == parse_attribute("dense<[7, -1]> : tensor<2xi8>")
    assert isinstance(module.op.discardable["a.gone"], ElidedElements)
