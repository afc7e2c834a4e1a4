import random
from functools import cache

import pytest

from verifier.compilers.compiler import Compiler, Ending
from verifier.findings import Key
from verifier.hunting.mutations import WEIGHTS, mutate, step_of
from verifier.ir import canonical_text, print_op
from verifier.options import Options
from verifier.outline import Chunk
from verifier.semantics import Dialects
from verifier.sources.jobs import Job

PROGRAM = """
func.func @f(%a: i32, %b: i32, %x: f32, %t: tensor<2x3xi32>, %n: index) -> (i32, tensor<2x3xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %seven = arith.constant 7 : i32
  %half = arith.constant 0.5 : f32
  %less = arith.cmpi slt, %a, %b : i32
  %scaled = arith.mulf %x, %half : f32
  "test.use"(%scaled) : (f32) -> ()
  %r:2 = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %a, %u = %t) -> (i32, tensor<2x3xi32>) {
    %next = arith.addi %sum, %seven overflow<nsw> : i32
    %w = tensor.insert %next into %u[%c0, %c1] : tensor<2x3xi32>
    scf.yield %next, %w : i32, tensor<2x3xi32>
  }
  return %r#0, %r#1 : i32, tensor<2x3xi32>
}
"""


@cache
def mutants_by(mutation):
    dialects, dice = Dialects.load(), random.Random(0)
    module = dialects.parse(PROGRAM, "f.mlir")
    original = canonical_text(module.op)
    mutants = [mutate(module, "f", dialects, step_of(mutation, dice)) for _ in range(12)]
    assert canonical_text(module.op) == original
    return [print_op(each.op) for each in mutants if each and canonical_text(each.op) != original]


@pytest.mark.parametrize("mutation", WEIGHTS, ids=lambda mutation: mutation.__name__)
def test_each_mutation_changes_a_copy(mutation):
    assert mutants_by(mutation)


def test_the_compiler_accepts_the_mutants(mlir_opt):
    job = Job(Key("mutant.mlir"), Compiler(mlir_opt, mlir_opt), ((),), Options(timeout=120))
    chunks = [Chunk(text) for mutation in WEIGHTS for text in mutants_by(mutation)]
    assert [reply.messages for reply in job.compile((), chunks) if reply.ending is not Ending.SUCCESS] == []


def test_a_named_linalg_op_keeps_the_body_that_its_name_implies():
    text = """func.func @f(%a: tensor<2xi8>, %b: tensor<2xi8>, %x: i8) -> tensor<2xi8> {
      %r = linalg.sub ins(%a, %b : tensor<2xi8>, tensor<2xi8>) outs(%a : tensor<2xi8>) -> tensor<2xi8>
      return %r : tensor<2xi8>
    }"""
    dialects = Dialects.load()
    module = dialects.parse(text, "f.mlir")
    mutants = [each for step in range(150) if (each := mutate(module, "f", dialects, step))]
    blocks = [op.regions[0].blocks[0] for each in mutants for op in each.op.walk() if op.name == "linalg.sub"]
    assert len(blocks) > 10
    for block in blocks:
        difference, end = block.operations
        assert (difference.name, difference.operands) == ("arith.subi", block.arguments[:2])
        assert end.operands == difference.results
