"""What mlir-runner cannot show of tensor and linalg: undefined behaviour, order, invalid IR, ops without a lowering."""

import re
import subprocess

import pytest
from support import snippets
from support.pairs import check_text
from support.snippets import outcome, parsed, run_as

ROW = [1, 2, 3, 4]
GRID = [[1, 2, 3], [4, 5, 6]]
SUM = "%v = arith.addi %acc, %x : i8"


def function(arguments, body, result=None):
    return re.sub(r"\bt<", "tensor<", snippets.function(arguments, body, result))


def generic(a, b, maps, iterators, body=SUM):
    """Over the loops i and k, from %a into %b. The body makes %v of %x and %acc."""
    loops = ", ".join("ik"[: len(iterators)])
    spelt = ", ".join(f"affine_map<({loops}) -> ({map})>" for map in maps)
    kinds = ", ".join({"p": '"parallel"', "r": '"reduction"'}[letter] for letter in iterators)
    op = f"""linalg.generic {{indexing_maps = [{spelt}], iterator_types = [{kinds}]}} ins(%a : {a}) outs(%b : {b}) {{
      ^bb0(%x: i8, %acc: i8):
        {body}
        linalg.yield %v : i8
      }}"""
    return function(f"{a} {b}", op) if b.startswith("m") else function(f"{a} {b}", f"%r = {op} -> {b}", b)


def converted(op, arguments, result, joint="to"):
    return function(arguments, f"%r = tensor.{op} : {arguments.split()[0]} {joint} {result}", result)


def in_one_buffer(read, written):
    """Adds two elements of %a to two others."""
    view = "m<2xi8, strided<[1], offset: ?>>"
    body = f"""%from = arith.constant {read} : index
      %to = arith.constant {written} : index
      %x = memref.subview %a[%from] [2] [1] : m<4xi8> to {view}
      %y = memref.subview %a[%to] [2] [1] : m<4xi8> to {view}
      linalg.add ins(%x, %y : {view}, {view}) outs(%y : {view})"""
    return function("m<4xi8>", body)


def packed(padding):
    op = f"%r = linalg.pack %a {padding} inner_dims_pos = [0] inner_tiles = [%c] into %b : t<?xi8> -> t<?x?xi8>"
    return function("t<?xi8> t<?x?xi8> index i8", op, "t<?x?xi8>")


EXTRACT = converted("extract_slice %a[%b] [%c] [%d]", "t<4xi8> index index index", "t<?xi8>")
INSERT = converted("insert_slice %a into %b[1] [%c] [%d]", "t<?xi8> t<4xi8> index index", "t<4xi8>", "into")
EXPAND = converted("expand_shape %a [[0, 1]] output_shape [%b, %c]", "t<?xi8> index index", "t<?x?xi8>", "into")
PAD = converted(
    "pad %a low[%b] high[0] { ^bb0(%i: index): %v = arith.divsi %c, %c : i8  tensor.yield %v : i8 }",
    "t<4xi8> index i8",
    "t<?xi8>",
)
RESHAPE = function("t<4xi8> t<2xi8>", "%r = tensor.reshape %a(%b) : (t<4xi8>, t<2xi8>) -> t<2x?xi8>", "t<2x?xi8>")
CONCAT = function(
    "t<?x?xi8> t<?x?xi8>", "%r = tensor.concat dim(0) %a, %b : (t<?x?xi8>, t<?x?xi8>) -> t<?x?xi8>", "t<?x?xi8>"
)
GATHER = function(
    "t<2x3xi8> t<2x1xi8>",
    "%r = tensor.gather %a[%b] gather_dims([1]) unique : (t<2x3xi8>, t<2x1xi8>) -> t<2x2xi8>",
    "t<2x2xi8>",
)
SCATTER = function(
    "t<2x1xi8> t<4xi8> t<2x1xi8>",
    "%r = tensor.scatter %a into %b[%c] scatter_dims([0]) unique : (t<2x1xi8>, t<4xi8>, t<2x1xi8>) -> t<4xi8>",
    "t<4xi8>",
)
UNPACK = function(
    "t<?x2xi8> t<?xi8>",
    "%r = linalg.unpack %a inner_dims_pos = [0] inner_tiles = [2] into %b : t<?x2xi8> -> t<?xi8>",
    "t<?xi8>",
)
EMPTY = function("index", "%r = tensor.empty(%a) : t<?xi8>", "t<?xi8>")
PADDED = packed("padding_value(%d : i8)")
SHIFTED = generic("t<?xi8>", "t<?xi8>", ["i + 1", "i"], "p")
HALVED = generic("t<?xi8>", "t<?xi8>", ["i floordiv 2", "i"], "p")
ONE_CELL_TWICE = function(
    "m<4xi8> i8",
    """%v = memref.reinterpret_cast %a to offset: [0], sizes: [2, 2], strides: [1, 1]
      : m<4xi8> to m<2x2xi8, strided<[1, 1]>>
    linalg.fill ins(%b : i8) outs(%v : m<2x2xi8, strided<[1, 1]>>)""",
)

