"""What running vector and gpu ops on mlir-runner cannot show: undefined behaviour, poison, invalid IR and proofs."""

import subprocess

import pytest
from support.snippets import function, outcome, parsed

ROW = [1, 2, 3, 4]


def read(attributes):
    body = f"%r = vector.transfer_read %a[%b], %c {attributes} : m<4xi8>, v<2xi8>"
    return function("m<4xi8> index i8 v<2xi1>", body, "v<2xi8>")


EXTRACT = function("v<4xi8> index", "%r = vector.extract %a[%b] : i8 from v<4xi8>", "i8")
INSERT = function("v<2xi8> index i8", "%r = vector.insert %c, %a[%b] : i8 into v<2xi8>", "v<2xi8>")
LOAD = function("m<4xi8> index", "%r = vector.load %a[%b] : m<4xi8>, v<2xi8>", "v<2xi8>")
OUTER_READ = function("m<1x2xi8> index i8", "%r = vector.transfer_read %a[%b, %o], %c : m<1x2xi8>, v<2xi8>", "v<2xi8>")
INDEXED = "%a[%o] [%b], %c, %d : m<4xi8>, v<2xi8>, v<2xi1>, v<2xi8>"
SCATTER = function("m<4xi8> v<2xi8> v<2xi1> v<2xi8>", f"vector.scatter {INDEXED}")
GATHER = function("m<4xi8> v<2xi8> v<2xi1> v<2xi8>", f"%r = vector.gather {INDEXED} into v<2xi8>", "v<2xi8>")
MASKED_READ = function(
    "m<4xi8> i8 v<2xi1> v<2xi8>",
    "%r = vector.mask %c, %d { vector.transfer_read %a[%o], %b : m<4xi8>, v<2xi8> } : v<2xi1> -> v<2xi8>",
    "v<2xi8>",
)
SCALABLE = function("v<[2]xi8>", "%r = vector.scalable.extract %a[2] : v<2xi8> from v<[2]xi8>", "v<2xi8>")
OLD_SPELLINGS = function(
    "i8 i8 i32",
    """%s = vector.splat %a : v<3xi8>
    %t = vector.insertelement %b, %s[%o : index] : v<3xi8>
    %r = vector.extractelement %t[%c : i32] : v<3xi8>""",
    "i8",
)


def moved_matrix(load):
    body = f"""%m = gpu.subgroup_mma_load_matrix %b[%o, %o] {{{load}}} : m<2x4xi32> -> C<2x2xi32>
    gpu.subgroup_mma_store_matrix %m, %a[%o, %o] {{leadDimension = 2 : index}} : C<2x2xi32>, m<2x2xi32>"""
    return function("m<2x2xi32> m<2x4xi32>", body)


MATRICES = [[[0, 0], [0, 0]], [ROW, [5, 6, 7, 8]]]
RUNS = {
    "extract out of range": (EXTRACT, [ROW, 4], "poison"),
    "extract at poison": (EXTRACT, [ROW, "poison"], "poison"),
    "insert at -1": (INSERT, [[1, 2], -1, 9], ["poison", "poison"]),
    "insert over poison": (INSERT, [["poison", "poison"], 1, 9], ["poison", 9]),
    "load overruns": (LOAD, [ROW, 3], "undefined"),
    "read pads": (read(""), [ROW, 3, 9, [True, True]], [4, 9]),
    "read starts below 0": (read(""), [ROW, -1, 9, [True, True]], "undefined"),
    "false in_bounds": (read("{in_bounds = [true]}"), [ROW, 3, 9, [True, True]], "undefined"),
    "mask excuses in_bounds": (read(", %d {in_bounds = [true]}"), [ROW, 3, 9, [True, False]], [4, 9]),
    "mask does not excuse it": (read(", %d {in_bounds = [true]}"), [ROW, 3, 9, [False, True]], "undefined"),
    "poison mask": (read(", %d"), [ROW, 0, 9, [True, "poison"]], "undefined"),
    "outer index out of range": (OUTER_READ, [[[1, 2]], 1, 9], "undefined"),
    "passthru": (MASKED_READ, [ROW, 9, [False, True], [7, 8]], [7, 2]),
    "gather out of range": (GATHER, [ROW, [0, 4], [True, True], [7, 8]], "undefined"),
    "gather skips poison": (GATHER, [ROW, [1, "poison"], [True, False], [7, 8]], [2, 8]),
    "scatter twice": (SCATTER, [ROW, [1, 1], [True, True], [7, 8]], "undefined"),
    "scatter once": (SCATTER, [ROW, [1, 1], [False, True], [7, 8]], [1, 8, 3, 4]),
    "part beyond vscale": (SCALABLE, [[1, 2]], ["poison", "poison"]),
    "splat": (OLD_SPELLINGS, [1, 2, 2], 1),
    "insertelement": (OLD_SPELLINGS, [1, 2, 0], 2),
    "matrix by rows": (moved_matrix("leadDimension = 4 : index"), MATRICES, [[1, 2], [5, 6]]),
    "matrix transposed": (moved_matrix("leadDimension = 4 : index, transpose"), MATRICES, [[1, 5], [2, 6]]),
    "matrix of one row": (moved_matrix("leadDimension = 0 : index"), MATRICES, [[1, 2], [1, 2]]),
    "matrix by address": (moved_matrix("leadDimension = 3 : index"), MATRICES, [[1, 2], [4, 5]]),
    "matrix beyond its buffer": (moved_matrix("leadDimension = 7 : index"), MATRICES, "undefined"),
}


