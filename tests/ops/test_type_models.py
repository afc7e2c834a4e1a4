"""A plug-in's types: one modelled as a builtin type, and a struct that has a vector among its fields."""

import json

import pytest
from support.command import as_json, mlir_verify, write
from support.pairs import pair_of
from support.proofs import provers_that_prove

PLUGIN = """
from verifier.ir import INDEX, FloatType, IntegerType, MemRefType, StructType, VectorType
from verifier.semantics import Scalar, Struct, op, type_model

type_model("!my.byte")(lambda type: IntegerType(8))
type_model("!my.real")(lambda type: FloatType("f32", 32))
type_model("!my.buffer")(lambda type: MemRefType((4,), IntegerType(8)))
type_model("!my.record")(lambda type: StructType((INDEX, IntegerType(8), VectorType((2,), IntegerType(8)))))


@op("my.add", operands="lhs, rhs")
def add(run, op, lhs, rhs):
    return Scalar(run.wrap(lhs.bits + rhs.bits, op.type), lhs.poison | rhs.poison)


@op("my.less", operands="lhs, rhs")
def less(run, op, lhs, rhs):
    return Scalar.of_truth(lhs.bits < rhs.bits, lhs.poison | rhs.poison)


@op("my.unwrap", operands="value")
def unwrap(run, op, value):
    return value


@op("my.get", operands="record", attributes=("at",))
def get(run, op, record):
    return record.fields[op.int("at")]


@op("my.set", operands="record, value", attributes=("at",))
def set_(run, op, record, value):
    return Struct(value if at == op.int("at") else old for at, old in enumerate(record.fields))
"""
R = "!my.record"
FIELDS = ("index", "i8", "vector<2xi8>")


def get(record, at):
    return f'"my.get"({record}) <{{at = {at}}}> : ({R}) -> {FIELDS[at]}'


def put(record, at, value):
    return f'"my.set"({record}, {value}) <{{at = {at}}}> : ({R}, {FIELDS[at]}) -> {R}'


def functions(signature, source, target):
    declaration = f"func.func private @see({R}) -> {R}\n"
    return declaration + f"func.func @src{signature} {{\n{source}\n}}\nfunc.func @tgt{signature} {{\n{target}\n}}"


@pytest.fixture(scope="module")
def plugin(tmp_path_factory):
    return write(tmp_path_factory.mktemp("plugin") / "my.py", PLUGIN)


@pytest.fixture
def check(plugin, tmp_path):
    return lambda *parts: as_json("check", write(tmp_path / "p.mlir", functions(*parts)), "--encoding", plugin).results[
        0
    ]


def test_a_modelled_integer_wraps_at_the_width_of_its_model(check):
    add = '"my.add"({}, %c) : (!my.byte, !my.byte) -> !my.byte'.format
    less = '%r = "my.less"({}) : (!my.byte, !my.byte) -> i1\nreturn %r : i1'.format
    source = f"%x = {add('%a')}\n%y = {add('%b')}\n{less('%x, %y')}"
    assert check("(%a: !my.byte, %b: !my.byte, %c: !my.byte) -> i1", source, less("%a, %b"))["kind"] == "wrong-value"


def test_elements_have_the_sort_of_their_model(check):
    value = '%e = tensor.extract %t[] : tensor<!my.real>\n%x = "my.unwrap"(%e) : (!my.real) -> f32\n'
    result = check(
        "(%t: tensor<!my.real>) -> f32", value + "return %x : f32", value + "%y = arith.negf %x : f32\nreturn %y : f32"
    )
    assert result["kind"] == "wrong-value"
    assert isinstance(result["counterexample"]["inputs"][0]["value"], float | str)


def test_a_type_that_is_modelled_as_a_memref_is_memory(check):
    start = '%m = "my.unwrap"(%b) : (!my.buffer) -> memref<4xi8>\n'
    result = check(
        "(%b: !my.buffer, %i: index, %x: i8)", start + "memref.store %x, %m[%i] : memref<4xi8>\nreturn", "return"
    )
    assert result["kind"] == "wrong-memory"


