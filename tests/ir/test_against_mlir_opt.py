"""Unusual spellings, which must be read as mlir-opt reads them: as its plain reprint is, or not at all."""

import subprocess

import pytest

from verifier.errors import InputError, Unsupported
from verifier.ir import canonical_text, verify
from verifier.semantics import Dialects


def attribute(text):
    return f'"my.op"() {{a = {text}}} : () -> ()'


def resource(metadata):
    return attribute("dense_resource<w> : tensor<2xi8>") + f"\n{{-# {metadata} #-}}"


def body(text):
    return f"func.func @f(%x: i8, %a: tensor<1x1x1xi8>, %c: tensor<1x1xi32>) {{ {text}\n return }}"


MATMUL = "ins(%a, %a : tensor<1x1x1xi8>, tensor<1x1x1xi8>) outs(%c : tensor<1x1xi32>) -> tensor<1x1xi32>"
DATA, OTHER = 'w: "0x010000000102"', 'w: "0x010000000304"'
VALID = [
    *map(
        attribute,
        [
            'dense<"0x02"> : tensor<1xi1>',
            'dense<"0x01"> : tensor<2xi1>',
            'dense<"0x01"> : tensor<2xui1>',
            'dense<"0xFF"> : tensor<9xi1>',
            'dense<"0x1F02"> : tensor<2xi4>',
            "1.00000005960464477539062500001 : f32",
            '"\udcff\\41\\n"',
            "1 // \udce9\r, b = 2",
            "#arith<overflow<nsw>>",
            "#arith.overflow<nsw // , nuw\n>",
            "#my.path<x//a\n>",
        ],
    ),
    resource(f"dialect_resources: {{ builtin: {{ // }} #-}}\n {DATA} // {OTHER}\n }} }}"),
    body('arith.addi %x, %x overflow<"nsw"> : i8'),
    body('arith.addi %x, %x overflow<"nuw,\\6esw"> : i8'),
    body("arith.addi %x, %x {overflowFlags = #arith<overflow<nsw>>} : i8"),
    body('"arith.constant"() <{value = 1 : i8}> {value = 2 : i8} : () -> i8'),
    body(f"linalg.batch_reduce_matmul {{cast = #linalg.type_fn<cast_unsigned>}} {MATMUL}"),
]
INVALID = [
    *map(
        attribute,
        [
            'dense<"0x01 02"> : tensor<2xi8>',
            'dense<"0x0200"> : tensor<2xi1>',
            "9223372036854775808 : index",
            "-0 : i32",
            "1_ : i32",
            "1.0 : f8E9M9",
            '"\\q"',
            '"\f"',
            "\udcff",
            '{"" = 1}',
            "affine_map<(d0, d1) -> (d0 * d1)>",
            "affine_map<(d0) -> (4 mod d0)>",
            "strided<[18446744073709551615]>",
            "memref<2xi8, 1, strided<[1]>>",
            "memref<2xtensor<2xi8>>",
            "vector<2xvector<2xi8>>",
            "#my.path<x//a>\n>",
        ],
    ),
    "#a.b = 1",
    resource("anything"),
    body("arith.addi %x, %x {overflowFlags = #arith.fastmath<nsw>} : i8"),
    body("arith.addi %x, %x overflow<nusw> : i8"),
    body("arith.divsi %x, %x {isExact = false} : i8"),
    '"func.func"() <{sym_name = "f", function_type = () -> (), arg_attrs = [{}]}> ({ return }) : () -> ()',
]


def reading(text):
    """The canonical text, or None for what is refused."""
    dialects = Dialects.load()
    try:
        module = dialects.parse(text, "test.mlir")
        is_valid = not any(each.problem or verify(module, each, dialects.spec) for each in module.functions.values())
    except (InputError, Unsupported):
        return None
    return canonical_text(module.op) if is_valid else None


@pytest.fixture(scope="module")
def reprints(mlir_opt):
    texts = [*VALID, *INVALID]
    command = [mlir_opt, "--split-input-file", "--allow-unregistered-dialect", "--mlir-print-op-generic"]
    done = subprocess.run(
        command, input="\n// -----\n".join(texts).encode(errors="surrogateescape"), capture_output=True
    )
    return dict(zip(texts, done.stdout.decode(errors="surrogateescape").split("// -----\n"), strict=True))


@pytest.mark.parametrize("text", VALID, ids=ascii)
def test_a_spelling_means_what_it_does_to_mlir(text, reprints):
    assert reading(text) is not None
    assert reading(text) == reading(reprints[text])


@pytest.mark.parametrize("text", INVALID, ids=ascii)
def test_what_mlir_refuses_is_refused(text, reprints):
    assert (reprints[text].strip(), reading(text)) == ("", None)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (attribute("#my.path<x//a\n>"), attribute("#my.path<x//b\n>")),
        (attribute("#dlti.map<i8 = #my.path<x//a\n>>"), attribute("#dlti.map<i8 = #my.path<x//b\n>>")),
        ("my.global @g = !my.path<x//a\n>", "my.global @g = !my.path<x//b\n>"),
        [resource(f"{section}_resources: {{ builtin: {{ {DATA} }} }}") for section in ("dialect", "external")],
        [f"{attribute('#my.blob<w>')} {{-# dialect_resources: {{ my: {{ {each} }} }} #-}}" for each in (DATA, OTHER)],
        (resource('dialect_resources: { builtin: { w: "0x0100000001" } }'), attribute("dense<1> : tensor<2xi8>")),
    ],
    ids=ascii,
)
def test_what_mlir_tells_apart_is_told_apart(one, other):
    assert len({None, reading(one), reading(other)}) == 3


def test_a_flag_that_mlir_22_lacks_is_discardable_in_a_dictionary():
    text = body('arith.extui %x {nonNeg} : i8 to i32  "arith.extui"(%x) <{nonNeg}> : (i8) -> i32')
    ops = Dialects.load().parse(text, "test.mlir").functions["f"].body.blocks[0].operations
    assert [op.has("nonNeg") for op in ops[:2]] == [False, True]
