"""What running scf, cf, affine, memref and bufferization cannot show: undefined behaviour, poison and invalid IR."""

import subprocess

import pytest
from support.snippets import function, outcome, parsed, run_as

from verifier.errors import Unsupported
from verifier.ir import parse_type
from verifier.semantics import strided_layout

ROW = [1, 2, 3, 4]
LARGEST = 2**63 - 1
ONE = "%one = arith.constant 1 : index\n"
VIEW = "m<?xi8, strided<[?], offset: ?>>"


def counted(keyword):
    body = f"%r = scf.for {keyword} %i = %a to %b step %c iter_args(%x = %a) -> i8 : i8 {{ scf.yield %i : i8 }}"
    return function("i8 i8 i8", body, "i8")


def applied(expr):
    return function("index index", f"%r = affine.apply affine_map<(i)[n] -> ({expr})>(%a)[%b]", "index")


def in_two_threads(body):
    return function("m<2xi8> i8", f"scf.forall (%i) in (2) {{\n{body}\n}}")


def atomic(kind):
    return f"%{kind} = memref.atomic_rmw {kind} %b, %a[%o] : (i8, m<2xi8>) -> i8\n"


def reduction(combiner):
    body = f"""{ONE}%r = scf.parallel (%i) = (%o) to (%a) step (%one) init (%o) -> index {{
      scf.reduce(%i : index) {{
      ^bb0(%x: index, %y: index):
        %z = {combiner} : index
        scf.reduce.return %z : index
      }}
    }}"""
    return function("index", body, "index")


def allocated(how, then):
    return function("", f"%m = memref.{how}() : m<2xi8>\n{then}\n%r = memref.load %m[%o] : m<2xi8>", "i8")


def copied_within():
    body = """
    %p = memref.subview %a[%b] [2] [1] : m<4xi8> to m<2xi8, strided<[1], offset: ?>>
    %q = memref.subview %a[%c] [2] [1] : m<4xi8> to m<2xi8, strided<[1], offset: ?>>
    memref.copy %p, %q : m<2xi8, strided<[1], offset: ?>> to m<2xi8, strided<[1], offset: ?>>"""
    return function("m<4xi8> index index", body)


def strided_then(use):
    return function("m<4xi8> index index", f"%v = memref.subview %a[%b] [%c] [%c] : m<4xi8> to {VIEW}\n{use}")


