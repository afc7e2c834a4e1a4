"""Pointers, through a plug-in that reads what MLIR's lowering of memrefs gives."""

import re
import subprocess
from itertools import pairwise
from pathlib import Path

import pytest
from support.pairs import STEADY
from support.proofs import provers_that_prove

from verifier.options import Options
from verifier.proving import Pair, check_function, provers
from verifier.semantics import Dialects

PLUGIN = (str(Path(__file__).parents[1] / "support" / "low_dialect.py"),)
MEMREFS, FUNCTIONS, CASTS = "--finalize-memref-to-llvm", "--convert-func-to-llvm", "--reconcile-unrealized-casts"


def as_low(text):
    """Generic IR in the plug-in's names, with builtin functions."""

    def function(found):
        result, arguments = re.fullmatch(r"(.*?) \((.*)\)", found[1]).groups()
        types = [re.sub(r"^(ptr|struct)", r"!llvm.\1", each) for each in [result, *arguments.split(", ")]]
        signature = f"({', '.join(types[1:])}) -> ({'' if result == 'void' else types[0]})"
        private = ', sym_visibility = "private"' * bool(found[3])
        return f'"func.func"() <{{function_type = {signature}, sym_name = {found[2]}{private}}}> ({{\n{found[3]}'

    text = re.sub(r'"llvm.func".*"(malloc|free)".*\n.*\n', "", text)
    text = re.sub(r'"llvm.func".*!llvm.func<(.*\))>, link.*sym_name = ("\w+").*\n((?: *\})?)', function, text)
    text = re.sub(r'"llvm.call"(\(.*?\)) <.*@(malloc|free).*\}>', r'"llvm.\2"\1', text)
    text = re.sub(r'"llvm.call"(\(.*?\)) <.*(callee = @\w+).*\}>', r'"func.call"\1 <{\2}>', text)
    return text.replace('"llvm.return"', '"func.return"').replace("llvm.", "low.")


@pytest.fixture
def lowered(mlir_opt):
    def lower(text, *flags):
        command = [mlir_opt, "--mlir-print-op-generic", *flags]
        return as_low(subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout)

    return lower


def pair(before, after):
    dialects = Dialects.load(PLUGIN)
    return Pair(dialects.parse(before, "before.mlir"), dialects.parse(after, "after.mlir"), "f", "f")


def check(before, after, **options):
    return check_function(pair(before, after), Options(**STEADY, encodings=PLUGIN, **options))


def is_proved_in_lockstep(before, after):
    return bool(provers_that_prove(pair(before, after), among=[provers.LOCKSTEP], encodings=PLUGIN))


TILED = """
func.func @f(%a: memref<?x?xf32>, %b: memref<?x?xf32, strided<[?, ?], offset: ?>>) -> memref<?x?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %m = memref.dim %a, %c0 : memref<?x?xf32>
  %n = memref.dim %a, %c1 : memref<?x?xf32>
  %out = memref.alloc(%m, %n) {alignment = 64} : memref<?x?xf32>
  scf.for %t = %c0 to %m step %c8 {
    %left = arith.subi %m, %t : index
    %rows = arith.minsi %left, %c8 : index
    scf.for %k = %c0 to %rows step %c1 {
      %i = arith.addi %t, %k : index
      scf.for %j = %c0 to %n step %c1 {
        %x = memref.load %a[%i, %j] : memref<?x?xf32>
        %y = memref.load %b[%j, %i] : memref<?x?xf32, strided<[?, ?], offset: ?>>
        %s = arith.addf %x, %y : f32
        memref.store %s, %out[%i, %j] : memref<?x?xf32>
      }
    }
  }
  return %out : memref<?x?xf32>
}
"""


def test_each_step_of_a_tiled_nest_is_proved_in_lockstep(lowered):
    steps = [lowered(TILED, *[MEMREFS, FUNCTIONS, CASTS][:count]) for count in range(4)]
    for result in (check(*step, distinct_memrefs=True) for step in pairwise(steps)):
        assert result.verdict == "proved", result.reason
        assert any("lockstep" in each for each in result.strategies)


SMALL = """
func.func @f(%a: memref<2x3xi32>, %i: index) -> memref<2x3xi32> {
  %c1 = arith.constant 1 : index
  %t = memref.alloc() : memref<2x3xi32>
  memref.copy %a, %t : memref<2x3xi32> to memref<2x3xi32>
  %x = memref.load %t[%c1, %i] : memref<2x3xi32>
  memref.dealloc %t : memref<2x3xi32>
  %out = memref.alloc() {alignment = 64} : memref<2x3xi32>
  memref.store %x, %out[%c1, %i] : memref<2x3xi32>
  return %out : memref<2x3xi32>
}
"""


