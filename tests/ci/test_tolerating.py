"""The needs, and what --tolerate excuses."""

import pytest
from support.command import as_json, write
from support.pairs import check_text

ZERO = "%zero = arith.constant 0.0 : f32\n%r = arith.addf %x, %zero : f32\n"
STORE = "%one = arith.constant 1.0 : f32\nmemref.store %one, %b[] : memref<f32>\n"
LOAD = "%r = memref.load %a[] : memref<f32>\n"
OPAQUE = '"foo"() : () -> ()\n'
FREE = "memref.dealloc %a : memref<f32>\n"
RETURN = "return %r : f32"
# Wrong for one input that needs nothing, and that no sample hits.
RARELY = """%bits = arith.bitcast %y : f32 to i32
%magic = arith.constant 1234567 : i32
%hit = arith.cmpi eq, %bits, %magic : i32
%s = arith.select %hit, %y, %x : f32
return %s : f32"""


def check(tmp_path, source, target, *flags):
    head = "(%x: f32, %y: f32, %a: memref<f32>, %b: memref<f32>) -> f32 {\n"
    text = f"func.func @src{head}{source}\n}}\nfunc.func @tgt{head}{target}\n}}\n"
    return as_json("check", write(tmp_path / "pair.mlir", text), "--jobs", 1, "--timeout", 60, *flags)


@pytest.mark.parametrize(
    "need, source, target",
    [
        ("signed-zero", ZERO + RETURN, "return %x : f32"),
        ("leak", FREE + "return %x : f32", "return %x : f32"),
        ("aliasing", LOAD + STORE + RETURN, STORE + LOAD + RETURN),
        ("unpassed-memory", OPAQUE + LOAD + RETURN, LOAD + OPAQUE + RETURN),
    ],
)
def test_a_need_is_named_and_excused_where_the_rest_is_proved(tmp_path, need, source, target):
    ran = check(tmp_path, source, target, "--tolerate", need)
    [result] = ran.results
    assert need in result["needs"]
    assert (result["verdict"], result["other_inputs"], ran.status) == ("refuted", "proved", 0)


def test_a_tolerated_need_hides_no_other_fault(tmp_path):
    ran = check(tmp_path, ZERO + RETURN, RARELY, "--tolerate", "signed-zero")
    assert (ran.results[0]["needs"], ran.results[0]["other_inputs"], ran.status) == (["signed-zero"], "refuted", 1)


def test_a_tolerated_leak_hides_no_other_fault_and_no_new_free(tmp_path):
    ran = check(tmp_path, FREE + "return %x : f32", RARELY, "--tolerate", "leak")
    assert (ran.results[0]["needs"], ran.results[0]["other_inputs"], ran.status) == (["leak"], "refuted", 1)
    both = FREE + "memref.dealloc %b : memref<f32>\nreturn %x : f32"
    assert check(tmp_path, FREE + "return %x : f32", both.replace(FREE, ""), "--tolerate", "leak").status == 1


def branches(source, target):
    """Each side is the ops before an `scf.if`, the ops in its first arm, and the value of its second."""
    return "".join(
        f"""func.func @{name}(%c: i1, %x: index, %y: index) -> index {{
          %huge = arith.constant 4294967296 : index
          %rare = arith.constant 1234567 : index
          %hit = arith.cmpi eq, %x, %rare : index
          %nearly = arith.select %hit, %y, %x : index
          {before}
          %r = scf.if %c -> index {{
            {inside}
            scf.yield %v : index
          }} else {{
            scf.yield {otherwise} : index
          }}
          return %r : index
        }}\n"""
        for name, (before, inside, otherwise) in (("src", source), ("tgt", target))
    )


def tolerating(tmp_path, need, source, target):
    pair = write(tmp_path / "pair.mlir", branches(source, target))
    ran = as_json("check", pair, "--jobs", 1, "--timeout", 60, "--tolerate", need)
    return need in ran.results[0]["needs"], ran.results[0].get("other_inputs"), ran.status


REMAINDER, HUGE = "%v = arith.remui %x, %y : index", "%v = arith.addi %x, %huge : index"


def test_a_speculated_op_is_excused_where_the_rest_is_proved(tmp_path):
    assert tolerating(tmp_path, "speculated-pure-op", ("", REMAINDER, "%x"), (REMAINDER, "", "%x")) == (
        True,
        "proved",
        0,
    )


@pytest.mark.parametrize("more, otherwise", [("", "%nearly"), ("%q = arith.divui %x, %y : index", "%x")])
def test_the_second_check_of_a_speculated_op_finds_another_value_or_another_undefined_op(more, otherwise):
    text = branches(("", REMAINDER, "%x"), (f"{REMAINDER}\n{more}", "", otherwise))
    assert check_text(text, disregarded=("speculated-pure-op",)).verdict == "refuted"


@pytest.mark.parametrize(
    "source, otherwise, outcome",
    [
        (("", HUGE, "%x"), "%x", (True, "proved", 0)),
        (("", HUGE, "%x"), "%nearly", (True, "refuted", 1)),
        ((HUGE, "", "%x"), "%x", (True, "vacuous", 3)),
    ],
    ids=["one branch", "another fault", "every run"],
)
def test_a_huge_constant_is_excused_where_the_runs_without_it_are_proved(tmp_path, source, otherwise, outcome):
    target = ("", "%v = arith.addi %x, %rare : index", otherwise)
    assert tolerating(tmp_path, "huge-value", source, target) == outcome


def test_a_huge_constant_that_the_run_does_not_use_is_no_need(tmp_path):
    assert tolerating(tmp_path, "huge-value", ("", HUGE, "%x"), ("", HUGE, "%y")) == (False, None, 1)


def test_a_huge_constant_that_the_wrong_result_does_not_come_from_is_no_need():
    text = branches((HUGE, "", "%x"), (HUGE, "", "%y")).replace("scf.yield %v", "scf.yield %x")
    result = check_text(text)
    assert (result.verdict, result.needs) == ("refuted", [])


def test_a_new_op_is_not_speculated_where_the_old_one_stays():
    result = check_text(branches(("", REMAINDER, "%x"), ("%w = arith.remui %y, %x : index", REMAINDER, "%x")))
    assert (result.kind, result.needs) == ("introduces-ub", [])


def test_a_speculated_op_gives_poison_where_it_is_undefined():
    guarded = f"""%is = arith.cmpi ne, %y, %zero : index
    %v = scf.if %is -> index {{ {REMAINDER.replace("%v", "%w")}
    scf.yield %w : index }} else {{ scf.yield %x : index }}"""
    text = branches(("%zero = arith.constant 0 : index", guarded, "%x"), (REMAINDER, "", "%x"))
    assert check_text(text, disregarded=("speculated-pure-op",)).kind == "more-poison"