INSERTS = function(
    "tensor<4xi8> tensor<2xi8> index",
    """%r = scf.forall (%i) in (2) shared_outs(%out = %a) -> tensor<4xi8> {
      %at = arith.muli %i, %c : index
      scf.forall.in_parallel { tensor.parallel_insert_slice %b into %out[%at] [2] [1] : tensor<2xi8> into tensor<4xi8> }
    }""",
    "tensor<4xi8>",
)
ESCAPING_ALLOCA = function(
    "m<i8>",
    """%m = memref.alloca_scope -> m<i8> {
      %s = memref.alloca() : m<i8>
      memref.alloca_scope.return %s : m<i8>
    }
    memref.copy %a, %m : m<i8> to m<i8>""",
)
GAPS = function(
    "m<2x2xi8> index",
    """%v = memref.subview %a[0, 0] [2, %b] [1, 1] : m<2x2xi8> to m<2x?xi8, strided<[2, 1]>>
    %w = memref.collapse_shape %v [[0, 1]] : m<2x?xi8, strided<[2, 1]>> into m<?xi8, strided<[?]>>
    %r = memref.dim %w, %o : m<?xi8, strided<[?]>>""",
    "index",
)
REINTERPRETED = function(
    "m<4xi8> index",
    """%v = memref.reinterpret_cast %a to offset: [%b], sizes: [], strides: []
      : m<4xi8> to m<i8, strided<[], offset: ?>>
    %r = memref.load %v[] : m<i8, strided<[], offset: ?>>""",
    "i8",
)
CONSTANT_WRITTEN = "memref.global constant @g : memref<i8> = dense<1>\n" + function(
    "i8", "%g = memref.get_global @g : m<i8>\nmemref.store %a, %g[] : m<i8>"
)
THERE_AND_BACK = function(
    "m<1xi8> i8",
    """%t = bufferization.to_tensor %a : m<1xi8>
    %m = bufferization.to_memref %t : m<1xi8>
    memref.store %b, %m[%o] : m<1xi8>""",
)
DELINEARIZED = function("index index", "%q, %r = affine.delinearize_index %a into (4, %b) : index, index", "index")
DISJOINT = function("index index", "%r = affine.linearize_index disjoint [%a, %b] by (4) : index", "index")
FREE = "memref.dealloc %m : m<2xi8>"
RUNS = {
    "a step of zero, with no trips": (counted(""), [5, 0, 0], "undefined"),
    "a negative step": (counted(""), [0, 5, -1], "undefined"),
    "the last increment just fits": (counted(""), [107, 126, 10], 117),
    "the last increment overflows": (counted(""), [108, 126, 10], "undefined"),
    "no increment, no overflow": (counted(""), [127, 127, 100], 127),
    "an unsigned loop passes the sign bit": (counted("unsigned"), [120, -120, 10], -126),
    "an unsigned increment overflows": (counted("unsigned"), [-10, -1, 10], "undefined"),
    "a poison bound": (counted(""), [0, "poison", 1], "undefined"),
    "a poison condition": (function("i1", "scf.if %a { }"), ["poison"], "undefined"),
    "a poison branch": (function("i1", "cf.cond_br %a, ^end, ^end\n^end:"), ["poison"], "undefined"),
    "a failed assertion": (function("i1", 'cf.assert %a, "no"'), [False], "aborted"),
    "an endless loop": (function("i1", "scf.while : () -> () { scf.condition(%a) } do { scf.yield }"), [True], "spins"),
    "a switch sees all 64 bits": (
        function(
            "index",
            "%r = scf.index_switch %a -> index case 1 { scf.yield %o : index } default { scf.yield %a : index }",
            "index",
        ),
        [2**32 + 1],
        2**32 + 1,
    ),
    "inserts apart": (INSERTS, [ROW, [8, 9], 2], [8, 9, 8, 9]),
    "inserts that meet": (INSERTS, [ROW, [8, 9], 1], [8, "poison", 9, 4]),
    "an insert out of range": (INSERTS, [ROW, [8, 9], 3], "undefined"),
    "stores that race": (in_two_threads("memref.store %b, %a[%o] : m<2xi8>"), [[0, 0], 1], "race"),
    "atomics do not race": (in_two_threads(atomic("addi")), [[0, 0], 3], [6, 0]),
    "an affine divisor of zero": (applied("i mod n"), [1, 0], "undefined"),
    "a negative affine divisor": (applied("i floordiv n"), [1, -2], "undefined"),
    "a poison affine divisor": (applied("i ceildiv n"), [1, "poison"], "undefined"),
    "a poison affine operand": (applied("i + n"), ["poison", 1], "poison"),
    "an unused poison operand": (applied("n"), ["poison", 1], 1),
    "an affine result overflows": (applied("i + n"), [LARGEST, 1], "poison"),
    "an affine dividend overflows": (applied("(i + n) floordiv 4"), [LARGEST, 1], "poison"),
    "an affine product overflows": (applied("i * 2 - n"), [2**62, 1], "poison"),
    "a linearized term overflows": (DISJOINT.replace("disjoint", ""), [2**61, -1], "poison"),
    "a basis of zero": (DELINEARIZED, [1, 0], "undefined"),
    "beyond the outer bound": (DELINEARIZED, [8, 2], "assumed away"),
    "digits that are not disjoint": (DISJOINT, [1, 4], "poison"),
    "a vector out of range": (
        function("m<4xi8>", "%v = affine.vector_load %a[3] : m<4xi8>, v<2xi8>"),
        [ROW],
        "undefined",
    ),
    "fresh memory": (allocated("alloc", ""), [], "poison"),
    "use after free": (allocated("alloc", FREE), [], "undefined"),
    "freeing the stack": (function("", f"%m = memref.alloca() : m<2xi8>\n{FREE}"), [], "undefined"),
    "use after the scope": (ESCAPING_ALLOCA, [1], "undefined"),
    "a negative size": (function("index", "%m = memref.alloc(%a) : m<?xi8>"), [-1], "undefined"),
    "no such dimension": (function("m<4xi8> index", "%n = memref.dim %a, %b : m<4xi8>"), [ROW, 1], "undefined"),
    "a copy between halves": (copied_within(), [ROW, 0, 2], [1, 2, 1, 2]),
    "a copy that overlaps": (copied_within(), [ROW, 0, 1], "undefined"),
    "a copy onto itself": (copied_within(), [ROW, 1, 1], ROW),
    "a copy of another size": (
        function("m<4xi8> m<?xi8>", "memref.copy %a, %b : m<4xi8> to m<?xi8>"),
        [ROW, [1]],
        "undefined",
    ),
    "a subview out of range": (strided_then(""), [ROW, 2, 2], "undefined"),
    "an empty subview far away": (strided_then(""), [ROW, 9, 0], ROW),
    "a cast that holds": (strided_then(f"%w = memref.cast %v : {VIEW} to m<1xi8>"), [ROW, 0, 1], ROW),
    "a cast to the wrong size": (strided_then(f"%w = memref.cast %v : {VIEW} to m<2xi8>"), [ROW, 0, 1], "undefined"),
    "a cast to the wrong offset": (strided_then(f"%w = memref.cast %v : {VIEW} to m<1xi8>"), [ROW, 1, 1], "undefined"),
    "a cast to the wrong stride": (strided_then(f"%w = memref.cast %v : {VIEW} to m<2xi8>"), [ROW, 0, 2], "undefined"),
    "a collapse without gaps": (GAPS, [[[1, 2], [3, 4]], 2], 4),
    "a collapse over gaps": (GAPS, [[[1, 2], [3, 4]], 1], "undefined"),
    "an address inside the buffer": (REINTERPRETED, [ROW, 3], 4),
    "an address outside the buffer": (REINTERPRETED, [ROW, 4], "undefined"),
    "objects that are not distinct": (
        function("m<i8>", "%p, %q = memref.distinct_objects %a, %a : m<i8>, m<i8>\n%v = memref.load %p[] : m<i8>"),
        [1],
        "undefined",
    ),
    "writing a constant global": (CONSTANT_WRITTEN, [1], "undefined"),
    "to a tensor and back, in MLIR 19's words": (THERE_AND_BACK, [[1], 7], [7]),
}


