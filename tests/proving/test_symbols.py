"""Pairs whose modules differ in the symbols around the function."""

import pytest
from support.pairs import STEADY

from verifier.options import Options
from verifier.proving import Pair, check_function
from verifier.semantics import Dialects

MUTABLE = "memref.global @g : memref<i32> = dense<5>"
PRIVATE = MUTABLE.replace("@g", '"private" @g')
CONSTANT = MUTABLE.replace("@g", "constant @g")
GET = "%g = memref.get_global @g : memref<i32>\n"
STORE = GET + "%five = arith.constant 5 : i32\nmemref.store %five, %g[] : memref<i32>"
LOAD = GET + "%v = memref.load %g[] : memref<i32>"
CALL = "call @h() : () -> ()"
DECLARED, DEFINED = "func.func private @h()", "func.func private @h() { return }"

CASES = {
    "a written global is deleted": ((MUTABLE, STORE), ("", ""), "wrong-memory"),
    "a written global becomes constant": ((MUTABLE, STORE), (CONSTANT, LOAD), "wrong-memory"),
    "a new public global is written": (("", ""), (MUTABLE, STORE), "wrong-memory"),
    "a new private global is scratch": (("", ""), (PRIVATE, STORE), "proved"),
    "a private constant is deleted": ((PRIVATE.replace("@g", "constant @g"), LOAD), ("", ""), "proved"),
    "a public constant is deleted with its use": ((CONSTANT, LOAD), ("", ""), "proved"),
    "a callee gains a body": ((DECLARED, CALL), (DEFINED, CALL), "unsupported"),
    "a callee loses its body": ((DEFINED, CALL), (DECLARED, CALL), "unsupported"),
}


def module(symbols, body):
    return Dialects.load().parse(f"{symbols}\nfunc.func @f() {{\n{body}\nreturn\n}}", "module.mlir")


@pytest.mark.parametrize(("before", "after", "expected"), CASES.values(), ids=CASES)
def test_changed_symbols(before, after, expected):
    result = check_function(Pair(module(*before), module(*after), "f", "f"), Options(**STEADY))
    assert (result.kind or result.verdict) == expected, result.reason