def last(text, old, new):
    before, found, after = text.rpartition(old)
    assert found, old
    return before + new + after


def twice(text, word):
    return re.sub(rf".*{word}.*\n", lambda line: line[0] * 2, text)


DAMAGE = {
    "a wrong stride in a descriptor": (
        lambda text: last(text, "array<i64: 4, 0>", "array<i64: 4, 1>"),
        "wrong-value",
    ),
    "a wrong stride in an access": (lambda text: last(text, "value = 3 : index", "value = 2 : index"), "more-poison"),
    "a double free": (lambda text: twice(text, '"low.free"'), "introduces-ub"),
    "a size that forgets the alignment": (
        lambda text: re.sub(r'(= )"low.add"(\(.*\n.*low.malloc)', r'\1"low.urem"\2', text),
        None,
    ),
    "the aligned pointer where the allocated one belongs": (
        lambda text: re.sub(r'(%\d+)( = "low.inttoptr".*\n.*\n.*insertvalue"\(%\d+, )%\d+', r"\1\2\1", text),
        "more-poison",
    ),
}


def test_a_whole_lowering_is_proved_under_the_descriptor_convention(lowered):
    result = check(lowered(SMALL), lowered(SMALL, MEMREFS, FUNCTIONS, CASTS))
    assert result.verdict == "proved", result.reason
    assert any("calling convention: a memref is its allocated" in each for each in result.assumptions)


@pytest.mark.parametrize("name", DAMAGE)
def test_a_damaged_lowering_is_not_proved(lowered, name):
    damage, kind = DAMAGE[name]
    source, right = lowered(SMALL), lowered(SMALL, MEMREFS, FUNCTIONS, CASTS)
    assert damage(right) != right
    assert provers_that_prove(pair(source, damage(right)), among=[provers.UNROLL_SMALL], encodings=PLUGIN) == []
    assert kind is None or check(source, damage(right)).kind == kind


CALLS = """
func.func private @g(memref<4xi32>, index) -> (memref<4xi32>, i32)
func.func @f(%a: memref<4xi32>, %i: index) -> (i32, i32) {
  %b, %x = func.call @g(%a, %i) : (memref<4xi32>, index) -> (memref<4xi32>, i32)
  %y = memref.load %b[%i] : memref<4xi32>
  return %x, %y : i32, i32
}
"""


@pytest.mark.parametrize("functions", [FUNCTIONS, f"{FUNCTIONS}=use-bare-ptr-memref-call-conv"])
def test_calls_of_declarations_follow_the_convention(lowered, functions):
    source, target = lowered(CALLS), lowered(CALLS, MEMREFS, functions, CASTS)
    assert (result := check(source, target)).verdict == "proved", result.reason
    swapped = CALLS.replace("%x, %y : i32", "%y, %x : i32")
    assert check(source, lowered(swapped, MEMREFS, functions, CASTS)).kind == "wrong-value"


P = "!low.ptr"


def function(body, arguments="%c: i1, %x: i32"):
    """With short forms of the plug-in's ops. %p and %q are blocks of two i32."""
    forms = {
        r"malloc (%\w+)": rf'"low.malloc"(\1) : (i64) -> {P}',
        r"free (%\w+)": rf'"low.free"(\1) : ({P}) -> ()',
        r"load (%\w+) : (\S+)": rf'"low.load"(\1) : ({P}) -> \2',
        r"store (%\w+), (%\w+) : (\S+)": rf'"low.store"(\1, \2) : (\3, {P}) -> ()',
        r"next (%\w+)": r'"low.getelementptr"(\1) <{elem_type = i32, noWrapFlags = 0 : i32,'
        rf" rawConstantIndices = array<i32: 1>}}> : ({P}) -> {P}",
        r"equal (%\w+), (%\w+)": rf'"low.equal"(\1, \2) : ({P}, {P}) -> i1',
    }
    constants = "%eight = arith.constant 8 : i64\n%zero = arith.constant 0 : i32\n"
    text = f"{constants}%p = malloc %eight\n%q = malloc %eight\n{body}"
    for short, long in forms.items():
        text = re.sub(short, long, text)
    return f"func.func @f({arguments}) -> i32 {{\n{text}\n}}"


