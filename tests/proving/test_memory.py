"""Promises about memory, shared buffers and layouts. `[[a|b]]` is `a` in the source and `b` in the target."""

import re

import pytest
from support.pairs import check_text, pair_of
from support.proofs import provers_that_prove

PRELUDE = """!M = memref<4xi32>
!T = tensor<4xi32>
!S = memref<4xi32, strided<[?], offset: ?>>
func.func private @use(!M)
func.func private @same(!M) -> !M
func.func private @other() -> !M
"""
CONSTANTS = "".join(f"%c{n} = arith.constant {n} : index\n" for n in range(3))
OPEN = "open"  # neither proved nor refuted


def text_of(template):
    head, _, body = template.partition("{\n")
    sides = (re.sub(r"\[\[(.*?)\|(.*?)\]\](?!\])", pick, body, flags=re.DOTALL) for pick in (r"\1", r"\2"))
    return PRELUDE + "".join(
        f"func.func @{name}{head}{{\n{CONSTANTS}{side}\n}}\n" for name, side in zip(("src", "tgt"), sides, strict=True)
    )


def case(name, expected, template, says=""):
    return pytest.param(template, expected, says, id=name)


def both_ways(name, expected, template, says=""):
    """The pair, and its reverse, which is right."""
    reverse = re.sub(r"\[\[(.*?)\|(.*?)\]\](?!\])", r"[[\2|\1]]", template, flags=re.DOTALL)
    return case(name, expected, template), case(f"the reverse of: {name}", "proved", reverse, says)


ALIGNMENT = [
    *both_ways("a store claims alignment", "introduces-ub", """(%m: !M, %x: i32) {
        memref.store %x, %m[%c0] [[|{alignment = 8}]] : !M
        return"""),
    case("natural alignment holds", "proved", """(%m: !M, %i: index) -> i32 {
        %v = memref.load %m[%i] [[|{alignment = 4}]] : !M
        return %v : i32""", "at least that of its elements"),
    *(
        case(f"element {at} of an aligned buffer", expected, f"""(%m: !M) -> i32 {{
            %a = memref.assume_alignment %m, 16 : !M
            %v = memref.load %a[%c{at}] [[|{{alignment = 8}}]] : !M
            return %v : i32""")
        for at, expected in ((1, "introduces-ub"), (2, "proved"))
    ),
    *both_ways("assume_alignment grows", "introduces-ub", """(%m: !M) -> i32 {
        %a = memref.assume_alignment %m, [[8|16]] : !M
        %v = memref.load %a[%c0] : !M
        return %v : i32"""),
    case("an unused assume_alignment promises nothing", "introduces-ub", """(%m: !M) -> i32 {
        %a = memref.assume_alignment %m, 16 : !M
        %v = memref.load %m[%c0] [[|{alignment = 16}]] : !M
        return %v : i32"""),
    case("an allocation loses the alignment that a store claims", "introduces-ub", """(%x: i32) {
        %m = memref.alloc() [[{alignment = 64}|]] : !M
        memref.store %x, %m[%c0] {alignment = 64} : !M
        return"""),
    *both_ways("a returned allocation loses alignment", "wrong-memory", """() -> !M {
        %m = memref.alloc() {alignment = [[64|16]]} : !M
        return %m : !M"""),
    case("a private allocation loses alignment", "proved", """(%x: i32) -> i32 {
        %m = memref.alloc() [[{alignment = 64}|]] : !M
        memref.store %x, %m[%c0] : !M
        %v = memref.load %m[%c0] : !M
        return %v : i32"""),
    *both_ways("a masked load claims alignment", "introduces-ub", """(%m: !M, %k: vector<2xi1>, %p: vector<2xi32>) {
        %v = vector.maskedload %m[%c0], %k, %p [[|{alignment = 8}]]
            : !M, vector<2xi1>, vector<2xi32> into vector<2xi32>
        return"""),
    case("each lane of a gather is aligned", "introduces-ub", """(%m: !M, %k: vector<2xi1>, %p: vector<2xi32>) {
        %a = memref.assume_alignment %m, 8 : !M
        %w = memref.load %a[%c0] : !M
        %at = arith.constant dense<[0, 1]> : vector<2xindex>
        %v = vector.gather %a[%c0] [%at], %k, %p [[|{alignment = 8}]]
            : !M, vector<2xindex>, vector<2xi1>, vector<2xi32> into vector<2xi32>
        return"""),
]  # fmt: skip

