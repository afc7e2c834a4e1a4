"""Faults that no unrolling reaches, from the command line."""

import pytest
from support.command import as_json, mlir_verify
from support.long_loops import counted, late, until

DEEP = 60_000
BUFFER = ", %A: memref<?xindex>"
COUNT = "\n%t = arith.addi %s, %c1 : index"
NARROW = """%w = arith.index_cast %s : index to i32
%one = arith.constant 1 : i32
%x = arith.addi %w, %one : i32
%t = arith.index_cast %x : i32 to index"""


def with_fault(body, **rest):
    """In the target, %u is not %i in one late iteration."""
    return counted(body.replace("%u", "%i"), **rest), counted(late(DEEP, "%c0", "%i") + body, **rest)


PAIRS = {
    "wrong-value": with_fault("%t = arith.xori %s, %u : index"),
    "wrong-effects": with_fault("func.call @emit(%u) : (index) -> ()" + COUNT),
    "wrong-memory": with_fault("memref.store %u, %A[%i] : memref<?xindex>" + COUNT, arguments=BUFFER),
    "non-termination": (until("ult"), until("ne")),
}


def files(folder, pair):
    for name, text in zip(("before.mlir", "after.mlir"), pair, strict=True):
        (folder / name).write_text(text)
    return folder / "before.mlir", folder / "after.mlir", "--timeout", 60


@pytest.mark.parametrize("kind", PAIRS)
def test_a_deep_fault_is_refuted(tmp_path, kind):
    (result,) = as_json("check", *files(tmp_path, PAIRS[kind])).results
    assert (result["verdict"], result["kind"]) == ("refuted", kind)


def test_a_counter_that_wraps(tmp_path):
    (result,) = as_json("check", *files(tmp_path, (counted(COUNT), counted(NARROW)))).results
    assert result["counterexample"]["source"][0] >= 1 << 31


def test_the_explanation_shows_the_late_call_and_stays_short(tmp_path):
    text = mlir_verify("check", *files(tmp_path, PAIRS["wrong-effects"])).out
    assert f"@emit({DEEP})" in text
    assert len(text.splitlines()) < 120
