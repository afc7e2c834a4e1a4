"""Whatever a function reaches is read, listed or unsupported. Each case makes one edit to a program."""

import pytest
from support.pairs import STEADY

from verifier.options import Options
from verifier.proving import Pair, check_function
from verifier.semantics import Dialects

PROGRAM = """
module attributes {my.note = 1} {
  memref.global "private" @state : memref<i32> = dense<1>
  memref.global "private" constant @own : memref<2xi32> = dense<[2, 3]>
  memref.global constant @shared : memref<2xi32> = dense<[4, 5]>
  llvm.mlir.global internal constant @foreign(6 : i32) : i32
  func.func private @named() -> i32 { %c = arith.constant 7 : i32  return %c : i32 }
  func.func private @outside(i32)
  func.func private @callee(%y: i32) -> i32 { return %y : i32 }
  func.func @f(%x: i32) -> (i32, i32, i32) {
    %c0 = arith.constant 0 : index
    %state = memref.get_global @state : memref<i32>
    %own = memref.get_global @own : memref<2xi32>
    %shared = memref.get_global @shared : memref<2xi32>
    %a = memref.load %state[] : memref<i32>
    %b = memref.load %own[%c0] : memref<2xi32>
    %c = memref.load %shared[%c0] : memref<2xi32>
    %sum = arith.addi %x, %a : i32
    %same = call @callee(%sum) : (i32) -> i32
    call @outside(%same) : (i32) -> ()
    "test.op"() : () -> ()
    return %a, %b, %c : i32, i32, i32
  }
}
"""
HEAD = "-> (i32, i32, i32) {"
END = "%c : i32, i32, i32"


def check(before, after, **options):
    source, target = (Dialects.load().parse(text, "pair.mlir") for text in (before, after))
    return check_function(Pair(source, target, "f", "f"), Options(**STEADY, **options))


def edited(old, new, text=PROGRAM):
    assert text.count(old) == 1
    return text.replace(old, new)


def commuted(text):
    return edited("addi %x, %a", "addi %a, %x", text)


def with_attribute(text):
    return HEAD, f"-> (i32, i32, i32) attributes {{{text}}} {{"


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("my.note = 1", 'my.note = 1, llvm.target_triple = "x"', "llvm.target_triple of an enclosing module"),
        (*with_attribute("no_unwind"), "no_unwind of @f"),
        ("@outside(i32)", "@outside(i32) attributes {llvm.emit_c_interface}", "llvm.emit_c_interface of @outside"),
        ("%x: i32", "%x: i32 {llvm.noundef}", "arg_attrs of @f"),
        ("func.func @f", "func.func nested @f", "was public, and is now nested"),
        ("@outside(i32)", "@outside(i32 {llvm.signext})", "arg_attrs of @outside"),
        ("@outside(i32)", "@outside(i32) attributes {will_return}", "will_return of @outside"),
        ("%y: i32", "%y: i32 {llvm.noundef}", "llvm.noundef of the callee"),
        ("@callee(%sum)", "@callee(%sum) {arg_attrs = [{llvm.noundef}]}", "llvm.noundef of func.call"),
        ("call @outside(%same)", '"func.call"(%same) <{callee = @outside}> {no_unwind}', "no_unwind of func.call"),
        ("%a : i32\n", "%a {llvm.anything} : i32\n", "llvm.anything of arith.addi"),
        ("arith.addi %x, %a : i32", '"arith.addi"(%x, %a) {isDisjoint} : (i32, i32) -> i32', "isDisjoint"),
        ("dense<1>", "dense<2>", "initial_value of @state"),
        (" = dense<1>", "", "initial_value of @state"),
        ("dense<1>", "dense<1> {alignment = 8}", "alignment of @state"),
        ("[4, 5]", "[4, 6]", "initial_value of @shared"),
        ("constant @shared", '"private" constant @shared', "was public, and is now private"),
        (END, f'{END}  ^dead: "cf.br"()[^dead] <{{newer}}> : () -> ()', "newer of cf.br"),
        (END, f'{END}  ^dead: "arith.frobnicate"() : () -> ()  cf.br ^dead', "only the target has it"),
    ],
)
def test_a_difference_that_nothing_reads_is_not_proved(old, new, reason):
    result = check(PROGRAM, edited(old, new))
    assert (result.verdict, reason in result.reason) == ("unsupported", True), result.reason


@pytest.mark.parametrize(
    ("old", "new", "listed"),
    [
        ("my.note = 1", "my.note = 2", "my.note on an enclosing module"),
        (*with_attribute("my.tag"), "my.tag on @f"),
        ("%y: i32", "%y: i32 {my.tag}", "my.tag on @callee"),
        ("%a : i32\n", "%a {my.tag} : i32\n", "my.tag on arith.addi"),
        ('"private" @state', "@state", "@state may become public"),
        (*with_attribute("no_inline"), ""),
        ("[2, 3]", "[2, 4]", ""),
        ("6 : i32", "8 : i32", ""),
    ],
)
def test_a_harmless_difference_is_proved(old, new, listed):
    result = check(PROGRAM, edited(old, new))
    assert (result.verdict, listed in "\n".join(result.assumptions)) == ("proved", True), result


def test_a_library_call_may_be_dropped_but_not_changed():
    generic = """%t = tensor.empty() : tensor<i32>
        linalg.generic {indexing_maps = [affine_map<() -> ()>], iterator_types = [], library_call = "copy"}
          outs(%t : tensor<i32>) { ^bb0(%e: i32): linalg.yield %e : i32 } -> tensor<i32>
        %sum ="""
    source = edited("%sum =", generic)
    assert check(source, PROGRAM).verdict == "proved"
    assert "library_call" in check(source, edited('"copy"', '"negate"', source)).reason


