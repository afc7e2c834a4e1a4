import pickle
import subprocess

import pytest
from support.ir_specs import SPECS, read, violations

from verifier.errors import InputError, Location
from verifier.ir import DYNAMIC, AffineMap, MalformedOp, OpSpec, canonical_text, clone, parse, print_op, read_source

PROGRAM = """
!T = tensor<4x?xf32>
memref.global "private" constant @g : memref<2xi32>
func.func private @opaque(i32 {my.note}) -> (i32, i1)
func.func @f(%a: i32, %n: index, %t: !T, %m: memref<?x8xf32>) -> i32 {
  %one = arith.constant 1 : index
  %weights = arith.constant dense<[[0.1, -0.0], [0x7FC00000, 2.5e3]]> : tensor<2x2xf32>
  %x = gpu.thread_id x
  %r:2 = call @opaque(%a) : (i32) -> (i32, i1)
  %sum = scf.for %i = %n to %n step %one iter_args(%s = %r#0) -> i32 {
    %next = arith.addi %s, %a overflow<nuw, nsw> {my.mark = 3} : i32
    scf.yield %next : i32
  }
  %less = arith.cmpi slt, %sum, %a : i32
  scf.if %r#1 {
    %slice = tensor.extract_slice %t[0, %n] [2, %one] [1, 1] : !T to tensor<2x?xf32>
  }
  %e = affine.load %m[%n + symbol(%one) * 2 - 1, %n mod 8] : memref<?x8xf32>
  cf.cond_br %less, ^define, ^exit(%a : i32)
^use:
  %twice = arith.addi %later, %later : i32
  cf.br ^exit(%twice : i32)
^define:
  %later = arith.addi %a, %a : i32
  cf.br ^use
^exit(%v: i32):
  return %v : i32
}
"""


def generic(tool, text, *flags):
    command = [tool, "-mlir-print-op-generic", *flags]
    return subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout


def first(module, name):
    return next(op for op in module.op.walk() if op.name == name)


@pytest.mark.parametrize("tool", ["mlir_opt", "mlir_opt_19"])
def test_custom_and_generic_form_give_the_same_ops(tool, request):
    text = generic(request.getfixturevalue(tool), PROGRAM, "-mlir-print-debuginfo")
    assert canonical_text(read(text).op) == canonical_text(read(PROGRAM).op)
    assert first(read(text), "arith.cmpi").location == Location("<stdin>", 14, 11)
    assert violations(text) == violations(PROGRAM) == []


def test_the_compiler_reads_what_is_printed(mlir_opt):
    assert generic(mlir_opt, print_op(read(PROGRAM).op)) == generic(mlir_opt, PROGRAM)


def test_printing_keeps_names_and_tells_lines():
    module, lines = read(PROGRAM), {}
    text = print_op(module.op, lines.__setitem__).splitlines()
    assert text[lines[first(module, "arith.cmpi")] - 1].strip().startswith('%less = "arith.cmpi"(%sum, %a)')


def test_accessors():
    module = pickle.loads(pickle.dumps(read(PROGRAM)))
    piece = first(module, "tensor.extract_slice")
    assert piece.ints("static_offsets") == (0, DYNAMIC)
    assert [value.name for value in piece.group("sizes")] == ["%one"]
    assert SPECS[piece.name].grouped(piece, piece.operands)[0] is piece.operands[0]
    assert first(module, "arith.cmpi").int("predicate") == 2
    assert first(module, "arith.addi").flags("overflowFlags") == {"nsw", "nuw"}
    assert first(module, "gpu.thread_id").keyword("dimension") == "x"
    assert first(module, "affine.load").attr("map", AffineMap).symbols == 1
    with pytest.raises(MalformedOp, match="static_sizes"):
        piece.string("static_sizes")


def test_a_clone_is_equal_and_shares_nothing():
    original = read(PROGRAM).op
    copy = clone(original)
    assert canonical_text(copy) == canonical_text(original)
    assert not {v for op in copy.walk() for v in op.operands} & {v for op in original.walk() for v in op.operands}


def test_files_as_people_save_them(tmp_path):
    path = tmp_path / "a b.mlir"
    path.write_bytes(("// 関数\n" + PROGRAM).strip().replace("\n", "\r\n").replace("  ", "\t").encode("utf-8-sig"))
    assert canonical_text(read(read_source(path)).op) == canonical_text(read(PROGRAM).op)


