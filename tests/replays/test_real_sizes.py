"""Replays on arrays agree with the interpreter, refute gross faults, and refute nothing that rounding explains."""

import random

import pytest
from support.pairs import STEADY, check_text, pair_of

from verifier.explaining.sides import explain
from verifier.options import Options
from verifier.proving.counterexamples.arrays.evaluation import evaluate
from verifier.proving.counterexamples.arrays.reductions import padded
from verifier.proving.counterexamples.arrays.runs import ArrayRuns
from verifier.proving.counterexamples.sparse_inputs import FIRST, LATER, SparseSearch
from verifier.proving.inquiry import Inquiry
from verifier.reporting.narrative import show
from verifier.results import Kind, Verdict, Witness
from verifier.semantics import positions
from verifier.semantics.concrete import zeros
from verifier.semantics.unrolling import Unroller
from verifier.smt import Solver
from verifier.terms import INT
from verifier.terms.clock import metered

OPTIONS = Options(**STEADY)
MAPS = """
#id = affine_map<(i, j) -> (i, j)>
#row = affine_map<(i, j) -> (i)>
"""


def pair_text(arguments, result, source, target):
    functions = (
        f"func.func @{name}({arguments}) -> {result} {{\n{body}\nreturn %r : {result}\n}}\n"
        for name, body in (("src", source), ("tgt", target))
    )
    return MAPS + "".join(functions)


def on_arrays(text):
    """The search by itself."""
    with metered(20):
        return SparseSearch(Inquiry(pair_of(text), OPTIONS, Solver(OPTIONS))).first((*FIRST, *LATER))


def rows(body, start, shape="3x7", type="f32", name="%r", of="%x"):
    """A reduction of each row, whose payload makes %s from the element %a and the accumulator %o."""
    result = f"tensor<{shape.partition('x')[0]}x{type}>"
    return f"""{name}_start = arith.constant dense<{start}> : {result}
    {name} = linalg.generic {{indexing_maps = [#id, #row], iterator_types = ["parallel", "reduction"]}}
        ins({of} : tensor<{shape}x{type}>) outs({name}_start : {result}) {{
    ^bb0(%a: {type}, %o: {type}):
      {body}
      linalg.yield %s : {type}
    }} -> {result}"""


def matmul(m, k, n, type="f32", name="%r", left="%x", right="%w"):
    a, b, c = (f"tensor<{p}x{q}x{type}>" for p, q in ((m, k), (k, n), (m, n)))
    return f"""{name}_start = arith.constant dense<{"0.0" if "f" in type else 0}> : {c}
    {name} = linalg.matmul ins({left}, {right} : {a}, {b}) outs({name}_start : {c}) -> {c}\n"""


X, ROWS = "%x: tensor<3x7xf32>", "tensor<3xf32>"
PROGRAMS = {
    **{
        f"matmul of {type}": (
            f"%x: tensor<3x7x{type}>, %w: tensor<7x2x{type}>",
            f"tensor<3x2x{type}>",
            matmul(3, 7, 2, type),
        )
        for type in ("f32", "f16", "f64", "i8", "i64")
    },
    **{
        name: (X, ROWS, rows(f"%s = arith.{name} %o, %a : f32", start))
        for name, start in (("maximumf", "0xFF800000"), ("minnumf", "0x7FC00000"), ("mulf", "1.0"), ("subf", "2.0"))
    },
    "softmax": (
        X,
        "tensor<3x7xf32>",
        "%r = linalg.softmax dimension(1) ins(%x : tensor<3x7xf32>) outs(%x : tensor<3x7xf32>) -> tensor<3x7xf32>",
    ),
    "strided convolution": (
        "%x: tensor<1x2x5x5xf32>, %w: tensor<3x2x3x3xf32>, %y: tensor<1x3x2x2xf32>",
        "tensor<1x3x2x2xf32>",
        """%r = linalg.conv_2d_nchw_fchw {strides = dense<2> : vector<2xi64>}
        ins(%x, %w : tensor<1x2x5x5xf32>, tensor<3x2x3x3xf32>) outs(%y : tensor<1x3x2x2xf32>) -> tensor<1x3x2x2xf32>""",
    ),
    "triangular loops with a guard": (
        f"{X}, %y: {ROWS}",
        ROWS,
        f"""%r = affine.for %i = 0 to 3 iter_args(%t = %y) -> {ROWS} {{
          %first = tensor.extract %y[%i] : {ROWS}
          %sum = affine.for %j = 0 to affine_map<(i) -> (2 * i + 2)>(%i) iter_args(%o = %first) -> f32 {{
            %a = tensor.extract %x[%i, %j] : tensor<3x7xf32>
            %skip = arith.cmpi eq, %i, %j : index
            %more = arith.addf %o, %a : f32
            %s = arith.select %skip, %o, %more : f32
            affine.yield %s : f32
          }}
          %u = tensor.insert %sum into %t[%i] : {ROWS}
          affine.yield %u : {ROWS}
        }}""",
    ),
    "a recurrence without a closed form": (
        "%x: tensor<6xf32>",
        "tensor<6xf32>",
        """%r = affine.for %i = 1 to 6 iter_args(%t = %x) -> tensor<6xf32> {
          %j = affine.apply affine_map<(i) -> (i - 1)>(%i)
          %a = tensor.extract %t[%j] : tensor<6xf32>
          %b = tensor.extract %t[%i] : tensor<6xf32>
          %s = arith.addf %a, %b : f32
          %u = tensor.insert %s into %t[%i] : tensor<6xf32>
          affine.yield %u : tensor<6xf32>
        }""",
    ),
}


