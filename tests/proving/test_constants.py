"""Large and elided constants: what they share is proved unread, and nothing else is."""

import struct

import pytest
from support.command import as_json, write
from support.pairs import check_text

from verifier.ir import PackedElements, canonical_text, parse_attribute
from verifier.results import Verdict
from verifier.semantics import Dialects

COUNT = 5000
NUMBERS = [at * 7 % 1001 - 500 for at in range(COUNT)]


def in_hex(numbers, code="i"):
    return f'dense<"0x{struct.pack(f"<{len(numbers)}{code}", *numbers).hex()}">'


@pytest.mark.parametrize(
    ("type", "code", "count"), [("i32", "i", 1100), ("f32", "f", 1100), ("i16", "h", 200), ("i64", "q", 5)]
)
def test_a_constant_is_one_attribute_however_it_is_written(type, code, count):
    numbers = [float(x) if code == "f" else x for x in NUMBERS[:count]]
    listed, packed = (
        parse_attribute(f"{text} : tensor<{count}x{type}>") for text in (f"dense<{numbers}>", in_hex(numbers, code))
    )
    assert listed == packed == parse_attribute(str(packed)) and hash(listed) == hash(packed)
    assert [each.value for each in packed.values] == numbers
    assert isinstance(packed.values, PackedElements) is (count > 128)


def test_the_spare_bits_of_a_packed_element_are_no_part_of_it():
    clean, dirty = (parse_attribute(f'dense<"0x{pair * 100}"> : tensor<200xi4>') for pair in ("0F01", "FFA1"))
    assert clean == dirty == parse_attribute(f"dense<{[-1, 1] * 100}> : tensor<200xi4>")
    assert parse_attribute(f'dense<"0x{"0FFF" * 100}"> : tensor<200xi4>').splat.value == -1


def scaled(name, constant, op="muli", by=8, count=COUNT):
    return f"""func.func @{name}(%i: index) -> i32 {{
      %w = arith.constant {constant} : tensor<{count}xi32>
      %x = tensor.extract %w[%i] : tensor<{count}xi32>
      %c = arith.constant {by} : i32
      %r = arith.{op} %x, %c : i32
      return %r : i32
    }}\n"""


def test_the_canonical_text_has_a_hash_of_all_the_elements():
    modules = (Dialects.load(()).parse(scaled("f", in_hex([*NUMBERS[:-1], last])), "a.mlir") for last in (1, 2))
    one, other = (canonical_text(module.op) for module in modules)
    assert one != other and len(one) < 1000


@pytest.mark.parametrize(("by", "verdict"), [(3, Verdict.PROVED), (2, Verdict.REFUTED)])
def test_a_rewrite_of_an_element_needs_no_element(by, verdict):
    text = scaled("src", f"dense<{NUMBERS}>") + scaled("tgt", in_hex(NUMBERS), "shli", by)
    assert check_text(text).verdict is verdict


def test_a_constant_that_differs_in_one_element_is_another():
    other = [*NUMBERS[:3777], 9999, *NUMBERS[3778:]]
    result = check_text(scaled("src", in_hex(NUMBERS)) + scaled("tgt", in_hex(other), "shli", 3), effort=0.2)
    assert result.verdict is not Verdict.PROVED


def test_the_solver_reads_a_constant_of_middling_size():
    doubled = [2 * x for x in NUMBERS[:130]]
    text = scaled("src", in_hex(NUMBERS[:130]), count=130) + scaled("tgt", in_hex(doubled), by=4, count=130)
    assert check_text(text).verdict is Verdict.PROVED


TYPE = "tensor<4xi32>"
ELIDED = f"dense_resource<__elided__> : {TYPE}"


def function(name, body):
    return f"func.func @{name}(%x: {TYPE}) -> {TYPE} {{\n{body}\nreturn %r : {TYPE}\n}}\n"


