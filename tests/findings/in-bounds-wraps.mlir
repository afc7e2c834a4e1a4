// RUN: mlir-opt %s --canonicalize

func.func @far(%m: memref<4xi8>, %pad: i8) -> vector<2xi8> {
  %largest = arith.constant 0x7FFFFFFFFFFFFFFF : index
  %r = vector.transfer_read %m[%largest], %pad : memref<4xi8>, vector<2xi8>
  return %r : vector<2xi8>
}
