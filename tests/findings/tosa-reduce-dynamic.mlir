// RUN: mlir-opt %s --pass-pipeline='builtin.module(func.func(tosa-to-linalg))'

func.func @sums(%x: tensor<2x3xf32>) -> tensor<2x?xf32> {
  %r = "tosa.reduce_sum"(%x) <{axis = 1 : i32}> : (tensor<2x3xf32>) -> tensor<2x?xf32>
  return %r : tensor<2x?xf32>
}