@pytest.mark.parametrize("name", PROGRAMS)
def test_the_interpreter_computes_a_value_of_each_enclosure(name):
    arguments, result, body = PROGRAMS[name]
    pair, dice, witness = pair_of(pair_text(arguments, result, body, body)), random.Random(1), Witness()

    def filler(unknown, *_):
        return (
            dice.randint(unknown.low, unknown.high) if unknown.sort is INT else unknown.sort.round(dice.uniform(-3, 3))
        )

    [expected] = pair.run(
        "source", pair.env(OPTIONS, flat=False, aliased=False).fix(witness, filler), Unroller(None)
    ).results
    cells = {tuple(at.data for at in index): expected.at(index).bits.data for index in positions(expected.shape)}
    runs = ArrayRuns(pair, pair.env(OPTIONS, flat=False, aliased=False).fix(Witness(on_arrays=True), zeros))
    element, shape = runs.tables.template(runs.source.results[0])
    table = runs.tables.symbol(element.bits, shape)
    found = dict(evaluate(runs.tables, [table], witness))[table]
    assert not found.doubt.any()
    errors = padded(getattr(found, "radius", 0) + 0 * found.value, len(shape))
    for cell, value in cells.items():
        assert abs(padded(found.value, len(shape))[cell] - value) <= errors[cell] <= 0.2


def two_layers(last):
    body = matmul(64, 300, 300, name="%h") + matmul(64, 300, 300, name="%y", left="%h", right="%v")
    return body + f"%r = arith.{last} %y, %b : tensor<64x300xf32>"


LAYERS = "%x: tensor<64x300xf32>, %w: tensor<300x300xf32>, %v: tensor<300x300xf32>, %b: tensor<64x300xf32>"


def test_a_wrong_sign_after_two_layers_is_refuted_explained_and_shown_in_short():
    text = pair_text(LAYERS, "tensor<64x300xf32>", two_layers("addf"), two_layers("subf"))
    result = check_text(text)
    assert (result.verdict, result.kind) == (Verdict.REFUTED, Kind.WRONG_VALUE)
    *others, bias = (show(each.value) for each in result.counterexample.inputs)
    assert others == ["zeros"] * 3 and bias.startswith("zeros, but for [") and bias.count("=") == 1
    assert explain(pair_of(text), result, OPTIONS).difference == result.reason


@pytest.mark.parametrize("type", ["f32", "bf16", "i8", "i32"])
def test_a_large_constant_has_its_own_elements_on_arrays(type):
    shaped, op = f"tensor<300x{type}>", "addf" if "f" in type else "addi"

    def added(last):
        numbers = [(float if "f" in type else int)(x) for x in (*[at % 7 for at in range(299)], last)]
        return f"%w = arith.constant dense<{numbers}> : {shaped}\n%r = arith.{op} %x, %w : {shaped}"

    difference = on_arrays(pair_text(f"%x: {shaped}", shaped, added(-3), added(8))).difference
    assert (difference.index, difference.source, difference.target) == ((299,), -3, 8)


def test_a_wrong_op_before_a_long_chain_is_refuted():
    chain = "".join(f"%v{i + 1} = arith.{('xori', 'addi')[i % 2]} %v{i}, %{'ab'[i % 2]} : i32\n" for i in range(700))
    bodies = (f"%v0 = arith.{op} %a, %b : i32\n{chain}%r = arith.addi %v700, %a : i32" for op in ("addi", "subi"))
    assert check_text(pair_text("%a: i32, %b: i32", "i32", *bodies)).verdict is Verdict.REFUTED


BIG, SUMS = "%x: tensor<4x300xf32>", "tensor<4xf32>"


def sums(start, end=None, op="addf"):
    """Each row's sum from `start`, and then plus `end`."""
    total = rows(f"%s = arith.{op} %o, %a : f32", start, "4x300", name="%t")
    return f"{total}\n%end = arith.constant dense<{end or '-0.0'}> : {SUMS}\n%r = arith.addf %t, %end : {SUMS}"