OUTCOMES = [
    (EMPTY, [2], ["poison", "poison"]),
    (EMPTY, [-1], "undefined"),
    (EMPTY, ["poison"], "undefined"),
    (function("t<4xi8> index", "%r = tensor.extract %a[%b] : t<4xi8>", "i8"), [ROW, 4], "undefined"),
    (function("t<4xi8> index i8", "%r = tensor.insert %c into %a[%b] : t<4xi8>", "t<4xi8>"), [ROW, -1, 0], "undefined"),
    (function("t<4xi8> index", "%r = tensor.dim %a, %b : t<4xi8>", "index"), [ROW, 1], "undefined"),
    (converted("cast %a", "t<?xi8>", "t<3xi8>"), [ROW], "undefined"),
    (converted("bitcast %a", "t<1xf32>", "t<1xi32>"), [[1.0]], [0x3F800000]),
    (converted("collapse_shape %a []", "t<?xi8>", "t<i8>", "into"), [ROW], "undefined"),
    (EXTRACT, [ROW, 2, 3, 1], "undefined"),
    (EXTRACT, [ROW, 1, 3, -1], "undefined"),
    (EXTRACT, [ROW, 4, 2, -1], "undefined"),
    (EXTRACT, [ROW, 0, -1, 1], "undefined"),
    (EXTRACT, [ROW, 0, 5, 2**62], "undefined"),
    (EXTRACT, [ROW, 9, 0, 1], []),
    (EXTRACT, [ROW, 2, 2, 0], [3, 3]),
    (INSERT, [[8, 9], ROW, 3, 1], "undefined"),
    (INSERT, [[8, 9], ROW, 2, 0], [1, "poison", 3, 4]),
    (INSERT, [[8], ROW, 1, 0], [1, 8, 3, 4]),
    (EXPAND, [ROW, 3, 1], "undefined"),
    (EXPAND, [ROW, -2, -2], "undefined"),
    (RESHAPE, [ROW, [2, 3]], "undefined"),
    (RESHAPE, [ROW, [1, 2]], "undefined"),
    (PAD, [ROW, -1, 1], "undefined"),
    (PAD, [ROW, 1, 0], "undefined"),
    (PAD, [ROW, 0, 0], ROW),
    (CONCAT, [GRID, [ROW]], "undefined"),
    (GATHER, [GRID, [[2], [0]]], [[3, 6], [1, 4]]),
    (GATHER, [GRID, [[2], [2]]], "undefined"),
    (GATHER, [GRID, [[3], [0]]], "undefined"),
    (SCATTER, [[[8], [9]], ROW, [[3], [1]]], [1, 9, 3, 8]),
    (SCATTER, [[[8], [9]], ROW, [[1], [1]]], "undefined"),
    (PADDED, [ROW, GRID, 3, 9], [[1, 2, 3], [4, 9, 9]]),
    (PADDED, [ROW, GRID, 2, 9], "undefined"),
    (PADDED, [[1, 2, 3], GRID, 3, 9], "undefined"),
    (PADDED, [ROW * 2, GRID, 3, 9], "undefined"),
    (packed(""), [ROW, GRID, 3, 9], "undefined"),
    (UNPACK, [[[1, 2], [3, 4]], [0, 0]], "undefined"),
    (UNPACK, [[[1, 2]], ROW], "undefined"),
    (generic("t<?xi8>", "t<?xi8>", ["i", "i"], "p"), [ROW, [0]], "undefined"),
    (SHIFTED, [ROW, [0, 0, 0]], [2, 3, 4]),
    (SHIFTED, [ROW, ROW], "undefined"),
    (SHIFTED, [[], []], []),
    (HALVED, [[5, 7], ROW], [6, 7, 10, 11]),
    (HALVED, [[5], ROW], "undefined"),
    (
        generic("t<4xi8>", "t<4xi8>", ["i", "i"], "p", "%v = arith.divui %acc, %x : i8"),
        [[1, 1, 0, 1], ROW],
        "undefined",
    ),
    (generic("m<4xi8>", "m<i8>", ["i", ""], "p"), [ROW, 0], "race"),
    (in_one_buffer(0, 2), [ROW], [1, 2, 4, 6]),
    (in_one_buffer(1, 1), [ROW], [1, 4, 6, 4]),
    (in_one_buffer(0, 1), [ROW], "race"),
    (ONE_CELL_TWICE, [ROW, 9], "race"),
]


