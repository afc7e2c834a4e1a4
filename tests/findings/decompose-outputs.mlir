// RUN: mlir-opt %s --test-linalg-decompose-ops

#same = affine_map<(i) -> (i)>
func.func @squares(%a: tensor<1xi8>, %b: tensor<1xi8>) -> (tensor<1xi8>, tensor<1xi8>) {
  %r:2 = linalg.generic {indexing_maps = [#same, #same], iterator_types = ["parallel"]}
      outs(%a, %b : tensor<1xi8>, tensor<1xi8>) {
  ^body(%x: i8, %y: i8):
    %xx = arith.muli %x, %x : i8
    %yy = arith.muli %y, %y : i8
    linalg.yield %xx, %yy : i8, i8
  } -> (tensor<1xi8>, tensor<1xi8>)
  return %r#0, %r#1 : tensor<1xi8>, tensor<1xi8>
}
