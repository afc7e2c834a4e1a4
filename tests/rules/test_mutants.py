"""The rules bite: each proved variant is damaged in several ways, and every damage that matters is refuted."""

import pytest
from support.command import write
from support.rules import PATIENT, bundled

from verifier.results import Kind, Verdict
from verifier.rules.catalogue import select
from verifier.rules.expansion import Expander, choices
from verifier.sources.rules.instance_checks import check_unless_ill_typed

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
    ("add-constants/fixed", "wrap(A + B", "wrap(A - B"),
    ("add-constants/fixed", "else `none`", "else `nuw`"),
    ("ceildiv-range/fixed", "-(-N / D)", "N / D"),
    ("coalesce-loops/fixed", "m ceildiv step", "m floordiv step"),
    ("coalesce-loops/fixed", "into (%n, %trips)", "into (%trips, %n)"),
    ("compare-extended/same-order", "Extend == `extsi`", "Extend == `extui`"),
    ("constant-lane/fixed", "Table[First]", "Table[0]"),
    ("dead-block-argument/fixed", "return %live", "return %dead"),
    ("empty-into-slice/fixed", "insert_slice %part", "insert_slice %slice"),
    ("expand-minimum/fixed", "`slt` if IsMinimum else `sge`", "`slt` if IsMinimum else `sgt`"),
    ("expand-minimum/fixed", "cmpf oeq", "cmpf ueq"),
    ("fuse-across-copy/fixed", "%x, %filled[%i]", "%x, %filled[0]"),
    ("fuse-with-effects/fixed", "muli %y, %k", "muli %x, %k"),
    ("generic-to-matmul/fixed", "ins($Left, %b", "ins(%b, $Left"),
    ("hoist-broadcast/fixed", "%v[0]", "%v[1]"),
    ("hoist-broadcast/fixed", "cmpi sgt", "cmpi sge"),
    ("hoist-remainder/fixed", "cmpi slt", "cmpi sle"),
    ("hoist-remainder/fixed", "cmpi slt", "cmpi ult"),
    ("hoist-store/fixed", "cmpi slt", "cmpi ne"),
    ("if-to-select", "%c, %x, %y", "%c, %y, %x"),
    ("index-round-trip/fixed", "width(!Via) >= width(!T)", "2 * width(!Via) >= width(!T)"),
    ("load-through-subview/fixed", "%o$d, ${Steps[d]}", "%o1, ${Steps[d]}"),
    ("masked-read-write/fixed", ", WriteMask == ``", ""),
    ("masked-read-write/fixed", "ReadMask == ``, ", ""),
    ("masked-unit-reduction/fixed", "%combined, $Off", "$Off, %combined"),
    ("max-of-infinity/fixed", "[`maximumf`, `minimumf`]", "[`maximumf`, `minnumf`]"),
    ("narrow-by-range/fixed", "extui %narrow", "extsi %narrow"),
    ("peel-first-trip/fixed", "arith.minsi", "arith.minui"),
    ("peel-last-trip/fixed", "arith.maxsi", "arith.maxui"),
    ("peel-last-trip/fixed", "mod $Step", "mod 2"),
    ("scale-loop-range/fixed", "%to = arith.muli %ub", "%to = arith.addi %ub"),
    ("scale-loop-range/fixed", "when K > 0  requires BoundsFit", "when K >= 0  requires BoundsFit"),
    ("single-trip-loop/no-wrap", "any Span in 1, 4", "any Span in 5"),
    ("slice-of-mask/fixed", "arith.maxsi", "arith.maxui"),
    ("slice-unit-dimension/fixed", "%i, 1, %k", "%i, 0, %k"),
    ("tile-parallel/fixed", "`slt`", "`sle`"),
    ("tile-parallel/fixed", "to (%ub) step (%tile)", "to (%ub) step (%one)"),
    ("transpose-twice/composed", "P[d] for d in Q", "P[d] for d in P"),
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
    ("hoist-remainder/fixed", "scf.yield %a", "scf.yield %b"): "a loop that does not run never reads the value",
    ("peel-last-trip/fixed", "maxsi %cut, %lb", "maxsi %lb, %cut"): "a maximum commutes",
    ("mma-yield/fixed", "scf.yield %old, %z", "scf.yield %sum, %z"): "nothing uses the loop's vector result",
}
SMALLER = {
    "any A, B, C in": "let C = %v#0  any A, B in",
    "any !I in index, integer": "any !I in i8",
    "any !I in integer": "any !I in i8",
    "any First, Second in %out0, %out1": "let First = %out1  let Second = %out0",
    "tensor(i32, 1..3)": "tensor(i32, 2)[2:]",
    "16x16": "2x2",
    "leadDimension = 16": "leadDimension = 2",
}


def results_of_mutant(folder, name, old, new, prefer=None):
    """Of each matched instance in turn, so that a test may stop at the first refutation."""
    head, found, tail = bundled(name.partition("/")[0]).rpartition(old)
    assert found
    text = head + new + tail
    for large, small in SMALLER.items():
        text = text.replace(large, small)
    [rule] = select([str(write(folder / "mutant.rewrite", text))])
    [variant] = [each for each in rule.variants if rule.full_name(each) == name]
    expander = Expander(rule, variant, PATIENT.index_width)
    for instance in filter(None, map(expander.instance, choices(rule, PATIENT.index_width))):
        yield check_unless_ill_typed(instance.pair(PATIENT), instance.options(PATIENT), prefer)


@pytest.mark.parametrize(("name", "old", "new"), HARMFUL)
def test_a_damaged_variant_is_refuted(tmp_path, name, old, new):
    assert Verdict.REFUTED in (each.verdict for each in results_of_mutant(tmp_path, name, old, new))


@pytest.mark.parametrize(("name", "old", "new"), UNDEFINED)
def test_without_an_assumption_the_target_is_undefined(tmp_path, name, old, new):
    assert Kind.INTRODUCES_UB in (each.kind for each in results_of_mutant(tmp_path, name, old, new, Kind.INTRODUCES_UB))


@pytest.mark.parametrize(("name", "old", "new"), HARMLESS)
def test_a_harmless_change_is_still_proved(tmp_path, name, old, new):
    verdicts = {each.verdict for each in results_of_mutant(tmp_path, name, old, new)}
    assert verdicts == {Verdict.PROVED}, HARMLESS[name, old, new]


def test_every_rule_has_a_mutant():
    assert {name.partition("/")[0] for name, _, _ in HARMFUL} == {rule.name for rule in select([])}