@pytest.mark.parametrize(("text", "arguments", "expected"), OUTCOMES, ids=range(len(OUTCOMES)))
def test_outcome(text, arguments, expected):
    assert outcome(text, arguments) == expected


def flags_used(side, text):
    return run_as(side, text).fastmath.flags_used


@pytest.mark.parametrize(
    ("body", "matters"),
    [
        (SUM, False),
        ("%v = arith.subi %acc, %x : i8", False),
        ("%w = arith.addi %x, %acc : i8  %v = arith.addi %w, %x : i8", False),
        ("%c = arith.cmpi slt, %x, %acc : i8  %v = arith.select %c, %x, %acc : i8", False),
        ("%v = arith.subi %x, %acc : i8", True),
        ("%v = arith.addi %acc, %x overflow<nsw> : i8", True),
        ("%w = arith.addi %x, %acc : i8  %v = arith.muli %w, %x : i8", True),
        ("%w = arith.addi %x, %acc : i8  %v = arith.addi %w, %acc : i8", True),
        ("%v = arith.addi %x, %x : i8", True),
    ],
)
def test_whether_the_order_of_a_reduction_matters(body, matters):
    assert ("order" in flags_used("source", generic("t<4xi8>", "t<i8>", ["i", ""], "r", body))) == matters


@pytest.mark.parametrize(("output", "collides"), [("i", True), ("i + k", True), ("i * 2 + k", False)])
def test_parallel_loops_that_write_one_element_have_no_order(output, collides):
    text = generic("t<2x2xi8>", "t<?xi8>", ["i, k", output], "pp")
    assert ("order" in flags_used("source", text)) == collides
    assert bool(run_as("target", text).fastmath.unordered) == collides


def test_a_memoized_map_is_the_one_in_force():
    maps = "affine_map<(i) -> (3 - i)>, affine_map<(i) -> (i)>"
    op = (
        f"%r = linalg.copy {{linalg.memoized_indexing_maps = [{maps}]}} ins(%a : t<4xi8>) outs(%a : t<4xi8>) -> t<4xi8>"
    )
    assert outcome(function("t<4xi8>", op, "t<4xi8>"), [ROW]) == ROW[::-1]


def named(op, inputs, output, result=None):
    types = inputs.split()
    operands = ", ".join(f"%{name}" for name in "bcd"[: len(types)])
    body = f"%r = linalg.{op} ins({operands} : {', '.join(types)}) outs(%a : {output}) -> {result or output}"
    return function(f"{output} {inputs}", body, result or output)


INVALID = [
    function("", "%r = tensor.empty() : t<?xi8>"),
    function("i8", "%r = tensor.from_elements %a : t<2xi8>"),
    function("t<4xi8>", "%r = tensor.extract %a[%o, %o] : t<4xi8>"),
    function("t<4xi8> t<1xi8>", "%r = tensor.reshape %a(%b) : (t<4xi8>, t<1xi8>) -> t<5xi8>"),
    function("t<1xi8>", "%r = tensor.concat dim(0) %a, %a : (t<1xi8>, t<1xi8>) -> t<3xi8>"),
    function("t<4xi8>", "tensor.parallel_insert_slice %a into %a[0] [4] [1] : t<4xi8> into t<4xi8>"),
    converted("cast %a", "t<4xi8>", "t<3xi8>"),
    converted("bitcast %a", "t<4xi8>", "t<4xf32>"),
    converted("extract_slice %a[1] [2] [3]", "t<4xi8>", "t<2xi8>"),
    converted("extract_slice %a[0] [2] [1]", "t<4xi8>", "t<?xi8>"),
    converted("extract_slice %a[0, 0] [2, 2] [1, 1]", "t<2x2xi8>", "t<2xi8>"),
    converted("collapse_shape %a [[1, 0]]", "t<2x2xi8>", "t<4xi8>", "into"),
    converted("collapse_shape %a [[0, 1]]", "t<2x2xi8>", "t<?xi8>", "into"),
    PAD.replace("%b]", "1]"),
    PADDED.replace("?x?", "?x3"),
    UNPACK.replace("?x", "3x"),
    generic("t<4xi8>", "t<3xi8>", ["i", "i"], "p"),
    generic("t<4xi8>", "t<4xi8>", ["i + 1", "i"], "p"),
    generic("t<4xi8>", "t<4xi8>", ["i", "i"], "pr"),
    generic("t<4xi8>", "m<4xi8>", ["i", "i"], "p"),
    generic("t<4xi16>", "t<4xi8>", ["i", "i"], "p"),
    generic("t<4xi8>", "t<4xi8>", ["i", "i"], "p", f"%i = linalg.index 1 : index  {SUM}"),
    named("copy", "t<4xi8>", "t<4xi8>", "t<?xi8>"),
    named("fill", "i16", "t<4xi8>"),
    named("matmul", "t<2x3xi8> t<2x3xi8>", "t<2x3xi8>"),
    function("t<2x3xi8>", "%r = linalg.transpose ins(%a : t<2x3xi8>) outs(%a : t<2x3xi8>) permutation = [1, 0]"),
]


