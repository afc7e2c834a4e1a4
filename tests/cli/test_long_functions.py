"""One local change in the middle of a long chain that no solver could take whole."""

import pytest
from support.command import as_json, write

XOR = "%r = arith.xori %x, %a : i32"
ADD = "%r = arith.addi %x, %a : i32"
OR_AND = "%o = arith.ori %x, %a : i32\n%n = arith.andi %x, %a : i32\n"
ALMOST = """%k = arith.constant 1234567 : i32
%rare = arith.cmpi eq, %a, %k : i32
%e = arith.xori %x, %a : i32
%r = arith.select %rare, %x, %e : i32"""


def chain(first, last, ops=80):
    names = [first, *(f"{last}{at}" for at in range(ops - 1)), last]
    kinds, operands = ("addi", "xori", "muli", "subi"), ("%b", "%a", "%a")
    return "".join(
        f"{names[at + 1]} = arith.{kinds[at % 4]} {names[at]}, {operands[at % 3]} : i32\n" for at in range(ops)
    )


def verdict(folder, *middles):
    texts = [
        f"func.func @f(%a: i32, %b: i32) -> i32 {{\n{chain('%a', '%x')}{middle}\n{chain('%r', '%y')}return %y : i32\n}}"
        for middle in middles
    ]
    files = [write(folder / f"{at}.mlir", text) for at, text in enumerate(texts)]
    return as_json("check", *files, "--timeout", 30).verdicts["f"]


@pytest.mark.parametrize(("before", "op"), [(XOR, "subi"), (ADD, "addi")])
def test_a_right_change_is_proved(tmp_path, before, op):
    assert verdict(tmp_path, before, f"{OR_AND}%r = arith.{op} %o, %n : i32") == "proved"


@pytest.mark.parametrize(
    ("before", "after"), [(XOR, ALMOST), (ADD, f"{OR_AND}%r = arith.addi %o, %n overflow<nsw> : i32")]
)
def test_a_wrong_change_is_not_merged(tmp_path, before, after):
    assert verdict(tmp_path, before, after) == "refuted"
