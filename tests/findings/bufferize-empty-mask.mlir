// RUN: mlir-opt %s --one-shot-bufferize=bufferize-function-boundaries

func.func @same(%t: tensor<2xi8>, %on: vector<2xi1>) -> tensor<2xi8> {
  %r = vector.mask %on { vector.yield %t : tensor<2xi8> } : vector<2xi1> -> tensor<2xi8>
  return %r : tensor<2xi8>
}
