// RUN: mlir-opt %s --resolve-shaped-type-result-dims

func.func @length(%a: tensor<?x?xi8>, %out: tensor<?xi8>) -> index {
  %zero = arith.constant 0 : index
  %r = linalg.generic {
    indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i + j)>],
    iterator_types = ["reduction", "reduction"]
  } ins(%a : tensor<?x?xi8>) outs(%out : tensor<?xi8>) {
  ^body(%x: i8, %sum: i8):
    %more = arith.addi %sum, %x : i8
    linalg.yield %more : i8
  } -> tensor<?xi8>
  %size = tensor.dim %r, %zero : tensor<?xi8>
  return %size : index
}
