// RUN: mlir-opt %s --canonicalize

func.func @bits() -> vector<2xi64> {
  %ones = arith.constant dense<1> : vector<2xindex>
  %r = vector.bitcast %ones : vector<2xindex> to vector<2xi64>
  return %r : vector<2xi64>
}
