import pytest
from support.ir_specs import read

from verifier.errors import InputError
from verifier.ir import SymbolRef


def test_an_unknown_op_costs_only_its_function():
    module = read("""
        func.func @lost(%c: i1) {
          scf.if %c { %x = strange.op %nowhere <> }
          return
        }
        %handle = odd.thing @kept {
        } : !odd.type
        llvm.func @foreign() { llvm.return }
        module { transform.named_sequence @script(%h: !transform.any_op) { transform.yield } }
        func.func @kept() { return }
    """)
    problems = {name: function.problem for name, function in module.functions.items()}
    assert list(problems) == ["lost", "foreign", "kept"]
    assert (problems["lost"].subject, problems["lost"].location.line) == ("strange.op", 3)
    assert (problems["foreign"].subject, problems["kept"]) == ("llvm.func", None)
    assert [problem.subject for problem in module.skipped] == ["odd.thing", "transform.named_sequence"]
    assert module.functions["lost"].body is not None
    assert module.functions["foreign"].body is not None


def test_nested_modules_name_and_hide_their_symbols():
    module = read("""
        func.func private @outer()
        module @a { module @b { func.func @f() { return } } }
        module { func.func @twin() { return } }
        module { func.func @twin() { return } }
    """)
    outer, inner = module.functions["outer"], module.functions["a::b::f"]
    assert list(module.functions) == ["outer", "a::b::f", "twin", "twin#2"]
    assert outer.private
    assert outer.body is None
    assert module.lookup(SymbolRef(("a", "b", "f")), outer) is inner.op
    assert module.lookup(SymbolRef(("a", "missing")), outer) is None
    assert module.lookup("outer", inner) is None


def test_a_misspelt_function_is_not_passed_over():
    assert read("func.fun @f() { return }").functions["f"].problem.subject == "func.fun"
    with pytest.raises(InputError, match="1:1: expected an operation"):
        read("function @f() { return }")


def test_a_symbol_is_defined_once():
    with pytest.raises(InputError, match=r"2:1: .* defined twice"):
        read("func.func private @f()\nfunc.func private @f()")


PROGRAM = """
#alias = 1 : i32
memref.global @table : memref<2xi32>
func.func @unrelated() { return }
func.func @unreadable() { strange.op {value = #alias} loc("a":1:1) }
func.func @callee() {
  %t = memref.get_global @table : memref<4xi8>
  call @unreadable() : () -> ()
  call @f() : () -> ()
  return
}
func.func @f() {
  %a = arith.constant 0.0 : f32
  %b = arith.constant 5 : i32
  %c = arith.constant 6 : i32
  %d = arith.addi %b, %c : i32
  call @callee() : () -> ()
  return
}
"""


@pytest.mark.parametrize(
    ("old", "new", "same"),
    [
        ("%b", "%renamed", True),
        ("#alias", "#other", True),
        ('"a":1:1', '"b":2:2', True),
        ("@unrelated", "@elsewhere", True),
        ("%c : i32", "%c overflow<none> : i32", True),
        ("%c : i32", "%c overflow<nsw> : i32", False),
        ("%c : i32", "%c {my.note} : i32", False),
        ("%b, %c", "%c, %b", False),
        ("0.0", "-0.0", False),
        ("memref<2xi32>", "memref<3xi32>", False),
        ("= 1 : i32", "= 2 : i32", False),
        ("strange.op", "stranger.op", False),
    ],
)
def test_a_fingerprint_covers_all_that_is_referred_to_and_no_more(old, new, same):
    before, after = (
        module.fingerprint(module.functions["f"]) for module in map(read, (PROGRAM, PROGRAM.replace(old, new)))
    )
    assert (before == after) == same