def test_a_counterexample_stands_whatever_else_differs():
    assert check(PROGRAM, edited("[4, 5]", "[6, 5]")).verdict == "refuted"


@pytest.mark.parametrize(
    ("old", "new", "verdict"),
    [
        (*with_attribute("llvm.emit_c_interface"), "proved"),
        ("%x: i32", "%x: i32 {llvm.noundef}", "proved"),
        ("%y: i32", "%y: i32 {bufferization.writable = true}", "proved"),
        ("%y: i32", "%y: i32 {llvm.noundef}", "unsupported"),
        (*with_attribute('passthrough = ["readnone"]'), "unsupported"),
        ("my.note = 1", "dlti.dl_spec = #dlti.dl_spec<index = 64 : i32>", "proved"),
        ("my.note = 1", "dlti.dl_spec = #dlti.dl_spec<index = 32 : i32>", "unsupported"),
        ("my.note = 1", "dlti.dl_spec = #dlti.dl_spec<#dlti.dl_entry<index, 32 : i32>>", "unsupported"),
        ("my.note = 1", 'dlti.dl_spec = #dlti.dl_spec<"dlti.endianness" = "big">', "unsupported"),
        ("my.note = 1", 'llvm.data_layout = "E-m:e"', "unsupported"),
        ("my.note = 1", 'llvm.data_layout = "e-m:e"', "proved"),
    ],
)
def test_an_attribute_on_both_sides(old, new, verdict):
    source = edited(old, new)
    assert check(source, commuted(source)).verdict == verdict


def test_a_data_layout_may_agree_with_the_index_width():
    source = edited("my.note = 1", "dlti.dl_spec = #dlti.dl_spec<index = 32 : i32>")
    assert check(source, commuted(source), index_width=32).verdict == "proved"


@pytest.mark.parametrize(("symbol", "old", "new"), [("@foreign", "6 :", "8 :"), ("@named", "7 :", "8 :")])
@pytest.mark.parametrize(
    "mention",
    [
        '"test.op"() {a = %s} : () -> ()',
        '"test.op"() <{a = [{b = %s}]}> : () -> ()',
        '"test.op"() {a = #my.ref<to = %s>} : () -> ()',
        '"test.op"() : () -> !my.pointer<%s>',
    ],
)
def test_opaque_code_must_name_the_same_definitions(mention, symbol, old, new):
    source = edited('"test.op"() : () -> ()', mention % symbol)
    assert check(source, commuted(source)).verdict == "proved"
    assert f"{symbol} changed" in check(source, edited(old, new, source)).reason


def test_a_string_may_name_a_symbol():
    source = edited('"test.op"() :', '"test.op"() {kernel = "named"} :')
    assert check(source, commuted(source)).verdict == "proved"
    assert "@named changed" in check(source, edited("7 :", "8 :", source)).reason


@pytest.mark.parametrize(
    ("old", "new"),
    [('"private" @state', '"hidden" @state'), ("my.note = 1", "note = 1"), ("%y: i32", "%y: i32 {tag}")],
)
def test_the_symbols_and_modules_of_the_target_are_verified(old, new):
    assert check(PROGRAM, edited(old, new)).kind == "invalid-ir"


def test_a_kernel_keeps_its_claims():
    kernel = (
        "gpu.module @m { gpu.func @f() kernel attributes {known_block_size = array<i32: 64, 1, 1>} { gpu.return } }"
    )
    for old, new, name in (("64", "1", "known_block_size"), (" kernel", "", "gpu.kernel")):
        source, target = (Dialects.load().parse(text, "pair.mlir") for text in (kernel, edited(old, new, kernel)))
        assert check_function(Pair(source, target, "m::f", "m::f"), Options(**STEADY)).unsupported == [name]


def test_two_slashes_in_a_dialect_attribute_start_no_comment():
    source = edited('"test.op"()', '"test.op"() {path = #my.path<x//a\n>}')
    assert check(source, commuted(source)).verdict == "proved"
    assert check(source, edited("//a", "//b", source)).verdict == "refuted"


def test_equal_text_does_not_show_that_elided_weights_are_equal():
    elided = edited("dense<[2, 3]>", "dense_resource<__elided__>")
    assert "without data" in check(elided, elided).assumptions[0]
    assert not check(PROGRAM, PROGRAM).assumptions


def test_a_function_may_gain_a_c_wrapper_and_not_lose_one():
    wrapped = edited(*with_attribute("llvm.emit_c_interface"))
    assert "@f may gain a C wrapper" in check(PROGRAM, wrapped).assumptions
    assert check(wrapped, PROGRAM).verdict == "unsupported"


CLONING = """func.func @f(%m: memref<2xi8>, %x: i8, %y: i8) -> memref<2xi8> {
  affine.store %x, %m[0] : memref<2xi8>
  %r = bufferization.clone %m : memref<2xi8> to memref<2xi8>
  return %r : memref<2xi8>
}"""


@pytest.mark.parametrize("size", [2, 4096])
def test_a_returned_clone_may_be_its_original_and_excuses_no_wrong_store(size):
    source = CLONING.replace("<2x", f"<{size}x")
    assert check(source, source.replace("store %x", "store %y")).verdict == "refuted"
    assert check(source, source.replace("return %r", "return %m")).verdict != "refuted"
