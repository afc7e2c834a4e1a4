// RUN: mlir-opt %s --pass-pipeline="builtin.module(func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith),linalg-generalize-named-ops,linalg-fuse-elementwise-ops,cse)"

func.func @dense(%x: tensor<1x16x64xf32>, %w: tensor<1x64x32xf32>, %b: tensor<1x1x32xf32>) -> tensor<1x16x32xf32> {
  %zero = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %product = tosa.matmul %x, %w, %zero, %zero : (tensor<1x16x64xf32>, tensor<1x64x32xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x16x32xf32>
  %sum = tosa.add %product, %b : (tensor<1x16x32xf32>, tensor<1x1x32xf32>) -> tensor<1x16x32xf32>
  return %sum : tensor<1x16x32xf32>
}