@pytest.mark.parametrize(("text", "arguments", "expected"), RUNS.values(), ids=RUNS)
def test_corner_case(text, arguments, expected):
    assert outcome(text, arguments) == expected


@pytest.mark.parametrize(
    ("address", "layout"),
    [("(i + j * 3) * 2 + 1", "strided<[2, 6], offset: 1>"), ("i * s * 4 + j + s", "strided<[?, 1], offset: ?>")],
)
def test_a_linear_layout_has_strides(address, layout):
    assert str(strided_layout(parse_type(f"memref<4x4xi8, affine_map<(i, j)[s] -> ({address})>>"))) == layout


def test_a_tiled_layout_has_none():
    with pytest.raises(Unsupported, match="not given by strides"):
        strided_layout(parse_type("memref<4x4xi8, affine_map<(i, j) -> (i floordiv 2 + j * 2)>>"))


@pytest.mark.parametrize(
    "text",
    [
        reduction("arith.subi %x, %y"),
        reduction("arith.addi %x, %x"),
        reduction("arith.addi %x, %y overflow<nsw>"),
        in_two_threads(atomic("assign")),
        in_two_threads(atomic("addi") + atomic("maxs")),
        in_two_threads(atomic("addi") + "%sum = arith.addi %addi, %b : i8"),
    ],
)
def test_an_open_order_is_recorded_for_its_op(text):
    assert "order" in run_as("source", text).fastmath.flags_used
    assert run_as("target", text).fastmath.unordered


@pytest.mark.parametrize("text", [reduction("arith.maxsi %y, %x"), in_two_threads(atomic("addi"))])
def test_what_commutes_has_no_order(text):
    assert not run_as("target", text).fastmath.flags_used


def test_a_counter_is_a_symbol_inside_another_scope(mlir_opt):
    body = '%r = affine.load %a[symbol(%i)] : m<4xi8>\n"test.return"() : () -> ()'
    scope = f'"test.affine_scope"() ({{ {body} }}) : () -> ()'
    text = function("m<4xi8>", f"affine.for %i = 0 to 4 {{ {scope} }}")
    assert not parsed(text)[1]
    assert subprocess.run([mlir_opt], input=text, capture_output=True, text=True).returncode == 0


