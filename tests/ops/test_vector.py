"""What running vector and gpu ops on mlir-runner cannot show: undefined behaviour, poison, invalid IR and proofs."""

import subprocess

import pytest
from support.command import as_json, write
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


def test_a_chain_of_inserts_keeps_the_last_part_and_its_earlier_versions():
    def put(value, dest, offset):
        where = f"{{offsets = [{offset}], strides = [1]}}"
        return f"vector.insert_strided_slice {value}, {dest} {where} : v<2xi8> into v<6xi8>"

    steps = [f"%v0 = {put('%b', '%a', 0)}", f"%v1 = {put('%b', '%v0', 4)}"]
    steps += [f"%v{k + 1} = {put('%c', f'%v{k}', 0)}" for k in range(1, 1500)]
    steps += [f"%w = {put('%b', '%v1500', 1)}", "%r = vector.shuffle %v0, %w [0, 4, 6, 7, 8, 9, 10] : v<6xi8>, v<6xi8>"]
    text = function("v<6xi8> v<2xi8> v<2xi8>", "\n".join(steps), "v<7xi8>")
    assert outcome(text, [[0] * 6, [1, 2], [3, 4]]) == [1, 0, 3, 1, 2, 0, 1]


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


def pair(arguments, result, source, target):
    return function(arguments, source, result), function(arguments, target, result)


MAPS = "affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>"


def matrix_product(flag):
    whole, rows = "m<2x2xf16>, v<2x2xf16>", "leadDimension = 2 : index"
    source = f"""%x = vector.load %a[%o, %o] : {whole}
    %y = vector.load %b[%o, %o] : {whole}
    %z = vector.broadcast %c : f16 to v<2x2xf16>
    %s = vector.contract {{indexing_maps = [{MAPS}], iterator_types = ["parallel", "parallel", "reduction"]}}
      %x, %y, %z : v<2x2xf16>, v<2x2xf16> into v<2x2xf16>
    vector.store %s, %a[%o, %o] : {whole}"""
    target = f"""%x = gpu.subgroup_mma_load_matrix %a[%o, %o] {{{rows}}} : m<2x2xf16> -> A<2x2xf16>
    %y = gpu.subgroup_mma_load_matrix %b[%o, %o] {{{rows}{flag}}} : m<2x2xf16> -> B<2x2xf16>
    %z = gpu.subgroup_mma_constant_matrix %c : C<2x2xf16>
    %s = gpu.subgroup_mma_compute %x, %y, %z : A<2x2xf16>, B<2x2xf16> -> C<2x2xf16>
    gpu.subgroup_mma_store_matrix %s, %a[%o, %o] {{{rows}}} : C<2x2xf16>, m<2x2xf16>"""
    return pair("m<2x2xf16> m<2x2xf16> f16", None, source, target)


def scalable_mask(bound):
    source = "%r = vector.constant_mask [4] : v<[4]xi1>"
    start = "%s = vector.vscale\n%n = arith.constant 4 : index\n%all = arith.muli %s, %n : index"
    return pair("", "v<[4]xi1>", source, f"{start}\n%r = vector.create_mask {bound} : v<[4]xi1>")


def unmasked_load(shape, indices):
    source = f"%r = vector.maskedload %a[{indices}], %c, %d : m<{shape}>, v<2xi1>, v<2xi8> into v<2xi8>"
    target = f"%x = vector.load %a[{indices}] : m<{shape}>, v<2xi8>\n%r = arith.select %c, %x, %d : v<2xi1>, v<2xi8>"
    return pair(f"m<{shape}> index v<2xi1> v<2xi8>", "v<2xi8>", source, target)


def printed(value):
    return pair("i8 i8", None, "vector.print %a : i8", f"%r = arith.addi {value}, %a : i8\nvector.print %r : i8")


PAIRS = {
    "mma is contract": (matrix_product(""), "proved"),
    "mma of a transpose is not": (matrix_product(", transpose"), "refuted"),
    "mask for every vscale": (scalable_mask("%all"), "proved"),
    "mask for vscale 1 alone": (scalable_mask("%n"), "refuted"),
    "mask dropped inside the buffer": (unmasked_load("2xi8", "%o"), "proved"),
    "mask dropped at its end": (unmasked_load("2xi8", "%b"), "refuted"),
    "another value printed": (printed("%b"), "refuted"),
}
LEFT_OPEN = {
    "a load that runs into the next row": pair(
        "m<2x2xi8>",
        "v<4xi8>",
        "%x = vector.load %a[%o, %o] : m<2x2xi8>, v<2x2xi8>\n%r = vector.shape_cast %x : v<2x2xi8> to v<4xi8>",
        "%r = vector.load %a[%o, %o] : m<2x2xi8>, v<4xi8>",
    ),
    "a position out of range": pair(
        "m<2xi8> index",
        "i8",
        "%x = vector.load %a[%o] : m<2xi8>, v<2xi8>\n%r = vector.extract %x[%b] : i8 from v<2xi8>",
        "%r = memref.load %a[%b] : m<2xi8>",
    ),
    "no dimension to reduce": pair(
        "v<2xi8> v<2xi8>",
        "v<2xi8>",
        "%r = vector.multi_reduction <add>, %a, %b [] : v<2xi8> to v<2xi8>",
        "%r = vector.broadcast %a : v<2xi8> to v<2xi8>",
    ),
}


def verdict(texts, folder, seconds):
    files = [write(folder / name, text) for name, text in zip(("before.mlir", "after.mlir"), texts, strict=True)]
    return as_json("check", "--timeout", seconds, *files).verdicts["f"]


@pytest.mark.parametrize(("texts", "expected"), PAIRS.values(), ids=PAIRS)
def test_pair(texts, expected, tmp_path):
    assert verdict(texts, tmp_path, 60) == expected


@pytest.mark.parametrize("texts", LEFT_OPEN.values(), ids=LEFT_OPEN)
def test_what_mlir_leaves_open_is_neither_proved_nor_refuted(texts, tmp_path):
    assert verdict(texts, tmp_path, 2) in ("unknown", "bounded")
