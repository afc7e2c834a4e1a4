// RUN: mlir-opt %s --canonicalize

func.func @padded(%pad: i8, %out: tensor<1x2xi8>) -> tensor<1x2xi8> {
  %sevens = arith.constant dense<7> : tensor<1xi8>
  %r = linalg.pack %sevens padding_value(%pad : i8) inner_dims_pos = [0] inner_tiles = [2] into %out
    : tensor<1xi8> -> tensor<1x2xi8>
  return %r : tensor<1x2xi8>
}