def test_a_start_that_is_added_last_is_no_difference_although_it_rounds_otherwise():
    assert on_arrays(pair_text(BIG, SUMS, sums("16777216.0"), sums("0.0", "16777216.0"))) is None
    assert on_arrays(pair_text(BIG, SUMS, sums("16777216.0"), sums("0.0", "16000000.0")))


def test_rounding_that_cancellation_makes_large_is_no_difference():
    """In order, the source's small terms are all absorbed. It may add them first."""
    assert on_arrays(pair_text(BIG, SUMS, sums("1.0e9", "-1.0e9"), sums("0.0"))) is None
    assert on_arrays(pair_text(BIG, SUMS, sums("0.0"), sums("0.0", op="subf")))


@pytest.mark.parametrize(("factor", "differs"), [("1.001", False), ("1.1", True)])
def test_the_last_digits_of_a_library_function_are_no_difference(factor, differs):
    type = "tensor<4x300xf32>"
    scaled = f"%e = math.exp %x : {type}\n%c = arith.constant dense<{factor}> : {type}\n%r = arith.mulf %e, %c : {type}"
    assert bool(on_arrays(pair_text(BIG, type, f"%r = math.exp %x : {type}", scaled))) is differs


def test_a_sum_in_a_type_that_is_held_as_bits_is_no_ground():
    """In order, 16 absorbs each 1."""
    type = "tensor<4xf8E4M3FN>"

    def total(start, end):
        partial = rows("%s = arith.addf %o, %a : f8E4M3FN", start, "4x8", "f8E4M3FN", name="%t", of="%ones")
        return f"""%ones = arith.constant dense<1.0> : tensor<4x8xf8E4M3FN>
        {partial}
        %end = arith.constant dense<{end}> : {type}
        %r = arith.addf %t, %end : {type}"""

    assert on_arrays(pair_text("", type, total("16.0", "0.0"), total("0.0", "16.0"))) is None


def test_a_loop_over_rows_is_one_step_only_if_no_two_iterations_write_a_cell():
    def written(step):
        return f"""%r = affine.for %i = 0 to 4 iter_args(%t = %x) -> tensor<4x300xf32> {{
          %at = affine.apply affine_map<(i) -> (i floordiv {step})>(%i)
          %c = arith.constant 5 : index
          %a = tensor.extract %t[%at, %c] : tensor<4x300xf32>
          %s = arith.mulf %a, %a : f32
          %two = arith.constant 2.0 : f32
          %n = arith.addf %s, %two : f32
          %u = tensor.insert %n into %t[%at, %c] : tensor<4x300xf32>
          affine.yield %u : tensor<4x300xf32>
        }}"""

    difference = on_arrays(pair_text(BIG, "tensor<4x300xf32>", written(2), written(1))).difference
    assert (difference.index, difference.source, difference.target) == ((0, 5), 6.0, 2.0)


def test_a_result_that_depends_on_an_open_order_is_no_ground():
    last, first = rows("%s = arith.subf %a, %o : f32", "0.0", "4x300"), f"%r = arith.constant dense<77.0> : {SUMS}"
    assert on_arrays(pair_text(BIG, SUMS, last, first)) is None


def copying(end, stop=""):
    return f"""%e = tensor.empty() : tensor<300xi32>
    %r = affine.for %i = 0 to {end} iter_args(%t = %e) -> tensor<300xi32> {{
      %a = tensor.extract %x[%i] : tensor<300xi32>
      {stop}
      %u = tensor.insert %a into %t[%i] : tensor<300xi32>
      affine.yield %u : tensor<300xi32>
    }}"""


@pytest.mark.parametrize(("end", "kind"), [(299, Kind.MORE_POISON), (301, Kind.INTRODUCES_UB)])
def test_a_loop_with_a_wrong_end_is_refuted(end, kind):
    found = on_arrays(pair_text("%x: tensor<300xi32>", "tensor<300xi32>", copying(300), copying(end)))
    assert found.difference.kind is kind


def test_an_input_on_which_the_source_is_undefined_refutes_nothing():
    """The source divides by zero unless an element is 77777, in a value that no result needs."""
    stop = """%c = arith.constant 77777 : i32
      %is = arith.cmpi eq, %a, %c : i32
      %d = arith.extui %is : i1 to i32
      %unused = arith.divui %c, %d : i32"""
    assert on_arrays(pair_text("%x: tensor<300xi32>", "tensor<300xi32>", copying(300, stop), copying(299))) is None


def test_a_fault_before_a_requantisation_is_among_the_first_found():
    type = "tensor<32x64xi32>"
    scaled = f"%low, %r = arith.mulsi_extended %s, %multiplier : {type}"
    source, target = (f"%s = arith.{op} %x, %x : {type}\n{scaled}" for op in ("addi", "ori"))
    pair = pair_of(pair_text(f"%x: {type}, %multiplier: {type}", type, source, target))
    with metered(20):
        assert SparseSearch(Inquiry(pair, OPTIONS, Solver(OPTIONS))).first(FIRST)
