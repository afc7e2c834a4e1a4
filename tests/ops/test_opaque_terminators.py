"""Unregistered ops that end a block."""

import pytest
from support.command import as_json, write
from support.pairs import STEADY, check_text, pair_of

from verifier.options import Options
from verifier.proving.check import prove_only
from verifier.results import Verdict

BODY = """(%a: i8, %m: memref<i8>) -> i8 {
  "test.pick"(%a)[^plain, ^given] : (i8) -> ()
^plain:
  memref.store %a, %m[] : memref<i8>
  "test.leave"(%a) : (i8) -> ()
^given(%b: i8):
  %sum = arith.addi %a, %b : i8
  return %sum : i8
}
"""


def text(old, new):
    return f"func.func @src{BODY}func.func @tgt{BODY.replace(old, new)}"


def test_the_blocks_behind_one_are_compared():
    assert check_text(text("%a, %b", "%b, %a")).verdict is Verdict.PROVED


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("%a, %b", "%a, %a"),
        ("[^plain, ^given]", "[^given, ^plain]"),
        ("memref.store %a, %m[] : memref<i8>", ""),
        ('"test.leave"(%a) : (i8) -> ()', "return %a : i8"),
        ('"test.leave"(%a) : (i8) -> ()', '"test.leave"(%a) : (i8) -> ()\nreturn %a : i8'),
    ],
)
def test_what_one_sees_or_picks_must_stay(old, new):
    assert prove_only(pair_of(text(old, new)), Options(effort=0.1, **STEADY)).verdict is not Verdict.PROVED


def test_a_difference_behind_one_is_reported(tmp_path):
    flags = "--cross-check", "--report-dir", tmp_path / "report"
    for new, verdict in ("%a, %a", "refuted"), ("%b, %a", "proved"):
        report = as_json("check", write(tmp_path / "pair.mlir", text("%a, %b", new)), *flags).report
        assert report["results"][0]["verdict"] == verdict


def test_one_in_a_callee_is_unsupported():
    caller = "(%a: i8, %m: memref<i8>) -> i8 {\n%r = call @f(%a, %m) : (i8, memref<i8>) -> i8\nreturn %r : i8\n}\n"
    pair = f"func.func @f{BODY}func.func @src{caller}func.func @tgt{caller.replace('return %r', 'return %a')}"
    assert check_text(pair).verdict is Verdict.UNSUPPORTED
