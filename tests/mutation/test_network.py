"""Simulation alone proves each step of a network's pipeline, and no damaged target that runs differently."""

import random
import subprocess
from contextlib import suppress
from functools import cache
from pathlib import Path

import pytest
from mutation.hunter import hunt
from mutation.seeds import Seed
from support.proofs import is_proved_by

from verifier.options import Options
from verifier.proving import Pair, provers
from verifier.proving.check import work_budget
from verifier.proving.kernel.verdict import by_refinement
from verifier.results import Result, Verdict
from verifier.semantics import Dialects
from verifier.semantics.execution import GiveUp
from verifier.semantics.views import NeedsFlatMemory
from verifier.smt import Solver
from verifier.terms import clock

BUFFERIZE = "--one-shot-bufferize=bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map"
STEPS = {
    "--linalg-generalize-named-ops": provers.SIMULATION,
    "--linalg-fuse-elementwise-ops": provers.SIMULATION,
    BUFFERIZE: None,
    "--canonicalize": provers.SIMULATION,
    "--convert-linalg-to-affine-loops": provers.SIMULATION_OF_CLOSED_FORMS,
    "--affine-loop-tile=tile-size=2": None,
    "--lower-affine": provers.SIMULATION,
    "--convert-scf-to-cf": provers.SIMULATION,
}


@cache
def pairs(mlir_opt):
    found, before = {}, Path(__file__).with_name("network.mlir").read_text()
    for flag in STEPS:
        after = subprocess.check_output([mlir_opt, flag], input=before, text=True)
        found[flag] = Pair(*(Dialects.load().parse(text, "network.mlir") for text in (before, after)), *["network"] * 2)
        before = after
    return found


def only(prover):
    def prove(pair, options):
        solver = Solver(options)
        with suppress(GiveUp, NeedsFlatMemory, clock.OutOfTime), clock.within(work_budget(pair, options)):
            proof = prover(pair, pair.env(options, flat=False, aliased=False), solver)
            if not proof.is_doubted and proof.discharge(solver, clock.left(), lambda _: True, quick=True):
                return by_refinement(pair, proof) or Result(pair.source_name, Verdict.UNKNOWN)
        return Result(pair.source_name, Verdict.UNKNOWN)

    return prove


@pytest.mark.parametrize("flag", [flag for flag, prover in STEPS.items() if prover])
def test_a_step_is_proved(mlir_opt, flag):
    assert is_proved_by(STEPS[flag], pairs(mlir_opt)[flag])


@pytest.mark.usefixtures("toolchain")
@pytest.mark.parametrize("flag", ["--linalg-fuse-elementwise-ops", "--convert-linalg-to-affine-loops"])
def test_no_mutant_that_differs_is_proved(mlir_opt, flag):
    tally = hunt(Seed(flag, pairs(mlir_opt)[flag], Options()), random.Random(0), only(STEPS[flag]), mutants=8)
    assert tally.counts["valid"] > 0
    assert (tally.false_proofs, tally.errors) == ([], [])
