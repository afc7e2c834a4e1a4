"""Each file in pairs/ has a @source and its variants. The comment above a variant says what to expect of it."""

import re
from pathlib import Path

import pytest
from support import proofs
from support.proofs import provers_that_prove
from support.samples import SOAK

from verifier.options import Options
from verifier.proving import Pair, check_function, provers
from verifier.proving.heuristics import invariants
from verifier.proving.kernel.loops import induction
from verifier.semantics import Dialects

DISTINCT = ", where memrefs are distinct"
VARIANTS = [
    (path, name, note)
    for path in sorted(Path(__file__).with_name("pairs").glob("*.mlir"))
    for note, name in re.findall(r"// (.*)\nfunc.func @(\w+)", path.read_text())
]


def variants(wanted):
    cases = [pytest.param(*each, id=f"{each[0].stem}/{each[1]}") for each in VARIANTS if wanted(each[2])]
    return pytest.mark.parametrize(("path", "name", "note"), cases)


def pair_of(path, name):
    module = Dialects.load().parse(path.read_text(), path.name)
    return Pair(module, module, "source", name)


@variants(lambda note: note.startswith("proved"))
def test_a_right_rewrite_is_proved_by_its_technique(path, name, note):
    result = check_function(pair_of(path, name), Options(timeout=120, distinct_memrefs=note.endswith(DISTINCT)))
    assert result.verdict == "proved", result.reason
    technique = note.removeprefix("proved by ").removesuffix(DISTINCT)
    assert any(technique in strategy for strategy in result.strategies), result.strategies


@variants(lambda note: note.startswith("wrong"))
def test_no_prover_proves_a_near_miss(path, name, note, monkeypatch):
    """Where no invariant holds, the search would try them all. Here it gets the likeliest, so that it ends in time.

    Of the right variants, only quadratic induction needs the slow encodings. `make soak` gives them to all.
    """
    text = path.read_text()
    monkeypatch.setattr(invariants, "MOST_PLACEMENTS", 2 if "alignment" in text else 1)
    monkeypatch.setattr(proofs, "WORK", 8)
    monkeypatch.setattr(induction, "CHECK_SECONDS", 0.1)
    quick = SOAK == 1 and "quadratic induction" not in text
    assert not provers_that_prove(pair_of(path, name), among=provers.WITH_SUMMARIES, quick=quick, solver_steps=500_000)


@variants(lambda note: note == "wrong")
def test_a_near_miss_is_refuted(path, name, note):
    result = check_function(pair_of(path, name), Options(timeout=120, distinct_memrefs=True), polish=False)
    assert result.verdict == "refuted", result.reason


@variants(lambda note: note.endswith(DISTINCT))
def test_overlap_breaks_what_needs_distinct_memrefs(path, name, note):
    assert not provers_that_prove(pair_of(path, name), aliased=True, among=(provers.LOCKSTEP, provers.REORDERING))
    result = check_function(pair_of(path, name), Options(timeout=120), polish=False)
    assert (result.verdict, result.needs) == ("refuted", ["aliasing"])
