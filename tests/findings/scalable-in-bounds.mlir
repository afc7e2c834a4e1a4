// RUN: mlir-opt %s --canonicalize

func.func @head(%m: memref<4xi32>, %pad: i32) -> vector<[4]xi32> {
  %zero = arith.constant 0 : index
  %v = vector.transfer_read %m[%zero], %pad : memref<4xi32>, vector<[4]xi32>
  return %v : vector<[4]xi32>
}
