"""The rules bite: each proved variant is damaged in several ways, and every damage that matters is refuted."""

import re

import pytest
from support.rules import bundled, prove

WRITE = "tensor.parallel_insert_slice %y into ${Into[1]}[%j] [%len] [1] : !Loose into !Exact"
FIXED = "let Trips = Clamped      requires Forward, EndFits, SpanFits"

# The variant, and the last occurrence of a text with what takes its place.
HARMFUL = [
    ("mul-to-shift", "shli %x, %k", "shli %k, %x"),
    ("mul-to-shift", "constant $K", "constant ${K + 1}"),
    ("mul-to-shift", "shli %x, %k", "shli %x, %k overflow<nsw>"),
    ("while-to-for/fixed", "%span = arith.subi %ub, %lb : !I\n    %p", "%span = arith.subi %lb, %ub : !I\n    %p"),
    ("while-to-for/fixed", "%zero = arith.constant 0", "%zero = arith.constant 1"),
    ("while-to-for/fixed", "%one = arith.constant 1", "%one = arith.constant 2"),
    ("while-to-for/fixed", "arith.maxsi", "arith.maxui"),
    ("while-to-for/fixed", FIXED, FIXED.replace(", SpanFits", "")),
    ("while-to-for/overflow-safe", "ceildivui", "ceildivsi"),
    ("while-to-for/overflow-safe", "%runs, %end, %lb", "%runs, %lb, %end"),
    ("while-to-for/overflow-safe", "@body(%i, %s)", "@body(%i, %init)"),
    ("forall-cast-fold/fixed", "%new0 = %p, %new1 = %q", "%new0 = %q, %new1 = %p"),
    ("forall-cast-fold/fixed", "[%j]", "[%i]"),
    ("forall-cast-fold/fixed", WRITE, WRITE.replace("[1] :", "[2] :")),
    ("forall-cast-fold/fixed", WRITE, ""),
    ("while-if-down/fixed", "%t0, %t1 = ", "%t1, %t0 = "),
    ("while-if-down/fixed", "@then(%s)", "@then(%init)"),
    ("while-if-down/fixed", "%v#1: %e1", "%v#1: %e0"),
    ("while-if-down/fixed", "return %r#0, %r#1, %r#2", "return %r#0, %r#1, %r#3"),
    ("empty-tensor-reuse/fixed", "^bb0(%unused: i32, %x: i32)", "^bb0(%x: i32, %unused: i32)"),
    ("empty-tensor-reuse/fixed", "linalg.yield %y", "linalg.yield %x"),
    ("empty-tensor-reuse/fixed", "when !A == !B  requires", "requires"),
    ("mma-yield/fixed", "%x = gpu.subgroup_mma_load_matrix %a", "%x = gpu.subgroup_mma_load_matrix %b"),
    ("mma-yield/fixed", "%msum if IsLoop", "%mold if IsLoop"),
    ("mma-yield/fixed", "%r#1, %c[%o, %o] {leadDimension = 16", "%r#1, %c[%o, %o] {leadDimension = 17"),
    ("mma-yield/fixed", "when IsLoop", ""),
]
UNDEFINED = [
    ("while-to-for/fixed", FIXED, FIXED.replace("Forward, ", "")),
    ("while-to-for/fixed", FIXED, FIXED.replace("EndFits, ", "")),
    ("while-to-for/overflow-safe", "requires Forward, EndFits", "requires Forward"),
    ("while-to-for/overflow-safe", "requires Forward, EndFits", "requires EndFits"),
    ("empty-tensor-reuse/fixed", "  requires SizesA == SizesB", ""),
]
HARMLESS = {
    ("while-to-for/fixed", "addi %span, %less", "addi %less, %span"): "addition commutes",
    ("while-to-for/overflow-safe", "cmpi slt", "cmpi sle"): "with lb = ub there are no trips, and the end is lb",
    ("empty-tensor-reuse/fixed", "ins(%empty : !A)", "ins(%data : !A)"): "the body never reads that input",
    ("mma-yield/fixed", "scf.yield %old, %z", "scf.yield %sum, %z"): "nothing uses the loop's vector result",
}
SMALLER = {
    "any A, B, C in": "let C = %v#0  any A, B in",
    "any !I in index, i8": "any !I in i8",
    "any First, Second in %out0, %out1": "let First = %out1  let Second = %out0",
    "tensor(i32, 1..2)": "tensor(i32, 2)[2:]",
    "16x16": "2x2",
    "leadDimension = 16": "leadDimension = 2",
}


def result_of_mutant(folder, name, old, new, expected="proved"):
    rule, _, variant = name.partition("/")
    head, found, tail = bundled(rule).rpartition(old)
    assert found
    others = rf"^  variant (?!{variant} )\S+ +expect \S+ +\{{(?:.*\}}.*|\n(?:.*\n)*?  \}})$"
    text = re.sub(others, "", head + new + tail, flags=re.MULTILINE)
    text = text.replace("expect proved", f"expect {expected}")
    for large, small in SMALLER.items():
        text = text.replace(large, small)
    [result] = prove(folder, text).results
    assert result["name"] == name
    return result


@pytest.mark.parametrize(("name", "old", "new"), HARMFUL)
def test_a_damaged_variant_is_refuted(tmp_path, name, old, new):
    assert result_of_mutant(tmp_path, name, old, new)["verdict"] == "refuted"


@pytest.mark.parametrize(("name", "old", "new"), UNDEFINED)
def test_without_an_assumption_the_target_is_undefined(tmp_path, name, old, new):
    assert result_of_mutant(tmp_path, name, old, new, "introduces-ub")["kind"] == "introduces-ub"


@pytest.mark.parametrize(("name", "old", "new"), HARMLESS)
def test_a_harmless_change_is_still_proved(tmp_path, name, old, new):
    assert result_of_mutant(tmp_path, name, old, new)["verdict"] == "proved", HARMLESS[name, old, new]
