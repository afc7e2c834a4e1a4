// RUN: mlir-opt %s --pass-pipeline='builtin.module(func.func(tosa-to-linalg,tosa-to-arith{include-apply-rescale=true}))'

func.func @scaled(%x: tensor<1xi8>, %before: tensor<1xi8>, %after: tensor<1xi8>) -> tensor<1xi8> {
  %multiplier = "tosa.const"() <{values = dense<1073741824> : tensor<1xi32>}> : () -> tensor<1xi32>
  %shift = "tosa.const"() <{values = dense<30> : tensor<1xi8>}> : () -> tensor<1xi8>
  %r = "tosa.rescale"(%x, %multiplier, %shift, %before, %after) <{input_unsigned = false, output_unsigned = true,
    per_channel = false, rounding_mode = #tosa.rounding_mode<SINGLE_ROUND>, scale32 = true}>
    : (tensor<1xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1xi8>
  return %r : tensor<1xi8>
}
