// RUN: mlir-opt %s --canonicalize

func.func @grow(%t: tensor<1xi8>, %n: index) -> tensor<?xi8> {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %start = tensor.cast %t : tensor<1xi8> to tensor<?xi8>
  %r = scf.for %i = %zero to %n step %one iter_args(%x = %start) -> tensor<?xi8> {
    %twice = tensor.concat dim(0) %x, %x : (tensor<?xi8>, tensor<?xi8>) -> tensor<?xi8>
    scf.yield %twice : tensor<?xi8>
  }
  return %r : tensor<?xi8>
}