SHARING = [
    *both_ways("the original of a clone is written", "introduces-ub", """(%m: !M, %x: i32) -> i32 {
        [[%c = memref.alloc() : !M
          memref.copy %m, %c : !M to !M|%c = bufferization.clone %m : !M to !M]]
        memref.store %x, %m[%c0] : !M
        %v = memref.load %c[%c0] : !M
        return %v : i32"""),
    case("an original is written once its clone is freed", "proved", """(%m: !M, %x: i32) {
        [[|%c = bufferization.clone %m : !M to !M
           memref.dealloc %c : !M]]
        memref.store %x, %m[%c0] : !M
        return"""),
    case("a source that writes a clone is still compared", OPEN, """(%m: !M, %x: i32, %y: i32) -> i32 {
        %c = bufferization.clone %m : !M to !M
        memref.store %x, %c[%c0] : !M
        return [[%x|%y]] : i32"""),
    *both_ways("a callee is given a clone", OPEN, """(%m: !M) {
        [[%c = memref.alloc() : !M
          memref.copy %m, %c : !M to !M|%c = bufferization.clone %m : !M to !M]]
        func.call @use(%c) : (!M) -> ()
        return""", "no other code writes"),
    *both_ways("a tensor is read after its buffer changes", "more-poison", """(%m: !M, %x: i32) -> i32 {
        %t = bufferization.to_tensor %m : !M to !T
        [[%v = tensor.extract %t[%c0] : !T|]]
        memref.store %x, %m[%c0] : !M
        [[|%v = tensor.extract %t[%c0] : !T]]
        return %v : i32""", "once its buffer's has changed"),
    case("but not at the element that changed", "proved", """(%m: !M, %x: i32) -> i32 {
        %t = bufferization.to_tensor %m : !M to !T
        [[%v = tensor.extract %t[%c0] : !T|]]
        memref.store %x, %m[%c1] : !M
        [[|%v = tensor.extract %t[%c0] : !T]]
        return %v : i32"""),
    case("a slice is read after a loop changes its buffer", "more-poison", """(%m: !M, %x: i32, %n: index) -> i32 {
        %t = bufferization.to_tensor %m : !M to !T
        %s = tensor.extract_slice %t[1] [2] [1] : !T to tensor<2xi32>
        [[%v = tensor.extract %s[%c0] : tensor<2xi32>|]]
        scf.for %i = %c0 to %n step %c1 {
          memref.store %x, %m[%i] : !M
        }
        [[|%v = tensor.extract %s[%c0] : tensor<2xi32>]]
        return %v : i32"""),
    *(
        case(f"a carried tensor is read after a store {where} the loop", "more-poison", f"""(%m: !M, %x: i32, %n: index)
            -> i32 {{
            %t = bufferization.to_tensor %m : !M to !T
            %old = tensor.extract %t[%c0] : !T
            %r:2 = scf.for %i = %c0 to %n step %c1 iter_args(%u = %t, %w = %old) -> (!T, i32) {{
              {inside}
              %v = tensor.extract %u[%c0] : !T
              scf.yield %u, [[%w|%v]] : !T, i32
            }}
            {after}
            return {result} : i32""")
        for where, inside, after, result in (
            ("in", "memref.store %x, %m[%c0] : !M", "", "%r#1"),
            ("after", "", "memref.store %x, %m[%c0] : !M\n%z = tensor.extract %r#0[%c0] : !T", "[[%old|%z]]"),
        )
    ),
    case("the buffer of a returned tensor is freed", "more-poison", """(%x: i32) -> !T {
        %m = memref.alloc() : !M
        memref.store %x, %m[%c0] : !M
        %t = bufferization.to_tensor %m : !M to !T
        [[|memref.dealloc %m : !M]]
        return %t : !T"""),
    case("the buffer of a slice is read after a write", "introduces-ub", """(%m: !M, %x: i32) -> i32 {
        %t = bufferization.to_tensor %m : !M to !T
        %s = tensor.extract_slice %t[0] [2] [1] : !T to tensor<2xi32>
        %b = bufferization.to_buffer %s : tensor<2xi32> to memref<2xi32>
        [[%v = tensor.extract %s[%c0] : tensor<2xi32>
          memref.store %x, %m[%c0] : !M|memref.store %x, %m[%c0] : !M
          %v = memref.load %b[%c0] : memref<2xi32>]]
        return %v : i32"""),
    *(
        case(f"the buffer of an argument {attribute} is written", expected, f"""(%t: !T {attribute}, %x: i32) -> !T {{
            [[%r = tensor.insert %x into %t[%c0] : !T|%m = bufferization.to_buffer %t : !T to !M
              memref.store %x, %m[%c0] : !M
              %r = bufferization.to_tensor %m : !M to !T]]
            return %r : !T""")
        for attribute, expected in (("", "introduces-ub"), ("{bufferization.writable = true}", "proved"))
    ),
    *(
        case(f"the buffer of a new tensor is written, and {result} read", expected, f"""(%x: i32, %y: i32) -> i32 {{
            %t = tensor.splat %x : !T
            [[%u = tensor.insert %y into %t[%c0] : !T|%m = bufferization.to_buffer %t : !T to !M
              memref.store %y, %m[%c0] : !M
              %u = bufferization.to_tensor %m : !M to !T]]
            %v = tensor.extract {result}[%c0] : !T
            return %v : i32""")
        for result, expected in (("%t", OPEN), ("%u", "proved"))
    ),
    *both_ways("a written buffer becomes read_only", "introduces-ub", """(%m: !M, %x: i32) {
        %t = bufferization.to_tensor %m : !M to !T
        %b = bufferization.to_buffer %t [[|read_only]] : !T to !M
        %q = arith.trunci %x : i32 to i1
        scf.if %q {
          memref.store %x, %b[%c0] : !M
        }
        return"""),
    *both_ways("a tensor is deallocated before it is read", OPEN, """(%x: i32) -> !T {
        %t = tensor.splat %x : !T
        [[|bufferization.dealloc_tensor %t : !T]]
        return %t : !T"""),
    *both_ways("one buffer becomes restrict twice", "introduces-ub", """(%m: !M) -> (!T, !T) {
        %s = bufferization.to_tensor %m [[|restrict]] : !M to !T
        %t = bufferization.to_tensor %m : !M to !T
        return %s, %t : !T, !T"""),
    *both_ways("a tensor's buffer is taken to be contiguous", OPEN, """(%t: !T) -> i32 {
        %b = bufferization.to_buffer %t : !T to !S
        [[%v = memref.load %b[%c1] : !S|%m = memref.cast %b : !S to !M
          %v = memref.load %m[%c1] : !M]]
        return %v : i32""", "contiguous where a cast"),
    *both_ways("a memref is used after it shrinks", OPEN, """(%m: !M) -> i32 {
        %r = memref.realloc %m : !M to memref<2xi32>
        %v = memref.load [[%r[%c0] : memref<2xi32>|%m[%c0] : !M]]
        return %v : i32"""),
    case("a freed buffer's address is taken to be unique", OPEN, """() -> i1 {
        %a = memref.alloc() : !M
        memref.dealloc %a : !M
        %b = memref.alloc() : !M
        [[%same = arith.constant false|%p = memref.extract_aligned_pointer_as_index %a : !M -> index
          %q = memref.extract_aligned_pointer_as_index %b : !M -> index
          %same = arith.cmpi eq, %p, %q : index]]
        return %same : i1"""),
]  # fmt: skip