@pytest.mark.parametrize(("text", "arguments", "expected"), RUNS.values(), ids=RUNS)
def test_corner_case(text, arguments, expected):
    assert outcome(text, arguments) == expected


INVALID = [
    ("v<2xi8>", "%r = vector.extract %a[2] : i8 from v<2xi8>"),
    ("v<2xi8> v<2x2xi8>", "%r = vector.insert %a, %b[0, 0] : v<2xi8> into v<2x2xi8>"),
    ("v<2xi8>", "%r = vector.broadcast %a : v<2xi8> to v<4xi8>"),
    ("v<[1]xi8>", "%r = vector.broadcast %a : v<[1]xi8> to v<[4]xi8>"),
    ("v<2x3xi8>", "%r = vector.transpose %a, [1, 0] : v<2x3xi8> to v<2x3xi8>"),
    ("v<4xi8>", "%r = vector.shape_cast %a : v<4xi8> to v<[4]xi8>"),
    ("v<4xi8>", "%r = vector.bitcast %a : v<4xi8> to v<4xi16>"),
    ("v<2xi8>", "%r = vector.shuffle %a, %a [4] : v<2xi8>, v<2xi8>"),
    (
        "v<3xi8>",
        "%r = vector.extract_strided_slice %a {offsets = [2], sizes = [2], strides = [1]} : v<3xi8> to v<2xi8>",
    ),
    ("v<2xi8>", "%r = vector.reduction <maximumf>, %a : v<2xi8> into i8"),
    ("v<2x3xi8> v<2xi8>", "%r = vector.multi_reduction <add>, %a, %b [0] : v<2x3xi8> to v<2xi8>"),
    ("", "%r = vector.constant_mask [2] : v<[4]xi1>"),
    ("m<4xi8> i8 v<3xi1>", "%r = vector.transfer_read %a[%o], %b, %c : m<4xi8>, v<2xi8>"),
    (
        "m<4xi8> v<2xi8>",
        "vector.transfer_write %b, %a[%o] {permutation_map = affine_map<(i) -> (0)>} : v<2xi8>, m<4xi8>",
    ),
    ("m<4xi8,strided<[2]>>", "%r = vector.load %a[%o] : m<4xi8, strided<[2]>>, v<2xi8>"),
    ("v<2xi8> v<3xi1>", "%r = vector.mask %b { vector.reduction <add>, %a : v<2xi8> into i8 } : v<3xi1> -> i8"),
    ("v<2xi8> v<2xi1>", "%r = vector.mask %b { arith.addi %a, %a : v<2xi8> } : v<2xi1> -> v<2xi8>"),
    ("A<2x2xf16> C<2x2xf16>", "%r = gpu.subgroup_mma_compute %a, %a, %b : A<2x2xf16>, A<2x2xf16> -> C<2x2xf16>"),
]


@pytest.mark.parametrize(("arguments", "body"), INVALID)
def test_invalid_ir_is_rejected_here_and_by_mlir(arguments, body, mlir_opt):
    text = function(arguments, body)
    assert parsed(text)[1]
    assert subprocess.run([mlir_opt], input=text, capture_output=True, text=True).returncode == 1
