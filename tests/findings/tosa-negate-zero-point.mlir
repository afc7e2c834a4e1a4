// RUN: mlir-opt %s --pass-pipeline='builtin.module(func.func(tosa-to-linalg))'

func.func @negated(%x: tensor<4xi8>, %after: tensor<1xi8>) -> tensor<4xi8> {
  %before = "tosa.const"() <{values = dense<1> : tensor<1xi8>}> : () -> tensor<1xi8>
  %r = tosa.negate %x, %before, %after : (tensor<4xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<4xi8>
  return %r : tensor<4xi8>
}
