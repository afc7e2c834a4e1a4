// RUN: mlir-opt %s --test-multi-buffering=multiplier=2

func.func @stage(%in: memref<2x2xi8>, %out: memref<4xi8>) {
  %buffer = memref.alloc() : memref<2x2xi8>
  affine.for %i = 0 to 4 {
    memref.copy %in, %buffer : memref<2x2xi8> to memref<2x2xi8>
    %flat = memref.collapse_shape %buffer [[0, 1]] : memref<2x2xi8> into memref<4xi8>
    memref.copy %flat, %out : memref<4xi8> to memref<4xi8>
  }
  return
}
