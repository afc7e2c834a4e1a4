// RUN: mlir-opt %s --pass-pipeline='builtin.module(func.func(tosa-to-linalg))'

func.func @places(%x: tensor<3x2xf32>) -> tensor<?xi32> {
  %r = "tosa.argmax"(%x) <{axis = 1 : i32}> : (tensor<3x2xf32>) -> tensor<?xi32>
  return %r : tensor<?xi32>
}
