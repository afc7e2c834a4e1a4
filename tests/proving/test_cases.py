"""Model-labelled pairs, many of them real output of mlir-opt: wrong.mlir must be refuted, and right.mlir proved.

A case.json may give wrong.mlir another "verdict". If that is `proved`, an assumption must match its "or_lists".
"""

import json
import re
from pathlib import Path

import pytest
from support.pairs import STEADY

from verifier.options import Options
from verifier.proving import Pair, check_function
from verifier.semantics import Dialects

CASES = Path(__file__).with_name("cases")
WANTED = {"wrong": "refuted", "right": "proved"}


@pytest.mark.parametrize(
    "path", [p for p in sorted(CASES.rglob("*.mlir")) if p.stem in WANTED], ids=lambda p: f"{p.parent.name}/{p.stem}"
)
def test_case(path):
    source, target = (Dialects.load().parse(each.read_text(), str(each)) for each in (path.with_stem("before"), path))
    (name,) = (name for name, function in source.functions.items() if function.body)
    result = check_function(Pair(source, target, name, name), Options(**STEADY))
    notes = path.with_name("case.json")
    facts = json.loads(notes.read_text()) if path.stem == "wrong" and notes.exists() else {}
    assert result.verdict == facts.get("verdict", WANTED[path.stem]), result.reason
    if facts.get("verdict") == "proved":
        assert re.search(facts["or_lists"], " ".join(result.assumptions))
