// RUN: mlir-opt %s --canonicalize

func.func @blend(%from: tensor<2xi8>, %to: tensor<2xi8>, %on: vector<2xi1>, %pad: i8) -> tensor<2xi8> {
  %zero = arith.constant 0 : index
  %v = vector.transfer_read %from[%zero], %pad, %on {in_bounds = [true]} : tensor<2xi8>, vector<2xi8>
  %r = vector.transfer_write %v, %to[%zero] {in_bounds = [true]} : vector<2xi8>, tensor<2xi8>
  return %r : tensor<2xi8>
}