RETURNS_X = function("return %x : i32")
X_IF_C = function("%r = arith.select %c, %x, %zero : i32\nreturn %r : i32")
ZEROED = "store %zero, %p : i32\nstore %zero, %q : i32\n"
READS_P = "%r = load %p : i32\nreturn %r : i32"
PROGRAMS = {
    "selected": (X_IF_C, f"{ZEROED}%s = arith.select %c, %p, %q : {P}\nstore %x, %s : i32\n{READS_P}", "proved"),
    "selected wrongly": (
        X_IF_C,
        f"{ZEROED}%s = arith.select %c, %q, %p : {P}\nstore %x, %s : i32\n{READS_P}",
        "wrong-value",
    ),
    "stored": (RETURNS_X, f"store %p, %q : {P}\n%s = load %q : {P}\nstore %x, %s : i32\n{READS_P}", "proved"),
    "past the end": (RETURNS_X, "%s = next %p\n%t = next %s\nstore %x, %t : i32\nreturn %x : i32", "introduces-ub"),
    "used after free": (RETURNS_X, f"store %x, %p : i32\nfree %p\n{READS_P}", "introduces-ub"),
    "freed in the middle": (RETURNS_X, "%s = next %p\nfree %s\nreturn %x : i32", "introduces-ub"),
    "null is freed": (RETURNS_X, f'%s = "low.mlir.zero"() : () -> {P}\nfree %s\nreturn %x : i32', "proved"),
    "null is read": (
        RETURNS_X,
        f'%s = "low.mlir.zero"() : () -> {P}\n%r = load %s : i32\nreturn %x : i32',
        "introduces-ub",
    ),
    "uninitialised": (RETURNS_X, READS_P, "more-poison"),
    "compared": (
        X_IF_C,
        f"%s = arith.select %c, %p, %q : {P}\n%e = equal %s, %p\n"
        "%r = arith.select %e, %x, %zero : i32\nreturn %r : i32",
        "proved",
    ),
    "read as another type": (RETURNS_X, "store %x, %p : i32\n%r = load %p : f32\nreturn %x : i32", "unsupported"),
    "an address as a number": (
        RETURNS_X,
        f'%a = "low.ptrtoint"(%p) : ({P}) -> i64\n%r = arith.trunci %a : i64 to i32\nreturn %r : i32',
        "unsupported",
    ),
}


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_pointer_is_a_value(name):
    source, body, expected = PROGRAMS[name]
    result = check(source, function(body))
    assert (result.kind or result.verdict) == expected, result.reason


def looping(body, arguments="%n: index, %x: i32"):
    loop = f"""%c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %end = scf.for %i = %c0 to %n step %c1 iter_args(%s = %p) -> {P} {{\n{body}\n}}"""
    return function(f"{ZEROED}{loop}\n{READS_P}", arguments)


def test_a_loop_carries_a_pointer_that_moves():
    def walk(stored):
        return looping(f"store {stored}, %s : i32\n%t = next %s\nscf.yield %t : {P}").replace("8 : i64", "4000 : i64")

    assert is_proved_in_lockstep(walk("%x"), walk("%x").replace("%q = ", "%unused = arith.addi %x, %x : i32\n%q = "))
    assert not is_proved_in_lockstep(walk("%x"), walk("%zero"))


def test_a_block_of_an_earlier_iteration_is_not_this_one():
    """Taken for this iteration's block, which is freed, the carried pointer would make the source undefined."""

    def chain(value):
        late = "%c9 = arith.constant 9 : index\n%late = arith.cmpi eq, %i, %c9 : index\n"
        write = f"%v = arith.select %late, {value}, %zero : i32\nstore %v, %p : i32\n"
        return looping(f"{late}store %zero, %s : i32\n{write}%t = malloc %eight\nscf.yield %t : {P}")

    assert provers_that_prove(pair(chain("%x"), chain("%zero")), encodings=PLUGIN) == []


def test_pointer_arguments_may_overlap():
    def stores(first, second):
        return function(f"store {first} : i32\nstore {second} : i32\nreturn %x : i32", f"%a: {P}, %b: {P}, %x: i32")

    source, target = stores("%x, %a", "%zero, %b"), stores("%zero, %b", "%x, %a")
    result = check(source, target)
    assert (result.kind, result.needs) == ("wrong-memory", ["aliasing"])
    assert "memory at %a" in [each.name for each in result.counterexample.inputs]
    assert check(source, target, distinct_memrefs=True).verdict == "proved"


def test_opaque_code_sees_the_memory_behind_a_pointer():
    def calls(value, block):
        call = f"store {value}, {block} : i32\nfunc.call @g({block}) : ({P}) -> ()\nreturn %x : i32"
        return f"func.func private @g({P})\n{function(call)}"

    assert check(calls("%x", "%p"), calls("%x", "%q")).verdict == "proved"
    assert check(calls("%x", "%p"), calls("%zero", "%p")).kind == "wrong-effects"