@pytest.mark.parametrize("text", INVALID, ids=range(len(INVALID)))
def test_invalid_ir_is_rejected_here_and_by_mlir(text, mlir_opt):
    assert parsed(text)[1]
    assert subprocess.run([mlir_opt], input=text, capture_output=True, text=True).returncode == 1


def compiled(program, text, *flags):
    done = subprocess.run([program, *flags, "--mlir-print-op-generic"], input=text, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize(
    ("text", "arguments", "expected"),
    [
        (named("matmul_transpose_a", "t<2x1xi8> t<2x3xi8>", "t<1x3xi8>"), [[[0] * 3], [[1], [2]], GRID], [[9, 12, 15]]),
        (named("matmul_transpose_b", "t<1x3xi8> t<2x3xi8>", "t<1x2xi8>"), [[[0, 0]], [[1, 0, 2]], GRID], [[7, 16]]),
        (
            named("batch_matmul_transpose_a", "t<1x2x1xi8> t<1x2x3xi8>", "t<1x1x3xi8>"),
            [[[[0] * 3]], [[[1], [2]]], [GRID]],
            [[[9, 12, 15]]],
        ),
        (
            named("batch_matmul_transpose_b", "t<1x1x3xi8> t<1x2x3xi8>", "t<1x1x2xi8>"),
            [[[[0, 0]]], [[[1, 0, 2]]], [GRID]],
            [[[7, 16]]],
        ),
        (PADDED.replace("linalg", "tensor"), [ROW, GRID, 3, 9], [[1, 2, 3], [4, 9, 9]]),
        (UNPACK.replace("linalg", "tensor"), [[[1, 2], [3, 4]], [0] * 3], [1, 2, 3]),
        (
            function("t<2xi8>", "%r = linalg.map { math.absi } ins(%a : t<2xi8>) outs(%a : t<2xi8>)", "t<2xi8>"),
            [[-1, 2]],
            [1, 2],
        ),
    ],
    ids=range(7),
)
def test_the_ops_of_mlir_19(text, arguments, expected, mlir_opt_19):
    assert outcome(text, arguments) == expected
    for flags in ([], ["--linalg-generalize-named-ops"]):
        assert outcome(compiled(mlir_opt_19, text, *flags), arguments) == expected


def test_softmax_on_memrefs_is_that_on_tensors():
    def softmax(kind, arrow=""):
        return f"linalg.softmax dimension(0) ins(%a : {kind}<2x2xf32>) outs(%b : {kind}<2x2xf32>) {arrow}"

    given, type = [[[0.0, 1.0], [2.0, 1.0]], [[0.0, 0.0], [0.0, 0.0]]], "tensor<2x2xf32>"
    expected = outcome(function(f"{type} {type}", "%r = " + softmax("tensor", f"-> {type}"), type), given)
    stored = function(
        "m<2x2xf32> m<2x2xf32>", softmax("memref") + "\n%r = memref.cast %b : m<2x2xf32> to m<?x2xf32>", "m<?x2xf32>"
    )
    assert outcome(stored, given) == expected and expected[0][1] == 0.5


@pytest.mark.parametrize(
    ("encoding", "verdict"), [("1", "proved"), ('"fast"', "proved"), ("#my.tiled<4>", "unsupported")]
)
def test_only_an_encoding_that_is_a_label_is_followed(encoding, verdict):
    type = f"tensor<2xi8, {encoding}>"
    head = f"(%a: {type}, %b: {type}) -> {type}"
    sides = (("src", "%a, %b"), ("tgt", "%b, %a"))
    text = "".join(
        f"func.func @{name}{head} {{\n%r = arith.addi {x} : {type}\nreturn %r : {type}\n}}\n" for name, x in sides
    )
    assert check_text(text).verdict.value == verdict
