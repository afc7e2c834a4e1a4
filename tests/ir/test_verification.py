import pytest
from support.ir_specs import SPECS, read, violations

from verifier.errors import Unsupported
from verifier.ir import I32, Extent, OpSpec, TensorType, clone, extent_term, parse, parse_type, print_op, verify


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("%x = arith.cmpi eq, %a, %a : i64  return", "the type that it is used as"),
        ("%x = affine.load %a[] : memref<f32>  return", "the type that it is used as"),
        ("%x = arith.addi %a, %a : i64  return", "its types to match"),
        ("%x = arith.addi %x, %a : i32  return", "does not dominate"),
        ("%x = arith.addi %y, %a : i32  %y = arith.addi %a, %a : i32  return", "does not dominate"),
        ("%x = scf.if %c -> i32 { scf.yield %x : i32 } else { scf.yield %a : i32 }  return", "does not dominate"),
        ("%x = arith.addi %y, %a : i32  scf.if %c { %y = arith.addi %a, %a : i32 }  return", "cannot see"),
        (
            "cf.cond_br %c, ^l, ^end  ^l: %x = arith.addi %a, %a : i32  cf.br ^end"
            "  ^end: %y = arith.addi %x, %a : i32  return",
            "does not dominate",
        ),
        ("cf.br ^next(%a : i32)  ^next: return", "the arguments of ^"),
        ("cf.br ^next(%a : i32)  ^next(%x: i64): return", "the arguments of ^"),
        ("scf.if %c { scf.yield %a : i32 }  return", "its operands and the results"),
        ("%x = arith.addi %a, %a : i32", "no terminator"),
        ("return  return", "must be the last"),
        ("cf.br ^next  ^next:", "empty block"),
        ('%x = "arith.addi"(%a) : (i32) -> i32  return', "has 1 operands"),
        ('"arith.addi"(%a, %a) : (i32, i32) -> ()  return', "cannot have 0 results"),
        ('"cf.cond_br"(%c)[^b, ^b] : (i1) -> ()  ^b: return', "operandSegmentSizes"),
        ("%x = tensor.cast %a : i32 to tensor<i32>  return", "needs ShapedType"),
    ],
)
def test_invalid_ir_parses_and_fails_verification_even_once_printed(body, message):
    text = f"func.func @f(%a: i32, %c: i1) {{ {body} }}"
    for form in (text, print_op(read(text).op)):
        assert any(message in found.message and found.condition is None for found in violations(form))


def test_a_function_sees_no_value_from_outside():
    (found,) = violations("%c = arith.constant 1 : i32  func.func @f() -> i32 { return %c : i32 }")
    assert "cannot see" in found.message


def test_unreachable_blocks_are_exempt_from_dominance():
    assert violations("func.func @f() { return  ^dead: %x = arith.addi %x, %x : i32  return }") == []


N, M = Extent("n"), Extent("m")
SHAPES = {"!N": TensorType((N,), I32), "!M": TensorType((M,), I32), "!Any": TensorType((None,), I32)}


def test_symbolic_extents_give_the_condition_under_which_the_ir_is_invalid():
    (found,) = violations("func.func @f(%t: !N) -> !M { return %t : !N }", aliases=SHAPES)
    assert found.condition is ~(extent_term(N) == extent_term(M))
    (found,) = violations("func.func @f(%t: !N) -> !Any { return %t : !N }", aliases=SHAPES)
    assert found.condition is None
    assert violations("func.func @f(%t: !N) { tensor.cast %t : !N to !Any  return }", aliases=SHAPES) == []


def test_a_clone_may_fix_the_extents():
    module = read("func.func @f(%t: !N) -> !N { %c = arith.constant dense<1> : !N  return %t : !M }", aliases=SHAPES)
    fixed = clone(module.op, lambda type: parse_type("tensor<3xi32>") if isinstance(type, TensorType) else type)
    assert violations(print_op(fixed)) == []


def test_a_type_rule_that_breaks_is_no_verification_failure():
    specs = SPECS | {"my.op": OpSpec("my.op", results="", syntax="", types=lambda check, op: op.operands[0])}
    module = parse("func.func @f() { my.op  return }", "test.mlir", specs.get)
    with pytest.raises(Unsupported, match=r"my\.op"):
        verify(module, module.functions["f"], specs.get)
