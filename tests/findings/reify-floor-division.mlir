// RUN: mlir-opt %s --pass-pipeline='builtin.module(func.func(test-affine-reify-value-bounds{use-arith-ops}))'

func.func @half(%x: index) -> index {
  %half = affine.apply affine_map<()[s0] -> (s0 floordiv 2)>()[%x]
  %r = "test.reify_bound"(%half) {type = "EQ"} : (index) -> index
  return %r : index
}
