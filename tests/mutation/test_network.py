"""Simulation alone proves each step of a network's pipeline, and no damaged target that runs differently."""

import random
import subprocess
from contextlib import suppress
from dataclasses import replace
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


def test_a_lowering_to_loops_is_proved_where_buffers_overlap(mlir_opt):
    prover = replace(provers.SIMULATION_BY_ELEMENT, waived=frozenset({"reassoc", "contract"}))
    assert is_proved_by(prover, pairs(mlir_opt)["--convert-linalg-to-affine-loops"], aliased=True)


DOUBLED_TILES = """func.func @f(%a: memref<?x4xf32>, %b: memref<?x4xf32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %pad = arith.constant 0.0 : f32
  scf.for %i = %c0 to %n step %c2 {
    %v = vector.transfer_read %a[%i, %c0], %pad {in_bounds = [true, true]} : memref<?x4xf32>, vector<2x4xf32>
    %w = arith.addf %v, %v : vector<2x4xf32>
    vector.transfer_write %w, %b[%i, %c0] {in_bounds = [true, true]} : vector<2x4xf32>, memref<?x4xf32>
  }
  return
}"""


@pytest.mark.parametrize(("op", "is_right"), [("addf", True), ("mulf", False)])
def test_lowered_transfers_keep_their_loop(mlir_opt, op, is_right):
    after = subprocess.check_output([mlir_opt, "--convert-vector-to-scf"], input=DOUBLED_TILES, text=True)
    pair = Pair(*(Dialects.load().parse(text, "f.mlir") for text in (DOUBLED_TILES, after.replace("addf", op))), *"ff")
    verdict = only(provers.SIMULATION_OF_COPIES)(pair, Options(distinct_memrefs=True, effort=0.1)).verdict
    assert (verdict is Verdict.PROVED) == is_right
