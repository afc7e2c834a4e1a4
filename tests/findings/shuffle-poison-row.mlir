// RUN: mlir-opt %s --convert-vector-to-llvm

func.func @rows(%a: vector<2x2xi8>, %b: vector<1x2xi8>) -> vector<3x2xi8> {
  %r = vector.shuffle %a, %b [2, 0, -1] : vector<2x2xi8>, vector<1x2xi8>
  return %r : vector<3x2xi8>
}