INVALID = [
    ("i1", "%r = scf.if %a -> index { scf.yield %o : index }"),
    ("i8", "%r = scf.for %i = %o to %o step %o iter_args(%x = %o) -> index { scf.yield %a : i8 }"),
    ("f32", "scf.for %i = %a to %a step %a : f32 { }"),
    ("i1", "scf.while : () -> () { scf.condition(%a) %o : index } do { scf.yield }"),
    ("", "scf.index_switch %o case 1 { scf.yield } case 1 { scf.yield } default { }"),
    ("i8", "%r = scf.execute_region -> index { scf.yield %a : i8 }"),
    ("index", "%r = scf.parallel (%i) = (%o) to (%a) step (%a) init (%o) -> index { }"),
    ("", "scf.forall (%i) in (2) { } {mapping = [#gpu.thread<x>, #gpu.thread<y>]}"),
    (
        "tensor<1xi8>",
        "scf.forall (%i) in (2) { scf.forall.in_parallel {"
        " tensor.parallel_insert_slice %a into %a[0] [1] [1] : tensor<1xi8> into tensor<1xi8> } }",
    ),
    ("i8", "cf.switch %a : i8, [default: ^end, 1: ^end(%a : i8)]\n^end:"),
    ("", "%r = affine.apply affine_map<() -> (1, 2)>()"),
    ("m<4xi8>", "%r = affine.load %a[0, 0] : m<4xi8>"),
    ("m<4xi8>", "scf.for %i = %o to %o step %o { %r = affine.load %a[%i] : m<4xi8> }"),
    ("", "affine.for %i = 0 to 4 { affine.for %j = 0 to %i { } }"),
    ("", "affine.for %i = 0 to 4 { %r = affine.apply affine_map<()[n] -> (n)>()[%i] }"),
    ("", "%r:3 = affine.delinearize_index %o into (2) : index, index, index"),
    ("i8", '%r = affine.parallel (%i) = (0) to (2) reduce ("addf") -> i8 { affine.yield %a : i8 }'),
    ("", "%r = memref.alloc() : m<?xi8>"),
    ("m<4xi8>", "%r = memref.load %a[] : m<4xi8>"),
    ("m<4xi8>", "%r = memref.cast %a : m<4xi8> to m<4xi8, strided<[2]>>"),
    ("m<4xi8>", "%r = memref.subview %a[1] [2] [1] : m<4xi8> to m<2xi8>"),
    ("m<4xi8>", "%r = memref.subview %a[0] [2] [2] : m<4xi8> to m<2xi8, strided<[?]>>"),
    ("m<4xi8>", "%r = memref.reinterpret_cast %a to offset: [0], sizes: [%o], strides: [1] : m<4xi8> to m<4xi8>"),
    ("m<4xi8>", "%r = memref.reinterpret_cast %a to offset: [0], sizes: [-1], strides: [1] : m<4xi8> to m<?xi8>"),
    ("m<2x3xi8>", "%r = memref.transpose %a (i, j) -> (j, i) : m<2x3xi8> to m<3x2xi8>"),
    (
        "m<2x2xi8,strided<[3,1]>>",
        "%r = memref.collapse_shape %a [[0, 1]] : m<2x2xi8, strided<[3, 1]>> into m<4xi8, strided<[1]>>",
    ),
    ("m<4xi8>", "%r = memref.expand_shape %a [[0, 1]] output_shape [2, 2] : m<4xi8> into m<2x2xi8, strided<[2, 1]>>"),
    ("", "%r = memref.get_global @nowhere : m<i8>"),
    ("m<i8> i8", "%r = memref.atomic_rmw addf %b, %a[] : (i8, m<i8>) -> i8"),
    ("tensor<?xi8>", "%r = bufferization.to_buffer %a : tensor<?xi8> to m<4xi8>"),
    ("tensor<i8> m<i8>", "bufferization.materialize_in_destination %a in %b : (tensor<i8>, m<i8>) -> ()"),
]


@pytest.mark.parametrize(("arguments", "body"), INVALID)
def test_invalid_ir_is_rejected_here_and_by_mlir(arguments, body, mlir_opt):
    text = function(arguments, body)
    assert parsed(text)[1]
    assert subprocess.run([mlir_opt], input=text, capture_output=True, text=True).returncode == 1
