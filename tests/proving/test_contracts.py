"""The lint that keeps verdicts to the trusted modules."""

import runpy
from pathlib import Path

import pytest

pytest.importorskip("importlinter")
places = runpy.run_path(Path(__file__).parents[2] / "tools/verdict_contract.py")["places"]


@pytest.mark.parametrize(
    "code",
    [
        "Result(name, Verdict.PROVED)",
        "dataclasses.replace(result, verdict=Verdict.UNKNOWN if doubt else Verdict.PROVED)",
        "result.verdict = Verdict('proved')",
    ],
)
def test_building_a_verdict_is_found(code):
    assert list(places(code, "PROVED")) == [1]


def test_reading_a_verdict_is_not():
    assert not list(places("Result(name, Verdict.UNKNOWN, changed=old.verdict is Verdict.PROVED)", "PROVED"))
