// RUN: mlir-opt %s --linalg-fold-unit-extent-dims

#same = affine_map<(i, j, k) -> (i, j, k)>
func.func @copy(%a: tensor<1x1x2xi8>, %out: tensor<?x1x2xi8>) -> tensor<?x1x2xi8> {
  %r = linalg.generic {indexing_maps = [#same, #same], iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%a : tensor<1x1x2xi8>) outs(%out : tensor<?x1x2xi8>) {
  ^body(%x: i8, %old: i8):
    linalg.yield %x : i8
  } -> tensor<?x1x2xi8>
  return %r : tensor<?x1x2xi8>
}
