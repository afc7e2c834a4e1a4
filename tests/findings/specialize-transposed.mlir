// RUN: mlir-opt %s --linalg-specialize-generic-ops

func.func @product(%a: tensor<2x2xf32>, %b: tensor<2x2xf32>, %c: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %r = linalg.generic {
    indexing_maps = [affine_map<(i, j, k) -> (k, i)>, affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (i, j)>],
    iterator_types = ["parallel", "parallel", "reduction"]
  } ins(%a, %b : tensor<2x2xf32>, tensor<2x2xf32>) outs(%c : tensor<2x2xf32>) {
  ^body(%x: f32, %y: f32, %sum: f32):
    %term = arith.mulf %x, %y : f32
    %more = arith.addf %sum, %term : f32
    linalg.yield %more : f32
  } -> tensor<2x2xf32>
  return %r : tensor<2x2xf32>
}