def counting(step):
    """Adds `step` to the record's index in each iteration."""
    return f"""%c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %r = scf.for %i = %c0 to %n step %c1 iter_args(%s = %a) -> {R} {{
      %old = {get("%s", 0)}
      %new = arith.addi %old, {step} : index
      %t = {put("%s", 0, "%new")}
      scf.yield %t : {R}
    }}
    return %r : {R}"""


COUNTED = f"""%c0 = arith.constant 0 : index
    %trips = arith.maxsi %n, %c0 : index
    %old = {get("%a", 0)}
    %new = arith.addi %old, %trips : index
    %r = {put("%a", 0, "%new")}
    return %r : {R}"""
# The byte changes only once the index has, so a summary must look again at what seemed to stay.
LATE = f"""%c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c99 = arith.constant 99999 : index
    %start = {put("%a", 0, "%c0")}
    %r = scf.for %i = %c0 to %n step %c1 iter_args(%s = %start) -> {R} {{
      %old = {get("%s", 0)}
      %new = arith.addi %old, %c1 : index
      %late = arith.cmpi eq, %old, %c99 : index
      %zero = arith.constant 0 : i8
      %cleared = {put("%s", 1, "%zero")}
      %u = arith.select %late, %cleared, %s : {R}
      %t = {put("%u", 0, "%new")}
      scf.yield %t : {R}
    }}
    %byte = {get("%r", 1)}
    return %byte : i8"""


def test_a_loop_carries_a_struct(check):
    signature = f"(%a: {R}, %n: index) -> {R}"
    assert check(signature, counting("%c1"), COUNTED)["verdict"] == "proved"
    assert check(signature, counting("%i"), COUNTED)["verdict"] == "refuted"


def test_no_prover_takes_a_part_that_changes_late_for_unchanged(plugin):
    text = functions(f"(%a: {R}, %n: index) -> i8", LATE, f"%byte = {get('%a', 1)}\nreturn %byte : i8")
    assert provers_that_prove(pair_of(text, (str(plugin),)), encodings=(str(plugin),)) == []


def test_each_part_has_its_own_poison(check):
    spoilt = f"%p = ub.poison : i8\n%r = {put('%a', 1, '%p')}\nreturn %r : {R}"
    signature, whole = f"(%a: {R}) -> {R}", f"return %a : {R}"
    assert check(signature, spoilt, whole)["verdict"] == "proved"
    assert check(signature, whole, spoilt)["kind"] == "more-poison"
    assert check(signature, spoilt, f"%r = ub.poison : {R}\nreturn %r : {R}")["kind"] == "more-poison"


def test_a_call_sees_every_part_of_a_struct_in_memory(check):
    def passing(lane):
        return f"""%a = memref.load %m[%i] : memref<?x{R}>
        %v = {get("%a", 2)}
        %w = vector.shuffle %v, %v [0, {lane}] : vector<2xi8>, vector<2xi8>
        %b = {put("%a", 2, "%w")}
        %r = func.call @see(%b) : ({R}) -> {R}
        memref.store %r, %m[%i] : memref<?x{R}>
        return"""

    signature = f"(%m: memref<?x{R}>, %i: index)"
    assert check(signature, passing(1), passing(3))["verdict"] == "proved"
    result = check(signature, passing(1), passing(2))
    assert result["kind"] == "wrong-effects"
    _, _, lanes = result["counterexample"]["inputs"][0]["value"][0]
    assert lanes[0] != lanes[1]


def test_a_struct_is_read_and_printed_as_a_list(plugin, tmp_path):
    file = write(tmp_path / "p.mlir", functions(f"(%a: {R}, %n: index) -> {R}", counting("%c1"), COUNTED))

    def run(record):
        return mlir_verify("run", file, "--function", "src", "--encoding", plugin, "--args", json.dumps([record, 300]))

    assert "[301, poison, [2, -3]]" in run([1, "poison", [2, -3]]).out.replace('"', "")
    assert "is a list of 2" in run([1, 2, [3]]).err
