// RUN: mlir-opt %s --pass-pipeline="builtin.module(func.func(tosa-to-linalg,tosa-to-arith,tosa-to-tensor),linalg-generalize-named-ops,linalg-fuse-elementwise-ops,cse)"

// The first half of a softmax: each row less its maximum. A mask sets scores to -inf.
func.func @shift_rows(%scores: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %max = tosa.reduce_max %scores {axis = 1 : i32} : (tensor<2x2xf32>) -> tensor<2x1xf32>
  %shifted = tosa.sub %scores, %max : (tensor<2x2xf32>, tensor<2x1xf32>) -> tensor<2x2xf32>
  return %shifted : tensor<2x2xf32>
}