@pytest.mark.parametrize(("op", "verdict"), [("addi", Verdict.PROVED), ("subi", Verdict.UNKNOWN)])
def test_the_one_elided_constant_of_a_type_is_shared_and_listed(op, verdict):
    source, target = (f"%w = arith.constant {ELIDED}\n%r = arith.{x} : {TYPE}" for x in ("addi %x, %w", f"{op} %w, %x"))
    result = check_text(function("src", source) + function("tgt", target), effort=0.2)
    assert result.verdict is verdict
    assert any("elided" in each for each in (result.reason, *result.assumptions))


@pytest.mark.parametrize(
    ("target", "verdict"), [("arith.constant dense<7>", Verdict.UNKNOWN), ("arith.addi %x, %x", Verdict.REFUTED)]
)
def test_the_target_may_have_the_values_that_the_source_lacks(target, verdict):
    source = f"%r = arith.constant dense_resource<w> : {TYPE}"
    result = check_text(function("src", source) + function("tgt", f"%r = {target} : {TYPE}"), effort=0.2)
    assert result.verdict is verdict
    assert verdict is Verdict.UNKNOWN or "dense_resource<w>" in [each.name for each in result.counterexample.inputs]


def swapped(a, b, first, second):
    return f"%a = {a}\n%b = {b}\n%r = arith.subi {first}, {second} : {TYPE}"


@pytest.mark.parametrize(("names", "verdict"), [(("__elided__",) * 2, Verdict.UNSUPPORTED), ("vw", Verdict.REFUTED)])
def test_a_swap_of_two_weights_is_not_proved(names, verdict):
    weights = [f"arith.constant dense_resource<{name}> : {TYPE}" for name in names]
    text = function("src", swapped(*weights, "%a", "%b")) + function("tgt", swapped(*weights, "%b", "%a"))
    assert check_text(text).verdict is verdict


def test_a_swap_of_two_callees_with_elided_weights_is_not_proved():
    callees = "".join(function(name, f"%r = arith.constant {ELIDED}") for name in "ab")
    callers = (
        function(name, f"%r = func.call @{callee}(%x) : ({TYPE}) -> {TYPE}")
        for name, callee in (("src", "a"), ("tgt", "b"))
    )
    assert check_text(callees + "".join(callers)).verdict is Verdict.UNSUPPORTED


@pytest.mark.parametrize(("read", "verdict"), [("a", Verdict.PROVED), ("b", Verdict.UNKNOWN)])
def test_elided_globals_go_by_their_names(read, verdict):
    def reading(name, symbol, end):
        return f"""func.func @{name}(%i: index) -> i32 {{
          %m = memref.get_global @{symbol} : memref<4xi32>
          %x = memref.load %m[%i] : memref<4xi32>
          %y = arith.andi %x, %x : i32
          return {end} : i32
        }}\n"""

    weights = "".join(
        f'memref.global "private" constant @{x} : memref<4xi32> = dense_resource<__elided__>\n' for x in "ab"
    )
    assert check_text(weights + reading("src", "a", "%y") + reading("tgt", read, "%x"), effort=0.2).verdict is verdict


def test_a_weight_that_the_target_may_have_folded_refutes_nothing():
    source = f"%w = arith.constant dense_resource<w> : {TYPE}\n%r = arith.addi %w, %w : {TYPE}"
    text = function("src", source) + function("tgt", f"%r = arith.constant dense_resource<doubled> : {TYPE}")
    result = check_text(text, effort=0.2)
    assert result.verdict is Verdict.UNKNOWN and "constant without data" in result.reason


@pytest.mark.usefixtures("toolchain")
def test_opt_keeps_the_compiler_from_merging_elided_weights(tmp_path):
    weights = [f"arith.constant {ELIDED}"] * 2
    body = swapped(*weights, "%a", "%b") + f"\n%unused = arith.addi %x, %x : {TYPE}"
    [result] = as_json("opt", write(tmp_path / "a.mlir", function("f", body)), "--", "--cse").results
    assert result["verdict"] == "proved" and sum("__elided__" in each for each in result["assumptions"]) == 2
