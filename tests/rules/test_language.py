import pytest
from support.rules import bundled, rule

from verifier.errors import InputError
from verifier.options import Options
from verifier.rules.expansion import Expander, choices
from verifier.rules.instances import shown
from verifier.rules.parser import parse_rules


def expand(text, variant=0):
    [parsed] = parse_rules(text, "demo.rewrite")
    expander = Expander(parsed, parsed.variants[variant], 64)
    return [expander.instance(chosen) for chosen in choices(parsed, 64)]


def spliced(expression, clauses=""):
    [instance] = expand(rule(clauses, target=f"<<${{{expression}}}>>"))
    return instance.target.partition("<<")[2].rpartition(">>")[0]


def fault(text):
    with pytest.raises(InputError) as caught:
        for instance in filter(None, expand(text)):
            instance.pair(Options())
    return caught.value


@pytest.mark.parametrize(
    ("expression", "text"),
    [
        ("1 + 2 * 3 - 0x10", "-9"),
        ("-2 ** 2 ** 3", "-256"),
        ("[-7 / 2, -7 % 2, 7 %2, 1.0 / 4]", "-4, 1, 1, 0.25"),
        ("[1 < 2 <= 2, 3 > 2 > 2, not 1 == 1 or 2 != 3 and True]", "true, false, true"),
        ("False and [][0]", "false"),
        ("[i * i for i in range(6) if i % 2]", "1, 9, 25"),
        ("[[1, 2, 3][-1], len([1, 2, 3][1:]), [1, 2, 3][:2]]", "3, 2, 1, 2"),
        ("[0] * 2 + [`a`] + (4..5)", "0, 0, a, 4, 5"),
        ("{%a: %b#1, `x`: 2}[`%a`]", "%b#1"),
        ("[%a in {%a: 1}, %b not in [%a], i8 in [index, `i8`]]", "true, true, true"),
        ("[`%x$i` if i else `{$$` for i in range(2)]", "{$, %x1"),
        ("[6 & 3 | 8, 6 ^ 3, ~5, 1 << 2 + 1, -8 >> 1, 6 & 3 == 2, unsigned(-1, i8)]", "10, 5, -6, 8, -4, true, 255"),
        ("[min(1, 2), max([1, 3, 2]), abs(-2), log2(9), is_power_of_two(0), 2.0 ** -1]", "1, 3, 2, 3, false, 0.5"),
        ("[[1, 2] & [2, 3], [1, 2] | [2, 3]]", "2, 1, 2, 3"),
        ("with_shape(!T, [2 * n for n in shape(!T)] + [1])", "tensor<8x?x1xi7>"),
        (
            "[with_element(!T, f32), with_element(i8, i1), element(memref<2x!E, strided<[1]>>)]",
            "tensor<4x?xf32>, i1, i7",
        ),
        ("[literal(255, i8), literal(1, vector<2xf32>)]", "-1, dense<1.0>"),
        ("`${for i in 1..2:f(${for j in range(i):%x$j})}`", "f(%x0), f(%x0, %x1)"),
        ("`${for i in 1..2:\nop {$i}}`", "\nop {1}\nop {2}"),
        ("`a${`b${1 + 1}`}`", "ab2"),
        ("[width(index), width(f16), fits(127, i8), fits(128, i8), fits(-128, i8)]", "64, 16, true, false, true"),
        ("[rank(!T), dynamic_dims(!T), dim(!T, 0), !T]", "2, 1, 4, tensor<4x?xi7>"),
    ],
)
def test_expressions(expression, text):
    assert spliced(expression, "!E = i${3 + 4}\n!T = tensor<4x?x!E>") == text


def test_comments_and_strings_hide_brackets_but_strings_hold_splices():
    [instance] = expand(rule("let X = 1 // }", target='// $Nothing }\n"a.b$X"() {s = "}//${X + 1}"} : () -> ()'))
    assert '// $Nothing }\n"a.b1"() {s = "}//2"}' in instance.target


@pytest.mark.parametrize(
    ("clauses", "chosen"),
    [
        ("any A in 1..2  any B in range(A)", ["1 0", "2 0", "2 1"]),
        ("any A, B in %a, %b", ["%a %a", "%a %b", "%b %a", "%b %b"]),
        ("let T = {`x`: 1, `y`: 2}  any A in T", ["x", "y"]),
        ("any A in [1, 2], 3..4", ["[1, 2]", "3", "4"]),
        ("any !T in tensor(i8, 0..1)", ["tensor<i8>", "tensor<T0xi8>", "tensor<?xi8>"]),
        ("any !T in tensor<?x?xf32>", ["tensor<?x?xf32>"]),
        ("any !E in i1, f32  any !V in `vector<2x!E>`", ["i1 vector<2xi1>", "f32 vector<2xf32>"]),
    ],
)
def test_sets(clauses, chosen):
    assert [" ".join(shown(each.chosen).values()) for each in expand(rule(clauses))] == chosen


def test_a_variant_fills_holes_and_overrides_the_rules_let():
    text = rule("let X = 1 variant a expect proved {} variant b expect proved { let X = 2 }", target="<$X>")
    assert ["<1>" in expand(text, 0)[0].target, "<2>" in expand(text, 1)[0].target] == [True, True]


