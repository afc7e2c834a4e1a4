// RUN: mlir-opt %s --canonicalize

func.func @column(%t: tensor<1x2x2xi8>) -> tensor<1x2xi8> {
  %zero = arith.constant 0 : index
  %s = tensor.extract_slice %t[%zero, 0, 0] [1, 2, 1] [1, 1, 1] : tensor<1x2x2xi8> to tensor<1x2xi8>
  return %s : tensor<1x2xi8>
}
