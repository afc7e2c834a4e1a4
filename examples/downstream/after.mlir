func.func @negate_difference(%a: tensor<4xi32>, %b: tensor<4xi32>) -> tensor<4xi32> {
  %r = stablehlo.subtract %b, %a : tensor<4xi32>
  return %r : tensor<4xi32>
}
