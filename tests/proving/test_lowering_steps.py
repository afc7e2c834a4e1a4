"""One prover alone proves a step of a real lowering, and not the same step with a fault in its target."""

import subprocess
from contextlib import suppress

import pytest

from verifier.options import Options
from verifier.proving import Pair, provers
from verifier.semantics import Dialects
from verifier.smt import Solver
from verifier.terms import clock, forget_terms

TILE = "memref<?x?xi32, strided<[?, 1], offset: ?>>"
TILES = f"""func.func @f(%m: memref<?x?xi32>, %v: i32) {{
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = memref.dim %m, %c0 : memref<?x?xi32>
  %columns = memref.dim %m, %c1 : memref<?x?xi32>
  scf.for %i = %c0 to %rows step %c1 {{
    scf.for %j = %c0 to %columns step %c1 {{
      %height = arith.subi %rows, %i : index
      %tile = memref.subview %m[%i, %j] [%height, %c1] [1, 1] : memref<?x?xi32> to {TILE}
      scf.for %k = %c0 to %height step %c1 {{
        memref.store %v, %tile[%k, %c0] : {TILE}
      }}
    }}
  }}
  return
}}"""
PART = "memref<?x2x24xi32, strided<[120, 24, 1], offset: 48>>"
CONCATENATION = f"""func.func @f(%a: memref<?x2x24xi32>, %whole: memref<?x5x24xi32>, %n: index) {{
  %part = memref.subview %whole[0, 2, 0] [%n, 2, 24] [1, 1, 1] : memref<?x5x24xi32> to {PART}
  memref.copy %a, %part : memref<?x2x24xi32> to {PART}
  return
}}"""
PRODUCTS = """func.func @f(%a: vector<2x2xi32>, %start: vector<2xi32>, %n: index) -> vector<2xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %start) -> vector<2xi32> {
    %next = vector.contract {iterator_types = ["parallel", "reduction"],
      indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>]}
      %a, %sum, %sum : vector<2x2xi32>, vector<2xi32> into vector<2xi32>
    scf.yield %next : vector<2xi32>
  }
  return %r : vector<2xi32>
}"""
COLUMN = "memref<2xi32, strided<[3]>>"
COPIES = f"""func.func @f(%column: {COLUMN}, %out: memref<2xi32>, %n: index) {{
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {{
    %m = memref.alloc() : memref<2xi32>
    memref.copy %column, %m : {COLUMN} to memref<2xi32>
    %x = memref.load %m[%c1] : memref<2xi32>
    memref.store %x, %out[%c0] : memref<2xi32>
    memref.dealloc %m : memref<2xi32>
  }}
  return
}}"""
MATMUL = """func.func @f(%a: tensor<8x8xi32>, %b: tensor<8x16xi32>, %c: tensor<8x16xi32>) -> tensor<8x16xi32> {
  %r = linalg.matmul ins(%a, %b : tensor<8x8xi32>, tensor<8x16xi32>) outs(%c : tensor<8x16xi32>) -> tensor<8x16xi32>
  return %r : tensor<8x16xi32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %matmul = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> !transform.any_op
    %tile, %loops:3 = transform.structured.tile_using_for %matmul tile_sizes [4, 8, 2]
      : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op, !transform.any_op)
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    %v = transform.structured.vectorize_children_and_apply_patterns %f : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %v {
      transform.apply_patterns.vector.lower_contraction lowering_strategy = "outerproduct"
      transform.apply_patterns.vector.lower_outerproduct
    } : !transform.any_op
    transform.yield
  }
}"""
EXPAND = "--expand-strided-metadata"
# A program, its passes of which the last is the step, a prover, and the fault.
STEPS = {
    "an offset that overflows": (
        TILES,
        [EXPAND],
        provers.SIMULATION,
        ("s0 * s1 + s2", "s0 * s1 * 4611686018427387904"),
    ),
    "an address outside": (TILES, [EXPAND], provers.SIMULATION, ("s0 * s1 + s2", "s0 * s1 + s2 + s1")),
    "an affine product": (TILES, [EXPAND, "--lower-affine"], provers.SIMULATION, ("arith.addi", "arith.subi")),
    "a strided copy": (CONCATENATION, [EXPAND], provers.SIMULATION_BY_ELEMENT, ("48", "24")),
    "a copy in a loop": (
        COPIES,
        ["--convert-scf-to-cf", "--finalize-memref-to-llvm"],
        provers.SIMULATION,
        ("arith.constant 1 :", "arith.constant 2 :"),
    ),
    "a contraction": (PRODUCTS, ["--convert-vector-to-llvm"], provers.SIMULATION_OF_COPIES, ("[1]", "[0]")),
    "a vectorised sum of integers": (MATMUL, ["--transform-interpreter"], provers.REGROUPING, ("[1]", "[0]")),
}


def is_proved(prover, before, after):
    forget_terms()
    pair, options = Pair(*(Dialects.load().parse(text, "f.mlir") for text in (before, after)), "f", "f"), Options()
    solver = Solver(options)
    with suppress(clock.OutOfTime), clock.metered(0.4):
        proof = prover(pair, pair.env(options, flat=True, aliased=False), solver)
        return proof.discharge(solver, clock.left(), lambda _: False, quick=True)
    return False


@pytest.mark.parametrize("name", STEPS)
def test_a_step_is_proved_and_its_fault_is_not(mlir_opt, name):
    def compiled(text, *flags):
        return subprocess.check_output([mlir_opt, *flags], input=text, text=True)

    program, passes, prover, fault = STEPS[name]
    before = compiled(program, *passes[:-1])
    right = compiled(before, passes[-1])
    targets = [compiled(text, "--mlir-print-op-generic") for text in (right, right.replace(*fault))]
    assert [is_proved(prover, before, target) for target in targets] == [True, False]
