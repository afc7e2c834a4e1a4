"""The needs, and what --tolerate excuses."""

import pytest
from support.command import as_json, write

ZERO = "%zero = arith.constant 0.0 : f32\n%r = arith.addf %x, %zero : f32\n"
STORE = "%one = arith.constant 1.0 : f32\nmemref.store %one, %b[] : memref<f32>\n"
LOAD = "%r = memref.load %a[] : memref<f32>\n"
OPAQUE = '"foo"() : () -> ()\n'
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


def test_a_need_without_a_second_check_leaves_the_function_undecided(tmp_path):
    free = "memref.dealloc %a : memref<f32>\n"
    ran = check(tmp_path, free + "return %x : f32", "return %x : f32", "--tolerate", "leak")
    assert (ran.results[0]["needs"], ran.status) == (["leak"], 3)
    ran = check(tmp_path, "return %x : f32", free + "return %x : f32", "--tolerate", "leak")
    assert (ran.results[0]["needs"], ran.status) == ([], 1)