@pytest.mark.parametrize(
    ("data", "cause"),
    [(None, "No such file"), (b" \n", "empty"), (b"ML\xefR\0", "bytecode")],
)
def test_unreadable_files_name_the_cause(tmp_path, data, cause):
    path = tmp_path / "input.mlir"
    if data is not None:
        path.write_bytes(data)
    with pytest.raises(InputError, match=cause):
        read_source(path)


@pytest.mark.parametrize(
    ("body", "error"),
    [
        ("return %b : i32", "2:8: the value %b is not defined"),
        ("%a = arith.constant 1", "2:1: the value %a is defined twice"),
        ("cf.br ^away", r"2:7: the block \^away is not defined"),
        ("%b = arith.addi %a %a : i32", "2:20: expected ','"),
        ("%b:2 = arith.constant 1", "2:1: .* has 1 results, but 2 are named"),
        ("%b = arith.constant 256 : i8", "2:21: .* out of range"),
        ("%b = arith.constant unit", "2:6: .* needs a type"),
        ("%b = arith.constant 1 : !Nope", "2:25: the alias !Nope is not defined"),
        ("call @f(%a : (i32) -> ()", r"2:8: this '\(' is never closed"),
        ("}", "3:1: '}' closes nothing"),
        ("scf.if %a {", "1:23: this '{' is never closed"),
        ('"open', "2:1: this string has no closing quote"),
        ("(" * 5000 + ")" * 5000, "limit of 64"),
        ("%b = arith.constant 1 : " + "tuple<" * 5000, "limit of 64"),
        ("%b = affine.load %a[" + "%a + " * 5000 + "1] : i32", "limit of 150"),
    ],
    ids=lambda text: text[:30],
)
def test_bad_input_has_a_place_and_a_cause(body, error):
    with pytest.raises(InputError, match=error):
        read(
            f"func.func @f(%a: i32) {{\n{body}\n}}\nfunc.func @g(%b: i32) {{ return }}"[: None if body != "}" else -33]
        )


def test_aliases_cannot_expand_without_limit():
    with pytest.raises(InputError, match="expands past"):
        read("#a0 = 1\n" + "".join(f"#a{n + 1} = [#a{n}, #a{n}]\n" for n in range(40)))


def test_undeclared_attributes_are_kept_in_sight():
    op = first(read("%c = arith.constant {odd, my.note, _x} 1"), "arith.constant")
    assert (set(op.attributes), set(op.discardable)) == ({"odd", "value"}, {"my.note", "_x"})
    op = first(read('%c = "arith.constant"() {odd, value = 1} : () -> i64'), "arith.constant")
    assert (set(op.attributes), set(op.discardable)) == ({"value"}, {"odd"})


def test_a_fault_in_a_spec_is_not_blamed_on_the_input():
    specs = SPECS | {"my.op": OpSpec("my.op", results="", syntax="nonsense($x)")}
    problem = parse("func.func @f() { my.op }", "test.mlir", specs.get).functions["f"].problem
    assert "unknown directive" in problem.message


def test_locations_through_names_and_call_sites():
    text = (
        '%c = arith.constant 1 loc(#c)\n#a = loc("a.py":3:4)\n#b = loc("x"(#a))\n#c = loc(callsite(#b at "b.py":9:9))'
    )
    assert first(read(text), "arith.constant").location == Location("a.py", 3, 4)
    assert first(read("\n%c = arith.constant 1 loc(unknown)", first_line=10), "arith.constant").location.line == 11


def test_a_long_chain_meets_no_recursion_limit():
    blocks = "".join(f"cf.br ^b{n}\n^b{n}: %v{n + 1} = arith.addi %v{n}, %v0 : i8\n" for n in range(1500))
    assert violations(f"func.func @f(%v0: i8) {{ {blocks} return }}") == []


def test_the_deepest_nesting_allowed_is_read_and_printed():
    text = "func.func @f(%c: i1) {" + "scf.if %c {" * 63 + "}" * 63 + " return }"
    assert violations(text) == []
    assert print_op(clone(read(text).op)).count("scf.if") == 63


def test_an_undeclared_attribute_reads_the_same_in_both_forms():
    forms = ("arith.constant {odd} 1", '"arith.constant"() <{value = 1}> {odd} : () -> i64', "arith.constant 1")
    custom, generic, plain = (canonical_text(read(f"%c = {form}").op) for form in forms)
    assert custom == generic != plain