def test_a_when_that_equates_extents_unifies_them_and_leaves_the_rest_to_the_solver():
    instances = expand(rule("any !A, !B in tensor(i8, 1)  when !A == !B"))
    assert [each and str(each.chosen["!B"]) for each in instances] == ["tensor<A0xi8>", None, None, "tensor<?xi8>"]
    assert not instances[0].undecided
    [unequal] = expand(rule("any !A, !B in tensor(i8, 1)[:1]  when !A != !B"))
    assert len(unequal.undecided) == 1
    [fixed] = expand(rule("any !A in tensor(i8, 1)[:1]  when dim(!A, 0) == 4"))
    assert str(fixed.chosen["!A"]) == "tensor<4xi8>"


def test_ops_have_their_places_in_the_rule_file_even_through_a_splice():
    text = bundled("while-to-for")
    instance, lines = expand(text)[0], text.split("\n")
    ops = list(instance.pair(Options()).target.op.walk())[3:]
    assert len(ops) > 10
    for op in ops:
        assert lines[op.location.line - 1][op.location.column - 1 :].startswith(op.name.removeprefix("func.return")[:8])
    assert any("let Decremented" in lines[op.location.line - 1] for op in ops)


@pytest.mark.parametrize(
    ("text", "place", "words"),
    [
        (rule("let X = "), "3:10", "expected"),
        (rule("let X = 1 +* 2"), "2:12", "expected an expression, found '*'"),
        (rule("whenn 1"), "2:1", "expected any, let, when"),
        (rule("let X = 4 // 2"), "2:11", "starts a comment"),
        (rule(target="return (%x"), "8:1", "')'"),
        (rule("let X = `open"), "9:2", "closing `"),
        (rule(target="  $Trips"), "7:3", "the hole $Trips is not filled"),
        (rule("let Size = 1  when Sise"), "2:20", "did you mean Size?"),
        (rule("let A = B  let B = A  when A"), "2:20", "in terms of itself"),
        (rule("!T = tuple<!T>\nwhen rank(!T)"), "3:11", "in terms of itself"),
        (rule("let A = 1  let A = 2"), "2:16", "defined twice"),
        (rule("any K in 0..1  when 1 / K"), "2:21", "division by zero (with K = 0)"),
        (rule("any K in range(0)"), "2:10", "is empty"),
        (rule("any T in tensor(i8, 1)"), "2:10", "a name like !T"),
        (rule("any !T in 3"), "2:11", "expected a type"),
        (rule("any F in function(i8) -> i8"), "2:5", "like @f"),
        (rule("when %x > 0"), "2:6", "only `requires`"),
        (rule("requires %y == 0"), "2:10", "%y is not an argument"),
        (rule("requires %y > 0", signature="(%x: i8, %y: vector<2xi8>) -> i8"), "2:10", "%y is not an integer"),
        (rule("when open(`f`)"), "2:6", "no function open"),
        (rule("variant a expect fine {}"), "2:18", "no outcome"),
        (rule("any !A, !B in tensor(i8, 1)", target="${1 if !A == !B else 2}"), "7:1", "symbolic"),
        (rule(target="%y = arith.addi %x %x : i8"), "7:20", "expected ','"),
        (rule("let Op = `arith.addi %x, %z`", target="%y = $Op : i8 return %y : i8"), "2:26", "%z"),
        ("rewrite a { target {} }", "1:9", "no source"),
        ("rewrite a { source() {} }", "1:9", "no target"),
    ],
)
def test_a_fault_has_its_place_in_the_rule_file(text, place, words):
    error = fault(text)
    assert str(error.location) == f"demo.rewrite:{place}"
    assert words in error.message


@pytest.mark.parametrize(
    "clauses",
    [
        "when 2 ** 2 ** 64",
        "when 2 ** 4000 * 2 ** 4000",
        "when 2 ** 4000 * 1.0",
        "when 1 << 10 ** 12",
        "any C in constant(i4000)",
        "when range(10 ** 12)",
        "when [1] * 10 ** 12",
        "when [[range(999) for a in range(999)] for b in range(999)]",
        "when [0 for a in range(9999) if [0 for b in range(9999) if False]]",
        "when " + "9" * 5000,
        "when " + "(" * 5000 + "1" + ")" * 5000,
        "when 1" + " + 1" * 5000,
        "when fits(1, i16000000)",
        "any A, B, C in range(100)",
        "any !T in tensor(i8, 40)",
        "let A0 = [1] " + "".join(f"let A{n + 1} = [A{n}, A{n}] " for n in range(40)) + "when A40",
        "let A0 = `x` " + "".join(f"let A{n + 1} = `$A{n}$A{n}` " for n in range(40)) + "when A40 == A0",
        "let A0 = 1 " + "".join(f"let A{n + 1} = A{n} " for n in range(2000)) + "when A2000",
    ],
    ids=lambda clauses: clauses[:40],
)
def test_a_rule_file_cannot_compute_without_limit(clauses, monkeypatch):
    monkeypatch.setattr("verifier.rules.limits.MAX_STEPS", 100_000)
    message = fault(rule(clauses)).message
    assert any(word in message for word in ("limit", "too large", "bits", "between", "digits"))
