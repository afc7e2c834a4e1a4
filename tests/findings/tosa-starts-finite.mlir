// RUN: mlir-opt %s --pass-pipeline='builtin.module(func.func(tosa-to-linalg-named,tosa-to-linalg))'

func.func @largest(%x: tensor<2xf32>) -> tensor<1xf32> {
  %r = tosa.reduce_max %x {axis = 0 : i32} : (tensor<2xf32>) -> tensor<1xf32>
  return %r : tensor<1xf32>
}

func.func @smallest(%x: tensor<2xf32>) -> tensor<1xf32> {
  %r = tosa.reduce_min %x {axis = 0 : i32} : (tensor<2xf32>) -> tensor<1xf32>
  return %r : tensor<1xf32>
}

func.func @place_of_largest(%x: tensor<2xf32>) -> tensor<i32> {
  %r = tosa.argmax %x {axis = 0 : i32} : (tensor<2xf32>) -> tensor<i32>
  return %r : tensor<i32>
}

func.func @pooled(%x: tensor<1x1x2x1xf32>) -> tensor<1x1x1x1xf32> {
  %r = tosa.max_pool2d %x {kernel = array<i64: 1, 2>, stride = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>}
    : (tensor<1x1x2x1xf32>) -> tensor<1x1x1x1xf32>
  return %r : tensor<1x1x1x1xf32>
}