OVERLAP = [
    *(
        case(f"a store is forwarded past what {call} returns", expected, f"""(%x: i32, %y: i32) -> i32 {{
            %a = memref.alloc() : !M
            %b = func.call {call} -> !M
            memref.store %x, %a[%c0] : !M
            memref.store %y, %b[%c0] : !M
            %v = memref.load %a[%c0] : !M
            return [[%v|%x]] : i32""")
        for call, expected in (("@same(%a) : (!M)", "wrong-value"), ("@other() : ()", "proved"))
    ),
    case("a load of what a callee returns sinks below a free", "introduces-ub", """() -> i32 {
        %a = memref.alloc() : !M
        %b = func.call @same(%a) : (!M) -> !M
        [[|memref.dealloc %a : !M]]
        %v = memref.load %b[%c0] : !M
        [[memref.dealloc %a : !M|]]
        return %v : i32"""),
    *both_ways("a buffer is read after a callee may have freed it", OPEN, """(%m: !M) {
        func.call @use(%m) : (!M) -> ()
        [[|%v = memref.load %m[%c0] : !M]]
        return""", "opaque code frees no buffer"),
    case("memory spaces are apart", "proved", """(%a: !M, %b: memref<4xi32, 1>, %x: i32) -> i32 {
        memref.store %x, %a[%c0] : !M
        memref.store %x, %b[%c0] : memref<4xi32, 1>
        %v = memref.load %a[%c0] : !M
        return [[%v|%x]] : i32""", "memory spaces do not overlap"),
    case("a dynamic stride is not zero", "proved", """(%m: !S, %x: i32, %y: i32) -> i32 {
        memref.store %x, %m[%c0] : !S
        memref.store %y, %m[%c1] : !S
        %v = memref.load %m[%c0] : !S
        return [[%v|%x]] : i32""", "does not overlap itself"),
    case("distinct_objects lets a store be forwarded", "proved", """(%a: !M, %b: !M, %x: i32, %y: i32) -> i32 {
        %p, %q = memref.distinct_objects %a, %b : !M, !M
        memref.store %x, %p[%c0] : !M
        memref.store %y, %q[%c1] : !M
        %v = memref.load %p[%c0] : !M
        return [[%v|%x]] : i32"""),
    case("a copy overlaps in part", "introduces-ub", """(%m: !M) {
        %a = memref.subview %m[0] [2] [1] : !M to memref<2xi32, strided<[1]>>
        %b = memref.subview %m[1] [2] [1] : !M to memref<2xi32, strided<[1], offset: 1>>
        memref.copy %a, [[%a|%b]] : memref<2xi32, strided<[1]>> to memref<2xi32, strided<[1][[|, offset: 1]]>>
        return"""),
    *(
        case(f"element {at} after a stride of zero", expected, f"""(%t: !T, %s: tensor<2xi32>, %x: i32)
            -> i32 {{
            %u = tensor.insert_slice %s into %t[0] [2] [0] : tensor<2xi32> into !T
            %v = tensor.extract %u[%c{at}] : !T
            return [[%v|%x]] : i32""", says)
        for at, expected, says in ((0, "proved", "inserts twice"), (1, OPEN, ""))
    ),
    case("elements before the base of an argument", "unsupported", """(%m: memref<2xi32, strided<[-1]>>) -> i32 {
        %v = memref.load %m[ [[%c0|%c1]] ] : memref<2xi32, strided<[-1]>>
        return %v : i32"""),
    case("an op without an encoding moves into a scope", "unsupported", """(%n: i64) -> !fir.ref<i32> {
        [[|%p = memref.alloca_scope -> !fir.ref<i32> {]]
        [[%p|%q]] = "fir.alloca"(%n) <{elem_type = i32}> : (i64) -> !fir.ref<i32>
        [[|memref.alloca_scope.return %q : !fir.ref<i32> }]]
        return %p : !fir.ref<i32>"""),
    case("a view with a negative stride", "proved", """(%m: !M) -> i32 {
        %r = memref.subview %m[3] [4] [-1] : !M to memref<4xi32, strided<[-1], offset: 3>>
        %v = memref.load [[%r[%c1] : memref<4xi32, strided<[-1], offset: 3>>|%m[%c2] : !M]]
        return %v : i32"""),
]  # fmt: skip


@pytest.mark.parametrize(("template", "expected", "says"), [*ALIGNMENT, *SHARING, *OVERLAP])
def test_pair(template, expected, says):
    result = check_text(text := text_of(template))
    found = OPEN if result.verdict in ("unknown", "bounded") else result.kind or result.verdict
    assert found == expected, result.reason
    assert says in " ".join(result.assumptions)
    if result.verdict == "refuted":
        assert provers_that_prove(pair_of(text), result.counterexample.witness.aliased) == []
